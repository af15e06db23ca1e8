"""The time and peak memory of the programs in bench/."""

import os
import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..dotnet import compile_program
from ..programs import find_sources, record_profile, require_same
from ..runner import Test
from ..shell import KILN, ROOT, Command, Failure, execute
from .chart import write_chart
from .entrants import build_with_kiln, rival_command
from .timing import Cost, print_heading, print_row, race

SLIGHT_SCALE = "0.002"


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
    """A rival that cannot run the program is left out."""
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        commands = {rival: rival_command(rival, source) for rival in contest.rivals}
        commands = {
            name: command for name, command in commands.items() if execute([*command, SLIGHT_SCALE], 600).status == 0
        }
        commands["kiln"] = kiln_command(source, contest, Path(scratch))
        arguments = [contest.scale] if contest.scale else []
        return race({name: [*command, *arguments] for name, command in commands.items()}, contest.runs)


def ratios_of(costs: dict[str, Cost], rivals: Sequence[str]) -> list[float | None]:
    own, theirs = costs["kiln"], [costs.get(rival) for rival in rivals]
    times = [own.seconds / cost.seconds if cost else None for cost in theirs]
    return times + [own.megabytes / cost.megabytes if cost else None for cost in theirs]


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
        print_row([f"`{source.stem}`", *own, *(f"{ratio:.2f}" if ratio else "fails" for ratio in table[source.stem])])
    if len(table) < len(sources):
        return 1
    columns = [[ratio for ratio in column if ratio] for column in zip(*table.values(), strict=True)]
    means = [statistics.geometric_mean(column) if column else None for column in columns]
    print_row(["Geometric mean", "", "", *(f"**{mean:.2f}**" if mean else "" for mean in means)])
    if chart:
        rows = {**table, "geometric mean": means}
        write_chart(chart, rivals, {name: ratios[: len(rivals)] for name, ratios in rows.items()})
    return 0


def check_answer(source: Path, mode: str) -> None:
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        own = kiln_command(source, Contest([], mode, None, None, 1), Path(scratch))
        expected, actual = (
            execute([*command, SLIGHT_SCALE], 600) for command in (rival_command("dotnet", source), own)
        )
    require_same(expected, actual)


def benchmark_tests(is_long: bool) -> list[Test]:
    """Nothing is timed."""
    return [
        Test(f"bench/{source.name} ({mode})", partial(check_answer, source, mode))
        for mode in (["run", "full"] if is_long else ["run"])
        for source in sorted(ROOT.glob("bench/*.cs"))
    ]
