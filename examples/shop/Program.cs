// A web API as the templates write one: reflection-based JSON, and no annotations for the compiler.
using System.Collections.Concurrent;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddSingleton<Catalogue>();
var app = builder.Build();

app.MapGet("/products", (Catalogue catalogue, decimal? under) =>
    catalogue.Products.Values.Where(product => under is null || product.Price < under).OrderBy(product => product.Id));
app.MapGet("/products/{id:int}", (Catalogue catalogue, int id) =>
    catalogue.Products.TryGetValue(id, out var product) ? Results.Ok(product) : Results.NotFound());
app.MapPost("/products", (Catalogue catalogue, Offer offer) =>
{
    if (string.IsNullOrWhiteSpace(offer.Name) || offer.Price < 0)
        return Results.Problem("A product needs a name, and a price that is not negative.", statusCode: 400);
    var product = catalogue.Add(offer);
    return Results.Created($"/products/{product.Id}", product);
});
app.Run();

record Offer(string Name, decimal Price);

record Product(int Id, string Name, decimal Price);

class Catalogue
{
    int lastId;

    public ConcurrentDictionary<int, Product> Products { get; } = [];

    public Product Add(Offer offer)
    {
        int id = Interlocked.Increment(ref lastId);
        return Products[id] = new Product(id, offer.Name, offer.Price);
    }
}
