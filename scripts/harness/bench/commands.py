"""The command line of scripts/bench."""

import argparse
from collections.abc import Callable
from pathlib import Path

from .applications import run_applications, run_compiler
from .builds import run_build_times, run_scaling
from .entrants import RIVALS
from .programs import Contest, run_programs
from .start_up import run_start_up
from .web import run_web


def measure_programs(options: argparse.Namespace) -> int:
    contest = Contest(options.against or ["dotnet"], options.aot, options.scale, options.profile_scale, options.runs)
    return run_programs(options.names, contest, options.chart)


MEASURES: dict[str, Callable[[argparse.Namespace], int]] = {
    "programs": measure_programs,
    "start-up": lambda _: run_start_up(),
    "web": lambda options: run_web(options.runs),
    "applications": lambda options: run_applications(options.names, options.runs),
    "compiler": lambda options: run_compiler(options.runs),
    "build": lambda _: run_build_times(),
    "scaling": lambda _: run_scaling(),
}


def add_bench_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("names", nargs="*", metavar="NAME", help="programs in bench/, or applications; all by default")
    command.add_argument("--measure", choices=MEASURES, default="programs")
    command.add_argument("--runs", type=int, choices=range(1, 101), default=5, metavar="N")
    programs = command.add_argument_group("with --measure programs")
    programs.add_argument("--against", action="append", choices=RIVALS, help="repeatable; dotnet by default")
    programs.add_argument("--scale", help="the argument that sets how much work a program does")
    programs.add_argument("--profile-scale", metavar="SCALE", help="build with a profile recorded at this scale")
    programs.add_argument("--aot", default="full", help="passed to `kiln build`; `run` times `kiln run`")
    programs.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios of time, in SVG")
    command.set_defaults(run=lambda options: MEASURES[options.measure](options))
