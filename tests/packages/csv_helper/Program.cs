// Imports a bank statement, reports its bad rows, and exports a summary.
using System.Globalization;
using CsvHelper;
using CsvHelper.Configuration;
using CsvHelper.Configuration.Attributes;

const string Statement = """
    Booked;Payee;Amount;Kind;Reference;Labels
    29.02.2024;"Müller; Söhne";-1.249,50;Transfer;4711;rent|home
    01.03.2024;"The ""Corner"" Shop";-12,80;Card;;food
    02.03.2024;Employer;lots;Transfer;12;
    04.03.2024;Employer;3.100,00;Transfer;13;salary
    """;

var german = new CsvConfiguration(CultureInfo.GetCultureInfo("de-DE"))
{
    ReadingExceptionOccurred = failure =>
    {
        Console.WriteLine($"row {failure.Exception.Context!.Parser!.Row} skipped: {failure.Exception.GetType().Name}");
        return false;
    },
};
List<Payment> payments;
using (var reader = new CsvReader(new StringReader(Statement), german))
{
    reader.Context.RegisterClassMap<PaymentMap>();
    payments = reader.GetRecords<Payment>().ToList();
}
foreach (var payment in payments)
    Console.WriteLine($"{payment.Date:O} {payment.Payee} {payment.Amount} {payment.Kind} #{payment.Reference} {string.Join('+', payment.Labels)}");

var export = new StringWriter();
await using (var writer = new CsvWriter(export, CultureInfo.InvariantCulture))
    await writer.WriteRecordsAsync(payments.GroupBy(payment => payment.Kind).Select(group => new Summary(group.Key, group.Count(), group.Sum(payment => payment.Amount))));
Console.Write(export);

using (var reader = new CsvReader(new StringReader(export.ToString()), CultureInfo.InvariantCulture))
    await foreach (var summary in reader.GetRecordsAsync<Summary>())
        Console.WriteLine(summary);

using (var reader = new CsvReader(new StringReader(Statement), german))
using (var writer = new CsvWriter(Console.Out, CultureInfo.InvariantCulture, leaveOpen: true))
    writer.WriteRecords(reader.GetRecords<dynamic>().Select(row => new { Who = (string)row.Payee, When = (string)row.Booked }));

enum PaymentKind { Card, Transfer }

record Summary(PaymentKind Kind, int Count, [property: Format("0.00")] decimal Total);

class Payment
{
    public DateOnly Date { get; set; }
    public string Payee { get; set; } = "";
    public decimal Amount { get; set; }
    public PaymentKind Kind { get; set; }
    public int? Reference { get; set; }
    public string[] Labels { get; set; } = [];
}

sealed class PaymentMap : ClassMap<Payment>
{
    public PaymentMap()
    {
        AutoMap(CultureInfo.GetCultureInfo("de-DE"));
        Map(payment => payment.Date).Name("Booked").TypeConverterOption.Format("dd.MM.yyyy");
        Map(payment => payment.Labels).Convert(cell => cell.Row.GetField("Labels")!.Split('|'));
    }
}
