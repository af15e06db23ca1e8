"""Generates valid C#. The types and helpers that it names are in tests/generators/frame.cs.

Every variable is declared and assigned at the top of its method. No operator has only constants for operands, since
the C# compiler would fold those, or refuse them.
"""

import re
from collections.abc import Callable

from ..shell import ROOT
from .cases import NUMBER, Dice, Language, Statement, statement

SMALL = ["sbyte", "byte", "short", "ushort", "char"]
WIDE = ["int", "uint", "long", "ulong", "nint", "nuint"]
REALS = ["float", "double"]
INTEGERS = SMALL + WIDE
NUMBERS = [*INTEGERS, *REALS, "int", "long", "decimal", "Int128"]
STRUCTS = ["Pair", "Tiny", "Singles", "Mixed", "Large", "Overlay"]
EDGES = [1, 2, 3, 7, 8, 10, 31, 32, 63, 100, 127, 128, 255, 256, 32767, 65535, 2**31 - 1, 2**32 - 1, 2**53 + 1, 2**63]
REAL_EDGES = ["0.5", "-0.0", "1.5", "-2.5", "1e10", "1e-30", "3e38", "4294967296.0", "0.1"]
EXCEPTIONS = ["OverflowException", "ArithmeticException", "IndexOutOfRangeException", "SystemException", "Exception"]
# `#` is an index that is nearly always in range.
PLACES = {
    "sbyte": ["tiny.A", "large.Tiny.A"],
    "byte": ["bytes[#]", "overlay.Byte"],
    "short": ["tiny.B", "node.Tiny.B"],
    "ushort": ["overlay.Half"],
    "int": [
        "ints[#]",
        "span[#]",
        "alias",
        "pair.A",
        "node.Int",
        "node.Ints[#]",
        "node.Rows[#][#]",
        "list[#]",
        "Shared.Int",
    ],
    "uint": ["overlay.Word", "large.Words[#]"],
    "long": ["pair.B", "node.Pair.B", "node.Next.Long", "pairs[#].B", "grid[#, #]", "large.Pair.B", "Lazy.Long"],
    "float": ["singles.X", "singles.Z", "node.Singles.Y"],
    "double": ["doubles[#]", "mixed.Real", "node.Mixed.Real"],
    "Pair": ["pair", "node.Pair", "pairs[#]", "large.Pair", "Shared.Pair"],
    "Tiny": ["tiny", "node.Tiny", "large.Tiny"],
    "Singles": ["singles", "node.Singles"],
    "Mixed": ["mixed", "node.Mixed"],
    "Large": ["large", "node.Large"],
    "Overlay": ["overlay"],
}
# A method declares only those that it names.
VARIABLES = {
    "alias": "ref int alias = ref ints[1]",
    "node": "Node node = Node.Make(seed)",
    "bytes": "byte[] bytes = [1, 2, 200, 4]",
    "doubles": "double[] doubles = [seed, 0.5, -1, 1e9]",
    "pairs": "Pair[] pairs = new Pair[4]",
    "grid": "long[,] grid = new long[4, 4]",
    "list": "List<int> list = [seed, 1, 2, 3]",
    "span": "Span<int> span = stackalloc int[4]",
    "pair": "Pair pair = new(seed, 2)",
    "tiny": "Tiny tiny = new(1, 2)",
    "singles": "Singles singles = new(seed, 1, 2)",
    "mixed": 'Mixed mixed = new("a", 1)',
    "large": "Large large = default",
    "overlay": "Overlay overlay = default",
    "shape": "IShape shape = new Pair(1, seed)",
    "any": "object any = seed",
    "maybe": "int? maybe = null",
    "fuel": "int fuel = 9",
    **{
        f"my_{kind}": f"{kind} my_{kind} = ({kind})(seed * {factor} + 1)"
        for kind, factor in zip(NUMBERS, EDGES[2:], strict=False)
    },
}
ARRAYS = ["bytes", "doubles", "grid", "list", "pairs"]


class Writer(Dice):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.counters: list[str] = []
        self.names = 0
        self.can_leave_loop = False
        self.can_return = True
        self.helper: tuple[str, str] | None = None  # the types of its parameters

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def literal(self, kind: str) -> str:
        """Never zero, but for a real."""
        if kind in REALS:
            return f"({kind})({self.pick(REAL_EDGES)})"
        value = self.pick(EDGES[: {"sbyte": 11, "byte": 13, "short": 15, "ushort": 16, "char": 16}.get(kind, 17)])
        if kind in ("long", "ulong"):
            value = self.pick(EDGES)
        return f"unchecked(({kind})({'-' if value < 2**63 and self.random.random() < 0.2 else ''}{value}))"

    def index(self) -> str:
        if self.counters and self.random.random() < 0.6:
            return self.pick(self.counters)
        return self.pick(["0", "1", "2", "3"] * 2 + ["my_int & 3", "my_byte & 3", "my_ushort % 5"])

    def place(self, kind: str) -> str:
        choices = PLACES.get(kind, [])
        text = self.pick(choices) if kind in STRUCTS or (choices and self.random.random() < 0.6) else f"my_{kind}"
        if "Words" in text:
            return text.replace("#", "my_int & 3")
        while "#" in text:
            text = text.replace("#", self.index(), 1)
        return text

    def operand(self, kind: str, depth: int) -> str:
        return self.literal(kind) if self.random.random() < 0.4 else self.value(kind, depth)

    def arithmetic(self, kind: str, depth: int) -> str:
        operator = self.pick("++--**/%" + ("&|^^" if kind in INTEGERS else ""))
        return f"({kind})({self.value(kind, depth)} {operator} {self.operand(kind, depth)})"

    def shift(self, kind: str, depth: int) -> str:
        return f"({kind})({self.value(kind, depth)} {self.pick(['<<', '>>', '>>>'])} {self.operand('int', depth)})"

    def call(self, kind: str, depth: int) -> str:
        a, b = self.value(kind, depth), self.value(kind, depth)
        calls = [f"Values.Add({a}, {b})", f"Values.Hide({a})", f"new Cell<{kind}>({a}).Value", f"({kind})(object){a}"]
        calls += [f"{kind}.CreateSaturating({self.value(self.pick(WIDE + REALS), depth)})"] * (kind != "char")
        if kind in WIDE + REALS:
            calls += [f"Math.Min({a}, {b})", f"Math.Max({a}, {b})"]
        if kind in WIDE:
            calls += [f"{kind}.{name}({a})" for name in ("PopCount", "LeadingZeroCount", "TrailingZeroCount")]
        if kind in REALS:
            calls += [f"{kind}.{name}({a})" for name in ("Sqrt", "Abs", "Floor", "Round", "Truncate")]
        return self.pick(calls)

    def measure(self, depth: int) -> str:
        """An expression of type long, about a struct or an object."""
        kind = self.pick(STRUCTS)
        value = self.value(kind, depth)
        measures = [f"{value}.Sum()", f"Values.Sum({value})", f"((IShape){value}).Sum()", "shape.Sum()"]
        measures += [f"Values.Bump(ref {self.place(kind)})", "shape.Bump()", "Values.Sum(shape)", "(long)(maybe ?? 5)"]
        measures += [f"node.Visit({value}, static each => each.Sum())", "Values.Total(span[(my_int & 3)..])"]
        measures += ["(any switch { int n => n, Pair p => p.B, IShape s => s.Sum(), string => 3, _ => 4L })"]
        if self.helper:
            measures += [f"Helper(seed, {', '.join(self.value(kind, depth) for kind in self.helper)})"] * 3
        return self.pick(measures)

    def struct(self, kind: str, depth: int) -> str:
        inner = self.value(kind, depth)
        forms = [
            f"Values.Hide({inner})",
            f"Values.Bumped({inner})",
            f"new Cell<{kind}>({inner}).Value",
            f"default({kind})",
        ]
        forms += [f"({self.condition(depth)} ? {inner} : {self.place(kind)})", f"(({kind})(object){inner})"]
        return self.pick(forms)

    def value(self, kind: str, depth: int) -> str:
        if depth <= 0 or self.random.random() < 0.15:
            return self.place(kind)
        if kind in STRUCTS:
            return self.struct(kind, depth - 1)
        depth -= 1
        forms: list[Callable[[], str]] = [lambda: self.arithmetic(kind, depth)] * 6
        forms += [lambda: f"({kind}){self.value(self.pick(INTEGERS + REALS), depth)}"] * 3
        forms += [lambda: f"({kind}){self.value(self.pick(NUMBERS), depth)}", lambda: self.call(kind, depth)]
        forms += [lambda: f"({kind}){self.measure(depth)}"] * 2
        forms += [lambda: f"({self.condition(depth)} ? {self.value(kind, depth)} : {self.operand(kind, depth)})"]
        forms += [lambda: self.pick([f"checked({self.arithmetic(kind, 0)})", f"{self.place(kind)}++"])]
        forms += [lambda: f"({self.place(kind)} = {self.value(kind, depth)})"]
        if kind in INTEGERS:
            forms += [lambda: self.shift(kind, depth), lambda: f"({kind})~{self.value(kind, depth)}"]
        return f"({self.pick(forms)()})"

    def condition(self, depth: int) -> str:
        if depth > 0 and self.random.random() < 0.3:
            return f"({self.condition(depth - 1)} {self.pick(['&&', '||', '^'])} !{self.condition(depth - 1)})"
        kind = self.pick(NUMBERS)
        relation = self.pick(["<", "<=", ">", ">=", "==", "!="])
        return f"(({self.value(kind, depth)}) {relation} ({self.operand(kind, depth)}))"

    def simple(self) -> str:
        kind, struct = self.pick(NUMBERS), self.pick(STRUCTS)
        forms: list[Callable[[], str]] = [lambda: f"{self.place(kind)} = {self.value(kind, 3)};"] * 5
        forms += [lambda: f"{self.place(kind)} {self.pick('+-*')}= {self.value(kind, 2)};"] * 4
        forms += [lambda: f"Values.Note({self.value(kind, 2)});", lambda: f"Values.Note({self.measure(2)});"]
        forms += [lambda: f"{self.place(struct)} = {self.value(struct, 2)};"] * 2
        forms += [lambda: "({0}, {1}) = ({1}, {0});".format(self.place(kind), self.place(kind))]
        forms += [lambda: f"{self.pick(['shape', 'any'])} = {self.pick([self.value(struct, 1), 'node'])};"]
        forms += [lambda: f"alias = ref {self.pick(['ints[2]', 'node.Int', 'pairs[1].A', 'Shared.Int'])};"]
        forms += [lambda: f"maybe = {self.condition(0)} ? null : maybe + 1 ?? {self.value('int', 1)};"]
        forms += [lambda: self.pick(["node = node.Next;", "span = ints;", "node.Ints = ints;", "span.Reverse();"])]
        forms += [
            lambda: self.pick(["ints = node.Rows[1];", "node.Rows[2] = Values.Ints(my_int);", "span = span[1..];"])
        ]
        forms += [lambda: f"if {self.condition(1)} {self.jump()};"]
        return self.pick(forms)()

    def jump(self) -> str:
        jumps = ["throw new InvalidOperationException()", "node.Next = null"]
        return self.pick(jumps + ["break", "continue"] * 2 * self.can_leave_loop + ["goto Done"] * self.can_return)

    def block(self, depth: int, most: int = 3) -> list[Statement]:
        return [self.statement(depth) for _ in range(self.random.randint(1, most))]

    def loop(self, depth: int) -> Statement:
        name = self.name()
        limit = self.pick(["4", "4", "ints.Length", "(my_int & 3)", "span.Length", "my_byte % 6"])
        heads = [f"for (int {name} = 0; {name} < {limit}; {name}++) {{"] * 3
        heads += [
            f"for (int {name} = 3; {name} >= 0; {name}--) {{",
            f"foreach (int {name} in Values.Count(my_int & 3)) {{",
        ]
        heads += [f"for (int {name} = 1; fuel-- > 0 && {self.condition(1)};) {{"]
        outer, self.can_leave_loop = self.can_leave_loop, True
        head = self.pick(heads)
        self.counters.append(name)
        body = self.block(depth)
        self.counters.pop()
        self.can_leave_loop = outer
        return statement(head, *body, "}")

    def pointer_loop(self) -> Statement:
        start, at = self.name(), self.name()
        head = f"fixed (int* {start} = ints) for (int* {at} = {start}; {at} < {start} + 4; {at}++)"
        return statement(f"{head} *{at} += {self.value('int', 2)};")

    def protected(self, depth: int) -> Statement:
        parts: list[str | Statement] = ["try {", *self.block(depth), "}"]
        has_finally = self.random.random() < 0.4
        if not has_finally or self.random.random() < 0.5:
            parts += [f"catch ({self.pick(EXCEPTIONS)}) when ({self.condition(1)}) {{", *self.block(depth, 2), "}"]
            parts += [f"catch ({self.pick(EXCEPTIONS)}) {{ Values.Note(1);", *self.block(depth, 1), "}"]
        if has_finally:
            outer = self.can_leave_loop, self.can_return
            self.can_leave_loop = self.can_return = False
            parts += ["finally {", *self.block(depth, 2), "}"]
            self.can_leave_loop, self.can_return = outer
        return statement(*parts)

    def switch(self, depth: int) -> Statement:
        parts: list[str | Statement] = [f"switch ({self.value('int', 1)} & 7) {{"]
        for label in self.random.sample(range(8), self.random.randint(1, 4)):
            parts += [f"case {label}:", self.statement(depth), "break;"]
        return statement(*parts, "}")

    def statement(self, depth: int) -> Statement:
        if depth <= 0 or self.random.random() < 0.5:
            return statement(self.simple())
        depth -= 1
        forms: list[Callable[[], Statement]] = [lambda: self.loop(depth)] * 4 + [lambda: self.protected(depth)] * 2
        forms += [lambda: self.switch(depth), self.pointer_loop]
        forms += [lambda: statement("checked {", statement(self.simple()), "}")]
        forms += [
            lambda: statement(f"if {self.condition(2)} {{", *self.block(depth), "} else {", *self.block(0), "}")
        ] * 2
        return self.pick(forms)()

    def method(self, head: str, opening: str, depth: int) -> list[str | Statement]:
        """A failure ends the statements early, and the variables are noted all the same."""
        body = self.block(depth, 5)
        words = set(re.findall(r"\w+", opening + "".join(part.text() for part in body)))
        names = [name for name in VARIABLES if name in words]
        declarations = " ".join(f"{VARIABLES[name]};" for name in names)
        notes = [f"Values.Note({name});" for name in names if name.startswith("my_")]
        notes += [f"Values.Note({name}.Sum());" for name in names if name.capitalize() in [*STRUCTS, "Shape"]]
        # A case may leave it null, and a throw from here would lose all that the case computed.
        notes += ["Values.Note(node?.Sum() ?? 0);"] if "node" in names else []
        notes += [f"Values.NoteAll({name});" for name in names if name in ARRAYS]
        start, end = ("try {", "} catch (Exception e) { Values.NoteFailure(e); }") if depth > 2 else ("", "")
        opening = f"{head} {{ int[] ints = Values.Ints(seed); {declarations} {opening} {start}"
        return [opening, *body, f"{end} Done: {' '.join(notes)} return Values.Total(ints); }}"]

    def case(self) -> Statement:
        first, second = self.pick(STRUCTS), self.pick(NUMBERS)
        head = f"static long Helper(int seed, {first} first, {second} second)"
        helper = self.method(head, f"{first.lower()} = first; my_{second} = second;", 1)
        self.helper = first, second
        run = self.method("public static long Run(int seed)", "", 3)
        return statement(f"static unsafe class Case{NUMBER} {{", *helper, *run, "}")


CSHARP = Language(".cs", lambda seed: Writer(seed).case(), ROOT / "tests/generators/frame.cs", f"Case{NUMBER}.Run,")
