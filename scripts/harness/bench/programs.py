"""The time and peak memory of the programs in bench/."""

import os
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..dotnet import compile_program
from ..programs import find_sources, record_profile
from ..shell import KILN, ROOT, Command, Failure
from .chart import write_chart
from .entrants import build_with_kiln, rival_command
from .timing import Cost, print_heading, print_row, race


@dataclass(frozen=True)
class Contest:
    rivals: Sequence[str]
    mode: str  # a value of `kiln build --aot`, or `run`
    scale: str | None
    profile_scale: str | None  # of the run that is recorded, if any
    runs: int


def kiln_command(source: Path, contest: Contest, folder: Path) -> Command:
    dll = compile_program(source)
    if contest.mode == "run":
        return [KILN, "run", dll, "--"]
    flags: list[str | Path] = ["--aot", contest.mode]
    if contest.profile_scale:
        flags += ["--profile", record_profile(dll, [contest.profile_scale], folder)]
    return [build_with_kiln(dll, flags, folder)]


def race_program(source: Path, contest: Contest) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        commands = {rival: rival_command(rival, source) for rival in contest.rivals}
        commands["kiln"] = kiln_command(source, contest, Path(scratch))
        arguments = [contest.scale] if contest.scale else []
        return race({name: [*command, *arguments] for name, command in commands.items()}, contest.runs)


def ratios_of(costs: dict[str, Cost], rivals: Sequence[str]) -> list[float]:
    times = [costs["kiln"].seconds / costs[rival].seconds for rival in rivals]
    return times + [costs["kiln"].megabytes / costs[rival].megabytes for rival in rivals]


def run_programs(names: Sequence[str], contest: Contest, chart: Path | None) -> int:
    folder, rivals = ROOT / "bench", contest.rivals
    sources = find_sources(folder, names) if names else sorted(folder.glob("*.cs"))
    cores = len(os.sched_getaffinity(0))
    print(f"Medians of {contest.runs} runs on {cores} cores. A ratio is kiln's figure over the rival's.\n")
    print_heading(["Program", "kiln, s", "kiln, MB", *(f"{what} / {r}" for what in ("Time", "Memory") for r in rivals)])
    table = {}
    for source in sources:
        try:
            costs = race_program(source, contest)
        except Failure as failure:
            print(f"{source.stem} FAILED: {failure}", flush=True)
            continue
        table[source.stem] = ratios_of(costs, rivals)
        own = [f"{costs['kiln'].seconds:.2f}", f"{costs['kiln'].megabytes:.0f}"]
        print_row([f"`{source.stem}`", *own, *(f"{ratio:.2f}" for ratio in table[source.stem])])
    if len(table) < len(sources):
        return 1
    means = [statistics.geometric_mean(column) for column in zip(*table.values(), strict=True)]
    print_row(["Geometric mean", "", "", *(f"**{mean:.2f}**" for mean in means)])
    if chart:
        rows = {**table, "geometric mean": means}
        write_chart(chart, rivals, {name: ratios[: len(rivals)] for name, ratios in rows.items()})
    return 0
