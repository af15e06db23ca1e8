// Loops whose first turn the compiler runs apart must fail, and see changes, exactly when the plain loop would.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

var grid = new Grid();
for (int turns = 0; turns < 5; turns++)
{
    Show($"rows {turns}", () => grid.SumRows(turns));
    Show($"replaced {turns}", () => grid.SumWhileReplacing(turns));
    Show($"absent {turns}", () => new Grid { Right = null }.Copy(turns));
    Show($"statics {turns}", () => Loops.ReadStatics(turns));
    Show($"broken {turns}", () => Loops.ReadBroken(turns));
    Show($"cast {turns}", () => Loops.Cast(turns % 2 == 0 ? "text" : 1, turns));
    Show($"null pointer {turns}", () => Loops.Walk(0, turns));
    Show($"list {turns}", () => Loops.FollowList(turns));
    Show($"two loops {turns}", () => grid.OneAfterAnother(turns));
    Show($"recursion {turns}", () => Loops.Fibonacci(turns * 5));
}
Show("short arrays", Loops.AllocateEachLength);
Show("negative length", () => Loops.Allocate(-1).Length);
Show("singles", () => (long)Loops.Mix(new(1, 2, 3), 4, new(5, 6, 7, 8), new(9, 10, 11)).Length());

static void Show(string title, Func<long> run)
{
    try
    {
        Console.WriteLine($"{title}: {run()}");
    }
    catch (Exception exception)
    {
        Console.WriteLine($"{title}: {exception.GetType().Name} after {Loops.Progress}");
    }
    Loops.Progress = 0;
}

class Grid
{
    public int[]?[] Rows = [[1, 2, 3], [4, 5, 6], null];
    public int[] Left = [1, 2, 3];
    public int[]? Right = [0, 0];

    [MethodImpl(MethodImplOptions.NoInlining)]
    public long SumRows(int count)
    {
        long sum = 0;
        for (int row = 0; row < count; row++)
            for (int i = 0; i < count; i++, Loops.Progress++)
                sum += Rows[row]![i] * Left[i];
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public long SumWhileReplacing(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            sum += Left[0] + Rows[0]![0];
            Rows[0]![0]++;
            if (i == 1)
                Left = [7, 8, 9];
        }
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public long Copy(int count)
    {
        for (int i = 0; i < count; i++)
        {
            Loops.Progress += Left[i];
            Right![i] = Left[i];
        }
        return count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public long OneAfterAnother(int count)
    {
        int i = 0, sum = 0;
        while (i < count && Left[i] != Rows[1]![1])
            i++;
        while (i > 0)
            sum += Left[--i] + Rows[1]![0];
        return sum;
    }
}

static class Table
{
    public static readonly int[] Squares = [0, 1, 4, 9];
    static Table() => Console.WriteLine($"Table, after {Loops.Progress}");
}

static class Broken
{
    public static int Value;
    static Broken() => throw new InvalidOperationException();
}

record struct Colour(float Red, float Green, float Blue);

static unsafe class Loops
{
    public static int Progress;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long ReadStatics(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += ++Progress + Table.Squares[i];
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long ReadBroken(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += ++Progress + Broken.Value;
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Cast(object text, int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += ++Progress + ((IEnumerable<char>)text is string known ? known[i] : 0);
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Walk(nint address, int count)
    {
        long sum = 0;
        for (int* at = (int*)address; count > 0; count--, at++)
            sum += ++Progress + *at;
        return sum;
    }

    struct Link
    {
        public long Value;
        public Link* Next;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long FollowList(int count)
    {
        Link last = new() { Value = 2 }, first = new() { Value = 1, Next = &last };
        long sum = 0;
        for (Link* at = &first; count > 0; count--, Progress++)
        {
            sum += *((long*)at + Progress / 100);
            at = at->Next;
        }
        return sum;
    }

    public static long Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static byte[] Allocate(int length) => new byte[length];

    // Neighbours would overwrite each other if a cell were too small.
    public static long AllocateEachLength()
    {
        var kept = new List<(byte[], Colour[], string[])>();
        for (int i = 0; i < 1200; i++)
        {
            kept.Add((Allocate(i / 4), new Colour[i / 40], new string[i / 30]));
            kept[i].Item1.AsSpan().Fill(0xFF);
            MemoryMarshal.AsBytes(kept[i].Item2.AsSpan()).Fill(1);
            Array.Fill(kept[i].Item3, $"{i}");
        }
        GC.Collect();
        return kept.Sum(each => each.Item1.Sum(b => b) + each.Item2.Length + each.Item3.Sum(s => s.Length));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Vector3 Mix(Vector3 a, float scale, Vector4 b, Colour c)
    {
        a.X += c.Red;
        return a * scale + b.AsVector3() + new Vector3(c.Red, c.Green, c.Blue);
    }
}
