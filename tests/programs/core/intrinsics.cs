// Library methods that kiln replaces, called in place and through delegates, and structs that the optimiser takes apart.
using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static void Show(params object?[] values) => Console.WriteLine(string.Join(" ", values));

static string Try(Func<object?> action)
{
    try { return $"{action()}"; }
    catch (Exception e) { return e.InnerException is { } inner ? $"{e.GetType().Name}({inner.Message})" : e.GetType().Name; }
}

foreach (ulong n in new ulong[] { 0, 1, 0x8000, 0xF0F0_0000, 0x1234_5678_9ABC_DEF0, ulong.MaxValue })
{
    Show(BitOperations.PopCount(n), BitOperations.LeadingZeroCount((uint)n), BitOperations.TrailingZeroCount((long)n),
        BitOperations.Log2(n), BitOperations.Log2((uint)n), BinaryPrimitives.ReverseEndianness((short)n),
        BinaryPrimitives.ReverseEndianness((ushort)n), BinaryPrimitives.ReverseEndianness((long)n),
        Math.BigMul(n, n, out ulong low), low, Math.BigMul((long)n, -3, out _), Unsafe.BitCast<byte, sbyte>((byte)n));
}
Func<double, double>[] functions = [Math.Round, Math.Truncate, Math.Floor, Math.Ceiling, Math.Abs, Math.Sqrt];
foreach (double x in new[] { -2.5, -0.25, 3.5, 1e300 })
    Show([.. functions.Select(f => f(x) is var y && double.IsNaN(y) ? 0 : BitConverter.DoubleToInt64Bits(y)), MathF.Round((float)x) == (float)Math.Round(x)]);
Show(Math.Round(2.5), Math.FusedMultiplyAdd(0.1, 10, -1), double.ConvertToIntegerNative<short>(-7.9), (int)Identity(double.NaN), (uint)Identity(-1.0));

Describe<int>();
Describe<Small>();
Describe<string>();
Describe<decimal?>();
Describe<KeyValuePair<object, nint>>();
Describe<int[]>();
Show(Comparer<Small>.Default.Compare(Small.Low, Small.High), Comparer<Wide>.Default.Compare(Wide.High, Wide.Low),
    EqualityComparer<Small?>.Default.Equals(null, Small.Low), Wide.High.HasFlag(Wide.Low));

Show(Try(() => new Maker<Plain>().Make().Value), Try(() => new Maker<Failing>().Make()), Try(() => new Maker<Seeded>().Make().Value),
    Try(() => new Maker<Guid>().Make()), Try(() => Activator.CreateInstance<Hidden>()));

short narrow = -2;
Small small = Small.Low;
string? text = null;
Show(Interlocked.Exchange(ref narrow, -3), Interlocked.CompareExchange(ref narrow, 5, -3), narrow,
    Interlocked.CompareExchange(ref small, Small.High, Small.Low), Volatile.Read(ref narrow),
    Interlocked.CompareExchange(ref text, "set", null), text, Try(() => Interlocked.Increment(ref Unsafe.NullRef<int>())));

byte[] bytes = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
Unsafe.WriteUnaligned(ref bytes[1], new Packed { Tag = 0xAA, Number = -2 });
Unsafe.CopyBlock(ref bytes[8], ref bytes[0], 3);
Show(Convert.ToHexString(bytes), Unsafe.ReadUnaligned<Packed>(ref bytes[2]).Number, Unsafe.ByteOffset(ref bytes[5], ref Unsafe.Subtract(ref bytes[5], 2)),
    Try(() => Unsafe.Unbox<int>(1L)), Try(() => { Unsafe.InitBlock(ref Unsafe.NullRef<byte>(), 0, (uint)bytes.Length); return 0; }));

var grid = (string[,])Array.CreateInstance(typeof(string), [2, 3], [-1, 5]);
object[,] covariant = grid;
grid[0, 7] = "corner";
Show(covariant[0, 7], Try(() => grid[1, 5]), Try(() => grid[0, 4]), Try(() => covariant[0, 5] = 1), Try(() => { ref object cell = ref covariant[0, 5]; return cell; }));

// Enough rounds for the interpreter to optimise as the compiler does.
long checksum = 0;
for (int round = 0; round < 30_000; round++)
    checksum = checksum * 31 + Puns(round) + SeenByHandlers(round);
Show(checksum);

static T Identity<T>(T value) => value;

static void Describe<T>() => Show(typeof(T).IsValueType, typeof(T).IsEnum, typeof(T).IsPrimitive, typeof(T).IsGenericType,
    Type.GetTypeCode(typeof(T)), typeof(IComparable).IsAssignableFrom(typeof(T)), typeof(T) == typeof(string),
    RuntimeHelpers.IsReferenceOrContainsReferences<T>(), Unsafe.SizeOf<T>(), Comparer<T>.Default.GetType().Name,
    EqualityComparer<T>.Default.GetType().Name);

[MethodImpl(MethodImplOptions.NoInlining)]
static long Puns(int seed)
{
    Union union = new() { Whole = seed * 0x0101_0101_0101L };
    union.Second -= 3;
    Union copy = Identity(union);
    copy.High += 1.5f;
    Odd odd = Identity(new Odd((sbyte)seed, (short)(seed * 7), seed, (byte)(seed >> 3)));
    Three three = default;
    three[2] = (short)-seed;
    Three other = Identity(three);
    return copy.Whole ^ union.Second ^ odd.A + odd.B + odd.C + odd.D ^ other[2] ^ Unsafe.As<Odd, short>(ref odd) << 56 >> 56 & 1;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long SeenByHandlers(int seed)
{
    (int Step, long Total) state = (0, seed);
    try
    {
        try
        {
            state.Step = 1;
            state.Total /= seed % 1000;
            state.Step = 2;
            state.Total /= seed % 1000 - 1;
            state.Step = 3;
        }
        finally { state.Total += state.Step; }
    }
    catch (DivideByZeroException) when ((state.Step *= 10) > 0) { state.Total *= state.Step; }
    return state.Total + state.Step;
}

enum Small : sbyte { Low = -100, High = 100 }
enum Wide : ulong { Low = 1, High = ulong.MaxValue }
class Plain { public int Value = 4; }
class Failing { public Failing() => throw new InvalidOperationException("refused"); }
class Hidden { Hidden() { } }
struct Seeded { public int Value; public Seeded() => Value = 9; }
class Maker<T> where T : new() { public T Make() => new(); }
record struct Odd(sbyte A, short B, int C, byte D);
[InlineArray(3)] struct Three { short first; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] struct Packed { public byte Tag; public int Number; }

[StructLayout(LayoutKind.Explicit)]
struct Union
{
    [FieldOffset(0)] public long Whole;
    [FieldOffset(1)] public sbyte Second;
    [FieldOffset(4)] public float High;
}
