// Meter, the runtime's own meter, Activity and DiagnosticListener, in a program that names no EventSource.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Metrics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

var totals = new SortedDictionary<string, double>(StringComparer.Ordinal);
var published = new SortedSet<string>(StringComparer.Ordinal);

void Note(Instrument instrument, double value, ReadOnlySpan<KeyValuePair<string, object>> tags)
{
    string key = instrument.Name + string.Concat(tags.ToArray().Select(tag => $" {tag.Value}"));
    lock (totals)
        totals[key] = instrument.IsObservable ? value : totals.GetValueOrDefault(key) + value;
}

using var listener = new MeterListener();
listener.InstrumentPublished = (instrument, self) =>
{
    published.Add(instrument.Name);
    self.EnableMeasurementEvents(instrument);
};
listener.SetMeasurementEventCallback<int>((instrument, value, tags, _) => Note(instrument, value, tags));
listener.SetMeasurementEventCallback<long>((instrument, value, tags, _) => Note(instrument, value, tags));
listener.SetMeasurementEventCallback<double>((instrument, value, tags, _) => Note(instrument, value, tags));
listener.Start();

using var meter = new Meter("Example.Shop", "1.0");
var sales = meter.CreateCounter<int>("shop.sales");
sales.Add(2, new KeyValuePair<string, object>("item", "tea"));
sales.Add(3, new TagList { { "item", "tea" } });
meter.CreateHistogram<double>("shop.price").Record(2.5);
meter.CreateUpDownCounter<long>("shop.queue").Add(-4);
meter.CreateObservableGauge("shop.stock", () => 7);

var kept = new byte[20_000_000];
for (int i = 0; i < 3; i++)
    GC.Collect();
try { throw new FormatException(); } catch (FormatException) { }
Task.WaitAll(Enumerable.Range(0, 20).Select(_ => Task.Run(() => { })));
SpinWait.SpinUntil(() => ThreadPool.CompletedWorkItemCount >= 20, 60_000);
listener.RecordObservableInstruments();

Console.WriteLine(string.Join("\n", published));
Console.WriteLine(string.Join("\n", totals.Where(pair => pair.Key.StartsWith("shop.", StringComparison.Ordinal))));
void Check(string key, double least, double most) => Console.WriteLine($"{key}: {totals[key] >= least && totals[key] <= most}");
Check("dotnet.gc.collections gen2", 3, GC.CollectionCount(2));
Check("dotnet.gc.heap.total_allocated", kept.Length, 1e9);
Check("dotnet.gc.last_collection.heap.size loh", kept.Length, 2 * kept.Length);
Check("dotnet.gc.last_collection.memory.committed_size", kept.Length, 1e9);
Check("dotnet.gc.pause.time", 1e-9, GC.GetTotalPauseDuration().TotalSeconds);
Check("dotnet.exceptions FormatException", 1, 1);
Check("dotnet.thread_pool.work_item.count", 20, 100);
Check("dotnet.thread_pool.thread.count", 1, 100);
Check("dotnet.thread_pool.queue.length", 0, 0);
Check("dotnet.assembly.count", 3, 500);
Check("dotnet.process.cpu.count", Environment.ProcessorCount, Environment.ProcessorCount);
Check("dotnet.process.memory.working_set", 1e6, 1e10);
GC.KeepAlive(kept);

using var source = new ActivitySource("Example.Shop");
Console.WriteLine(source.StartActivity("unheard") == null);
using var tracer = new ActivityListener
{
    ShouldListenTo = candidate => candidate == source,
    Sample = (ref ActivityCreationOptions<ActivityContext> _) => ActivitySamplingResult.AllDataAndRecorded,
    ActivityStopped = done => Console.WriteLine($"{done.OperationName} {done.Kind} {done.TraceId} {done.Parent?.OperationName} " +
        $"{done.Status} {string.Join(",", done.TagObjects)} {string.Join(",", done.Events.Select(e => e.Name))} " +
        $"{done.GetBaggageItem("user")} {done.Duration > TimeSpan.Zero}"),
};
ActivitySource.AddActivityListener(tracer);
using (var order = source.StartActivity("order", ActivityKind.Server, "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"))
{
    order.SetTag("items", 3).AddBaggage("user", "ada");
    await Task.Run(async () =>
    {
        await Task.Yield();
        using var payment = source.StartActivity("payment");
        payment.AddException(new TimeoutException()).SetStatus(ActivityStatusCode.Error);
        Console.WriteLine(payment.ParentSpanId == order.SpanId && payment.SpanId != order.SpanId);
    });
}
Console.WriteLine(Activity.Current == null);

using var diagnostics = new DiagnosticListener("Example.Shop");
using (diagnostics.Subscribe(new Observer(), name => name == "sold"))
    diagnostics.Write("sold", $"{diagnostics.IsEnabled("sold")} {diagnostics.IsEnabled("other")}");

sealed class Observer : IObserver<KeyValuePair<string, object>>
{
    public void OnNext(KeyValuePair<string, object> value) => Console.WriteLine(value);
    public void OnCompleted() { }
    public void OnError(Exception error) { }
}
