"""Input that is meaningless, or past a limit of docs/limits.md, gets a message in bounded time and memory."""

import os
import struct

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.damage import MEMORY, table_stream
from harness.dotnet import compile_program
from harness.shell import KILN, execute

PRELUDE = """
.assembly extern mscorlib { .publickeytoken = (B7 7A 5C 56 19 34 E0 89) .ver 4:0:0:0 }
.assembly extreme { }
.class interface abstract I`1<T> { }
.class Pair`2<T, U> { }
.class sealed A`1<T> extends [mscorlib]System.ValueType { }
.class sealed B`1<T> extends [mscorlib]System.ValueType { }
"""
STRUCT = "extends [mscorlib]System.ValueType"
MARK = 0x5EED1E55
# A body whose place is then taken by one that no assembler would write.
MARKED = f"ldc.i4 {MARK} pop"


def assemble(folder, declarations, main=""):
    source = folder / "extreme.il"
    source.write_text(f"{PRELUDE}{declarations}\n.method static void Main() {{ .entrypoint {main} ret }}\n")
    compiled = compile_program(source)
    dll = folder / compiled.name
    dll.write_bytes(compiled.read_bytes())
    return dll


def with_body(dll, il):
    """Adds a body to the last section, for the method that has the mark."""
    content = bytearray(dll.read_bytes())
    first, last = content.index(b".text\0"), content.index(b".reloc\0")
    _, text_address, _, text_offset = struct.unpack_from("<4I", content, first + 8)
    _, address, size, offset = struct.unpack_from("<4I", content, last + 8)
    marked = content.index(struct.pack("<I", MARK)) - 2 - text_offset + text_address
    struct.pack_into(
        "<I", content, content.index(struct.pack("<I", marked), table_stream(content).start), address + size
    )
    content[offset + size :] = struct.pack("<HHII", 0x3003, 8, len(il), 0) + il
    struct.pack_into("<3I", content, last + 8, len(content) - offset, address, len(content) - offset)
    dll.write_bytes(content)
    return dll


def bounded(*arguments):
    """The limit on processor time only tells an answer from none."""
    outcome = execute(["prlimit", f"--data={MEMORY}", "--cpu=100", KILN, *arguments], 1200)
    assert outcome.status in (0, 1) and "KILN1403" not in outcome.text, (outcome.status, outcome.text[-500:])
    return outcome


def assert_reported(dll, *phrases):
    """`kiln check` fails, and `kiln build` warns."""
    for arguments, status in (["check"], 1), (["build", "--aot", "none", "-o", dll.with_suffix("")], 0):
        outcome = bounded(*arguments, dll)
        assert outcome.status == status and all(phrase in outcome.text for phrase in phrases), outcome.text[-1000:]


def chain(count, template):
    return "\n".join(template.replace("@", str(i)).replace("#", str(i + 1)) for i in range(count))


def test_cycles(folder):
    outcome = bounded("check", copy_fixture("types/broken.il", folder / "broken"))
    lines = {line.split(": ")[2]: line for line in outcome.text.splitlines()}
    assert all("inherits from itself" in lines[name] for name in ("Egg", "Hen", "ILoop")), outcome
    assert all("contains itself" in lines[name] for name in ("Itself", "Ping")), outcome
    assert "nests more than 1024 deep" in lines["Grows`1"], outcome
    assert "recursive generic definition" in lines["Expands`1"], outcome
    bounded("build", folder / "broken/broken.dll", "--aot", "none", "--trim", "full", "-o", folder / "output")

    forwarder = ".assembly extern EXTREME { } .class extern forwarder Lost { .assembly extern EXTREME }"
    assert_reported(assemble(folder, forwarder, "ldtoken [EXTREME]Lost pop"), "Could not load type 'Lost'")


def test_types_that_enclose_each_other(folder):
    dll = assemble(folder, ".class X { .class nested public Y { .class nested public Z { } } }", "ldtoken X/Y/Z pop")
    content, rows = dll.read_bytes(), struct.pack("<4H", 7, 6, 8, 7)
    assert content.count(rows) == 1
    dll.write_bytes(content.replace(rows, struct.pack("<4H", 7, 8, 8, 7)))
    bounded("check", dll)
    assert bounded("build", dll, "--aot", "none", "--trim", "full", "-o", folder / "output").status == 0


def test_nesting_without_end(folder):
    assert_reported(assemble(folder, "", f"ldtoken int32{'[]' * 300} pop"), "nests too deeply")
    classes = chain(1300, ".class C@ extends C# { }") + ".class C1300 { }"
    assert_reported(assemble(folder, classes, "ldtoken C0 pop"), "more than 1200")
    structs = chain(1300, f".class sealed S@ {STRUCT} {{ .field valuetype S# inner }}") + f".class S1300 {STRUCT} {{ }}"
    assert_reported(assemble(folder, structs, "ldtoken S0 pop"), "more than 1200")


def test_generic_type_that_doubles_at_each_step(folder):
    classes = chain(60, ".class C@`1<T> extends class C#`1<class Pair`2<!0, !0>> { }") + ".class C60`1<T> { }"
    assert_reported(assemble(folder, classes, "ldtoken class C0`1<int32> pop"), "when it is written out")


def test_generic_types_that_branch_at_each_step(folder):
    both = "class I`1<class C#`1<valuetype A`1<!0>>>, class I`1<class C#`1<valuetype B`1<!0>>>"
    classes = chain(30, f".class C@`1<T> implements {both} {{ }}") + ".class C30`1<T> { }"
    assert_reported(assemble(folder, classes, "ldtoken class C0`1<int32> pop"), "other types")
    fields = ".field valuetype S#`1<valuetype A`1<!0>> a .field valuetype S#`1<valuetype B`1<!0>> b"
    structs = chain(30, f".class sealed S@`1<T> {STRUCT} {{ {fields} }}") + f".class sealed S30`1<T> {STRUCT} {{ }}"
    assert_reported(assemble(folder, structs, "ldtoken valuetype S0`1<int32> pop"), "other types")


def test_generic_method_that_widens_at_each_step_is_left_to_the_interpreter(folder):
    wide = f".class sealed Wide`16<{', '.join(f'T{i}' for i in range(16))}> {STRUCT} {{ }}"
    step = f"""
    .method static void Step<T>(int32 left) {{
        ldarg.0 brfalse done
        ldarg.0 ldc.i4.1 sub call void Step<valuetype Wide`16<{", ".join(["!!0"] * 16)}>>(int32)
        done: ret
    }}"""
    dll = assemble(folder, wide + step, "ldc.i4.4 call void Step<string>(int32)")
    assert_prints(bounded("build", dll, "-o", folder / "output"), "")
    assert_prints(execute([folder / "output"], 60), "")


def test_constraints_with_countless_paths(folder):
    parameters = [f"({', '.join(f'!{later}' for later in range(i + 1, 40))}) T{i}" for i in range(39)]
    handle = "call class [mscorlib]System.Type [mscorlib]System.Type::GetTypeFromHandle"
    handle += "(valuetype [mscorlib]System.RuntimeTypeHandle)"
    main = f"""
        ldtoken class I`1<int32> {handle} ldtoken Maze`40 {handle}
        callvirt instance class [mscorlib]System.Type[] [mscorlib]System.Type::GetGenericArguments() ldc.i4.0 ldelem.ref
        callvirt instance bool [mscorlib]System.Type::IsAssignableFrom(class [mscorlib]System.Type)
        call void [mscorlib]System.Console::WriteLine(bool)"""
    dll = assemble(folder, f".class Maze`40<{', '.join(parameters)}, Last> {{ }}", main)
    assert_prints(bounded("run", dll), "False\n")


def test_method_size(folder):
    limit = 1 << 22
    jump = b"\x2b\x00"  # no instruction takes more memory for its size
    dll = with_body(assemble(folder, "", MARKED), jump * (limit // len(jump) - 1) + b"\x2a")
    assert_prints(bounded("check", dll), "")
    test_and_call = b"\x7e\x01\x00\x00\x04\x2c\x05\x28\x01\x00\x00\x06"
    members = ".field static int32 flag .method static void Called() noinlining { ret }"
    dll = with_body(assemble(folder, members, MARKED), test_and_call * (limit // 3 // len(test_and_call)) + b"\x2a")
    assert_prints(bounded("build", dll, "-o", folder / "output"), "")
    assert "interpreted-methods: 1\n" in execute([folder / "output"], 120, {"KILN_STATS": "1"}).stderr.decode()
    assert_reported(with_body(assemble(folder, "", MARKED), bytes(limit) + b"\x2a"), "more than 4 MB of IL")


def test_file_sizes(folder):
    dll = copy_fixture("cli/echo.cs", folder)
    for path, limit in (dll.with_suffix(".runtimeconfig.json"), 64), (dll, 1024):
        os.truncate(path, (limit << 20) + 1)
        assert_refuses(kiln("check", dll), 1, f"limit of {limit} MB")
