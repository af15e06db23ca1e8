// except: win-x64 'it calls the C library of Unix'
// Environment variables, native libraries, and the order of things at exit.
using System;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;

class Left { public static readonly int Value; static Left() { Program.Meeting.SignalAndWait(); Value = 1 + Right.Value; } }
class Right { public static readonly int Value; static Right() { Program.Meeting.SignalAndWait(); Value = 1 + Left.Value; } }

static unsafe class Program
{
    public static readonly Barrier Meeting = new(2);

    [DllImport("libc")] static extern int abs(int value);
    [DllImport("libc", SetLastError = true)] static extern int close(int file);
    [DllImport("libc")] static extern int no_such_function();
    [DllImport("no_such_library")] static extern int missing();
    [DllImport("alias", EntryPoint = "labs")] static extern long Absolute(long value);

    static void Show(Func<object> action)
    {
        try { Console.WriteLine(action()); }
        catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message.Split('\n')[0]}"); }
    }

    static int Main()
    {
        foreach (string value in new[] { "välue", "", new string('x', 128), new string('y', 500), null })
        {
            Environment.SetEnvironmentVariable("SAMPLE_VARIABLE", value);
            Console.WriteLine($"{Environment.GetEnvironmentVariable("SAMPLE_VARIABLE") == value} {Environment.GetEnvironmentVariables().Contains("SAMPLE_VARIABLE")}");
        }
        Console.WriteLine($"{Environment.GetEnvironmentVariable("") is null} {Environment.GetEnvironmentVariable("PATH=") is null}");

        Show(() => abs(-3));
        Show(() => $"{close(-1)} {Marshal.GetLastPInvokeError()}");
        Show(() => no_such_function());
        Show(() => missing());
        Assembly assembly = typeof(Program).Assembly;
        IntPtr library = NativeLibrary.Load("libc.so.6", assembly, null);
        NativeLibrary.SetDllImportResolver(assembly, (name, _, _) => name == "alias" ? library : IntPtr.Zero);
        Show(() => Absolute(-4));
        Show(() => ((delegate* unmanaged<int, int>)NativeLibrary.GetExport(library, "abs"))(-5));
        Show(() => NativeLibrary.GetExport(library, "no_such_function"));
        Show(() => NativeLibrary.Load("/no/such/library.so"));
        Show(() => NativeLibrary.TryLoad("no_such_library", assembly, null, out _));
        Show(() => Marshal.GetExceptionForHR(unchecked((int)0x80131509)).GetType());

        // Two threads whose class constructors need each other must not wait for ever.
        var other = new Thread(() => GC.KeepAlive(Right.Value));
        other.Start();
        int left = Left.Value;
        other.Join();
        Console.WriteLine(left + Right.Value is 2 or 3);

        AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            Console.WriteLine($"exiting with {Environment.ExitCode} on thread {Environment.CurrentManagedThreadId}");
            Environment.ExitCode = 9;
        };
        new Thread(() => { Thread.Sleep(50); Console.WriteLine("after Main"); }).Start();
        return 8;
    }
}
