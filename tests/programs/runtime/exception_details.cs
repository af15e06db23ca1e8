// What exceptions carry: messages that CoreLib asks the runtime for, source lines, and the first-chance event.
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

static class Program
{
    const MethodImplOptions KeepFrame = MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization;

    static class Broken
    {
        public static readonly int Value = Fail();
    }

    class Unprintable : Exception
    {
        public override string ToString() => throw new NotSupportedException();
    }

    [MethodImpl(KeepFrame)]
    public static int Fail() => throw new InvalidOperationException("failed");

    [MethodImpl(KeepFrame)]
    static void Rethrow(int depth)
    {
        try
        {
            if (depth == 0) Fail();
            Rethrow(depth - 1);
        }
        catch (InvalidOperationException) { throw; }
    }

    static string OwnFrames(Exception e) => string.Join(" < ", new StackTrace(e).GetFrames()
        .Select(frame => frame.GetMethod()).Where(method => method.Module == typeof(Program).Module)
        .Select(method => method.Name).Where(name => !name.StartsWith('<')));

    [MethodImpl(KeepFrame)]
    static void Show(string label, Action action)
    {
        try { action(); }
        catch (Exception e)
        {
            Console.WriteLine($"{label}: {e.GetType().Name} {e.HResult:X8} {e.Message} [{OwnFrames(e)}]");
            if (e.InnerException is { } inner)
                Console.WriteLine($"  inner: {inner.Message} [{OwnFrames(inner)}]");
        }
    }

    static void Main()
    {
        Console.WriteLine(new OutOfMemoryException().Message);
        Console.WriteLine(new ThreadInterruptedException().Message);
        Console.WriteLine(new FileNotFoundException(null, "a.dll").Message);
        Console.WriteLine(new FileLoadException(null, "a.dll").Message);
        Console.WriteLine(new BadImageFormatException(null, "a.dll").Message);

        long huge = int.MaxValue;
        Show("rethrow", () => Rethrow(2));
        Show("null", () => throw null);
        Show("too large", () => _ = new long[huge]);
        Show("negative", () => _ = new long[-huge]);
        Show("class constructor", () => _ = Broken.Value);
        Show("invoke", () => typeof(Program).GetMethod(nameof(Fail)).Invoke(null, null));
        Show("invoke unwrapped",
             () => typeof(Program).GetMethod(nameof(Fail)).Invoke(null, BindingFlags.DoNotWrapExceptions, null, null, null));

        AppDomain.CurrentDomain.FirstChanceException += (sender, e) =>
            Console.WriteLine($"first chance: {sender == AppDomain.CurrentDomain} {e.Exception.GetType().Name} [{OwnFrames(e.Exception)}]");
        Show("observed", () => Rethrow(0));

        AppDomain.CurrentDomain.UnhandledException += (_, _) => Console.WriteLine("unhandled");
        var thread = new Thread(() =>
        {
            try { throw new Unprintable(); }
            finally { Console.WriteLine("finally"); }
        });
        thread.Start();
        thread.Join();
    }
}
