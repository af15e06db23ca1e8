"""Random C signatures, as a C library and a C# program that call each other and check every value that they receive."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

LIBRARY = "signatures"


@dataclass(frozen=True)
class Number:
    c: str
    csharp: str
    low: int
    high: int
    is_blittable: bool = True


@dataclass(frozen=True)
class Member:
    type: "Number | Record"
    length: int  # 0 unless it is an array


@dataclass(frozen=True)
class Record:
    c: str
    members: Sequence[Member]
    is_union: bool
    pack: int  # 0 for natural alignment

    @property
    def csharp(self) -> str:
        return self.c

    @property
    def is_blittable(self) -> bool:
        return all(member.type.is_blittable for member in self.members)


CType = Number | Record
INTEGERS = [
    Number("signed char", "sbyte", -128, 127),
    Number("unsigned char", "byte", 0, 255),
    Number("short", "short", -(2**15), 2**15 - 1),
    Number("unsigned short", "ushort", 0, 2**16 - 1),
    Number("int", "int", 1 - 2**31, 2**31 - 1),
    Number("long long", "long", -(2**62), 2**62),
]
FLOATS = [Number("float", "float", -(2**23), 2**23), Number("double", "double", -(2**52), 2**52)]
# It makes a struct differ on the two sides, so that the native layout decides how it is passed.
BOOLEAN = Number("int", "bool", 0, 1, is_blittable=False)


@dataclass(frozen=True)
class Leaf:
    """One number in a value. Its path is the same in both languages."""

    path: str
    type: Number
    value: int

    @property
    def csharp(self) -> str:
        return str(bool(self.value)).lower() if self.type is BOOLEAN else f"({self.type.csharp})({self.value})"


@dataclass(frozen=True)
class Variable:
    name: str
    type: CType
    leaves: Sequence[Leaf]


@dataclass(frozen=True)
class Signature:
    name: str
    result: Variable
    parameters: Sequence[Variable]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.records: list[Record] = []

    def number(self, float_share: float) -> Number:
        return self.random.choice(FLOATS if self.random.random() < float_share else INTEGERS)

    def member(self, depth: int, float_share: float, must_be_blittable: bool) -> Member:
        roll = self.random.random()
        if roll < 0.2 and depth < 2:
            return Member(self.record(depth + 1, must_be_blittable), self.random.choice([0, 0, 0, 2]))
        if roll < 0.3 and not must_be_blittable:
            return Member(BOOLEAN, 0)
        return Member(self.number(float_share), self.random.choice([0] * 12 + [1, 2, 3, 9]))

    def record(self, depth: int = 0, must_be_blittable: bool = False) -> Record:
        """Most are small enough for registers, which is where the rules are."""
        is_union = self.random.random() < 0.15
        float_share = self.random.choice([0.2, 0.5, 0.9])
        count = self.random.choice([1, 2, 2, 2, 3, 3, 4] if depth == 0 else [1, 1, 2])
        members = [self.member(depth, float_share, must_be_blittable or is_union) for _ in range(count)]
        record = Record(f"S{len(self.records)}", members, is_union, self.random.choice([0] * 12 + [1, 2, 4]))
        self.records.append(record)
        return record

    def leaves(self, path: str, of: CType) -> Iterator[Leaf]:
        if isinstance(of, Number):
            yield Leaf(path, of, self.random.randint(of.low, of.high))
            return
        members = list(enumerate(of.members))
        for index, member in [self.random.choice(members)] if of.is_union else members:
            for suffix in [f"[{i}]" for i in range(member.length)] or [""]:
                yield from self.leaves(f"{path}.m{index}{suffix}", member.type)

    def variable(self, name: str, record_share: float, float_share: float) -> Variable:
        of: CType = self.record() if self.random.random() < record_share else self.number(float_share)
        return Variable(name, of, list(self.leaves(name, of)))

    def signature(self, name: str) -> Signature:
        """A long one of mostly integers, or of mostly floats, runs out of those registers."""
        count = self.random.choice([1, 2, 4, 7, 10, 14])
        float_share = self.random.choice([0.1, 0.5, 0.9])
        parameters = [self.variable(f"a{i}", 0.45, float_share) for i in range(count)]
        return Signature(name, self.variable("result", 0.75, 0.5), parameters)


def c_record(record: Record) -> str:
    members = "".join(
        f" {member.type.c} m{i}{f'[{member.length}]' if member.length else ''};"
        for i, member in enumerate(record.members)
    )
    keyword = "union" if record.is_union else "struct"
    return f"#pragma pack({record.pack or ''})\ntypedef {keyword} {{{members} }} {record.c};\n"


def c_make(variable: Variable) -> str:
    stores = "".join(f" {leaf.path} = {leaf.value};" for leaf in variable.leaves)
    return f"    {variable.type.c} {variable.name} = {{0}};{stores}\n"


def c_check(variable: Variable) -> str:
    return "".join(f"    CHECK({leaf.path} == {leaf.value});\n" for leaf in variable.leaves)


def c_functions(signature: Signature) -> str:
    result, parameters = signature.result, signature.parameters
    declared = ", ".join(f"{parameter.type.c} {parameter.name}" for parameter in parameters)
    passed = ", ".join(parameter.name for parameter in parameters)
    return (
        f"{result.type.c} {signature.name}({declared}) {{\n"
        f"{''.join(map(c_check, parameters))}{c_make(result)}    return result;\n}}\n"
        f"void call_{signature.name}({result.type.c} (*callback)({declared})) {{\n"
        f"{''.join(map(c_make, parameters))}    {result.type.c} result = callback({passed});\n{c_check(result)}}}\n"
    )


def csharp_record(record: Record) -> str:
    arrays, fields = "", ""
    for i, member in enumerate(record.members):
        name = member.type.csharp
        if member.length:
            arrays += f"[InlineArray({member.length})] struct {record.c}_{i} {{ {name} first; }}\n"
            name = f"{record.c}_{i}"
        fields += f" {'[FieldOffset(0)] ' if record.is_union else ''}public {name} m{i};"
    kind = "Explicit" if record.is_union else "Sequential"
    return f"{arrays}[StructLayout(LayoutKind.{kind}, Pack = {record.pack})] struct {record.c} {{{fields} }}\n"


def csharp_make(variable: Variable) -> str:
    stores = "".join(f" {leaf.path} = {leaf.csharp};" for leaf in variable.leaves)
    return f"        {variable.type.csharp} {variable.name} = default;{stores}\n"


def csharp_check(variable: Variable) -> str:
    return "".join(f"        Check({leaf.path} == {leaf.csharp});\n" for leaf in variable.leaves)


def csharp_class(signature: Signature) -> str:
    """A blittable signature's callback is an UnmanagedCallersOnly method, and any other's a delegate."""
    name, result, parameters = signature.name, signature.result, signature.parameters
    declared = ", ".join(f"{parameter.type.csharp} {parameter.name}" for parameter in parameters)
    passed = ", ".join(parameter.name for parameter in parameters)
    variables = [*parameters, result]
    is_blittable = all(variable.type.is_blittable for variable in variables)
    pointer = f"delegate* unmanaged<{', '.join(variable.type.csharp for variable in variables)}>"
    return f"""static unsafe class Test_{name} {{
    delegate {result.type.csharp} Callback({declared});
    [DllImport("{LIBRARY}")] static extern {result.type.csharp} {name}({declared});
    [DllImport("{LIBRARY}")] static extern void call_{name}({pointer if is_blittable else "Callback"} callback);
    {"[UnmanagedCallersOnly] " if is_blittable else ""}static {result.type.csharp} Called({declared}) {{
{"".join(map(csharp_check, parameters))}{csharp_make(result)}        return result;
    }}
    public static void Run() {{
{"".join(map(csharp_make, parameters))}        var result = {name}({passed});
{csharp_check(result)}        call_{name}({"&" if is_blittable else ""}Called);
    }}
}}
"""


C_START = """#include <stdio.h>
int checks;
#define CHECK(test) (checks++, (test) || printf("%s: not %s\\n", __func__, #test))
int count_checks(void) { fflush(stdout); return checks; }
"""
CSHARP_START = f"""using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static Checker;
static class Checker {{
    static int checks;
    [DllImport("{LIBRARY}")] static extern int count_checks();
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Check(bool holds, [CallerLineNumber] int line = 0) {{
        checks++;
        if (!holds) Console.WriteLine("wrong at line " + line);
    }}
    public static void Report() => Console.WriteLine(checks + count_checks());
}}
"""


@dataclass(frozen=True)
class Sources:
    c: str
    csharp: str
    output: str  # the number of checks, and nothing else


def generate(seed: int, count: int) -> Sources:
    generator = Generator(seed)
    signatures = [generator.signature(f"f{i}") for i in range(count)]
    calls = "".join(f" Test_{signature.name}.Run();" for signature in signatures)
    leaves = sum(len(variable.leaves) for each in signatures for variable in (each.result, *each.parameters))
    return Sources(
        C_START + "".join([*map(c_record, generator.records), *map(c_functions, signatures)]),
        CSHARP_START
        + "".join([*map(csharp_record, generator.records), *map(csharp_class, signatures)])
        + f"static class Program {{ static void Main() {{{calls} Report(); }} }}\n",
        f"{2 * leaves}\n",
    )
