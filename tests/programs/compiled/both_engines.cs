// What compiled code asks of the processor and of LLVM's helper functions, beside an instantiation that is interpreted.
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.Arm;
using System.Runtime.Intrinsics.X86;

var made = (IProbe)Activator.CreateInstance(typeof(Probe<>).MakeGenericType(Type.GetType(args.Length > 0 ? "" : "System." + "Gu" + 'i' + 'd')!))!;
IProbe known = new Probe<int>();
Console.WriteLine(made.Features() == known.Features());
foreach (IProbe probe in new[] { known, made })
    Console.WriteLine(probe.Arithmetic(long.MaxValue / 3, 5, 1e19, 2.5f));

interface IProbe
{
    string Features();
    string Arithmetic(long large, long small, double real, float single);
}

class Probe<T> : IProbe where T : struct
{
    public string Features() =>
        $"{Vector.IsHardwareAccelerated} {Vector<byte>.Count} {Vector64.IsHardwareAccelerated} {Vector128.IsHardwareAccelerated} " +
        $"{Vector256.IsHardwareAccelerated} {Vector512.IsHardwareAccelerated} {Sse42.IsSupported} {Avx2.IsSupported} {Fma.IsSupported} " +
        $"{Bmi2.X64.IsSupported} {Avx512F.IsSupported} {Pclmulqdq.IsSupported} {AdvSimd.IsSupported} {Crc32.IsSupported}";

    // On one processor or another, LLVM makes each of these a call of compiler-rt or the C library.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public string Arithmetic(long large, long small, double real, float single)
    {
        string product;
        try
        {
            product = $"{checked(large * small)}";
        }
        catch (OverflowException)
        {
            product = "overflow";
        }
        Int128 wide = (Int128)large * large;
        return $"{product} {Math.BigMul(large, -large, out long low)} {low} {wide / small} {(UInt128)wide % (ulong)large} {(double)wide} " +
               $"{(Int128)real} {(ulong)real} {(float)(ulong)large} {real % single} {single % 2} {(Half)single} {Math.Floor(real / 7)} " +
               $"{Math.Round(single)} {MathF.Truncate(single)} {Math.FusedMultiplyAdd(real, single, 1)} {Math.Pow(2, small)} {Math.Pow(single, 2)} " +
               $"{Math.Sin(single) + Math.Cos(single):F9} {BitOperations.PopCount((ulong)large)}";
    }
}
