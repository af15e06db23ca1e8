// Calls that fail because of how types were put together, as when libraries change after a program was compiled.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
.assembly extern System.Private.CoreLib { .publickeytoken = (7C EC 85 D7 BE A7 79 8E) .ver 10:0:0:0 }
.assembly extern NotDeployed { .ver 1:0:0:0 }
.assembly binding_failures { }

.class public interface abstract IBase
{
  .method public virtual newslot instance string Who() { ldstr "base" ret }
}

.class public interface abstract ILeft implements IBase
{
  .method private final virtual instance string Left() { .override IBase::Who ldstr "Left" ret }
}

.class public interface abstract IRight implements IBase
{
  .method private final virtual instance string Right() { .override IBase::Who ldstr "Right" ret }
}

.class public interface abstract IEmptied implements IBase
{
  .method private final abstract virtual instance string Emptied() { .override IBase::Who }
}

.class public Torn implements ILeft, IRight
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret }
}

.class public Emptied implements IEmptied
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret }
}

.class public Vault
{
  .field private static int32 secret
  .field public static int32 shared
  .method private static string Open(int32 code, string owner) { ldstr "opened" ret }
  .method family static string Guarded() { ldstr "guarded" ret }
  .method public static string Shared() { ldstr "found in the parent" ret }
  .class nested private Inner { }
}

.class public Annex extends Vault { }
.class public NeedsClass`1<class T> { .method public static string Name() { ldstr "made" ret } }

// C overrides A's slot alone, and so must replace B's covariant method in B's slot too.
.class public A
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret }
  .method public virtual newslot instance object Get() { ldstr "A" ret }
}

.class public B extends A
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void A::.ctor() ret }
  .method public virtual newslot instance class [mscorlib]System.IComparable Get()
  {
    .custom instance void [System.Runtime]System.Runtime.CompilerServices.PreserveBaseOverridesAttribute::.ctor()
    .override method instance object A::Get()
    ldstr "B"
    ret
  }
}

.class public C extends B
{
  .method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void B::.ctor() ret }
  .method public virtual newslot instance string Other()
  {
    .override method instance object A::Get()
    ldstr "C"
    ret
  }
}

.class public abstract sealed Program
{
  .method public static string NeedsValue<valuetype .ctor ([mscorlib]System.ValueType) T>() { ldstr "called" ret }

  .method public static object Ambiguous() noinlining
  {
    newobj instance void Torn::.ctor()
    callvirt instance string IBase::Who()
    ret
  }

  .method public static object Reabstracted() noinlining
  {
    newobj instance void Emptied::.ctor()
    callvirt instance string IBase::Who()
    ret
  }

  .method public static object Preserved() noinlining
  {
    newobj instance void C::.ctor()
    callvirt instance class [mscorlib]System.IComparable B::Get()
    ret
  }

  .method public static object PrivateMethod() noinlining
  {
    ldc.i4.0
    ldnull
    call string Vault::Open(int32, string)
    ret
  }

  .method public static object FamilyMethod() noinlining
  {
    call string Vault::Guarded()
    ret
  }

  .method public static object PrivateField() noinlining
  {
    ldsfld int32 Vault::secret
    box [mscorlib]System.Int32
    ret
  }

  .method public static object PrivateType() noinlining
  {
    ldc.i4.0
    newarr Vault/Inner
    ret
  }

  .method public static object InternalType() noinlining
  {
    ldc.i4.0
    newarr [System.Private.CoreLib]System.RuntimeType
    ret
  }

  .method public static object InheritedMethod() noinlining
  {
    call string Annex::Shared()
    ret
  }

  .method public static object InheritedField() noinlining
  {
    ldsfld int32 Annex::shared
    box [mscorlib]System.Int32
    ret
  }

  .method public static object TypeConstraint() noinlining
  {
    call string class NeedsClass`1<int32>::Name()
    ret
  }

  .method public static object MethodConstraint() noinlining
  {
    call string Program::NeedsValue<string>()
    ret
  }

  .method public static object MissingOverload() noinlining
  {
    ldnull
    ldnull
    ldc.i4.0
    conv.u
    ldnull
    call string [mscorlib]System.String::Concat(class [mscorlib]System.Collections.Generic.List`1<int32>, uint8[,], char*, valuetype [mscorlib]System.Environment/SpecialFolder[])
    ret
  }

  .method public static object MissingOnGeneric() noinlining
  {
    ldnull
    ldnull
    ldnull
    call instance !0 class [mscorlib]System.Collections.Generic.List`1<string>::Nothing<object>(!!0, !0[])
    ret
  }

  .method public static object MissingOnNested() noinlining
  {
    ldc.i4.0
    conv.u
    call string valuetype [mscorlib]System.Collections.Generic.List`1/Enumerator<int32>::Nothing(int32&)
    ret
  }

  .method public static object MissingField() noinlining
  {
    ldsfld string class [mscorlib]System.Collections.Generic.List`1<int32>::nothing
    ret
  }

  .method public static object MissingType() noinlining
  {
    ldc.i4.0
    newarr [mscorlib]System.NoSuchType
    ret
  }

  .method public static object MissingNestedType() noinlining
  {
    ldc.i4.0
    newarr [mscorlib]System.Environment/Nothing
    ret
  }

  .method public static object MissingAssembly() noinlining
  {
    ldc.i4.0
    newarr [NotDeployed]Plugin.Base
    ret
  }

  .method public static object ArrayOfByrefLike() noinlining
  {
    ldc.i4.0
    newarr valuetype [System.Runtime]System.Span`1<int32>
    ret
  }

  .method public static void Show(native int action, string label)
  {
    ldarg.1
    call void [mscorlib]System.Console::WriteLine(string)
    .try
    {
      ldarg.0
      calli object()
      call void [mscorlib]System.Console::WriteLine(object)
      leave Done
    }
    catch [mscorlib]System.Exception
    {
      dup
      callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType()
      call void [mscorlib]System.Console::WriteLine(object)
      callvirt instance string [mscorlib]System.Exception::get_Message()
      call void [mscorlib]System.Console::WriteLine(string)
      leave Done
    }
  Done:
    ret
  }

  .method public static void Main()
  {
    .entrypoint
    ldftn object Program::Ambiguous() ldstr "Ambiguous" call void Program::Show(native int, string)
    ldftn object Program::Reabstracted() ldstr "Reabstracted" call void Program::Show(native int, string)
    ldftn object Program::Preserved() ldstr "Preserved" call void Program::Show(native int, string)
    ldftn object Program::PrivateMethod() ldstr "PrivateMethod" call void Program::Show(native int, string)
    ldftn object Program::FamilyMethod() ldstr "FamilyMethod" call void Program::Show(native int, string)
    ldftn object Program::PrivateField() ldstr "PrivateField" call void Program::Show(native int, string)
    ldftn object Program::PrivateType() ldstr "PrivateType" call void Program::Show(native int, string)
    ldftn object Program::InternalType() ldstr "InternalType" call void Program::Show(native int, string)
    ldftn object Program::InheritedMethod() ldstr "InheritedMethod" call void Program::Show(native int, string)
    ldftn object Program::InheritedField() ldstr "InheritedField" call void Program::Show(native int, string)
    ldftn object Program::TypeConstraint() ldstr "TypeConstraint" call void Program::Show(native int, string)
    ldftn object Program::MethodConstraint() ldstr "MethodConstraint" call void Program::Show(native int, string)
    ldftn object Program::MissingOverload() ldstr "MissingOverload" call void Program::Show(native int, string)
    ldftn object Program::MissingOnGeneric() ldstr "MissingOnGeneric" call void Program::Show(native int, string)
    ldftn object Program::MissingOnNested() ldstr "MissingOnNested" call void Program::Show(native int, string)
    ldftn object Program::MissingField() ldstr "MissingField" call void Program::Show(native int, string)
    ldftn object Program::MissingType() ldstr "MissingType" call void Program::Show(native int, string)
    ldftn object Program::MissingNestedType() ldstr "MissingNestedType" call void Program::Show(native int, string)
    ldftn object Program::MissingAssembly() ldstr "MissingAssembly" call void Program::Show(native int, string)
    ldftn object Program::ArrayOfByrefLike() ldstr "ArrayOfByrefLike" call void Program::Show(native int, string)
    ret
  }
}
