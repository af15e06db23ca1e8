// Stores orders as JSON, reads them back, and queries a document that has no classes.
using System.Collections.Immutable;
using System.Runtime.Serialization;
using Newtonsoft.Json;
using Newtonsoft.Json.Converters;
using Newtonsoft.Json.Linq;
using Newtonsoft.Json.Serialization;

var settings = new JsonSerializerSettings
{
    Formatting = Formatting.Indented,
    TypeNameHandling = TypeNameHandling.Auto,
    NullValueHandling = NullValueHandling.Ignore,
    ContractResolver = new DefaultContractResolver { NamingStrategy = new CamelCaseNamingStrategy() },
    Converters = { new StringEnumConverter() },
};
var order = new Order
{
    Id = 7,
    Customer = new Customer("Åsa Lind", "asa@example.com"),
    Placed = new DateTimeOffset(2024, 2, 29, 9, 30, 0, TimeSpan.FromHours(1)),
    State = OrderState.Paid,
    Lines = [new Line { Sku = "tea", Count = 2, Price = new(4.5m, "EUR") }, new GiftLine { Sku = "cup", Count = 1, Price = new(12m, "EUR"), Note = "Grattis!" }],
    Weights = { ["tea"] = 0.25, ["cup"] = 0.4 },
};

string text = JsonConvert.SerializeObject(order, settings);
Console.WriteLine(text);
var copy = JsonConvert.DeserializeObject<Order>(text, settings)!;
Console.WriteLine($"{copy.Customer} owes {copy.Total}; the last line is a {copy.Lines[^1].GetType().Name}");

JsonConvert.PopulateObject("""{ "state": "Shipped", "discount": 10 }""", copy, settings);
Console.WriteLine($"{copy.State} with {copy.Discount}% off");

var document = JObject.Parse(text);
Console.WriteLine(string.Join(", ", document.SelectTokens("$.lines[?(@.count > 1)].sku")));
dynamic loose = document;
loose.priority = 2;
Console.WriteLine($"{(string)loose.customer.name} has priority {(int)loose.priority}");

var route = JsonConvert.DeserializeObject<ImmutableList<Stop>>("""[{ "city": "Lund", "day": 1 }, { "city": "Umeå", "day": 3 }]""")!;
Console.WriteLine(string.Join(" -> ", route));
var reply = JsonConvert.DeserializeAnonymousType("""{ "ok": true, "ids": [3, 4] }""", new { Ok = false, Ids = Array.Empty<long>() });
Console.WriteLine($"{reply!.Ok} {reply.Ids.Sum()}");

try
{
    JsonConvert.DeserializeObject<Order>("""{ "id": "seven" }""", settings);
}
catch (JsonException error)
{
    Console.WriteLine(error.Message);
}

enum OrderState { New, Paid, Shipped }

record Customer(string Name, [property: JsonProperty("e-mail")] string Email);

record struct Stop(string City, int Day);

[JsonConverter(typeof(MoneyConverter))]
readonly record struct Money(decimal Amount, string Currency);

class MoneyConverter : JsonConverter<Money>
{
    public override void WriteJson(JsonWriter writer, Money value, JsonSerializer serializer) =>
        writer.WriteValue($"{value.Amount} {value.Currency}");

    public override Money ReadJson(JsonReader reader, Type type, Money existing, bool hasExisting, JsonSerializer serializer)
    {
        string[] parts = ((string)reader.Value!).Split(' ');
        return new Money(decimal.Parse(parts[0]), parts[1]);
    }
}

class Line
{
    public required string Sku { get; set; }
    public int Count { get; set; }
    public Money Price { get; set; }
}

class GiftLine : Line
{
    public string? Note { get; set; }
}

class Order
{
    public int Id { get; set; }
    public Customer? Customer { get; set; }
    public DateTimeOffset Placed { get; set; }
    public OrderState State { get; set; }
    public int? Discount { get; set; }
    public List<Line> Lines { get; set; } = [];
    public Dictionary<string, double> Weights { get; } = [];

    [JsonIgnore]
    public decimal Total { get; private set; }

    [OnDeserialized]
    void AddUp(StreamingContext context) => Total = Lines.Sum(line => line.Count * line.Price.Amount);
}
