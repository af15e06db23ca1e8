// Each kind of value passed for each kind of parameter: only some of the mismatches are invalid.
.assembly extern mscorlib {}
.assembly argument_types {}

.class public sequential sealed Word extends [mscorlib]System.ValueType { .field public int32 v }
.class public sequential sealed OtherWord extends [mscorlib]System.ValueType { .field public int32 v }
.class public sequential sealed Wide extends [mscorlib]System.ValueType { .field public int64 a .field public int64 b .field public int64 c }

.class public abstract sealed Program extends [mscorlib]System.Object
{
  // These hide a constant from the compiler.
  .method static int32 I(int32 v) noinlining { ldarg.0 ret }
  .method static native int N(int64 v) noinlining { ldarg.0 conv.i ret }
  .method static float32 F(float32 v) noinlining { ldarg.0 ret }
  .method static object TakeInt32(int32 v) noinlining { ldstr "accepted" ret }
  .method static object TakeNative(native int v) noinlining { ldstr "accepted" ret }
  .method static object TakeDouble(float64 v) noinlining { ldstr "accepted" ret }
  .method static object TakeObject(object v) noinlining { ldstr "accepted" ret }
  .method static object TakeByref(int32& v) noinlining { ldstr "accepted" ret }
  .method static object TakeWord(valuetype Word v) noinlining { ldstr "accepted" ret }

  .method static object NativeForInt32() noinlining { ldc.i8 0 call native int Program::N(int64) call object Program::TakeInt32(int32) ret }
  .method static object SingleForInt32() noinlining { ldc.r4 0.0 call float32 Program::F(float32) call object Program::TakeInt32(int32) ret }
  .method static object ObjectForInt32() noinlining { ldnull call object Program::TakeInt32(int32) ret }
  .method static object TextForInt32() noinlining { ldstr "a" call object Program::TakeInt32(int32) ret }
  .method static object ByrefForInt32() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloca.s n call object Program::TakeInt32(int32) ret
  }
  .method static object WordForInt32() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.1 call object Program::TakeInt32(int32) ret
  }
  .method static object OtherWordForInt32() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.2 call object Program::TakeInt32(int32) ret
  }
  .method static object WideForInt32() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.3 call object Program::TakeInt32(int32) ret
  }
  .method static object Int32ForNative() noinlining { ldc.i4 0 call int32 Program::I(int32) call object Program::TakeNative(native int) ret }
  .method static object SingleForNative() noinlining { ldc.r4 0.0 call float32 Program::F(float32) call object Program::TakeNative(native int) ret }
  .method static object ObjectForNative() noinlining { ldnull call object Program::TakeNative(native int) ret }
  .method static object TextForNative() noinlining { ldstr "a" call object Program::TakeNative(native int) ret }
  .method static object ByrefForNative() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloca.s n call object Program::TakeNative(native int) ret
  }
  .method static object WordForNative() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.1 call object Program::TakeNative(native int) ret
  }
  .method static object OtherWordForNative() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.2 call object Program::TakeNative(native int) ret
  }
  .method static object WideForNative() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.3 call object Program::TakeNative(native int) ret
  }
  .method static object Int32ForDouble() noinlining { ldc.i4 0 call int32 Program::I(int32) call object Program::TakeDouble(float64) ret }
  .method static object NativeForDouble() noinlining { ldc.i8 0 call native int Program::N(int64) call object Program::TakeDouble(float64) ret }
  .method static object SingleForDouble() noinlining { ldc.r4 0.0 call float32 Program::F(float32) call object Program::TakeDouble(float64) ret }
  .method static object ObjectForDouble() noinlining { ldnull call object Program::TakeDouble(float64) ret }
  .method static object TextForDouble() noinlining { ldstr "a" call object Program::TakeDouble(float64) ret }
  .method static object ByrefForDouble() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloca.s n call object Program::TakeDouble(float64) ret
  }
  .method static object WordForDouble() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.1 call object Program::TakeDouble(float64) ret
  }
  .method static object OtherWordForDouble() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.2 call object Program::TakeDouble(float64) ret
  }
  .method static object WideForDouble() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.3 call object Program::TakeDouble(float64) ret
  }
  .method static object Int32ForObject() noinlining { ldc.i4 0 call int32 Program::I(int32) call object Program::TakeObject(object) ret }
  .method static object NativeForObject() noinlining { ldc.i8 0 call native int Program::N(int64) call object Program::TakeObject(object) ret }
  .method static object SingleForObject() noinlining { ldc.r4 0.0 call float32 Program::F(float32) call object Program::TakeObject(object) ret }
  .method static object ByrefForObject() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloca.s n call object Program::TakeObject(object) ret
  }
  .method static object WordForObject() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.1 call object Program::TakeObject(object) ret
  }
  .method static object OtherWordForObject() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.2 call object Program::TakeObject(object) ret
  }
  .method static object WideForObject() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.3 call object Program::TakeObject(object) ret
  }
  .method static object Int32ForByref() noinlining { ldc.i4 0 call int32 Program::I(int32) call object Program::TakeByref(int32&) ret }
  .method static object NativeForByref() noinlining { ldc.i8 0 call native int Program::N(int64) call object Program::TakeByref(int32&) ret }
  .method static object SingleForByref() noinlining { ldc.r4 0.0 call float32 Program::F(float32) call object Program::TakeByref(int32&) ret }
  .method static object ObjectForByref() noinlining { ldnull call object Program::TakeByref(int32&) ret }
  .method static object TextForByref() noinlining { ldstr "a" call object Program::TakeByref(int32&) ret }
  .method static object WordForByref() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.1 call object Program::TakeByref(int32&) ret
  }
  .method static object OtherWordForByref() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.2 call object Program::TakeByref(int32&) ret
  }
  .method static object WideForByref() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.3 call object Program::TakeByref(int32&) ret
  }
  .method static object Int32ForWord() noinlining { ldc.i4 0 call int32 Program::I(int32) call object Program::TakeWord(valuetype Word) ret }
  .method static object NativeForWord() noinlining { ldc.i8 0 call native int Program::N(int64) call object Program::TakeWord(valuetype Word) ret }
  .method static object SingleForWord() noinlining { ldc.r4 0.0 call float32 Program::F(float32) call object Program::TakeWord(valuetype Word) ret }
  .method static object ObjectForWord() noinlining { ldnull call object Program::TakeWord(valuetype Word) ret }
  .method static object TextForWord() noinlining { ldstr "a" call object Program::TakeWord(valuetype Word) ret }
  .method static object ByrefForWord() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloca.s n call object Program::TakeWord(valuetype Word) ret
  }
  .method static object OtherWordForWord() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.2 call object Program::TakeWord(valuetype Word) ret
  }
  .method static object WideForWord() noinlining
  {
    .locals init (int32 n, valuetype Word w, valuetype OtherWord o, valuetype Wide x)
    ldloc.3 call object Program::TakeWord(valuetype Word) ret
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
    ldstr "NativeForInt32" ldftn object Program::NativeForInt32() call void Program::Show(string, native int)
    ldstr "SingleForInt32" ldftn object Program::SingleForInt32() call void Program::Show(string, native int)
    ldstr "ObjectForInt32" ldftn object Program::ObjectForInt32() call void Program::Show(string, native int)
    ldstr "TextForInt32" ldftn object Program::TextForInt32() call void Program::Show(string, native int)
    ldstr "ByrefForInt32" ldftn object Program::ByrefForInt32() call void Program::Show(string, native int)
    ldstr "WordForInt32" ldftn object Program::WordForInt32() call void Program::Show(string, native int)
    ldstr "OtherWordForInt32" ldftn object Program::OtherWordForInt32() call void Program::Show(string, native int)
    ldstr "WideForInt32" ldftn object Program::WideForInt32() call void Program::Show(string, native int)
    ldstr "Int32ForNative" ldftn object Program::Int32ForNative() call void Program::Show(string, native int)
    ldstr "SingleForNative" ldftn object Program::SingleForNative() call void Program::Show(string, native int)
    ldstr "ObjectForNative" ldftn object Program::ObjectForNative() call void Program::Show(string, native int)
    ldstr "TextForNative" ldftn object Program::TextForNative() call void Program::Show(string, native int)
    ldstr "ByrefForNative" ldftn object Program::ByrefForNative() call void Program::Show(string, native int)
    ldstr "WordForNative" ldftn object Program::WordForNative() call void Program::Show(string, native int)
    ldstr "OtherWordForNative" ldftn object Program::OtherWordForNative() call void Program::Show(string, native int)
    ldstr "WideForNative" ldftn object Program::WideForNative() call void Program::Show(string, native int)
    ldstr "Int32ForDouble" ldftn object Program::Int32ForDouble() call void Program::Show(string, native int)
    ldstr "NativeForDouble" ldftn object Program::NativeForDouble() call void Program::Show(string, native int)
    ldstr "SingleForDouble" ldftn object Program::SingleForDouble() call void Program::Show(string, native int)
    ldstr "ObjectForDouble" ldftn object Program::ObjectForDouble() call void Program::Show(string, native int)
    ldstr "TextForDouble" ldftn object Program::TextForDouble() call void Program::Show(string, native int)
    ldstr "ByrefForDouble" ldftn object Program::ByrefForDouble() call void Program::Show(string, native int)
    ldstr "WordForDouble" ldftn object Program::WordForDouble() call void Program::Show(string, native int)
    ldstr "OtherWordForDouble" ldftn object Program::OtherWordForDouble() call void Program::Show(string, native int)
    ldstr "WideForDouble" ldftn object Program::WideForDouble() call void Program::Show(string, native int)
    ldstr "Int32ForObject" ldftn object Program::Int32ForObject() call void Program::Show(string, native int)
    ldstr "NativeForObject" ldftn object Program::NativeForObject() call void Program::Show(string, native int)
    ldstr "SingleForObject" ldftn object Program::SingleForObject() call void Program::Show(string, native int)
    ldstr "ByrefForObject" ldftn object Program::ByrefForObject() call void Program::Show(string, native int)
    ldstr "WordForObject" ldftn object Program::WordForObject() call void Program::Show(string, native int)
    ldstr "OtherWordForObject" ldftn object Program::OtherWordForObject() call void Program::Show(string, native int)
    ldstr "WideForObject" ldftn object Program::WideForObject() call void Program::Show(string, native int)
    ldstr "Int32ForByref" ldftn object Program::Int32ForByref() call void Program::Show(string, native int)
    ldstr "NativeForByref" ldftn object Program::NativeForByref() call void Program::Show(string, native int)
    ldstr "SingleForByref" ldftn object Program::SingleForByref() call void Program::Show(string, native int)
    ldstr "ObjectForByref" ldftn object Program::ObjectForByref() call void Program::Show(string, native int)
    ldstr "TextForByref" ldftn object Program::TextForByref() call void Program::Show(string, native int)
    ldstr "WordForByref" ldftn object Program::WordForByref() call void Program::Show(string, native int)
    ldstr "OtherWordForByref" ldftn object Program::OtherWordForByref() call void Program::Show(string, native int)
    ldstr "WideForByref" ldftn object Program::WideForByref() call void Program::Show(string, native int)
    ldstr "Int32ForWord" ldftn object Program::Int32ForWord() call void Program::Show(string, native int)
    ldstr "NativeForWord" ldftn object Program::NativeForWord() call void Program::Show(string, native int)
    ldstr "SingleForWord" ldftn object Program::SingleForWord() call void Program::Show(string, native int)
    ldstr "ObjectForWord" ldftn object Program::ObjectForWord() call void Program::Show(string, native int)
    ldstr "TextForWord" ldftn object Program::TextForWord() call void Program::Show(string, native int)
    ldstr "ByrefForWord" ldftn object Program::ByrefForWord() call void Program::Show(string, native int)
    ldstr "OtherWordForWord" ldftn object Program::OtherWordForWord() call void Program::Show(string, native int)
    ldstr "WideForWord" ldftn object Program::WideForWord() call void Program::Show(string, native int)
    ret
  }
}
