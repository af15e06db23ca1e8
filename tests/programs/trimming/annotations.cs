// reference: trimming/Shelf.cs
// What annotations and descriptors ask for is still there after trimming. Given an argument, it shows what is not.
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using Shelf;
using static System.Diagnostics.CodeAnalysis.DynamicallyAccessedMemberTypes;

class Program
{
    [DynamicallyAccessedMembers(PublicProperties | PublicParameterlessConstructor)]
    static Type held;

    static object CallFirst([DynamicallyAccessedMembers(PublicMethods)] Type type) => type.GetMethods()[0].Invoke(null, null);
    static object Make<[DynamicallyAccessedMembers(PublicConstructors)] T>() => Activator.CreateInstance(typeof(T));
    static string KindOf<T>() where T : IGreeter => T.Kind;

    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)]
    static extern string Found(ByAccessor owner);

    static void ShowLosses(string name)
    {
        string[] members = ["ByName.Lost", "ByDescriptor.Lost", "ByFeature.Found", "Unused.Found", "Lookups.Shout"];
        Console.WriteLine(members.Count(member => Lookups.Call(member.Split('.')[0], member.Split('.')[1]) != null));
        Console.WriteLine(typeof(Lookups).Assembly.GetTypes().Any(type => type.Name is "" or "Unused"));
        try
        {
            Console.WriteLine(RuntimeHelpers.GetUninitializedObject(Type.GetType(name + typeof(NeverMade).Name + ", Shelf")));
        }
        catch (PlatformNotSupportedException e)
        {
            Console.WriteLine(e.Message);
        }
    }

    static void Main(string[] args)
    {
        if (args.Length > 0)
        {
            ShowLosses(args[0]);
            return;
        }
        Console.WriteLine(CallFirst(args.Length == 0 ? typeof(ByParameter) : null));
        Console.WriteLine(Make<ByGenericArgument>());
        held = typeof(ByField);
        Console.WriteLine(held.GetProperty("Found").GetValue(Activator.CreateInstance(held)));
        Console.WriteLine(Type.GetType("Shelf.ByName, Shelf").GetMethod("Found").Invoke(null, null));
        Console.WriteLine(Type.GetType("System.Version, System.Runtime").GetMethod("Parse", [typeof(string)]).Invoke(null, ["1.2"]));
        Console.WriteLine(Lookups.Depend("ByDependency"));
        Console.WriteLine(Lookups.Call(typeof(ByBase).Name, "Found"));
        Console.WriteLine(Lookups.Call("ByDescriptor", "Found"));
        Console.WriteLine(Lookups.Call("ByPatternOne", "Found"));
        var maker = typeof(Lookups).GetCustomAttribute<MakerAttribute>();
        Console.WriteLine(maker.Make() + ", " + maker.Label);
        Console.WriteLine(Found(null));
        Console.WriteLine(((IGreeter)new Plain()).Greet() + ", " + KindOf<Plain>());
        Console.WriteLine(((Animal)new Cat()).Twin().Twin());
        Console.WriteLine(Lookups.Speak());
    }
}
