// Shared generic code finds its types, statics and entry points through dictionaries that subclasses inherit.
using System.Runtime.CompilerServices;

Base<string>[] items = [new Base<string>(), new Middle<Uri>(), new Closed(), new Leaf<Version, object>()];
foreach (Base<string> item in items)
    Console.WriteLine($"{item.Make()} | {item.Generic<Exception>()} | {item.Generic<(int, string)>()}");

// Types that the compiler never sees use the same code.
Type made = typeof(Leaf<,>).MakeGenericType(Type.GetType("System.Random"), typeof(int[]));
var late = (Base<string>)Activator.CreateInstance(made);
Console.WriteLine($"{late.Make()} | {late.Generic<Type>()}");

Console.WriteLine($"{Pair<string, Uri>.Describe()} {Pair<Uri, string>.Describe()} {Pair<string, Uri>.Describe()}");
Console.WriteLine(((IDescribed)new Pair<Pair<string, int>, object>()).Name());
Console.WriteLine(ManyArguments<string>()(1, 2, 3, 4, 5, 6, 7));
Console.WriteLine(Named<First>() + Named<Second>() + Named<Wrapper<First>>());
Console.WriteLine($"{New<List<string>>().Count} {New<First>()} {Casts<string>(new[] { "a" })} {Casts<Uri>(new[] { "a" })}");

[MethodImpl(MethodImplOptions.NoInlining)]
static Func<long, long, long, long, long, long, long, string> ManyArguments<T>() => Sum<List<T>>;

[MethodImpl(MethodImplOptions.NoInlining)]
static string Sum<T>(long a, long b, long c, long d, long e, long f, long g) => $"{typeof(T)} {a + b + c + d + e + f + g}";

[MethodImpl(MethodImplOptions.NoInlining)]
static string Named<T>() where T : INamed => T.Name + T.Tag<T[]>();

[MethodImpl(MethodImplOptions.NoInlining)]
static T New<T>() where T : new() => new();

[MethodImpl(MethodImplOptions.NoInlining)]
static string Casts<T>(object value) => $"{value is T}{value is T[]}{value is IEnumerable<T>}{value is Base<T>}";

class Base<T>
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public virtual string Make() => new List<T>().ToString();
    public virtual string Generic<U>() => typeof(Dictionary<T, U>).ToString();
}

class Middle<T> : Base<string>
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public override string Make() => base.Make() + new T[0];
}

class Closed : Middle<int[]>;

class Leaf<T, U> : Middle<List<U>>
{
    public override string Make() => base.Make() + new KeyValuePair<T, U>[0, 0];
    public override string Generic<V>() => base.Generic<(T, V)>();
}

interface IDescribed { string Name(); }

struct Pair<A, B> : IDescribed
{
    static int calls;
    [ThreadStatic] static string log;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Describe() => $"{++calls}{log += typeof(B).Name}";
    public string Name() => typeof(Pair<B, A>).ToString() + Describe();
}

interface INamed
{
    static abstract string Name { get; }
    static virtual string Tag<T>() => typeof(T).Name;
}

class First : INamed { public static string Name => "first"; }
class Second : INamed { public static string Name => "second"; public static string Tag<T>() => "!"; }
struct Wrapper<T> : INamed where T : INamed { public static string Name => $"({T.Name})"; }
