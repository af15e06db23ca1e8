// Hot indirect calls that mostly go to one or two targets, and now and then to others that look much the same.
// With a profile, each site tests for its usual targets.
using System.Collections;
using System.Runtime.CompilerServices;

const int Turns = 6000;

static T Pick<T>(int turn, T usual, T second, params T[] rare) =>
    turn % 100 == 99 ? rare[turn / 100 % rare.Length] : turn % 3 == 0 ? second : usual;

static void Report(string title, Func<int, long> step)
{
    long sum = 0, failures = 0;
    for (int turn = 0; turn < Turns; turn++)
    {
        try { sum = sum * 31 + step(turn); }
        catch (Exception e) when (e is NullReferenceException or InvalidOperationException) { failures++; }
    }
    Console.WriteLine($"{title}: {sum} {failures}");
}

Report("classes", turn => Pick<Animal>(turn, new Dog(), new Animal(), new Puppy(), new Hider(), new Thrower(), null).Legs(turn));
Report("boxes", turn => Pick<IMeasure>(turn, new Pair(turn, 2), new Defaulted(), new Pair<string>("abc"), new Dog()).Measure());
Report("generic methods", turn => Pick<Animal>(turn, new Dog(), new Animal(), new Puppy()).Name<string>().Length);
Report("arrays", turn => Pick<IList<object>>(turn, new string[3], new List<object> { 1 }, new object[7], new Uri[9]).Count);
Report("enumerators", turn =>
{
    long count = 0;
    foreach (object item in Pick<IEnumerable>(turn, new List<int> { 1, 2 }, "abc", new int[4], new Queue()))
        count += item.GetHashCode();
    return count;
});

var counter = new Counter();
Func<int, int> both = counter.Add;
both += Functions.Twice;
var boundToNull = (Func<int, int>)Delegate.CreateDelegate(typeof(Func<int, int>), null, typeof(Counter).GetMethod("Add"));
Report("static methods", turn => Pick<Func<int, int>>(turn, Functions.Twice, Functions.Size<string>, Functions.Size<Uri>, both, counter.Add)(turn));
Report("instance methods", turn => Pick<Func<int, int>>(turn, counter.Add, new Pair(3, 4).Scale, boundToNull, both, new Dog().Legs)(turn));
Report("extension methods", turn => Pick<Func<int, int>>(turn, "abc".Repeat, ((string)null).Repeat, Functions.Twice)(turn));
Report("shared targets", turn => Pick<Func<int, int>>(turn, new Holder<string>().Size, new Holder<Uri>().Size, new Holder<Version>().Size)(turn));
var openLegs = (Func<Animal, int, int>)Delegate.CreateDelegate(typeof(Func<Animal, int, int>), typeof(Animal).GetMethod("Legs"));
Report("open delegates", turn => openLegs(Pick<Animal>(turn, new Dog(), new Dog(), new Animal(), null), turn));

// One body serves all of these, so its sites see the receivers of every instantiation.
Report("shared code", turn =>
    Functions.Weigh(new StringScale(), "abcd") + Functions.Weigh<Uri>(new AnyScale(), null) * 3 +
    Functions.Weigh<string>(new AnyScale(), "") * 5 + Functions.Weigh<string>(new TwoScales(), "") * 7 +
    Functions.Weigh<Version>(new TwoScales(), null) * 11);
Report("two instantiations", turn =>
    turn % 2 == 0 ? Functions.WeighAgain<string>(new TwoScales(), "") : Functions.WeighAgain<Version>(new TwoScales(), null));

class Animal
{
    public virtual int Legs(int turn) => turn & 1;
    public virtual string Name<T>() => typeof(T).Name;
}

class Dog : Animal, IMeasure
{
    public override int Legs(int turn) => 4 + turn;
    public override string Name<T>() => typeof(T).FullName;
    public long Measure() => 70;
}

class Puppy : Dog
{
    public override int Legs(int turn) => base.Legs(turn) * 2;
    public override string Name<T>() => "puppy";
}

class Hider : Dog
{
    public new virtual int Legs(int turn) => -1;
}

class Thrower : Animal
{
    public override int Legs(int turn) => throw new InvalidOperationException();
}

interface IMeasure
{
    long Measure() => 5;
}

class Defaulted : IMeasure;

struct Pair(int a, int b) : IMeasure
{
    public long Measure() => a * b;
    public int Scale(int n) => n * a + b;
}

struct Pair<T>(T value) : IMeasure
{
    public long Measure() => value.ToString().Length + typeof(T).Name.Length;
}

class Counter
{
    int total;
    public int Add(int n) => total += n;
}

class Holder<T>
{
    public int Size(int n) => n + typeof(T).Name.Length;
}

interface IScale<in T>
{
    int Weigh(T item);
}

class StringScale : IScale<string>
{
    public int Weigh(string item) => item.Length;
}

class AnyScale : IScale<object>
{
    public int Weigh(object item) => item is string ? 10 : 20;
}

class TwoScales : IScale<string>, IScale<Version>
{
    public int Weigh(string item) => 100;
    public int Weigh(Version item) => 200;
}

static class Functions
{
    public static int Twice(int n) => n * 2;
    public static int Size<T>(int n) => n + typeof(T).Name.Length;
    public static int Repeat(this string text, int n) => (text?.Length ?? -1) * n;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Weigh<T>(IScale<T> scale, T item) => scale.Weigh(item);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int WeighAgain<T>(IScale<T> scale, T item) => scale.Weigh(item);
}
