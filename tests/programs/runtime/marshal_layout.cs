// except: win-x64 'it calls the C library of Unix'
// Native layouts, Marshal's functions on structures, and the signatures that marshalling refuses.
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Text;
using Microsoft.Win32.SafeHandles;
using static System.Runtime.InteropServices.UnmanagedType;

[assembly: TypeMap<Layouts.Empty>("number", typeof(int))]
[assembly: TypeMap<Layouts.Empty>("flags", typeof(Layouts.Flags), typeof(string))]
[assembly: TypeMap<Layouts.Wide>("twice", typeof(int)), TypeMap<Layouts.Wide>("twice", typeof(long))]
[assembly: TypeMapAssociation<Layouts.Empty>(typeof(string), typeof(List<Layouts.Base>))]
[assembly: TypeMapAssemblyTarget<Layouts.Empty>("marshal_layout"), TypeMapAssemblyTarget<Layouts.Empty>("System.Linq")]
[assembly: TypeMapAssemblyTarget<Layouts.Flags>("Absent")]

static class Layouts
{
    public struct Empty;
    public struct Flags { public bool Wide; [MarshalAs(U1)] public bool Narrow; public char Letter; [MarshalAs(U2)] public char Unit; }
    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)]
    public struct Wide { public char Letter; [MarshalAs(ByValTStr, SizeConst = 4)] public string Name; }
    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Auto)]
    public struct Automatic { public char Letter; [MarshalAs(ByValTStr, SizeConst = 3)] public string Name; }
    public struct Texts { public byte Tag; public string Plain; [MarshalAs(LPWStr)] public string Wide; [MarshalAs(BStr)] public string Counted; [MarshalAs(LPUTF8Str)] public string Utf8; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] public struct Packed { public byte A; public bool B; public double C; public Flags D; }
    [StructLayout(LayoutKind.Sequential, Size = 21)] public struct Sized { public bool A; public long B; }
    [StructLayout(LayoutKind.Explicit)] public struct Union { [FieldOffset(0)] public bool A; [FieldOffset(0)] public short B; [FieldOffset(9)] public int C; }
    public struct Arrays
    {
        [MarshalAs(ByValArray, SizeConst = 3)] public short[] Numbers;
        [MarshalAs(ByValArray, SizeConst = 2)] public bool[] Truths;
        [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = U1)] public bool[] Bytes;
        [MarshalAs(ByValArray, SizeConst = 3)] public char[] Letters;
        [MarshalAs(ByValArray, SizeConst = 2)] public Flags[] Nested;
    }
    public struct Names { [MarshalAs(ByValArray, SizeConst = 2, ArraySubType = LPWStr)] public string[] Items; }
    public struct Values { public byte A; public decimal B; public DateTime C; public Guid D; [MarshalAs(Currency)] public decimal E; public DayOfWeek F; public int? G; }
    public struct Aligned { public bool A; public Int128 B; public byte C; public Vector256<int> D; }
    public unsafe struct Buffers { public bool A; public fixed int B[3]; public fixed char C[3]; public void* D; public delegate* unmanaged<void> E; }
    [InlineArray(3)] public struct Three { public bool Item; }
    public struct Callbacks { public Action Run; public Delegate Any; public SafeFileHandle File; }
    [StructLayout(LayoutKind.Sequential)] public class Nothing;
    [StructLayout(LayoutKind.Sequential, Pack = 1)] public class UnderNothing : Nothing { public byte A; public int B; public short C; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] public class UnderThat : UnderNothing { public long D; }
    [StructLayout(LayoutKind.Sequential, Pack = 1)] public class TruthUnderNothing : Nothing { public byte A; public bool B; }
    [StructLayout(LayoutKind.Explicit)] public class ExplicitUnderNothing : Nothing { [FieldOffset(0)] public int A; }
    [StructLayout(LayoutKind.Sequential)] public class Base { public long A; public byte B; }
    [StructLayout(LayoutKind.Sequential)] public class Derived : Base { public byte C; }
    [StructLayout(LayoutKind.Sequential)] public class Named : Derived { [MarshalAs(ByValTStr, SizeConst = 3)] public string D; }
    [StructLayout(LayoutKind.Explicit)] public class Placed { [FieldOffset(8)] public byte A; [FieldOffset(0)] public long B; }
    [StructLayout(LayoutKind.Explicit)] public class PlacedUnder : Base { [FieldOffset(2)] public bool C; }
    public struct Holder { public byte A; public Named B; public Base C; }
    public enum Choice : short { A }

    public class Unordered { public int A; }
    [StructLayout(LayoutKind.Auto)] public struct Shuffled { public int A; }
    public struct HoldsShuffled { public Shuffled A; }
    public struct HoldsObject { public int A; public object B; }
    public struct HoldsThat { public HoldsObject A; }
    public struct HoldsArray { public int[] A; }
    public struct HoldsBuilder { public StringBuilder A; }
    public struct HoldsUnordered { public Unordered A; }
    public struct HoldsFunc { public Func<int> A; }
    public struct NoRoom { [MarshalAs(ByValTStr, SizeConst = 0)] public string A; }
    public struct NoElements { [MarshalAs(ByValArray, SizeConst = 0)] public int[] A; }
    public struct Mismatched { [MarshalAs(I8)] public int A; }
    [StructLayout(LayoutKind.Sequential)] public class Endless { public Endless A; }
}

static unsafe class Signatures
{
    const string C = "libc", F = "getpid";
    public struct Pair<T> { public T A, B; }
    public struct HoldsInt128 { public Int128 A; }
    public class Unmakeable(int unused) : SafeHandleZeroOrMinusOneIsInvalid(true) { protected override bool ReleaseHandle() => true; }
    public class NoMarshaler;

    [DllImport(C, EntryPoint = F)] static extern void Object(int a, object b);
    [DllImport(C, EntryPoint = F)] static extern void Unknown([MarshalAs(IUnknown)] object a);
    [DllImport(C, EntryPoint = F)] static extern void Interface(IDisposable a);
    [DllImport(C, EntryPoint = F)] static extern void Unordered(Layouts.Unordered a);
    [DllImport(C, EntryPoint = F)] static extern void Shuffled(Layouts.Shuffled a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsShuffled(Layouts.HoldsShuffled a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsObject(Layouts.HoldsObject a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsThat(ref Layouts.HoldsThat a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsArray(Layouts.HoldsArray a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsBuilder(Layouts.HoldsBuilder a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsUnordered(Layouts.HoldsUnordered a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsFunc(Layouts.HoldsFunc a);
    [DllImport(C, EntryPoint = F)] static extern void NoRoom(Layouts.NoRoom a);
    [DllImport(C, EntryPoint = F)] static extern void NoElements(Layouts.NoElements a);
    [DllImport(C, EntryPoint = F)] static extern void Mismatched(Layouts.Mismatched a);
    [DllImport(C, EntryPoint = F)] static extern void Endless(Layouts.Endless a);
    [DllImport(C, EntryPoint = F)] static extern void GenericDelegate(Func<int> a);
    [DllImport(C, EntryPoint = F)] static extern void BlittablePair(Pair<int> a, Pair<long>[] b, ref Pair<float> c);
    [DllImport(C, EntryPoint = F)] static extern void OtherPair(Pair<bool> a);
    [DllImport(C, EntryPoint = F)] static extern void OtherPairs(Pair<bool>[] a);
    [DllImport(C, EntryPoint = F)] static extern void Nullable(int? a);
    [DllImport(C, EntryPoint = F)] static extern void Span(Span<int> a);
    [DllImport(C, EntryPoint = F)] static extern void Vector(Vector128<int> a);
    [DllImport(C, EntryPoint = F)] static extern void VectorByRef(ref Vector128<int> a);
    [DllImport(C, EntryPoint = F)] static extern void Huge(Int128 a);
    [DllImport(C, EntryPoint = F)] static extern HoldsInt128 HoldsHuge();
    [DllImport(C, EntryPoint = F)] static extern void HugeByRef(ref Int128 a);
    [DllImport(C, EntryPoint = F)] static extern ref int RefResult();
    [DllImport(C, EntryPoint = F)] static extern int[] ArrayResult();
    [DllImport(C, EntryPoint = F)] static extern void Jagged(int[][] a);
    [DllImport(C, EntryPoint = F)] static extern void Square(int[,] a, int*[] b, Layouts.Choice[] c, decimal[] d, DateTime[] e);
    [DllImport(C, EntryPoint = F)] static extern void Objects(object[] a);
    [DllImport(C, EntryPoint = F)] static extern void Classes(Layouts.Base[] a);
    [DllImport(C, EntryPoint = F)] static extern void Delegates(Action[] a);
    [DllImport(C, EntryPoint = F)] static extern void Builders(StringBuilder[] a);
    [DllImport(C, EntryPoint = F)] static extern void Handles(SafeFileHandle[] a);
    [DllImport(C, EntryPoint = F)] static extern void Utf8Array([MarshalAs(LPArray, ArraySubType = LPUTF8Str)] string[] a);
    [DllImport(C, EntryPoint = F)] static extern void OddElements([MarshalAs(LPArray, ArraySubType = I8)] int[] a, [MarshalAs(LPArray, ArraySubType = I8)] bool[] b);
    [DllImport(C, EntryPoint = F)] static extern void SafeArray([MarshalAs(UnmanagedType.SafeArray)] int[] a);
    [DllImport(C, EntryPoint = F)] static extern void SizeOutside([MarshalAs(LPArray, SizeParamIndex = 1)] int[] a);
    [DllImport(C, EntryPoint = F)] static extern void WrongBool([MarshalAs(I4)] bool a);
    [DllImport(C, EntryPoint = F)] static extern void Variant([MarshalAs(VariantBool)] bool a);
    [DllImport(C, EntryPoint = F)] static extern void WrongChar([MarshalAs(I4)] char a);
    [DllImport(C, EntryPoint = F)] static extern void WrongInt([MarshalAs(I2)] int a);
    [DllImport(C, EntryPoint = F)] static extern void WrongEnum([MarshalAs(I4)] Layouts.Choice a);
    [DllImport(C, EntryPoint = F)] static extern void WrongNative([MarshalAs(I8)] nint a);
    [DllImport(C, EntryPoint = F)] static extern void WrongPointer([MarshalAs(SysInt)] int* a);
    [DllImport(C, EntryPoint = F)] [return: MarshalAs(R4)] static extern double WrongDouble();
    [DllImport(C, EntryPoint = F)] static extern void WrongString([MarshalAs(I4)] string a);
    [DllImport(C, EntryPoint = F)] static extern void WrongBuilder([MarshalAs(BStr)] StringBuilder a);
    [DllImport(C, EntryPoint = F)] static extern void WrongDelegate([MarshalAs(I4)] Action a);
    [DllImport(C, EntryPoint = F)] static extern void WrongStruct([MarshalAs(LPStruct)] Layouts.Flags a);
    [DllImport(C, EntryPoint = F)] static extern void WrongClass([MarshalAs(Struct)] Layouts.Base a);
    [DllImport(C, EntryPoint = F)] static extern void WrongGuid([MarshalAs(I4)] Guid a);
    [DllImport(C, EntryPoint = F)] static extern void WrongDate([MarshalAs(R8)] DateTime a);
    [DllImport(C, EntryPoint = F)] static extern void WrongDecimal([MarshalAs(R8)] decimal a);
    [DllImport(C, EntryPoint = F)] [return: MarshalAs(Currency)] static extern decimal CurrencyResult();
    [DllImport(C, EntryPoint = F)] static extern void WrongHandle([MarshalAs(SysInt)] SafeHandle a);
    [DllImport(C, EntryPoint = F)] static extern void OutWideString([Out, MarshalAs(LPWStr)] string a);
    [DllImport(C, EntryPoint = F)] static extern void OutString([Out] string a);
    [DllImport(C, EntryPoint = F)] static extern SafeHandle AbstractResult();
    [DllImport(C, EntryPoint = F)] static extern void AbstractOut(out SafeHandle a);
    [DllImport(C, EntryPoint = F)] static extern CriticalHandle AbstractCritical();
    [DllImport(C, EntryPoint = F)] static extern Unmakeable NoConstructor();
    [DllImport(C, EntryPoint = F)] static extern void HandleRefByRef(ref HandleRef a);
    [DllImport(C, EntryPoint = F)] static extern HandleRef HandleRefResult();
    [DllImport(C, EntryPoint = F)] static extern void OffsetIn(ArrayWithOffset a);
    [DllImport(C, EntryPoint = F)] static extern void AnyByRef([MarshalAs(AsAny)] ref object a);
    [DllImport(C, EntryPoint = F)] [return: MarshalAs(AsAny)] static extern object AnyResult();
    [DllImport(C, EntryPoint = F)] static extern void CustomValue([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(NoMarshaler))] int a);
    [DllImport(C, EntryPoint = F)] static extern void TypeHandle(RuntimeTypeHandle a);
    [DllImport(C, EntryPoint = F, PreserveSig = false)] static extern Layouts.Flags StructFromResult();
    [DllImport(C, EntryPoint = "no_such_function")] static extern void Missing(string a);
}

static unsafe class Program
{
    static void Show(string name, Func<object> action)
    {
        try { Console.WriteLine($"{name}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static string Describe(object value) => value switch
    {
        null => "null",
        string or decimal or Guid or Enum => value.ToString(),
        char letter => ((int)letter).ToString("X"),
        DateTime date => date.ToString("O"),
        Array array => $"[{string.Join(",", array.Cast<object>().Select(Describe))}]",
        _ when value.GetType().IsPrimitive => value.ToString(),
        _ => $"{{{string.Join(" ", value.GetType().GetFields().OrderBy(f => f.Name).Select(f => Describe(f.GetValue(value))))}}}",
    };

    static void RoundTrip<T>(T value, bool showsBytes = true) => Show($"round trip of {typeof(T).Name}", () =>
    {
        var bytes = new byte[Marshal.SizeOf<T>() + 1];
        Array.Fill(bytes, (byte)0xEE);
        fixed (byte* native = bytes)
        {
            Marshal.StructureToPtr(value, (nint)native, false);
            Marshal.StructureToPtr(value, (nint)native, true);
            string text = $"{(showsBytes ? Convert.ToHexString(bytes) : "")} {Describe(Marshal.PtrToStructure<T>((nint)native))}";
            Marshal.DestroyStructure<T>((nint)native);
            return $"{text} {Convert.ToHexString(bytes)}";
        }
    });

    static void Main()
    {
        foreach (Type type in typeof(Layouts).GetNestedTypes().Concat([typeof(bool), typeof(char), typeof(decimal), typeof(DateTime), typeof(string), typeof(int*), typeof(int[]), typeof(void), typeof(nint)]))
        {
            Show($"size of {type.Name}", () => Marshal.SizeOf(type));
            if (type.IsNested)
                Show("  offsets", () => string.Join(" ", type.GetFields().Where(f => !f.IsStatic).Select(f => $"{f.Name}@{Marshal.OffsetOf(type, f.Name)}")));
        }
        Show("generic", () => Marshal.SizeOf(new KeyValuePair<bool, string>()));

        var flags = new Layouts.Flags { Wide = true, Narrow = true, Letter = 'a', Unit = 'é' };
        var named = new Layouts.Named { A = 1, B = 2, C = 3, D = "long" };
        RoundTrip(flags);
        RoundTrip(new Layouts.Wide { Letter = 'é', Name = "truncated" });
        RoundTrip(new Layouts.Automatic { Letter = 'é', Name = null });
        RoundTrip(new Layouts.Texts { Tag = 1, Plain = "é1", Wide = "é2", Counted = "é\03" }, false);
        RoundTrip(new Layouts.Packed { A = 1, B = true, C = 2, D = flags });
        RoundTrip(new Layouts.Union { A = true, C = 7 });
        RoundTrip(new Layouts.Arrays { Numbers = [1, 2, 3, 4], Truths = [false, true], Bytes = [true, false], Letters = ['a', 'b', 'c'], Nested = [default, flags] });
        RoundTrip(new Layouts.Arrays());
        RoundTrip(new Layouts.Arrays { Numbers = [1] });
        RoundTrip(new Layouts.Names { Items = ["one", null] }, false);
        RoundTrip(new Layouts.Values { B = -1.5m, C = new DateTime(2001, 2, 3), D = new Guid(1, 2, 3, new byte[8]), E = 2.25m, F = DayOfWeek.Friday, G = 4 });
        RoundTrip(new Layouts.UnderThat { A = 1, B = 2, C = 3, D = 4 });
        RoundTrip(new Layouts.TruthUnderNothing { A = 1, B = true });
        RoundTrip(new Layouts.Derived { A = 1, B = 2, C = 3 });
        RoundTrip(named);
        RoundTrip(new Layouts.Holder { A = 9, B = named });
        var three = new Layouts.Three();
        three[0] = three[2] = true;
        RoundTrip(three);
        RoundTrip(true);
        RoundTrip('a');
        RoundTrip(1.5m);

        nint memory = Marshal.AllocHGlobal(64);
        Show("no layout", () => { Marshal.StructureToPtr(new Layouts.Unordered(), memory, false); return 0; });
        Show("bad field", () => { Marshal.StructureToPtr(new Layouts.HoldsObject(), memory, false); return 0; });
        Show("handle field", () => { Marshal.StructureToPtr(new Layouts.Callbacks { File = new(1, false) }, memory, false); return 0; });
        Show("read through an object", () => $"{Marshal.ReadInt32(flags, 0)} {Marshal.ReadInt32(new[] { false, true }, 4)} {Marshal.ReadByte("text", 1)}");
        Show("write through an object", () => { var letters = new[] { 'a', 'b' }; Marshal.WriteByte(letters, 1, 65); return new string(letters); });
        Show("exception code", () => Marshal.GetExceptionCode());
        Show("exception pointers", () => Marshal.GetExceptionPointers());

        var map = TypeMapping.GetOrCreateExternalTypeMapping<Layouts.Empty>();
        Show("type map", () => $"{map["number"]} {map["flags"]} {map.TryGetValue("twice", out _)}");
        Show("proxy map", () => TypeMapping.GetOrCreateProxyTypeMapping<Layouts.Empty>()[typeof(string)]);
        Show("duplicate key", TypeMapping.GetOrCreateExternalTypeMapping<Layouts.Wide>);
        Show("absent target", TypeMapping.GetOrCreateExternalTypeMapping<Layouts.Flags>);

        foreach (MethodInfo method in typeof(Signatures).GetMethods(BindingFlags.NonPublic | BindingFlags.Static))
            Show(method.Name, () => { Marshal.Prelink(method); return "accepted"; });

        // Three results name exceptions that dotnet fails to make.
        uint[] others = [0x80004001, 0x80004002, 0x80004003, 0x80004005, 0x8002000E, 0x80020012, 0x8000211D, 0x80028CA0, 0x80090020, 0x800A0006, 0x800A0009, 0x800A0035, 0x80030003];
        var results = others.Concat(Enumerable.Range(0, 0x500).Select(i => 0x80070000 + (uint)i)).Concat(Enumerable.Range(0x1000, 0x700).Select(i => 0x80130000 + (uint)i));
        foreach (uint result in results.Except([0x8013153E, 0x80131602, 0x80131604]))
            if (Marshal.GetExceptionForHR((int)result) is var e && (e is not COMException || result == 0x80004005))
                Console.WriteLine($"{result:X} {e.GetType()} {e.HResult:X}");
    }
}
