// Calling methods, making objects and reaching fields through reflection.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

interface ICounter { int Next(); string Describe() => "default"; static abstract int Zero(); }
struct Counter : ICounter
{
    public int Value;
    public Counter() => Value = 7;
    public Counter(int value) => Value = value;
    public int Next() => ++Value;
    public static int Zero() => 0;
    public override string ToString() => $"counter {Value}";
}
record struct Wide(long A, string B, double C, byte D);
record struct Pair(float X, float Y);
record struct Odd(byte A, byte B, byte C);
enum Level : short { Low, High = -3 }
class Animal { public virtual string Sound<T>(T x) => "none"; public virtual string Name => "animal"; public Animal() { } }
class Dog : Animal { public override string Sound<T>(T x) => $"woof {typeof(T)} {x}"; public override string Name => "dog"; }
abstract class Abstract { }
class Closed { private Closed() { } }
class Needy { public Needy(int x) { } }
class Throws { public Throws() => throw new InvalidOperationException("in constructor"); }
class Broken { public static int Field = int.Parse("x"); }
class Precise { static Precise() => Console.WriteLine("Precise initialized"); }
class Lazily { static Lazily() => Console.WriteLine("Lazily initialized"); public static int Run() => 1; }
class Box<T> { public static T Shared; public T Item; public static string Name<U>() => $"{typeof(T)} {typeof(U)}"; }
interface IGreeter { string Greet(); }
[DynamicInterfaceCastableImplementation] interface IGreeterBody : IGreeter { string IGreeter.Greet() => "dynamic"; }
class Chameleon : IDynamicInterfaceCastable
{
    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throws) => type.Equals(typeof(IGreeter).TypeHandle);
    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type) => typeof(IGreeterBody).TypeHandle;
}
unsafe class Fields
{
    public int Number; public string Text; public Wide Wide; public int? Maybe; public Level Level; public int* Pointer;
    public delegate*<int> Function; public readonly long Fixed;
    public static int SharedNumber; public static string SharedText; public static Wide SharedWide; public static Wide? SharedMaybe;
    public static Level SharedLevel; public static readonly int Frozen = Environment.ProcessorCount * 0;
    [ThreadStatic] public static int PerThread;
    [ThreadStatic] public static string PerThreadText;
}

static unsafe class Program
{
    static int slot = 5;
    public static Wide Mix(sbyte a, Wide w, float f, Pair p, Odd o, int? n, Level l, double d, string s, long x, long y, char c) =>
        w with { B = $"{a} {w} {f} {p} {o} {n} {l} {d} {s} {x} {y} {c}" };
    public static void Refs(ref int a, out string b, ref Wide c, ref int? d, in long e) { a++; b = $"out {e}"; c.A = 9; d = d == null ? 1 : null; }
    public static ref int Slot() => ref slot;
    public static ref int Nowhere() => ref Unsafe.NullRef<int>();
    public static int* Advance(int* p) => p + 1;
    public static T Same<T>(T value) => value;
    [UnmanagedCallersOnly] public static float Native(Pair p, byte b) => p.X + p.Y + b;
    public static void Fail() => throw new FormatException("failed");
    public static ReadOnlySpan<byte> Data => [1, 2, 3, 4];

    static object Call(string name, params object[] arguments) => typeof(Program).GetMethod(name).Invoke(null, arguments);
    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message} [{e.InnerException?.GetType().Name}]"); }
    }

    static void Methods()
    {
        // The library changes its way of calling after the first call.
        for (int i = 0; i < 3; i++)
        {
            Console.WriteLine(Call("Mix", (sbyte)-1, new Wide(1, "b", 2.5, 3), 1.5f, new Pair(1, 2), new Odd(1, 2, 3), i, Level.High, 4, "s", 5, null, 'c'));
            object[] refs = [i, null, new Wide(), i == 1 ? null : 4, 8L];
            Call("Refs", refs);
            Console.WriteLine(string.Join("|", refs));
            Try("ref", () => Call("Slot"));
            Try("null ref", () => Call("Nowhere"));
            Try("pointer", () => (long)Pointer.Unbox(Call("Advance", Pointer.Box((void*)16, typeof(int*)))));
            Try("throw", () => Call("Fail"));
        }
        MethodInfo same = typeof(Program).GetMethod("Same");
        foreach (object value in new object[] { true, (sbyte)-2, 'x', 1.5f, 2.5m, "s", Level.High, new Pair(3, 4), new Odd(4, 5, 6), Int128.MinValue })
            Console.WriteLine(same.MakeGenericMethod(value.GetType()).Invoke(null, [value]));
        Try("nullable", () => same.MakeGenericMethod(typeof(Wide?)).Invoke(null, [new Wide(1, "n", 0, 0)]));
        Try("empty nullable", () => same.MakeGenericMethod(typeof(int?)).Invoke(null, [null]));
        Try("open", () => same.Invoke(null, [1]));
        Try("unwrapped", () => typeof(Program).GetMethod("Fail").Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null));
        Try("span", () => typeof(Program).GetProperty("Data").GetValue(null));

        object counter = new Counter(1);
        typeof(Counter).GetMethod("Next").Invoke(counter, null);
        typeof(ICounter).GetMethod("Next").Invoke(counter, null);
        Try("struct", () => typeof(object).GetMethod("ToString").Invoke(counter, null));
        Try("inherited", () => typeof(Counter).GetMethod("GetType").Invoke(counter, null));
        Try("default", () => typeof(ICounter).GetMethod("Describe").Invoke(counter, null));
        Try("static abstract", () => { try { return typeof(ICounter).GetMethod("Zero").Invoke(null, null); } catch (Exception e) { return e.GetBaseException().GetType(); } });
        Try("virtual", () => typeof(Animal).GetProperty("Name").GetValue(new Dog()));
        Try("generic virtual", () => typeof(Animal).GetMethod("Sound").MakeGenericMethod(typeof(Pair)).Invoke(new Dog(), [new Pair(1, 1)]));
        Try("shared", () => typeof(Box<string>).GetMethod("Name").MakeGenericMethod(typeof(Uri)).Invoke(null, null));
        Try("on nullable", () => typeof(int?).GetMethod("GetValueOrDefault", []).Invoke(3, null));
        Try("array interface", () => typeof(IList<int>).GetMethod("IndexOf").Invoke(new[] { 4, 5 }, [5]));
        Try("variant", () => typeof(IEnumerable<object>).GetMethod("GetEnumerator").Invoke(new List<string>(), null));
        Try("dynamic interface", () => typeof(IGreeter).GetMethod("Greet").Invoke(new Chameleon(), null));
        Try("delegate", () => ((Func<int, int>)(x => x + 1)).DynamicInvoke(2));
        Try("invoker", () => MethodInvoker.Create(typeof(Math).GetMethod("Max", [typeof(int), typeof(int)])).Invoke(null, 1, 2));
        Try("function pointer", () => ((delegate*<string, string>)same.MakeGenericMethod(typeof(string)).MethodHandle.GetFunctionPointer())("called"));
        Try("native pointer", () => ((delegate* unmanaged<Pair, byte, float>)typeof(Program).GetMethod("Native").MethodHandle.GetFunctionPointer())(new(1, 2), 3));
        Try("class constructor", () => typeof(Lazily).GetMethod("Run").Invoke(null, null));
        Try("open function pointer", () => same.MethodHandle.GetFunctionPointer());
        var grid = new int[2, 2];
        typeof(int[,]).GetMethod("Set").Invoke(grid, [1, 1, 6]);
        Try("array method", () => typeof(int[,]).GetMethod("Get").Invoke(grid, [1, 1]));
    }

    static void Objects()
    {
        foreach (Type t in new[]
        {
            typeof(Counter), typeof(Pair), typeof(int?), typeof(Level), typeof(Dog), typeof(Box<string>), typeof(Precise), typeof(Abstract), typeof(ICounter), typeof(Closed),
            typeof(Needy), typeof(Throws), typeof(Box<>), typeof(string), typeof(int[]), typeof(int*), typeof(void), typeof(Action), typeof(Span<int>),
        })
        {
            Try($"uninitialized {t}", () => RuntimeHelpers.GetUninitializedObject(t));
            Try($"create {t}", () => Activator.CreateInstance(t));
        }
        Try("private", () => Activator.CreateInstance(typeof(Closed), true));
        Try("generic", () => $"{Activator.CreateInstance<Counter>()} {Activator.CreateInstance<Dog>()}");
        Try("struct", () => Activator.CreateInstance(typeof(Counter), 3));
        Try("string", () => Activator.CreateInstance(typeof(string), 'z', 3));
        Try("nullable", () => typeof(int?).GetConstructors()[0].Invoke([4]).GetType());
        Try("jagged", () => ((int[][])Activator.CreateInstance(typeof(int[][]), 2, 3))[1].Length);
        Try("bounds", () => ((Array)Activator.CreateInstance(typeof(int[,]), 1, 2, 3, 4)).GetUpperBound(1));
        object counter = new Counter(1);
        typeof(Counter).GetConstructor([typeof(int)]).Invoke(counter, [11]);
        Console.WriteLine(counter);
        int? some = 3, none = null;
        Try("box", () => RuntimeHelpers.Box(ref Unsafe.As<int?, byte>(ref some), typeof(int?).TypeHandle));
        Try("box none", () => RuntimeHelpers.Box(ref Unsafe.As<int?, byte>(ref none), typeof(int?).TypeHandle));
    }

    static void Values()
    {
        var target = new Fields();
        var wide = new Wide(1, "w", 2, 3);
        foreach ((string name, object value) in new (string, object)[]
        {
            ("Number", (short)3), ("Text", "t"), ("Wide", wide), ("Maybe", 4), ("Level", Level.High), ("Fixed", 6L), ("Function", (nint)8),
            ("SharedNumber", 5), ("SharedText", "s"), ("SharedWide", wide), ("SharedMaybe", wide), ("SharedLevel", (short)-3), ("PerThread", 7),
            ("PerThreadText", "p"), ("Number", "wrong"),
        })
        {
            FieldInfo field = typeof(Fields).GetField(name);
            foreach (object stored in new[] { value, null, value })
                Try(name, () => { field.SetValue(target, stored); return field.GetValue(target); });
        }
        Console.WriteLine($"{target.Wide} {target.Maybe} {Fields.SharedWide} {Fields.SharedMaybe} {Fields.SharedText} {Fields.PerThread} {Fields.Frozen}");
        var thread = new Thread(() => Console.WriteLine(typeof(Fields).GetField("PerThread").GetValue(null)));
        thread.Start();
        thread.Join();
        typeof(Fields).GetField("Pointer").SetValue(target, Pointer.Box((void*)24, typeof(int*)));
        Try("pointer", () => (long)Pointer.Unbox(typeof(Fields).GetField("Pointer").GetValue(target)));
        Try("readonly", () => { typeof(Fields).GetField("Frozen").SetValue(null, 1); return "set"; });
        Try("broken", () => typeof(Broken).GetField("Field").GetValue(null));
        Try("open", () => typeof(Box<>).GetField("Shared").GetValue(null));
        typeof(Box<string>).GetField("Shared").SetValue(null, "one");
        Console.WriteLine($"{Box<string>.Shared} {Box<object>.Shared == null}");
        Try("inside nullable", () => typeof(int?).GetField("value", BindingFlags.NonPublic | BindingFlags.Instance).GetValue(12));

        var counter = new Counter(1);
        FieldInfo inner = typeof(Counter).GetField("Value");
        inner.SetValueDirect(__makeref(counter), 20);
        typeof(Fields).GetField("Text").SetValueDirect(__makeref(target), "direct");
        Console.WriteLine($"{inner.GetValueDirect(__makeref(counter))} {typeof(Fields).GetField("Text").GetValueDirect(__makeref(target))}");
        Try("direct nullable", () => { typeof(Fields).GetField("Maybe").SetValueDirect(__makeref(target), 9); return target.Maybe; });
        Try("direct widened", () => { inner.SetValueDirect(__makeref(counter), (byte)9); return counter; });
        Try("direct wrong", () => { inner.SetValueDirect(__makeref(counter), "text"); return counter; });
        Try("direct static", () => { typeof(Fields).GetField("SharedText").SetValueDirect(__makeref(target), "d"); return Fields.SharedText; });
        Try("null of a ref struct", () => typeof(Span<int>).GetField("_length", BindingFlags.NonPublic | BindingFlags.Instance).GetValue(null));
        TypedReference reference = TypedReference.MakeTypedReference(target, [typeof(Fields).GetField("Number")]);
        Console.WriteLine(TypedReference.ToObject(reference));
        Type details = typeof(Program).Assembly.GetType("<PrivateImplementationDetails>");
        Console.WriteLine(details.GetFields(BindingFlags.NonPublic | BindingFlags.Static).Single().GetValue(null));
    }

    static void Main()
    {
        Methods();
        Objects();
        Values();
    }
}
