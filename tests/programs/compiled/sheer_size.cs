// Things that compilers and runtimes have had too little room for.
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

// Each of these has a code address of its own, and they are far more than one page of trampolines holds.
var constants = new List<Func<int>>();
for (int i = 0; i < 20_000; i++)
{
    var method = new DynamicMethod("Constant", typeof(int), []);
    ILGenerator il = method.GetILGenerator();
    il.Emit(OpCodes.Ldc_I4, i);
    il.Emit(OpCodes.Ret);
    constants.Add(method.CreateDelegate<Func<int>>());
}
Console.WriteLine(constants.Sum(constant => (long)constant()));

var thread = new Thread(Huge.CopyAround, 64 << 20);
thread.Start();
thread.Join();

[InlineArray(20_000)] struct Numbers { long first; }
[InlineArray(5_000)] struct Texts { string first; }

struct Huge
{
    Numbers numbers;
    Texts texts;
    static Huge shared;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static Huge Changed(Huge huge, int index)
    {
        huge.numbers[index * 4] += index;
        huge.texts[index] = $"text {index}";
        return huge;
    }

    static Huge Same(Huge huge) => huge;

    public static void CopyAround()
    {
        var array = new Huge[2];
        shared = Same(Changed(Same(default), 1));
        array[1] = Changed(Same(shared), 4_999);
        object box = Same(array[1]);
        array[0] = Changed((Huge)box, 4_999);
        GC.Collect();
        Console.WriteLine($"{array[0].numbers[19_996]} {((Huge)box).numbers[19_996]} {array[0].texts[1]} {array[0].texts[4_999]}");
    }
}
