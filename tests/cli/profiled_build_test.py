"""`kiln build` with profiles."""

import os
import re
import shutil

from harness.cli import assert_prints, assert_refuses, kiln
from harness.dotnet import compile_program
from harness.programs import PROGRAMS, record_profile
from harness.shell import execute

SHAPES = """
long sum = 0;
IShape[] shapes = [new Square(), new Square(), new Square(), Make<Circle>()];
for (int i = 0; i < int.Parse(args[0]); i++)
    sum += shapes[i % 4].Area(i);
object box = Activator.CreateInstance(typeof(Box<>).MakeGenericType(typeof(Guid)))!;
Console.WriteLine(args.Length > 1 ? Unusual.Describe(sum) : $"{sum} {box}");

static T Make<T>() where T : new() => new T();

interface IShape { long Area(int size); }
class Square : IShape { public long Area(int size) => size * size; }
class Circle : IShape { public long Area(int size) => size > 10 ? size * 3 : 0; }
class Box<T> { public override string ToString() => typeof(T).Name; }
static class Unusual { public static string Describe(long sum) => $"{new System.Numerics.BigInteger(sum) * sum}"; }
"""
MATCHED = re.compile(r": (\d+) of (\d+) (default )?profile entries matched")


def compile_shapes(folder, text=SHAPES):
    source = folder / "shapes.cs"
    source.write_text(text)
    return compile_program(source)


def build(dll, output, *options, variables=None):
    """Returns how many entries matched, of how many, and the whole report."""
    outcome = kiln("build", dll, "-o", output, *options, variables=variables)
    report = outcome.stderr.decode()
    found = MATCHED.search(report)
    assert outcome.status == 0 and found and report.count("\n") == 1, outcome
    return int(found[1]), int(found[2]), report


def count_interpreted(executable, dll, *arguments):
    outcome = execute([executable, *arguments], 60, {"KILN_STATS": "1"})
    assert (outcome.status, outcome.stdout) == (0, execute(["dotnet", dll, *arguments], 60).stdout), outcome
    return int(outcome.stderr.split(b"interpreted-methods: ")[1].split()[0])


def test_recorded_run_interprets_nothing_and_another_still_works(folder):
    dll = compile_shapes(folder)
    profile = record_profile(dll, ["5000"], folder)
    matched, total, _ = build(dll, folder / "shapes", "--aot", "profiled", "--profile", profile)
    assert matched == total > 100
    assert count_interpreted(folder / "shapes", dll, "5000") == 0
    assert count_interpreted(folder / "shapes", dll, "5000", "unusual") > 0

    (folder / "other").mkdir()
    other = record_profile(dll, ["5000", "unusual"], folder / "other")
    build(dll, folder / "both", "--aot", "profiled", "--profile", profile, f"--profile={other}")
    assert count_interpreted(folder / "both", dll, "5000") == 0
    assert count_interpreted(folder / "both", dll, "5000", "unusual") == 0


def test_full_build_compiles_what_reflection_made_and_puts_hot_code_first(folder):
    dll = compile_shapes(folder)
    profile = record_profile(dll, ["5000"], folder)
    build(dll, folder / "shapes", "--profile", profile, "-g")
    assert count_interpreted(folder / "shapes", dll, "5000") == 0
    symbols = execute(["nm", "--numeric-sort", folder / "shapes"], 60).stdout.decode()
    places = [symbols.index(name) for name in ("Circle.Area", "System.Activator.CreateInstance", "Unusual.Describe")]
    assert places == sorted(places)


def test_stale_profile_costs_no_correctness(folder):
    """The usual receiver no longer has the interface, and a branch has been turned round."""
    profile = record_profile(compile_shapes(folder), ["5000"], folder)
    edited = SHAPES.replace("Square : IShape", "Square").replace("new Square()", "new Circle()")
    dll = compile_shapes(folder, edited.replace("size > 10 ? size * 3 : 0", "size <= 10 ? 1 : size * 4"))
    _, _, report = build(dll, folder / "shapes", "--aot", "profiled", "--profile", profile)
    assert "their methods have changed" in report
    count_interpreted(folder / "shapes", dll, "5000")


def test_slightly_different_counts_compile_nothing_again(folder):
    dll = compile_shapes(folder)
    cache = folder / "cache"
    shutil.copytree(
        os.environ["KILN_CACHE_DIR"], cache, ignore=shutil.ignore_patterns("*.tmp"), copy_function=os.symlink
    )
    objects = []
    recorded, profile = record_profile(dll, ["400"], folder), folder / "weighted.kprof"
    for weight in "20", "21":
        assert kiln("profile", "merge", "--weight", weight, recorded, "-o", profile).status == 0
        build(
            dll, folder / "shapes", "--aot", "profiled", "--profile", profile, variables={"KILN_CACHE_DIR": str(cache)}
        )
        objects.append(set(cache.rglob("*.o")))
    assert objects[0] == objects[1]


def test_default_profile_covers_start_up_and_adds_no_assembly(folder):
    dll = compile_program(PROGRAMS / "core/hello.cs")
    matched, total, report = build(dll, folder / "hello", "--aot", "profiled")
    assert "default" in report and 1000 < matched < total
    assert 0 < count_interpreted(folder / "hello", dll) < 10
    parts = kiln("size", folder / "hello").text
    assert "System.Console" in parts and "System.Text.Json" not in parts, parts


def test_bad_profiles_are_refused_by_name(folder):
    dll = compile_shapes(folder)
    (folder / "empty.kprof").touch()
    for name in "empty.kprof", "missing.kprof":
        assert_refuses(kiln("build", dll, "-o", folder / "shapes", "--profile", folder / name), 1, name)
    assert not (folder / "shapes").exists()
    assert_prints(kiln("build", dll, "-o", folder / "shapes", "--aot", "none"), "")
