// except: win-x64 'it calls the C library of Unix'
// Marshalling in both directions. The "native" side is unmanaged-callable C#, which sees only raw values.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using Microsoft.Win32.SafeHandles;
using static System.Runtime.InteropServices.UnmanagedType;

record struct Person(string Name, bool IsActive, float Score);
record struct Point(int X, int Y);
record struct Small(bool Flag, float Weight, double Height);
struct Owner { public Handle Handle; public Unary Callback; }
[StructLayout(LayoutKind.Sequential)] class Counter { public int Value; }
[StructLayout(LayoutKind.Sequential)] class Labelled : Counter { public string Label; public override string ToString() => $"{Value} {Label}"; }
[StructLayout(LayoutKind.Sequential)] class Flagged : Labelled { public bool Flag; }
delegate int Unary(int value);

class Handle() : SafeHandleZeroOrMinusOneIsInvalid(true)
{
    public Handle(nint value) : this() => SetHandle(value);
    protected override bool ReleaseHandle() { Console.WriteLine($"  released {handle}"); return true; }
    public override string ToString() => $"handle {handle}";
    protected override void Dispose(bool disposing) { if (disposing) base.Dispose(true); }
}

class Critical() : CriticalHandleZeroOrMinusOneIsInvalid
{
    protected override bool ReleaseHandle() => true;
    public override string ToString() => $"critical {handle}";
}

class Logged(string cookie) : ICustomMarshaler
{
    static ICustomMarshaler GetInstance(string cookie) { Console.WriteLine($"  instance '{cookie}'"); return cookie == "none" ? null : new Logged(cookie); }
    public nint MarshalManagedToNative(object value) { Console.WriteLine($"  to native {value}"); return nint.Parse((string)value); }
    public object MarshalNativeToManaged(nint value) { Console.WriteLine($"  to managed {value}"); return value.ToString(); }
    public void CleanUpNativeData(nint value) => Console.WriteLine($"  clean native {value}");
    public void CleanUpManagedData(object value) => Console.WriteLine($"  clean managed {value}");
    public int GetNativeDataSize() => -1;
}

static class Resolved
{
    static Resolved() => NativeLibrary.SetDllImportResolver(typeof(Resolved).Assembly, (name, _, _) => name == "alias" ? NativeLibrary.Load("libc.so.6") : 0);
    [DllImport("alias")] public static extern int abs(int value);
}

static unsafe class Program
{
    delegate nint Raw(nint a, nint b, nint c);
    static Raw body;
    [UnmanagedCallersOnly] static nint Native(nint a, nint b, nint c) => body(a, b, c);

    // A delegate of type T whose native side is `raw`.
    static T Out<T>(Raw raw)
    {
        body = raw;
        return Marshal.GetDelegateForFunctionPointer<T>((nint)(delegate* unmanaged<nint, nint, nint, nint>)&Native);
    }

    // Calls `target` as native code would.
    static nint In<T>(T target, nint a = 0, nint b = 0, nint c = 0)
    {
        nint result = ((delegate* unmanaged<nint, nint, nint, nint>)Marshal.GetFunctionPointerForDelegate(target))(a, b, c);
        GC.KeepAlive(target);
        return result;
    }

    static nint Say(object text) { Console.WriteLine($"  {text}"); return 0; }
    static string Hex(nint address, int count) => address == 0 ? "null" : Convert.ToHexString(new Span<byte>((void*)address, count));
    static string Text(nint address) => Marshal.PtrToStringUTF8(address) ?? "null";
    static nint Copy(string text) => Marshal.StringToCoTaskMemUTF8(text);
    static ref nint At(nint address, int index = 0) => ref ((nint*)address)[index];
    static ref int Int(nint address, int index = 0) => ref ((int*)address)[index];
    static string List<T>(T[] items) => items == null ? "null" : $"[{string.Join(",", items)}]";
    static nint Replace(nint place, nint value) { Marshal.FreeCoTaskMem(At(place)); At(place) = value; return 0; }
    static nint Block(params nint[] words) { nint block = Marshal.AllocCoTaskMem(8 * words.Length); Marshal.Copy(words, 0, block, words.Length); return block; }

    static void Case(string name, Action action)
    {
        Console.WriteLine(name);
        try { action(); }
        catch (Exception e) { Say($"{e.GetType().Name}: {e.Message}"); }
    }

    delegate string Strings(string a, [MarshalAs(LPWStr)] string b, [MarshalAs(BStr)] string c);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, CharSet = CharSet.Unicode)] delegate string Wide(string a, char b, StringBuilder c);
    [return: MarshalAs(BStr)] delegate string Counted([MarshalAs(AnsiBStr)] string a, [MarshalAs(LPUTF8Str)] string b);
    delegate void StringRefs(ref string a, out string b, in string c);
    delegate void Builders(StringBuilder a, [In] StringBuilder b, [Out, MarshalAs(LPUTF8Str)] StringBuilder c);
    delegate StringBuilder BuilderRef(ref StringBuilder a);
    delegate bool Truths(bool a, [MarshalAs(U1)] ref bool b, out bool c);
    [return: MarshalAs(U1)] delegate bool Letters(char a, ref char b);

    static void Texts()
    {
        Case("strings", () => Say(Out<Strings>((a, b, c) => { Say($"{Hex(a, 4)} {Hex(b, 6)} {Hex(c - 4, 10)}"); return Copy("résultat"); })("éa", "éb", "éc")));
        Case("null strings", () => Say(Out<Strings>((a, b, c) => Say($"{a} {b} {c}"))(null, null, null) ?? "null"));
        Case("string lengths", () => { foreach (int n in (int[])[0, 84, 85, 86, 87, 5000]) Out<Strings>((a, b, c) => Say(Text(a).Length))(new string('€', n), "", ""); });
        Case("wide", () =>
        {
            var builder = new StringBuilder("ab", 8);
            Say(Out<Wide>((a, b, c) => { Say($"{Hex(a, 4)} {(ushort)b} {Hex(c, 6)}"); Int(c, 1) = 'é'; return Marshal.StringToCoTaskMemUni("wide"); })("é", '€', builder) + builder);
        });
        Case("counted", () => Say(Out<Counted>((a, b, c) => { Say($"{Hex(a - 4, 8)} {Hex(b, 3)}"); return Marshal.StringToBSTR("a\0b"); })("éa", "é").Length));
        Case("odd byte of a BStr", () =>
        {
            string odd = Out<Counted>((a, b, c) => { nint s = Marshal.StringToBSTR("ab"); Int(s, -1) = 3; return s; })(null, null);
            Out<Strings>((a, b, c) => Say(Hex(c - 4, 7)))(null, null, odd);
        });
        Case("strings by reference", () =>
        {
            string x = "old", y = "ignored";
            Out<StringRefs>((a, b, c) => { Say($"{Text(At(a))} {At(b)} {Text(At(c))}"); At(b) = Copy("made"); return Replace(a, Copy("new")); })(ref x, out y, "read");
            Say($"{x} {y}");
        });
        Case("builders", () =>
        {
            StringBuilder x = new("één", 16), y = new("in"), z = new("out");
            Out<Builders>((a, b, c) => { Say($"{Text(a)} {Text(b)}"); Int(a) = Int(b) = Int(c) = 0xA9C341; return 0; })(x, y, z);
            Say($"{x} {y} {z} {x.Capacity}");
            Out<Builders>((a, b, c) => Say(a + b + c))(null, null, null);
            Say(Out<BuilderRef>((a, b, c) => { Replace(a, Copy(Text(At(a)) + "!")); return Copy("result"); })(ref x) + " " + x);
        });
        Case("truths", () =>
        {
            bool x = true;
            Say($"{Out<Truths>((a, b, c) => { Say($"{(int)a} {Hex(b, 1)}"); *(byte*)b = 0; Int(c) = 256; return 512; })(true, ref x, out bool y)} {x} {y}");
            char letter = 'x';
            Say($"{Out<Letters>((a, b, c) => { Say((byte)a); ++*(byte*)b; return 256; })('é', ref letter)} {letter}");
        });
        Case("strings in", () =>
        {
            Say(Text(In<Strings>((a, b, c) => $"{a} {b} {c}", Copy("é"), Marshal.StringToCoTaskMemUni("w"), Marshal.StringToBSTR("b"))));
            nint words = Block(Copy("old"), 1, Copy("read"));
            In<StringRefs>((ref a, out b, in c) => { a += c; b = "made"; }, words, words + 8, words + 16);
            Say($"{Text(At(words))} {Text(At(words, 1))} {Text(At(words, 2))}");
            nint buffer = Copy("buffer");
            In<Builders>((a, b, c) => { Say($"{a} {a.Capacity} {b == null}"); a.Length = 3; }, buffer);
            Say(Text(buffer));
            words = Block(2, 0);
            Say($"{(int)In<Truths>((a, ref b, out c) => { Say($"{a} {b}"); b = false; return c = true; }, 256, words, words + 8)} {Hex(words, 12)}");
        });
    }

    delegate void Pinned(int[] a, Point[] b, int[,] c);
    delegate void Directions(bool[] a, [Out] bool[] b, [In, Out, MarshalAs(LPArray, ArraySubType = U1)] bool[] c);
    delegate void Elements([In, Out] string[] a, [In, Out] Person[] b, [In, Out] char[] c);
    delegate void Sized([MarshalAs(LPArray, SizeParamIndex = 1)] out string[] a, out int count, [MarshalAs(LPArray, SizeConst = 3)] ref int[] b);
    delegate void Unsized(ref int[] a);
    delegate void Given([In, Out, MarshalAs(LPArray, SizeParamIndex = 1, SizeConst = 1)] int[] a, short count, string[] b);
    delegate void Offset([In, Out] ArrayWithOffset a, HandleRef b);

    static void Arrays()
    {
        Case("blittable arrays", () =>
        {
            int[] x = [1]; Point[] y = [new(2, 3)]; int[,] z = { { 4, 5 }, { 6, 7 } };
            Out<Pinned>((a, b, c) => Int(a)++ + Int(b, 1)++ + Int(c, 2)++)(x, y, z);
            Say($"{x[0]} {y[0]} {z[1, 0]}");
            Out<Pinned>((a, b, c) => Say($"{a != 0} {b != 0} {c}"))([], [], null);
        });
        Case("directions", () =>
        {
            bool[] x = [true, false], y = [true, false], z = [true, false];
            Out<Directions>((a, b, c) => { Say($"{Hex(a, 8)} {Hex(c, 2)}"); At(a) = At(b) = (nint)1 << 32; return *(short*)c = 0x200; })(x, y, z);
            Say(List(x) + List(y) + List(z));
        });
        Case("elements", () =>
        {
            string[] x = ["a", null]; Person[] y = [new("p", true, 1), new("q", false, 2)]; char[] z = ['a', 'b'];
            Out<Elements>((a, b, c) => { Say($"{Text(At(a))} {Text(At(b, 2))} {Hex(c, 2)}"); Replace(a + 8, Copy("b")); Replace(b, Copy("r")); return ++*(byte*)c; })(x, y, z);
            Say(List(x) + List(y) + List(z));
            Out<Elements>((a, b, c) => Say(Hex(c, 3)))(null, null, z = ['é', 'x']);
            Say(List(z));
        });
        Case("size parameters", () =>
        {
            int[] y = [1, 2, 3, 4];
            Out<Sized>((a, b, c) => { At(a) = Block(Copy("x"), Copy("y")); Int(b) = 2; return Int(At(c))--; })(out string[] x, out _, ref y);
            Say(List(x) + List(y));
            Out<Unsized>((a, b, c) => 0)(ref y);
            Say(List(y));
        });
        Case("negative size", () => { int[] y = null; Out<Sized>((a, b, c) => { At(a) = Block(0); return Int(b) = -1; })(out _, out _, ref y); });
        Case("arrays in", () =>
        {
            nint numbers = Block(1, 2), words = Block(0, 0, Block(5, 6));
            In<Given>((a, count, b) => { Say(List(a) + List(b)); a[1] = 9; }, numbers, 2, Block(Copy("only")));
            Say(Hex(numbers, 12));
            In<Sized>((out a, out count, ref b) => { Say(List(b)); a = ["u", "v"]; count = 2; b = [7, 8, 9]; }, words, words + 8, words + 16);
            Say($"{Text(At(At(words), 1))} {Hex(At(words, 2), 12)}");
        });
        Case("offset", () =>
        {
            int[] x = [1, 2, 3];
            Out<Offset>((a, b, c) => Int(a, 1) += (int)b)(new(x, 4), new(x, 40));
            Out<Offset>((a, b, c) => Say($"{List(x)} {a}"))(new(null, 0), default);
        });
    }

    delegate void People(ref Person a, out Person b, in Person c);
    delegate Person ByValue(Person a);
    delegate Small Smaller(Small a, DateTime b, decimal c);
    delegate void Classes(Counter a, Labelled b, [In, Out] Counter c);
    delegate void Derived([In, Out] Labelled a);
    delegate Labelled ClassRefs(ref Labelled a, out Counter b);
    [return: MarshalAs(LPStruct)] delegate Guid Pointed([MarshalAs(LPStruct)] Guid a, [MarshalAs(LPStruct)] decimal b, [MarshalAs(Currency)] decimal c);
    delegate void Dates(ref DateTime a, ref decimal b);
    delegate void Any([MarshalAs(AsAny)] object a, [In, Out, MarshalAs(AsAny)] object b);

    static void Structures()
    {
        Case("structs by reference", () =>
        {
            Person x = new("x", true, 1), z = new("z", false, 3);
            Out<People>((a, b, c) => { Say($"{Hex(a + 8, 8)} {Hex(b, 16)} {Text(At(c))}"); Int(b, 2) = Int(c, 2) = 5; return Replace(a, Copy("y")); })(ref x, out Person y, z);
            Say($"{x} {y} {z}");
        });
        Case("structs by value", () =>
        {
            ByValue echo = a => a with { Name = a.Name + "!" };
            Say(((delegate* unmanaged<Person, Person>)Marshal.GetFunctionPointerForDelegate(echo))(new("p", true, 2)));
            Smaller sum = (a, b, c) => a with { Weight = a.Weight + b.Day + (float)c };
            Say(((delegate* unmanaged<Small, double, decimal, Small>)Marshal.GetFunctionPointerForDelegate(sum))(new(true, 1, 2), 36526, 0.5m));
            GC.KeepAlive((echo, sum));
        });
        Case("classes", () =>
        {
            Counter x = new() { Value = 1 }; Labelled y = new() { Value = 2, Label = "y" }, z = new() { Value = 3, Label = "z" };
            Out<Classes>((a, b, c) => { Say(Text(At(b, 1))); return Int(a)++ + Int(b)++ + Int(c)++; })(x, y, z);
            Say($"{x.Value} {y} {z}");
            Out<Classes>((a, b, c) => Say(a + b + c))(null, null, null);
            Labelled before = y;
            Say(Out<ClassRefs>((a, b, c) => { Int(At(a)) = 7; At(b) = Block(8); return Block(9, Copy("r")); })(ref y, out x));
            Say($"{y} {before} {x.Value}");
        });
        Case("derived class", () => { Flagged x = new(); Out<Derived>((a, b, c) => Int(a, 4) = 1)(x); Say(x.Flag); });
        Case("classes in", () =>
        {
            nint x = Block(1), y = Block(2, Copy("y")), z = Block(3), words = Block(y, 0);
            In<Classes>((a, b, c) => Say($"{a.Value++} {b} {c.Value++}"), x, y, z);
            nint made = In<ClassRefs>((ref a, out b) => { a.Label += "!"; b = new() { Value = 4 }; return a; }, words, words + 8);
            Say($"{Int(x)} {Int(z)} {Text(At(At(words), 1))} {Int(At(words, 1))} {Int(made)}");
        });
        Case("pointers to values", () => Say(Out<Pointed>((a, b, c) => { Say($"{Hex(a, 16)} {Hex(b, 16)} {c}"); return Block(1, 2); })(new Guid(1, 2, 3, new byte[8]), -1.5m, 2.5m)));
        Case("dates", () =>
        {
            DateTime date = new(2000, 1, 1, 12, 0, 0); decimal number = 1;
            Out<Dates>((a, b, c) => { Say((*(double*)a)++); return At(b, 1)++; })(ref date, ref number);
            Say($"{date:O} {number}");
        });
        Case("any", () =>
        {
            int[] numbers = [1, 2]; var builder = new StringBuilder("b"); var labelled = new Labelled { Label = "l" };
            foreach (object target in (object[])[numbers, builder, labelled])
                Out<Any>((a, b, c) => { Say(Text(a)); return Int(b) = 65; })("text", target);
            Say($"{List(numbers)} {builder} {labelled}");
            Out<Any>((a, b, c) => 0)(null, new object());
        });
    }

    delegate Handle Handles(Handle a, ref Handle b, out Handle c);
    delegate Critical Criticals(Critical a, ref Critical b);
    delegate void Owned(ref Owner a);
    delegate void Failing(Handle a, [MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logged))] string b, Handle c);
    [return: MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logged), MarshalCookie = "c")]
    delegate string Custom([MarshalAs(CustomMarshaler, MarshalTypeRef = typeof(Logged))] string a, [MarshalAs(CustomMarshaler, MarshalType = "Logged")] ref string b, [MarshalAs(CustomMarshaler, MarshalType = "Logged")] out string c);
    delegate void NoInstance([MarshalAs(CustomMarshaler, MarshalType = "Logged", MarshalCookie = "none")] string a);
    delegate void NoInterface([MarshalAs(CustomMarshaler, MarshalType = "Counter")] string a);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl, SetLastError = true)] delegate void Failure();
    [DllImport("libc", EntryPoint = "abs", PreserveSig = false)] static extern void Succeed(int value);
    [DllImport("libc", EntryPoint = "atoi", PreserveSig = false)] static extern void Fail(string result);
    [DllImport("libc", EntryPoint = "pthread_attr_getdetachstate", PreserveSig = false)] static extern bool IsDetached(long[] attributes);

    [DllImport("libc", EntryPoint = "div"), LCIDConversion(0)] static extern Point DivideLocale(int divisor);

    [InlineArray(10)] struct HeapFigures { nint first; }
    [DllImport("libc")] static extern HeapFigures mallinfo2();
    delegate string Costly(string a, ref Person b, string[] c, Labelled d, StringBuilder e, Handle f);

    static nint BytesInUse() { HeapFigures figures = mallinfo2(); return figures[4] + figures[7]; }

    static void Resources()
    {
        Case("no leaks", () =>
        {
            string text = new('x', 200_000);
            Person person = new(text, true, 0);
            Costly call = Out<Costly>((a, b, c) => Copy(text));
            nint before = BytesInUse();
            for (int i = 0; i < 100; i++)
            {
                try { call(text, ref person, [text], new() { Label = text }, new(text), i % 2 == 0 ? new() : null); }
                catch (ArgumentNullException) { }
            }
            Say(BytesInUse() - before < 8_000_000);
        });
        Case("safe handles", () =>
        {
            Handle x = new(1), y = new(2), kept = y;
            Say($"{Out<Handles>((a, b, c) => { x.Dispose(); Say($"{a} {At(b)} {At(c)}"); At(c) = 3; return 4; })(x, ref y, out Handle z)} {y == kept} {z}");
            Out<Handles>((a, b, c) => At(b) = 5)(z, ref y, out _);
            Say($"{y} {kept}");
            Out<Handles>((a, b, c) => 0)(x, ref y, out _);
        });
        Case("null handle", () => { Handle y = null; Out<Handles>((a, b, c) => 0)(null, ref y, out _); });
        Case("critical handles", () => { Critical y = new(); Say($"{Out<Criticals>((a, b, c) => At(b) = a + 6)(new(), ref y)} {y}"); });
        Case("handle and delegate fields", () =>
        {
            Owner owner = new() { Handle = new(7), Callback = x => x + 1 };
            Unary before = owner.Callback;
            Out<Owned>((a, b, c) => Say($"{At(a)} {((delegate* unmanaged<int, int>)At(a, 1))(1)}"))(ref owner);
            Say(ReferenceEquals(before, owner.Callback));
            try { Out<Owned>((a, b, c) => At(a)++)(ref owner); }
            finally { owner.Handle.Dispose(); }
        });
        Case("clean-up after a failure", () =>
        {
            using Handle x = new(8);
            Out<Failing>((a, b, c) => Say("not reached"))(x, "9", null);
        });
        Case("custom", () => { string y = "2"; Say($"{Out<Custom>((a, b, c) => { At(b) = 3; At(c) = 4; return 5; })("1", ref y, out string z)} {y} {z}"); });
        Case("custom in", () => { nint words = Block(2, 0); Say($"{In<Custom>((a, ref b, out c) => { b = "3"; c = "4"; return "5"; }, 1, words, words + 8)} {At(words)} {At(words, 1)}"); });
        Case("no instance", () => Out<NoInstance>((a, b, c) => 0)("1"));
        Case("no interface", () => Out<NoInterface>((a, b, c) => 0)("1"));
        Case("last error", () => { Out<Failure>((a, b, c) => { Marshal.SetLastSystemError(33); return 0; })(); Say(Marshal.GetLastPInvokeError()); });
        Case("results", () => { Succeed(1); Say(IsDetached(new long[8])); Fail("-2147024809"); });
        Case("locale", () => { Thread.CurrentThread.CurrentCulture = new(""); Say(DivideLocale(10)); });
        Case("resolver", () => Say(Resolved.abs(-3)));
    }

    delegate Unary Higher(Unary a, ref Unary b);
    delegate nint Start(nint argument);
    [DllImport("libc")] static extern int pthread_create(out nint thread, nint attributes, Start start, nint argument);
    [DllImport("libc")] static extern int pthread_join(nint thread, out nint result);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static nint Temporary(int offset)
    {
        Unary add = x => x + offset;
        nint pointer = Marshal.GetFunctionPointerForDelegate(add);
        return (int)In(add, 1) == offset + 1 ? pointer : throw new Exception("the wrong delegate was called");
    }

    static void Delegates()
    {
        Case("identity", () =>
        {
            Unary twice = x => 2 * x, other = null;
            nint pointer = Marshal.GetFunctionPointerForDelegate(twice), abs = NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "abs");
            Say($"{pointer == Marshal.GetFunctionPointerForDelegate(twice)} {ReferenceEquals(twice, Marshal.GetDelegateForFunctionPointer<Unary>(pointer))}");
            Unary result = Out<Higher>((a, b, c) => { At(b) = a; return abs; })(twice, ref other);
            Say($"{result(-4)} {ReferenceEquals(twice, other)} {Marshal.GetFunctionPointerForDelegate(result) == abs} {result.Method.Name} {result.Target}");
            nint place = Block(0);
            Say(In<Higher>((a, ref b) => { b = twice; return a; }, abs, place) == abs && At(place) == pointer);
            Say((int)In(twice + (x => x + 1), 5));
        });
        Case("generic", () => Marshal.GetFunctionPointerForDelegate(new Func<int>(() => 0)));
        Case("many at once", () =>
        {
            var all = Enumerable.Range(0, 5000).Select(i => (Unary)(x => x + i)).ToArray();
            Say($"{all.Select(Marshal.GetFunctionPointerForDelegate).Distinct().Count()} {all.Sum(add => (int)In(add, 1))}");
        });
        Case("addresses are used again", () =>
        {
            var seen = new HashSet<nint>();
            for (int i = 0; i < 60_000; i++)
            {
                seen.Add(Temporary(i));
                if (i % 2000 == 0) { GC.Collect(); GC.WaitForPendingFinalizers(); }
            }
            Say(seen.Count < 30_000);
        });
        Case("threads of native code", () =>
        {
            int main = Environment.CurrentManagedThreadId;
            Start start = argument => { GC.Collect(); return Environment.CurrentManagedThreadId != main && Thread.CurrentThread.IsBackground ? argument.ToString().Length : -1; };
            var threads = new nint[4];
            for (int i = 0; i < threads.Length; i++)
                pthread_create(out threads[i], 0, start, 1 << 4 * i);
            Say(List(threads.Select(thread => { pthread_join(thread, out nint result); return result; }).ToArray()));
            GC.KeepAlive(start);
        });
    }

    static void Main()
    {
        Texts();
        Arrays();
        Structures();
        Resources();
        Delegates();
    }
}
