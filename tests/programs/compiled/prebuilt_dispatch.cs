// Calls whose targets the compiler records, and calls on objects that it expects none of.
using System.Runtime.CompilerServices;

// The two interfaces differ only in reference types, and are one when the arguments are equal.
Console.WriteLine($"{Ask<string>(new Both<string, Uri>())} {Ask<Uri>(new Both<string, Uri>())}");
Console.WriteLine($"{Ask<string>(new Both<string, string>())} {Ask<object>(new Both<string, Uri>())}");
Console.WriteLine($"{Ask<string>(new First<string>())} {Ask<object>(new First<string>())} {Ask<Uri>(new Again<Uri>())}");
Console.WriteLine($"{Ask<string>(new Boxed<string>(3))} {Ask<int>(new Boxed<int>(4))} {Ask<string>(new Defaulted<string>())}");

// Compiled code tests for these types, and only reflection makes them.
string hidden = string.Concat(args);
foreach (Type type in new[]
{
    Type.GetType($"System.Numerics.{hidden}Plane"),
    Type.GetType($"System.Text.{hidden}NormalizationForm"),
    Type.GetType($"System.{hidden}Tuple`2").MakeGenericType(typeof(string), typeof(Uri)),
})
{
    object[] made = [RuntimeHelpers.GetUninitializedObject(type), RuntimeHelpers.GetUninitializedObject(type)];
    Parallel.For(0, 4, _ => CountEqual(made[0], made[1]));
    Console.WriteLine($"{IsExpected(made[0])} {made[0]} {CountEqual(made[0], made[1])}");
}

[MethodImpl(MethodImplOptions.NoInlining)]
static string Ask<T>(object subject) => ((INamed<T>)subject).Name();

[MethodImpl(MethodImplOptions.NoInlining)]
static bool IsExpected(object made) => made is System.Numerics.Plane or System.Text.NormalizationForm or Tuple<string, Uri>;

[MethodImpl(MethodImplOptions.NoInlining)]
static int CountEqual(object left, object right)
{
    int count = 0;
    for (int i = 0; i < 1000; i++)
        count += left.Equals(right) ? 1 : 0;
    return count;
}

interface INamed<out T>
{
    string Name() => $"default {typeof(T).Name}";
}

class First<T> : INamed<T>
{
    string INamed<T>.Name() => $"first {typeof(T).Name}";
}

class Both<T, U> : First<T>, INamed<U>
{
    string INamed<U>.Name() => $"second {typeof(U).Name}";
}

class Again<T> : First<T>, INamed<T>
{
    public virtual string Name() => $"again {typeof(T).Name}";
}

class Defaulted<T> : INamed<T>;

struct Boxed<T>(int value) : INamed<T>
{
    public string Name() => $"boxed {typeof(T).Name} {value}";
}
