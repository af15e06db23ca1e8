// Waits that a SynchronizationContext asks to see, and waits that ControlledExecution aborts.
using System.Runtime;

object gate = new();
var observer = new Observer();

Observe("Monitor.Wait, timed out", () => { lock (gate) return Monitor.Wait(gate, 5); });
Observe("Monitor.Wait, pulsed", () =>
{
    lock (gate)
    {
        observer.OnWait = () => new Thread(() => { lock (gate) Monitor.Pulse(gate); }).Start();
        return Monitor.Wait(gate);
    }
});
Observe("Monitor.Wait, refused", () =>
{
    lock (gate)
    {
        observer.OnWait = () => throw new InvalidOperationException();
        try { return Monitor.Wait(gate); }
        finally { Console.WriteLine($"held again: {Monitor.IsEntered(gate)}"); }
    }
});
Observe("Monitor.Wait, interrupted", () =>
{
    observer.OnWait = Thread.CurrentThread.Interrupt;
    lock (gate) return Monitor.Wait(gate);
});
Observe("Sleep", () => { Thread.Sleep(1); return true; });

using var held = new ManualResetEvent(false);
using var release = new ManualResetEvent(false);
using var finish = new ManualResetEvent(false);
var holder = new Thread(() =>
{
    lock (gate)
    {
        held.Set();
        release.WaitOne();
    }
    finish.WaitOne();
});
holder.Start();
held.WaitOne();
Observe("TryEnter, timed out", () => Monitor.TryEnter(gate, 200));
Observe("Enter", () => { observer.OnWait = () => release.Set(); lock (gate) return true; });
Observe("Join, timed out", () => holder.Join(5));
Observe("Join", () => { observer.OnWait = () => finish.Set(); holder.Join(); return true; });

Abort("sleeping", _ => { while (true) Thread.Sleep(5); });
Abort("waiting", _ => { while (true) new AutoResetEvent(false).WaitOne(5); });
Abort("yielding", _ => { while (true) Thread.Yield(); });
Abort("catching", _ => { while (true) try { Thread.Sleep(1); } catch (Exception) { } });
Abort("itself", source => { source.Cancel(); Thread.Sleep(Timeout.Infinite); }, cancelsItself: true);
ControlledExecution.Run(() => Console.WriteLine("not cancelled"), new CancellationTokenSource().Token);
try { ControlledExecution.Run(() => Console.WriteLine("wrong"), new CancellationToken(true)); }
catch (OperationCanceledException) { Console.WriteLine("cancelled beforehand"); }

void Observe(string name, Func<bool> wait)
{
    observer.HasSeen = false;
    SynchronizationContext.SetSynchronizationContext(observer);
    string result;
    try { result = wait().ToString(); }
    catch (Exception e) { result = e.GetType().Name; }
    SynchronizationContext.SetSynchronizationContext(null);
    Console.WriteLine($"{name}: {result}, seen: {observer.HasSeen}");
}

void Abort(string name, Action<CancellationTokenSource> action, bool cancelsItself = false)
{
    using var source = new CancellationTokenSource();
    bool hasBegun = false, hasCleanedUp = false;
    var canceller = new Thread(() =>
    {
        while (!Volatile.Read(ref hasBegun))
            Thread.Sleep(1);
        if (!cancelsItself)
            source.Cancel();
    });
    canceller.Start();
    try
    {
        ControlledExecution.Run(() =>
        {
            try
            {
                Volatile.Write(ref hasBegun, true);
                action(source);
            }
            finally
            {
                Thread.Sleep(1);
                hasCleanedUp = true;
            }
        }, source.Token);
    }
    catch (OperationCanceledException e)
    {
        Thread.Sleep(1);
        Console.WriteLine($"aborted {name}: {e.CancellationToken == source.Token} {hasCleanedUp}");
    }
    canceller.Join();
}

class Observer : SynchronizationContext
{
    public bool HasSeen;
    public Action? OnWait;

    public Observer() => SetWaitNotificationRequired();

    public override int Wait(IntPtr[] handles, bool waitAll, int milliseconds)
    {
        HasSeen = true;
        Interlocked.Exchange(ref OnWait, null)?.Invoke();
        return base.Wait(handles, waitAll, milliseconds);
    }
}
