// Prints a program that calls each vector method and instruction directly, on seeded and edge-case inputs, and prints a
// digest of its results. Each immediate is passed as a variable and as several constants. The arguments are n, to take
// only every nth call, and optionally "arm64".
using System.Numerics;
using System.Reflection;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.Arm;
using System.Runtime.Intrinsics.X86;

const int GroupSize = 24;
bool isArm = args is [_, "arm64"];
Type[] elements =
[
    typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long), typeof(ulong),
    typeof(float), typeof(double), typeof(nint), typeof(nuint),
];
Type[] vectors = [typeof(Vector128<>), isArm ? typeof(Vector64<>) : typeof(Vector256<>), typeof(Vector<>)];
Type[] sets = isArm ? [typeof(ArmBase), typeof(AdvSimd), typeof(Crc32)] :
[
    typeof(X86Base), typeof(Sse), typeof(Sse2), typeof(Sse3), typeof(Ssse3), typeof(Sse41), typeof(Sse42), typeof(Popcnt),
    typeof(Lzcnt), typeof(Bmi1), typeof(Bmi2), typeof(Avx), typeof(Avx2), typeof(Fma),
];
Dictionary<string, string> operators = new()
{
    ["Addition"] = "{0} + {1}", ["Subtraction"] = "{0} - {1}", ["Multiply"] = "{0} * {1}", ["Division"] = "{0} / {1}",
    ["BitwiseAnd"] = "{0} & {1}", ["BitwiseOr"] = "{0} | {1}", ["ExclusiveOr"] = "{0} ^ {1}", ["OnesComplement"] = "~{0}",
    ["LeftShift"] = "{0} << {1}", ["RightShift"] = "{0} >> {1}", ["UnsignedRightShift"] = "{0} >>> {1}",
    ["Equality"] = "{0} == {1}", ["Inequality"] = "{0} != {1}", ["UnaryNegation"] = "-{0}", ["UnaryPlus"] = "+{0}",
};
// Part of what these give is undefined, or depends on the core that runs them.
string[] unspecified =
[
    "CpuId", "CreateScalarUnsafe", "ToVector128Unsafe", "ToVector256Unsafe",
    "ConvertToUInt32Native", "ConvertToInt64Native", "ConvertToUInt64Native",
];

IEnumerable<Type> classes = sets.Concat(sets.Select(set => set.GetNestedType(isArm ? "Arm64" : "X64")))
    .Concat([typeof(Vector128), isArm ? typeof(Vector64) : typeof(Vector256), typeof(Vector)])
    .Concat(vectors.SelectMany(vector => elements.Select(element => vector.MakeGenericType(element))));
var cases = classes
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly))
    .SelectMany(Instantiate).Where(IsTested).SelectMany(Cases)
    .Where((_, index) => index % int.Parse(args[0]) == 0).ToArray();

Console.WriteLine($$"""
    // Precompiled library code does some 256-bit functions in halves, and so rounds them differently.
    // env: DOTNET_EnableAVX512=0 DOTNET_ReadyToRun=0
    #pragma warning disable
    using System.Runtime.Intrinsics;
    using System.Runtime.Intrinsics.{{(isArm ? "Arm" : "X86")}};

    unsafe class Program
    {
        const int Rounds = 24, RoundsWithImmediate = {{(isArm ? 24 : 256)}}, PoolSize = 2048, OutputSize = 128;
        const string Cases = @"{{string.Join('\n', cases.Select(item => item.Description))}}";
        static ulong seed = 1;

        // Arm throws for most immediates, so it gets only those at the edges of its ranges.
        static int Immediate(int round) => {{(isArm ? "round < 18 ? round : (round - 15) / 3 * 32 + round % 3 - 1" : "round")}};

        static ulong Next() => (seed = seed * 6364136223846793005 + 1442695040888963407) ^ seed >> 29;

        static ulong Sample(int kind, int size)
        {
            ReadOnlySpan<double> floats = [0, -0.0, 1, -1, 0.5, 2.5, -1.5, 3e9, -3e9, 1e19, 2147483648, 1e-42, 1e300,
                double.NaN, double.PositiveInfinity, double.NegativeInfinity];
            ulong top = 1UL << size * 8 - 1, choice = Next() >> 40;
            ReadOnlySpan<ulong> integers = [0, 1, ulong.MaxValue, top, top - 1, 127, 128, 255, 32767, 65536];
            if (kind is not (8 or 9))
                return choice % 3 == 0 ? integers[(int)(choice / 3 % 10)] : choice % 3 == 1 ? Next() >> 40 + 18 + (int)(choice / 3 % 5) : Next();
            double value = choice % 3 == 0 ? floats[(int)(choice / 3 % 16)] : (int)Next() / 65536.0 / 7;
            return size == 4 ? BitConverter.SingleToUInt32Bits((float)value) : BitConverter.DoubleToUInt64Bits(value);
        }

        static void Main()
        {
            ReadOnlySpan<int> sizes = [1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 8];
            byte* pools = (byte*)System.Runtime.InteropServices.NativeMemory.AlignedAlloc(13 * PoolSize, 64);
            for (int kind = 0; kind < sizes.Length; kind++)
                for (int at = 0; at < PoolSize; at += sizes[kind])
                    *(ulong*)(pools + kind * PoolSize + at) = Sample(kind, sizes[kind]);
            byte* output = pools + 12 * PoolSize;
            byte** inputs = stackalloc byte*[32];
            int index = 0;
            foreach (string line in Cases.Split('\n'))
            {
                // A letter for the elements of the result and of each parameter, and then the call.
                int space = line.IndexOf(' ');
                ulong digest = 0;
                for (int round = 0; round < (line.EndsWith("variable") ? RoundsWithImmediate : Rounds); round++)
                {
                    for (int i = 1; i < space; i++)
                        inputs[i - 1] = pools + (line[i] - 'a') * PoolSize + (round + round / 48 + (round % 8 == 7 ? 0 : i * 11)) % 48 * 32;
                    for (int i = 0; i < OutputSize; i += 8)
                        *(ulong*)(output + i) = 0x0101010101010101;
                    try { Call(index, inputs, output, (byte)Immediate(round)); }
                    catch (Exception exception) { output[0] = (byte)exception.GetType().Name.Length; }
                    digest = Digest(digest, line[0] - 'a', output);
                }
                Console.WriteLine($"{line[(space + 1)..]}: {digest:x}");
                index++;
            }
        }

        // Which NaN an operation gives depends on the order of its operands, which a compiler may change.
        static ulong Digest(ulong digest, int kind, byte* output)
        {
            for (float* at = (float*)output; kind == 8 && at < output + OutputSize; at++)
                if (*at != *at) *at = float.NaN;
            for (double* at = (double*)output; kind == 9 && at < output + OutputSize; at++)
                if (*at != *at) *at = double.NaN;
            for (int i = 0; i < OutputSize; i += 8)
                digest = (digest ^ digest >> 31 ^ *(ulong*)(output + i)) * 1099511628211;
            return digest;
        }

        static void Put<T>(byte* output, T value) => System.Runtime.CompilerServices.Unsafe.WriteUnaligned(output, value);

        static void Call(int index, byte** p, byte* o, byte k)
        {
            switch (index / {{GroupSize}})
            {
    """);
var groups = cases.Chunk(GroupSize).ToArray();
for (int group = 0; group < groups.Length; group++)
    Console.WriteLine($"case {group}: Group{group}(index % {GroupSize}, p, o, k); break;");
Console.WriteLine("}}");
for (int group = 0; group < groups.Length; group++)
{
    Console.WriteLine($"static void Group{group}(int index, byte** p, byte* o, byte k) {{ switch (index) {{");
    for (int i = 0; i < groups[group].Length; i++)
        Console.WriteLine($"case {i}: {groups[group][i].Statement}; break;");
    Console.WriteLine("}}");
}
Console.WriteLine("}");

IEnumerable<MethodInfo> Instantiate(MethodInfo method) => method.GetGenericArguments().Length switch
{
    0 => [method],
    1 => elements.Select(element => method.MakeGenericMethod(element)),
    _ => elements.Select(element => method.MakeGenericMethod(typeof(int), element)),
};

bool IsVector(Type type) => type.IsGenericType && vectors.Contains(type.GetGenericTypeDefinition());

bool IsPlain(Type type) => type.IsPrimitive || type.IsEnum || type == typeof(void) || IsVector(type)
    || (type.HasElementType && !type.IsArray && IsPlain(type.GetElementType()))
    || (type.Name.StartsWith("ValueTuple") && type.GetGenericArguments().All(IsPlain));

bool IsTested(MethodInfo method) => !unspecified.Contains(method.Name) && IsPlain(method.ReturnType)
    && method.GetParameters().All(parameter => IsPlain(parameter.ParameterType));

Type ElementOf(Type type) => type.HasElementType ? ElementOf(type.GetElementType())
    : type.IsGenericType ? ElementOf(type.GetGenericArguments()[0]) : type;

char Letter(Type type) => (char)('a' + Math.Max(Array.IndexOf(elements, ElementOf(type)), 0));

string Name(Type type)
{
    if (type == typeof(void))
        return "void";
    if (type.HasElementType)
        return Name(type.GetElementType()) + (type.IsPointer ? "*" : "");
    string name = (type.IsNested ? Name(type.DeclaringType) + "." : "") + type.Name.Split('`')[0];
    if (type.Namespace == "System.Numerics")
        name = "System.Numerics." + name;
    return name + Arguments(type.GetGenericArguments());
}

string Arguments(Type[] types) => types.Length == 0 ? "" : $"<{string.Join(", ", types.Select(Name))}>";

bool IsImmediate(ParameterInfo parameter) => parameter.ParameterType == typeof(FloatComparisonMode)
    || parameter.IsDefined(typeof(System.Diagnostics.CodeAnalysis.ConstantExpectedAttribute));

string Argument(MethodInfo method, ParameterInfo parameter, string immediate)
{
    Type type = parameter.ParameterType;
    string name = Name(type), input = $"p[{parameter.Position}]";
    string place = method.ReturnType == typeof(void) || parameter.Name == "low" ? $"(o + {32 * parameter.Position})" : input;
    if (parameter.Name == "low")
        place = "(o + 64)";
    if (IsImmediate(parameter))
        return $"({name}){immediate}";
    if (type.IsPointer)
        return $"({name}){place}";
    if (type.IsByRef)
        return $"{(parameter.IsOut ? "out" : "ref")} *({name}*){place}";
    if (type.IsEnum || parameter.Name == "elementOffset")
        return $"({name})(k & 3)";
    string value = $"(*({name}*){input})";
    if (IsVector(type) && (parameter.Name == "index" || (method.Name == "ShuffleNative" && parameter.Position == 1)))
        return $"({value} & {name}.One)";
    return parameter.Name == "index" && type == typeof(int) ? "k % 9" : value;
}

string Expression(MethodInfo method, string[] arguments)
{
    string owner = Name(method.DeclaringType);
    if (method.Name == "op_Explicit")
        return $"({Name(method.ReturnType)}){arguments[0]}";
    if (method.Name.StartsWith("op_"))
        return string.Format(operators[method.Name[3..]], arguments);
    if (method.IsSpecialName)
        return $"{owner}.{method.Name[4..]}";
    return $"{owner}.{method.Name}{Arguments(method.GetGenericArguments())}({string.Join(", ", arguments)})";
}

IEnumerable<(string Description, string Statement)> Cases(MethodInfo method)
{
    ParameterInfo[] parameters = method.GetParameters();
    string[] immediates = parameters.FirstOrDefault(IsImmediate) switch
    {
        null => [""],
        // `dotnet` crashes on a variable index into a tuple.
        _ when parameters.Any(parameter => parameter.ParameterType.Name.StartsWith("ValueTuple")) => ["0", "1"],
        _ when isArm => ["k", "1", "8"],
        { Name: "scale" } => ["k", "1", "8"],
        { ParameterType.IsEnum: true } => ["k", "3", "12", "22", "29"],
        _ => ["k", "1", "6", "27", "185"],
    };
    Type[] types = [.. parameters.Select(parameter => parameter.ParameterType)];
    foreach (string immediate in immediates)
    {
        string call = Expression(method, [.. parameters.Select(parameter => Argument(method, parameter, immediate))]);
        string description = $"{Letter(method.ReturnType)}{string.Concat(types.Select(Letter))} "
            + $"{Name(method.DeclaringType)}.{method.Name}{Arguments(method.GetGenericArguments())}"
            + $"({string.Join(", ", types.Select(Name))}) {(immediate == "k" ? "variable" : immediate)}";
        yield return (description.TrimEnd(), method.ReturnType == typeof(void) ? call
            : IsVector(method.ReturnType) || method.ReturnType.IsPrimitive ? $"*({Name(method.ReturnType)}*)o = {call}"
            : $"Put(o, {call})");
    }
}
