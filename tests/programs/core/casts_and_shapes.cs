// What a failed cast says, and arrays made by Array.CreateInstance.
using System;
using System.Collections.Generic;

namespace Outer.Space
{
    class Plain { public class Nested { } public class Nested<T> { } public struct Value { } }

    static class Program
    {
        static void Show(Func<object> action)
        {
            try { Console.WriteLine(action()); }
            catch (Exception e) { Console.WriteLine($"{e.GetType().Name}: {e.Message}"); }
        }

        static void Cast<T>(object value) => Show(() => (T)value);
        static string Shape(Array array) => $"{array.GetType()} {array.Length} from {array.GetLowerBound(0)} to {array.GetUpperBound(array.Rank - 1)}";

        static void Main()
        {
            Cast<Plain>(new Plain.Nested());
            Cast<Plain.Nested<Plain.Nested>>(new Dictionary<string, Plain.Nested[]>());
            Cast<IList<Plain.Value>>(new Plain.Nested[0]);
            Cast<int[,]>(new Plain.Nested<int>[0][,]);
            Cast<Plain.Value>(1);
            Cast<int?>(1L);
            Cast<int?>(DayOfWeek.Monday);
            Cast<DayOfWeek?>(1);
            Cast<int>(DayOfWeek.Monday);
            Cast<uint>(1);
            Cast<int>(null);
            Cast<uint[]>(new int[0]);
            Cast<string>(Array.CreateInstance(typeof(int), [1], [1]));

            Show(() => Shape(Array.CreateInstance(typeof(string), [2], [0])));
            Show(() => Shape(Array.CreateInstance(typeof(string), [2], [-3])));
            Show(() => Shape(Array.CreateInstance(typeof(Plain.Value), [2, 0, 3], [1, 2, 3])));
            Show(() => Shape(Array.CreateInstance(typeof(int*), 2)));
            Show(() => Shape(Array.CreateInstanceFromArrayType(typeof(long[,]), 2, 3)));
            Show(() => Shape(Array.CreateInstanceFromArrayType(typeof(long).MakeArrayType(1), 2)));
            Show(() => Shape((Array)Array.CreateInstance(typeof(byte), [2, 2], [5, 6]).Clone()));
            Show(() => Array.CreateInstance(typeof(int), [2], [int.MaxValue]));
            Show(() => Array.CreateInstance(typeof(int), new int[33]));
            foreach (Type type in new[] { typeof(void), typeof(Span<int>), typeof(List<>), typeof(int).MakeByRefType(), typeof(List<>).GetGenericArguments()[0] })
                Show(() => Array.CreateInstance(type, 1));
            foreach (long length in new[] { -1, int.MaxValue, 1L << 40 })
                Show(() => new byte[length]);
            foreach (int length in new[] { -1, 100000 })
                Show(() => new byte[length, length]);
        }
    }
}
