// Thread states, interrupts, names, priorities, and which threads keep the process alive.
static class Program
{
    static void Try(string name, Action action)
    {
        try { action(); Console.WriteLine($"{name}: done"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static void AwaitSleep(Thread thread)
    {
        while ((thread.ThreadState & ThreadState.WaitSleepJoin) == 0)
            Thread.Sleep(1);
    }

    static void InterruptDuring(string name, Action wait)
    {
        var thread = new Thread(() => Try(name, wait));
        thread.Start();
        AwaitSleep(thread);
        thread.Interrupt();
        thread.Join();
    }

    static int Recurse(int depth) => depth == 0 ? 0 : 1 + Recurse(depth - 1);

    static void Main()
    {
        Thread main = Thread.CurrentThread;
        Console.WriteLine($"{main.ManagedThreadId} {main.ThreadState} {main.Priority} {main.IsBackground} {main.IsAlive}");

        using var gate = new ManualResetEvent(false);
        var thread = new Thread(() => gate.WaitOne()) { Name = "a name longer than the kernel's limit", IsBackground = true };
        Console.WriteLine($"{thread.ThreadState} {thread.IsAlive}");
        Try("join unstarted", thread.Join);
        thread.Priority = ThreadPriority.Lowest;
        thread.Start();
        AwaitSleep(thread);
        Console.WriteLine($"{thread.ThreadState} {thread.Priority} {thread.Join(5)} {thread.Name}");
        gate.Set();
        thread.Join();
        Console.WriteLine($"{thread.ThreadState} {thread.IsAlive} {thread.Join(0)}");
        Try("restart", thread.Start);
        Try("priority of the dead", () => thread.Priority = ThreadPriority.Normal);
        Try("background of the dead", () => _ = thread.IsBackground);
        Try("bad priority", () => main.Priority = (ThreadPriority)9);

        gate.Reset();
        object held = new(), awaited = new();
        InterruptDuring("sleep", () => Thread.Sleep(Timeout.Infinite));
        InterruptDuring("event", () => gate.WaitOne());
        InterruptDuring("join", main.Join);
        lock (held)
            InterruptDuring("enter", () => Monitor.Enter(held));
        InterruptDuring("wait", () =>
        {
            lock (awaited)
            {
                try { Monitor.Wait(awaited); }
                finally { Console.WriteLine($"held again: {Monitor.IsEntered(awaited)}"); }
            }
        });
        main.Interrupt();
        Try("pending", () => Thread.Sleep(0));
        Try("spent", () => Thread.Sleep(0));
        var early = new Thread(() => Try("interrupted before its start", () => Thread.Sleep(10_000)));
        early.Interrupt();
        early.Start();
        early.Join();

        var deep = new Thread(() => Console.WriteLine(Recurse(200_000)), 256 << 20);
        deep.Start();
        deep.Join();

        int ran = 0;
        for (int round = 0; round < 10; round++)
        {
            var batch = Enumerable.Range(0, 30).Select(_ => new Thread(() => Interlocked.Increment(ref ran))).ToList();
            batch.ForEach(t => t.Start());
            batch.ForEach(t => t.Join());
            if (batch.DistinctBy(t => t.ManagedThreadId).Count() != batch.Count)
                Console.WriteLine("an id is shared");
            GC.Collect();
        }
        Interlocked.MemoryBarrierProcessWide();
        Console.WriteLine($"ran: {ran}");

        AppDomain.CurrentDomain.ProcessExit += (_, _) =>
            Console.WriteLine($"exit on {Environment.CurrentManagedThreadId} {Thread.CurrentThread.IsBackground}");
        new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        new Thread(() =>
        {
            while (main.IsAlive || (main.ThreadState & ThreadState.WaitSleepJoin) == 0)
                Thread.Sleep(1);
            Console.WriteLine($"after Main: {main.ThreadState}");
            Thread.CurrentThread.IsBackground = true;
            Thread.Sleep(Timeout.Infinite);
        }).Start();
    }
}
