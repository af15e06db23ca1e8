// Memory that two different kinds of access reach, in loops that an optimiser would like to hoist from.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

var counter = new Counter();
Console.WriteLine($"field and byref: {FieldAndByref(counter, ref counter.Value)}");
int[] numbers = new int[8];
Console.WriteLine($"element and span: {ElementAndSpan(numbers, numbers)}");
Console.WriteLine($"loose arrays: {LooseArrays(numbers, (uint[])(object)numbers)}");
Console.WriteLine($"element and bytes: {ElementAndBytes(numbers, MemoryMarshal.AsBytes(numbers.AsSpan()))}");
Console.WriteLine($"static and byref: {StaticAndByref(ref Counter.Total)}");
Console.WriteLine($"punned class: {Punned(counter, Unsafe.As<Twin>(counter))}");
Console.WriteLine($"overlapping fields: {Overlap(new Union())}");
string[] names = ["a", "b"];
Console.WriteLine($"covariant elements: {Covariant(names, names)}");
var pairs = new (string Name, int Count)[2];
Console.WriteLine($"struct elements: {StructElements(pairs, pairs)}");
var holder = new Holder();
Console.WriteLine($"struct field: {StructField(holder, holder)}");
Console.WriteLine($"replaced array: {Replaced(holder, ref holder.Items)}");

[MethodImpl(MethodImplOptions.NoInlining)]
static int FieldAndByref(Counter counter, ref int alias)
{
    int sum = 0;
    for (int i = 0; i < 10; i++) { alias += i; sum += counter.Value; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int ElementAndSpan(int[] array, Span<int> span)
{
    int sum = 0;
    for (int i = 0; i < 10; i++) { span[3] += i; sum += array[3]; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int LooseArrays(int[] signed, uint[] unsigned)
{
    int sum = 0;
    for (uint i = 0; i < 10; i++) { unsigned[1] += i; sum += signed[1]; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int ElementAndBytes(int[] array, Span<byte> bytes)
{
    int sum = 0;
    for (int i = 0; i < 10; i++) { bytes[1]++; sum += array[0]; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long StaticAndByref(ref long alias)
{
    long sum = 0;
    for (int i = 0; i < 10; i++) { alias += i; sum += Counter.Total; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int Punned(Counter counter, Twin twin)
{
    int sum = 0;
    for (int i = 0; i < 10; i++) { twin.Other += i; sum += counter.Value; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static long Overlap(Union union)
{
    long sum = 0;
    for (int i = 0; i < 10; i++) { union.High += i; sum += union.Whole; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static string Covariant(string[] strings, object[] objects)
{
    string seen = "";
    for (int i = 0; i < 3; i++) { objects[0] = i == 1 ? "x" : "y"; seen += strings[0]; }
    return seen;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int StructElements((string Name, int Count)[] a, (string Name, int Count)[] b)
{
    int sum = 0;
    for (int i = 0; i < 10; i++) { a[1] = (i % 2 == 0 ? "ab" : "cde", i); sum += b[1].Count * b[1].Name.Length; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int StructField(Holder a, Holder b)
{
    int sum = 0;
    for (int i = 0; i < 10; i++) { a.Triple = (1, (short)i, (byte)(i + 1)); sum += b.Triple.B * b.Triple.C; }
    return sum;
}

[MethodImpl(MethodImplOptions.NoInlining)]
static int Replaced(Holder holder, ref int[] alias)
{
    int sum = 0;
    for (int i = 0; i < 10; i++) { alias = new int[i]; sum += holder.Items.Length; }
    return sum;
}

class Counter { public int Value; public static long Total; }
class Twin { public int Other; }
class Holder { public int[] Items = []; public (int A, short B, byte C) Triple; }

[StructLayout(LayoutKind.Explicit)]
class Union
{
    [FieldOffset(0)] public long Whole;
    [FieldOffset(4)] public int High;
}
