// except: win-x64 'it calls the C library of Unix'
// The less travelled parts of Reflection.Emit, DispatchProxy and `dynamic`.
using System.Diagnostics;
using System.Dynamic;
using System.Linq.Expressions;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

public interface IStore<T>
{
    T this[int index] { get; set; }
    event Action<T> Changed;
    bool TryGet<U>(in T key, out U value, ref int count) where U : struct;
    string Fallback() => "default";
}

public interface IMaker<T> where T : IMaker<T> { static abstract string Make(); }

public class Base { public virtual Base Copy() => this; protected virtual int Secret() => 3; public int Tell() => Secret(); }

public class Recorder : DispatchProxy
{
    protected override object Invoke(MethodInfo method, object[] args)
    {
        Console.WriteLine($"  {method} {string.Join(",", args)}");
        if (method.IsGenericMethod)
            (args[1], args[2]) = (Activator.CreateInstance(method.GetGenericArguments()[0]), 9);
        return method.ReturnType == typeof(bool) ? true : method.ReturnType == typeof(string) ? "proxied" : null;
    }
}

public class Bag : DynamicObject
{
    public override bool TryInvokeMember(InvokeMemberBinder binder, object[] args, out object result) { result = binder.Name + args.Length; return true; }
    public override bool TryConvert(ConvertBinder binder, out object result) { result = 42; return true; }
}

public static class Program
{
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static, Virtual = MethodAttributes.Public | MethodAttributes.Virtual;
    static int hidden = 5;

    public static string Call<T>() where T : IMaker<T> => T.Make();
    public static int Twice(int value) => 2 * value;

    static ModuleBuilder NewModule(AssemblyBuilderAccess access = AssemblyBuilderAccess.RunAndCollect) =>
        AssemblyBuilder.DefineDynamicAssembly(new("Made"), access).DefineDynamicModule("Made");

    static void Try(string label, Func<object> work)
    {
        try { Console.WriteLine($"{label}: {work()}"); }
        catch (Exception e) { Console.WriteLine($"{label}: {e.GetType().Name} {e.InnerException?.GetType().Name}"); }
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    static DynamicMethod Method(Type result, Type[] parameters, Action<ILGenerator> emit)
    {
        DynamicMethod method = new("M", result, parameters);
        emit(method.GetILGenerator());
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method;
    }

    static void Main()
    {
        DynamicMethods();
        Builders();
        Binders();
        // A JIT may have such pages. kiln, which has none, may not.
        bool hasWritableCode = File.ReadLines("/proc/self/maps").Any(line => line.Split(' ')[1].StartsWith("rwx"));
        Console.WriteLine($"writable code: {hasWritableCode && !RuntimeFeature.IsDynamicCodeCompiled}");
    }

    static void DynamicMethods()
    {
        Try("invalid IL, when bound", () => Method(typeof(int), null, il => { }).CreateDelegate<Func<int>>() != null);
        Try("invalid IL, when invoked", () => Method(typeof(int), null, il => il.Emit(OpCodes.Add)).Invoke(null, null));
        Try("private field", () => Method(typeof(int), null, il => il.Emit(OpCodes.Ldsfld, typeof(Program).GetField("hidden", BindingFlags.NonPublic | BindingFlags.Static))).Invoke(null, null));
        Try("calli", () => Method(typeof(int), null, il =>
        {
            il.Emit(OpCodes.Ldc_I4_4);
            il.Emit(OpCodes.Ldftn, typeof(Program).GetMethod("Twice"));
            il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
        }).Invoke(null, null));
        Try("native calli", () => Method(typeof(int), null, il =>
        {
            il.Emit(OpCodes.Ldc_I4, -4);
            il.Emit(OpCodes.Ldc_I8, NativeLibrary.GetExport(NativeLibrary.Load("libc.so.6"), "abs"));
            il.Emit(OpCodes.Conv_I);
            il.EmitCalli(OpCodes.Calli, CallingConvention.Cdecl, typeof(int), [typeof(int)]);
        }).Invoke(null, null));
        Try("itself in a trace", () => Method(typeof(StackTrace), null, il => il.Emit(OpCodes.Newobj, typeof(StackTrace).GetConstructor([]))).Invoke(null, null) is StackTrace t ? t.GetFrame(0).GetMethod() : null);
        Try("current method", () => Method(typeof(MethodBase), null, il => il.Emit(OpCodes.Call, typeof(MethodBase).GetMethod("GetCurrentMethod"))).Invoke(null, null));
        Try("collected while it runs", () =>
        {
            ParameterExpression n = Expression.Variable(typeof(int));
            LabelTarget end = Expression.Label();
            return Expression.Lambda<Func<int>>(Expression.Block([n], Expression.Call(typeof(GC).GetMethod("Collect", [])),
                Expression.Call(typeof(GC).GetMethod("WaitForPendingFinalizers")),
                Expression.Loop(Expression.IfThen(Expression.Equal(Expression.PreIncrementAssign(n), Expression.Constant(20000)), Expression.Break(end)), end), n)).Compile()();
        });
        Try("combined", () =>
        {
            Func<int> both = Method(typeof(int), null, il => il.Emit(OpCodes.Ldc_I4_1)).CreateDelegate<Func<int>>() + Method(typeof(int), null, il => il.Emit(OpCodes.Ldc_I4_2)).CreateDelegate<Func<int>>();
            Func<int> wrapped = new(both.Invoke);
            GC.Collect();
            return $"{wrapped()} {both.Method.Name} {both.Method.GetType().Name}";
        });
        Try("raw IL", () =>
        {
            DynamicMethod method = new("Raw", typeof(int), null);
            DynamicILInfo info = method.GetDynamicILInfo();
            int count = info.GetTokenFor(typeof(List<string>).GetProperty("Capacity").GetMethod.MethodHandle, typeof(List<string>).TypeHandle);
            int make = info.GetTokenFor(typeof(List<string>).GetConstructor([typeof(int)]).MethodHandle, typeof(List<string>).TypeHandle);
            int three = info.GetTokenFor(Method(typeof(int), null, il => il.Emit(OpCodes.Ldc_I4_3)));
            info.SetLocalSignature(SignatureHelper.GetLocalVarSigHelper().GetSignature());
            info.SetCode([0x28, .. BitConverter.GetBytes(three), 0x73, .. BitConverter.GetBytes(make), 0x6F, .. BitConverter.GetBytes(count), 0x2A], 2);
            return method.Invoke(null, null);
        });
    }

    static void Builders()
    {
        Try("static abstract", () =>
        {
            TypeBuilder type = NewModule().DefineType("Maker", TypeAttributes.Public);
            Type maker = typeof(IMaker<>).MakeGenericType(type);
            type.AddInterfaceImplementation(maker);
            MethodBuilder make = type.DefineMethod("Make", Static, typeof(string), null);
            make.GetILGenerator().Emit(OpCodes.Ldstr, "made");
            make.GetILGenerator().Emit(OpCodes.Ret);
            type.DefineMethodOverride(make, TypeBuilder.GetMethod(maker, typeof(IMaker<>).GetMethod("Make")));
            return typeof(Program).GetMethod("Call").MakeGenericMethod(type.CreateType()).Invoke(null, null);
        });
        Try("global data", () =>
        {
            ModuleBuilder module = NewModule();
            FieldBuilder data = module.DefineInitializedData("Data", [1, 2, 0, 0], FieldAttributes.Public);
            ILGenerator il = module.DefineGlobalMethod("Read", Static, typeof(int), null).GetILGenerator();
            il.Emit(OpCodes.Ldsflda, data);
            il.Emit(OpCodes.Ldind_I4);
            il.Emit(OpCodes.Ret);
            module.CreateGlobalFunctions();
            return module.GetMethod("Read").Invoke(null, null);
        });
        Try("enum", () =>
        {
            EnumBuilder type = NewModule().DefineEnum("Kind", TypeAttributes.Public, typeof(byte));
            type.DefineLiteral("One", (byte)1);
            Type made = type.CreateType();
            return $"{Enum.ToObject(made, 1)} {Array.CreateInstance(typeof(Nullable<>).MakeGenericType(made), 1)}";
        });
        Try("delegate type", () =>
        {
            Type type = Expression.GetDelegateType(typeof(int).MakeByRefType(), typeof(int));
            object[] arguments = [7];
            return Method(typeof(int), [typeof(int).MakeByRefType()], il => { il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldind_I4); }).CreateDelegate(type).DynamicInvoke(arguments);
        });
        Try("a private field", () =>
        {
            ModuleBuilder module = NewModule();
            TypeBuilder type = module.DefineType("Peek", TypeAttributes.Public);
            ILGenerator il = type.DefineMethod("Read", Static, typeof(int), null).GetILGenerator();
            il.Emit(OpCodes.Ldsfld, typeof(Program).GetField("hidden", BindingFlags.NonPublic | BindingFlags.Static));
            il.Emit(OpCodes.Ret);
            return type.CreateType().GetMethod("Read").Invoke(null, null);
        });
        Try("a missing override", () => NewModule().DefineType("Lazy", TypeAttributes.Public, null, [typeof(IDisposable)]).CreateType());
        Try("a lasting assembly names a collectible one", () =>
            NewModule(AssemblyBuilderAccess.Run).DefineType("Child", TypeAttributes.Public, NewModule().DefineType("Parent", TypeAttributes.Public).CreateType()).CreateType());
        Try("a parent that only its child keeps", () =>
        {
            object child = Activator.CreateInstance(NewModule().DefineType("Child", TypeAttributes.Public, NewModule().DefineType("Parent", TypeAttributes.Public, typeof(Base)).CreateType()).CreateType());
            for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
            return $"{child.GetType().BaseType} {((Base)child).Tell()}";
        });
        Try("saved and loaded", () =>
        {
            PersistedAssemblyBuilder assembly = new(new("Saved"), typeof(object).Assembly);
            TypeBuilder type = assembly.DefineDynamicModule("Saved").DefineType("Child", TypeAttributes.Public, typeof(Base));
            ILGenerator il = type.DefineMethod("Secret", MethodAttributes.Family | MethodAttributes.Virtual, typeof(int), null).GetILGenerator();
            il.Emit(OpCodes.Ldc_I4_8);
            il.Emit(OpCodes.Ret);
            type.CreateType();
            using MemoryStream stream = new();
            assembly.Save(stream);
            return ((Base)Assembly.Load(stream.ToArray()).CreateInstance("Child")).Tell();
        });
        Try("a context used after it has ended", () =>
        {
            AssemblyLoadContext context = new("ended", isCollectible: true);
            context.Unload();
            for (int i = 0; i < 3; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
            return $"{context.Name} {context.Assemblies.Count()}";
        });
    }

    static void Binders()
    {
        Try("proxy", () =>
        {
            IStore<string> store = DispatchProxy.Create<IStore<string>, Recorder>();
            int count = 1;
            store[1] = store[2];
            store.Changed += null;
            return $"{store.TryGet("key", out Guid value, ref count)} {value} {count} {store.Fallback()}";
        });
        Try("dynamic", () =>
        {
            dynamic bag = new Bag(), expando = new ExpandoObject(), number = 3m, list = new List<(int, string)> { (1, "a") };
            expando.Twice = (Func<int, int>)Twice;
            int.TryParse((dynamic)"12", out int parsed);
            return $"{bag.Any(1, 2)} {(int)bag} {expando.Twice(4)} {number * 2 + 1} {list[0].Item2} {Enumerable.Count(list)} {parsed} {Math.Max(number, 1)}";
        });
        Try("a missing member", () => ((dynamic)new Base()).Secret());
    }
}
