# In this folder, after `make package`:
#   docker build --build-context packages=../../build/packages -t shop .
#   docker run --rm -p 127.0.0.1:8080:8080 shop
FROM ubuntu:24.04 AS build
RUN apt-get update && apt-get install -y --no-install-recommends dotnet-sdk-10.0
COPY --from=packages Kiln.Build.*.nupkg /packages/
WORKDIR /source
COPY shop.csproj shop.kprof appsettings.json *.cs ./
RUN --mount=type=cache,target=/root/.cache/kiln dotnet publish --source /packages -o /app -p:KilnNotices=/app/NOTICES.txt

# The image needs no .NET.
FROM ubuntu:24.04
COPY --from=build /app /app
WORKDIR /app
USER nobody
ENV ASPNETCORE_HTTP_PORTS=8080
EXPOSE 8080
ENTRYPOINT ["/app/shop"]
