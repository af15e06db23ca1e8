// Values that live in registers, slots and dynamic stack memory across throws, handlers and filters.
using System.Runtime.CompilerServices;

Console.WriteLine($"registers: {Registers(3, 5, 7, 11, 13, 0.5, 0.25)}");
Console.WriteLine($"stack arguments: {StackArguments(4)}");
Console.WriteLine($"stackalloc: {DynamicStack(100)} {DynamicStack(20_000)}");
Console.WriteLine($"filter state: {FilterState(3)}");
Console.WriteLine($"recursive filters: {RecursiveFilters(4)}");
Console.WriteLine($"shared filter: {new Catcher<FormatException>().Run(1)} {new Catcher<OverflowException>().Run(1)}");
Console.WriteLine($"faults in one loop: {Faults([1, 0, 2], null)}");

[MethodImpl(MethodImplOptions.NoInlining)]
static long Fail(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    long mixed = Keep(a * b) + Keep(c * d) * Keep(e * f) - Keep(g * h) * Keep(i);
    return a % 2 == 1 ? throw new FormatException(mixed.ToString()) : mixed;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long Keep(long value) => value;

[MethodImpl(MethodImplOptions.NoInlining)]
static string Registers(long a, long b, long c, long d, long e, double x, double y)
{
    for (int i = 0; i < 6; i++)
    {
        try
        {
            a += b;
            x += y;
            c += Fail(i, a, b, c, d, e, 1, 2, 3) % 7;
            d++;
        }
        catch (FormatException) { b += e; y *= 2; }
        finally { e += d; }
    }
    return $"{a} {b} {c} {d} {e} {(long)(x * 100)} {(long)(y * 100)}";
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long StackArguments(int seed)
{
    long total = 0;
    for (int i = 0; i < 50_000; i++)
    {
        try { total += Fail(i % 5_000 == 0 ? 1 : 2, seed, i, 3, 4, 5, 6, 7, i); }
        catch (FormatException) { total--; }
    }
    return total;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long DynamicStack(int length)
{
    Span<int> items = stackalloc int[length];
    long total = 0;
    for (int i = 0; i < 4; i++)
    {
        try { items[i] = 1; Fail(i, 0, 0, 0, 0, 0, 0, 0, 0); items[^(i + 1)] = 10; }
        catch (FormatException) { items[i] += 100; }
    }
    foreach (int item in items)
        total += item;
    return total;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static string FilterState(int limit)
{
    (long Seen, string Last, double Weight) state = (0, "none", 1);
    int round = 0;
    while (true)
    {
        try
        {
            try { round++; Fail(1, round, 0, 0, 0, 0, 0, 0, 0); }
            catch (FormatException e) when ((state = (state.Seen + round, e.Message, state.Weight * 2)).Seen < limit) { }
        }
        catch (Exception) when (++limit > 5) { return $"{state} {round} {limit}"; }
        catch (Exception) { round += 10; }
    }
}

[MethodImpl(MethodImplOptions.NoInlining)]
static string RecursiveFilters(int depth)
{
    string log = "";
    try { return depth == 0 ? Fail(1, 0, 0, 0, 0, 0, 0, 0, 0).ToString() : RecursiveFilters(depth - 1) + log; }
    catch (FormatException) when ((log += $"[{depth}]").Length > 0 && depth == 3) { return "caught" + log; }
}

[MethodImpl(MethodImplOptions.NoInlining)]
static string Faults(int[] divisors, string missing)
{
    string log = "";
    for (int i = 0; i < 5; i++)
    {
        int stage = 0;
        try
        {
            int divisor = divisors[i];
            stage = 1;
            int quotient = 10 / divisor;
            stage = 2;
            log += quotient == 5 ? missing.Length : checked(quotient * int.MaxValue);
        }
        catch (Exception e) { log += $"{e.GetType().Name[..5]}{stage} "; }
    }
    return log;
}

class Catcher<T> where T : Exception
{
    public string Run(int value)
    {
        try
        {
            try { throw new FormatException(); }
            catch (T) when (new List<T>().Count < value++) { return $"inner{value}"; }
        }
        catch (Exception) { return $"outer{value}"; }
    }
}
