// Methods that become hot, between calls and in the middle of a loop, with every kind of state in their frames
// and at the bottom of a deep recursion.
using System.Runtime.CompilerServices;

static class Program
{
    struct Counter
    {
        public long Total;
        public double Mean;
        public string Name;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public void Add(int value) => Total += value;
    }

    static (long, double) NestedLoops(int size, float step)
    {
        var counter = new Counter { Name = "n" };
        ref long total = ref counter.Total;
        for (int i = 0; i < size; i++)
        {
            for (int j = 0; j < i; j++)
            {
                counter.Add(j);
                total ^= i;
                counter.Mean += step;
            }
        }
        return (counter.Total + counter.Name.Length, counter.Mean);
    }

    static Counter LoopInsideHandlers(List<int> values)
    {
        var counter = new Counter();
        Span<int> recent = stackalloc int[4];
        try
        {
            try
            {
                foreach (int value in values)
                    counter.Add(recent[value & 3] += 1000 / (value - 40000));
            }
            finally { counter.Name = "finally"; }
        }
        catch (DivideByZeroException) when (counter.Total != 1) { counter.Mean = recent[0]; }
        return counter;
    }

    static string LoopInsideFinally()
    {
        int turns = 0;
        try
        {
            try { throw new FormatException("passed through"); }
            finally
            {
                for (int i = 0; i < 50000; i++)
                    turns += i.GetHashCode() & 1;
            }
        }
        catch (FormatException e) { return $"{e.Message} {turns}"; }
    }

    static T LastOf<T>(T[] items, int turns)
    {
        T last = default;
        for (int i = 0; i < turns; i++)
            last = items[i % items.Length];
        return last;
    }

    static long Depth(int left) => left == 0 ? 0 : Depth(left - 1) + 1;

    static void Main()
    {
        Console.WriteLine(Depth(100000));
        for (int round = 0; round < 2; round++)
        {
            Console.WriteLine(NestedLoops(400, 0.5f));
            Counter counter = LoopInsideHandlers([.. Enumerable.Range(0, 50000)]);
            Console.WriteLine($"{counter.Total} {counter.Mean} {counter.Name}");
            Console.WriteLine(LoopInsideFinally());
            Console.WriteLine($"{LastOf(["a", "b", "c"], 50000)} {LastOf([1.5m, 2.5m], 50001)}");
        }
    }
}
