// Code that is shared over reference types must still see its exact instantiation, wherever that comes from.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Probe<string, object>("text", 1);
Probe<string, string>("text", "more");
Probe<int[], Array>([1], new byte[1]);
Probe<(string, int), ValueType>(("a", 1), 2);
Probe<int?, IComparable>(4, 5);
Probe<Odd, object>(new Odd { Target = "kept", Flag = 7 }, new Odd());

Console.WriteLine(new Leaf<Uri>().Describe());
Console.WriteLine(new Leaf<(Uri, int)>().Describe());
Console.WriteLine(new Closed().Describe());
Console.WriteLine(string.Join(" ", Counter<string>.Next(), Counter<object>.Next(), Counter<string>.Next(), Counter<(string, int)>.Next()));
Console.WriteLine(Measure<Span<string>>() + " " + Measure<Odd>() + " " + Measure<Holder<Odd>>() + " " + Measure<Triple<string>>());
Console.WriteLine(Catch<ArgumentException>() + " " + Catch<FormatException>());

// References in every odd place survive a collection.
var odd = new Holder<Odd>[50];
var triples = new Triple<string>[50];
for (int i = 0; i < odd.Length; i++)
{
    odd[i].Value = new Odd { Target = $"odd {i}", Flag = (byte)i };
    triples[i][i % 3] = $"triple {i}";
}
object boxed = odd[7];
GC.Collect();
for (int i = 0; i < 10_000; i++)
    _ = i.ToString();
Console.WriteLine($"{odd[49].Value} {triples[47][2]} {((Holder<Odd>)boxed).Value}");

[MethodImpl(MethodImplOptions.NoInlining)]
static void Probe<T, U>(T value, U other)
{
    Console.WriteLine($"{typeof(T)}: same {typeof(T) == typeof(U)}, is {value is U} {other is T}, {new List<T>() is IEnumerable<U>} {new T[0] is U[]}");
    var grid = new T[2, 2];
    grid[1, 1] = value;
    ref T cell = ref grid[1, 1];
    Console.WriteLine($"  {grid.GetType()} {cell} {new T[1][].GetType()}");

    var holder = new Holder<T> { Value = value };
    Func<string> bound = holder.Name, generic = holder.Pair<U>, shared = Holder<U>.Static;
    IHas<T> box = holder;
    Func<string> throughBox = box.Pair<U>, byDefault = box.Default;
    Console.WriteLine($"  {bound()} {generic()} {shared()} {throughBox()} {byDefault()} {Constrained<Holder<T>, T>(ref holder)}");
    Console.WriteLine($"  {generic.Method} {byDefault.Method.DeclaringType} {bound.Method == box.GetType().GetMethod("Name")}");

    Console.WriteLine($"  {((IHas<T>)holder).Pair<U>()} {Through<T, U>(holder)}");

    var twice = new Twice<T, U>();
    Console.WriteLine($"  {((IHas<T>)twice).Name()} {((IHas<U>)twice).Name()} {Constrained<Twice<T, U>, U>(ref twice)}");
    unsafe
    {
        delegate*<string> pointer = &Holder<T>.Static;
        Console.WriteLine($"  {pointer()} {Make<List<T>>().GetType()} {Make<Holder<U>>().Name()}");
    }
}

[MethodImpl(MethodImplOptions.NoInlining)]
static string Constrained<THas, T>(ref THas has) where THas : IHas<T> => has.Name() + has.Pair<T[]>() + has.Default() + THas.Static();
[MethodImpl(MethodImplOptions.NoInlining)]
static string Through<T, U>(IHas<T> has) => has.Pair<U>();
static T Make<T>() where T : new() => new();
static int Measure<T>() where T : allows ref struct => Unsafe.SizeOf<T>();

static string Catch<TException>() where TException : Exception
{
    try
    {
        try { throw new ArgumentNullException(); }
        catch (TException) { return "inner"; }
    }
    catch (Exception) { return "outer"; }
}

interface IHas<T>
{
    string Name();
    string Pair<U>() => $"[default {typeof(U).Name}]";
    string Default() => $"[{typeof(T).Name}]";
    static virtual string Static() => $"[static default {typeof(T).Name}]";
}

struct Holder<T> : IHas<T>
{
    public T Value;
    public string Name() => typeof(T).Name;
    public string Pair<U>() => $"<{typeof(T).Name},{typeof(U).Name}>";
    public static string Static() => $"static {typeof(T).Name}";
}

class Once<T> : IHas<T> { string IHas<T>.Name() => "first"; }
class Twice<T, U> : Once<T>, IHas<U> { string IHas<U>.Name() => "second"; }

class Root<A, B> { public virtual string Describe() => $"{typeof(A)} {typeof(B)}"; }
class Middle<T> : Root<List<T>, string> { public override string Describe() => $"{typeof(T)} / {base.Describe()}"; }
class Leaf<T> : Middle<KeyValuePair<T, T[]>> { }
class Closed : Leaf<Closed> { }

static class Counter<T>
{
    static int count = typeof(T).Name.Length * 100;
    [ThreadStatic] static int local;
    public static string Next() => $"{++count}/{++local}";
}

[StructLayout(LayoutKind.Explicit, Size = 9)]
struct Odd
{
    [FieldOffset(0)] public object Target;
    [FieldOffset(8)] public byte Flag;
    public override string ToString() => $"{Target}:{Flag}";
}

[InlineArray(3)] struct Triple<T> { T element; }
