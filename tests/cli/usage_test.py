"""Commands and options."""

import os
import pty
import re
import shlex
import subprocess

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.shell import KILN, ROOT, execute, must_succeed


def command_names():
    listing = kiln("help").stdout.decode().split("Commands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+(?: \w+)?)(?:  |$)", listing, re.MULTILINE)


def option_names(command):
    return re.findall(r"^  (--[\w-]+|-\w)", kiln("help", *command.split()).stdout.decode(), re.MULTILINE)


def complete(folder, *words):
    script = folder / "completion"
    script.write_bytes(kiln("completion", "bash").stdout)
    driver = '. "$0"; COMP_WORDS=(kiln "$@"); COMP_CWORD=$#; _kiln; echo "${COMPREPLY[@]}"'
    return must_succeed(["bash", "-c", driver, script, *words], 60).stdout.decode().split()


def on_terminal(*words, variables):
    reader, terminal = pty.openpty()
    subprocess.run([KILN, *words], stderr=terminal, env={"TERM": "xterm", **variables}, check=False)
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    return shown


def test_help_and_version(_):
    for words in (["help"], ["--help"], ["build", "-h"]):
        outcome = kiln(*words)
        assert outcome.status == 0 and b"usage: kiln build INPUT" in outcome.stdout, outcome
    assert kiln("--version").stdout.startswith(b"kiln 0.")


def test_each_command_has_help_with_examples(_):
    assert {"build", "profile record", "version"} <= set(command_names())
    for command in command_names():
        text = kiln(*command.split(), "--help").stdout.decode()
        assert text == kiln("help", *command.split()).stdout.decode()
        examples = re.findall(r"^  kiln ([^>\n]+)", text.split("Examples:")[1], re.MULTILINE)
        assert examples, command
        for example in examples:
            words = shlex.split(example.split(" -- ")[0])
            assert kiln(*words, "--help").status == 0, example


def test_the_docs_name_each_command_and_option(_):
    page = (ROOT / "docs/command-line.md").read_text()
    for command in command_names():
        missing = [name for name in option_names(command) if f"`{name}" not in page]
        assert f"kiln {command}" in page and not missing, f"docs/command-line.md lacks kiln {command} {missing}"


def test_completion(folder):
    assert complete(folder, "bu") == ["build"]
    assert complete(folder, "help", "ch") == ["check"]
    assert complete(folder, "profile", "rec") == ["record"]
    assert complete(folder, "build", "a.dll", "--tri") == ["--trim"]
    assert complete(folder, "build", "-O") == ["-O2", "-Os", "-O0"]
    assert complete(folder, "build", "--trim", "") == ["safe", "full", "none"]
    assert complete(folder, "build", "--trim", "=", "f") == ["full"]
    assert "linux-x64" in complete(folder, "build", "-r", "")
    assert complete(folder, "run", "a.dll", "--tri") == complete(folder, "run", "a.dll", "--", "--he") == []


def test_colour_is_only_for_terminals(_):
    assert b"\x1b[1;31merror KILN1001\x1b[0m" in on_terminal("check", "absent.dll", variables={})
    assert b"absent.dll: error KILN1001: " in on_terminal("check", "absent.dll", variables={"NO_COLOR": "1"})
    assert b"\x1b" not in on_terminal("check", "absent.dll", variables={"TERM": "dumb"})
    assert b"\x1b" not in kiln("check", "\x1b[1mabsent.dll").stderr


def test_install_and_uninstall(folder):
    prefix = folder / "it's here"
    must_succeed(["make", "-s", "install", f"PREFIX={prefix}"], 600)
    dll = copy_fixture("cli/echo.cs", folder)
    (folder / "link").symlink_to(prefix / "bin/kiln")
    assert_prints(execute([folder / "link", "build", dll, "--aot", "none", "-o", folder / "echo"], 300), "")
    assert_prints(execute([folder / "echo", "word"], 60), "[word]\n", 1)
    manual = execute(["groff", "-man", "-Tascii", "-P-cbou", "-ww", prefix / "share/man/man1/kiln.1"], 60)
    assert not manual.stderr and all(name.encode() in manual.stdout for name in option_names("build")), manual
    must_succeed(["make", "-s", "uninstall", f"PREFIX={prefix}"], 60)
    assert not [path for path in prefix.rglob("*") if not path.is_dir()]


def test_bad_usage_exits_with_2(_):
    cases = [
        ([], "a command is needed"),
        (["compile"], "no command 'compile'"),
        (["build"], "needs an input"),
        (["build", "a.dll", "b.dll"], "second input"),
        (["run", "a.dll", "word"], "go after --"),
        (["run", "a.dll", "-O2"], "`kiln build` only"),
        (["build", "a.dll", "--fast"], "no option '--fast'"),
        (["build", "a.dll", "--no-cache=1"], "takes no value"),
        (["biuld"], "did you mean 'build'?"),
        (["record"], "did you mean 'profile record'?"),
        (["app.dll"], "did you mean 'kiln build app.dll'?"),
        (["build", "a.dll", "--tirm=full"], "did you mean '--trim'? (see `kiln help build`)"),
        (["build", "a.dll", "--nocache"], "did you mean '--no-cache'?"),
        (["build", "a.dll", "-cpu", "native"], "did you mean '--cpu'?"),
        (["build", "a.dll", "--instr"], "did you mean '--instrument'?"),
        (["completion", "fish"], "only for bash"),
        (["build", "a.dll", "-o"], "-o needs a value"),
        (["build", "a.dll", "-O3"], "use -O2"),
        (["build", "a.dll", "-j", "0"], "-j takes a number"),
        (["build", "a.dll", "-j-1"], "-j takes a number"),
        (["build", "a.dll", "--aot=random:"], "random:SEED"),
        (["build", "a.dll", "-p:Name"], "NAME=VALUE"),
        (["build", "a.dll", "-r", "plan9-x64"], "linux-x64"),
        (["build", "a.dll", "--trim=most"], "--trim takes safe, full or none"),
        (["build", "a.dll", "--aot", "profiled", "--no-interpreter"], "needs the interpreter"),
        (["build", "a.dll", "--instrument", "--no-interpreter"], "needs the IL"),
        (["profile"], "one of: record"),
        (["profile", "record", "a.dll"], "needs -o"),
        (["profile", "record", "-o", "a.kprof"], "`kiln profile record` needs an input"),
        (["profile", "record", "-o", "a.kprof", "a.dll", "--duration", "soon"], "number of seconds"),
        (["run", "a.dll", "--stop-at", "Main"], "`kiln profile record` only"),
    ]
    for words, phrase in cases:
        assert_refuses(kiln(*words), 2, phrase)


def test_run_passes_arguments_and_status(folder):
    dll = copy_fixture("cli/echo.cs", folder)
    assert_prints(kiln("run", dll), "")
    assert_prints(kiln("run", dll, "--", "--help", "", "deux mots é", "--"), "[--help]\n[]\n[deux mots é]\n[--]\n", 4)
