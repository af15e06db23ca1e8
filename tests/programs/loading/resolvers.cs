// What a plug-in sees when its host cannot supply a dependency.
// reference: loading/Contracts.cs
// resource: loading/Plugin.cs
using System.Reflection;
using System.Runtime.Loader;

foreach (Exception cause in new Exception[] { null, new FormatException("no"), new FileNotFoundException("gone"), new BadImageFormatException("bad") })
{
    Assembly assembly = new Context(cause).LoadFromStream(typeof(Context).Assembly.GetManifestResourceStream("loading/Plugin.dll"));
    Try("call", () => ((IGreeter)assembly.CreateInstance("Greeter")).Greet("you"));
    Try("type", () => assembly.GetType("Derived", throwOnError: true));
    Try("quietly", () => assembly.GetType("Derived"));
    Try("all", () => assembly.GetTypes());
    Try("exported", () => assembly.GetExportedTypes());
}

static string Describe(Exception e) => e is null ? "-" : $"{e.GetType().Name} {e.HResult:x} ({Describe(e.InnerException)})";

static void Try(string label, Func<object> work)
{
    try { Console.WriteLine($"{label}: {work()}"); }
    catch (ReflectionTypeLoadException e) { Console.WriteLine($"{label}: {e.Types.Count(t => t is null)} {Describe(e.LoaderExceptions[0])}"); }
    catch (Exception e) { Console.WriteLine($"{label}: {Describe(e)}"); }
}

class Context(Exception cause) : AssemblyLoadContext(isCollectible: true)
{
    protected override Assembly Load(AssemblyName name) => name.Name == "Helper" && cause is not null ? throw cause : null;
}
