"""Generates valid IL that no C# compiler emits: values that stay on the stack across branches, loops with several ways
in, operands of mixed width, stores that truncate, fault handlers and block operations. See tests/generators/frame.il.

Every statement leaves the stack as it found it, and every block can be reached by falling through.
"""

from ..shell import ROOT
from .cases import NUMBER, Dice, Language, Statement, statement

INT32, INT64, NATIVE, SINGLE, DOUBLE = KINDS = ["int32", "int64", "native int", "float32", "float64"]
INTEGERS, REALS = KINDS[:3], KINDS[3:]
# Each variable's declared type, and its kind on the stack.
VARIABLES = {"int8": INT32, "uint8": INT32, "int16": INT32, "uint16": INT32, "uint64": INT64} | {k: k for k in KINDS}
CONVERSIONS = {
    INT32: ["i1", "u1", "i2", "u2", "i4", "u4"],
    INT64: ["i8", "u8"],
    NATIVE: ["i", "u"],
    SINGLE: ["r4"],
    DOUBLE: ["r8"],
}
ACCESSES = {INT32: ["i1", "i2", "i4"], INT64: ["i8"], NATIVE: ["i"]}
OPERATORS = ["add", "sub", "mul"] * 3 + ["div", "rem"]
INTEGER_OPERATORS = ["and", "or", "xor"] * 3 + ["div.un", "rem.un", "add.ovf", "sub.ovf.un", "mul.ovf", "mul.ovf.un"]
BRANCHES = ["beq", "bne.un", "blt", "blt.un", "ble", "ble.un", "bgt", "bgt.un", "bge", "bge.un"]
EDGES = [0, 1, -1, 2, 7, 127, 128, 255, -129, 32768, 65535, 2**31 - 1, -(2**31)]
REAL_EDGES = ["0.0", "0.5", "-1.5", "255.5", "2147483648.0", "-3000000000.0", "1e19", "1e-30", "3e38"]
BUFFER_SIZE = 32


def local(declared: str) -> str:
    return "my_" + declared.replace(" ", "_")


class Writer(Dice):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.labels = 0

    def label(self) -> str:
        self.labels += 1
        return f"L{self.labels}"

    def variable(self, kind: str) -> str:
        return local(self.pick([declared for declared, its_kind in VARIABLES.items() if its_kind == kind]))

    def constant(self, kind: str) -> str:
        if kind in REALS:
            return f"ldc.{CONVERSIONS[kind][0]} {self.pick(REAL_EDGES)}"
        if kind == INT32:
            return f"ldc.i4 {self.pick(EDGES)}"
        return f"ldc.i8 {self.pick(EDGES) * self.pick([1, 1, 3, 2**32])}" + (" conv.i" if kind == NATIVE else "")

    def address(self, room: int = 8) -> str:
        return f"ldloc buffer ldc.i4 {self.random.randint(0, BUFFER_SIZE - room)} add"

    def conversion(self, kind: str, depth: int) -> str:
        source = self.pick(KINDS)
        value, name = self.value(source, depth), self.pick(CONVERSIONS[kind])
        if kind in REALS:
            return f"{value} {'conv.r.un ' * (source in INTEGERS and self.random.random() < 0.3)}conv.{name}"
        return f"{value} " + self.pick([f"conv.{name}"] * 10 + [f"conv.ovf.{name}", f"conv.ovf.{name}.un"])

    def pair(self, kind: str, depth: int) -> str:
        """An int32 may meet a native int."""
        kinds = [kind, self.pick([kind, INT32]) if kind == NATIVE else kind]
        self.random.shuffle(kinds)
        return " ".join(self.value(each, depth) for each in kinds)

    def choice(self, kind: str, depth: int) -> str:
        other, done = self.label(), self.label()
        first, second = self.value(kind, depth), self.value(kind, depth)
        return f"{self.test(depth)} {other} {first} br {done} {other}: {second} {done}:"

    def value(self, kind: str, depth: int) -> str:
        if depth <= 0 or self.random.random() < 0.15:
            return self.constant(kind) if self.random.random() < 0.3 else f"ldloc {self.variable(kind)}"
        depth -= 1
        form = self.random.randrange(14)
        if form < 5:
            return f"{self.pair(kind, depth)} {self.pick(OPERATORS + INTEGER_OPERATORS * (kind in INTEGERS))}"
        if form < 8:
            return self.conversion(kind, depth)
        if form == 8:
            return self.choice(kind, depth)
        if form == 9 and kind == INT32:
            return f"{self.pair(self.pick(KINDS), depth)} {self.pick(['ceq', 'clt', 'clt.un', 'cgt', 'cgt.un'])}"
        if form == 10 and kind in INTEGERS:
            amount = f"{self.value(INT32, depth)} ldc.i4 {31 if kind == INT32 else 63} and"
            return f"{self.value(kind, depth)} {amount} {self.pick(['shl', 'shr', 'shr.un'])}"
        if form == 11 and kind in INTEGERS:
            return f"{self.address()} unaligned. 1 ldind.{self.pick(ACCESSES[kind])}"
        hide = f"!!0 Program::Hide<{kind}>(!!0)"
        endings = ["neg", "dup add", f"dup stloc {self.variable(kind)}", f"call {hide}", f"box {kind} unbox.any {kind}"]
        endings += [f"ldftn {hide} calli {kind}({kind})", "ckfinite" if kind in REALS else "not"]
        return f"{self.value(kind, depth)} {self.pick(endings)}"

    def test(self, depth: int) -> str:
        """A branch that lacks only its label."""
        if self.random.random() < 0.3:
            return f"{self.value(self.pick(INTEGERS), depth)} {self.pick(['brtrue', 'brfalse'])}"
        return f"{self.pair(self.pick(KINDS), depth)} {self.pick(BRANCHES)}"

    def simple(self, carried: list[str]) -> Statement:
        kind, integer, size = self.pick(KINDS), self.pick(INTEGERS), self.random.randint(0, BUFFER_SIZE // 2)
        halves = ["ldloc buffer", f"ldloc buffer ldc.i4 {BUFFER_SIZE // 2} add"]
        self.random.shuffle(halves)
        forms = [f"{self.value(kind, 3)} stloc {self.variable(kind)}"] * 5
        forms += [f"{self.value(kind, 2)} call void Program::Note({kind})", f"{self.value(INT32, 2)} starg seed"]
        forms += [f"{self.address()} {self.value(integer, 2)} unaligned. 1 stind.{self.pick(ACCESSES[integer])}"]
        forms += [f"{self.address(size)} {self.value(INT32, 1)} ldc.i4 {size} unaligned. 1 initblk"]
        forms += [f"{' '.join(halves)} ldc.i4 {size} cpblk", f"ldloca my_int32 {self.value(INT32, 1)} stind.i1"]
        if carried:
            top = carried[-1]
            forms += [f"{self.value(top, 2)} {self.pick(OPERATORS)}", f"dup stloc {self.variable(top)}"] * 3
        return statement(self.pick(forms))

    def protected(self, depth: int) -> Statement:
        done, kind = self.label(), self.pick(["catch", "catch", "filter", "fault", "finally"])
        body: list[str | Statement] = [*self.statements([], depth), f"leave {done} }}"]
        handler = self.statements([], depth)
        if kind in ("fault", "finally"):
            return statement(".try {", *body, f"{kind} {{", *handler, f"endfinally }} {done}:")
        head = "catch [mscorlib]System.ArithmeticException"
        if kind == "filter":
            head = f"filter {{ pop {self.pair(INT32, 1)} clt endfilter }}"
        return statement(".try {", *body, f"{head} {{ pop", *handler, f"leave {done} }} {done}:")

    def statements(self, carried: list[str], depth: int) -> list[Statement]:
        """A protected block starts with nothing on the stack."""
        return [
            self.protected(depth - 1) if depth and not carried and self.random.random() < 0.25 else self.simple(carried)
            for _ in range(self.random.randint(1, 3))
        ]

    def branch(self, blocks: list[str]) -> Statement:
        """It uses up fuel, so that every loop ends."""
        skip = self.label()
        jump = f"{self.test(1)} {self.pick(blocks)}"
        if self.random.random() < 0.3:
            jump = f"{self.value(INT32, 1)} ldc.i4.3 and switch ({', '.join(self.random.choices(blocks, k=3))})"
        return statement(f"ldloc fuel ldc.i4.1 sub dup stloc fuel ldc.i4.0 ble {skip} {jump} {skip}:")

    def case(self) -> Statement:
        carried = self.random.choices(KINDS, k=self.pick([0, 0, 1, 2, 3]))
        blocks = [self.label() for _ in range(self.random.randint(2, 5))]
        declarations = ", ".join(f"{declared} {local(declared)}" for declared in VARIABLES)
        parts: list[str | Statement] = [
            f".method static void Case{NUMBER}(int32 seed) {{ .maxstack 32",
            f".locals init ({declarations}, int32 fuel, native int buffer)",
            f"ldc.i4 {BUFFER_SIZE} localloc stloc buffer ldc.i4 12 stloc fuel",
        ]
        for declared, kind in VARIABLES.items():
            scaled = f"ldarg seed ldc.i4 {self.pick([1, 3, -7, 40503])} mul"
            parts.append(f"{scaled} conv.{'i4' if kind == INT32 else CONVERSIONS[kind][0]} stloc {local(declared)}")
        parts += [self.value(kind, 1) for kind in carried]
        for block in blocks:
            parts += [f"{block}: nop", *self.statements(carried, 2), self.branch(blocks)]
        parts += [f"call void Program::Note({kind})" for kind in reversed(carried)]
        parts += [f"ldloc {local(declared)} call void Program::Note({kind})" for declared, kind in VARIABLES.items()]
        parts += [
            f"ldloc buffer ldc.i4 {at} add ldind.i8 call void Program::Note(int64)" for at in range(0, BUFFER_SIZE, 8)
        ]
        return statement(*parts, "ldarg seed call void Program::Note(int32) ret }")


IL = Language(
    ".il",
    lambda seed: Writer(seed).case(),
    ROOT / "tests/generators/frame.il",
    f"ldloc.0 ldc.i4 {NUMBER} ldftn void Program::Case{NUMBER}(int32) "
    "call void Program::Show(int32, int32, native int)",
)
