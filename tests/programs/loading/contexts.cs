// Plug-ins from files and bytes: the order of resolvers, two versions side by side, and what goes wrong.
// reference: loading/Contracts.cs loading/2/Helper.cs
// resource: loading/Plugin.cs loading/1/Helper.cs loading/2/Helper.cs
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

static class Program
{
    static readonly string folder = Directory.CreateTempSubdirectory().FullName;
    static readonly byte[] plugin = Resource("loading/Plugin.dll");
    static readonly byte[] first = Resource("loading/1/Helper.dll"), second = Resource("loading/2/Helper.dll");

    static void Main()
    {
        AppDomain.CurrentDomain.AssemblyLoad += (_, e) => Note($"loaded {e.LoadedAssembly.FullName}");
        foreach (Action part in (Action[])[SharedLibrary, Order, SideBySide, Files, Failures, Dependencies, Racing, OwnReference])
        {
            Console.WriteLine($"== {part.Method.Name}");
            part();
        }
        Directory.Delete(folder, true);
    }

    static byte[] Resource(string name)
    {
        using Stream stream = typeof(Program).Assembly.GetManifestResourceStream(name);
        return new BinaryReader(stream).ReadBytes((int)stream.Length);
    }

    static string Write(string name, byte[] bytes)
    {
        string path = Path.Combine(folder, name);
        Directory.CreateDirectory(Path.GetDirectoryName(path));
        File.WriteAllBytes(path, bytes);
        return path;
    }

    static bool isQuiet;

    static void Note(string text)
    {
        if (!isQuiet && (text.Contains("Helper") || text.Contains("Plugin") || text.Contains("Absent")))
            Console.WriteLine($"  {text}");
    }

    static void Show(string label, Func<object> action)
    {
        string text;
        try { text = $"{action()}"; }
        catch (Exception e)
        {
            string name = (e as FileNotFoundException)?.FileName ?? (e as FileLoadException)?.FileName ?? (e as BadImageFormatException)?.FileName;
            text = $"{e.GetType().Name} {e.HResult:x} [{name}] {e.Message.ReplaceLineEndings("|")} <{e.InnerException?.GetType().Name}>";
        }
        Console.WriteLine($"{label}: {text.Replace(folder, "")}");
    }

    static Assembly Load(this AssemblyLoadContext context, byte[] bytes) => context.LoadFromStream(new MemoryStream(bytes));
    static string Greet(Assembly assembly) => ((IGreeter)assembly.CreateInstance("Greeter")).Greet("you");
    static string Tool(Assembly assembly, string name) => assembly.GetType("Tools").GetMethod(name).CreateDelegate<Func<string>>()();

    class Context(string name, Func<AssemblyLoadContext, Assembly> loadHelper) : AssemblyLoadContext(name)
    {
        protected override Assembly Load(AssemblyName wanted)
        {
            Note($"{Name}.Load {wanted}");
            return wanted.Name == "Helper" ? loadHelper(this) : null;
        }

        protected override nint LoadUnmanagedDll(string library) =>
            library == "imaginary" && Name == "old" ? NativeLibrary.Load("libc.so.6") : 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void SharedLibrary() => Console.WriteLine($"{Journal.Lines.Count} {new Square().Describe()}");

    static void Order()
    {
        var context = new Context("asking", _ => null);
        Func<AssemblyLoadContext, AssemblyName, Assembly> resolving = (asked, name) => { Note($"{asked.Name}.Resolving {name}"); return null; };
        Assembly offered = null;
        ResolveEventHandler resolve = (_, e) => { Note($"AssemblyResolve {e.Name} for {e.RequestingAssembly?.GetName().Name}"); return offered; };
        context.Resolving += resolving;
        AssemblyLoadContext.Default.Resolving += resolving;
        AppDomain.CurrentDomain.AssemblyResolve += resolve;
        Show("by name", () => context.LoadFromAssemblyName(new("Absent")));
        Show("default", () => Assembly.Load("Absent, Version=1.2"));
        Show("satellite", () => context.LoadFromAssemblyName(new("Absent, Culture=fr")));
        Show("quietly", () => Type.GetType("A, Absent") is null);
        Assembly assembly = context.Load(plugin);
        Show("reference", () => Greet(assembly));
        offered = Assembly.Load(first);
        assembly = new Context("offered", _ => null).Load(plugin);
        Show("offered", () => Greet(assembly) + assembly.GetType("Derived").BaseType.Assembly.Equals(offered));
        Show("another name", () => context.LoadFromAssemblyName(new("Absent2")));
        Show("again", () => context.LoadFromAssemblyName(new("Absent2")));
        for (int i = 0; i < 2; i++)
            Show("its own name", () => context.LoadFromAssemblyName(new("Helper")));
        AssemblyLoadContext.Default.Resolving -= resolving;
        AppDomain.CurrentDomain.AssemblyResolve -= resolve;
    }

    static void SideBySide()
    {
        // This resolver waits for another thread, which has types of its own to load.
        Context old = new("old", c => Task.Factory.StartNew(() => c.Load(first), TaskCreationOptions.LongRunning).Result);
        Context recent = new("recent", c => c.Load(second));
        Assembly a = old.LoadFromStream(new MemoryStream(plugin), new MemoryStream(Resource("loading/Plugin.pdb"))), b = recent.Load(plugin);
        Show("greetings", () => $"{Greet(a)}, {Greet(a)}, {Greet(b)}; {string.Join(", ", Journal.Lines.Distinct())}");
        Show("held", () => string.Join("; ", recent.Assemblies.Select(each => each.FullName)));
        Show("by name", () => Tool(a, "ByName") + Tool(b, "ByName"));
        using (recent.EnterContextualReflection())
            Show("contextual", () => Assembly.Load("Helper").GetName().Version);
        foreach (Square shape in (Square[])[new Square(), (Square)a.CreateInstance("Circle"), (Square)b.CreateInstance("Circle")])
            Console.WriteLine($"{shape.Describe()} {shape.Echo(5)} {shape.Echo("x")}");
        Show("generic parent", () => $"{a.CreateInstance("Readings")} {b.CreateInstance("Readings")}");
        Show("framework", () => Tool(a, "Framework"));
        Show("native", () => Tool(a, "Native"));
        recent.ResolvingUnmanagedDll += (asking, _) => asking == b ? NativeLibrary.Load("libc.so.6") : 0;
        Show("native by event", () => Tool(b, "Native"));
        Show("names", () => $"[{a.Location}] {a.IsDynamic} {a.ManifestModule.Name} {a.ManifestModule.FullyQualifiedName} {a.ManifestModule.ScopeName}");
        foreach (Assembly each in (Assembly[])[a, b])
            try { Tool(each, "Fail"); }
            catch (InvalidOperationException e) { Console.WriteLine($"line {new System.Diagnostics.StackTrace(e, true).GetFrame(0).GetFileLineNumber()}"); }
        Show("same bytes", () => old.Load(first) == old.LoadFromAssemblyName(new("Helper")));
        Show("other bytes", () => old.Load(second));
        Show("too old", () => old.LoadFromAssemblyName(new("Plugin, Version=9.0")));
        var own = new AssemblyLoadContext("own");
        Assembly twin = own.LoadFromAssemblyPath(typeof(Shape).Assembly.Location);
        Show("twin", () => $"{twin.GetType("Square") == typeof(Square)} {twin.CreateInstance("Square") is Shape}");
        Show("program's own", () => Assembly.LoadFrom(typeof(Shape).Assembly.Location) == typeof(Shape).Assembly);
    }

    static void Files()
    {
        string path = Write("files/Plugin.dll", plugin);
        Write("files/Helper.dll", first);
        Assembly file = Assembly.LoadFile(path);
        Show("LoadFile", () => $"{file.Location} {file == Assembly.LoadFile(path)} {file.ManifestModule.Name} {AssemblyName.GetAssemblyName(path)}");
        Show("its dependency", () => Greet(file));
        Show("its types", () => file.GetTypes());
        var context = new AssemblyLoadContext("files");
        context.Resolving += (c, name) => c.LoadFromAssemblyPath(Path.Combine(folder, "files", name.Name + ".dll"));
        Show("by event", () => Greet(context.LoadFromAssemblyPath(path)));
        Show("missing file", () => context.LoadFromAssemblyName(new("Absent")));
    }

    static void Failures()
    {
        var context = new AssemblyLoadContext("failures");
        Show("no file", () => context.LoadFromAssemblyPath(folder + "/none.dll"));
        Show("a folder", () => context.LoadFromAssemblyPath(folder));
        Show("text file", () => context.LoadFromAssemblyPath(Write("text.dll", "text"u8.ToArray())));
        Show("empty file", () => context.LoadFromAssemblyPath(Write("empty.dll", [])));
        Show("cut bytes", () => context.Load(plugin[..600]));
        foreach (Exception e in (Exception[])[new(), new ArgumentException(), new NullReferenceException(), new FileNotFoundException(), new BadImageFormatException()])
            Show(e.GetType().Name, () => new Context("throwing", _ => throw e).LoadFromAssemblyName(new("Helper")));
        Show("wrong name", () => new Context("wrong", c => c.Load(plugin)).LoadFromAssemblyName(new("Helper")));
        Show("older", () => new Context("older", c => c.Load(first)).LoadFromAssemblyName(new("Helper, Version=2.0.0.0")));
        Show("collectible", () => new Context("lasting", _ => new AssemblyLoadContext("brief", true).Load(first)).LoadFromAssemblyName(new("Helper")));
        try { Greet(new Context("throwing", _ => throw new InvalidOperationException()).Load(plugin)); }
        catch (FileLoadException e) { Console.WriteLine($"for a reference: {e.FileName} {e.Message}"); }
    }

    static void Dependencies()
    {
        string path = Write("deps/Plugin.dll", plugin);
        foreach (string name in (string[])["Helper.dll", "Unlisted.dll", "fr/Plugin.resources.dll", "runtimes/unix/lib/Helper.dll", "runtimes/linux-x64/native/libgood.so", "runtimes/win/native/libbad.so", "liblocal.so"])
            Write("deps/" + name, first);
        void Ask()
        {
            var resolver = new AssemblyDependencyResolver(path);
            foreach (string name in (string[])["Plugin", "helper", "Unlisted", "Gone", "System.Runtime", "Plugin.resources, Culture=fr"])
                Show(name, () => resolver.ResolveAssemblyToPath(new(name)));
            foreach (string name in (string[])["good", "bad", "local"])
                Show(name, () => resolver.ResolveUnmanagedDllToPath(name));
        }
        Ask();
        Write("deps/Plugin.deps.json", """
            { "runtimeTarget": { "name": "net" }, "targets": { "net": {
              "Plugin/1.0": { "runtime": { "Plugin.dll": {} }, "resources": { "fr/Plugin.resources.dll": { "locale": "fr" } } },
              "Helper/1.0": { "runtime": { "lib/net8.0/Helper.dll": {} }, "runtimeTargets": {
                "runtimes/unix/lib/Helper.dll": { "rid": "unix", "assetType": "runtime" },
                "runtimes/win/native/libbad.so": { "rid": "win", "assetType": "native" },
                "runtimes/linux-x64/native/libgood.so": { "rid": "linux-x64", "assetType": "native" } } },
              "Gone/1.0": { "runtime": { "lib/Gone.dll": {} } } } },
              "libraries": { "Plugin/1.0": { "type": "project", "serviceable": false, "sha512": "" },
                "Helper/1.0": { "type": "package", "serviceable": true, "sha512": "" },
                "Gone/1.0": { "type": "package", "serviceable": true, "sha512": "" } } }
            """u8.ToArray());
        Ask();
        Show("no component", () => new AssemblyDependencyResolver(folder + "/none.dll"));
        Write("deps/Plugin.deps.json", "{"u8.ToArray());
        try { _ = new AssemblyDependencyResolver(path); }
        catch (InvalidOperationException e) { Console.WriteLine(e.Message.Replace(folder, "").Split("Detailed")[0]); }
        Console.WriteLine(((string)AppContext.GetData("APP_CONTEXT_DEPS_FILES")).Split(';')[0] == AppContext.BaseDirectory + "contexts.deps.json");
    }

    static void Racing()
    {
        isQuiet = true;
        for (int round = 0; round < 10; round++)
        {
            Assembly assembly = new Context("racing", c => c.Load(first)).Load(plugin);
            Task<string>[] tasks = [.. Enumerable.Range(0, 4).Select(_ => Task.Run(() => assembly.CreateInstance("Readings").ToString()))];
            Console.Write(string.Concat(tasks.Select(task => task.Result)));
        }
        Console.WriteLine();
        isQuiet = false;
    }

    // The program itself refers to Helper, which is not among its files.
    static void OwnReference()
    {
        Write("from/Helper.dll", second);
        Show("LoadFrom", () => Greet(Assembly.LoadFrom(Write("from/Plugin.dll", plugin))));
        Show("by name", () => Assembly.Load("Plugin").Location);
        Show("own", UseHelper);
    }

    class Extension : Helper { public override string ToString() => Read().Unit; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static string UseHelper() => $"{Helper.Read().Amount} {new Extension()}";
}
