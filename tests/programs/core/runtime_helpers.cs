// RuntimeHelpers, and the equality and hashing that structs get for nothing.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

struct Packed { public int A, B; }
struct Padded { public byte A; public long B; }
struct Floating { public double Value; }
struct Texts { public string First, Second; }
struct Nesting { public Floating Inner; public int Rest; }
struct AlwaysEqual { public int Value; public override bool Equals(object other) => true; public override int GetHashCode() => 1; }
struct Wrapping { public AlwaysEqual Inner; }
struct Seeded { public int Value; public Seeded() => Value = 42; }
[InlineArray(3)] struct Three { int first; }
class Eager { static Eager() => Console.WriteLine("Eager initialized"); }
class Eager<T> { static Eager() => Console.WriteLine("Eager initialized for " + typeof(T)); }
class Failing { static Failing() => throw new FormatException("no"); }
abstract class Shape { public abstract void Draw(); public static void Generic<T>() { } }
class Sample { public int Number = 5; public string Text = "text"; public Sample Copy() => (Sample)MemberwiseClone(); }

static unsafe class Program
{
    static string order = "";
    [ModuleInitializer] internal static void Start() => order += "module ";

    static void Show(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message}"); }
    }

    static void Do(string what, Action action) => Show(what, () => { action(); return "done"; });
    static void Compare(string what, object a, object b) =>
        Show(what, () => $"{a.Equals(b)} {a.GetHashCode() == b.GetHashCode()} {RuntimeHelpers.Equals(a, b)}");

    static int Descend(int depth)
    {
        RuntimeHelpers.EnsureSufficientExecutionStack();
        return Descend(depth + 1) + 1;
    }

    static void Main()
    {
        RuntimeHelpers.RunModuleConstructor(typeof(Program).Module.ModuleHandle);
        Console.WriteLine(order + "main");

        object identity = new();
        int hash = RuntimeHelpers.GetHashCode(identity);
        GC.Collect();
        Console.WriteLine($"{hash == identity.GetHashCode()} {hash > 0} {RuntimeHelpers.GetHashCode(null)}");

        Compare("packed", new Packed { A = 1, B = 2 }, new Packed { A = 1, B = 2 });
        Compare("packed, different", new Packed { A = 1, B = 2 }, new Packed { A = 1, B = 3 });
        Compare("padded", new Padded { A = 1, B = 2 }, new Padded { A = 1, B = 3 });
        Compare("zeros", new Floating { Value = 0.0 }, new Floating { Value = -0.0 });
        Compare("nested", new Nesting { Inner = { Value = 0.0 } }, new Nesting { Inner = { Value = -0.0 } });
        Compare("texts", new Texts { Second = "aa" }, new Texts { Second = new string('a', 2) });
        Compare("override", new Wrapping { Inner = { Value = 1 } }, new Wrapping { Inner = { Value = 2 } });
        Compare("inline array", new Three(), new Three());

        object boxed = new Packed { A = 7 };
        object copied = RuntimeHelpers.GetObjectValue(boxed);
        Console.WriteLine($"{ReferenceEquals(boxed, copied)} {((Packed)copied).A} {new Sample { Text = "copy" }.Copy().Text}");
        Console.WriteLine(((Sample)RuntimeHelpers.GetUninitializedObject(typeof(Sample))).Number);
        foreach (Type type in new[] { typeof(int?), typeof(string), typeof(Shape), typeof(int[]), typeof(List<>), typeof(Span<int>), typeof(void), typeof(int*) })
        {
            Show("uninitialized " + type, () => RuntimeHelpers.GetUninitializedObject(type));
            Show("size of " + type, () => RuntimeHelpers.SizeOf(type.TypeHandle));
        }

        Show("box", () => { long value = 9; return RuntimeHelpers.Box(ref Unsafe.As<long, byte>(ref value), typeof(long).TypeHandle); });
        Show("box nullable", () => { int? value = 3; return RuntimeHelpers.Box(ref Unsafe.As<int?, byte>(ref value), typeof(int?).TypeHandle).GetType(); });
        Show("box reference", () => { string value = "text"; return RuntimeHelpers.Box(ref Unsafe.As<string, byte>(ref value), typeof(string).TypeHandle); });

        for (int round = 0; round < 2; round++)
            foreach (Type type in new[] { typeof(Eager), typeof(Eager<string>), typeof(Eager<>), typeof(int[]), typeof(Failing) })
                Do("initialize " + type, () => RuntimeHelpers.RunClassConstructor(type.TypeHandle));

        RuntimeMethodHandle generic = typeof(Shape).GetMethod("Generic").MethodHandle;
        Do("prepare", () => RuntimeHelpers.PrepareMethod(typeof(Sample).GetMethod("Copy").MethodHandle));
        Do("prepare abstract", () => RuntimeHelpers.PrepareMethod(typeof(Shape).GetMethod("Draw").MethodHandle));
        Do("prepare open", () => RuntimeHelpers.PrepareMethod(generic));
        Do("prepare generic", () => RuntimeHelpers.PrepareMethod(generic, [typeof(int).TypeHandle]));
        Do("prepare too many", () => RuntimeHelpers.PrepareMethod(generic, [typeof(int).TypeHandle, typeof(int).TypeHandle]));
        Do("prepare delegate", () => RuntimeHelpers.PrepareDelegate(new Action(Start)));

        Show("descend", () => Descend(0));
        long* memory = (long*)RuntimeHelpers.AllocateTypeAssociatedMemory(typeof(Sample), 16);
        Console.WriteLine(memory[0] | memory[1]);

        var seeds = new Seeded[2, 2];
        seeds.Initialize();
        Console.WriteLine(seeds[1, 1].Value);

        string fresh = new string('q', 3) + "x";
        Console.WriteLine($"{string.IsInterned(fresh) is null} {ReferenceEquals(string.Intern(fresh), fresh)} {ReferenceEquals(string.IsInterned(new string(fresh.AsSpan())), fresh)}");
        Console.WriteLine(ReferenceEquals(typeof(string).GetField("Empty").GetValue(null), ""));
    }
}
