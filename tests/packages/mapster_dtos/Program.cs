// Maps a domain model to the shapes that an API returns, and a request back onto it.
using Mapster;

TypeAdapterConfig<Invoice, InvoiceDto>.NewConfig()
    .Map(dto => dto.Total, invoice => invoice.Items.Sum(item => item.Count * item.Price))
    .Map(dto => dto.Due, invoice => invoice.Issued.AddDays(30).ToString("yyyy-MM-dd"));
TypeAdapterConfig<ClientPatch, Client>.NewConfig().IgnoreNullValues(true);
TypeAdapterConfig.GlobalSettings.Compile();

var client = new Client { Name = "Noor", Age = 41, Address = new Address { City = "Utrecht" } };
Invoice[] invoices =
[
    new() { Id = 1, Client = client, Issued = new DateTime(2024, 1, 31), State = InvoiceState.Paid, Items = [new("desk", 1, 240m), new("lamp", 2, 19.5m)] },
    new() { Id = 2, Client = client, Issued = new DateTime(2024, 2, 29), Items = [new("chair", 4, 60m)] },
];

foreach (var dto in invoices.Adapt<List<InvoiceDto>>())
    Console.WriteLine($"{dto.Id} {dto.ClientName} of {dto.ClientAddressCity}: {dto.State}, {dto.Total} by {dto.Due} for {string.Join(", ", dto.Items)}");

var open = invoices.AsQueryable().Where(invoice => invoice.State == InvoiceState.Open).ProjectToType<InvoiceDto>().Single();
Console.WriteLine($"open: {open.Id}, {open.Total}");

new ClientPatch { Age = "42" }.Adapt(client);
Console.WriteLine(client.Adapt<ClientSummary>());
Console.WriteLine(string.Join(", ", client.Address.Adapt<Dictionary<string, object>>()));

var clone = invoices[0].Adapt<Invoice>();
Console.WriteLine($"the clone shares its client: {ReferenceEquals(clone.Client, client)}");

// Mapster emits a class for an interface.
var view = client.Adapt<IClientView>();
Console.WriteLine($"{view.Name} is {view.Age}");

public enum InvoiceState { Open, Paid }

public record Item(string Name, int Count, decimal Price);

public record ItemDto(string Name, long Count);

public record ClientSummary(string Name, int Age);

public interface IClientView
{
    string Name { get; set; }
    int Age { get; set; }
}

public class Address
{
    public string City { get; set; } = "";
}

public class Client
{
    public string Name { get; set; } = "";
    public int Age { get; set; }
    public Address Address { get; set; } = new();
}

public class ClientPatch
{
    public string? Name { get; set; }
    public string? Age { get; set; }
}

public class Invoice
{
    public int Id { get; set; }
    public Client Client { get; set; } = new();
    public DateTime Issued { get; set; }
    public InvoiceState State { get; set; }
    public List<Item> Items { get; set; } = [];
}

public class InvoiceDto
{
    public long Id { get; set; }
    public string ClientName { get; set; } = "";
    public string ClientAddressCity { get; set; } = "";
    public string State { get; set; } = "";
    public string Due { get; set; } = "";
    public decimal Total { get; set; }
    public ItemDto[] Items { get; set; } = [];
}
