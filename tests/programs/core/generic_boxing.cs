// Boxes in generic code that must be left out, or must not be, and constrained calls on every kind of type.
using System;
using System.Collections.Generic;

interface ICounter
{
    int Next();
    int Twice() { Next(); return Next(); }
}

interface IName<T> { string Name(); }
interface IMake<T> { static abstract string Make(); static virtual string Default() => "default " + typeof(T).Name; }

struct Counter : ICounter
{
    public int Value;
    public int Next() => ++Value;
}

ref struct RefCounter : IDisposable
{
    public int Value;
    public void Dispose() => Console.WriteLine("disposed " + Value);
}

// Which of the two a call reaches is known to shared code only at run time.
struct Either<T> : IName<List<T>>, IName<T[]>
{
    public int Calls;
    string IName<List<T>>.Name() { Calls++; return "first"; }
    string IName<T[]>.Name() { Calls += 10; return "second"; }
}

struct Maker<T> : IMake<T> { public static string Make() => "made " + typeof(T).Name; }
class ClassMaker : IMake<string> { public static string Make() => "class"; }
enum Small : sbyte { Minus = -1 }

static class Program
{
    static bool IsNull<T>(T value) where T : allows ref struct => value is null;
    static bool IsDisposable<T>(T value) => value is IDisposable;
    static bool IsInt<T>(T value) => value is int;
    static int AsInt<T>(T value) => value is int number ? number : -1;
    static string AsText<T>(T value) => value is IComparable comparable ? comparable.ToString() : "none";
    static U Convert<T, U>(T value) => (U)(object)value;
    static bool SameBox<T>(T value) { object box = value; return ReferenceEquals(box, value); }
    static void Use<T>(T value) where T : IDisposable, allows ref struct { using (value) { } }
    static int Next<T>(ref T counter) where T : ICounter => counter.Next();
    static int Twice<T>(ref T counter) where T : ICounter => counter.Twice();
    static string Describe<T>(T value) => $"{value.ToString()} {value.GetHashCode()} {value.Equals(value)}";
    static string TypeOf<T>(T value) => value.GetType().Name;
    static string Name<S, T>(ref S value) where S : IName<T> => value.Name();
    static string Make<M, T>() where M : IMake<T> => M.Make() + ", " + M.Default();
    static Func<string> MakeLater<M, T>() where M : IMake<T> => M.Make;

    static string NameOfEither<T>()
    {
        var either = new Either<T>();
        return Name<Either<T>, List<T>>(ref either) + " " + Name<Either<T>, T[]>(ref either) + " " + either.Calls;
    }

    static string Catch<E>(Exception thrown) where E : Exception
    {
        try
        {
            try { throw thrown; }
            catch (E) { return "caught as " + typeof(E).Name; }
        }
        catch (Exception) { return "passed " + typeof(E).Name; }
    }

    static void Attempt(Func<object> action)
    {
        try { Console.WriteLine(action() ?? "null"); }
        catch (Exception e) { Console.WriteLine(e.GetType().Name + ": " + e.Message); }
    }

    static void Main()
    {
        Console.WriteLine($"{IsNull(new RefCounter())} {IsNull<int?>(null)} {IsNull<int?>(0)} {IsNull<string>(null)}");
        Console.WriteLine($"{IsDisposable(new List<int>().GetEnumerator())} {IsDisposable("text")} {IsDisposable(1)}");
        Console.WriteLine($"{IsInt("text")} {IsInt<int?>(1)} {IsInt<int?>(null)} {IsInt(1u)} {IsInt<object>(1)}");
        Console.WriteLine($"{AsInt(5)} {AsInt<int?>(6)} {AsInt<int?>(null)} {AsInt(7L)} {AsInt(DayOfWeek.Monday)}");
        Console.WriteLine($"{AsText(5)} {AsText<int?>(null)} {AsText(new Counter())} {SameBox(1)} {SameBox("a")}");
        Attempt(() => Convert<int, int?>(3));
        Attempt(() => Convert<int?, int>(4));
        Attempt(() => Convert<int?, int>(null));
        Attempt(() => Convert<int?, int?>(null));
        Attempt(() => Convert<Small, sbyte>(Small.Minus));
        Attempt(() => Convert<Small, byte>(Small.Minus));
        Attempt(() => Convert<int, DayOfWeek?>(1));
        Attempt(() => Convert<KeyValuePair<string, int>, KeyValuePair<string, int>>(new("key", 1)));
        Attempt(() => Convert<KeyValuePair<string, int>, KeyValuePair<object, int>>(new("key", 1)));

        Use(new RefCounter { Value = 2 });
        var counter = new Counter();
        ICounter boxed = counter;
        Console.WriteLine($"{Next(ref counter)} {Twice(ref counter)} {counter.Value} {Twice(ref boxed)} {Next(ref boxed)}");
        Console.WriteLine($"{Describe(Small.Minus)}; {Describe<int?>(8)}; {Describe<int?>(null)}; {Describe(2.5f)}");
        Attempt(() => TypeOf<int?>(1));
        Attempt(() => TypeOf<int?>(null));
        Console.WriteLine(NameOfEither<string>() + "; " + NameOfEither<long>());
        Console.WriteLine(Make<Maker<string>, string>() + "; " + Make<Maker<int>, int>() + "; " + Make<ClassMaker, string>());
        Console.WriteLine(MakeLater<Maker<Uri>, Uri>()() + "; " + MakeLater<ClassMaker, string>()());
        Console.WriteLine(Catch<ArgumentException>(new ArgumentNullException()));
        Console.WriteLine(Catch<FormatException>(new ArgumentNullException()));
    }
}
