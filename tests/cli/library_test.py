"""`--lib` and `--link`, with hosts in C, Python and .NET."""

import shutil
import signal
import sys
from pathlib import Path

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.shell import ROOT, execute, must_succeed

FIXTURES = ROOT / "tests/fixtures/libraries"
STRICT = ["-Wall", "-Wextra", "-Werror"]
BOTH_OUTPUT = "20010035\n" * 4


def build_library(name: str, kind: str, folder: Path, *options: str | Path) -> Path:
    dll = copy_fixture(f"libraries/{name}.cs", folder / "input")
    assert_prints(kiln("build", dll, "--lib", kind, "-o", f"{folder}/home/", *options), "")
    return folder / f"home/lib{name}.{'so' if kind == 'shared' else 'a'}"


def build_host(source: str, *libraries: Path) -> Path:
    home = libraries[0].parent
    flags = ["-O1", "-fno-omit-frame-pointer", f"-I{home}", "-Wl,-rpath,$ORIGIN", "-lm", *STRICT]
    must_succeed(["clang-19", FIXTURES / source, *libraries, *flags, "-o", home / "host"], 120)
    return home / "host"


def build_archive(folder: Path, name: str) -> Path:
    must_succeed(["clang-19", "-c", "-fPIC", FIXTURES / "native.c", "-o", folder / "native.o"], 60)
    must_succeed(["llvm-ar-19", "rcs", folder / name, folder / "native.o"], 60)
    return folder / name


def assert_serves_host(library: Path) -> None:
    host = build_host("host.c", library)
    assert_prints(execute([host], 120), "home\ndone\n")
    escaped = execute([host, "throw"], 60)
    assert (escaped.status, escaped.stdout) == (128 + signal.SIGABRT, b""), escaped
    assert b"Unhandled exception. System.InvalidOperationException: from an export" in escaped.stderr, escaped


def offered_symbols(library: Path, *flags: str) -> list[str]:
    command: list[str | Path] = ["llvm-nm-19", "--defined-only", "--extern-only", "--just-symbol-name", *flags, library]
    return [line for line in execute(command, 60).stdout.decode().splitlines() if line and not line.endswith(":")]


def test_shared_library_serves_three_hosts(folder: Path) -> None:
    library = build_library("exports", "shared", folder)
    assert_serves_host(library)
    assert_prints(execute(["clang-19", "-xc++", "-fsyntax-only", *STRICT, library.with_suffix(".h")], 60), "")
    python = execute([sys.executable, FIXTURES / "python_host.py", library], 120)
    assert_prints(python, "80040000 42\nhome\ninterrupted\n")
    managed = copy_fixture("libraries/managed_host.cs", library.parent)
    assert_prints(execute(["dotnet", managed], 120), "80040000\nnull\n")
    assert_prints(kiln("run", managed), "80040000\nnull\n")


def test_two_libraries_share_a_process(folder: Path) -> None:
    """The archive's name matches no import, so it serves by the names of its functions."""
    archive = build_archive(folder, "vendor.a")
    for kind, flags in ("shared", ["--dynamic"]), ("static", []):
        first = build_library("exports", kind, folder, "--aot", "none" if kind == "shared" else "full")
        second = build_library("second", kind, folder, "--aot", "none", "--trim", "full", "--link", archive)
        assert offered_symbols(second, *flags) == ["second_call"]
        assert_prints(execute([build_host("both.c", first, second)], 120), BOTH_OUTPUT)
        assert_serves_host(first)


def test_link_binds_imports(folder: Path) -> None:
    archive = build_archive(folder, "libnative.a")
    dll = copy_fixture("libraries/linked.cs", folder / "input")
    for mode in "none", "full":
        built = kiln("build", dll, "--link", archive, "--aot", mode, "-o", folder / "program")
        assert_refuses(built, 0, "warning KILN1108", "'absent' is not defined in", "libnative.a")
        assert_prints(execute([folder / "program"], 60), "43 81 65 5\nabsent\n")


def test_refusals(folder: Path) -> None:
    program = copy_fixture("libraries/linked.cs", folder / "input")
    exports = copy_fixture("libraries/exports.cs", folder / "input")
    output = folder / "libexports.so"
    assert_refuses(kiln("build", program, "--lib", "dynamic"), 2, "shared or static")
    assert_refuses(kiln("build", program, "--lib", "shared", "-o", output), 1, "export nothing")
    bad = copy_fixture("libraries/bad_export.cs", folder / "input")
    assert_refuses(kiln("build", bad, "--lib", "shared", "-o", output), 1, "Bad.Quoted", "no name for a C function")
    assert_refuses(kiln("build", program, "--link", exports, "-o", output), 1, "static library")
    archive = build_archive(folder, "libnative.a")
    assert_refuses(kiln("build", exports, "--lib", "static", "--link", archive, "-o", archive), 1, "replace an input")
    archive.write_bytes(archive.read_bytes()[:80])
    assert_refuses(kiln("build", program, "--link", archive, "-o", output), 1, "damaged")
    output.with_suffix(".h").write_text("mine")
    assert_refuses(kiln("build", exports, "--lib", "shared", "-o", output), 1, "would replace", "libexports.h")
    assert output.with_suffix(".h").read_text() == "mine"
    assert not output.exists()


def test_example(folder: Path) -> None:
    example = Path(shutil.copytree(ROOT / "examples/library", folder / "example"))
    assert_prints(kiln("build", example / "Words.cs", "--lib", "shared", "-o", example), "")
    flags = [f"-L{example}", "-lWords", "-Wl,-rpath,$ORIGIN", *STRICT]
    must_succeed(["clang-19", example / "main.c", *flags, "-o", example / "words"], 60)
    expected = "6 words, 4 distinct, 2.17 letters long\ncommonest: to\n"
    assert_prints(execute([example / "words", "to be or not to be"], 60), expected)
    assert_prints(execute([example / "words"], 60), "0 words, 0 distinct, 0.00 letters long\ncommonest: none\n")
