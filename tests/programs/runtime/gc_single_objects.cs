// One object at a time, dropped on the thread that then collects: no stale word on a stack may keep it alive.
using System.Runtime.CompilerServices;

static class Program
{
    static readonly List<string> Log = [];
    static object kept;

    class Mortal(string name)
    {
        public object Other;
        ~Mortal() { lock (Log) Log.Add(name); }
    }

    class Critical : System.Runtime.ConstrainedExecution.CriticalFinalizerObject
    {
        ~Critical() { lock (Log) Log.Add("critical"); }
    }

    class Repeater
    {
        int lives = 2;
        ~Repeater() { Log.Add($"lives {lives}"); if (--lives > 0) GC.ReRegisterForFinalize(this); }
    }

    class Faulty
    {
        public Faulty() => throw new InvalidOperationException();
        ~Faulty() => Log.Add("unconstructed");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Make(Func<object> create, bool tracks = false) => new(create(), tracks);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference MakePlain() => new(new object());

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Drop() => new Mortal("dropped");

    [MethodImpl(MethodImplOptions.NoInlining)]
    static object Nest(int depth) => depth == 0 ? new Mortal("deep") : Nest(depth - 1);

    static void Report(string name, WeakReference weak)
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Console.WriteLine($"{name}: {weak.IsAlive} [{string.Join(",", Log)}]");
        Log.Clear();
    }

    static void Main()
    {
        WeakReference weak = MakePlain();
        GC.Collect();
        Console.WriteLine($"plain: {weak.IsAlive}");
        weak = MakePlain();
        GC.Collect(0);
        Console.WriteLine($"young: {weak.IsAlive}");
        weak = MakePlain();
        GC.Collect(2, GCCollectionMode.Forced, true, true);
        Console.WriteLine($"forced: {weak.IsAlive}");
        Drop();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Report("dropped", weak);

        Report("array", Make(() => new byte[100]));
        Report("large", Make(() => new byte[1 << 20]));
        Report("string", Make(() => new string('x', 10)));
        Report("list", Make(() => Enumerable.Range(0, 100).Select(i => i.ToString()).ToList()));
        Report("deep", Make(() => Nest(20)));
        Report("locked once", Make(() => { object gate = new(); lock (gate) return gate; }));
        Report("critical last", Make(() => new Mortal("ordinary") { Other = new Critical() }));
        Report("thrown", Make(() => { try { throw new Exception(); } catch (Exception e) { return e; } }));
        Report("unconstructed", Make(() => { try { return new Faulty(); } catch (InvalidOperationException) { return null; } }));
        Report("restored", Make(() => { var m = new Mortal("restored"); GC.SuppressFinalize(m); GC.ReRegisterForFinalize(m); return m; }));
        Report("twice", Make(() => { var m = new Mortal("twice"); GC.ReRegisterForFinalize(m); return m; }));
        Report("ended thread", Make(() => { var t = new Thread(() => { }); t.Start(); t.Join(); Thread.Sleep(100); return t; }));

        weak = Make(() => new Repeater(), tracks: true);
        for (int i = 0; i < 3; i++)
            Report("repeater", weak);
        weak = Make(() => kept = new Mortal("kept"));
        Report("rooted", weak);
        kept = null;
        Report("unrooted", weak);
    }
}
