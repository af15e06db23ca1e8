// Threads that race to make the same reflection objects, instantiations and dynamic methods get the same ones.
// env: KILN_GC_STRESS=2000
using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;
using System.Threading;

static class Program
{
    public static string Name<T>(T value) => $"{typeof(T).Name} {value}";

    static object[] Work(Barrier barrier, Func<int, int>[] shared)
    {
        var made = new List<object>();
        foreach (string name in new[] { "System.Formats.Tar", "System.Formats.Asn1", "System.IO.Pipelines" })
        {
            barrier.SignalAndWait();
            Assembly assembly = Assembly.Load(name);
            made.AddRange([assembly, assembly.ManifestModule]);
            foreach (Type type in assembly.GetExportedTypes().Where(t => t.IsEnum))
            {
                made.Add(Activator.CreateInstance(typeof(List<>).MakeGenericType(type.MakeArrayType(2))).GetType());
                made.Add(typeof(Program).GetMethod("Name").MakeGenericMethod(type).Invoke(null, [null]));
            }
        }
        foreach (Func<int, int> function in shared)
        {
            barrier.SignalAndWait();
            made.Add(function(3));
        }
        return [.. made];
    }

    static void Main()
    {
        ParameterExpression x = Expression.Parameter(typeof(int));
        Func<int, int>[] shared = [.. Enumerable.Range(0, 20).Select(i =>
            Expression.Lambda<Func<int, int>>(Expression.Call(typeof(Math), "Max", null, x, Expression.Constant(i)), x).Compile())];
        var results = new object[4][];
        var barrier = new Barrier(results.Length);
        Thread[] threads = [.. Enumerable.Range(0, results.Length).Select(i => new Thread(() => results[i] = Work(barrier, shared)))];
        foreach (Thread thread in threads) thread.Start();
        foreach (Thread thread in threads) thread.Join();
        Console.WriteLine(results.All(result => result.SequenceEqual(results[0])));
        Console.WriteLine(string.Join("\n", results[0]));
    }
}
