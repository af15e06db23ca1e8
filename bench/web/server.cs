// A shop's JSON API on Kestrel, written as the templates write one. requests.lua is its load.
// framework: aspnet
using System.Collections.Concurrent;
using System.Threading.Channels;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Hosting;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateBuilder(args);
builder.Logging.AddFilter("Microsoft.AspNetCore", LogLevel.Warning);
builder.Services.AddSingleton<Catalogue>();
builder.Services.AddSingleton<OrderBook>();
builder.Services.AddScoped<Checkout>();
builder.Services.AddHostedService<Dispatcher>();
var app = builder.Build();

app.Use((context, next) =>
{
    context.Response.Headers["X-Request-Id"] = context.TraceIdentifier;
    return next(context);
});
app.MapGet("/health", () => "ok");
app.MapGet("/products/{id:int}", (int id, Catalogue catalogue) =>
    catalogue.Find(id) is { } product ? Results.Ok(product) : Results.NotFound());
app.MapGet("/products", (Catalogue catalogue, string category, int take = 10) =>
    catalogue.Products.Where(product => product.Category == category).OrderBy(product => product.Price).Take(take));
app.MapGet("/products/feed", (Catalogue catalogue, CancellationToken token) => catalogue.Feed(token));
app.MapGet("/orders/{id:long}", (long id, OrderBook book) => book.Find(id) is { } order ? Results.Ok(order) : Results.NotFound());
app.MapPost("/orders", async (OrderRequest request, Checkout checkout, CancellationToken token) =>
    await checkout.PlaceAsync(request, token) is { } order
        ? Results.Created($"/orders/{order.Id}", order)
        : Results.Problem("An order needs lines, each with a known product and a positive count.", statusCode: 400));
app.Run();

record Product(int Id, string Name, string Category, decimal Price, string[] Tags);

record OrderLine(int ProductId, int Count);

record OrderRequest(string Customer, List<OrderLine>? Lines);

record Order(long Id, string Customer, List<OrderLine> Lines, decimal Total, DateTimeOffset Placed);

class Catalogue
{
    static readonly string[] Categories = ["books", "garden", "kitchen", "music", "toys"];

    public Product[] Products { get; } = Enumerable.Range(0, 200)
        .Select(id => new Product(id, $"Product {id}", Categories[id % Categories.Length], 1.5m + id * 37 % 100, ["new", $"shelf-{id % 9}"]))
        .ToArray();

    public Product? Find(int id) => Products.ElementAtOrDefault(id);

    // A slow response, which is still on its way when the server is told to stop.
    public async IAsyncEnumerable<Product> Feed([System.Runtime.CompilerServices.EnumeratorCancellation] CancellationToken token)
    {
        foreach (var product in Products.Take(10))
        {
            yield return product;
            await Task.Delay(100, token);
        }
    }
}

// Keeps the latest orders, long enough for them to grow old before they die.
class OrderBook
{
    const int Kept = 10_000;
    readonly ConcurrentDictionary<long, Order> orders = new();
    long lastId;

    public Channel<Order> Undispatched { get; } = Channel.CreateBounded<Order>(1000);

    public Order? Find(long id) => orders.GetValueOrDefault(id);

    public Order Add(string customer, List<OrderLine> lines, decimal total)
    {
        long id = Interlocked.Increment(ref lastId);
        orders.TryRemove(id - Kept, out _);
        return orders[id] = new Order(id, customer, lines, total, DateTimeOffset.UtcNow);
    }
}

class Checkout(Catalogue catalogue, OrderBook book, ILogger<Checkout> logger)
{
    public async Task<Order?> PlaceAsync(OrderRequest request, CancellationToken token)
    {
        if (request.Lines is not [_, ..] || request.Lines.Any(line => line.Count <= 0 || catalogue.Find(line.ProductId) is null))
            return null;
        var order = book.Add(request.Customer, request.Lines, request.Lines.Sum(line => line.Count * catalogue.Find(line.ProductId)!.Price));
        logger.LogDebug("{Customer} placed order {Id}", order.Customer, order.Id);
        await book.Undispatched.Writer.WriteAsync(order, token);
        return order;
    }
}

class Dispatcher(OrderBook book, ILogger<Dispatcher> logger) : BackgroundService
{
    long count;

    protected override async Task ExecuteAsync(CancellationToken token)
    {
        await foreach (var order in book.Undispatched.Reader.ReadAllAsync(token))
            if (++count % 1000 == 0)
                logger.LogInformation("Dispatched order {Id}, worth {Total:0.00}", order.Id, order.Total);
    }

    public override async Task StopAsync(CancellationToken token)
    {
        await base.StopAsync(token);
        logger.LogInformation("The dispatcher stopped after {Count} orders", count);
    }
}
