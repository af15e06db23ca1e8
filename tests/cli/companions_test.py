"""What comes with an assembly: symbols beside it or inside it, a library with an initializer, and a satellite."""

import shutil

from harness.cli import assert_prints, copy_fixture, kiln
from harness.shell import execute


def prepare(folder):
    """Returns the program, and what `dotnet` makes it print."""
    library = copy_fixture("cli/Shelf.cs", folder)
    dll = copy_fixture("cli/reader.cs", folder)
    copy_fixture("cli/reader.resources.cs", folder / "fr")
    assert dll.with_suffix(".pdb").exists() and not library.with_suffix(".pdb").exists()
    expected = execute(["dotnet", dll], 60).stdout.decode()
    for phrase in ("reader.cs:line ", "Shelf.cs:line ", "the library's initializer runs\ninitialized\n", "lecteur"):
        assert phrase in expected, expected
    return dll, expected


def check_executable(folder, mode):
    dll, expected = prepare(folder / "input")
    assert_prints(kiln("build", dll, "-o", folder / "reader", "--aot", mode), "")
    shutil.rmtree(dll.parent)
    assert_prints(execute([folder / "reader"], 60), expected)


def test_run(folder):
    dll, expected = prepare(folder)
    assert_prints(kiln("run", dll), expected)


def test_compiled(folder):
    check_executable(folder, "full")


def test_interpreted(folder):
    check_executable(folder, "none")
