// Environment.Exit from another thread ends the process past running threads and finally blocks, and runs ProcessExit once.
using System;
using System.Diagnostics;
using System.Runtime.Loader;
using System.Threading;

static class Program
{
    static int Main(string[] arguments)
    {
        Console.WriteLine($"{arguments.Length} {Environment.GetCommandLineArgs().Length} {AppContext.BaseDirectory.EndsWith('/')}");
        Console.WriteLine($"{Debugger.IsAttached} {Debugger.IsLogging()} {Environment.ProcessorCount > 0}");
        AssemblyLoadContext.Default.Unloading += _ => Console.WriteLine("unloading");
        AppDomain.CurrentDomain.ProcessExit += (_, _) => Console.WriteLine("exiting with " + Environment.ExitCode);
        new Thread(() =>
        {
            try { Environment.Exit(7); }
            finally { Console.WriteLine("finally"); }
        }).Start();
        Thread.Sleep(Timeout.Infinite);
        return 1;
    }
}
