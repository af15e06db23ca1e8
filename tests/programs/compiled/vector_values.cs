// Vectors as values: copies that must not be merged, calls of every kind, handlers, and types that only hold them.
// env: DOTNET_EnableAVX512=0
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

unsafe class Program
{
    struct Pair { public byte Tag; public Vector128<int> Narrow; public Vector256<long> Wide; }

    static Vector256<int> shared = Vector256<int>.Indices;

    static void Show<T>(string title, Vector128<T> vector) => Console.WriteLine($"{title}: {vector}");
    static void Show<T>(string title, Vector256<T> vector) => Console.WriteLine($"{title}: {vector}");

    [MethodImpl(MethodImplOptions.NoInlining)]
    static T Id<T>(T value) => value;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static Vector128<int> Change(Vector128<int> a, Vector128<int> b) => (a += b) * (b -= a);

    static Vector256<int> Bump() => shared += Vector256<int>.One;

    static void Copies()
    {
        Vector256<int> a = Id(shared), b = a * 3;
        for (int i = 0; i < 3; i++)
            (a, b) = (b, a + b);
        Show("swapped", a - b);
        Show("read before a call", shared * Bump());
        a = Avx2.PermuteVar8x32(a, Vector256.Create(7) - Vector256<int>.Indices);
        a = Avx2.Permute2x128(a, a, 1);
        Show("in place", a);
        Show("widened in place", (a = Vector256.WidenLower(a.AsInt16())) + Vector256.WidenUpper(a.AsInt16()));
        int[] numbers = [.. Enumerable.Range(1, 12)];
        Vector256<int> before = Vector256.LoadUnsafe(ref numbers[0]);
        (Vector256.LoadUnsafe(ref numbers[0]) + before).StoreUnsafe(ref numbers[0], 3);
        Show("overlapping", before + Vector256.LoadUnsafe(ref numbers[4]));
    }

    static void Calls()
    {
        Vector128<int> a = Vector128.Create(1, 2, 3, 4), b = Vector128.Create(5);
        Show("direct", Change(a, b) + a + b);
        Show("twice the same", Change(a, a) + a);
        Show("delegate", Id<Func<Vector128<int>, Vector128<int>, Vector128<int>>>(Sse2.Add)(a, b));
        Show("reflection", (Vector128<int>)typeof(Program).GetMethod("Change").Invoke(null, [a, b]));
        Pair pair = Id(new Pair { Tag = 1, Narrow = a, Wide = Vector256.Create(9L) });
        Show($"in a struct of {sizeof(Pair)}", pair.Wide + Vector256.Create(pair.Narrow).AsInt64());
        Console.WriteLine($"nullable: {Id<Vector128<int>?>(a)} sizes: {sizeof(Vector<byte>)} {Vector<long>.Count}");
    }

    static void Handlers()
    {
        Vector256<float> total = Vector256.Create(1f);
        for (int i = 6; i < 10; i++)
        {
            try
            {
                total += Vector256.Create((float)i);
                total *= total.GetElement(Id(i));
            }
            catch (ArgumentOutOfRangeException) when ((total -= Vector256<float>.Indices)[0] > 0)
            {
                total /= 2;
            }
        }
        Show("handlers", total.AsInt32());
        Fails(() => Vector128.LoadUnsafe(ref Unsafe.NullRef<int>()));
        Fails(() => Sse2.LoadVector128((int*)Id<nint>(0)));
        Fails(() => Vector128<char>.Zero);
        Fails(() => Vector256.Create(true));
        Fails(() => Avx512F.Add(Vector512<int>.One, Vector512<int>.One));
    }

    static void Fails<T>(Func<T> action)
    {
        try { Console.WriteLine(action()); }
        catch (Exception exception) { Console.WriteLine(exception.GetType().Name); }
    }

    static void Geometry()
    {
        Vector3 point = Id(new Vector3(1, 2, 3));
        Quaternion turn = Id(new Quaternion(0.5f, 0.5f, 0.5f, 0.5f));
        Matrix4x4.Invert(Matrix4x4.CreateFromQuaternion(turn) * Matrix4x4.CreateTranslation(point), out Matrix4x4 inverse);
        Console.WriteLine($"{Vector3.Transform(point * 2, inverse)} {Vector3.Dot(point, point)} {Vector2.Max(Id(Vector2.UnitX), -Vector2.One)}");
        Console.WriteLine($"{Vector4.Normalize(Id(new Vector4(2)))} {MemoryMarshal.Cast<Vector3, float>([point / 2, -point])[4]}");
    }

    static void Main()
    {
        Console.WriteLine($"{Vector128.IsHardwareAccelerated} {Vector256.IsHardwareAccelerated} {Vector.IsHardwareAccelerated} {Vector64.IsHardwareAccelerated}");
        Console.WriteLine($"cpuid agrees: {(X86Base.CpuId(7, 0).Ebx >> 5 & 1) == 1 == Avx2.IsSupported}");
        Copies();
        Calls();
        Handlers();
        Geometry();
    }
}
