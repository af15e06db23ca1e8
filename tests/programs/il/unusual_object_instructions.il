// Forms of the object-model instructions that C# does not write, some of them invalid.
.assembly extern mscorlib {}
.assembly unusual_object_instructions {}

.class public sequential sealed Triple extends [mscorlib]System.ValueType
{
  .field public int64 a .field public int64 b .field public int64 c
  .method public instance void .ctor(int64 a) { ldarg.0 ldarg.1 stfld int64 Triple::a ret }
  .method public instance void Bump() { ldarg.0 dup ldfld int64 Triple::a ldc.i8 1 add stfld int64 Triple::a ret }
}

.class public sequential sealed Odd extends [mscorlib]System.ValueType { .field public uint8 a .field public uint8 b .field public uint8 c }

.class public abstract Base extends [mscorlib]System.Object
{
  .field public valuetype Triple triple
  .field public static int32 counter
  .field public static literal int32 Constant = int32(5)
  .field private static int32 secret
  .class nested private Inner extends [mscorlib]System.Object {}
  .method public instance void .ctor() { ldarg.0 call instance void [mscorlib]System.Object::.ctor() ret }
  .method public abstract virtual instance int32 Abstract() {}
  .method public static int32 Static() { ldc.i4.1 ret }
  .method private static int32 Hidden() { ldc.i4.1 ret }
  .method public static vararg int32 Variadic() { ldc.i4.1 ret }
}

.class public Derived extends Base
{
  .method public instance void .ctor() { ldarg.0 call instance void Base::.ctor() ret }
  .method public virtual instance int32 Abstract() { ldc.i4.2 ret }
  .method public instance string ReplaceThis(class Derived other) { ldarg.1 starg.s 0 ldarg.0 callvirt instance string [mscorlib]System.Object::ToString() ret }
  .method public instance bool Locked() synchronized { ldarg.0 call bool [mscorlib]System.Threading.Monitor::IsEntered(object) ret }
  .method public instance void ThrowLocked() synchronized { ldnull throw }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
  // These hide a constant from the compiler.
  .method static int32 I(int32 v) noinlining { ldarg.0 ret }
  .method static native int N(int64 v) noinlining { ldarg.0 conv.i ret }
  .method static float64 D(float64 v) noinlining { ldarg.0 ret }

  .method static object StructSurvivesStore() noinlining
  {
    .locals init (valuetype Triple t)
    ldc.i8 1 newobj instance void Triple::.ctor(int64) stloc.0 ldloc.0
    ldc.i8 2 newobj instance void Triple::.ctor(int64) stloc.0
    ldfld int64 Triple::a box [mscorlib]System.Int64 ret
  }
  .method static object StructSurvivesCall() noinlining
  {
    .locals init (valuetype Triple t)
    ldloc.0 ldloca.s t call instance void Triple::Bump()
    ldfld int64 Triple::a box [mscorlib]System.Int64 ret
  }
  .method static object FieldSurvivesStore() noinlining
  {
    .locals init (class Base o)
    newobj instance void Derived::.ctor() stloc.0 ldloc.0 ldfld valuetype Triple Base::triple
    ldloc.0 ldflda valuetype Triple Base::triple ldc.i8 9 stfld int64 Triple::a
    ldfld int64 Triple::a box [mscorlib]System.Int64 ret
  }
  .method static object FieldSurvivesNewOwner() noinlining
  {
    .locals init (class Base o)
    newobj instance void Derived::.ctor() stloc.0 ldloc.0 ldfld valuetype Triple Base::triple
    ldnull stloc.0
    ldfld int64 Triple::a box [mscorlib]System.Int64 ret
  }
  .method static object StructCarriedRoundLoop() noinlining
  {
    .locals init (valuetype Triple t, int32 n)
    ldc.i8 1 newobj instance void Triple::.ctor(int64)
    Loop: dup stloc.0 ldloca.s t call instance void Triple::Bump() pop ldloc.0
    ldloc.1 ldc.i4.1 add dup stloc.1 ldc.i4.5 blt Loop
    ldfld int64 Triple::a box [mscorlib]System.Int64 ret
  }
  .method static object AddressOfFieldOfValue() noinlining
  {
    ldc.i8 1 newobj instance void Triple::.ctor(int64) ldflda int64 Triple::a ldind.i8 box [mscorlib]System.Int64 ret
  }
  .method static object CopyObject() noinlining
  {
    .locals init (valuetype Odd[] items, string a, string b)
    ldc.i4.2 newarr Odd stloc.0
    ldloc.0 ldc.i4.1 ldelema Odd ldc.i4.7 stfld uint8 Odd::c
    ldloc.0 ldc.i4.0 ldelema Odd ldloc.0 ldc.i4.1 ldelema Odd cpobj Odd
    ldstr "copied " stloc.1 ldloca.s b ldloca.s a cpobj [mscorlib]System.String
    ldloc.2 ldloc.0 ldc.i4.0 ldelem Odd ldfld uint8 Odd::c box [mscorlib]System.Byte
    call string [mscorlib]System.String::Concat(object, object) ret
  }
  .method static object VolatileUnaligned() noinlining
  {
    .locals init (valuetype Triple t, valuetype Triple u)
    ldloca.s t ldc.i4.1 add ldc.i4.3 unaligned. 1 volatile. stind.i4
    ldloca.s u ldloca.s t volatile. ldobj Triple volatile. stobj Triple ldloc.1
    ldfld int64 Triple::a box [mscorlib]System.Int64 ret
  }
  .method static object InstanceFormOnStatic() noinlining
  {
    ldnull ldc.i4.6 stfld int32 Base::counter ldnull ldfld int32 Base::counter box [mscorlib]System.Int32 ret
  }
  .method static object StaticFormOnInstance() noinlining { ldsfld valuetype Triple Base::triple box Triple ret }
  .method static object LiteralField() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    ldsfld int32 Base::Constant box [mscorlib]System.Int32 ret
  }
  .method static object PrivateField() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    ldsfld int32 Base::secret box [mscorlib]System.Int32 ret
  }
  .method static object PrivateMethod() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    call int32 Base::Hidden() box [mscorlib]System.Int32 ret
  }
  .method static object FieldAddressOfNull() noinlining
  {
    ldc.i8 0 call native int Program::N(int64) ldflda int64 Triple::b conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object LoadThroughNull() noinlining { ldc.i8 0 call native int Program::N(int64) ldobj Triple box Triple ret }
  .method static object EmptyBlockAtNull() noinlining
  {
    ldc.i8 0 call native int Program::N(int64) ldc.i8 0 call native int Program::N(int64) ldc.i4 0 call int32 Program::I(int32) cpblk ldc.i8 0 call native int Program::N(int64) ldc.i4.0 ldc.i4 0 call int32 Program::I(int32) initblk ldstr "fine" ret
  }
  .method static object BlockAtNull() noinlining
  {
    ldc.i8 0 call native int Program::N(int64) ldc.i4.0 ldc.i4 8 call int32 Program::I(int32) initblk ldstr "fine" ret
  }
  .method static object NewAbstract() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    newobj instance void Base::.ctor() ret
  }
  .method static object CallAbstract() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    newobj instance void Derived::.ctor() call instance int32 Base::Abstract() box [mscorlib]System.Int32 ret
  }
  .method static object CallvirtStatic() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    callvirt int32 Base::Static() box [mscorlib]System.Int32 ret
  }
  .method static object CallVariadic() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    call vararg int32 Base::Variadic() box [mscorlib]System.Int32 ret
  }
  .method static object ArgumentList() noinlining { arglist pop ldnull ret }
  .method static object NoPrefix() noinlining
  {
    .emitbyte 0xFE .emitbyte 0x19 .emitbyte 0x04 ldc.i4.1 newarr [mscorlib]System.Int32 ldlen conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object Break() noinlining { break ldstr "fine" ret }
  .method static object StoreToThis() noinlining
  {
    newobj instance void Derived::.ctor() ldnull call instance string Derived::ReplaceThis(class Derived) ret
  }
  .method static object Synchronized() noinlining
  {
    newobj instance void Derived::.ctor() call instance bool Derived::Locked() box [mscorlib]System.Boolean ret
  }
  .method static object SynchronizedThrows() noinlining
  {
    .locals init (class Derived d)
    newobj instance void Derived::.ctor() stloc.0
    .try { ldloc.0 call instance void Derived::ThrowLocked() leave Done } catch [mscorlib]System.Object { leave Done }
    Done: ldloc.0 call bool [mscorlib]System.Threading.Monitor::IsEntered(object) box [mscorlib]System.Boolean ret
  }
  .method static object TypedReferenceValue() noinlining
  {
    .locals init (int32 v)
    ldloca.s v mkrefany [mscorlib]System.Int32 refanyval [mscorlib]System.Int32 ldc.i4.8 stind.i4 ldloc.0 box [mscorlib]System.Int32 ret
  }
  .method static object TypedReferenceMismatch() noinlining
  {
    .locals init (int32 v)
    ldloca.s v mkrefany [mscorlib]System.Int32 refanyval [mscorlib]System.UInt32 ldind.i4 box [mscorlib]System.Int32 ret
  }
  .method static object TypedReferenceOfPointer() noinlining
  {
    .locals init (int32* v)
    ldloca.s v mkrefany int32* refanytype
    call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle) ret
  }
  .method static object EmptyTypedReference() noinlining
  {
    .locals init (typedref v)
    ldloc.0 refanytype
    call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle) ret
  }
  .method static object BoxByrefLike() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    .locals init (typedref v)
    ldloc.0 box [mscorlib]System.TypedReference ret
  }
  .method static object ByrefLikeIsNotNull() noinlining
  {
    .locals init (typedref v)
    ldloc.0 box [mscorlib]System.TypedReference brtrue Yes ldstr "no" ret Yes: ldstr "yes" ret
  }
  .method static object ByrefLikeIsInstance() noinlining
  {
    .locals init (typedref v)
    ldloc.0 box [mscorlib]System.TypedReference isinst [mscorlib]System.IDisposable brtrue Yes ldstr "no" ret Yes: ldstr "yes" ret
  }
  .method static object ByrefLikeUnboxed() noinlining
  {
    .locals init (typedref v)
    ldloc.0 box [mscorlib]System.TypedReference isinst [mscorlib]System.TypedReference
    unbox.any [mscorlib]System.TypedReference stloc.0 ldstr "fine" ret
  }
  .method static object BoxReference() noinlining { ldstr "same" box [mscorlib]System.String ret }
  .method static object UnboxInPlace() noinlining { ldc.i4.1 box [mscorlib]System.Int32 dup unbox [mscorlib]System.Int32 ldc.i4.4 stind.i4 ret }
  .method static object UnboxNullable() noinlining
  {
    ldc.i4.3 box [mscorlib]System.Int32 unbox valuetype [mscorlib]System.Nullable`1<int32>
    call instance !0 valuetype [mscorlib]System.Nullable`1<int32>::get_Value() box [mscorlib]System.Int32 ret
  }
  .method static object BoxThenUnboxEnum() noinlining
  {
    ldc.i4 3 call int32 Program::I(int32) box [mscorlib]System.Int32 unbox.any [mscorlib]System.DayOfWeek box [mscorlib]System.DayOfWeek ret
  }
  .method static object BoxThenUnboxOther() noinlining
  {
    ldc.i4 3 call int32 Program::I(int32) box [mscorlib]System.Int32 unbox.any [mscorlib]System.UInt32 box [mscorlib]System.Int32 ret
  }
  .method static object BoxThenUnboxSmall() noinlining
  {
    ldc.i4 511 call int32 Program::I(int32) box [mscorlib]System.Byte unbox.any [mscorlib]System.Byte box [mscorlib]System.Int32 ret
  }
  .method static object EmptyNullableIsInstance() noinlining
  {
    .locals init (valuetype [mscorlib]System.Nullable`1<int32> v)
    ldloc.0 box valuetype [mscorlib]System.Nullable`1<int32> isinst [mscorlib]System.Int32 unbox.any [mscorlib]System.Int32 box [mscorlib]System.Int32 ret
  }
  .method static object CastToValueType() noinlining
  {
    ldc.i4.3 box [mscorlib]System.Int32 castclass valuetype [mscorlib]System.Nullable`1<int32> isinst [mscorlib]System.Int32 ret
  }
  .method static object ElementAddressOfCovariant() noinlining
  {
    ldc.i4.1 newarr [mscorlib]System.String ldc.i4.0 ldelema [mscorlib]System.Object ldind.ref ret
  }
  .method static object ReadonlyElementAddress() noinlining
  {
    ldc.i4.1 newarr [mscorlib]System.String ldc.i4.0 readonly. ldelema [mscorlib]System.Object ldind.ref ret
  }
  .method static object VectorByConstructor() noinlining { ldc.i4.2 newobj instance void int32[]::.ctor(int32) ret }
  .method static object JaggedByConstructor() noinlining
  {
    ldc.i4.2 ldc.i4.3 newobj instance void int32[][]::.ctor(int32, int32) ldc.i4.1 ldelem.ref ret
  }
  .method static object SizeOfReference() noinlining { sizeof [mscorlib]System.String sizeof Odd add box [mscorlib]System.Int32 ret }
  .method static object DelegateOnNull() noinlining
  {
    ldnull ldftn instance string [mscorlib]System.Object::ToString()
    newobj instance void class [mscorlib]System.Func`1<string>::.ctor(object, native int) ret
  }
  .method static object OpenInstanceDelegate() noinlining
  {
    ldnull ldftn instance string [mscorlib]System.String::Trim()
    newobj instance void class [mscorlib]System.Func`2<string, string>::.ctor(object, native int)
    ldstr " open " callvirt instance !1 class [mscorlib]System.Func`2<string, string>::Invoke(!0) ret
  }
  .method static object DelegateThroughLocal() noinlining
  {
    .locals init (native int code)
    ldftn int32 Base::Static() stloc.0
    ldnull ldloc.0 newobj instance void class [mscorlib]System.Func`1<int32>::.ctor(object, native int)
    callvirt instance !0 class [mscorlib]System.Func`1<int32>::Invoke() box [mscorlib]System.Int32 ret
  }
  .method static object ResumeInsideTry() noinlining
  {
    .try { ldnull throw Resume: leave Done } catch [mscorlib]System.Object { leave Resume }
    Done: ldstr "resumed" ret
  }
  .method static object RethrowFromFinallyInCatch() noinlining
  {
    .try { ldnull throw }
    catch [mscorlib]System.Object { pop .try { leave Done } finally { rethrow } }
    Done: ldstr "done" ret
  }
  .method static object AllocateInHandler() noinlining
  {
    .try { leave Done } finally { ldc.i4.8 localloc pop endfinally }
    Done: ldstr "done" ret
  }
  .method static object FloatAsCondition() noinlining { ldc.r8 1.0 call float64 Program::D(float64) brtrue Yes ldstr "no" ret Yes: ldstr "yes" ret }
  .method static object BrokenConstraint() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    newobj instance void class [mscorlib]System.Collections.Generic.List`1<valuetype [mscorlib]System.Nullable`1<string>>::.ctor() ret
  }
  .method static object PrivateType() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    ldnull castclass Base/Inner ret
  }
  .method static object SizeOfPrivateType() noinlining { sizeof Base/Inner box [mscorlib]System.Int32 ret }
  .method static object ArrayOfPrivateType() noinlining { ldc.i4.0 newarr Base/Inner ret }
  .method static object TokenOfPrivateType() noinlining
  {
    ldtoken Base/Inner call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle) ret
  }
  .method static object TokenOfPrivateMethod() noinlining { ldtoken method int32 Base::Hidden() box [mscorlib]System.RuntimeMethodHandle ret }
  .method static object PointerToPrivateMethod() noinlining
  {
    ldstr "started, " call void [mscorlib]System.Console::Write(string)
    ldftn int32 Base::Hidden() calli int32() box [mscorlib]System.Int32 ret
  }

  .method static void Show(string name, native int target)
  {
    ldarg.0 ldstr ": " call string [mscorlib]System.String::Concat(string, string) call void [mscorlib]System.Console::Write(string)
    .try { ldarg.1 calli object() call void [mscorlib]System.Console::WriteLine(object) leave Done }
    catch [mscorlib]System.Exception
    {
      dup callvirt instance class [mscorlib]System.Type [mscorlib]System.Object::GetType() call void [mscorlib]System.Console::Write(object)
      ldstr " " call void [mscorlib]System.Console::Write(string)
      callvirt instance string [mscorlib]System.Exception::get_Message() call void [mscorlib]System.Console::WriteLine(string)
      leave Done
    }
  Done:
    ret
  }

  .method static void Main()
  {
    .entrypoint
    ldstr "StructSurvivesStore" ldftn object Program::StructSurvivesStore() call void Program::Show(string, native int)
    ldstr "StructSurvivesCall" ldftn object Program::StructSurvivesCall() call void Program::Show(string, native int)
    ldstr "FieldSurvivesStore" ldftn object Program::FieldSurvivesStore() call void Program::Show(string, native int)
    ldstr "FieldSurvivesNewOwner" ldftn object Program::FieldSurvivesNewOwner() call void Program::Show(string, native int)
    ldstr "StructCarriedRoundLoop" ldftn object Program::StructCarriedRoundLoop() call void Program::Show(string, native int)
    ldstr "AddressOfFieldOfValue" ldftn object Program::AddressOfFieldOfValue() call void Program::Show(string, native int)
    ldstr "CopyObject" ldftn object Program::CopyObject() call void Program::Show(string, native int)
    ldstr "VolatileUnaligned" ldftn object Program::VolatileUnaligned() call void Program::Show(string, native int)
    ldstr "InstanceFormOnStatic" ldftn object Program::InstanceFormOnStatic() call void Program::Show(string, native int)
    ldstr "StaticFormOnInstance" ldftn object Program::StaticFormOnInstance() call void Program::Show(string, native int)
    ldstr "LiteralField" ldftn object Program::LiteralField() call void Program::Show(string, native int)
    ldstr "PrivateField" ldftn object Program::PrivateField() call void Program::Show(string, native int)
    ldstr "PrivateMethod" ldftn object Program::PrivateMethod() call void Program::Show(string, native int)
    ldstr "FieldAddressOfNull" ldftn object Program::FieldAddressOfNull() call void Program::Show(string, native int)
    ldstr "LoadThroughNull" ldftn object Program::LoadThroughNull() call void Program::Show(string, native int)
    ldstr "EmptyBlockAtNull" ldftn object Program::EmptyBlockAtNull() call void Program::Show(string, native int)
    ldstr "BlockAtNull" ldftn object Program::BlockAtNull() call void Program::Show(string, native int)
    ldstr "NewAbstract" ldftn object Program::NewAbstract() call void Program::Show(string, native int)
    ldstr "CallAbstract" ldftn object Program::CallAbstract() call void Program::Show(string, native int)
    ldstr "CallvirtStatic" ldftn object Program::CallvirtStatic() call void Program::Show(string, native int)
    ldstr "CallVariadic" ldftn object Program::CallVariadic() call void Program::Show(string, native int)
    ldstr "ArgumentList" ldftn object Program::ArgumentList() call void Program::Show(string, native int)
    ldstr "NoPrefix" ldftn object Program::NoPrefix() call void Program::Show(string, native int)
    ldstr "Break" ldftn object Program::Break() call void Program::Show(string, native int)
    ldstr "StoreToThis" ldftn object Program::StoreToThis() call void Program::Show(string, native int)
    ldstr "Synchronized" ldftn object Program::Synchronized() call void Program::Show(string, native int)
    ldstr "SynchronizedThrows" ldftn object Program::SynchronizedThrows() call void Program::Show(string, native int)
    ldstr "TypedReferenceValue" ldftn object Program::TypedReferenceValue() call void Program::Show(string, native int)
    ldstr "TypedReferenceMismatch" ldftn object Program::TypedReferenceMismatch() call void Program::Show(string, native int)
    ldstr "TypedReferenceOfPointer" ldftn object Program::TypedReferenceOfPointer() call void Program::Show(string, native int)
    ldstr "EmptyTypedReference" ldftn object Program::EmptyTypedReference() call void Program::Show(string, native int)
    ldstr "BoxByrefLike" ldftn object Program::BoxByrefLike() call void Program::Show(string, native int)
    ldstr "ByrefLikeIsNotNull" ldftn object Program::ByrefLikeIsNotNull() call void Program::Show(string, native int)
    ldstr "ByrefLikeIsInstance" ldftn object Program::ByrefLikeIsInstance() call void Program::Show(string, native int)
    ldstr "ByrefLikeUnboxed" ldftn object Program::ByrefLikeUnboxed() call void Program::Show(string, native int)
    ldstr "BoxReference" ldftn object Program::BoxReference() call void Program::Show(string, native int)
    ldstr "UnboxInPlace" ldftn object Program::UnboxInPlace() call void Program::Show(string, native int)
    ldstr "UnboxNullable" ldftn object Program::UnboxNullable() call void Program::Show(string, native int)
    ldstr "BoxThenUnboxEnum" ldftn object Program::BoxThenUnboxEnum() call void Program::Show(string, native int)
    ldstr "BoxThenUnboxOther" ldftn object Program::BoxThenUnboxOther() call void Program::Show(string, native int)
    ldstr "BoxThenUnboxSmall" ldftn object Program::BoxThenUnboxSmall() call void Program::Show(string, native int)
    ldstr "EmptyNullableIsInstance" ldftn object Program::EmptyNullableIsInstance() call void Program::Show(string, native int)
    ldstr "CastToValueType" ldftn object Program::CastToValueType() call void Program::Show(string, native int)
    ldstr "ElementAddressOfCovariant" ldftn object Program::ElementAddressOfCovariant() call void Program::Show(string, native int)
    ldstr "ReadonlyElementAddress" ldftn object Program::ReadonlyElementAddress() call void Program::Show(string, native int)
    ldstr "VectorByConstructor" ldftn object Program::VectorByConstructor() call void Program::Show(string, native int)
    ldstr "JaggedByConstructor" ldftn object Program::JaggedByConstructor() call void Program::Show(string, native int)
    ldstr "SizeOfReference" ldftn object Program::SizeOfReference() call void Program::Show(string, native int)
    ldstr "DelegateOnNull" ldftn object Program::DelegateOnNull() call void Program::Show(string, native int)
    ldstr "OpenInstanceDelegate" ldftn object Program::OpenInstanceDelegate() call void Program::Show(string, native int)
    ldstr "DelegateThroughLocal" ldftn object Program::DelegateThroughLocal() call void Program::Show(string, native int)
    ldstr "ResumeInsideTry" ldftn object Program::ResumeInsideTry() call void Program::Show(string, native int)
    ldstr "RethrowFromFinallyInCatch" ldftn object Program::RethrowFromFinallyInCatch() call void Program::Show(string, native int)
    ldstr "AllocateInHandler" ldftn object Program::AllocateInHandler() call void Program::Show(string, native int)
    ldstr "FloatAsCondition" ldftn object Program::FloatAsCondition() call void Program::Show(string, native int)
    ldstr "BrokenConstraint" ldftn object Program::BrokenConstraint() call void Program::Show(string, native int)
    ldstr "PrivateType" ldftn object Program::PrivateType() call void Program::Show(string, native int)
    ldstr "SizeOfPrivateType" ldftn object Program::SizeOfPrivateType() call void Program::Show(string, native int)
    ldstr "ArrayOfPrivateType" ldftn object Program::ArrayOfPrivateType() call void Program::Show(string, native int)
    ldstr "TokenOfPrivateType" ldftn object Program::TokenOfPrivateType() call void Program::Show(string, native int)
    ldstr "TokenOfPrivateMethod" ldftn object Program::TokenOfPrivateMethod() call void Program::Show(string, native int)
    ldstr "PointerToPrivateMethod" ldftn object Program::PointerToPrivateMethod() call void Program::Show(string, native int)
    ret
  }
}
