// except: win-x64 'it calls the C library of Unix'
// Everything that AssemblyBuilder can define, run and read back, and what happens to types that are not yet created.
using System.Collections;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static System.Reflection.Emit.OpCodes;

public class Outer { public class Inner<T> { public static volatile int Count; public static string Show(in T value, int[,] grid, List<Outer> more) => $"{value} {grid.Rank}"; } }
public interface IShape { double Area(); string Describe<T>(T tag); static abstract int Sides(); }
public abstract class Animal { public abstract string Speak(); protected virtual int Legs => 4; public override string ToString() => $"{Speak()} on {Legs}"; }
class Hidden { static int Secret() => 42; }
[AttributeUsage(AttributeTargets.All, AllowMultiple = true)]
public class NoteAttribute(string text, Type type, int[] numbers) : Attribute { public object Extra { get; set; } public override string ToString() => $"{text} {type} {numbers.Sum()} {Extra}"; }

static class Program
{
    const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;
    const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual | MethodAttributes.HideBySig;
    const TypeAttributes Public = TypeAttributes.Public, Struct = Public | TypeAttributes.Sealed;
    const BindingFlags All = (BindingFlags)0x3E;

    static ModuleBuilder NewModule(string name, AssemblyBuilderAccess access = AssemblyBuilderAccess.Run) =>
        AssemblyBuilder.DefineDynamicAssembly(new(name), access).DefineDynamicModule(name);

    // Each opcode takes the next item as its operand, unless that is an opcode too.
    static void Code(this ILGenerator il, params object[] items)
    {
        for (int i = 0; i < items.Length; i++)
        {
            var op = (OpCode)items[i];
            switch (i + 1 < items.Length && items[i + 1] is not OpCode ? items[++i] : null)
            {
                case null: il.Emit(op); break;
                case int number when op == Ldarga: il.Emit(op, (short)number); break;
                case int number: il.Emit(op, number); break;
                case string text: il.Emit(op, text); break;
                case Type type: il.Emit(op, type); break;
                case FieldInfo field: il.Emit(op, field); break;
                case MethodInfo method: il.Emit(op, method); break;
                case ConstructorInfo constructor: il.Emit(op, constructor); break;
            }
        }
    }

    static MethodBuilder Method(this TypeBuilder type, string name, MethodAttributes flags, Type result, Type[] parameters, params object[] code)
    {
        MethodBuilder method = type.DefineMethod(name, flags, result, parameters);
        method.GetILGenerator().Code(code);
        return method;
    }

    static object Run(this Type type, string name, params object[] arguments) =>
        type.GetMethod(name).Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null);

    static CustomAttributeBuilder Attribute<T>(object[] arguments, params (string Name, object Value)[] fields) =>
        new(typeof(T).GetConstructor([.. arguments.Select(a => a.GetType())]), arguments, [.. fields.Select(f => typeof(T).GetField(f.Name))], [.. fields.Select(f => f.Value)]);

    static CustomAttributeBuilder Note(string text) =>
        new(typeof(NoteAttribute).GetConstructors()[0], [text, typeof(Outer), new[] { 1, 2 }], [typeof(NoteAttribute).GetProperty("Extra")], [DayOfWeek.Friday]);

    static void Try(string what, Func<object> action)
    {
        try { object result = action(); Console.WriteLine($"{what}: {(result is IEnumerable all and not string ? string.Join("; ", all.Cast<object>()) : result)}"); }
        catch (Exception e) { Console.WriteLine($"{what}: {e.GetType().Name} {e.Message}"); }
    }

    static int SidesOf<T>() where T : IShape => T.Sides();

    static void Inheritance()
    {
        ModuleBuilder module = NewModule("Zoo");
        TypeBuilder bird = module.DefineType("Zoo.Bird", Public, typeof(Animal)), square = module.DefineType("Square", Struct, typeof(ValueType), [typeof(IShape)]);
        // The members of two types, in turn.
        bird.Method("Speak", Virtual, typeof(string), [], Ldstr, "tweet é\0!", Ret);
        FieldBuilder side = square.DefineField("Side", typeof(double), FieldAttributes.Public);
        square.Method("Area", Virtual, typeof(double), [], Ldarg_0, Ldfld, side, Dup, Mul, Ret);
        bird.Method("get_Legs", Virtual, typeof(int), [], Ldc_I4_2, Ret);
        MethodBuilder describe = square.DefineMethod("Explicit", MethodAttributes.Private | MethodAttributes.Virtual | MethodAttributes.Final);
        Type tag = describe.DefineGenericParameters("U")[0];
        describe.SetSignature(typeof(string), null, null, [tag], null, null);
        describe.GetILGenerator().Code(Ldarga, 1, Constrained, tag, Callvirt, typeof(object).GetMethod("ToString"), Ret);
        square.DefineMethodOverride(describe, typeof(IShape).GetMethod("Describe"));
        square.DefineMethodOverride(square.Method("Sides", Static, typeof(int), [], Ldc_I4_4, Ret), typeof(IShape).GetMethod("Sides"));
        Try("class", () => Activator.CreateInstance(bird.CreateType()).ToString().Replace('\0', '0'));
        var shape = (IShape)Activator.CreateInstance(square.CreateType());
        shape.GetType().GetField("Side").SetValue(shape, 1.5);
        Try("struct", () => $"{shape.Area()} {shape.Describe(7L)} {shape.Describe("text")}");
        Try("static virtual", () => typeof(Program).GetMethod("SidesOf", All).MakeGenericMethod(shape.GetType()).Invoke(null, null));
        Try("members", () => shape.GetType().GetMembers(All).Select(m => $"{m} {m.MetadataToken:x}").Order());
        Try("map", () => shape.GetType().GetInterfaceMap(typeof(IShape)).TargetMethods);
        Try("by name", () => new[] { module.Assembly.GetType("Zoo.Bird"), module.Assembly.GetType("zoo.bird", false, true), module.Assembly.GetType("None") });

        TypeBuilder function = module.DefineType("Function", Struct, typeof(MulticastDelegate));
        function.DefineConstructor(MethodAttributes.Public, CallingConventions.Standard, [typeof(object), typeof(nint)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        function.DefineMethod("Invoke", Virtual, typeof(int), [typeof(string)]).SetImplementationFlags(MethodImplAttributes.Runtime);
        Try("delegate", () => typeof(int).GetMethod("Parse", [typeof(string)]).CreateDelegate(function.CreateType()).DynamicInvoke("12"));
    }

    static void Generics()
    {
        ModuleBuilder module = NewModule("Generic", AssemblyBuilderAccess.RunAndCollect);
        TypeBuilder box = module.DefineType("Box`1", Public);
        GenericTypeParameterBuilder item = box.DefineGenericParameters("T")[0];
        item.SetInterfaceConstraints(typeof(IComparable<>).MakeGenericType(item));
        item.SetCustomAttribute(Note("parameter"));
        Type list = typeof(List<>).MakeGenericType(item);
        FieldBuilder items = box.DefineField("Items", list, FieldAttributes.Public | FieldAttributes.Static);
        box.DefineTypeInitializer().GetILGenerator().Code(Newobj, TypeBuilder.GetConstructor(list, typeof(List<>).GetConstructor([])), Stsfld, items, Ret);
        MethodBuilder add = box.Method("Add", Static, list, [item], Ldsfld, items, Dup, Ldarg_0, Callvirt, TypeBuilder.GetMethod(list, typeof(List<>).GetMethod("Add")), Ret);
        TypeBuilder user = module.DefineType("User", Public);
        user.Method("Use", Static, typeof(object), [], Ldstr, "a", Call, TypeBuilder.GetMethod(box.MakeGenericType(typeof(string)), add), Call, typeof(Enumerable).GetMethods().First(m => m.Name == "ToArray").MakeGenericMethod(typeof(string)), Ret);
        user.Method("Imported", Static, typeof(string), [typeof(long)], Ldc_I4_3, OpCodes.Volatile, Stsfld, typeof(Outer.Inner<long>).GetField("Count"),
            Ldarga, 0, Ldc_I4_1, Ldc_I4_1, Newobj, typeof(int[,]).GetConstructors()[0], Ldnull, Call, typeof(Outer.Inner<long>).GetMethod("Show"), Ret);
        Type grid = user.MakeArrayType(2);
        user.Method("Grid", Static, typeof(object), [], Ldc_I4_1, Ldc_I4_2, Newobj, module.GetArrayMethod(grid, ".ctor", CallingConventions.HasThis, null, [typeof(int), typeof(int)]), Ret);
        Type created = box.CreateType();
        Try("generic", () => created.MakeGenericType(typeof(int)).Run("Add", 5));
        Try("constraint", () => created.MakeGenericType(typeof(object)));
        Try("parameter", () => created.GetGenericArguments()[0].GetCustomAttributes(false).Concat(created.GetGenericArguments()[0].GetGenericParameterConstraints()));
        Try("instantiation", () => user.CreateType().Run("Use"));
        Try("imported", () => $"{user.CreateType().Run("Imported", 9L)} {Outer.Inner<long>.Count}");
        Try("array", () => user.CreateType().Run("Grid").GetType());
        Try("collectible", () => $"{created.IsCollectible} {created.Assembly.IsCollectible} {typeof(List<>).MakeGenericType(user.CreateType()).IsCollectible}");
    }

    static void Metadata()
    {
        ModuleBuilder module = NewModule("Described, Version=1.2.3.4");
        TypeBuilder type = module.DefineType("Odd.Na+me", Public);
        FieldBuilder constant = type.DefineField("Constant", typeof(string), FieldAttributes.Public | FieldAttributes.Static | FieldAttributes.Literal);
        constant.SetConstant("first");
        constant.SetConstant("second");
        FieldBuilder handlers = type.DefineField("Handlers", typeof(Action), FieldAttributes.Public);
        MethodBuilder defaults = type.Method("Defaults", Static, typeof(long), [typeof(long), typeof(string), typeof(string)], Ldarg_0, Ret);
        defaults.DefineParameter(3, ParameterAttributes.Optional, "empty").SetConstant("");
        defaults.DefineParameter(1, ParameterAttributes.Optional, "number").SetConstant(1L << 40);
        defaults.DefineParameter(2, ParameterAttributes.Optional, "none").SetConstant(null);
        defaults.DefineParameter(0, 0, null).SetCustomAttribute(Note("result"));
        PropertyBuilder property = type.DefineProperty("Size", 0, typeof(int), null);
        property.SetConstant(3);
        property.SetGetMethod(type.Method("get_Size", MethodAttributes.Public, typeof(int), [], Ldc_I4_8, Ret));
        EventBuilder changed = type.DefineEvent("Changed", 0, typeof(Action));
        changed.SetAddOnMethod(type.Method("add_Changed", MethodAttributes.Public, null, [typeof(Action)], Ldarg_0, Ldarg_1, Stfld, handlers, Ret));
        changed.SetRemoveOnMethod(type.Method("remove_Changed", MethodAttributes.Public, null, [typeof(Action)], Ret));
        foreach (Action<CustomAttributeBuilder> set in new Action<CustomAttributeBuilder>[] { ((AssemblyBuilder)module.Assembly).SetCustomAttribute, module.SetCustomAttribute, type.SetCustomAttribute, constant.SetCustomAttribute, defaults.SetCustomAttribute, property.SetCustomAttribute, changed.SetCustomAttribute, type.SetCustomAttribute })
            set(Note(set.Target.GetType().BaseType.Name));
        type.SetCustomAttribute(Attribute<SerializableAttribute>([]));
        handlers.SetCustomAttribute(Attribute<NonSerializedAttribute>([]));
        defaults.SetCustomAttribute(Attribute<MethodImplAttribute>([MethodImplOptions.NoInlining]));
        TypeBuilder nested = type.DefineNestedType("Nested", TypeAttributes.NestedPublic);
        Type made = type.CreateType();
        object instance = Activator.CreateInstance(made);
        made.GetEvent("Changed").AddEventHandler(instance, new Action(Metadata));
        Try("nested", () => $"{nested.CreateType().AssemblyQualifiedName} {made.GetNestedTypes()[0].DeclaringType} {made.Attributes}");
        Try("accessors", () => $"{made.GetProperty("Size").GetValue(instance)} {((Action)made.GetField("Handlers").GetValue(instance)).Method}");
        Try("constants", () => $"{made.GetField("Constant").GetValue(null)} {made.GetProperty("Size").GetConstantValue()} {made.Run("Defaults", Type.Missing, Type.Missing, Type.Missing)}");
        Try("parameters", () => made.GetMethod("Defaults").GetParameters().Select(p => $"{p.Name} {p.Attributes} '{p.DefaultValue ?? "null"}'"));
        Try("flags", () => $"{made.GetMethod("Defaults").MethodImplementationFlags} {made.GetField("Handlers").Attributes} {made.GetConstructors()[0].Attributes}");
        Try("attributes", () => new ICustomAttributeProvider[] { made.Assembly, made.Module, made, made.GetMethod("Defaults").ReturnParameter }.Concat(made.GetMembers(All).OrderBy(m => m.Name, StringComparer.Ordinal)).SelectMany(m => m.GetCustomAttributes(false)));
        Try("types", () => made.Assembly.GetTypes());
        Try("references", () => made.Assembly.GetReferencedAssemblies().Select(n => n.FullName).Order());
        Try("module", () => $"{made.Module.Name} {made.Module.ScopeName} '{made.Assembly.Location}' {module.ResolveType(made.MetadataToken)} {made.Assembly.GetManifestResourceInfo("x")}");
        Try("duplicate", () => module.DefineType("Odd.Na+me"));
    }

    static void Native()
    {
        ModuleBuilder module = NewModule("Native");
        TypeBuilder union = module.DefineType("Union", Struct | TypeAttributes.ExplicitLayout, typeof(ValueType), PackingSize.Size1, 13);
        union.DefineField("Whole", typeof(int), FieldAttributes.Public).SetOffset(1);
        union.DefineField("Part", typeof(byte), FieldAttributes.Public).SetCustomAttribute(Attribute<FieldOffsetAttribute>([2]));
        object value = Activator.CreateInstance(union.CreateType());
        value.GetType().GetField("Whole").SetValue(value, 0x1234);
        Try("explicit", () => $"{value.GetType().GetField("Part").GetValue(value)} {RuntimeHelpers.SizeOf(value.GetType().TypeHandle)}");
        TypeBuilder record = module.DefineType("Record", Struct, typeof(ValueType));
        record.SetCustomAttribute(Attribute<StructLayoutAttribute>([LayoutKind.Sequential], ("Pack", 2), ("CharSet", CharSet.Unicode)));
        record.DefineField("Name", typeof(string), FieldAttributes.Public).SetCustomAttribute(Attribute<MarshalAsAttribute>([UnmanagedType.ByValTStr], ("SizeConst", 5)));
        Try("layout", () => $"{record.CreateType().Attributes} {record.CreateType().StructLayoutAttribute.Pack} {record.CreateType().GetField("Name").GetCustomAttribute<MarshalAsAttribute>().SizeConst}");

        TypeBuilder libc = module.DefineType("Libc", Public);
        libc.DefinePInvokeMethod("Absolute", "libc", "abs", Static, CallingConventions.Standard, typeof(int), [typeof(int)], CallingConvention.Cdecl, CharSet.Ansi).SetImplementationFlags(MethodImplAttributes.PreserveSig);
        libc.DefineMethod("toupper", Static, typeof(int), [typeof(int)]).SetCustomAttribute(Attribute<DllImportAttribute>(["libc"], ("SetLastError", true), ("CharSet", CharSet.Unicode)));
        Try("pinvoke", () => $"{libc.CreateType().Run("Absolute", -3)} {libc.CreateType().Run("toupper", 97)}");
        Try("imports", () => libc.CreateType().GetMethods().SelectMany(m => m.GetCustomAttributesData()).Where(a => a.AttributeType == typeof(DllImportAttribute)));
    }

    static void Globals()
    {
        ModuleBuilder module = NewModule("Globals");
        var early = new DynamicMethod("early", typeof(int), [], module);
        early.GetILGenerator().Code(Ldc_I4_1, Ret);
        Try("before the globals", () => early.Invoke(null, null));
        FieldBuilder data = module.DefineInitializedData("Data", [1, 2, 3, 4, 5], FieldAttributes.Public), counter = module.DefineUninitializedData("Counter", 4, FieldAttributes.Public);
        MethodBuilder bytes = module.DefineGlobalMethod("Bytes", Static, typeof(byte[]), []);
        bytes.GetILGenerator().Code(Ldc_I4_5, Newarr, typeof(byte), Dup, Ldtoken, data, Call, typeof(RuntimeHelpers).GetMethod("InitializeArray"), Ret);
        module.DefineGlobalMethod("Next", Static, typeof(int), []).GetILGenerator().Code(Ldsflda, counter, Call, typeof(Interlocked).GetMethod("Increment", [typeof(int).MakeByRefType()]), Ret);
        TypeBuilder user = module.DefineType("User", Public);
        user.Method("Use", Static, typeof(byte[]), [], Call, bytes, Ret);
        module.CreateGlobalFunctions();
        Try("data", () => user.CreateType().Run("Use"));
        Try("counter", () => $"{module.GetMethod("Next").Invoke(null, null)} {module.GetMethod("Next").Invoke(null, null)} {module.GetFields().Length}");
    }

    static void Handlers()
    {
        TypeBuilder type = NewModule("Handlers").DefineType("Guard", Public);
        ILGenerator il = type.DefineMethod("Divide", Static, null, [typeof(int)]).GetILGenerator();
        il.DeclareLocal(typeof(Guid));
        il.BeginExceptionBlock();
        il.BeginExceptionBlock();
        il.Code(Ldc_I4, int.MinValue, Ldarg_0, Div, Ldarg_0, Call, typeof(Math).GetMethod("Max", [typeof(int), typeof(int)]), Pop, Ldnull, Throw);
        il.BeginFaultBlock();
        il.EmitWriteLine("fault");
        il.EndExceptionBlock();
        il.BeginExceptFilterBlock();
        il.Code(Isinst, typeof(DivideByZeroException), Ldnull, Cgt_Un);
        il.BeginCatchBlock(null);
        il.Code(Pop);
        il.EmitWriteLine("filtered");
        il.BeginCatchBlock(typeof(OverflowException));
        il.Code(Pop);
        il.EmitWriteLine("caught");
        il.BeginFinallyBlock();
        il.EmitWriteLine("finally");
        il.EndExceptionBlock();
        il.Code(Ret);
        ILGenerator indirect = type.Method("Indirect", Static, typeof(int), [], Ldc_I4, -6, Ldftn, typeof(Math).GetMethod("Abs", [typeof(int)])).GetILGenerator();
        indirect.EmitCalli(Calli, CallingConventions.Standard, typeof(int), [typeof(int)], null);
        indirect.Emit(Ret);
        type.Method("Invalid", Static, typeof(int), [], Add, Ret);
        Type made = type.CreateType();
        made.Run("Divide", 0);
        made.Run("Divide", -1);
        try { made.Run("Divide", 1); }
        catch (NullReferenceException e) { Console.WriteLine(e.StackTrace.Split('\n')[0]); }
        MethodBody body = made.GetMethod("Divide").GetMethodBody();
        Try("body", () => $"{body.MaxStackSize} {body.LocalVariables[0]} {body.GetILAsByteArray().Length}");
        Try("clauses", () => body.ExceptionHandlingClauses);
        Try("calli", () => made.Run("Indirect"));
        Try("invalid", () => made.Run("Invalid"));
    }

    static void Access()
    {
        ModuleBuilder module = NewModule("Intruder");
        Type Caller(string name)
        {
            TypeBuilder type = module.DefineType(name, Public);
            type.Method("Peek", Static, typeof(int), [], Call, typeof(Hidden).GetMethod("Secret", All), Ret);
            return type.CreateType();
        }
        Try("checked", () => Caller("Refused").Run("Peek"));
        TypeBuilder ignores = module.DefineType("System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute", Public, typeof(Attribute));
        ignores.DefineConstructor(MethodAttributes.Public, CallingConventions.Standard, [typeof(string)]).GetILGenerator().Code(Ret);
        ((AssemblyBuilder)module.Assembly).SetCustomAttribute(new(ignores.CreateType().GetConstructors()[0], [typeof(Program).Assembly.GetName().Name]));
        Try("unchecked", () => Caller("Allowed").Run("Peek"));
    }

    static void Unfinished()
    {
        ModuleBuilder module = NewModule("First"), other = NewModule("Second");
        TypeBuilder left = module.DefineType("Left", Public), right = other.DefineType("Right", Public);
        FieldBuilder toRight = left.DefineField("Other", right, FieldAttributes.Public | FieldAttributes.Static);
        MethodBuilder pong = right.Method("Pong", Static, typeof(string), [left], Ldsfld, toRight, Pop, Ldstr, "pong", Ret);
        left.Method("Ping", Static, typeof(string), [], Ldnull, Call, pong, Ret);
        Type made = left.CreateType();
        Try("field of an uncreated class", () => made.GetField("Other").FieldType);
        Try("call into an uncreated class", () => made.Run("Ping"));
        Try("uncreated by name", () => made.Assembly.GetType("Left") + " " + ((Assembly)right.Assembly).GetType("Right"));
        Try("uncreated types", () => other.GetTypes());
        right.CreateType();
        Try("once it is created", () => $"{made.GetField("Other").FieldType} {made.Run("Ping")}");

        TypeBuilder early = module.DefineType("Early", Public, typeof(object), [module.DefineType("N.ILate", Public | TypeAttributes.Interface | TypeAttributes.Abstract)]);
        Try("uncreated interface", () => early.CreateType());
        TypeBuilder holder = module.DefineType("Holder", Public);
        TypeBuilder[] awaited = [holder.DefineNestedType("Value", TypeAttributes.NestedPublic | TypeAttributes.Sealed, typeof(ValueType)), module.DefineType("Called", Public), module.DefineType("Mentioned", Public)];
        holder.DefineField("Value", awaited[0], FieldAttributes.Public);
        holder.DefineField("Mentioned", awaited[2], FieldAttributes.Public);
        holder.Method("Call", Static, typeof(int), [], Call, awaited[1].Method("Seven", Static, typeof(int), [], Ldc_I4_7, Ret), Ret);
        ResolveEventHandler resolve = (_, e) =>
        {
            Console.WriteLine($"resolving {e.Name} for {e.RequestingAssembly.GetName().Name}");
            return awaited.First(t => t.Name == e.Name).CreateType().Assembly;
        };
        AppDomain.CurrentDomain.TypeResolve += resolve;
        Try("resolved field", () => holder.CreateType());
        Try("resolved call", () => holder.CreateType().Run("Call"));
        Try("resolved reflection", () => holder.CreateType().GetField("Mentioned").FieldType);
        AppDomain.CurrentDomain.TypeResolve -= resolve;
    }

    // Returns a class that only another collectible assembly refers to.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference MakeCollectible(StrongBox<Func<object>> use)
    {
        TypeBuilder store = NewModule("Store", AssemblyBuilderAccess.RunAndCollect).DefineType("Store", Public);
        FieldBuilder kept = store.DefineField("Kept", typeof(object), FieldAttributes.Public | FieldAttributes.Static);
        store.CreateType().GetField("Kept").SetValue(null, new Version(1, 2));
        TypeBuilder reader = NewModule("Reader", AssemblyBuilderAccess.RunAndCollect).DefineType("Reader", Public);
        reader.Method("Read", Static, typeof(object), [], Ldsfld, kept, Ret);
        use.Value = reader.CreateType().GetMethod("Read").CreateDelegate<Func<object>>();
        Try("lasting user", () => NewModule("Lasting").DefineType("Derived", Public, store.CreateType()).CreateType());
        return new(store.CreateType());
    }

    static void Collecting()
    {
        var use = new StrongBox<Func<object>>();
        WeakReference store = null;
        // On a thread of its own, which leaves no stale reference on a stack.
        bool IsAliveAfter(ThreadStart action)
        {
            var thread = new Thread(action);
            thread.Start();
            thread.Join();
            for (int i = 0; i < 10; i++) { GC.Collect(); GC.WaitForPendingFinalizers(); }
            return store.IsAlive;
        }
        Console.WriteLine($"in use: {IsAliveAfter(() => store = MakeCollectible(use))}");
        Console.WriteLine($"let go: {IsAliveAfter(() => { Console.WriteLine(use.Value()); use.Value = null; })}");
    }

    // Each type calls the one before it, while other threads make the module grow.
    static void Racing()
    {
        ModuleBuilder module = NewModule("Racing");
        var results = new object[3];
        Thread[] threads = [.. results.Select((_, thread) => new Thread(() =>
        {
            MethodInfo previous = null;
            for (int i = 0; i < 100; i++)
            {
                Type made;
                lock (module)
                {
                    TypeBuilder type = module.DefineType($"T{thread}_{i}", Public);
                    type.Method("Sum", Static, typeof(int), [], [.. previous == null ? [Ldc_I4_0] : new object[] { Call, previous }, Ldstr, type.Name, Call, typeof(string).GetMethod("get_Length"), Add, Ret]);
                    made = type.CreateType();
                }
                previous = made.GetMethod("Sum");
                results[thread] = previous.Invoke(null, null);
            }
        }))];
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        Try("racing", () => results);
    }

    static void Main()
    {
        foreach (Action part in new[] { Inheritance, Generics, Metadata, Native, Globals, Handlers, Access, Unfinished, Collecting, Racing })
            part();
    }
}
