// except: win-x64 'it calls the C library of Unix'
// Threads that share collections, and threads that native code made, while the heap is collected and checked.
// env: KILN_GC_STRESS=500
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static unsafe class Program
{
    record struct Entry(string Key, int Number, object[] Rest);

    static readonly ConcurrentDictionary<int, string> Names = [];
    static readonly ConditionalWeakTable<string, int[]> Lengths = [];
    [ThreadStatic] static List<Entry> entries;
    static long total;

    [DllImport("libc")] static extern int pthread_create(nint* thread, void* attributes, delegate* unmanaged<nint, nint> run, nint argument);
    [DllImport("libc")] static extern int pthread_join(nint thread, nint* result);
    [DllImport("libc")] static extern void qsort(int* items, nuint count, nuint size, delegate* unmanaged<int*, int*, int> compare);

    [UnmanagedCallersOnly]
    static int Compare(int* a, int* b) => string.CompareOrdinal($"{*a}", $"{*b}");

    [UnmanagedCallersOnly]
    static nint RunForeign(nint id)
    {
        Work((int)id);
        return Thread.CurrentThread.IsBackground ? 1 : 0;
    }

    static void Work(int id)
    {
        entries = [];
        for (int i = 0; i < 1500; i++)
        {
            string name = Names.GetOrAdd((i * 7 + id) % 600, key => $"name {key}");
            entries.Insert(entries.Count / 2, new Entry(name, i, [Lengths.GetValue(name, n => [n.Length]), i]));
            if (entries.Count > 200)
                entries.RemoveRange(50, 100);
            Names.TryRemove(i * 13 % 600, out _);
        }
        int[] numbers = [.. entries.Select(e => e.Key.Length * ((int[])e.Rest[0])[0] + (int)e.Rest[1])];
        fixed (int* items = numbers)
            qsort(items, (nuint)numbers.Length, sizeof(int), &Compare);
        Interlocked.Add(ref total, numbers.Select((n, i) => (long)n * i).Sum());
    }

    static void Main()
    {
        nint foreign, wasBackground;
        pthread_create(&foreign, null, &RunForeign, 9);
        Parallel.For(0, 4, Work);
        pthread_join(foreign, &wasBackground);
        Console.WriteLine($"{total} {wasBackground}");
    }
}
