// A collectible context stays for as long as anything of its assemblies is in use, and no longer.
// stress: always
// reference: loading/Contracts.cs
// resource: loading/Plugin.cs loading/1/Helper.cs
using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

static class Program
{
    static object held;

    static void Main()
    {
        Check("nothing", _ => null, _ => "");
        Check("an object", a => a.CreateInstance("State"), o => o.ToString());
        Check("a type", a => a.GetType("State"), t => Activator.CreateInstance((Type)t).ToString());
        Check("an assembly", a => a, a => ((Assembly)a).CreateInstance("State").ToString());
        Check("a method", a => a.GetType("State").GetMethod("Text"), m => (string)((MethodInfo)m).Invoke(null, null));
        Check("a delegate", a => a.GetType("State").GetMethod("Text").CreateDelegate<Func<string>>(), d => ((Func<string>)d)());
        Check("an array", a => Array.CreateInstance(a.GetType("State"), 1), o => o.GetType().Name);
        Check("a list", a => Activator.CreateInstance(typeof(List<>).MakeGenericType(a.GetType("State"))), o => $"{o.GetType().IsCollectible}");
        Check("a dependency", a => a.GetType("Derived").BaseType, t => ((Type)t).Name);
        Check("an expression", a => Expression.Lambda<Func<string>>(Expression.Call(a.GetType("State").GetMethod("Text"))).Compile(), d => ((Func<string>)d)());
        Check("a failed class", a => { try { RuntimeHelpers.RunClassConstructor(a.GetType("Broken").TypeHandle); } catch (TypeInitializationException) { } return null; }, _ => "");
        Running();
        Abandoned();
        WeakReference[] many = [.. Enumerable.Range(0, 50).Select(_ => OnThread(() => Start(_ => null)))];
        Console.WriteLine($"many: {many.Count(Survives)} {AppDomain.CurrentDomain.GetAssemblies().Count(a => a.IsCollectible)} {AssemblyLoadContext.All.Count()}");
    }

    class Context() : AssemblyLoadContext("plug-in", isCollectible: true)
    {
        protected override Assembly Load(AssemblyName name) => name.Name == "Helper" ? Read("loading/1/Helper.dll") : null;
        public Assembly Read(string name) => LoadFromStream(typeof(Program).Assembly.GetManifestResourceStream(name));
    }

    // No stack that has seen the context is left afterwards.
    static T OnThread<T>(Func<T> work)
    {
        T result = default;
        var thread = new Thread(() => result = work());
        thread.Start();
        thread.Join();
        return result;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference Start(Func<Assembly, object> choose)
    {
        var context = new Context();
        Assembly assembly = context.Read("loading/Plugin.dll");
        assembly.CreateInstance("State");
        ((IGreeter)assembly.CreateInstance("Greeter")).Greet("you");
        held = choose(assembly);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    static bool Survives(WeakReference reference)
    {
        for (int i = 0; i < 10 && reference.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
        return reference.IsAlive;
    }

    static void Check(string label, Func<Assembly, object> choose, Func<object, string> use)
    {
        WeakReference reference = OnThread(() => Start(choose));
        Console.Write($"{label}: {Survives(reference)} [{OnThread(() => use(held))}]");
        held = null;
        Console.WriteLine($" {Survives(reference)}");
    }

    static unsafe void Running()
    {
        using Barrier barrier = new(2);
        nint code = 0;
        WeakReference reference = OnThread(() => Start(a => { MethodInfo m = a.GetType("State").GetMethod("Pause"); code = m.MethodHandle.GetFunctionPointer(); return m; }));
        var thread = new Thread(() => Console.WriteLine(((delegate*<Action, string>)code)(() => { barrier.SignalAndWait(); barrier.SignalAndWait(); })));
        thread.Start();
        barrier.SignalAndWait();
        held = null;
        Console.WriteLine($"running: {Survives(reference)}");
        barrier.SignalAndWait();
        thread.Join();
        Console.WriteLine($"returned: {Survives(reference)}");

        // The usual way, on a stack that stays, and with a thread static of the plug-in's.
        Console.WriteLine($"on this thread: {Survives(Start(_ => null))}");
    }

    static void Abandoned()
    {
        WeakReference reference = OnThread(() =>
        {
            var context = new Context();
            context.Unloading += unloading => Console.WriteLine($"unloading {unloading.Name}");
            try { context.Read("loading/Plugin.dll").GetType("Tools").GetMethod("Fail").Invoke(null, null); }
            catch (TargetInvocationException e) { held = e.InnerException; }
            return new WeakReference(context, trackResurrection: true);
        });
        Console.WriteLine($"in a trace: {Survives(reference)}");
        Console.WriteLine(OnThread(() => ((Exception)held).TargetSite.DeclaringType.Name));
        held = null;
        Console.WriteLine($"abandoned: {Survives(reference)}");
    }
}
