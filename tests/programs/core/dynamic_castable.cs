// Objects that decide for themselves which interfaces they implement, differently from others of their type.
using System;
using System.Runtime.InteropServices;

interface INamed { string Name(); string Greet<T>(T whom); }
interface IStore<T> { T Fetch(); }
interface IPlain { int Number(); }
interface IUnmarked { void Run(); }

[DynamicInterfaceCastableImplementation]
interface IEnglish : INamed
{
    string INamed.Name() => "English " + ((Chameleon)this).Id;
    string INamed.Greet<T>(T whom) => $"hello {whom} ({typeof(T).Name})";
}

[DynamicInterfaceCastableImplementation]
interface IFrench : INamed
{
    string INamed.Name() => "French " + ((Chameleon)this).Id;
    string INamed.Greet<T>(T whom) => $"bonjour {whom} ({typeof(T).Name})";
}

[DynamicInterfaceCastableImplementation]
interface IEmptyStore<T> : IStore<T>
{
    T IStore<T>.Fetch() { Console.WriteLine("fetching " + typeof(T)); return default; }
}

interface IUnmarkedBody : IUnmarked { void IUnmarked.Run() { } }

class Chameleon(int id, Type implementation) : IDynamicInterfaceCastable, IPlain
{
    public int Id => id;
    public Type Implementation = implementation;
    public int Number() => id;

    public bool IsInterfaceImplemented(RuntimeTypeHandle handle, bool throwIfNotImplemented)
    {
        Type type = Type.GetTypeFromHandle(handle);
        if (type == typeof(IDisposable) && throwIfNotImplemented)
            throw new NotSupportedException("never disposable");
        return type.IsAssignableFrom(Implementation);
    }

    public RuntimeTypeHandle GetInterfaceImplementation(RuntimeTypeHandle handle) => Implementation?.TypeHandle ?? default;
}

// `dotnet` remembers an implementation for the whole type, though it asks each object about casts.
class FrenchChameleon(int id) : Chameleon(id, typeof(IFrench));
class FickleChameleon() : Chameleon(7, typeof(IEnglish));

static class Program
{
    static void Try(string what, Action action)
    {
        try { action(); Console.WriteLine(what + ": done"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message}"); }
    }

    static bool Is<T>(object value) => value is T;

    static void Main()
    {
        object[] all = [new Chameleon(1, typeof(IEnglish)), new Chameleon(2, null), new FrenchChameleon(3)];
        for (int round = 0; round < 2; round++)
            foreach (object one in all)
            {
                Console.WriteLine($"{one is INamed} {Is<INamed>(one)} {typeof(INamed).IsInstanceOfType(one)} {((IPlain)one).Number()}");
                if (one is INamed named)
                    Console.WriteLine($"{named.Name()}; {named.Greet(round)}; {named.Greet("you")}; {new Func<string>(named.Name)()}");
            }
        Console.WriteLine(typeof(INamed).IsAssignableFrom(typeof(Chameleon)));
        Console.WriteLine(((IStore<int>)new Chameleon(4, typeof(IEmptyStore<int>))).Fetch());
        Console.WriteLine(((IStore<string>)new Chameleon(5, typeof(IEmptyStore<string>))).Fetch() is null);

        object[] names = new INamed[1];
        Try("store", () => names[0] = all[0]);
        Try("store refused", () => names[0] = all[1]);
        Try("cast refused", () => _ = (INamed)all[1]);
        Try("own exception", () => _ = (IDisposable)all[0]);
        Try("unmarked", () => ((IUnmarked)new Chameleon(6, typeof(IUnmarkedBody))).Run());
        var fickle = (INamed)new FickleChameleon();
        ((Chameleon)fickle).Implementation = null;
        Try("changed its mind", () => fickle.Name());
    }
}
