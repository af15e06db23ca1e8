// A plug-in unloads although the pool's threads, which stay, have run its code.
// resource: loading/Busy.cs
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

foreach (string name in new[] { "Pool", "Awaits", "InParallel", "Throws", "Pattern", "Sorts" })
{
    WeakReference reference = Run(name);
    for (int i = 0; i < 200 && reference.IsAlive; i++)
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Thread.Sleep(i / 4);
    }
    Console.WriteLine(reference.IsAlive ? "stays" : "unloaded");
}

[MethodImpl(MethodImplOptions.NoInlining)]
static WeakReference Run(string name)
{
    AssemblyLoadContext context = new(name, isCollectible: true);
    Type type = context.LoadFromStream(typeof(Program).Assembly.GetManifestResourceStream("loading/Busy.dll")).GetType("Busy");
    Console.Write($"{name}: {type.GetMethod(name).Invoke(null, null)} ");
    context.Unload();
    return new(context, trackResurrection: true);
}
