"""Hello world's time, memory and size."""

import json
import shlex
import tempfile
from pathlib import Path

from ..dotnet import compile_program
from ..programs import PROGRAMS
from ..shell import KILN, Command, must_succeed
from .entrants import RIVALS, build_with_kiln, rival_command
from .timing import print_heading, print_row, race

ROUNDS = 5
RUNS_IN_ROUND = 40


def time_briefly(commands: dict[str, Command], folder: Path) -> dict[str, float]:
    """Starting a process from Python takes as long as these run, so hyperfine times them."""
    report, lines = folder / "times.json", [shlex.join(map(str, command)) for command in commands.values()]
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(ROUNDS):
        must_succeed(["hyperfine", "-N", "--warmup=3", f"--runs={RUNS_IN_ROUND}", "--export-json", report, *lines], 600)
        for name, result in zip(commands, json.loads(report.read_text())["results"], strict=True):
            times[name] += result["times"]
    return {name: sorted(each)[len(each) // 2] for name, each in times.items()}


def run_start_up() -> int:
    source = PROGRAMS / "core/hello.cs"
    dll = compile_program(source)
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        commands: dict[str, Command] = {rival: rival_command(rival, source) for rival in RIVALS}
        commands["kiln run"] = [KILN, "run", dll]
        variants: list[list[str]] = [[], ["--trim", "full"]]
        for flags in variants:
            executable = build_with_kiln(dll, flags, Path(tempfile.mkdtemp(dir=scratch)))
            commands[" ".join(["kiln build", *flags])] = [executable]
        costs, seconds = race(commands, ROUNDS), time_briefly(commands, Path(scratch))
        print_heading(["Hello world", "Time, ms", "Peak memory, MB", "Size, MB"])
        for name, command in commands.items():
            size = f"{Path(command[0]).stat().st_size / 1e6:.2f}" if len(command) == 1 else ""
            print_row([name, f"{seconds[name] * 1e3:.2f}", f"{costs[name].megabytes:.1f}", size])
    return 0
