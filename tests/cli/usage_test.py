"""Commands and options."""

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln


def test_help_and_version(_):
    for words in (["help"], ["--help"], ["build", "-h"]):
        outcome = kiln(*words)
        assert outcome.status == 0 and b"usage: kiln build INPUT" in outcome.stdout, outcome
    assert kiln("--version").stdout.startswith(b"kiln 0.")


def test_bad_usage_exits_with_2(_):
    cases = [
        ([], "a command is needed"),
        (["compile"], "no command 'compile'"),
        (["build"], "needs an input"),
        (["build", "a.dll", "b.dll"], "second input"),
        (["run", "a.dll", "word"], "go after --"),
        (["run", "a.dll", "-O2"], "`kiln build` only"),
        (["build", "a.dll", "--fast"], "no option '--fast'"),
        (["build", "a.dll", "--no-cache=1"], "no option"),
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
