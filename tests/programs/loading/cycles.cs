// Code that is made, used and dropped again and again behaves the same each time, also while other threads do so.
// With the arguments KIND COUNT it instead prints how many bytes of the C heap and of objects stay for each cycle.
// stress: always
// reference: loading/Contracts.cs
// resource: loading/Workload.cs loading/1/Helper.cs
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static class Program
{
    static readonly Dictionary<string, Func<int, string>> kinds = new()
    {
        ["plug-in"] = PlugIn,
        ["two-contexts"] = TwoContexts,
        ["assembly"] = EmittedAssembly,
        ["method"] = EmittedMethod,
        ["expression"] = CompiledExpression,
    };

    static void Main(string[] args)
    {
        if (args is [string kind, string count])
        {
            Console.WriteLine(Growth(kinds[kind], int.Parse(count)));
            return;
        }
        foreach ((string name, Func<int, string> cycle) in kinds)
        {
            string first = cycle(0);
            Console.WriteLine($"{name}: {first}");
            int differences = 0;
            Thread[] threads = [.. Enumerable.Range(0, 2).Select(_ => new Thread(() =>
            {
                for (int i = 1; i <= 3; i++)
                {
                    if (cycle(i) != first)
                        Interlocked.Increment(ref differences);
                    GC.Collect();
                }
            }))];
            Array.ForEach(threads, t => t.Start());
            Array.ForEach(threads, t => t.Join());
            Settle();
            Console.WriteLine($"{differences} {cycle(4) == first}");
        }
    }

    class Context() : AssemblyLoadContext(isCollectible: true)
    {
        protected override Assembly Load(AssemblyName name) => name.Name == "Helper" ? Read("loading/1/Helper") : null;

        public Assembly Read(string name) => LoadFromStream(Resource(name + ".dll"), Resource(name + ".pdb"));

        static Stream Resource(string name) => typeof(Program).Assembly.GetManifestResourceStream(name);
    }

    static string PlugIn(int cycle)
    {
        var context = new Context();
        string result = ((IGreeter)context.Read("loading/Workload").CreateInstance("Workload")).Greet("you");
        context.Unload();
        return $"{result} {AppDomain.CurrentDomain.GetAssemblies().Any(a => a.GetName().Name == "Workload")}";
    }

    static readonly Lazy<Type> lasting = new(() => new Context().Read("loading/Workload").GetType("Item"));

    // One instantiation over the types of a context that stays and of one that goes, and casts between them.
    static string TwoContexts(int cycle)
    {
        Type older = lasting.Value;
        var context = new Context();
        Assembly assembly = context.Read("loading/Workload");
        var map = (System.Collections.IDictionary)Activator.CreateInstance(typeof(Dictionary<,>).MakeGenericType(assembly.GetType("Pair"), older));
        map.Add(Activator.CreateInstance(assembly.GetType("Pair"), 1, "one"), null);
        context.Unload();
        return $"{map.Count} {assembly.GetType("IPriced").IsAssignableFrom(older)} {older.IsAssignableFrom(assembly.GetType("Item"))}";
    }

    static string EmittedAssembly(int cycle)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new($"Made{cycle}"), AssemblyBuilderAccess.RunAndCollect);
        TypeBuilder type = assembly.DefineDynamicModule("Made").DefineType("Greeter", TypeAttributes.Public, null, [typeof(IGreeter)]);
        FieldBuilder field = type.DefineField("latest", typeof(string), FieldAttributes.Static);
        ILGenerator il = type.DefineMethod("Greet", MethodAttributes.Public | MethodAttributes.Virtual, typeof(string), [typeof(string)]).GetILGenerator();
        il.Emit(OpCodes.Ldstr, $"hello {cycle}");
        il.Emit(OpCodes.Stsfld, field);
        il.Emit(OpCodes.Ldsfld, field);
        il.Emit(OpCodes.Ret);
        Type made = type.CreateType();
        var list = (System.Collections.IList)Activator.CreateInstance(typeof(List<>).MakeGenericType(made));
        list.Add(Activator.CreateInstance(made));
        return $"{((IGreeter)list[0]).Greet("") == $"hello {cycle}"}";
    }

    // One dynamic method that calls another, which only it keeps, and which throws.
    static string EmittedMethod(int cycle)
    {
        DynamicMethod inner = new("Inner", null, null), outer = new("Outer", typeof(Exception), null);
        ILGenerator il = inner.GetILGenerator();
        il.Emit(OpCodes.Ldstr, $"fault {cycle}");
        il.Emit(OpCodes.Newobj, typeof(Exception).GetConstructor([typeof(string)]));
        il.Emit(OpCodes.Throw);
        il = outer.GetILGenerator();
        LocalBuilder caught = il.DeclareLocal(typeof(Exception));
        il.BeginExceptionBlock();
        il.Emit(OpCodes.Call, inner);
        il.BeginCatchBlock(typeof(Exception));
        il.Emit(OpCodes.Stloc, caught);
        il.EndExceptionBlock();
        il.Emit(OpCodes.Ldloc, caught);
        il.Emit(OpCodes.Ret);
        Exception fault = outer.CreateDelegate<Func<Exception>>()();
        (inner, outer, il, caught) = (null, null, null, null);
        if (cycle is > 0 and < 4)
            Settle();
        return $"{fault.Message == $"fault {cycle}"} {fault.TargetSite.Name}";
    }

    static string CompiledExpression(int cycle)
    {
        ParameterExpression text = Expression.Parameter(typeof(string));
        return $"{Expression.Lambda<Func<string, bool>>(Expression.Equal(text, Expression.Constant($"n{cycle}")), text).Compile()($"n{cycle}")}";
    }

    static void Settle()
    {
        for (int i = 0; i < 5; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    struct HeapFigures { public long Arena, FreeChunks, FastChunks, Mappings, Mapped, Unused, FastFree, Used, Free, Top; }

    [DllImport("libc")] static extern HeapFigures mallinfo2();

    static long UsedAfter(Func<int, string> cycle, int first, int count)
    {
        for (int i = 0; i < count; i++)
            cycle(first + i);
        Settle();
        HeapFigures figures = mallinfo2();
        return figures.Used + figures.Mapped + GC.GetTotalMemory(false);
    }

    // A leak shows in every stretch. The host's own code, which is translated again as it gets hot, shows only in some.
    static long Growth(Func<int, string> cycle, int count)
    {
        const int Stretches = 25;
        int length = count / Stretches;
        long[] used = new long[Stretches];
        for (int i = 0; i < Stretches; i++)
            used[i] = UsedAfter(cycle, 10 + i * length, length);
        return used.Skip(1).Zip(used, (after, before) => after - before).Order().ElementAt(Stretches / 4) / length;
    }
}
