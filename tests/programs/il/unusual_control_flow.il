// Exception clauses, tail calls and prefixes in arrangements that C# does not write, some of them invalid.
.assembly extern mscorlib {}
.assembly unusual_control_flow {}

.class public interface abstract ICountdown { .method public abstract virtual newslot instance int32 Count(class ICountdown self, int32 n) {} }

.class public sequential sealed Countdown extends [mscorlib]System.ValueType implements ICountdown
{
  .field public int32 unused
  .method public final virtual newslot instance int32 Count(class ICountdown self, int32 n)
  {
    ldarg.2 brtrue More ldc.i4.0 ret
  More:
    ldarg.1 ldarg.1 ldarg.2 ldc.i4.1 sub tail. callvirt instance int32 ICountdown::Count(class ICountdown, int32) ret
  }
}

.class public abstract sealed Program extends [mscorlib]System.Object
{
  // These hide a constant from the compiler.
  .method static int32 I(int32 v) noinlining { ldarg.0 ret }
  .method static void Say(string text) { ldarg.0 call void [mscorlib]System.Console::Write(string) ret }
  .method static int8 Small() noinlining { ldc.i4.m1 ret }
  .method static int32 Large() noinlining { ldc.i4 0x1FF ret }
  .method static int32 Widens() noinlining { tail. call int8 Program::Small() ret }
  .method static uint8 Narrows() noinlining { tail. call int32 Program::Large() ret }
  .method static bool IsLocked() noinlining { ldtoken Program call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle(valuetype [mscorlib]System.RuntimeTypeHandle)
    call bool [mscorlib]System.Threading.Monitor::IsEntered(object) ret }
  .method static bool Locks() synchronized { tail. call bool Program::IsLocked() ret }
  .method static int32 CountDown(class [mscorlib]System.Func`3<object, int32, int32> self, int32 n) noinlining
  {
    ldarg.1 brtrue More ldc.i4.0 ret
  More:
    ldarg.0 ldarg.0 ldarg.1 ldc.i4.1 sub
    tail. callvirt instance !2 class [mscorlib]System.Func`3<object, int32, int32>::Invoke(!0, !1) ret
  }
  .method static int32 CountShared<T>(int32 n) noinlining
  {
    ldarg.0 brtrue More ldc.i4.0 ret
  More:
    ldarg.0 ldc.i4.1 sub ldftn int32 Program::CountShared<!!T>(int32) tail. calli int32(int32) ret
  }
  .method static int32 JumpsBadly(int32 v) noinlining { jmp int32 Program::Large() }

  .method static object HandlerBeforeTry() noinlining
  {
    br Try
    Handler: pop ldstr "caught " call void Program::Say(string) leave Done
    Try: ldnull throw
    Done: ldstr "done" ret
    .try Try to Done catch [mscorlib]System.Object handler Handler to Try
  }
  .method static object CatchAndFinallyOfOneTry() noinlining
  {
    Try: ldnull throw
    Catch: pop ldstr "catch " call void Program::Say(string) leave Done
    Finally: ldstr "finally " call void Program::Say(string) endfinally
    Done: ldstr "done" ret
    .try Try to Catch catch [mscorlib]System.Object handler Catch to Finally
    .try Try to Catch finally handler Finally to Done
  }
  .method static object FinallyAndCatchOfOneTry() noinlining
  {
    Try: ldnull throw
    Finally: ldstr "finally " call void Program::Say(string) endfinally
    Catch: pop ldstr "catch " call void Program::Say(string) leave Done
    Done: ldstr "done" ret
    .try Try to Finally finally handler Finally to Catch
    .try Try to Finally catch [mscorlib]System.Object handler Catch to Done
  }
  .method static object TwoFinalliesOfOneTry() noinlining
  {
    Try: leave Done
    First: ldstr "first " call void Program::Say(string) endfinally
    Second: ldstr "second " call void Program::Say(string) endfinally
    Done: ldstr "done" ret
    .try Try to First finally handler First to Second
    .try Try to First finally handler Second to Done
  }
  .method static object OuterClauseListedFirst() noinlining
  {
    Try: ldnull throw
    Inner: pop ldstr "inner " call void Program::Say(string) leave Done
    Outer: pop ldstr "outer " call void Program::Say(string) leave Done
    Done: ldstr "done" ret
    .try Try to Outer catch [mscorlib]System.Object handler Outer to Done
    .try Try to Inner catch [mscorlib]System.Object handler Inner to Outer
  }
  .method static object HandlerOutsideOuterTry() noinlining
  {
    Try: nop Inner: ldnull throw
    OuterHandler: pop ldstr "outer " call void Program::Say(string) leave Done
    InnerHandler: pop ldstr "inner " call void Program::Say(string) leave Done
    Done: ldstr "done" ret
    .try Inner to OuterHandler catch [mscorlib]System.Object handler InnerHandler to Done
    .try Try to OuterHandler catch [mscorlib]System.Object handler OuterHandler to InnerHandler
  }
  .method static object LoopToStartOfTry() noinlining
  {
    .locals init (int32 n)
    .try { Top: ldloc.0 ldc.i4.1 add dup stloc.0 ldc.i4.3 blt Top leave Done }
    finally { ldstr "finally " call void Program::Say(string) endfinally }
    Done: ldloc.0 box [mscorlib]System.Int32 ret
  }
  .method static object LeaveToStartOfOwnTry() noinlining
  {
    .locals init (int32 n)
    .try { Top: ldloc.0 ldc.i4.1 add dup stloc.0 ldc.i4.3 bge Out leave Top Out: leave Done }
    finally { ldstr "finally " call void Program::Say(string) endfinally }
    Done: ldloc.0 box [mscorlib]System.Int32 ret
  }
  .method static object LoopToStartOfCatch() noinlining
  {
    .locals init (int32 n)
    .try { ldnull throw }
    catch [mscorlib]System.Object { Top: ldloc.0 ldc.i4.1 add dup stloc.0 ldc.i4.3 blt Top pop leave Done }
    Done: ldloc.0 box [mscorlib]System.Int32 ret
  }
  .method static object LoopInFinallyWithTwoEnds() noinlining
  {
    .locals init (int32 n, int32 round)
    Again: .try { .try { ldloc.1 brfalse Out ldnull throw Out: leave Next }
      finally { Top: ldloc.0 ldc.i4.1 add dup stloc.0 ldc.i4.3 rem brtrue Top ldloc.1 brtrue Other ldstr "first " call void Program::Say(string) endfinally
                Other: ldstr "second " call void Program::Say(string) endfinally } }
    catch [mscorlib]System.Object { pop leave Done }
    Next: ldc.i4.1 stloc.1 br Again
    Done: ldloc.0 box [mscorlib]System.Int32 ret
  }
  .method static object BranchIntoTry() noinlining
  {
    br Middle .try { nop Middle: leave Done } finally { endfinally }
    Done: ldstr "done" ret
  }
  .method static object LeaveIntoOtherTry() noinlining
  {
    .try { leave Next } finally { ldstr "first " call void Program::Say(string) endfinally }
    .try { Next: leave Done } finally { ldstr "second " call void Program::Say(string) endfinally }
    Done: ldstr "done" ret
  }
  .method static object LeaveOutOfFinally() noinlining
  {
    .try { leave Done } finally { leave Done }
    Done: ldstr "done" ret
  }
  .method static object EndFinallyInNestedTry() noinlining
  {
    .try { leave Done } finally { .try { endfinally } fault { endfinally } }
    Done: ldstr "done" ret
  }
  .method static object FilterGivesTwo() noinlining
  {
    .try { .try { ldnull throw } filter { pop ldc.i4.2 endfilter } { pop ldstr "accepted " call void Program::Say(string) leave Done } }
    catch [mscorlib]System.Object { pop ldstr "refused " call void Program::Say(string) leave Done }
    Done: ldstr "done" ret
  }
  .method static object FilterWithTwoEnds() noinlining
  {
    .try { ldnull throw } filter { brtrue Yes ldc.i4.0 endfilter Yes: ldc.i4.1 endfilter } { leave Done }
    Done: ldstr "done" ret
  }
  .method static object TryInFilter() noinlining
  {
    .try { ldnull throw }
    filter { pop .try { leave Yes } finally { endfinally } Yes: ldc.i4.1 endfilter } { leave Done }
    Done: ldstr "done" ret
  }
  .method static object RethrowInFinally() noinlining
  {
    .try { leave Done } finally { ldc.i4 0 call int32 Program::I(int32) brfalse End rethrow End: endfinally }
    Done: ldstr "done" ret
  }
  .method static object StackAtTry() noinlining
  {
    ldc.i4.1 .try { pop leave Done } finally { endfinally }
    Done: ldstr "done" ret
  }
  .method static object DeepStack() noinlining
  {
    .maxstack 1
    ldc.i4.1 dup dup dup add add add box [mscorlib]System.Int32 ret
  }
  .method static object VeryDeepStack() noinlining
  {
    .maxstack 1
    ldc.i4.1 dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup dup
    add add add add add add add add add add add add add add add add add add add add box [mscorlib]System.Int32 ret
  }
  .method static object TailCallWidens() noinlining { call int32 Program::Widens() box [mscorlib]System.Int32 ret }
  .method static object TailCallNarrows() noinlining { call uint8 Program::Narrows() box [mscorlib]System.Int32 ret }
  .method static object TailCallWhileLocked() noinlining { call bool Program::Locks() box [mscorlib]System.Boolean ret }
  .method static object TailCallOfDelegate() noinlining
  {
    ldnull ldftn int32 Program::CountDown(class [mscorlib]System.Func`3<object, int32, int32>, int32)
    newobj instance void class [mscorlib]System.Func`3<object, int32, int32>::.ctor(object, native int)
    ldc.i4 1000000 call int32 Program::CountDown(class [mscorlib]System.Func`3<object, int32, int32>, int32) box [mscorlib]System.Int32 ret
  }
  .method static object TailCallOfSharedCode() noinlining
  {
    ldc.i4 1000000 call int32 Program::CountShared<string>(int32) box [mscorlib]System.Int32 ret
  }
  .method static object TailCallOfBoxedStruct() noinlining
  {
    .locals init (valuetype Countdown c)
    ldloc.0 box Countdown dup ldc.i4 1000000 callvirt instance int32 ICountdown::Count(class ICountdown, int32) box [mscorlib]System.Int32 ret
  }
  .method static object TailCallWithoutReturn() noinlining { tail. call int32 Program::Large() box [mscorlib]System.Int32 ret }
  .method static object JumpToOtherSignature() noinlining { ldc.i4.1 call int32 Program::JumpsBadly(int32) box [mscorlib]System.Int32 ret }
  .method static object ExplicitThis() noinlining
  {
    ldstr " a " ldftn instance string [mscorlib]System.String::Trim() calli instance explicit string(string) ret
  }
  .method static object VirtualPointerOfStatic() noinlining
  {
    ldstr "a" ldvirtftn int32 Program::Large() calli int32() box [mscorlib]System.Int32 ret
  }
  .method static object BranchPastPrefix() noinlining
  {
    .locals init (int32 n)
    ldloca.s n br Load volatile. Load: ldind.i4 box [mscorlib]System.Int32 ret
  }
  .method static object PrefixOnArithmetic() noinlining { ldc.i4.1 dup volatile. add box [mscorlib]System.Int32 ret }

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
    ldstr "HandlerBeforeTry" ldftn object Program::HandlerBeforeTry() call void Program::Show(string, native int)
    ldstr "CatchAndFinallyOfOneTry" ldftn object Program::CatchAndFinallyOfOneTry() call void Program::Show(string, native int)
    ldstr "FinallyAndCatchOfOneTry" ldftn object Program::FinallyAndCatchOfOneTry() call void Program::Show(string, native int)
    ldstr "TwoFinalliesOfOneTry" ldftn object Program::TwoFinalliesOfOneTry() call void Program::Show(string, native int)
    ldstr "OuterClauseListedFirst" ldftn object Program::OuterClauseListedFirst() call void Program::Show(string, native int)
    ldstr "HandlerOutsideOuterTry" ldftn object Program::HandlerOutsideOuterTry() call void Program::Show(string, native int)
    ldstr "LoopToStartOfTry" ldftn object Program::LoopToStartOfTry() call void Program::Show(string, native int)
    ldstr "LeaveToStartOfOwnTry" ldftn object Program::LeaveToStartOfOwnTry() call void Program::Show(string, native int)
    ldstr "LoopToStartOfCatch" ldftn object Program::LoopToStartOfCatch() call void Program::Show(string, native int)
    ldstr "LoopInFinallyWithTwoEnds" ldftn object Program::LoopInFinallyWithTwoEnds() call void Program::Show(string, native int)
    ldstr "BranchIntoTry" ldftn object Program::BranchIntoTry() call void Program::Show(string, native int)
    ldstr "LeaveIntoOtherTry" ldftn object Program::LeaveIntoOtherTry() call void Program::Show(string, native int)
    ldstr "LeaveOutOfFinally" ldftn object Program::LeaveOutOfFinally() call void Program::Show(string, native int)
    ldstr "EndFinallyInNestedTry" ldftn object Program::EndFinallyInNestedTry() call void Program::Show(string, native int)
    ldstr "FilterGivesTwo" ldftn object Program::FilterGivesTwo() call void Program::Show(string, native int)
    ldstr "FilterWithTwoEnds" ldftn object Program::FilterWithTwoEnds() call void Program::Show(string, native int)
    ldstr "TryInFilter" ldftn object Program::TryInFilter() call void Program::Show(string, native int)
    ldstr "RethrowInFinally" ldftn object Program::RethrowInFinally() call void Program::Show(string, native int)
    ldstr "StackAtTry" ldftn object Program::StackAtTry() call void Program::Show(string, native int)
    ldstr "DeepStack" ldftn object Program::DeepStack() call void Program::Show(string, native int)
    ldstr "VeryDeepStack" ldftn object Program::VeryDeepStack() call void Program::Show(string, native int)
    ldstr "TailCallWidens" ldftn object Program::TailCallWidens() call void Program::Show(string, native int)
    ldstr "TailCallNarrows" ldftn object Program::TailCallNarrows() call void Program::Show(string, native int)
    ldstr "TailCallWhileLocked" ldftn object Program::TailCallWhileLocked() call void Program::Show(string, native int)
    ldstr "TailCallOfDelegate" ldftn object Program::TailCallOfDelegate() call void Program::Show(string, native int)
    ldstr "TailCallOfSharedCode" ldftn object Program::TailCallOfSharedCode() call void Program::Show(string, native int)
    ldstr "TailCallOfBoxedStruct" ldftn object Program::TailCallOfBoxedStruct() call void Program::Show(string, native int)
    ldstr "TailCallWithoutReturn" ldftn object Program::TailCallWithoutReturn() call void Program::Show(string, native int)
    ldstr "JumpToOtherSignature" ldftn object Program::JumpToOtherSignature() call void Program::Show(string, native int)
    ldstr "ExplicitThis" ldftn object Program::ExplicitThis() call void Program::Show(string, native int)
    ldstr "VirtualPointerOfStatic" ldftn object Program::VirtualPointerOfStatic() call void Program::Show(string, native int)
    ldstr "BranchPastPrefix" ldftn object Program::BranchPastPrefix() call void Program::Show(string, native int)
    ldstr "PrefixOnArithmetic" ldftn object Program::PrefixOnArithmetic() call void Program::Show(string, native int)
    ret
  }
}
