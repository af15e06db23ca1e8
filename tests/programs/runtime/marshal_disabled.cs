// except: win-x64 'it calls the C library of Unix'
// With DisableRuntimeMarshalling, values cross as they lie in memory, and whatever would need converting is refused.
using System.Reflection;
using System.Runtime.InteropServices;

[assembly: System.Runtime.CompilerServices.DisableRuntimeMarshalling]

record struct Flags(bool A, bool B, char C);
[StructLayout(LayoutKind.Auto)] struct Shuffled { public int A; }
struct HoldsShuffled { public Shuffled A; }
delegate Flags Flip(Flags value, char letter);

static class Signatures
{
    const string C = "libc", F = "getpid";
    [DllImport(C, EntryPoint = F)] static extern void Text(string a);
    [DllImport(C, EntryPoint = F)] static extern void Reference(int a, ref int b);
    [DllImport(C, EntryPoint = F)] static extern int[] Array();
    [DllImport(C, EntryPoint = F)] static extern void Span(Span<int> a);
    [DllImport(C, EntryPoint = F)] static extern void Shuffled(Shuffled a);
    [DllImport(C, EntryPoint = F)] static extern void HoldsShuffled(HoldsShuffled a);
    [DllImport(C, EntryPoint = F)] static extern void Date(DateTime a);
    [DllImport(C, EntryPoint = F)] static extern void Huge(Int128 a);
    [DllImport(C, EntryPoint = F)] static extern void Nullable(int? a);
    [DllImport(C, EntryPoint = F)] static extern void Vector(System.Runtime.Intrinsics.Vector128<int> a);
    [DllImport(C, EntryPoint = F)] static extern void Generic(KeyValuePair<bool, char> a, [MarshalAs(UnmanagedType.I2)] int b);
    [DllImport(C, EntryPoint = F, SetLastError = true)] static extern void LastError();
    [DllImport(C, EntryPoint = F, PreserveSig = false)] static extern void Result();
}

static unsafe class Program
{
    [DllImport("libc")] static extern int abs(Flags value);
    [DllImport("libc", EntryPoint = "abs")] static extern char Same(char value);

    static void Main()
    {
        Console.WriteLine($"{abs(new(true, true, '€')):X} {Same('€')} {Marshal.SizeOf<Flags>()}");
        Flip flip = (value, letter) => new(value.B, value.A, letter);
        Console.WriteLine(((delegate* unmanaged<int, int, int>)Marshal.GetFunctionPointerForDelegate(flip))(1, '€').ToString("X"));
        GC.KeepAlive(flip);
        foreach (MethodInfo method in typeof(Signatures).GetMethods(BindingFlags.NonPublic | BindingFlags.Static))
        {
            try { Marshal.Prelink(method); Console.WriteLine($"{method.Name}: accepted"); }
            catch (Exception e) { Console.WriteLine($"{method.Name}: {e.GetType().Name}: {e.Message}"); }
        }
    }
}
