// Shapes that ahead-of-time compilers are known to get wrong.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

var settings = new Settings();
T Setter<T>(string name) where T : Delegate => typeof(Settings).GetProperty(name).SetMethod.CreateDelegate<T>();
Setter<Action<Settings, int>>("Count")(settings, 7);
Setter<Action<Settings, DateTimeOffset>>("When")(settings, new DateTimeOffset(2020, 1, 2, 3, 4, 5, TimeSpan.FromHours(2)));
Console.WriteLine($"{settings.Count} {settings.When:O}");

var nine = new Nine[3];
nine[2] = new Nine { Text = new string('x', 3), Tag = 9 };
GC.Collect();
Console.WriteLine($"{Unsafe.SizeOf<Nine>()} {nine[2].Text} {nine[2].Tag}");
Console.WriteLine($"{Marshal.SizeOf<Packed>()} {Marshal.OffsetOf<Packed>("B")}");

Console.WriteLine(Convert(double.NaN) + Convert(1e30) + Convert(-1e30) + Convert(-1.5));
foreach (double value in new[] { double.NaN, 1e30, -1e30, -1.5 })
    Console.Write(Convert(value));
Console.WriteLine();

foreach (Colour colour in (IEnumerable<Colour>)(object)new[] { 1, 0 })
    Console.WriteLine(colour);

IVisitor<string> visitor = default(Visitor);
Console.WriteLine(visitor.Visit<Maker, Wrapped<int>>() + Name<Maker>() + Direct<Visitor>());
Console.WriteLine(new Pool<int>().Grow<byte>(12));
Console.WriteLine(Startup.HasCollected);

[MethodImpl(MethodImplOptions.AggressiveInlining)]
static string Convert(double value) => $"{(int)value} {(uint)value} {(long)value} {(ulong)value} {(int)(float)value};";
static string Name<T>() where T : IMaker => T.Name();
static string Direct<T>() where T : struct, IVisitor<object> => default(T).Visit<Maker, Wrapped<Wrapped<long>>>();

enum Colour { Red, Green }
class Settings { public int Count { get; set; } public virtual DateTimeOffset When { get; set; } }
[StructLayout(LayoutKind.Explicit, Size = 9)]
struct Nine { [FieldOffset(0)] public string Text; [FieldOffset(8)] public byte Tag; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] class Empty { }
[StructLayout(LayoutKind.Sequential, Pack = 1)] class Packed : Empty { public byte A; public long B; }

struct Wrapped<T> { public T Value; }
interface IMaker { static abstract string Make<T>(); static abstract string Name(); }
interface INamedMaker : IMaker { static string IMaker.Name() => " derived "; }
struct Maker : INamedMaker { public static string Make<T>() => typeof(T).ToString(); }
interface IVisitor<in T> { string Visit<TMaker, TValue>() where TMaker : IMaker; }
struct Visitor : IVisitor<object> { public string Visit<TMaker, TValue>() where TMaker : IMaker => TMaker.Make<TValue>(); }

interface IPool { int Grow<U>(int depth); }
class Pool<T> : IPool
{
    public int Grow<U>(int depth) => depth == 0 ? typeof(T).ToString().Length : ((IPool)new Pool<Wrapped<T>>()).Grow<Wrapped<U>>(depth - 1);
}

static class Startup
{
    public static bool HasCollected;

    // The thread runs none of this module's code, which would wait for the initializer.
    [ModuleInitializer]
    internal static void Initialize()
    {
        var thread = new Thread(GC.Collect);
        thread.Start();
        thread.Join();
        HasCollected = GC.CollectionCount(2) > 0;
    }
}
