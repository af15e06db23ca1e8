"""How an executable dies: by SIGABRT, with one short report that gives the first cause and the managed frames."""

import re
from dataclasses import dataclass

from harness.cli import assert_prints, copy_fixture, kiln
from harness.shell import execute

ABORTED = 134
LONGEST_REPORT_LINES = 40
OVERFLOW = "Stack overflow.\n"
WILD = "Fatal error.\nSystem.AccessViolationException: "
SECOND = "A second failure followed while that was being described:\n"
HANDLER = "before\nunhandled-exception handler\n"
UNHANDLED = "Unhandled exception. Uncaught: "
NOT_MADE = "\nThis exception could not be made"


@dataclass
class Death:
    argument: str
    start: str  # of the report
    patterns: tuple[str, ...] = ()  # that the rest must hold
    stdout: str = "before\n"
    injected: str = ""


def folded(*methods):
    """The methods as one cycle, which any of them may lead."""
    frame = rf"   at Recursion\.({'|'.join(methods)})\b.*\n"
    return (rf"Repeated \d{{3,}} times:\n-+\n({frame}){{{len(methods)}}}-+\n", *methods)


DEATHS = [
    Death("overflow", OVERFLOW, (*folded("Descend"), "at Program.<Main>")),
    Death("overflow-in-a-cycle", OVERFLOW, folded("Expression", "Term", "Factor")),
    Death("overflow-by-stackalloc", OVERFLOW, ("at Recursion.Reserve",)),
    Death("overflow-on-two-threads", OVERFLOW, folded("Descend")),
    Death("wild-write", WILD, (r"at Table\.\.cctor", "at Program.<Main>")),
    Death("wild-read", WILD, ("at Wild.Read", "at Program.<Main>")),
    Death("wild-copy", WILD, ("at Wild.Copy", "at Program.<Main>")),
    Death("fail-fast", "Process terminated.\ncannot go on\n", ("at Failing.Stop",)),
    Death("fail-fast-with-a-cause", "Process terminated.\ncannot go on\n", ("FormatException: the cause",)),
    Death("unhandled", UNHANDLED + "nobody catches this\n", ("at Failing.Throw",), HANDLER + "finally\n"),
    Death("unhandled-on-a-thread", UNHANDLED + "nobody catches this\n", ("at Failing.Throw",), HANDLER),
    Death("description-throws", UNHANDLED + "the first\n", ("at Failing.Throw",), HANDLER + "finally\n"),
    Death("description-overflows", UNHANDLED + "the first\n", ("at Failing.Throw", SECOND + OVERFLOW), HANDLER),
    Death("description-faults", UNHANDLED + "the first\n", ("at Failing.Throw", SECOND + WILD), HANDLER),
    Death(
        "divide",
        "Fatal error.\nSystem.DivideByZeroException" + NOT_MADE,
        ("at Failing.Divide",),
        injected="exception:throw",
    ),
    Death(
        "divide", "System.DivideByZeroException\n" + SECOND + WILD, ("at Failing.Divide",), injected="exception:access"
    ),
    Death("divide", WILD, stdout="", injected="start:access"),
    Death("divide", "Unhandled exception. System.IndexOutOfRangeException", stdout="", injected="start:throw"),
    Death(
        "divide",
        "Fatal error.\nSystem.IndexOutOfRangeException" + NOT_MADE,
        stdout="",
        injected="start:throw,exception:throw",
    ),
]


def holds(death, outcome):
    report = outcome.stderr.decode()
    return (
        (outcome.status, outcome.stdout.decode()) == (ABORTED, death.stdout)
        and report.startswith(death.start)
        and all(re.search(pattern, report) for pattern in death.patterns)
        and report.count(OVERFLOW) == ("overflow" in death.argument)
        and report.count("\n") <= LONGEST_REPORT_LINES
    )


def check_deaths(folder, mode):
    assert_prints(kiln("build", copy_fixture("cli/fatal.cs", folder), "-o", folder / "fatal", "--aot", mode), "")
    wrong = []
    for death in DEATHS:
        outcome = execute([folder / "fatal", death.argument], 60, {"KILN_INJECT_FAULT": death.injected})
        if not holds(death, outcome):
            wrong.append(f"{death.argument} {death.injected}: status {outcome.status}\n{outcome.text}")
    assert not wrong, "\n".join(wrong)


def test_compiled(folder):
    check_deaths(folder, "full")


def test_interpreted(folder):
    check_deaths(folder, "none")
