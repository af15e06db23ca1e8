// EventSource, EventListener and counters, with the runtime's own sources.
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static void Main()
    {
        OwnEvents();
        Counters();
        RuntimeEvents();
    }

    static void OwnEvents()
    {
        using var listener = new Listener();
        Shop.Log.Sold("unseen", 0);
        listener.EnableEvents(Shop.Log, EventLevel.Informational, Shop.Keywords.Sales);
        Shop.Log.Sold("tea", 3);
        Shop.Log.Detail("too verbose");
        Shop.Log.OrderStart(new Guid("11111111-2222-3333-4444-555555555555"), 2.5, DayOfWeek.Friday);
        Shop.Log.OrderStop();
        Shop.Log.Write("Anonymous", new EventSourceOptions { Level = EventLevel.Warning }, new { Name = "x", Size = 2 });
        listener.DisableEvents(Shop.Log);
        Shop.Log.Sold("unseen", 0);
        foreach (var e in listener.Events)
            Console.WriteLine($"{e.EventName} {e.Level} {e.Opcode} {e.Message} [{string.Join(" ", e.PayloadNames.Zip(e.Payload))}]");
        Console.WriteLine($"{Shop.Log.Guid} {Shop.Log.ConstructionException == null} {Shop.Log.IsEnabled()}");
    }

    static void Counters()
    {
        var latest = new Dictionary<string, double>();
        using var listener = new Listener();
        using var counter = new EventCounter("price", Shop.Log);
        using var polled = new PollingCounter("stock", Shop.Log, () => 7);
        var interval = new Dictionary<string, string> { ["EventCounterIntervalSec"] = "0.05" };
        listener.EnableEvents(Shop.Log, EventLevel.LogAlways, EventKeywords.All, interval);
        listener.EnableEvents(Source("System.Runtime"), EventLevel.LogAlways, EventKeywords.All, interval);

        // Increments are summed, and each claim must come true in the end.
        void Expect(string name, Func<double, bool> holds)
        {
            while (!(latest.TryGetValue(name, out double value) && holds(value)))
            {
                if (listener.Take().Payload?.FirstOrDefault() is not IDictionary<string, object> payload)
                    continue;
                string key = (string)payload["Name"];
                latest[key] = payload.TryGetValue("Mean", out var mean) ? (double)mean
                                                                        : latest.GetValueOrDefault(key) + (double)payload["Increment"];
            }
            Console.WriteLine(name);
        }

        Expect("stock", value => value == 7);
        Expect("assembly-count", value => value >= 2);
        counter.WriteMetric(4);
        Expect("price", value => value == 4);
        var kept = new byte[30_000_000];
        var small = Enumerable.Range(0, 10_000).Select(_ => new byte[100]).ToArray();
        for (int i = 0; i < 3; i++)
            GC.Collect();
        for (int i = 0; i < 5; i++)
            try { throw new FormatException(); } catch (FormatException) { }
        Task.WaitAll(Enumerable.Range(0, 20).Select(_ => Task.Run(() => { })));
        using var timer = new Timer(_ => { }, null, 1_000_000, Timeout.Infinite);
        Contend();
        Expect("gen-2-gc-count", value => value >= 3);
        Expect("gc-heap-size", value => value is >= 30 and < 300);
        Expect("gc-committed", value => value >= 30);
        Expect("loh-size", value => value >= kept.Length);
        Expect("gen-2-size", value => value >= 1_000_000);
        Expect("alloc-rate", value => value >= kept.Length);
        Expect("total-pause-time-by-gc", value => value > 0);
        Expect("gen-0-gc-budget", value => value > 0);
        Expect("exception-count", value => value >= 5);
        Expect("threadpool-completed-items-count", value => value >= 20);
        Expect("threadpool-thread-count", value => value >= 1);
        Expect("monitor-lock-contention-count", value => value >= 1);
        Expect("active-timer-count", value => value >= 1);
        Expect("working-set", value => value > 1);
        Console.WriteLine(string.Join(" ", latest.Keys.Order(StringComparer.Ordinal)));
        GC.KeepAlive(kept);
        GC.KeepAlive(small);
    }

    static void RuntimeEvents()
    {
        const EventKeywords Collector = (EventKeywords)0x1, Contention = (EventKeywords)0x4000;
        const EventKeywords Exceptions = (EventKeywords)0x8000, Threading = (EventKeywords)0x10000;
        using var listener = new Listener();
        listener.EnableEvents(Source("Microsoft-Windows-DotNETRuntime"), EventLevel.Informational,
                              Collector | Contention | Exceptions | Threading);

        Dictionary<string, object> Expect(string name, string key = null, object value = null)
        {
            for (;;)
            {
                var e = listener.Take();
                var payload = e.PayloadNames.Zip(e.Payload).ToDictionary();
                if (e.EventName != name || (key != null && !payload[key].Equals(value)))
                    continue;
                bool isTimely = (DateTime.UtcNow - e.TimeStamp).Duration() < TimeSpan.FromHours(1);
                Console.WriteLine($"{name} {e.EventId} {isTimely} {e.OSThreadId > 0} {string.Join(",", e.PayloadNames)}");
                return payload;
            }
        }

        const uint Induced = 1;
        var kept = new byte[20_000_000];
        GC.Collect();
        var start = Expect("GCStart_V2", "Reason", Induced);
        Console.WriteLine($"{start["Depth"]} {start["Reason"]}");
        Console.WriteLine(Expect("GCEnd_V1")["Count"].Equals(start["Count"]));
        Console.WriteLine((ulong)Expect("GCHeapStats_V2")["GenerationSize3"] >= (ulong)kept.Length);
        Expect("GCRestartEEEnd_V1");
        try { throw new FormatException("déjà"); } catch (FormatException) { }
        var thrown = Expect("ExceptionThrown_V1");
        Console.WriteLine($"{thrown["ExceptionType"]} {thrown["ExceptionMessage"]} {thrown["ExceptionHRESULT"]}");
        Contend();
        Console.WriteLine(Expect("ContentionStart")["ContentionFlags"]);
        Console.WriteLine((double)Expect("ContentionStop")["DurationNs"] > 0);
        ThreadPool.SetMinThreads(7, 1);
        Console.WriteLine(Expect("ThreadPoolMinMaxThreads", "MinWorkerThreads", (ushort)7)["MinIOCompletionThreads"]);
        GC.KeepAlive(kept);
    }

    static void Contend()
    {
        var gate = new object();
        var waiter = new Thread(() => { lock (gate) { } });
        lock (gate)
        {
            long before = Monitor.LockContentionCount;
            waiter.Start();
            while (Monitor.LockContentionCount == before || waiter.ThreadState != ThreadState.WaitSleepJoin)
                Thread.Sleep(1);
        }
        waiter.Join();
    }

    static EventSource Source(string name) => EventSource.GetSources().Single(source => source.Name == name);
}

[EventSource(Name = "Example-Shop")]
sealed class Shop() : EventSource(EventSourceSettings.EtwSelfDescribingEventFormat)
{
    public static readonly Shop Log = new();

    public static class Keywords { public const EventKeywords Sales = (EventKeywords)1; }

    [Event(1, Keywords = Keywords.Sales, Message = "Sold {1} of {0}")]
    public void Sold(string item, int count) => WriteEvent(1, item, count);

    [Event(2, Level = EventLevel.Verbose)]
    public void Detail(string text) => WriteEvent(2, text);

    [Event(3)]
    public void OrderStart(Guid id, double price, DayOfWeek day) => WriteEvent(3, id, price, day);

    [Event(4)]
    public void OrderStop() => WriteEvent(4);
}

sealed class Listener : EventListener
{
    public readonly ConcurrentQueue<EventWrittenEventArgs> Events = new();
    readonly DateTime deadline = DateTime.UtcNow.AddSeconds(60);

    protected override void OnEventWritten(EventWrittenEventArgs e)
    {
        _ = e.OSThreadId; // which is looked up on first use
        Events.Enqueue(e);
    }

    public EventWrittenEventArgs Take()
    {
        EventWrittenEventArgs next;
        while (!Events.TryDequeue(out next) || DateTime.UtcNow > deadline)
        {
            if (DateTime.UtcNow > deadline)
                throw new TimeoutException();
            Thread.Sleep(5);
        }
        return next;
    }
}
