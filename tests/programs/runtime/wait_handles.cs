// Events, semaphores and mutexes: waiting for several, abandonment, names and misuse.
static class Program
{
    static void Try(string name, Func<object> action)
    {
        try { Console.WriteLine($"{name}: {action()}"); }
        catch (AbandonedMutexException e) { Console.WriteLine($"{name}: abandoned {e.MutexIndex}"); }
        catch (Exception e) { Console.WriteLine($"{name}: {e.GetType().Name}: {e.Message}"); }
    }

    static T OnThread<T>(Func<T> function)
    {
        T result = default;
        var thread = new Thread(() => result = function());
        thread.Start();
        thread.Join();
        return result;
    }

    static void Main()
    {
        var manual = new ManualResetEvent(true);
        var auto = new AutoResetEvent(true);
        var semaphore = new Semaphore(0, 2);
        Try("manual", () => (manual.WaitOne(0), manual.WaitOne(0)));
        Try("all takes nothing unless it takes all", () => (WaitHandle.WaitAll([auto, semaphore], 5), auto.WaitOne(0), auto.WaitOne(0)));
        Try("release", () => (semaphore.Release(), semaphore.Release()));
        Try("too many", () => semaphore.Release());
        Try("signal a full one", () => WaitHandle.SignalAndWait(semaphore, manual));
        Try("any takes the first", () => (WaitHandle.WaitAny([auto, semaphore, manual]), semaphore.Release()));
        Try("any times out", () => WaitHandle.WaitAny([auto, auto], 5));
        Try("twice in all", () => WaitHandle.WaitAll([manual, manual]));

        var reply = new AutoResetEvent(false);
        var partner = new Thread(() => { for (int i = 0; i < 500; i++) { WaitHandle.WaitAll([auto, manual]); reply.Set(); } });
        partner.Start();
        Try("ping-pong", () => Enumerable.Range(0, 500).Count(_ => WaitHandle.SignalAndWait(auto, reply)));
        partner.Join();

        var mutex = new Mutex(true);
        Try("recursive", () => (mutex.WaitOne(0), OnThread(() => mutex.WaitOne(5))));
        mutex.ReleaseMutex();
        mutex.ReleaseMutex();
        Try("not the owner", () => { mutex.ReleaseMutex(); return 0; });
        Try("signal one that is not owned", () => WaitHandle.SignalAndWait(mutex, manual));
        OnThread(mutex.WaitOne);
        Try("abandoned", () => WaitHandle.WaitAny([auto, mutex]));
        mutex.ReleaseMutex();
        Try("sound again", () => OnThread(() => { bool taken = mutex.WaitOne(0); mutex.ReleaseMutex(); return taken; }));

        string name = $"kiln-test-{Guid.NewGuid():N}";
        Try("absent", () => Mutex.TryOpenExisting(name, out _));
        using (var first = new Mutex(true, name, out bool created))
        using (var second = new Mutex(true, @"Local\" + name, out bool createdAgain))
        {
            Try("named", () => (created, createdAgain, second.WaitOne(0), OnThread(() => second.WaitOne(5))));
            Try("another scope", () => Mutex.TryOpenExisting(@"Global\" + name, out _));
            first.ReleaseMutex();
            first.ReleaseMutex();
            OnThread(first.WaitOne);
            Try("named and abandoned", () => second.WaitOne());
            Try("named among several", () => WaitHandle.WaitAny([first, manual]));
        }
        Try("gone with its last handle", () => Mutex.TryOpenExisting(name, out _));
        Try("bad name", () => new Mutex(false, "a/b"));
        Try("long name", () => new Mutex(false, new string('a', 256)));

        var fired = new CountdownEvent(3);
        RegisteredWaitHandle registration = ThreadPool.RegisterWaitForSingleObject(auto, (_, _) => { fired.Signal(); reply.Set(); }, null, -1, false);
        for (int i = 0; i < 3; i++)
            WaitHandle.SignalAndWait(auto, reply);
        Try("registered", () => (fired.Wait(10_000), registration.Unregister(null)));
    }
}
