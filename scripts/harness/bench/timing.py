"""Runs commands in turn, and tabulates their time and peak memory as ratios."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..programs import require_same
from ..shell import Command, Failure, Outcome, shell_status


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: Command, variables: Mapping[str, str] | None = None) -> tuple[Outcome, Cost]:
    """The command must succeed. GNU time reads the peak memory: a child of this process would start with Python's."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed: Command = ["time", "--quiet", "--format=%M", f"--output={report.name}", *command]
        environment = {**os.environ, **(variables or {})}
        start = time.perf_counter()
        result = subprocess.run(timed, stdin=subprocess.DEVNULL, capture_output=True, check=False, env=environment)
        cost = Cost(time.perf_counter() - start, int(report.read()) / 1024)
    outcome = Outcome(shell_status(result.returncode), result.stdout, result.stderr)
    if outcome.status != 0:
        raise Failure(f"{command[0]} exited with {outcome.status}\n{outcome.text}")
    return outcome, cost


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))


def race(commands: Mapping[str, Command], runs: int) -> dict[str, Cost]:
    """They take turns, so that a change in the machine's load falls on all, and they must print the same."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    expected = None
    for _ in range(runs):
        for name, command in commands.items():
            outcome, cost = measure(command)
            expected = expected or outcome
            require_same(expected, outcome)
            costs[name].append(cost)
    return {name: median(each) for name, each in costs.items()}


def print_row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(cells: Sequence[str]) -> None:
    """Tables are Markdown, for the documentation."""
    print_row(cells)
    print_row(["---", *["--:"] * (len(cells) - 1)])
