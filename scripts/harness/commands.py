"""The command line of scripts/dev."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .applications import application_tests
from .bench.commands import add_bench_arguments
from .bench.programs import benchmark_tests
from .damage import damage_tests
from .differential import compare as differential
from .dotnet import compile_program, framework_directory
from .fuzz import fuzz_tests, sanitized_tests
from .lint import lint_tests
from .packages import NATIVE_AOT, package_tests, print_compatibility
from .patches import use_patch
from .profiles import compare_modes, record_default_profile
from .programs import (
    PROFILE_MODES,
    PROGRAMS,
    USUAL_MODES,
    Rigour,
    find_sources,
    program_tests,
    uses_threads,
    vector_tests,
)
from .runner import Runner, Test
from .shell import BUILD, JOBS, TOOLS, Failure
from .soak import run_soak
from .suites import command_line_tests, framework_tests, unit_tests
from .targets import target_tests

# The modes of each folder of tests/programs, and of any other. A build costs seconds for a program about the language,
# and up to minutes for one that reaches much of the framework.
MODES = {
    "core": ["run", "none", "full", "none+trim"],
    "il": ["run", "none", "full"],
    "compiled": USUAL_MODES,
    "runtime": ["run", "full"],
    "trimming": ["run", "none+trim", "full+trim"],
    "loading": ["run", "full"],
    "fsharp": ["run", "full"],
}
OTHER_MODES = ["run"]
FURTHER_MODES = {
    "compiled/likely_targets.cs": ["profiled"],
    "core/delegates.cs": ["random:1"],
    "core/exceptions.cs": ["random:1", "profiled"],
    "core/generics.cs": ["random:1", "profiled", "foreign"],
    "core/shared_generics.cs": ["random:1"],
    "core/structs_layout.cs": ["random:1"],
    "il/explicit_tail_calls.il": ["random:1"],
    "il/fault_and_filter_order.il": ["random:1"],
}
LONG_MODES = [*USUAL_MODES, "random:2", "random:3", *PROFILE_MODES]
TRIMMED_MODES = ["none+trim", "full+trim"]
USUAL_RIGOUR = Rigour(runs=3)
LONG_RIGOUR = Rigour(runs=100, stressed_groups=("core", "runtime"))


def all_programs(is_long: bool) -> list[Test]:
    def modes_of(source: Path) -> list[str]:
        group = source.parent.name
        long_modes = [*LONG_MODES, *(TRIMMED_MODES if group in ("core", "trimming") else [])]
        usual_modes = [*MODES.get(group, OTHER_MODES), *FURTHER_MODES.get(f"{group}/{source.name}", [])]
        return long_modes if is_long else usual_modes

    sources = find_sources(PROGRAMS, [])
    tests = []
    for mode in [*LONG_MODES, *TRIMMED_MODES]:
        rigour = (LONG_RIGOUR if is_long else USUAL_RIGOUR) if mode == "full" else None
        tests += program_tests([source for source in sources if mode in modes_of(source)], {mode: rigour})
    return tests


def chosen_programs(options: argparse.Namespace) -> list[Test]:
    sources = [path for path in find_sources(PROGRAMS, options.filters) if not options.threaded or uses_threads(path)]
    is_rigorous = options.stress or options.repeat > 1
    rigour = Rigour(options.repeat, None if options.stress else ()) if is_rigorous else None
    return program_tests(sources, dict.fromkeys(options.mode or USUAL_MODES, rigour))


# Each is told whether --long was given.
SUITES: dict[str, Callable[[bool], list[Test]]] = {
    "lint": lambda _: lint_tests([]),
    "unit": lambda _: unit_tests(),
    "sanitized": sanitized_tests,
    "damaged": lambda _: [*damage_tests("check", range(200), []), *damage_tests("build", range(6), [])],
    "framework": lambda _: framework_tests(),
    "cli": partial(command_line_tests, "cli"),
    "publishing": partial(command_line_tests, "publishing"),
    "programs": all_programs,
    "packages": package_tests,
    "applications": application_tests,
    "benchmarks": benchmark_tests,
    "differential": lambda is_long: differential.differential_tests(range(2000 if is_long else 40)),
    "targets": target_tests,
    "vectors": lambda is_long: vector_tests({"run": 1, "full": 1 if is_long else 7}),
}


def run_tests(options: argparse.Namespace) -> int:
    for name in options.suites:
        if name not in SUITES:
            raise Failure(f"there is no suite '{name}'; choose from {', '.join(SUITES)}")
    runner = Runner(options.jobs, options.verbose)
    for name in options.suites or SUITES:
        runner.run_suite(name, [test for test in SUITES[name](options.long) if options.match in test.name])
    return runner.finish()


def run_one_suite(title: str, tests: list[Test], options: argparse.Namespace) -> int:
    runner = Runner(options.jobs, options.verbose)
    runner.run_suite(title, tests)
    return runner.finish()


def run_differential(options: argparse.Namespace) -> int:
    seeds = range(options.first, options.first + options.count)
    return run_one_suite(
        "differential", differential.differential_tests(seeds, options.language, options.mode), options
    )


def run_damaged(options: argparse.Namespace) -> int:
    statuses: list[int] = []
    tests = damage_tests(options.command, range(options.seed, options.seed + options.count), statuses)
    result = run_one_suite("damaged", tests, options)
    print(f"{statuses.count(0)} ended with status 0, and {statuses.count(1)} with status 1 and a message")
    return result


def show(path: Path) -> int:
    print(path)
    return 0


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/dev")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    running = argparse.ArgumentParser(add_help=False)
    running.add_argument("-j", "--jobs", type=int, default=JOBS, help="how many to run at a time")
    running.add_argument("-v", "--verbose", action="store_true", help="also name those that pass, with their times")
    running.add_argument("--framework", metavar="VERSION", help="have kiln use this patch of .NET, such as 10.0.0")

    command = commands.add_parser("test", parents=[running], help="run suites of tests")
    command.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}; all by default")
    command.add_argument("-k", "--match", default="", metavar="TEXT", help="only tests with this in their name")
    command.add_argument("--long", action="store_true", help="run every program in every mode, with stress and repeats")
    command.set_defaults(run=run_tests)

    command = commands.add_parser("programs", parents=[running], help="compare programs under kiln and dotnet")
    command.add_argument("filters", nargs="*", metavar="NAME", help="part of a path in tests/programs, or any path")
    command.add_argument(
        "-m",
        "--mode",
        action="append",
        help=f"run, none, full, random:SEED, {', '.join(PROFILE_MODES)}, maybe +trim; repeatable",
    )
    command.add_argument("--stress", action="store_true", help="also run each under KILN_GC_STRESS=200")
    command.add_argument("--repeat", type=int, default=1, metavar="N", help="run each that uses threads N times")
    command.add_argument("--threaded", action="store_true", help="only those that use threads")
    command.set_defaults(run=lambda o: run_one_suite("programs", chosen_programs(o), o))

    command = commands.add_parser("differential", parents=[running], help="compare generated programs with dotnet")
    command.add_argument("--first", type=int, default=0, metavar="SEED")
    command.add_argument("--count", type=int, default=500, metavar="N", help="of cases in each language")
    command.add_argument("--language", action="append", choices=differential.LANGUAGES, default=[])
    command.add_argument("--mode", action="append", choices=differential.MODES, default=[], help="as in --mode=-O2")
    command.set_defaults(run=run_differential)

    command = commands.add_parser("lint", parents=[running], help="check formatting, style and imports")
    command.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders; all by default")
    command.set_defaults(run=lambda o: run_one_suite("lint", lint_tests(o.paths), o))

    command = commands.add_parser("fuzz", parents=[running], help="run the fuzzers, which `make fuzzers` builds")
    command.add_argument("names", nargs="*", metavar="NAME", help="of a file in tests/fuzz; all by default")
    command.add_argument("--seconds", type=int, choices=range(1, 86401), default=60, metavar="N", help="for each")
    command.add_argument("--input", type=Path, action="append", default=[], help="only try this file; repeatable")
    command.set_defaults(run=lambda o: run_one_suite("fuzz", fuzz_tests(o.names, o.seconds, o.input), o))

    command = commands.add_parser("damage", parents=[running], help="give kiln randomly damaged assemblies")
    command.add_argument("command", choices=["check", "build"])
    command.add_argument("count", type=int)
    command.add_argument("--seed", type=int, default=0, help="that of the first; the others follow")
    command.set_defaults(run=run_damaged)

    add_bench_arguments(commands.add_parser("bench", help="measure kiln beside its rivals"))

    command = commands.add_parser("modes", help="compare a program's size and time with and without profiles")
    command.add_argument("source", nargs="?", type=Path, default=PROGRAMS / "web/minimal_api.cs")
    command.add_argument("--runs", type=int, choices=range(1, 101), default=11, metavar="N")
    command.set_defaults(run=lambda o: compare_modes(o.source, o.runs))

    command = commands.add_parser("default-profile", help="record profiles/default.kprof again")
    command.set_defaults(run=lambda _: record_default_profile())

    command = commands.add_parser("compatibility", help="tabulate the programs of tests/packages beside NativeAOT")
    command.add_argument("filters", nargs="*", metavar="NAME", help="part of a project's name; all by default")
    command.add_argument("-m", "--mode", action="append", help=f"a column: run, none, full or {NATIVE_AOT}; repeatable")
    command.set_defaults(run=lambda o: print_compatibility(o.filters, o.mode or ["full", NATIVE_AOT]))

    command = commands.add_parser("soak", help="load an ASP.NET Core server with wrk, and then stop it")
    command.add_argument("--seconds", type=int, choices=range(1, 86401), default=300, metavar="N")
    command.add_argument("-m", "--mode", default="full", help="full, none, run or dotnet")
    command.set_defaults(run=lambda o: run_soak(o.mode, o.seconds))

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
        if getattr(options, "framework", None):
            use_patch(options.framework)
        return int(options.run(options))
    except Failure as failure:
        print(f"scripts/dev: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
