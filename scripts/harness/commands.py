"""The command line of scripts/dev."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from .bench import run_benchmarks
from .dotnet import compile_program, framework_directory
from .lint import lint_tests
from .programs import USUAL_MODES, program_tests
from .runner import Runner, Test
from .shell import BUILD, JOBS, TOOLS, Failure
from .suites import command_line_tests, framework_tests, unit_tests

LONG_MODES = ["random:2", "random:3", "random:4"]
WEB_MODES = ["none", "full", "random:1"]
SUITES: dict[str, Callable[[], list[Test]]] = {
    "lint": lambda: lint_tests([]),
    "unit": unit_tests,
    "framework": framework_tests,
    "cli": command_line_tests,
    "programs": lambda: program_tests([], USUAL_MODES, builds_web=False),
}


def run_tests(options: argparse.Namespace) -> int:
    for name in options.suites:
        if name not in SUITES:
            raise Failure(f"there is no suite '{name}'; choose from {', '.join(SUITES)}")
    runner = Runner(options.jobs, options.verbose)
    for name in options.suites or SUITES:
        runner.run_suite(name, [test for test in SUITES[name]() if options.match in test.name])
    if options.long:
        runner.run_suite("more random halves", program_tests([], LONG_MODES, builds_web=False))
        runner.run_suite("compiled web programs", program_tests(["web/"], WEB_MODES))
    return runner.finish()


def run_one_suite(title: str, tests: list[Test], options: argparse.Namespace) -> int:
    runner = Runner(options.jobs, options.verbose)
    runner.run_suite(title, tests)
    return runner.finish()


def show(path: Path) -> int:
    print(path)
    return 0


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/dev")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    running = argparse.ArgumentParser(add_help=False)
    running.add_argument("-j", "--jobs", type=int, default=JOBS, help="how many to run at a time")
    running.add_argument("-v", "--verbose", action="store_true", help="also name those that pass")

    command = commands.add_parser("test", parents=[running], help="run suites of tests")
    command.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; all by default")
    command.add_argument("-k", "--match", default="", metavar="TEXT", help="only tests with this in their name")
    command.add_argument("--long", action="store_true", help="also compile the web programs, and use more random seeds")
    command.set_defaults(run=run_tests)

    command = commands.add_parser("programs", parents=[running], help="compare programs under kiln and dotnet")
    command.add_argument("filters", nargs="*", metavar="NAME", help="part of a path in tests/programs, or any path")
    command.add_argument("-m", "--mode", action="append", help="run, none, full or random:SEED; repeatable")
    command.set_defaults(run=lambda o: run_one_suite("programs", program_tests(o.filters, o.mode or USUAL_MODES), o))

    command = commands.add_parser("lint", parents=[running], help="check formatting, style and imports")
    command.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders; all by default")
    command.set_defaults(run=lambda o: run_one_suite("lint", lint_tests(o.paths), o))

    command = commands.add_parser("bench", help="compare time and peak memory with dotnet")
    command.add_argument("names", nargs="*", metavar="NAME", help="programs in bench/; all by default")
    command.add_argument("--scale", help="the argument that sets how much work a program does")
    command.add_argument("--runs", type=int, choices=range(1, 101), default=5, metavar="N")
    command.add_argument("--aot", default="full", help="passed to `kiln build`")
    command.set_defaults(run=lambda o: run_benchmarks(o.names, o.aot, o.scale, o.runs))

    command = commands.add_parser("compile", help="compile one C# or IL file, and print the path of its .dll")
    command.add_argument("source", type=Path)
    command.set_defaults(run=lambda o: show(compile_program(o.source)))

    command = commands.add_parser("framework", help="print the folder of the shared framework")
    command.set_defaults(run=lambda _: show(framework_directory()))
    return parser


def main() -> int:
    options = make_parser().parse_args()
    os.environ["PATH"] += f":{TOOLS / 'bin'}"
    Path(os.environ.setdefault("KILN_CACHE_DIR", str(BUILD / "cache"))).mkdir(parents=True, exist_ok=True)
    try:
        return int(options.run(options))
    except Failure as failure:
        print(f"scripts/dev: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
