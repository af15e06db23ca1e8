// Vectors in code that runs long enough for the interpreter to translate it again: it then hoists constants, reads
// copies where they were made, and merges branches with what comes before them.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

byte[] bytes = new byte[256];
new Random(5).NextBytes(bytes);
Repeat("rotation", Rotation);
Repeat("previous turn", PreviousTurn);
Repeat("one path", OnePath);
Repeat("tuples", Tuples);
Repeat("halves", Halves);
Repeat("constant changed", ConstantChanged);
Repeat("handlers", Handlers);
Repeat("through a pointer", ThroughPointer);
Repeat("in place", InPlace);
Repeat("floats", Floats);
Repeat("patterns", Patterns);
Repeat("steps", Steps);
Repeat("null fields", NullFields);

void Repeat(string name, Func<byte[], int, long> test)
{
    long sum = 0;
    for (int i = 0; i < 1500; i++)
        sum = sum * 31 + test(bytes, i);
    Console.WriteLine($"{name}: {sum}");
}

static Vector256<int> Read(byte[] bytes, int at) => Vector256.Create<byte>(bytes, at % 200).AsInt32();

static long Digest(Vector256<int> vector) => Vector256.Sum(vector * Vector256.Create(1, 3, 5, 7, 9, 11, 13, 15));

static long Rotation(byte[] bytes, int seed)
{
    Vector256<int> a = Read(bytes, seed), b = Read(bytes, seed + 1), c = Read(bytes, seed + 2);
    for (int i = 0; i < seed % 7; i++)
        (a, b, c) = (b, c, a + b);
    return Digest(a) + 3 * Digest(b) + 5 * Digest(c);
}

static long PreviousTurn(byte[] bytes, int seed)
{
    Vector256<int> previous = default, current = default, sum = default;
    for (int i = 0; i < 5; i++)
    {
        previous = current;
        current = Read(bytes, seed + i);
        sum ^= current - previous;
    }
    return Digest(sum) + Digest(previous);
}

static long OnePath(byte[] bytes, int seed)
{
    Vector256<int> original = Read(bytes, seed), copy = original;
    if (seed % 3 == 0)
        original += original;
    if (seed % 5 == 0)
        copy = Read(bytes, 9);
    return Digest(copy) - 7 * Digest(original);
}

static long Tuples(byte[] bytes, int seed)
{
    var pair = Vector256.Widen(Read(bytes, seed).AsInt16());
    var kept = pair;
    pair = (pair.Upper, pair.Lower);
    pair.Lower += kept.Lower;
    return Digest(pair.Lower) + 3 * Digest(pair.Upper) + 5 * Digest(kept.Lower);
}

static long Halves(byte[] bytes, int seed)
{
    Vector256<int> whole = Read(bytes, seed), copy = whole;
    copy = Vector256.Create(copy.GetUpper(), copy.GetLower());
    Vector256<int> changed = copy.WithElement(5, seed);
    return Digest(changed) + copy[5] + whole[6] + Digest(whole.WithUpper(changed.GetLower()));
}

static long ConstantChanged(byte[] bytes, int seed)
{
    long sum = 0;
    for (int i = 0; i < 8; i++)
    {
        Vector256<int> table = Vector256.Create(8, 7, 6, 5, 4, 3, 2, 1), ones = Vector256.Create(1);
        Unsafe.Add(ref Unsafe.As<Vector256<int>, int>(ref table), i) += seed;
        if (i % 2 == 0)
            ones += Read(bytes, i);
        sum += Digest(table + ones);
    }
    return sum;
}

static long Handlers(byte[] bytes, int seed)
{
    Vector256<int> first = Read(bytes, seed), seen = default, filtered = default;
    try
    {
        try
        {
            seen = first + first;
            first = Read(bytes, bytes[seed % 300]);
            seen = first;
        }
        finally
        {
            first += seen;
        }
    }
    catch (IndexOutOfRangeException) when ((filtered = seen + Vector256<int>.One) != default)
    {
        seen += filtered;
    }
    return Digest(first) + 3 * Digest(seen);
}

[MethodImpl(MethodImplOptions.NoInlining)]
static void Double(ref Vector256<int> vector) => vector += vector;

static long ThroughPointer(byte[] bytes, int seed)
{
    var pair = (Read(bytes, seed), Read(bytes, 3));
    Vector256<int> copy = pair.Item2;
    Double(ref pair.Item2);
    return Digest(copy) + 3 * Digest(pair.Item2);
}

static long InPlace(byte[] bytes, int seed)
{
    Span<byte> buffer = bytes.AsSpan(0, 128).ToArray();
    for (int i = 0; i < 64; i += 16)
        (Vector256.Create<byte>(buffer[i..]) + Vector256.Create((byte)seed)).CopyTo(buffer[(i + 16)..]);
    return Digest(Vector256.Create<byte>(buffer[64..]).AsInt32());
}

static long Floats(byte[] bytes, int seed)
{
    Vector<float> sum = Vector<float>.Zero;
    Vector128<double> product = Vector128.Create(1.5, seed);
    for (int i = 0; i < 4; i++)
    {
        sum = Vector.Floor(sum * new Vector<float>(1.25f) + new Vector<float>(bytes[i] + seed));
        product = product * product + Vector128.Create(0.5);
    }
    return (long)sum[1] + BitConverter.DoubleToInt64Bits(product[1]);
}

static long Patterns(byte[] bytes, int seed)
{
    if (!Avx2.IsSupported)
        return 0;
    Vector256<int> a = Read(bytes, seed), b = Read(bytes, seed + 50);
    a = Avx2.UnpackLow(a, Avx2.Permute2x128(a, b, 0x21));
    b = Avx2.AlignRight(b, a, 5);
    return Digest(Avx2.Blend(a, b, 0x5A)) + Sse2.Shuffle(b.GetLower(), 0x1B)[1];
}

static long Steps(byte[] bytes, int seed)
{
    long turns = 0;
    for (int i = int.MaxValue - seed % 4; i > 0; i++)
        turns++;
    for (uint i = (uint)seed % 5; i < 100; i--)
        turns += 10;
    for (long i = 0; i < seed * 1_000_000_000L; i += 100_000_000_000L)
        turns += (i & -4096) == 0 ? 1000 : (bytes[0] & 3) != 2 ? 7 : 9;
    return turns;
}

static long NullFields(byte[] bytes, int seed)
{
    Node node = seed % 100 == 0 ? null : new Node { Flag = seed % 2 == 0, Number = seed % 3 - 1 };
    try
    {
        return (node.Number == -1 ? 1 : 0) + (node.Flag ? 2 : 0) + (node.Next == null ? 4 : 0);
    }
    catch (NullReferenceException)
    {
        return -1;
    }
}

class Node
{
    public bool Flag;
    public int Number;
    public Node Next = null;
}
