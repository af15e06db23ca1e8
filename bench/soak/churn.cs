// Allocates objects of mixed sizes and lifetimes on 8 threads, for as many seconds as the argument says. What is alive
// stays the same size, so resident memory should too. Prints that at intervals, and then the collector's pauses.
using System.Collections.Concurrent;
using System.Diagnostics;

const int ThreadCount = 8, Reports = 10;
double seconds = args.Length > 0 ? double.Parse(args[0]) : 30;

var clock = Stopwatch.StartNew();
var workers = Enumerable.Range(0, ThreadCount).Select(seed => new Thread(new Worker(seed).Run)).ToList();
workers.ForEach(worker => worker.Start());
Console.WriteLine($"{"seconds",8}{"resident MB",13}{"heap MB",9}{"allocated GB",14}{"collections",13}{"full",7}");
for (int report = 1; report <= Reports; report++)
{
    Thread.Sleep(TimeSpan.FromSeconds(Math.Max(0, seconds * report / Reports - clock.Elapsed.TotalSeconds)));
    Console.WriteLine($"{clock.Elapsed.TotalSeconds,8:F0}{Environment.WorkingSet >> 20,13}{GC.GetTotalMemory(false) >> 20,9}"
        + $"{GC.GetTotalAllocatedBytes() / (double)(1 << 30),14:F1}{GC.CollectionCount(0),13}{GC.CollectionCount(2),7}");
}
Worker.MustStop = true;
workers.ForEach(worker => worker.Join());
Pauses.Print();

// Every worker looks often, so one of them sees each collection before the next replaces its figures.
static class Pauses
{
    static readonly ConcurrentDictionary<long, double> milliseconds = new();
    static int seenCount;

    public static void Look()
    {
        int count = GC.CollectionCount(0);
        if (count == Volatile.Read(ref seenCount))
            return;
        GCMemoryInfo latest = GC.GetGCMemoryInfo();
        milliseconds[latest.Index] = latest.PauseDurations[0].TotalMilliseconds;
        Volatile.Write(ref seenCount, count);
    }

    public static void Print()
    {
        double[] sorted = [.. milliseconds.Values.Order()];
        if (sorted.Length == 0)
            return;
        Console.WriteLine($"pauses: {sorted.Length} seen of {GC.CollectionCount(0)}, median {sorted[sorted.Length / 2]:F2} ms, "
            + $"99th percentile {sorted[sorted.Length * 99 / 100]:F2} ms, longest {sorted[^1]:F2} ms");
    }
}

class Node(object payload, int stamp)
{
    public readonly object Payload = payload;
    public readonly int Stamp = stamp;
}

class Finalizable
{
    static long count;

    ~Finalizable() => Interlocked.Increment(ref count);
}

class Worker(int seed)
{
    public static volatile bool MustStop;

    static readonly Node?[] shared = new Node?[4096];

    readonly Random random = new(seed);
    // A slot is replaced at random, so its object lives for about the table's length in stores to that table.
    readonly Node?[] brief = new Node?[64], medium = new Node?[2048], lasting = new Node?[8192];

    public void Run()
    {
        for (int step = 0; !MustStop; step++)
        {
            Node?[] table = random.Next(1000) switch { < 880 => brief, < 980 => medium, < 990 => shared, _ => lasting };
            ref Node? slot = ref table[random.Next(table.Length)];
            if (slot is { Payload: byte[] bytes } old && bytes[^1] != (byte)old.Stamp)
                throw new InvalidOperationException("a live object has been overwritten");
            slot = new Node(MakePayload(step), step);
            if (step % 64 == 0)
                Pauses.Look();
        }
    }

    object MakePayload(int stamp) => random.Next(100_000) switch
    {
        < 40_000 => Bytes(1, 128, stamp),
        < 70_000 => new string('x', random.Next(1, 100)),
        < 85_000 => new Node(new Node(stamp, stamp), stamp),
        < 95_000 => References(random.Next(1, 24)),
        < 99_500 => Bytes(128, 2048, stamp),
        < 99_880 => Bytes(2048, 32_768, stamp),
        < 99_940 => new WeakReference(brief[0]),
        < 99_990 => new Finalizable(),
        _ => Bytes(32_768, 1 << 20, stamp),
    };

    byte[] Bytes(int least, int most, int stamp)
    {
        var bytes = new byte[random.Next(least, most)];
        bytes[^1] = (byte)stamp;
        return bytes;
    }

    static object[] References(int count)
    {
        var references = new object[count];
        for (int i = 0; i < count; i++)
            references[i] = i;
        return references;
    }
}
