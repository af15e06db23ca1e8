// What the generated C# cases run in; see scripts/harness/differential/csharp.py.
#pragma warning disable
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Func<int, long>[] cases = [
// CALLS
];
for (int number = args.Length > 0 ? int.Parse(args[0]) : 0; number < cases.Length; number++)
{
    (Values.Hash, Shared.Int, Shared.Pair, Lazy.Long) = (0, 0, default, 0);
    // Often enough for the interpreter to translate it again, and for a profile to call it hot. Throwing is slow.
    for (int turn = 0, failures = Values.Failures; turn < 1100 && Values.Failures - failures < 40; turn++)
        Values.Note(cases[number](turn % 3 == 0 ? turn * -1640531535 : turn % 37 - 5));
    Console.WriteLine(Values.Hash);
}

// CASES

interface IShape
{
    long Sum();
    long Bump();
}

record struct Pair(int a, long b) : IShape
{
    public int A = a;
    public long B = b;
    public long Sum() => A * 3 + B;
    public long Bump() => B += A++;
}

record struct Tiny(sbyte a, short b) : IShape
{
    public sbyte A = a;
    public short B = b;
    public readonly long Sum() => A * 7 + B;
    public long Bump() => A -= 100;
}

record struct Singles(float x, float y, float z) : IShape
{
    public float X = x, Y = y, Z = z;
    public long Sum() => (long)(X + Y * 2 + Z * 4);
    public long Bump() => (long)(Y += X);
}

record struct Mixed(string text, double real) : IShape
{
    public string Text = text;
    public double Real = real;
    public long Sum() => (long)Real + (Text?.Length ?? -1);
    public long Bump() => (Text = Text?.Length > 3 ? null : Text + "b")?.Length ?? 0;
}

[InlineArray(4)]
struct Words { uint first; }

struct Large : IShape
{
    public Pair Pair;
    public Tiny Tiny;
    public Words Words;
    public object Reference;
    public long Sum() => Pair.Sum() + Tiny.Sum() + Words[0] + Words[1] * 3 + Words[2] * 5 + Words[3] * 7 + (Reference is IShape shape ? shape.Sum() : 0);
    public long Bump() => Words[2]++ + ((IShape)(Reference = Pair)).Bump();
}

[StructLayout(LayoutKind.Explicit)]
struct Overlay : IShape
{
    [FieldOffset(0)] public uint Word;
    [FieldOffset(1)] public byte Byte;
    [FieldOffset(2)] public ushort Half;
    public long Sum() => Word;
    public long Bump() => Byte += 77;
}

class Cell<T>(T value)
{
    public T Value => value;
}

class Node : IShape
{
    public int Int;
    public long Long;
    public int[] Ints;
    public int[][] Rows;
    public Pair Pair;
    public Tiny Tiny;
    public Singles Singles;
    public Mixed Mixed;
    public Large Large;
    public Node Next;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Node Make(int seed)
    {
        int[][] rows = [Values.Ints(seed), Values.Ints(2), Values.Ints(3), Values.Ints(4)];
        var node = new Node { Int = seed, Ints = rows[0], Rows = rows };
        node.Next = new OtherNode { Long = seed, Ints = rows[1], Rows = rows, Next = node };
        return node;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public long Sum() => Int + Long + (Next?.Long ?? 0) + Pair.Sum() + Tiny.Sum() + Singles.Sum() + Mixed.Sum() + Large.Sum() +
                         Values.Total(Ints) + Values.Total(Rows[0]) + Values.Total(Rows[1]) + Values.Total(Rows[2]) + Values.Total(Rows[3]);
    public virtual long Bump() => Int++;
    public virtual long Visit<T>(T shape, Func<T, long> measure) where T : IShape => measure(shape) + Int;
}

sealed class OtherNode : Node
{
    public override long Bump() => Ints[0]--;
    public override long Visit<T>(T shape, Func<T, long> measure) => shape.Bump() - measure(shape);
}

static class Shared
{
    public static int Int;
    public static Pair Pair;
}

static class Lazy
{
    public static long Long;
    static Lazy() => Long = 1;
}

static class Values
{
    public static long Hash;
    public static int Failures;

    // A NaN's sign and payload are not specified.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Note<T>(T value) where T : struct => Hash = Hash * 1000003 + value switch
    {
        double real => double.IsNaN(real) ? 1 : BitConverter.DoubleToInt64Bits(real),
        float real => float.IsNaN(real) ? 1 : BitConverter.SingleToInt32Bits(real),
        Int128 wide => (long)wide ^ (long)(wide >> 61),
        _ => value.GetHashCode(),
    };

    public static void NoteAll(System.Collections.IEnumerable values)
    {
        foreach (object value in values)
            Note(value is Pair pair ? pair.Sum() : value is long whole ? whole ^ whole >> 32 : Convert.ToDouble(value));
    }

    public static void NoteFailure(Exception failure)
    {
        Failures++;
        Note(failure.HResult);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static T Hide<T>(T value) => value;
    public static T Add<T>(T a, T b) where T : IAdditionOperators<T, T, T> => a + b;
    public static long Sum<T>(T shape) where T : IShape => shape.Sum();
    public static long Bump<T>(ref T shape) where T : IShape => shape.Bump();
    public static int[] Ints(int seed) => [seed, seed >> 3, 5, -9];

    public static T Bumped<T>(T shape) where T : IShape
    {
        shape.Bump();
        return shape;
    }

    public static long Total(ReadOnlySpan<int> values)
    {
        long total = 0;
        foreach (int value in values)
            total = total * 3 + value;
        return total;
    }

    public static IEnumerable<int> Count(int limit)
    {
        for (int i = 0; i <= limit; i++)
            yield return i;
    }
}
