"""Times kiln's executables against `dotnet`."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .dotnet import compile_program
from .programs import build_executable, find_sources, require_same
from .shell import ROOT, Command, Failure, Outcome, shell_status

COLUMNS = "{:<18}{:>10}{:>10}{:>8}{:>12}{:>10}{:>8}"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: Command) -> tuple[Outcome, Cost]:
    """GNU time reads the peak memory: a child of this process would start out with Python's."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed: Command = ["time", "--quiet", "--format=%M", f"--output={report.name}", *command]
        start = time.perf_counter()
        result = subprocess.run(timed, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        cost = Cost(time.perf_counter() - start, int(report.read()) / 1024)
    return Outcome(shell_status(result.returncode), result.stdout, result.stderr), cost


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))


def race(source: Path, mode: str, arguments: Sequence[str], runs: int) -> tuple[Cost, Cost]:
    """The two take turns, so that a change in the machine's load falls on both."""
    dll = compile_program(source)
    dotnet_costs, kiln_costs = [], []
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        executable = build_executable(dll, mode, Path(scratch))
        for _ in range(runs):
            expected, dotnet_cost = measure(["dotnet", dll, *arguments])
            if expected.status != 0:
                raise Failure(f"dotnet exited with {expected.status}\n{expected.text}")
            actual, kiln_cost = measure([executable, *arguments])
            require_same(expected, actual)
            dotnet_costs.append(dotnet_cost)
            kiln_costs.append(kiln_cost)
    return median(dotnet_costs), median(kiln_costs)


def run_benchmarks(names: Sequence[str], mode: str, scale: str | None, runs: int) -> int:
    folder = ROOT / "bench"
    sources = find_sources(folder, names) if names else sorted(folder.glob("*.cs"))
    print(f"Medians of {runs} runs on {len(os.sched_getaffinity(0))} cores. A ratio is kiln's figure over dotnet's.")
    print(COLUMNS.format("", "dotnet s", "kiln s", "ratio", "dotnet MB", "kiln MB", "ratio"), flush=True)
    times, memories = [], []
    for source in sources:
        try:
            dotnet, kiln = race(source, mode, [scale] if scale else [], runs)
        except Failure as failure:
            print(f"{source.stem:<18}FAILED: {failure}", flush=True)
            continue
        times.append(kiln.seconds / dotnet.seconds)
        memories.append(kiln.megabytes / dotnet.megabytes)
        figures = [f"{value:.2f}" for value in (dotnet.seconds, kiln.seconds, times[-1])]
        figures += [f"{dotnet.megabytes:.0f}", f"{kiln.megabytes:.0f}", f"{memories[-1]:.2f}"]
        print(COLUMNS.format(source.stem, *figures), flush=True)
    if len(times) < len(sources):
        return 1
    time_mean, memory_mean = (f"{statistics.geometric_mean(ratios):.2f}" for ratios in (times, memories))
    print(COLUMNS.format("geometric mean", "", "", time_mean, "", "", memory_mean))
    return 0
