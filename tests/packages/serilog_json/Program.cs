// The sinks are named only in appsettings.json, which has no "Using": Serilog finds their assemblies through deps.json.
using System.Text.RegularExpressions;
using Microsoft.Extensions.Configuration;
using Serilog;
using Serilog.Context;
using Serilog.Core;
using Serilog.Events;

var folder = Directory.CreateTempSubdirectory();
Environment.SetEnvironmentVariable("LOG_FOLDER", folder.FullName);
var configuration = new ConfigurationBuilder().AddJsonFile("appsettings.json").Build();
Log.Logger = new LoggerConfiguration().ReadFrom.Configuration(configuration).CreateLogger();

Log.Verbose("Below the minimum level");
Log.Debug("Serving {Path}", "/health");
using (LogContext.PushProperty("RequestId", 17))
{
    Log.Debug("Serving {Path}", "/basket");
    Log.Information("Priced {@Basket} at {Total:0.00}", new Basket("Ravi", ["tea", "rice", "lime", "salt"], new() { ["tea"] = 2 }), 18.5m);
}
var shipping = Log.ForContext(Constants.SourceContextPropertyName, "Shipping.Labels");
shipping.Information("Below the override");
shipping.Error(new TimeoutException("The printer is silent."), "Label {Number} failed after {Elapsed}", 4711, TimeSpan.FromSeconds(3));
await Log.CloseAndFlushAsync();

foreach (string line in File.ReadLines(Path.Combine(folder.FullName, "shop.log")))
    Console.WriteLine(Regex.Replace(line, "\"@t\":\"[^\"]+\",", ""));
folder.Delete(recursive: true);

record Basket(string Customer, string[] Items, Dictionary<string, int> Counts);

public class HealthCheckFilter : ILogEventFilter
{
    public bool IsEnabled(LogEvent entry) => entry.Properties.GetValueOrDefault("Path") is not ScalarValue { Value: "/health" };
}
