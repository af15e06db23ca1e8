// except: win-x64 'it calls the C library of Unix'
// Low addresses, null byrefs, dynamic interface casts, type maps, and the limits that a child process inherits.
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: TypeMap<Animals>("cat", typeof(Pair))]
[assembly: TypeMap<Animals>("dög", typeof(List<int>), typeof(Pair))]
[assembly: TypeMap<Plants>("fern", typeof(string))]
[assembly: TypeMap<Twice>("same", typeof(int))]
[assembly: TypeMap<Twice>("same", typeof(long))]
[assembly: TypeMapAssociation<Animals>(typeof(Pair), typeof(Chameleon))]
[assembly: TypeMapAssociation<Animals>(typeof(Dictionary<int, Pair[,]>.KeyCollection[]), typeof(int*))]
[assembly: TypeMapAssemblyTarget<Animals>("runtime_corners")]
[assembly: TypeMapAssemblyTarget<Animals>("System.Linq")]
[assembly: TypeMapAssemblyTarget<Lost>("No.Such.Assembly")]

LowAddresses();
NullByrefs();
DynamicCasts();
TypeMaps();
Limits();

static void Try(string name, Func<object?> action)
{
    try
    {
        Console.WriteLine($"{name}: {action()}");
    }
    catch (Exception e)
    {
        Console.WriteLine($"{name}: {e.GetType()}");
    }
}

static unsafe void LowAddresses()
{
    Try("constant", () => *(int*)16);
    foreach (nint address in new nint[] { 0, 1, 16, 4088 })
    {
        Try($"read {address}", () => *(long*)address);
        Try($"write {address}", () => *(byte*)address = 1);
        Try($"element {address}", () => ((byte*)address)[3]);
        Try($"after a test {address}", () => address != 0 ? *(int*)address : -1);
        Try($"struct {address}", () => *(Pair*)address);
        Try($"field {address}", () => ((Pair*)address)->First);
    }
}

static void NullByrefs()
{
    Try("untouched", () => Nowhere<Pair>().Constant());
    Try("untouched, not inlined", () => Nowhere<Pair>().IsNowhere());
    Try("touched", () => Nowhere<Pair>().Sum());
    Try("constrained", () => Name(ref Nowhere<Pair>()));
    Try("primitive", () => Nowhere<int>().GetHashCode());
    Try("span", () => Nowhere<Span<int>>().Length);
    Try("span element", () => Nowhere<Span<int>>()[0]);
    Try("nullable", () => Nowhere<int?>().HasValue);

    static string Name<T>(ref T value) where T : INamed => value.Name;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static ref T Nowhere<T>() where T : allows ref struct => ref Unsafe.NullRef<T>();
}

static void DynamicCasts()
{
    Chameleon[] objects = [new(typeof(IRed)), new(typeof(IRed)), new(typeof(IGreen))];
    foreach (object chameleon in objects)
        Try("name", () => ((INamed)chameleon).Name);
    Console.WriteLine($"casts asked: {Chameleon.Casts}");
    Try("refused", () => (object)objects[0] is IDisposable);
}

static void TypeMaps()
{
    Try("cat", () => TypeMapping.GetOrCreateExternalTypeMapping<Animals>()["cat"]);
    Try("dog", () => TypeMapping.GetOrCreateExternalTypeMapping<Animals>()["dög"]);
    Try("other group", () => TypeMapping.GetOrCreateExternalTypeMapping<Animals>().TryGetValue("fern", out _));
    Try("fern", () => TypeMapping.GetOrCreateExternalTypeMapping<Plants>()["fern"]);
    Try("proxy", () => TypeMapping.GetOrCreateProxyTypeMapping<Animals>()[typeof(Pair)]);
    Try("nested proxy", () => TypeMapping.GetOrCreateProxyTypeMapping<Animals>()[typeof(Dictionary<int, Pair[,]>.KeyCollection[])]);
    Try("no proxy", () => TypeMapping.GetOrCreateProxyTypeMapping<Plants>()[typeof(Pair)]);
    Try("twice", () => TypeMapping.GetOrCreateExternalTypeMapping<Twice>());
    Try("lost", () => TypeMapping.GetOrCreateExternalTypeMapping<Lost>());
}

static void Limits()
{
    using var child = Process.Start(new ProcessStartInfo("/bin/sh", ["-c", "ulimit -s"]) { RedirectStandardOutput = true })!;
    Console.Write($"a child's stack: {child.StandardOutput.ReadToEnd()}");
}

class Animals;
class Plants;
class Twice;
class Lost;

interface INamed
{
    string Name { get; }
}

struct Pair : INamed
{
    public int First, Second;

    public string Name => "pair";

    public int Constant() => 7;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public bool IsNowhere() => Unsafe.IsNullRef(ref this);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public int Sum() => First + Second;
}

[DynamicInterfaceCastableImplementation]
interface IRed : INamed
{
    string INamed.Name => "red";
}

[DynamicInterfaceCastableImplementation]
interface IGreen : INamed
{
    string INamed.Name => "green";
}

class Chameleon(Type implementation) : IDynamicInterfaceCastable
{
    public static int Casts;

    public bool IsInterfaceImplemented(RuntimeTypeHandle type, bool throwIfNotImplemented)
    {
        Casts++;
        return type.Equals(typeof(INamed).TypeHandle);
    }

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle type)
    {
        return implementation.TypeHandle;
    }
}
