// stress: always
// An array that optimised code reaches only through a computed pointer must survive a collection.
using System.Runtime.CompilerServices;

Console.WriteLine(SumWithOffset(100_000, 200));
Console.WriteLine(SumBackwards(300));
Console.WriteLine(SumThroughSpan(300));
Console.WriteLine(SumPinned(300));

[MethodImpl(MethodImplOptions.NoInlining)]
static Cell[] Make(int length)
{
    var cells = new Cell[length];
    for (int i = 0; i < length; i++)
        cells[i] = new Cell { A = i, B = 2 * i, C = 3 * i };
    return cells;
}

// Reuses whatever was freed.
[MethodImpl(MethodImplOptions.NoInlining)]
static void Churn(int step, int length)
{
    if (step % 50 != 1)
        return;
    GC.Collect();
    for (int i = 0; i < 40; i++)
        Array.Fill(new Cell[length], new Cell { A = -1, B = -1, C = -1 });
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long SumWithOffset(long low, int length)
{
    Cell[] cells = Make(length);
    long sum = 0;
    for (long i = low; i < low + length; i++)
    {
        Churn((int)i, length);
        sum += cells[i - low].B;
    }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long SumBackwards(int length)
{
    Cell[] cells = Make(length);
    long sum = 0;
    for (int i = cells.Length - 1; i >= 0; i--)
    {
        Churn(i, length);
        sum += cells[i].C;
    }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long SumThroughSpan(int length)
{
    long sum = 0;
    int step = 0;
    foreach (ref Cell cell in Make(length).AsSpan(length / 2))
    {
        Churn(step++, length);
        sum += cell.A;
    }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static unsafe long SumPinned(int length)
{
    long sum = 0;
    fixed (Cell* first = Make(length))
    {
        long hidden = ~(long)first;
        for (int i = 0; i < length; i++)
        {
            Churn(i, length);
            sum += Reveal(hidden)[i].B;
        }
    }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static unsafe Cell* Reveal(long hidden) => (Cell*)~hidden;

struct Cell { public long A, B, C; }
