// Many monitors held at once, contention, and the order and depth that Wait and Pulse must keep.
static class Program
{
    static void Try(string name, Action action)
    {
        try { action(); Console.WriteLine($"{name}: done"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static void RunAll(int count, Action<int> body)
    {
        var threads = Enumerable.Range(0, count).Select(i => new Thread(() => body(i))).ToList();
        threads.ForEach(t => t.Start());
        threads.ForEach(t => t.Join());
    }

    static void Contend(string name)
    {
        int[][] counters = [.. Enumerable.Range(0, 3).Select(_ => new int[1])];
        RunAll(6, id =>
        {
            for (int i = 0; i < 6000; i++)
            {
                int[] counter = counters[(i + id) % counters.Length];
                if (i % 2 == 0)
                    Monitor.Enter(counter);
                else
                    while (!Monitor.TryEnter(counter, 1)) { }
                int before = counter[0];
                if (i % 500 == 0)
                    Thread.Sleep(1);
                lock (counter)
                    counter[0] = before + 1;
                Monitor.Exit(counter);
            }
        });
        Console.WriteLine($"{name}: {string.Join(",", counters.Select(c => c[0]))}");

        int turn = 0;
        var order = new List<int>();
        RunAll(4, id =>
        {
            for (int i = 0; i < 200; i++)
                lock (order)
                    lock (order)
                    {
                        while (turn % 4 != id)
                            Monitor.Wait(order, i % 2 == 0 ? -1 : 1);
                        order.Add(turn++);
                        Monitor.PulseAll(order);
                    }
        });
        Console.WriteLine($"{name}: {order.SequenceEqual(Enumerable.Range(0, 800))}");
    }

    static void Main()
    {
        object gate = new();
        Try("exit", () => Monitor.Exit(gate));
        Try("wait", () => Monitor.Wait(gate));
        Try("pulse", () => Monitor.Pulse(gate));
        lock (gate)
        {
            RunAll(1, _ => Try("exit another's", () => Monitor.Exit(gate)));
            Console.WriteLine($"not pulsed: {Monitor.Wait(gate, 2)} {Monitor.Wait(gate, 0)} {Monitor.IsEntered(gate)}");
        }

        Contend("alone");
        object[] many = [.. Enumerable.Range(0, 5000).Select(_ => new object())];
        foreach (object item in many.Concat(many))
            Monitor.Enter(item);
        RunAll(1, _ => Console.WriteLine($"taken by another: {many.Count(item => Monitor.TryEnter(item))}"));
        Contend("among many");
        for (int round = 0; round < 2; round++)
        {
            Array.ForEach(many, Monitor.Exit);
            Console.WriteLine($"still held: {many.Count(Monitor.IsEntered)}");
        }

        // Locks that are never released must not pass to new objects at the same addresses.
        RunAll(1, _ => { for (int i = 0; i < 1000; i++) Monitor.Enter(new object()); });
        GC.Collect();
        Console.WriteLine($"new and free: {Enumerable.Range(0, 5000).Count(_ => Monitor.TryEnter(new object()))}");

        var woken = new List<int>();
        for (int id = 0, waiting = 0; id < 5; id++)
        {
            int own = id;
            new Thread(() => { lock (gate) { waiting++; Monitor.Wait(gate); woken.Add(own); } }).Start();
            SpinWait.SpinUntil(() => { lock (gate) return waiting > own; });
        }
        for (int count = 1; count <= 5; count++)
        {
            lock (gate)
                Monitor.Pulse(gate);
            SpinWait.SpinUntil(() => { lock (gate) return woken.Count == count; });
        }
        Console.WriteLine($"pulsed in order: {string.Join(",", woken)}");
    }
}
