// Custom attributes as objects and as data, and those that metadata holds in other forms.
// installed: '10.0.0 reads past the end of the name and the cookie of a custom marshaler'
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

[assembly: Any("assembly")]
[module: Any("module")]

enum Big : ulong { Top = ulong.MaxValue }
enum Tiny : byte { One = 1 }

[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class AnyAttribute : Attribute
{
    readonly object[] given;
    public AnyAttribute(object value) => given = [value];
    public AnyAttribute(bool a, char b, sbyte c, ushort d, long e, float f, double g, Big h, string i, Type j) => given = [a, b, c, d, e, f, g, h, i, j];
    public AnyAttribute(int[] a, string[] b, Type[] c, Tiny[] d, object[] e) => given = [a, b, c, d, e];
    public object Boxed { get; set; }
    public Type Kind { get; set; }
    public Tiny[] Tinies { get; set; }
    public string Text;
    public Big Big;
    static string Show(object o) => o is Array a ? $"{a.GetType().Name}[{string.Join(",", a.Cast<object>().Select(Show))}]" : $"{o}:{o?.GetType().Name}";
    public override string ToString() => $"{Show(given)} {Show(Boxed)} {Kind} {Show(Tinies)} {Text} {Big}";
}
[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
class GenericAttribute<T>(T value) : Attribute { public override string ToString() => $"{typeof(T)} {value}"; }
[AttributeUsage(AttributeTargets.Class, Inherited = false)] class OwnAttribute : Attribute { }
class SingleAttribute(int n) : Attribute { public override string ToString() => $"single {n}"; }
class FailingAttribute : Attribute { public FailingAttribute() => throw new InvalidOperationException("no"); }

[Any(true, 'é', -1, 2, long.MinValue, 1.5f, 2.5, Big.Top, "tëxt", typeof(Dictionary<string, Parent[]>))]
[Any([1, 2], ["a", null, ""], [typeof(int), null, typeof(List<>)], [Tiny.One], [1, "s", Tiny.One, null, new[] { 2L }, typeof(Child.Nested)])]
[Any(null, null, null, null, null, Boxed = new object[] { Big.Top }, Kind = typeof(Uri), Tinies = [], Text = null, Big = Big.Top)]
[Any(DayOfWeek.Friday, Boxed = null, Kind = null, Tinies = null)]
[Own, Single(1), Generic<int>(3), Generic<string>("g"), Serializable]
class Parent
{
    [Any(1)] [return: Any(2)] public virtual void Method<[Any(3)] T>([Any(4), In, Out, Optional] int[] x) { }
    [Any(5)] public virtual int Property { get; set; }
    [Any(6)] public event Action Event { add { } remove { } }
    [Any(7), NonSerialized] public int Field;
}
[Single(2)] class Child : Parent { public override void Method<T>(int[] x) { } public class Nested { } }
[Failing] class Fails { }

class Marshalled
{
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 300, ArraySubType = UnmanagedType.U2)] public char[] Inline;
    [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 8)] public string Text;
    [DllImport("library", EntryPoint = "entry", SetLastError = true, CharSet = CharSet.Unicode, CallingConvention = CallingConvention.Cdecl)]
    public static extern void Call(
        [MarshalAs(UnmanagedType.LPArray)] int[] plain, [MarshalAs(UnmanagedType.LPArray, SizeParamIndex = 2, SizeConst = 3)] int[] sized,
        [MarshalAs(UnmanagedType.I1)] bool flag, [MarshalAs(UnmanagedType.CustomMarshaler, MarshalTypeRef = typeof(Child), MarshalCookie = "c")] object custom);
}

static class Program
{
    static void Show(ICustomAttributeProvider target, IEnumerable<CustomAttributeData> data)
    {
        Console.WriteLine($"== {target}");
        foreach (object attribute in target.GetCustomAttributes(true)) Console.WriteLine($"  {attribute}");
        foreach (CustomAttributeData item in data) Console.WriteLine($"  {item}");
    }

    static void Show(MarshalAsAttribute m) =>
        Console.WriteLine($"{m.Value} {m.ArraySubType} {m.SizeConst} {m.SizeParamIndex} {m.MarshalType} {m.MarshalTypeRef} {m.MarshalCookie} {m.SafeArraySubType} {m.IidParameterIndex}");

    static void Main()
    {
        MethodInfo method = typeof(Parent).GetMethod("Method"), call = typeof(Marshalled).GetMethod("Call");
        foreach (MemberInfo member in new MemberInfo[] { typeof(Parent), typeof(Child), typeof(Child).GetMethod("Method"), method.GetGenericArguments()[0], call }
                     .Concat(typeof(Parent).GetMembers(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly)))
            Show(member, member.CustomAttributes);
        foreach (ParameterInfo parameter in new[] { method.ReturnParameter, method.GetParameters()[0] })
            Show(parameter, parameter.CustomAttributes);
        Console.WriteLine($"{typeof(Program).Assembly.GetCustomAttribute<AnyAttribute>()} {typeof(Program).Module.GetCustomAttribute<AnyAttribute>()}");
        Console.WriteLine($"{typeof(Child).IsDefined(typeof(OwnAttribute))} {typeof(Child).IsDefined(typeof(GenericAttribute<>))}");
        foreach (FieldInfo field in typeof(Marshalled).GetFields()) Show(field.GetCustomAttribute<MarshalAsAttribute>());
        foreach (ParameterInfo parameter in call.GetParameters()) Show(parameter.GetCustomAttribute<MarshalAsAttribute>());
        try { typeof(Fails).GetCustomAttributes(false); }
        catch (Exception e) { Console.WriteLine($"{e.GetType()} {e.Message}"); }
    }
}
