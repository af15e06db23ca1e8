"""`kiln check`, and the warnings that a build gives for the same problems."""

import random

from harness.cli import assert_prints, copy_fixture, kiln
from harness.dotnet import compile_program
from harness.shell import ROOT

PROBLEMS = [
    ("KILN1203: Flawed.Underflows:", "IL_0001"),
    ("KILN1203: Flawed.GenericUnderflows:", "IL_0000"),
    ("KILN1102: Flawed.CallsMissingMethod:", "Vanished", "IL_0001"),
    ("KILN1001: Flawed.CallsMissingAssembly:", "Absent", "IL_0000"),
    ("KILN1101: Orphan:", "System.NoSuchBase"),
]


def assert_lists_problems(outcome, dll):
    lines = outcome.stderr.decode().splitlines()
    assert outcome.status == 1 and len(lines) == len(PROBLEMS), outcome
    for line, phrases in zip(lines, PROBLEMS, strict=True):
        assert line.startswith(f"{dll}: error ") and all(phrase in line for phrase in phrases), line


def test_lists_every_problem(folder):
    dll = copy_fixture("cli/flawed.il", folder)
    assert_lists_problems(kiln("check", dll), dll)
    assert_prints(kiln("run", dll), "", 7)


def test_covers_the_other_assemblies_of_an_application(folder):
    main = copy_fixture("cli/echo.cs", folder)
    assert_prints(kiln("check", main), "")
    dll = copy_fixture("cli/flawed.il", folder)
    assert_lists_problems(kiln("check", main), dll)


def test_accepts_what_the_compiler_writes(_):
    for source in sorted(ROOT.glob("tests/programs/core/*.cs")):
        assert_prints(kiln("check", compile_program(source)), "")


def test_damage_is_reported_and_never_fatal(folder):
    sources = sorted(ROOT.glob("tests/programs/core/*.cs"))
    originals = [compile_program(source).read_bytes() for source in sources]
    dll = folder / "damaged.dll"
    statuses = set()
    for seed in range(300):
        chance = random.Random(seed)
        content = bytearray(chance.choice(originals))
        for _ in range(chance.choice([1, 8, 30])):
            content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
        dll.write_bytes(content)
        outcome = kiln("check", dll)
        assert outcome.status == (1 if outcome.stderr else 0), f"seed {seed}: {outcome}"
        statuses.add(outcome.status)
    assert statuses == {0, 1}


def test_build_warns_and_finishes(folder):
    dll = compile_program(ROOT / "tests/programs/il/invalid_method_bodies.il")
    outcome = kiln("build", dll, "-o", folder / "program")
    assert outcome.status == 0 and (folder / "program").exists(), outcome
    assert f"{dll}: warning KILN1203: " in outcome.text and "IL_" in outcome.text, outcome
