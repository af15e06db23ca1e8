// GC handles and dependent handles keep exactly what they promise to keep.
using System;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class Program
{
    const int Count = 200;

    // A stale word on the stack may keep the odd object, so these speak of most.
    static string Share(int alive) => alive == Count ? "all" : alive < Count / 10 ? "hardly any" : alive.ToString();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static GCHandle[] Handles(GCHandleType type)
    {
        var handles = new GCHandle[Count];
        for (int i = 0; i < Count; i++)
            handles[i] = GCHandle.Alloc(new[] { i }, type);
        return handles;
    }

    // Each dependent is the next handle's target, and they are made last first.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static DependentHandle[] Chain(object[] root)
    {
        var chain = new DependentHandle[Count];
        object dependent = new();
        for (int i = Count - 1; i >= 0; i--)
        {
            object target = new();
            chain[i] = new DependentHandle(target, dependent);
            dependent = target;
        }
        root[0] = dependent;
        return chain;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static DependentHandle[] Circles()
    {
        var circles = new DependentHandle[Count];
        for (int i = 0; i < Count; i++)
        {
            object target = new();
            circles[i] = new DependentHandle(target, new[] { target });
        }
        return circles;
    }

    static int Alive(DependentHandle[] handles) => Array.FindAll(handles, handle => handle.TargetAndDependent is (not null, not null)).Length;

    static void Main()
    {
        foreach (GCHandleType type in Enum.GetValues<GCHandleType>())
        {
            GCHandle[] handles = Handles(type);
            GC.Collect();
            int alive = 0;
            for (int i = 0; i < Count; i++)
            {
                alive += handles[i].Target is int[] numbers && numbers[0] == i ? 1 : 0;
                handles[i].Free();
            }
            Console.WriteLine($"{type}: {Share(alive)}");
        }

        var root = new object[1];
        DependentHandle[] chain = Chain(root), circles = Circles();
        GC.Collect();
        Console.WriteLine($"chain: {Share(Alive(chain))}; circles: {Share(Alive(circles))}");
        chain[0].Dependent = "replaced" + root.Length;
        GC.Collect(0);
        Console.WriteLine(chain[0].Dependent);
        GC.KeepAlive(root);

        GCHandle pinned = GCHandle.Alloc(new[] { 1, 2, 3 }, GCHandleType.Pinned);
        Marshal.WriteInt32(pinned.AddrOfPinnedObject(), 4, 20);
        GC.Collect();
        Console.WriteLine(string.Join(" ", (int[])GCHandle.FromIntPtr(GCHandle.ToIntPtr(pinned)).Target));
        try { GCHandle.Alloc(new[] { "reference" }, GCHandleType.Pinned); }
        catch (ArgumentException e) { Console.WriteLine(e.Message); }
    }
}
