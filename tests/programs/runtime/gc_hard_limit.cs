// Running out of memory under a hard limit can be caught, and the program goes on.
// env: DOTNET_GCHeapHardLimit=4000000
using System.Runtime.CompilerServices;

static class Program
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Exhaust(int length)
    {
        long bytes = 0;
        try
        {
            for (object[] chain = null; ; bytes += length * 8)
            {
                var link = new object[length];
                link[0] = chain;
                chain = link;
            }
        }
        catch (OutOfMemoryException e)
        {
            Console.WriteLine($"{e.GetType().Name} {bytes is > 32 << 20 and <= 65 << 20}");
        }
    }

    static void Main()
    {
        Console.WriteLine(GC.GetGCMemoryInfo().TotalAvailableMemoryBytes);
        foreach (int length in new[] { 100_000, 1000, 30 })
            Exhaust(length);
        try { _ = new byte[100 << 20].GetHashCode(); }
        catch (OutOfMemoryException e) { Console.WriteLine(e.Message); }
        // Without this, and with larger arrays, dotnet itself sometimes runs out of memory.
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        long total = 0;
        for (int i = 0; i < 1000; i++)
            total += new byte[1 << 20].AsSpan().Length;
        Console.WriteLine(total);
    }
}
