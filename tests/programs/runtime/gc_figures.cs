// What GC and GCSettings report, and that memory really goes back to the system.
// It counts collections, and stress adds some.
// stress: never
using System.Runtime;
using System.Runtime.CompilerServices;

static class Program
{
    const int Megabyte = 1 << 20;
    static byte[][] blocks;

    static void Try(string name, Action action)
    {
        try { action(); Console.WriteLine($"{name}: done"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fill(int count, int size)
    {
        blocks = new byte[count][];
        for (int i = 0; i < count; i++)
        {
            blocks[i] = new byte[size];
            for (int offset = 0; offset < size; offset += 4096)
                blocks[i][offset] = 1;
        }
    }

    static void Main()
    {
        long before = GC.GetTotalMemory(true), resident = Environment.WorkingSet;
        long own = GC.GetAllocatedBytesForCurrentThread(), all = GC.GetTotalAllocatedBytes(true);
        Fill(20_000, 10_000);
        Console.WriteLine($"allocated: {(GC.GetAllocatedBytesForCurrentThread() - own) / 20_000_000} {(GC.GetTotalAllocatedBytes(true) - all) / 20_000_000}");
        Console.WriteLine($"held: {(GC.GetTotalMemory(true) - before) / 20_000_000} {Environment.WorkingSet - resident > 150 * Megabyte}");
        GCMemoryInfo info = GC.GetGCMemoryInfo(GCKind.FullBlocking);
        Console.WriteLine($"info: {info.Generation} {info.Index > 0} {info.HeapSizeBytes / 20_000_000} {info.TotalCommittedBytes >= info.HeapSizeBytes}");
        Console.WriteLine($"machine: {info.TotalAvailableMemoryBytes} {info.HighMemoryLoadThresholdBytes / Megabyte} {info.MemoryLoadBytes > 0}");
        Console.WriteLine($"pauses: {info.PauseDurations[0] > TimeSpan.Zero} {GC.GetTotalPauseDuration() >= info.PauseDurations[0]}");
        blocks = null;
        GC.Collect(2, GCCollectionMode.Aggressive, true, true);
        Console.WriteLine($"freed: {GC.GetTotalMemory(false) - before < Megabyte} {Environment.WorkingSet - resident < 60 * Megabyte}");

        own = GC.GetAllocatedBytesForCurrentThread();
        long difference = GC.GetAllocatedBytesForCurrentThread() - own;
        Console.WriteLine($"nothing allocated: {difference}");

        object aging = new();
        for (int i = 0; i < 4; i++, GC.Collect())
            Console.Write($"{GC.GetGeneration(aging)} ");
        Console.WriteLine($"large: {GC.GetGeneration(new byte[100_000])} of {GC.MaxGeneration}");
        int[] counts = [GC.CollectionCount(0), GC.CollectionCount(1), GC.CollectionCount(2)];
        GC.Collect(0);
        GC.Collect(1);
        GC.Collect(2);
        Console.WriteLine($"counts: {string.Join(",", counts.Select((count, i) => GC.CollectionCount(i) - count))} {GC.CollectionCount(3)}");

        Console.WriteLine($"settings: {GCSettings.IsServerGC} {GCSettings.LatencyMode} {GC.GetConfigurationVariables()["HeapCount"]}");
        GCSettings.LatencyMode = GCLatencyMode.SustainedLowLatency;
        GCSettings.LargeObjectHeapCompactionMode = GCLargeObjectHeapCompactionMode.CompactOnce;
        Console.WriteLine($"set: {GCSettings.LatencyMode} {GCSettings.LargeObjectHeapCompactionMode}");
        GC.Collect();
        Console.WriteLine($"after a collection: {GCSettings.LargeObjectHeapCompactionMode}");

        Try("no region", GC.EndNoGCRegion);
        Console.WriteLine($"region: {GC.TryStartNoGCRegion(40 * Megabyte)} {GCSettings.LatencyMode}");
        int collections = GC.CollectionCount(0);
        Fill(2000, 10_000);
        Console.WriteLine($"collections in it: {GC.CollectionCount(0) - collections}");
        Try("end", GC.EndNoGCRegion);
        GC.TryStartNoGCRegion(Megabyte);
        GC.Collect();
        Try("induced", GC.EndNoGCRegion);
        GC.TryStartNoGCRegion(Megabyte);
        Try("nested", () => GC.TryStartNoGCRegion(Megabyte));
        Try("after that", GC.EndNoGCRegion);
        using var called = new ManualResetEvent(false);
        GC.TryStartNoGCRegion(40 * Megabyte);
        GC.RegisterNoGCRegionCallback(5 * Megabyte, () => called.Set());
        Fill(2000, 10_000);
        Console.WriteLine($"callback: {called.WaitOne(10_000)}");
        Try("end", GC.EndNoGCRegion);

        Console.WriteLine(GC.WaitForFullGCApproach(1));
        GC.RegisterForFullGCNotification(10, 10);
        Console.WriteLine(GC.WaitForFullGCComplete(1));
        GC.CancelFullGCNotification();
    }
}
