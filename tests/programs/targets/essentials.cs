// env: DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
// One short run through all that each target does in its own way: the write barrier, collection, unwinding, stopping
// threads, native calls, and calls between compiled and interpreted code.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

Barrier();
Unwinding();
Threads();
Interop.Run();
Engines();
return 42;

static void Barrier()
{
    var old = new Node[500];
    var pairs = new (string Name, Node Node)[old.Length];
    for (int i = 0; i < old.Length; i++)
        old[i] = new Node(i);
    GC.Collect();
    GC.Collect();
    WeakReference[] lost = Lose();
    for (int round = 0; round < 6; round++)
    {
        for (int i = 0; i < old.Length; i++)
        {
            old[i].Next = new Node(i + round);
            pairs[i] = (i.ToString(), new Node(round));
            Interlocked.Exchange(ref old[i].Other, new Node(-i));
        }
        GC.Collect(0);
        for (int i = 0; i < old.Length; i++)
            Node.Latest = new Node(int.MaxValue);
    }
    long sum = 0;
    for (int i = 0; i < old.Length; i++)
        sum += old[i].Next.Value * 3 + old[i].Other.Value + pairs[i].Node.Value + pairs[i].Name.Length;
    Console.WriteLine($"barrier: {sum} {lost.Count(reference => !reference.IsAlive) > lost.Length / 2}");
}

[MethodImpl(MethodImplOptions.NoInlining)]
static WeakReference[] Lose() => [.. Enumerable.Range(0, 20).Select(i => new WeakReference(new Node(i)))];

// The locals outnumber the registers that a call preserves, of both kinds, and the callees use those too.
static void Unwinding()
{
    long a = Id(1L), b = Id(2L), c = Id(3L), d = Id(4L), e = Id(5L), f = Id(6L), g = Id(7L), h = Id(8L), i = Id(9L), j = Id(10L);
    double p = Id(.5), q = Id(1.5), r = Id(2.5), s = Id(3.5), t = Id(4.5), u = Id(5.5), v = Id(6.5), w = Id(7.5);
    var log = new List<string>();
    for (int depth = 0; depth < 3; depth++)
    {
        try { Fall(depth, log); }
        catch (InvalidOperationException error) when (Note(log, "filter"))
        {
            log.Add($"{error.Message} {error.StackTrace.Contains("Fall")}");
        }
        (a, b, c, d, e, f, g, h, i, j) = (b, c, d, e, f, g, h, i, j, a * 11);
        (p, q, r, s, t, u, v, w) = (q, r, s, t, u, v, w, p * 3);
    }
    try { log.Add($"{Id<Node>(null).Value}"); } catch (NullReferenceException) { log.Add("null"); }
    try { log.Add($"{1 / Id(0)}"); } catch (DivideByZeroException) { log.Add("zero"); }
    Console.WriteLine($"unwinding: {string.Join(',', log)} {a} {b} {c} {d} {e} {f} {g} {h} {i} {j} {p} {q} {r} {s} {t} {u} {v} {w}");
}

[MethodImpl(MethodImplOptions.NoInlining)]
static double Fall(int depth, List<string> log)
{
    double p = Id(100.0), q = Id(200.0), r = Id(300.0);
    long a = Id(100L), b = Id(200L), c = Id(300L);
    Span<byte> room = stackalloc byte[Id(5000)];
    try { return (depth == 0 ? throw new InvalidOperationException("fell") : Fall(depth - 1, log)) + p + q + r + a + b + c; }
    finally { log.Add($"{depth + room[4999]}"); }
}

static bool Note(List<string> log, string text)
{
    log.Add(text);
    return true;
}

// One thread only spins, so a collection must stop it wherever it is.
static void Threads()
{
    object gate = new();
    long locked = 0, atomic = 0;
    bool isDone = false;
    var spinner = new Thread(() =>
    {
        var own = new Node(77);
        while (!Volatile.Read(ref isDone)) { }
        Interlocked.Add(ref atomic, own.Value);
    });
    spinner.Start();
    Thread[] workers = [Start(1), Start(2), Start(3)];
    foreach (Thread worker in workers)
        worker.Join();
    Volatile.Write(ref isDone, true);
    spinner.Join();
    Console.WriteLine($"threads: {locked} {atomic} {Node.Own} {Task.Run(() => Node.Own + 1).Result}");

    Thread Start(int number)
    {
        var thread = new Thread(() =>
        {
            Node.Own = number;
            Node list = null;
            for (int i = 0; i < 2000; i++)
            {
                list = new Node(Node.Own) { Next = list };
                lock (gate) locked++;
                if (i % 1000 == 500) GC.Collect(0);
            }
            for (; list != null; list = list.Next)
                Interlocked.Add(ref atomic, list.Value);
        });
        thread.Start();
        return thread;
    }
}

// The compiler cannot foresee this instantiation, so it is interpreted, between a compiled caller and callee.
static void Engines()
{
    Type argument = typeof(byte);
    for (int i = 0; i < Id(3); i++)
        argument = typeof(KeyValuePair<,>).MakeGenericType(argument, typeof(short));
    var relay = (Relay)Activator.CreateInstance(typeof(Relay<>).MakeGenericType(argument));
    Console.WriteLine($"engines: {relay.Pass(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, new Large(1, 2, 3))}");
    try { relay.Fail(); }
    catch (FormatException error) { Console.WriteLine($"engines: {error.Message}"); }
}

[MethodImpl(MethodImplOptions.NoInlining)]
static T Id<T>(T value) => value;

class Node(int value)
{
    [ThreadStatic] public static int Own;
    public static Node Latest;
    public int Value = value;
    public Node Next, Other;
}

record struct Large(long A, long B, long C);
record struct Floats(float X, float Y, float Z);

class Relay
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public virtual (long, double) Pass(long a, int b, long c, int d, long e, int f, long g, int h, short i, long j, double k,
        float l, double m, float n, double o, float p, double q, float r, float s, double t, Large large)
    {
        GC.Collect(0);
        return (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + large.C,
            k + 2 * l + 3 * m + 4 * n + 5 * o + 6 * p + 7 * q + 8 * r + 9 * s + 10 * t);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public virtual void Fail() => throw new FormatException("through both");
}

class Relay<T> : Relay where T : struct
{
    public override (long, double) Pass(long a, int b, long c, int d, long e, int f, long g, int h, short i, long j, double k,
        float l, double m, float n, double o, float p, double q, float r, float s, double t, Large large)
    {
        var held = new Node(Unsafe.SizeOf<T>());
        (long whole, double part) = base.Pass(j, h, g, f, e, d, c, b, i, a, t, s, q, p, o, n, m, l, r, k, large);
        return (whole + held.Value, part);
    }

    public override void Fail()
    {
        try { base.Fail(); }
        finally { Console.WriteLine($"engines: leaving {default(T)}"); }
    }
}

static unsafe class Interop
{
    [DllImport("libc", EntryPoint = "qsort")] static extern void UnixSort(int* items, nint count, nint size, nint compare);
    [DllImport("ucrtbase", EntryPoint = "qsort")] static extern void WindowsSort(int* items, nint count, nint size, nint compare);

    delegate int Comparer(int* a, int* b);

    [UnmanagedCallersOnly]
    static int Rising(int* a, int* b)
    {
        GC.Collect(0);
        return *a - *b;
    }

    [UnmanagedCallersOnly] static Floats Scale(Floats floats, Large by) => new(floats.X * by.A, floats.Y * by.B, floats.Z * by.C);
    [UnmanagedCallersOnly] static Large Round(Floats floats) => new((long)floats.X, (long)floats.Y, (long)floats.Z);

    static string Sort(nint compare)
    {
        int[] items = [3, 1, 4, 5, 2];
        fixed (int* first = items)
        {
            if (OperatingSystem.IsWindows())
                WindowsSort(first, items.Length, sizeof(int), compare);
            else
                UnixSort(first, items.Length, sizeof(int), compare);
        }
        return string.Concat(items);
    }

    public static void Run()
    {
        Comparer falling = (a, b) => *b - *a;
        Console.WriteLine($"interop: {Sort((nint)(delegate* unmanaged<int*, int*, int>)&Rising)} {Sort(Marshal.GetFunctionPointerForDelegate(falling))}");
        GC.KeepAlive(falling);
        delegate* unmanaged<Floats, Large, Floats> scale = &Scale;
        delegate* unmanaged<Floats, Large> round = &Round;
        Console.WriteLine($"interop: {round(scale(new Floats(1.5f, 2.5f, 3.5f), new Large(2, 4, 6)))}");
    }
}
