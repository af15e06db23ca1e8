// Assemblies and modules: names, resources, types by name, and loading by name with its events.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Outer.Space { public class Émile { public class Nested<T> { } class Private { } } }

class Context() : AssemblyLoadContext("custom")
{
    protected override Assembly Load(AssemblyName name) { Console.WriteLine($"Load {name}"); return null; }
}

static class Program
{
    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action() ?? "null"}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message} {(e as FileNotFoundException)?.FileName}"); }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static string Caller() => Assembly.GetCallingAssembly().GetName().Name;

    static void Describe(Assembly assembly)
    {
        AssemblyName name = assembly.GetName();
        Console.WriteLine($"{assembly} | {name} | {name.Flags} {name.GetPublicKey()?.Length} '{name.CultureName}' {assembly.IsDynamic} {assembly.IsCollectible}");
        Console.WriteLine($"{Path.GetFileName(assembly.Location)} {assembly.ManifestModule.ScopeName} {assembly.ManifestModule.Name} {assembly.ManifestModule.MDStreamVersion} {assembly.GetModules().Length}");
        if (assembly.IsDynamic) return;
        assembly.ManifestModule.GetPEKind(out PortableExecutableKinds kind, out ImageFileMachine machine);
        Console.WriteLine($"{assembly.ImageRuntimeVersion} {kind} {machine} {assembly.EntryPoint} {assembly.ManifestModule.ModuleVersionId != Guid.Empty} {AssemblyLoadContext.GetLoadContext(assembly).Name}");
        Console.WriteLine(string.Join("; ", assembly.GetReferencedAssemblies().Take(3)) + " " + string.Join("; ", assembly.GetManifestResourceNames()));
    }

    static void Main()
    {
        Assembly self = Assembly.GetExecutingAssembly(), core = typeof(object).Assembly;
        Console.WriteLine($"{self == Assembly.GetEntryAssembly()} {Caller()} {typeof(Program).GetMethod("Caller").Invoke(null, null)} {new Lazy<string>(Caller).Value}");
        Describe(self);
        Describe(core);
        Describe(Assembly.Load("system.linq"));
        Describe(AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Made, Version=1.2"), AssemblyBuilderAccess.Run));
        Console.WriteLine(string.Join(", ", self.GetTypes().Where(t => !t.Name.Contains('<'))) + " | " + string.Join(", ", self.GetExportedTypes()));
        Console.WriteLine($"{self.GetModule(self.ManifestModule.ScopeName) == self.ManifestModule} {self.GetModule("none") == null}");
        Console.WriteLine(string.Join(", ", Assembly.Load("System.Buffers").GetForwardedTypes()));
        Assembly[] loaded = AppDomain.CurrentDomain.GetAssemblies();
        Console.WriteLine($"{loaded[0] == core} {loaded.Contains(self)} {loaded.Any(a => a.GetName().Name == "Made")} {loaded.Any(a => a.GetName().Name == "System.Net.Mail")}");

        const string resource = "System.Private.CoreLib.Strings.resources";
        Try("resource", () => core.GetManifestResourceStream(resource).ReadByte());
        Try("resource info", () => core.GetManifestResourceInfo(resource).ResourceLocation);
        Try("no resource", () => self.GetManifestResourceStream("none"));
        Try("no resource info", () => self.GetManifestResourceInfo("none"));
        Try("empty resource name", () => self.GetManifestResourceStream(""));
        Try("null resource name", () => self.GetManifestResourceStream(null));
        AppDomain.CurrentDomain.ResourceResolve += (_, e) => core;
        Try("offered resource", () => self.GetManifestResourceInfo(resource).ReferencedAssembly);
        Try("satellite", () => self.GetSatelliteAssembly(new("fr")));

        foreach (string name in new[]
        {
            "System.Int32[,]*&", "Outer.Space.Émile+Nested`1[[System.Uri, System]]", "Outer.Space.Émile+Private", "outer.space.émile+PRIVATE", "system.uri, System",
            "System.Environment+SpecialFolder, System.Runtime", "Private", "Program+None", "X, Missing", "System.Nullable`1[System.String]",
        })
        {
            Try(name, () => Type.GetType(name, true));
            Try("  ignoring case", () => Type.GetType(name, false, true));
        }

        foreach (string name in new[] { "Missing", "Missing, Version=1.2.3.4, Culture=de", "Missing, Version=1.2", "System.Linq, Version=4.0.0.0", "System.Linq, Version=99.0.0.0", "mscorlib" })
            Try(name, () => Assembly.Load(name));
        AppDomain.CurrentDomain.AssemblyLoad += (_, e) => { if (e.LoadedAssembly.GetName().Name == "System.Formats.Tar") Console.WriteLine("loaded"); };
        Assembly.Load("System.Formats.Tar");
        Assembly.Load("System.Formats.Tar");
        AssemblyLoadContext.Default.Resolving += (_, name) => { Console.WriteLine($"Resolving {name}"); return null; };
        AppDomain.CurrentDomain.AssemblyResolve += (_, e) =>
        {
            Console.WriteLine($"AssemblyResolve {e.Name} for {e.RequestingAssembly?.GetName().Name}");
            return e.Name.StartsWith("Alias") ? self : null;
        };
        AppDomain.CurrentDomain.TypeResolve += (_, e) => e.Name == "System.Uri" ? typeof(Uri).Assembly : null;
        Try("alias", () => Type.GetType("Program, Alias"));
        Try("offered type", () => Type.GetType("System.Uri"));
        var context = new Context();
        context.Resolving += (_, name) => { Console.WriteLine($"custom Resolving {name}"); return null; };
        Try("custom", () => context.LoadFromAssemblyName(new AssemblyName("System.Linq")) == typeof(Enumerable).Assembly);
        Try("custom missing", () => context.LoadFromAssemblyName(new AssemblyName("Nowhere")));
    }
}
