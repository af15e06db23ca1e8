"""What `kiln build` writes, and what it says."""

import contextlib
import os
import pty
import shutil
import subprocess

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.dotnet import compile_program
from harness.shell import KILN, ROOT, execute

EDITED = """
System.Console.WriteLine(new Item());
class Item { FIELDS public override string ToString() => A + " " + B; }
"""


def test_executable_stands_alone(folder):
    dll = copy_fixture("cli/echo.cs", folder / "input")
    (folder / "link").symlink_to(KILN)
    assert_prints(execute([folder / "link", "build", dll, "-o", f"{folder}/new/folder/", "-r", "linux-x64"], 1200), "")
    shutil.rmtree(dll.parent)
    assert [file.name for file in (folder / "new/folder").iterdir()] == ["echo"]
    assert_prints(execute(["env", "-i", folder / "new/folder/echo", "é"], 60), "[é]\n", 1)


def test_failure_keeps_the_previous_output(folder):
    dll = copy_fixture("cli/echo.cs", folder / "input")
    output = folder / "echo"
    output.write_text("previous")
    assert_refuses(kiln("build", dll, "-o", output, "--cpu", "abacus"), 1, "abacus")
    assert output.read_text() == "previous"
    assert sorted(file.name for file in folder.iterdir()) == ["echo", "input"]


def test_bad_outputs(folder):
    dll = copy_fixture("cli/echo.cs", folder)
    assert_refuses(kiln("build", dll, "-o", dll), 1, "would replace an input")
    assert_refuses(kiln("build", dll, "-o", dll / "echo"), 1, "cannot make the folder")


def test_terminal_shows_phases_size_and_time(folder):
    dll = copy_fixture("cli/echo.cs", folder / "input")
    ours, theirs = pty.openpty()
    command = [KILN, "build", dll, "--aot", "none"]
    with subprocess.Popen(command, cwd=folder, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that the other side has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    lines = shown.decode().strip().split("\r\n")
    assert process.returncode == 0 and len(lines) > 1, shown
    assert lines[-1].startswith("echo: ") and " MB in " in lines[-1], shown
    assert os.access(folder / "echo", os.X_OK)


def test_compiled_program_interprets_nothing_and_needs_no_installation(folder):
    dll = compile_program(ROOT / "bench/nbody.cs")
    inputs = shutil.copytree(dll.parent, folder / "input")
    assert_prints(kiln("build", inputs / dll.name, "-o", folder / "nbody"), "")
    shutil.rmtree(inputs)
    trace = folder / "trace"
    command = ["strace", "-f", "-e", "trace=%file", "-o", trace, "env", "-i", "KILN_STATS=1", folder / "nbody", "0.01"]
    outcome = execute(command, 60)
    assert (outcome.status, outcome.stdout) == (0, execute(["dotnet", dll, "0.01"], 60).stdout), outcome
    assert "interpreted-methods: 0" in outcome.stderr.decode().splitlines(), outcome
    opened = trace.read_text()
    assert "libc.so" in opened and "Microsoft.NETCore.App" not in opened and ".dll" not in opened, opened


def test_cache_is_reused_and_follows_the_program(folder):
    """The two programs have the same name and tokens, and differ in a layout and a constant."""
    cache = folder / "cache"
    shutil.copytree(os.environ["KILN_CACHE_DIR"], cache, ignore=shutil.ignore_patterns("*.tmp"))

    def build_and_run(fields, expected):
        source = folder / "edited.cs"
        source.write_text(EDITED.replace("FIELDS", fields))
        before = set(cache.rglob("*.o"))
        output = folder / "edited"
        assert_prints(
            kiln("build", compile_program(source), "-o", output, variables={"KILN_CACHE_DIR": str(cache)}), ""
        )
        assert_prints(execute([output], 60), expected)
        return len(set(cache.rglob("*.o")) - before), output.read_bytes()

    added, first = build_and_run("long A = 1; int B = 2;", "1 2\n")
    assert added > 0
    assert build_and_run("long A = 1; int B = 2;", "1 2\n") == (0, first)
    added, _ = build_and_run('byte A = 3; string B = "x";', "3 x\n")
    assert 0 < added < len(set(cache.rglob("*.o"))) // 10


def test_other_optimisation_levels_and_processors(folder):
    dll = compile_program(ROOT / "tests/programs/il/explicit_tail_calls.il")
    expected = execute(["dotnet", dll], 60).stdout.decode()
    built = kiln("build", dll, "-o", folder / "plain", "-O0", "--cpu", "x86-64", "-g", "-j", "1")
    assert built.status == 0 and built.text.count("warning") == 1 and "no portable PDB" in built.text, built
    assert_prints(execute([folder / "plain"], 120), expected)
    assert b"Program.Main" in (folder / "plain").read_bytes()


def test_invalid_methods_are_warned_of_by_name(folder):
    dll = compile_program(ROOT / "tests/programs/il/stale_handler_length.il")
    for mode in ("full", "none"):
        outcome = kiln("build", dll, "-o", folder / "stale", "--aot", mode)
        warnings = outcome.stderr.decode().splitlines()
        assert outcome.status == 0 and len(warnings) == 3, outcome
        assert all(line.startswith(f"{dll}: warning KILN1203: Program.Ends") and "IL_" in line for line in warnings)


def test_assemblies_that_nothing_refers_to_can_be_kept(folder):
    dll = copy_fixture("cli/named_type.cs", folder / "input")
    output = folder / "named_type"
    for options, expected in ([], "absent\n"), (["--keep", "System.Net.Ping"], "Ping\n"), (["--trim=none"], "Ping\n"):
        assert_prints(kiln("build", dll, "-o", output, "--aot", "none", *options), "")
        assert_prints(execute([output, "System.Net.NetworkInformation.Ping, System.Net.Ping"], 60), expected)
    assert_refuses(kiln("build", dll, "-o", output, "--keep", "Nonesuch"), 1, "--keep", "Nonesuch")


def test_activating_by_name_embeds_the_framework(folder):
    source = folder / "activate.cs"
    source.write_text(
        "System.Console.WriteLine(System.Activator.CreateInstance(args[0], args[1]).Unwrap().GetType().Name);"
    )
    assert_prints(kiln("build", compile_program(source), "-o", folder / "activate", "--aot", "none"), "")
    assert_prints(
        execute([folder / "activate", "System.Xml.XDocument", "System.Xml.Linq.XDocument"], 60), "XDocument\n"
    )
