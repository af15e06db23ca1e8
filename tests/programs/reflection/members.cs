// What reflection says of types and their members, and in which order.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

public interface IShape<T> { T Area { get; } static abstract int Sides(); void Draw(); int Fallback() => 1; static virtual int Corners => 0; }
public abstract class Base<T> where T : class, IComparable<T>
{
    public static int Shared;
    protected T item;
    [ThreadStatic] static long perThread;
    public const string Name = "base";
    private int hidden;
    static double later;
    public abstract void Run();
    public virtual Base<T> Clone() => this;
    public virtual int Count { get; protected set; }
    public string Hidden => "";
    public T Same => item;
    public virtual event EventHandler Changed { add { } remove { } }
    public virtual U Convert<U>(T value, ref U other, out int[,] grid) where U : struct, IEquatable<U> { grid = null; return other; }
    private void Secret() { }
    public class Inner<V> { protected internal class Deepest { } }
}
public sealed class Derived : Base<string>, IShape<double>, IEnumerable<int>
{
    static Derived() { }
    public Derived() { }
    private Derived(int a, params object[] rest) { }
    public override void Run() { }
    public override Derived Clone() => this;
    public override int Count => 3;
    public new int Hidden => 0;
    public new string Same => "";
    public int this[int a, string b = "x"] => a;
    public override U Convert<U>(string value, ref U other, out int[,] grid) => base.Convert(value, ref other, out grid);
    double IShape<double>.Area => 1;
    public static int Sides() => 4;
    public void Draw() { }
    public IEnumerator<int> GetEnumerator() => null;
    IEnumerator IEnumerable.GetEnumerator() => null;
}
[StructLayout(LayoutKind.Explicit, Pack = 2, Size = 24)]
public struct Overlay : IEquatable<Overlay>
{
    [FieldOffset(4)] public int A;
    [FieldOffset(8)] public volatile short B;
    public void Plain() { }
    public bool Equals(Overlay other) => true;
    public override string ToString() => "";
    public int Init { init { } }
}
[Flags] enum Small : sbyte { Low = -1, None = 0, High = 64, One = 1 }
delegate ref int Picker<in T>(T value, in long bias);
[Guid("12345678-1234-5678-9abc-def012345678")]
unsafe class Pointers
{
    public delegate* unmanaged[Cdecl, SuppressGCTransition]<int, void*, long> Native;
    public delegate*<in int, ref string, List<delegate*<int>[]>> Managed;
    public int** Deep;
    public void Defaults(decimal d = 1.5m, string s = null, Small e = Small.High, double? n = 2, char c = 'q', string empty = "") { }
}

static unsafe class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    static string Join<T>(IEnumerable<T> items) => string.Join(", ", items);

    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name}: {e.Message} [{e.InnerException?.GetType().Name}]"); }
    }

    static void Describe(Type t)
    {
        Console.WriteLine($"== {t} | {t.Name} | {t.Namespace} | {t.FullName} | {t.AssemblyQualifiedName}");
        Console.WriteLine($"{t.Attributes} base={t.BaseType} in={t.DeclaringType} element={t.GetElementType()} token={t.MetadataToken >> 24}");
        Console.WriteLine(Join(typeof(Type).GetProperties().Where(p => p.PropertyType == typeof(bool) && (bool)p.GetValue(t)).Select(p => p.Name)));
        Console.WriteLine($"interfaces: {Join(t.GetInterfaces())}; arguments: {Join(t.GetGenericArguments())}");
        if (t.IsGenericParameter)
            Console.WriteLine($"{t.GenericParameterPosition} {t.GenericParameterAttributes} {t.DeclaringMethod} {Join(t.GetGenericParameterConstraints())}");
        foreach (MemberInfo m in t.GetMembers(All))
        {
            if (m.DeclaringType == typeof(Array) || m.DeclaringType == typeof(Enum) || m.DeclaringType?.Name.EndsWith("Delegate") == true) continue;
            string more = m switch
            {
                MethodInfo i => $"{i.Attributes} {i.CallingConvention} {i.MethodImplementationFlags} base={i.GetBaseDefinition().DeclaringType?.Name}",
                ConstructorInfo c => $"{c.Attributes}",
                FieldInfo f => $"{f.Attributes} {Join(f.GetRequiredCustomModifiers())}",
                PropertyInfo p => $"{Join(p.GetAccessors(true).Select(a => a.Name))} {Join(p.SetMethod?.ReturnParameter.GetRequiredCustomModifiers() ?? [])}",
                _ => "",
            };
            Console.WriteLine($"  {m.MemberType} {m.DeclaringType?.Name}: {m} {more}");
        }
    }

    static void Map(Type type, Type contract)
    {
        InterfaceMapping map = type.GetInterfaceMap(contract);
        for (int i = 0; i < map.InterfaceMethods.Length; i++)
            Console.WriteLine($"{map.InterfaceMethods[i]} -> {map.TargetMethods[i]?.DeclaringType}.{map.TargetMethods[i]?.Name}");
    }

    static int WithHandlers(int x)
    {
        try { fixed (char* p = "a") x += *p; }
        catch (ArgumentException) when (x > 1) { x++; }
        catch (InvalidOperationException) { x--; }
        finally { Console.Write(""); }
        return x;
    }

    static string Current<T>() => MethodBase.GetCurrentMethod().ToString();

    static void Main()
    {
        MethodInfo convert = typeof(Base<>).GetMethod("Convert");
        foreach (Type t in new[]
        {
            typeof(Derived), typeof(Base<>), typeof(Base<string>), typeof(IShape<>), typeof(Overlay), typeof(Small), typeof(Picker<>),
            typeof(Base<>.Inner<>), typeof(Base<string>.Inner<int[]>), typeof(Pointers), typeof(int[]), typeof(string[][]), typeof(Overlay[,]),
            typeof(int).MakeArrayType(1), typeof(int*), typeof(Derived).MakeByRefType(), typeof(delegate*<int, void>), typeof(void),
            typeof(Base<>).GetGenericArguments()[0], convert.GetGenericArguments()[0], convert.GetParameters()[1].ParameterType,
            typeof(IShape<>).MakeGenericType(convert.GetGenericArguments()), typeof(Base<>).GetGenericArguments()[0].MakeArrayType(),
        })
            Describe(t);

        Map(typeof(Derived), typeof(IShape<double>));
        Map(typeof(Derived), typeof(IEnumerable));
        Map(typeof(Overlay), typeof(IEquatable<Overlay>));
        Map(typeof(List<int>), typeof(IList<int>));
        foreach (Type t in new[] { typeof(int), typeof(List<string>), typeof(Dictionary<,>), typeof(string), typeof(DayOfWeek), typeof(int?) })
            Console.WriteLine($"{t}: {Join(t.GetInterfaces().Select(i => i.Name))}\n{Join(t.GetMembers().Select(m => m.Name))}");

        foreach (ParameterInfo p in typeof(Pointers).GetMethod("Defaults").GetParameters())
            Console.WriteLine($"{p} {p.Attributes} '{p.DefaultValue}' {p.RawDefaultValue?.GetType()}");
        Type native = typeof(Pointers).GetField("Native").GetModifiedFieldType();
        Console.WriteLine($"{native.IsUnmanagedFunctionPointer} {Join(native.GetFunctionPointerCallingConventions())} {Join(native.GetFunctionPointerParameterTypes())}");
        Type managed = typeof(Pointers).GetField("Managed").GetModifiedFieldType();
        Console.WriteLine($"{Join(managed.GetFunctionPointerParameterTypes()[0].GetRequiredCustomModifiers())} {managed.GetFunctionPointerReturnType().GetGenericArguments()[0].GetElementType()}");
        StructLayoutAttribute layout = typeof(Overlay).StructLayoutAttribute;
        Console.WriteLine($"{layout.Value} {layout.Pack} {layout.Size} {typeof(Overlay).GetField("B").GetCustomAttribute<FieldOffsetAttribute>().Value}");
        Console.WriteLine($"{Join(Enum.GetNames<Small>())} {Join(Enum.GetValues<Small>().Select(v => (int)v))} {(Small)65} {typeof(Pointers).GUID}");
        Console.WriteLine($"{typeof(Derived).GetMethod("draw", All | BindingFlags.IgnoreCase)} {Current<int>()} {typeof(Derived).GUID != typeof(Overlay).GUID}");

        MethodBody body = typeof(Program).GetMethod(nameof(WithHandlers), All).GetMethodBody();
        Console.WriteLine($"{body.MaxStackSize} {body.InitLocals} {body.GetILAsByteArray().Length} {Join(body.LocalVariables)}\n{Join(body.ExceptionHandlingClauses)}");
        Console.WriteLine(typeof(Base<string>).GetMethod("Run").GetMethodBody() == null);

        MethodInfo closed = typeof(Derived).GetMethod("Convert").MakeGenericMethod(typeof(int));
        Console.WriteLine($"{closed} {closed.GetGenericMethodDefinition()} {closed.IsGenericMethodDefinition} {closed.ContainsGenericParameters} {closed.GetBaseDefinition()}");
        Console.WriteLine(MethodBase.GetMethodFromHandle(closed.MethodHandle) == closed);
        Console.WriteLine(MethodBase.GetMethodFromHandle(typeof(List<>).GetMethod("Add").MethodHandle, typeof(List<long>).TypeHandle));
        Console.WriteLine(FieldInfo.GetFieldFromHandle(typeof(Base<string>).GetField("Shared").FieldHandle, typeof(Base<string>).TypeHandle));
        Module module = typeof(Program).Module;
        Console.WriteLine($"{module.ResolveType(typeof(Base<>).MetadataToken)} {module.ResolveMethod(convert.MetadataToken)} {module.ResolveMember(typeof(Overlay).GetField("A").MetadataToken)}");
        Console.WriteLine(module.ResolveField(typeof(Base<>).GetField("Name").MetadataToken));

        Try("constraint", () => typeof(Base<>).MakeGenericType(typeof(object)));
        Try("struct constraint", () => typeof(Nullable<>).MakeGenericType(typeof(string)));
        Try("method constraint", () => typeof(Derived).GetMethod("Convert").MakeGenericMethod(typeof(string)));
        Try("ref struct argument", () => typeof(List<>).MakeGenericType(typeof(Span<int>)));
        Try("allowed ref struct", () => typeof(Action<>).MakeGenericType(typeof(Span<int>)));
        Try("pointer argument", () => typeof(List<>).MakeGenericType(typeof(int*)));
        Try("array of byrefs", () => typeof(int).MakeByRefType().MakeArrayType());
        Try("array of void", () => typeof(void).MakeArrayType());
        Try("array of spans", () => typeof(Span<int>).MakeArrayType());
        Try("byref of byref", () => typeof(int).MakeByRefType().MakeByRefType());
        Try("pointer to byref", () => typeof(int).MakeByRefType().MakePointerType());
        Try("grid of byrefs", () => typeof(int).MakeByRefType().MakeArrayType(2));
        Try("rank", () => typeof(int).MakeArrayType(33));
        Try("not implemented", () => typeof(Overlay).GetInterfaceMap(typeof(IEnumerable)));
        Try("map of interface", () => typeof(IList).GetInterfaceMap(typeof(IEnumerable)));
        Try("bad token", () => module.ResolveType(0x02ffffff));
    }
}
