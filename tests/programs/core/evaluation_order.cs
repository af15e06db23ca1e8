// A struct or a variable that is already on the evaluation stack keeps its value, whatever runs before it is used.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

struct Pair { public int A, B; public override string ToString() => $"({A} {B})"; }
struct Large { public Pair First; public long X, Y, Z; public string Text; public override string ToString() => $"[{First} {X} {Text}]"; }
struct Bytes { public byte A, B, C; public override string ToString() => $"<{A} {B} {C}>"; }

[StructLayout(LayoutKind.Explicit)]
class Overlay
{
    [FieldOffset(0)] public long Whole;
    [FieldOffset(4)] public int High;
    [FieldOffset(0)] public Pair Halves;
}

class Holder { public Large Value; public Bytes Small; }

static class Meddler
{
    public static Large Copy;
    public static int Number = 1;
    static Meddler() { Program.Shared.X = 99; }
}

static class SecondMeddler
{
    public static int Number = 2;
    static SecondMeddler() { Program.Shared.X = 77; }
}

static unsafe class Program
{
    public static Large Shared;
    [ThreadStatic] static Pair perThread;

    static void Show<T, U>(T first, U second) => Console.WriteLine($"{first} {second}");
    static int Change(ref Large value) { value.X++; value.First.A++; value.Text += "+"; return 0; }
    static Large Swap(Large a, Large b) { a.X = b.X; b.X = -1; return a; }
    static Large Throws(ref Large seen) { var result = new Large { X = 5 }; if (seen.X == 0) throw new Exception(); return result; }
    static Large ReadsDestination(ref Large old) { var result = new Large { X = 5 }; result.First.A = (int)old.X; return result; }

    [MethodImpl(MethodImplOptions.Synchronized)]
    static Large Locked() { Console.WriteLine(Monitor.IsEntered(typeof(Program))); return Shared; }

    static Pair Finally()
    {
        var pair = new Pair { A = 1 };
        try { return pair; }
        finally { pair.A = 2; }
    }

    static void Main()
    {
        int number = 1;
        Show(number + number++ * ++number, number);
        var local = new Large();
        Show(local, Change(ref local));
        Show(local.First, local = default);
        Show(Shared, Change(ref Shared));
        Meddler.Copy = Shared;
        Show(Meddler.Copy, Shared);
        Show(Shared, SecondMeddler.Number);
        Show(perThread, perThread.A = 4);

        var holder = new Holder();
        Show(holder.Value, Change(ref holder.Value));
        Show(holder.Value.First, holder = new Holder());
        Show(holder.Small, holder.Small.C = 3);
        Show(number > 0 ? holder.Value : Shared, Change(ref holder.Value));

        var items = new Large[2];
        int index = 0;
        Show(items[index], items[index++].X = 8);
        items[index--] = items[index];
        (items[0], items[1]) = (Swap(items[0], Shared), items[0]);
        Show(items[0], items[1]);
        var small = new Bytes[3];
        small[2].C = 6;
        Show(small[2], small[2] = small[1]);

        object box = new Pair { A = 1 };
        Show((Pair)box, Unsafe.Unbox<Pair>(box).A = 2);
        Pair* pointer = stackalloc Pair[1];
        Show(*pointer, pointer->B = 7);

        var overlay = new Overlay { Whole = 1L << 32 };
        overlay.High++;
        overlay.Halves.B++;
        Show(overlay.Whole >> 32, overlay.High);

        try { local = Throws(ref local); } catch (Exception) { Show(local, "kept"); }
        local.X = 3;
        local = ReadsDestination(ref local);
        Show(local, Finally());
        Show(Locked(), Monitor.IsEntered(typeof(Program)));
    }
}
