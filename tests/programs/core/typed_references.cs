// __makeref, __reftype and __refvalue, and what reflection does with their results.
using System;
using System.Collections.Generic;

struct Point { public int X; public string Label; }
class Holder { public Point Point; public object Other = "other"; }

static class Program
{
    static void Set<T>(TypedReference place, T value) => __refvalue(place, T) = value;
    static string Describe(TypedReference place) => $"{__reftype(place)} = {TypedReference.ToObject(place)}";
    static string DescribeAny<T>(T value) => Describe(__makeref(value));

    static void Main()
    {
        int number = 1;
        string text = "one";
        Set(__makeref(number), 2);
        Set(__makeref(text), "two");
        Console.WriteLine($"{number} {text}");
        Console.WriteLine(DescribeAny(3.5));
        Console.WriteLine(DescribeAny("shared"));
        Console.WriteLine(DescribeAny<int?>(7));
        Console.WriteLine(DescribeAny(new KeyValuePair<string, int>("key", 4)));
        Console.WriteLine(DescribeAny(DayOfWeek.Friday));

        try { Set(__makeref(number), 3L); }
        catch (InvalidCastException e) { Console.WriteLine(e.Message); }
        try { Set<object>(__makeref(text), "object"); }
        catch (InvalidCastException e) { Console.WriteLine(e.Message); }

        var point = new Point { X = 5, Label = "five" };
        typeof(Point).GetField("X").SetValueDirect(__makeref(point), 6);
        Console.WriteLine($"{point.X} {typeof(Point).GetField("Label").GetValueDirect(__makeref(point))}");

        var holder = new Holder { Point = point };
        TypedReference inner = TypedReference.MakeTypedReference(holder, [typeof(Holder).GetField("Point"), typeof(Point).GetField("Label")]);
        GC.Collect();
        __refvalue(inner, string) = "six";
        Console.WriteLine($"{holder.Point.Label} {TypedReference.GetTargetType(inner)}");
    }
}
