"""`-g` and `--split-symbols`, through scripted runs of gdb."""

import re
from pathlib import Path

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.shell import BUILD, ROOT, execute

SOURCE = ROOT / "tests/fixtures/debugging/Program.cs"
LINES = {text.split("// at: ")[1]: i for i, text in enumerate(SOURCE.read_text().splitlines(), 1) if "// at: " in text}
OUTPUT = "50 22 1 True 1 1 6 5 é\n"
# A core file with the whole of the heap's reservation would fill the disk.
LIMITED = ["prlimit", f"--fsize={1 << 30}"]
TRUSTING = ["-iex", "set auto-load safe-path /"]
PLAIN = ["-iex", "set auto-load python-scripts off", "-iex", "handle SIG34 nostop noprint"]


def build(folder: Path, *options: str | Path) -> Path:
    dll = copy_fixture("debugging/Program.cs", folder / "input")
    assert_prints(kiln("build", dll, "-o", folder / "program", *options), "")
    return folder / "program"


def at(name: str) -> str:
    return f"Program.cs:{LINES[name]}"


def shows_line(name: str) -> str:
    return rf"(?m)^{LINES[name]}\t"


def converse(flags: list[str], files: list[Path], steps: list[tuple[str, str]]) -> None:
    """Each step is a command, and a pattern for what it must print."""
    mark = "--next--"
    commands = [word for command, _ in steps for word in ("-ex", f"echo {mark}", "-ex", command)]
    outcome = execute([*LIMITED, "gdb", "-nx", "-batch", *flags, *commands, *files], 300, {"LC_ALL": "C.UTF-8"})
    answers = outcome.stdout.decode().split(mark)[1:]
    wrong = [
        f"`{command}` printed {answer!r}, without {pattern!r}"
        for (command, pattern), answer in zip(steps, answers, strict=True)
        if not re.search(pattern, answer)
    ]
    assert not wrong, "\n".join([*wrong, outcome.stderr.decode()])


def prints(expression: str, value: str) -> tuple[str, str]:
    return f"print {expression}", "= " + re.escape(value).replace("ADDRESS", "0x[0-9a-f]+") + "\n"


def runs_to(name: str) -> list[tuple[str, str]]:
    return [(f"tbreak {at(name)}", "Temporary breakpoint"), ("continue", shows_line(name))]


def test_gdb_steps_and_prints(folder: Path) -> None:
    program = build(folder, "-g")
    assert_prints(execute([program], 60), OUTPUT)
    box = 'Shop.Box @ADDRESS = {Corner = {X = 1, Y = 2.5}, Size = Large, Name = "crème", Next = Shop.Box @ADDRESS}'
    steps = [
        ("break Shop.Program.Main", "Program.cs"),
        ("run", r"Shop.Program.Main"),
        *runs_to("link"),
        *runs_to("call"),
        prints("item", box),
        prints("box.Corner.Y", "2.5"),
        prints("boxed", "42"),
        prints("missing", "null"),
        prints("words", 'string[] of 3 = {"a", null, "c\\n"}'),
        prints("list", "System.Collections.Generic.List<Shop.Point> of 1 = {{X = 3, Y = 4}}"),
        prints("ages", 'System.Collections.Generic.Dictionary<string,int> of 1 = {["ada"] = 36}'),
        prints("grid", "short[,] of 6 = {1, 2, 3, 4, 5, 6}"),
        prints("maybe", "5"),
        prints("letter", "233 u'é'"),
        ("step", r'Shop.Program.Sum \(numbers=int\[\] of 3 = \{...\}, title="squares", point=..., total=0x'),
        ("frame", shows_line("sum")),
        ("next", shows_line("loop")),
        (f"break {at('add')} if i == 2", "Breakpoint"),
        ("continue", shows_line("add")),
        ("info locals", "square = 9\ni = 2\nsum = 5\n"),
        prints("point", "{X = 1, Y = 2.5}"),
        *runs_to("return"),
        ("info locals", r"\Asum = 14\n\Z"),
        prints("*total", "22"),
        prints("'Shop.Program.calls'", "1"),
        ("finish", r"Value returned is \$\d+ = 14"),
        *runs_to("grow"),
        prints("Corner.X + amount", "2"),
        ("up", shows_line("lambda")),
        prints("value + captured", "13"),
        *runs_to("echo"),
        prints("value", 'string[] of 3 = {"a", null, "c\\n"}'),
        *runs_to("resumed"),
        prints("stage", '"before"'),
        prints("delay", "9"),
        *runs_to("catch"),
        prints("error._message", '"bad"'),
        prints("result", "47"),
        *runs_to("leaf"),
        (
            "backtrace",
            rf"(?s)Program.Leaf.*Emitted.* \[interpreted\].*CallThroughEmittedCode.*{at('emitted')}.*{at('last')}",
        ),
    ]
    converse(TRUSTING, [program], steps)
    without_script = [
        (f"break {at('square')}", "Breakpoint 1"),
        ("run", shows_line("square")),
        prints("*numbers", "{Length = 3, Items = {1, 2, 3}}"),
        prints("numbers.Items[i + 1]", "2"),
        prints("title.Chars", 'u"squares"'),
        ("next", shows_line("add")),
    ]
    converse(PLAIN, [program], without_script)


def test_core_file_shows_interpreted_frames(folder: Path) -> None:
    program = build(folder, "-g", "--aot", "none")
    core = folder / "core"
    stop = [
        ("set breakpoint pending on", ""),
        ("break SystemNative_Write", ""),
        ("run", "Breakpoint 1"),
        (f"generate-core-file {core}", "Saved"),
    ]
    converse(PLAIN, [program], stop)
    frames = (
        rf"(?s)System.Console.WriteLine \[interpreted\].*Program.Main \[interpreted\].*Program.cs:{LINES['last'] + 1}"
    )
    converse([*PLAIN, "-x", str(BUILD / "lib/kiln/kiln-gdb.py")], [program, core], [("backtrace", frames)])


def test_symbols_split_by_build_id(folder: Path) -> None:
    """The code stays optimised, and has lines."""
    program = build(folder, "--split-symbols", folder / "symbols")
    assert_prints(execute([program], 60), OUTPUT)
    description = execute(["llvm-readelf-19", "--notes", "--sections", program], 60).stdout.decode()
    assert ".symtab" not in description and ".debug_" not in description, description
    (identity,) = re.findall(r"Build ID: (\w+)", description)
    assert (folder / f"symbols/.build-id/{identity[:2]}/{identity[2:]}.debug").is_file()
    steps = [
        ("break Shop.Program.Leaf", f"line {LINES['leaf']}"),
        ("run", "Leaf"),
        ("backtrace", r"Emitted.* \[interpreted"),
    ]
    converse([*TRUSTING, "-iex", f"set debug-file-directory {folder}/symbols"], [program], steps)


def test_missing_pdb_is_a_warning(folder: Path) -> None:
    dll = copy_fixture("debugging/Program.cs", folder / "input")
    dll.with_suffix(".pdb").write_text("not a PDB")
    assert_refuses(kiln("build", dll, "-g", "--aot", "none", "-o", folder / "program"), 0, "warning", "no portable PDB")
    assert_prints(execute([folder / "program"], 60), OUTPUT)
