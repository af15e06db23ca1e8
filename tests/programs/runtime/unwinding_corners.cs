// Unwinding where the stack is unusual: stackalloc beside handlers, throws inside filters and finally blocks,
// deep stacks, values that must survive in registers, and methods that become hot while they throw.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;

static class Program
{
    const MethodImplOptions KeepFrame = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;

    [MethodImpl(KeepFrame)]
    static int Fail(string message) => throw new InvalidOperationException(message);

    [MethodImpl(KeepFrame)]
    static int Descend(int depth) => depth == 0 ? Fail("deep") : Descend(depth - 1) + 1;

    static int StackMemorySurvivesHandlers(int size)
    {
        Span<int> first = stackalloc int[size];
        first.Fill(3);
        try { Descend(20); }
        catch (InvalidOperationException) { first[0] = 10; }
        Span<int> second = stackalloc int[size];
        second.Fill(5);
        try { Descend(20); }
        catch (InvalidOperationException) { second[0] = 100; }
        int sum = 0;
        for (int i = 0; i < size; i++)
            sum += first[i] + second[i];
        return sum;
    }

    // The filter runs, and then the throw is abandoned and the call returns after all.
    [MethodImpl(KeepFrame)]
    static int Recover()
    {
        try
        {
            try { return Fail("first"); }
            finally { throw new ArgumentException("second"); }
        }
        catch (ArgumentException) { return 7; }
    }

    static int CallReturnsAfterFilterRan(int a, int b)
    {
        try { return a * b + (a - b) * Recover() + (a ^ b); }
        catch (Exception e) when (e.Message.Length * (a + 11) + (b - 13) * a != int.MinValue) { return -1; }
    }

    static bool ThrowThroughFinally(List<string> log)
    {
        try { return Fail("in filter") == 0; }
        finally { log.Add("filter's finally"); }
    }

    static string FilterThatThrows()
    {
        var log = new List<string>();
        try
        {
            try { Fail("outer"); }
            catch when (ThrowThroughFinally(log)) { log.Add("wrong"); }
            finally { log.Add("finally"); }
        }
        catch (Exception e) { log.Add(e.Message); }
        return string.Join(", ", log);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Clobber(long a, long b, long c, long d, long e, long f, long g, long h)
    {
        long sum = 0;
        for (int i = 0; i < 3; i++)
            sum += (i == 2 && a % 3 == 0 ? Fail("clobber") : i) * a + b * c + d * e + f * g + h;
        return sum;
    }

    static long RegistersSurvive()
    {
        long a = 1, b = 2, c = 3, d = 4, e = 5;
        double real = 0.5;
        for (int i = 0; i < 3000; i++)
        {
            try { a += Clobber(i, b, c, d, e, 6, 7, 8) % 17; }
            catch (InvalidOperationException) { b += 3; }
            finally { c ^= i; }
            d += a; e += b; real += 0.25;
        }
        return a + b + c + d + e + (long)real;
    }

    static void Main()
    {
        Console.WriteLine($"stack memory: {StackMemorySurvivesHandlers(50)}");
        Console.WriteLine($"after filter: {CallReturnsAfterFilterRan(1234, 77)}");
        Console.WriteLine($"throwing filter: {FilterThatThrows()}");
        Console.WriteLine($"registers: {RegistersSurvive()}");

        try { Descend(5000); }
        catch (Exception e) { Console.WriteLine($"deep trace: {new StackTrace(e).FrameCount}"); }

        int seenByFilter = 0;
        try { Descend(3); }
        catch (Exception e) when ((seenByFilter = new StackTrace(e).FrameCount) > 0) { }
        Console.WriteLine($"trace in filter: {seenByFilter}");

        ExceptionDispatchInfo captured = null;
        try { Descend(1); }
        catch (Exception e) { captured = ExceptionDispatchInfo.Capture(e); }
        for (int i = 0; i < 2; i++)
        {
            try { captured.Throw(); }
            catch (Exception e) { Console.WriteLine($"dispatched: {e.StackTrace.Split('\n').Length} lines"); }
        }
    }
}
