// What the generated IL cases run in; see scripts/harness/differential/il.py.
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly cases { }

.class public abstract sealed Program extends [mscorlib]System.Object
{
  .field static int64 hash

  .method static !!0 Hide<T>(!!0 v) noinlining { ldarg.0 ret }
  .method static void Note(int64 v) noinlining { ldsfld int64 Program::hash ldc.i8 1000003 mul ldarg.0 add stsfld int64 Program::hash ret }
  .method static void Note(int32 v) { ldarg.0 conv.i8 call void Program::Note(int64) ret }
  .method static void Note(native int v) { ldarg.0 conv.i8 call void Program::Note(int64) ret }
  .method static void Note(float32 v) { ldarg.0 conv.r8 call void Program::Note(float64) ret }
  // A NaN's sign and payload are not specified.
  .method static void Note(float64 v) noinlining
  {
    ldarg.0 ldarg.0 beq Number ldc.r8 1.25 starg v
    Number: ldarga v ldind.i8 call void Program::Note(int64) ret
  }

  // Often enough for the interpreter to translate it again, and for a profile to call it hot. Throwing is slow.
  .method static void Show(int32 first, int32 number, native int target)
  {
    .locals init (int32 turn, int32 failures)
    ldarg number ldarg first blt Done
    ldc.i8 0 stsfld int64 Program::hash
  Again:
    .try { ldloc turn ldc.i4.3 rem brfalse Large ldloc turn ldc.i4 37 rem ldc.i4.5 sub br Call
           Large: ldloc turn ldc.i4 -1640531535 mul
           Call: ldarg target calli void(int32) leave Next }
    catch [mscorlib]System.Exception
    {
      callvirt instance int32 [mscorlib]System.Exception::get_HResult() call void Program::Note(int32)
      ldloc failures ldc.i4.1 add stloc failures leave Next
    }
  Next:
    ldloc failures ldc.i4 40 bge Print
    ldloc turn ldc.i4.1 add dup stloc turn ldc.i4 1100 blt Again
    Print: ldsfld int64 Program::hash call void [mscorlib]System.Console::WriteLine(int64)
    Done: ret
  }

// CASES

  .method static void Main(string[] arguments)
  {
    .entrypoint
    .locals init (int32 first)
    ldarg.0 ldlen brfalse Start
    ldarg.0 ldc.i4.0 ldelem.ref call int32 [mscorlib]System.Int32::Parse(string) stloc.0
    Start: nop
// CALLS
    ret
  }
}
