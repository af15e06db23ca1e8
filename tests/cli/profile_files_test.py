"""`kiln profile show`, `merge` and `convert`, and builds from the other formats."""

import re
import struct
import zipfile

from harness.cli import assert_prints, assert_refuses, kiln
from harness.dotnet import compile_program
from harness.programs import PROGRAMS, record_profile
from harness.shell import ROOT, execute

SAMPLE = ROOT / "tests/fixtures/profile/version_1.kprof"
MONO_HEADER = b"AOTPROFILE" + struct.pack("<i", 0x10000)


def mono_record(kind, number, *fields):
    def encode(field):
        if isinstance(field, str):
            return struct.pack("<i", len(field.encode())) + field.encode()
        return field if isinstance(field, bytes) else struct.pack("<i", field)

    return struct.pack("<Bi", kind, number) + b"".join(map(encode, fields))


# Its name's length of 26 is the byte that ends a file in text mode.
MONO = b"".join(
    [
        MONO_HEADER,
        mono_record(1, 0, "mscorlib", "41C38B0A-0000-0000-0000-000000000000"),
        mono_record(2, 1, b"\x12", 0, -1, "System.Int32"),
        mono_record(3, 2, 1, 1),
        mono_record(2, 3, b"\x12", 0, 2, "System.Collections.Generic.List`1"),
        mono_record(4, 4, 3, -1, 1, "Add", "void(int)"),
        mono_record(4, 5, 3, -1, 1, "A name that is not C#'s ok", "void(Odd(name, here))"),
        mono_record(0, 0),
    ]
)


def show(*words):
    outcome = kiln("profile", "show", *words)
    assert (outcome.status, outcome.stderr) == (0, b""), outcome
    return outcome.stdout.decode()


def test_show(folder):
    totals = "format: kiln\nmethods: 14\nassemblies: 1\nmethods with counts: 14\nblocks: 2\nedges: 4\ncall sites: 2\n"
    assert show("--summary", SAMPLE) == totals
    assert show(SAMPLE).startswith(totals + "\n[Shop] System.Int32 Café.Orders.Cart::Total()  calls=3\n[Shop] ")
    assert "\n    call IL_00cd to Café.Orders.Cart: 30\n" in show(SAMPLE, "--counts")

    misnamed = folder / "démarrage à froid.kprof"
    misnamed.write_bytes(MONO)
    assert show(misnamed).startswith("format: aotprofile\nmethods: 2\n")
    assert "[mscorlib] System.Void System.Collections.Generic.List`1<System.Int32>::Add(System.Int32)\n" in show(
        misnamed
    )


def test_merge_weighs_the_files_after_each_weight(folder):
    mono, merged = folder / "start.aotprofile", folder / "merged.kprof"
    mono.write_bytes(MONO)
    assert_prints(
        kiln("profile", "merge", "-o", merged, SAMPLE, "--weight", "10", mono, SAMPLE, "--weight=2", SAMPLE), ""
    )
    assert "methods: 16\n" in show(merged) and "Total()  calls=39\n" in show(merged)

    assert_prints(kiln("profile", "merge", "--no-counts", "-o", merged, merged), "")
    assert "methods: 16\nassemblies: 2\nmethods with counts: 0\n" in show(merged)
    assert b"Target" not in merged.read_bytes()


def test_convert_chooses_by_extension_or_option(folder):
    for name, options, expected in [
        ("a.mibc", [], "mibc"),
        ("a.APROF", [], "aotprofile"),
        ("b.mibc", ["--format", "aotprofile"], "aotprofile"),
    ]:
        outcome = kiln("profile", "convert", "-o", folder / name, SAMPLE, *options)
        assert outcome.status == 0 and b"12 of 14 entries were left out" in outcome.stderr, outcome
        assert show(folder / name).startswith(f"format: {expected}\nmethods: 2\n")
    with zipfile.ZipFile(folder / "a.mibc") as archive:
        (folder / "bare").write_bytes(archive.read("a.mibc.dll"))
    assert show(folder / "bare", "--counts") == show(folder / "a.mibc", "--counts")


def test_each_format_drives_a_build(folder):
    dll = compile_program(PROGRAMS / "core/hello.cs")
    recorded = record_profile(dll, [], folder)
    expected = execute(["dotnet", dll], 60).stdout.decode()
    for name in "hello.aotprofile", "hello.mibc":
        assert kiln("profile", "convert", "-o", folder / name, recorded).status == 0
        built = kiln("build", dll, "-o", folder / "hello", "-O0", "--aot", "profiled", "--profile", folder / name)
        assert re.fullmatch(r".*: (\d{3,}) of \1 profile entries matched\n", built.stderr.decode()), built
        assert_prints(execute([folder / "hello"], 60), expected)


def test_bad_files_are_refused_with_offset_and_cause(folder):
    kiln("profile", "convert", "-o", folder / "whole.mibc", SAMPLE)
    archive, own = (folder / "whole.mibc").read_bytes(), SAMPLE.read_bytes()
    cases = [
        (b"", "at offset 0: the file is empty"),
        (b"System.Int32\n", "at offset 0: the file does not start as"),
        (b"AOTPROFILE", "at offset 10: the data is truncated"),
        (MONO_HEADER, "at offset 14: the file is truncated"),
        (b"AOTPROFILE" + struct.pack("<i", 0x20000), "at offset 10: version 2.0 of Mono's format is too new"),
        (MONO_HEADER + mono_record(9, 0), "at offset 14: there is no kind of record 9"),
        (MONO_HEADER + mono_record(3, 0, 1, 7), "at offset 23: no earlier type has the id 7"),
        (own[:8], "at offset 8: the data is truncated"),
        (own[:8] + b"\x02" + own[9:], "at offset 8: version 2 of the format needs a newer kiln"),
        (archive[:100], "at offset 100: the zip archive is truncated"),
        (archive[:80] + bytes(20) + archive[100:], "the zip archive's entry is damaged"),
        (b"MZ", "at offset 2: the file is truncated"),
        (compile_program(PROGRAMS / "core/hello.cs").read_bytes(), "this assembly is not a profile"),
    ]
    bad, output = folder / "bad profile", folder / "kept.kprof"
    output.write_bytes(own)
    for content, cause in cases:
        bad.write_bytes(content)
        assert_refuses(kiln("profile", "merge", "-o", output, SAMPLE, bad), 1, str(bad), cause)
    with bad.open("wb") as sparse:
        sparse.truncate(257 << 20)
    assert_refuses(kiln("profile", "show", bad), 1, str(bad), "limit of 256 MB")
    assert_refuses(kiln("profile", "show", folder), 1, str(folder))
    assert_refuses(kiln("profile", "convert", "-o", folder / "absent/a.mibc", SAMPLE), 1, "absent/a.mibc")
    assert output.read_bytes() == own


def test_bad_usage(_):
    for words, phrase in [
        (["show"], "needs a profile"),
        (["show", "--summary", "--counts", "a"], "leaves out"),
        (["convert", "a", "b"], "second input"),
        (["merge", "a", "b"], "needs -o"),
        (["merge", "-o", "c", "a", "--weight", "2"], "goes before the files"),
        (["merge", "-o", "c", "--weight", "0", "a"], "a number above 0"),
        (["merge", "-o", "c", "--weight", "nan", "a"], "a number above 0"),
        (["convert", "-o", "b", "a", "--format", "text"], "kiln, aotprofile or mibc"),
    ]:
        assert_refuses(kiln("profile", *words), 2, phrase)
