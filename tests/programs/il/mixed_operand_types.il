// Operands whose types differ: int32 with native int, float32 with float64, and byrefs with numbers.
.assembly extern mscorlib {}
.assembly mixed_operand_types {}

.class public abstract sealed Program extends [mscorlib]System.Object
{
  .field static native unsigned int word

  // These hide a constant from the compiler.
  .method static int32 I(int32 v) noinlining { ldarg.0 ret }
  .method static native int N(int64 v) noinlining { ldarg.0 conv.i ret }
  .method static float32 F(float32 v) noinlining { ldarg.0 ret }
  .method static float64 D(float64 v) noinlining { ldarg.0 ret }
  .method static int64 Take(native unsigned int v) noinlining { ldarg.0 conv.i8 ret }

  .method static object AddInt32ToNative() noinlining
  {
    ldc.i8 0x20000001 call native int Program::N(int64) ldc.i4 -2 call int32 Program::I(int32) add conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object AndInt32ToNative() noinlining
  {
    ldc.i8 0x20000001 call native int Program::N(int64) ldc.i4 -2 call int32 Program::I(int32) and conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object DivUnInt32ToNative() noinlining
  {
    ldc.i8 0x20000001 call native int Program::N(int64) ldc.i4 -2 call int32 Program::I(int32) div.un conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object RemUnInt32ToNative() noinlining
  {
    ldc.i8 0x20000001 call native int Program::N(int64) ldc.i4 -2 call int32 Program::I(int32) rem.un conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object AddOvfUnInt32ToNative() noinlining
  {
    ldc.i8 0x20000001 call native int Program::N(int64) ldc.i4 -2 call int32 Program::I(int32) add.ovf.un conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object MulOvfUnInt32ToNative() noinlining
  {
    ldc.i8 0x20000001 call native int Program::N(int64) ldc.i4 -2 call int32 Program::I(int32) mul.ovf.un conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object SubOvfInt32ToNative() noinlining
  {
    ldc.i8 0x20000001 call native int Program::N(int64) ldc.i4 -2 call int32 Program::I(int32) sub.ovf conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object CeqInt32First() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) ceq box [mscorlib]System.Int32 ret
  }
  .method static object CeqInt32Second() noinlining
  {
    ldc.i8 0xFFFFFFFF call native int Program::N(int64) ldc.i4 -1 call int32 Program::I(int32) ceq box [mscorlib]System.Int32 ret
  }
  .method static object CltUnInt32First() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) clt.un box [mscorlib]System.Int32 ret
  }
  .method static object CltUnInt32Second() noinlining
  {
    ldc.i8 0xFFFFFFFF call native int Program::N(int64) ldc.i4 -1 call int32 Program::I(int32) clt.un box [mscorlib]System.Int32 ret
  }
  .method static object CgtUnInt32First() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) cgt.un box [mscorlib]System.Int32 ret
  }
  .method static object CgtUnInt32Second() noinlining
  {
    ldc.i8 0xFFFFFFFF call native int Program::N(int64) ldc.i4 -1 call int32 Program::I(int32) cgt.un box [mscorlib]System.Int32 ret
  }
  .method static object CltInt32First() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) clt box [mscorlib]System.Int32 ret
  }
  .method static object CltInt32Second() noinlining
  {
    ldc.i8 0xFFFFFFFF call native int Program::N(int64) ldc.i4 -1 call int32 Program::I(int32) clt box [mscorlib]System.Int32 ret
  }
  .method static object BeqMixed() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) beq Yes
    ldstr "no" ret
    Yes: ldstr "yes" ret
  }
  .method static object BneUnMixed() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) bne.un Yes
    ldstr "no" ret
    Yes: ldstr "yes" ret
  }
  .method static object BgtUnMixed() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) bgt.un Yes
    ldstr "no" ret
    Yes: ldstr "yes" ret
  }
  .method static object BgeMixed() noinlining
  {
    ldc.i4 -1 call int32 Program::I(int32) ldc.i8 0xFFFFFFFF call native int Program::N(int64) bge Yes
    ldstr "no" ret
    Yes: ldstr "yes" ret
  }
  .method static object SingleTimesDouble() noinlining
  {
    ldc.r4 0.1 call float32 Program::F(float32) ldc.r8 3.0 call float64 Program::D(float64) mul box [mscorlib]System.Double ret
  }
  .method static object SingleTimesSingle() noinlining
  {
    ldc.r4 0.1 call float32 Program::F(float32) ldc.r4 3.0 call float32 Program::F(float32) mul box [mscorlib]System.Double ret
  }
  .method static object SingleEqualsDouble() noinlining
  {
    ldc.r4 0.1 call float32 Program::F(float32) ldc.r8 0.1 call float64 Program::D(float64) ceq box [mscorlib]System.Int32 ret
  }
  .method static object DoubleToSingleLocal() noinlining
  {
    .locals init (float32 v)
    ldc.r8 0.1 call float64 Program::D(float64) stloc.0 ldloc.0 box [mscorlib]System.Double ret
  }
  .method static object NativeToInt32Local() noinlining
  {
    .locals init (int32 v)
    ldc.i8 0x100000005 call native int Program::N(int64) stloc.0 ldloc.0 box [mscorlib]System.Int32 ret
  }
  .method static object Int32ToNativeLocal() noinlining
  {
    .locals init (native unsigned int v)
    ldc.i4 -5 call int32 Program::I(int32) stloc.0 ldloc.0 conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object Int32ToNativeArgument() noinlining
  {
    ldc.i4 -5 call int32 Program::I(int32) call int64 Program::Take(native unsigned int) conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object Int32ToNativeField() noinlining
  {
    ldc.i4 -5 call int32 Program::I(int32) stsfld native unsigned int Program::word ldsfld native unsigned int Program::word conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object ShiftByNative() noinlining
  {
    ldc.i4 3 call int32 Program::I(int32) ldc.i8 33 call native int Program::N(int64) shl box [mscorlib]System.Int32 ret
  }
  .method static object SwitchOnNative() noinlining
  {
    ldc.i8 0x100000001 call native int Program::N(int64) switch (Zero, One)
    ldstr "default" ret
    Zero: ldstr "zero" ret
    One: ldstr "one" ret
  }
  .method static object EmptySwitch() noinlining { ldc.i4 0 call int32 Program::I(int32) switch () ldstr "default" ret }
  .method static object NativeIndex() noinlining
  {
    ldc.i4.2 newarr [mscorlib]System.Int32 ldc.i8 0x100000001 call native int Program::N(int64) ldelem.i4 box [mscorlib]System.Int32 ret
  }
  .method static object NativeLength() noinlining
  {
    ldc.i8 3 call native int Program::N(int64) newarr [mscorlib]System.Int32 ldlen conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object NegativeLength() noinlining { ldc.i4 -3 call int32 Program::I(int32) newarr [mscorlib]System.Int32 ret }
  .method static object LengthTimesLarge() noinlining
  {
    ldc.i4 4 call int32 Program::I(int32) newarr [mscorlib]System.Byte ldlen ldc.i4 0x40000000 mul conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object UnsignedToSingle() noinlining
  {
    ldc.i8 0x8000008000000001 call native int Program::N(int64) conv.r.un conv.r4 box [mscorlib]System.Double ret
  }
  .method static object UnsignedToDouble() noinlining { ldc.i4 -1 call int32 Program::I(int32) conv.r.un box [mscorlib]System.Double ret }
  .method static object UnsignedOfFloat() noinlining { ldc.r8 -2.5 call float64 Program::D(float64) conv.r.un box [mscorlib]System.Double ret }
  .method static object CheckedUnsignedOfFloat() noinlining
  {
    ldc.r8 -2.5 call float64 Program::D(float64) conv.ovf.i4.un box [mscorlib]System.Int32 ret
  }
  .method static object FloatToSmall() noinlining { ldc.r8 3.0e10 call float64 Program::D(float64) conv.u2 box [mscorlib]System.Int32 ret }
  .method static object NegativeFloatToByte() noinlining { ldc.r8 -2.5 call float64 Program::D(float64) conv.u1 box [mscorlib]System.Int32 ret }
  .method static object FiniteInfinity() noinlining
  {
    ldc.r8 1.0 call float64 Program::D(float64) ldc.r8 0.0 call float64 Program::D(float64) div ckfinite box [mscorlib]System.Double ret
  }
  .method static object FiniteNan() noinlining { ldc.r4 0.0 call float32 Program::F(float32) dup div ckfinite box [mscorlib]System.Double ret }
  .method static object FiniteNumber() noinlining { ldc.r4 2.5 call float32 Program::F(float32) ckfinite box [mscorlib]System.Double ret }
  .method static object RemainderOverflows() noinlining
  {
    ldc.i4 0x80000000 call int32 Program::I(int32) ldc.i4 -1 call int32 Program::I(int32) rem box [mscorlib]System.Int32 ret
  }
  .method static object ConstantDivisionOverflows() noinlining { ldc.i8 0x8000000000000000 ldc.i8 -1 div conv.i8 box [mscorlib]System.Int64 ret }
  .method static object ByrefDifference() noinlining
  {
    .locals init (int32& p)
    ldc.i4.8 newarr [mscorlib]System.Int32 dup ldc.i4.5 ldelema [mscorlib]System.Int32 stloc.0
    ldc.i4.1 ldelema [mscorlib]System.Int32 ldloc.0 sub conv.i8 box [mscorlib]System.Int64 ret
  }
  .method static object ByrefPlusInt32() noinlining
  {
    .locals init (int64 v)
    ldc.i8 0x1122334455667788 stloc.0
    ldc.i4 6 call int32 Program::I(int32) ldloca.s v add ldc.i4 -2 call int32 Program::I(int32) add ldc.i4.1 sub ldind.u1 box [mscorlib]System.Int32 ret
  }
  .method static object ByrefAgainstNative() noinlining
  {
    .locals init (int32 v)
    ldloca.s v dup conv.u ceq box [mscorlib]System.Int32 ret
  }
  .method static object ByrefOrNativeAtMerge() noinlining
  {
    .locals init (int32 v)
    ldc.i4.7 stloc.0 ldc.i4 1 call int32 Program::I(int32) brtrue Managed
    ldc.i4.0 conv.u br Join
    Managed: ldloca.s v
    Join: ldind.i4 box [mscorlib]System.Int32 ret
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
    ldstr "AddInt32ToNative" ldftn object Program::AddInt32ToNative() call void Program::Show(string, native int)
    ldstr "AndInt32ToNative" ldftn object Program::AndInt32ToNative() call void Program::Show(string, native int)
    ldstr "DivUnInt32ToNative" ldftn object Program::DivUnInt32ToNative() call void Program::Show(string, native int)
    ldstr "RemUnInt32ToNative" ldftn object Program::RemUnInt32ToNative() call void Program::Show(string, native int)
    ldstr "AddOvfUnInt32ToNative" ldftn object Program::AddOvfUnInt32ToNative() call void Program::Show(string, native int)
    ldstr "MulOvfUnInt32ToNative" ldftn object Program::MulOvfUnInt32ToNative() call void Program::Show(string, native int)
    ldstr "SubOvfInt32ToNative" ldftn object Program::SubOvfInt32ToNative() call void Program::Show(string, native int)
    ldstr "CeqInt32First" ldftn object Program::CeqInt32First() call void Program::Show(string, native int)
    ldstr "CeqInt32Second" ldftn object Program::CeqInt32Second() call void Program::Show(string, native int)
    ldstr "CltUnInt32First" ldftn object Program::CltUnInt32First() call void Program::Show(string, native int)
    ldstr "CltUnInt32Second" ldftn object Program::CltUnInt32Second() call void Program::Show(string, native int)
    ldstr "CgtUnInt32First" ldftn object Program::CgtUnInt32First() call void Program::Show(string, native int)
    ldstr "CgtUnInt32Second" ldftn object Program::CgtUnInt32Second() call void Program::Show(string, native int)
    ldstr "CltInt32First" ldftn object Program::CltInt32First() call void Program::Show(string, native int)
    ldstr "CltInt32Second" ldftn object Program::CltInt32Second() call void Program::Show(string, native int)
    ldstr "BeqMixed" ldftn object Program::BeqMixed() call void Program::Show(string, native int)
    ldstr "BneUnMixed" ldftn object Program::BneUnMixed() call void Program::Show(string, native int)
    ldstr "BgtUnMixed" ldftn object Program::BgtUnMixed() call void Program::Show(string, native int)
    ldstr "BgeMixed" ldftn object Program::BgeMixed() call void Program::Show(string, native int)
    ldstr "SingleTimesDouble" ldftn object Program::SingleTimesDouble() call void Program::Show(string, native int)
    ldstr "SingleTimesSingle" ldftn object Program::SingleTimesSingle() call void Program::Show(string, native int)
    ldstr "SingleEqualsDouble" ldftn object Program::SingleEqualsDouble() call void Program::Show(string, native int)
    ldstr "DoubleToSingleLocal" ldftn object Program::DoubleToSingleLocal() call void Program::Show(string, native int)
    ldstr "NativeToInt32Local" ldftn object Program::NativeToInt32Local() call void Program::Show(string, native int)
    ldstr "Int32ToNativeLocal" ldftn object Program::Int32ToNativeLocal() call void Program::Show(string, native int)
    ldstr "Int32ToNativeArgument" ldftn object Program::Int32ToNativeArgument() call void Program::Show(string, native int)
    ldstr "Int32ToNativeField" ldftn object Program::Int32ToNativeField() call void Program::Show(string, native int)
    ldstr "ShiftByNative" ldftn object Program::ShiftByNative() call void Program::Show(string, native int)
    ldstr "SwitchOnNative" ldftn object Program::SwitchOnNative() call void Program::Show(string, native int)
    ldstr "EmptySwitch" ldftn object Program::EmptySwitch() call void Program::Show(string, native int)
    ldstr "NativeIndex" ldftn object Program::NativeIndex() call void Program::Show(string, native int)
    ldstr "NativeLength" ldftn object Program::NativeLength() call void Program::Show(string, native int)
    ldstr "NegativeLength" ldftn object Program::NegativeLength() call void Program::Show(string, native int)
    ldstr "LengthTimesLarge" ldftn object Program::LengthTimesLarge() call void Program::Show(string, native int)
    ldstr "UnsignedToSingle" ldftn object Program::UnsignedToSingle() call void Program::Show(string, native int)
    ldstr "UnsignedToDouble" ldftn object Program::UnsignedToDouble() call void Program::Show(string, native int)
    ldstr "UnsignedOfFloat" ldftn object Program::UnsignedOfFloat() call void Program::Show(string, native int)
    ldstr "CheckedUnsignedOfFloat" ldftn object Program::CheckedUnsignedOfFloat() call void Program::Show(string, native int)
    ldstr "FloatToSmall" ldftn object Program::FloatToSmall() call void Program::Show(string, native int)
    ldstr "NegativeFloatToByte" ldftn object Program::NegativeFloatToByte() call void Program::Show(string, native int)
    ldstr "FiniteInfinity" ldftn object Program::FiniteInfinity() call void Program::Show(string, native int)
    ldstr "FiniteNan" ldftn object Program::FiniteNan() call void Program::Show(string, native int)
    ldstr "FiniteNumber" ldftn object Program::FiniteNumber() call void Program::Show(string, native int)
    ldstr "RemainderOverflows" ldftn object Program::RemainderOverflows() call void Program::Show(string, native int)
    ldstr "ConstantDivisionOverflows" ldftn object Program::ConstantDivisionOverflows() call void Program::Show(string, native int)
    ldstr "ByrefDifference" ldftn object Program::ByrefDifference() call void Program::Show(string, native int)
    ldstr "ByrefPlusInt32" ldftn object Program::ByrefPlusInt32() call void Program::Show(string, native int)
    ldstr "ByrefAgainstNative" ldftn object Program::ByrefAgainstNative() call void Program::Show(string, native int)
    ldstr "ByrefOrNativeAtMerge" ldftn object Program::ByrefOrNativeAtMerge() call void Program::Show(string, native int)
    ret
  }
}
