// A web server with the default configuration and logging, which starts, answers its own requests and stops.
// framework: aspnet
using System.Net.Http.Json;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.Configuration;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging;

WebApplicationBuilder builder = WebApplication.CreateBuilder(
    new WebApplicationOptions { ContentRootPath = AppContext.BaseDirectory, Args = ["--urls=http://127.0.0.1:0"] });
builder.Configuration.AddJsonStream(new MemoryStream("""{"Logging": {"LogLevel": {"Default": "Information"}}}"""u8.ToArray()));
builder.Services.AddSingleton<Catalogue>();
builder.Services.AddScoped<Visit>();
await using WebApplication app = builder.Build();
app.MapGet("/", () => "Hello, world!");
app.MapGet("/items/{id:int}", (int id, Visit visit) => visit.Find(id) is { } item ? Results.Ok(item) : Results.NotFound());
app.MapPost("/items", async (Item item, Catalogue catalogue) =>
{
    await Task.Yield();
    return catalogue[item.Id] = item;
});

await app.StartAsync();
using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new(app.Urls.Single()) };
for (int id = 0; id < 3; id++)
{
    Console.WriteLine(await client.GetStringAsync("/"));
    Console.WriteLine((await client.GetAsync($"/items/{id}?full=true")).StatusCode);
    (await client.PostAsJsonAsync("/items", new Item(id, "item"))).EnsureSuccessStatusCode();
    Console.WriteLine(await client.GetFromJsonAsync<Item>($"/items/{id}"));
}
await app.StopAsync();

record Item(int Id, string Name);

class Catalogue : Dictionary<int, Item>;

class Visit(Catalogue catalogue, ILogger<Visit> logger)
{
    public Item? Find(int id)
    {
        logger.LogInformation("Looking for {Id}", id);
        return catalogue.GetValueOrDefault(id);
    }
}
