// DynamicMethod and DynamicILInfo: every kind of token, handlers, recursion and bad IL.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

class Secret { int value = 41; public static string Note = "note"; [MethodImpl(MethodImplOptions.NoInlining)] public static string Where() => new StackFrame(1).GetMethod().Name; }

static class Program
{
    static DynamicMethod Make(string name, Type result, Type[] parameters, Action<ILGenerator, DynamicMethod> emit, Type owner = null)
    {
        var method = owner == null ? new DynamicMethod(name, result, parameters) : new DynamicMethod(name, result, parameters, owner);
        emit(method.GetILGenerator(), method);
        return method;
    }

    static void Try(string what, Func<object> action)
    {
        try { Console.WriteLine($"{what}: {action()}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} [{e.InnerException?.GetType().Name}]"); }
    }

    static void Recursion()
    {
        DynamicMethod factorial = Make("factorial", typeof(long), [typeof(long)], (il, self) =>
        {
            Label more = il.DefineLabel();
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Brtrue, more); il.Emit(OpCodes.Ldc_I8, 1L); il.Emit(OpCodes.Ret);
            il.MarkLabel(more);
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Dup); il.Emit(OpCodes.Ldc_I8, 1L); il.Emit(OpCodes.Sub); il.Emit(OpCodes.Call, self); il.Emit(OpCodes.Mul); il.Emit(OpCodes.Ret);
        });
        var twice = Make("twice", typeof(long), [typeof(long)], (il, _) =>
        {
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Call, factorial); il.Emit(OpCodes.Call, factorial); il.Emit(OpCodes.Ret);
        }).CreateDelegate<Func<long, long>>();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        long sum = 0;
        for (int i = 0; i < 20000; i++) sum += twice(3);
        Console.WriteLine($"{sum} {factorial.Invoke(null, [10L])} {twice.Method} {twice.Method.DeclaringType == null} {factorial.Module.Assembly.GetName().Name}");
    }

    static void Tokens()
    {
        var read = Make("read", typeof(string), [typeof(Secret), typeof(List<string>)], (il, _) =>
        {
            LocalBuilder pair = il.DeclareLocal(typeof(KeyValuePair<int, string>));
            il.Emit(OpCodes.Ldloca, pair);
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldfld, typeof(Secret).GetField("value", BindingFlags.NonPublic | BindingFlags.Instance));
            il.Emit(OpCodes.Ldsfld, typeof(Secret).GetField("Note"));
            il.Emit(OpCodes.Call, pair.LocalType.GetConstructors()[0]);
            il.Emit(OpCodes.Ldstr, "{0} {1} {2}");
            il.Emit(OpCodes.Ldloc, pair); il.Emit(OpCodes.Box, pair.LocalType);
            il.Emit(OpCodes.Ldarg_1); il.Emit(OpCodes.Ldc_I4_0); il.Emit(OpCodes.Callvirt, typeof(IList<string>).GetMethod("get_Item"));
            il.Emit(OpCodes.Call, typeof(Secret).GetMethod("Where"));
            il.Emit(OpCodes.Call, typeof(string).GetMethod("Format", [typeof(string), typeof(object), typeof(object), typeof(object)]));
            il.Emit(OpCodes.Ret);
        }, typeof(Secret));
        Console.WriteLine(read.CreateDelegate<Func<List<string>, string>>(new Secret())(["first"]));

        Console.WriteLine(Make("field", typeof(FieldInfo), [], (il, _) =>
        {
            il.Emit(OpCodes.Ldtoken, typeof(string).GetField("Empty"));
            il.Emit(OpCodes.Call, typeof(FieldInfo).GetMethod("GetFieldFromHandle", [typeof(RuntimeFieldHandle)])); il.Emit(OpCodes.Ret);
        }).Invoke(null, null));
        Console.WriteLine(Make("indirect", typeof(double), [], (il, _) =>
        {
            il.Emit(OpCodes.Ldc_R8, 9.0); il.Emit(OpCodes.Ldftn, typeof(Math).GetMethod("Sqrt"));
            il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(double), [typeof(double)], null); il.Emit(OpCodes.Ret);
        }).Invoke(null, null));
    }

    static void Handlers()
    {
        var divide = Make("divide", typeof(int), [typeof(int)], (il, _) =>
        {
            LocalBuilder result = il.DeclareLocal(typeof(int));
            il.BeginExceptionBlock();
            il.Emit(OpCodes.Ldc_I4, int.MinValue); il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Div); il.Emit(OpCodes.Stloc, result);
            il.BeginExceptFilterBlock();
            il.Emit(OpCodes.Pop); il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldc_I4_0); il.Emit(OpCodes.Ceq);
            il.BeginCatchBlock(null);
            il.Emit(OpCodes.Pop); il.EmitWriteLine("filtered");
            il.BeginCatchBlock(typeof(ArithmeticException));
            il.Emit(OpCodes.Pop); il.EmitWriteLine("caught");
            il.BeginFinallyBlock();
            il.EmitWriteLine("finally");
            il.EndExceptionBlock();
            il.Emit(OpCodes.Ldloc, result); il.Emit(OpCodes.Ret);
        }).CreateDelegate<Func<int, int>>();
        Console.WriteLine($"{divide(0)} {divide(-1)} {divide(1 << 30)}");
    }

    static void RawIl()
    {
        var method = new DynamicMethod("raw", typeof(string), [], typeof(Program).Module);
        DynamicILInfo info = method.GetDynamicILInfo();
        SignatureHelper locals = SignatureHelper.GetLocalVarSigHelper();
        locals.AddArgument(typeof(string));
        info.SetLocalSignature(locals.GetSignature());
        // try { throw null; } catch (object) { text = "raw"; } return text;
        info.SetCode([0x14, 0x7A, 0x26, 0x72, .. BitConverter.GetBytes(info.GetTokenFor("raw")), 0x0A, 0xDE, 0x00, 0x06, 0x2A], 1);
        info.SetExceptions([0x01, 16, 0, 0, 0, 0, 0, 0, 2, 2, 0, 9, .. BitConverter.GetBytes(info.GetTokenFor(typeof(object).TypeHandle))]);
        Console.WriteLine(method.Invoke(null, null));
    }

    static void Main()
    {
        Recursion();
        Tokens();
        Handlers();
        RawIl();
        Try("underflow", () => Make("bad", typeof(int), [], (il, _) => il.Emit(OpCodes.Ret)).CreateDelegate<Func<int>>());
        Try("underflow by Invoke", () => Make("bad", typeof(int), [], (il, _) => il.Emit(OpCodes.Ret)).Invoke(null, null));
        Try("no IL", () => new DynamicMethod("empty", null, null).CreateDelegate<Action>());
        Try("private", () => Make("peek", typeof(int), [typeof(object)], (il, _) =>
        {
            il.Emit(OpCodes.Ldarg_0); il.Emit(OpCodes.Ldfld, typeof(Secret).GetField("value", BindingFlags.NonPublic | BindingFlags.Instance)); il.Emit(OpCodes.Ret);
        }).Invoke(null, [new Secret()]));
    }
}
