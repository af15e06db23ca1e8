// Delegates that reflection binds: open, closed, static and virtual, and the method that each then reports.
using System;
using System.Collections.Generic;
using System.Reflection;

interface ISpeaker { string Speak(); }
class Animal : ISpeaker
{
    public DateTimeOffset Born { get; set; }
    public virtual string Speak() => "...";
    public string Who() => this is null ? "nobody" : "somebody";
    public virtual string Echo<T>(T value) => "animal " + value;
}
class Dog : Animal
{
    public override string Speak() => "woof";
    public override string Echo<T>(T value) => "dog " + value;
}
struct Counter : ISpeaker
{
    public int Count;
    public int Add(int amount) => Count += amount;
    public string Speak() => "count " + Count;
}
struct Pair<T> { public T Value; public string Show() => $"{typeof(T).Name} {Value}"; public string With<U>() => $"{typeof(U).Name} {Value}"; }
class Box<T> { public string Show() => typeof(T).Name; public static string Static() => "static " + typeof(T).Name; }
class TextBox : Box<string> { }
record struct Large(long A, long B, string C);
delegate int AddTo(ref Counter counter, int amount);

static class Program
{
    static string Twice(this string text) => text is null ? "null" : text + text;
    static int Double(int value) => 2 * value;
    static string Describe(object value) => "got " + value;
    static Large Rotate(string c, Large large, double d, long e, long f, long g, long h, long i) => new(large.B + (long)d, e + f + g + h + i, c);

    static MethodInfo Own(string name) => typeof(Program).GetMethod(name, BindingFlags.Static | BindingFlags.NonPublic);

    static void Show(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message}"); }
    }

    static void Report(Func<string> function) =>
        Console.WriteLine($"{function()} from {function.Method.DeclaringType}: {function.Method} on {function.Target?.GetType().Name}");

    static void Main()
    {
        MethodInfo speak = typeof(Animal).GetMethod("Speak");
        var dog = new Dog();
        Report(speak.CreateDelegate<Func<string>>(dog));
        Report(typeof(ISpeaker).GetMethod("Speak").CreateDelegate<Func<string>>(new Counter { Count = 1 }));
        Report(typeof(Animal).GetMethod("Who").CreateDelegate<Func<string>>(null));
        Report(Own("Twice").CreateDelegate<Func<string>>("ab"));
        Report(Own("Twice").CreateDelegate<Func<string>>(null));
        Report("cd".Twice);
        Report(new TextBox().Show);
        Report(new Box<Uri>().Show);
        Report(Box<Uri>.Static);
        Report(new Pair<string> { Value = "pair" }.Show);
        Report(new Pair<string> { Value = "pair" }.With<Uri>);
        Report(new Counter { Count = 2 }.Speak);
        Report((Func<string>)Delegate.CreateDelegate(typeof(Func<string>), dog, "speak", ignoreCase: true));
        Report((Func<string>)Delegate.CreateDelegate(typeof(Func<string>), dog, "Who"));
        Report((Func<string>)Delegate.CreateDelegate(typeof(Func<string>), typeof(Box<int>), "Static"));

        var open = speak.CreateDelegate<Func<Animal, string>>();
        var throughInterface = typeof(ISpeaker).GetMethod("Speak").CreateDelegate<Func<ISpeaker, string>>();
        Console.WriteLine($"{open(dog)} {open(new Animal())} {throughInterface(dog)} {throughInterface(new Counter())} {open.Method.DeclaringType} {open.Target is null}");
        Show("open on null", () => open(null));
        Console.WriteLine(typeof(Box<string>).GetMethod("Show").CreateDelegate<Func<Box<string>, string>>()(new TextBox()));
        typeof(Animal).GetProperty("Born").SetMethod.CreateDelegate<Action<Animal, DateTimeOffset>>()(dog, DateTimeOffset.UnixEpoch);
        Console.WriteLine(dog.Born.Year);
        var counter = new Counter();
        var add = typeof(Counter).GetMethod("Add").CreateDelegate<AddTo>();
        Console.WriteLine($"{add(ref counter, 2)} {add(ref counter, 3)} {counter.Count}");
        MethodInfo echo = typeof(Animal).GetMethod("Echo").MakeGenericMethod(typeof(string));
        Show("closed generic virtual", () => echo.CreateDelegate<Func<string, string>>(dog)("hi"));
        Show("open generic virtual", () => echo.CreateDelegate<Func<Animal, string, string>>()(dog, "hi"));
        Console.WriteLine(Own("Rotate").CreateDelegate<Func<string, Large, double, long, long, long, long, long, Large>>()("c", new(1, 2, ""), 3, 4, 5, 6, 7, 8));
        Console.WriteLine(Own("Rotate").CreateDelegate<Func<Large, double, long, long, long, long, long, Large>>("closed")(new(1, 2, ""), 3, 4, 5, 6, 7, 8));

        Show("variance", () => Own("Describe").CreateDelegate<Func<string, object>>()("text"));
        Show("enum for int", () => Own("Double").CreateDelegate<Func<DayOfWeek, DayOfWeek>>()(DayOfWeek.Tuesday));
        Show("no boxing", () => Own("Describe").CreateDelegate<Func<int, string>>());
        Show("no widening", () => Own("Double").CreateDelegate<Func<int, long>>());
        Show("no sign change", () => Own("Double").CreateDelegate<Func<uint, int>>());
        Show("closed over a value", () => Own("Double").CreateDelegate<Func<int>>(1));
        Show("wrong target", () => speak.CreateDelegate<Func<string>>("dog"));
        Show("unbound", () => typeof(Animal).GetMethod("Echo").CreateDelegate<Func<int, string>>(dog));
        Show("null target", () => new Func<string>(((Animal)null).Who));

        Func<string> direct = dog.Speak, bound = speak.CreateDelegate<Func<string>>(dog);
        Console.WriteLine($"{direct == bound} {direct.GetHashCode() == bound.GetHashCode()} {direct == new Dog().Speak} {open.Equals(speak.CreateDelegate<Func<Animal, string>>())}");
        Console.WriteLine($"{new Func<string>(Box<Uri>.Static) == Box<string>.Static} {new Func<string>(Box<Uri>.Static) == Box<Uri>.Static}");
        Func<string> several = direct + (Func<string>)"x".Twice + bound;
        Console.WriteLine($"{several.GetInvocationList().Length} {(several - bound)()} {several.Method.Name} {several.DynamicInvoke()}");
    }
}
