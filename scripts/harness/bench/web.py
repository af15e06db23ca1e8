"""The server of bench/web under wrk, built with a profile of itself under the same load."""

import statistics
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from pathlib import Path

from ..dotnet import compile_program
from ..shell import KILN, Command, Failure
from ..soak import PATIENCE_SECONDS, PROBE, WEB, Server, apply_load, running_server
from .entrants import build_with_kiln
from .timing import print_heading, print_row

RECORDING_SECONDS = 10
# The JIT needs most of this to reach its last tier.
WARMING_SECONDS = 20
TURN_SECONDS = 1
TURNS_IN_RUN = 6


@dataclass(frozen=True)
class Service:
    requests_per_second: float
    first_response_milliseconds: float
    megabytes: float


def record(dll: Path, folder: Path) -> Path:
    profile = folder / "server.kprof"
    with running_server([KILN, "profile", "record", "-o", profile, dll, "--"], folder) as server:
        server.read(PROBE)
        apply_load(server, RECORDING_SECONDS)
        server.process.terminate()
        server.process.wait(PATIENCE_SECONDS)
    return profile


def time_first_response(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    with running_server(command, folder) as server:
        server.read(PROBE)
        return (time.perf_counter() - start) * 1e3


def requests_per_second(server: Server) -> float:
    load = apply_load(server, TURN_SECONDS)
    if any(load.errors.values()):
        raise Failure(f"wrk counted errors: {load.errors}")
    return load.per_second


def race_servers(commands: Sequence[Command], folder: Path, runs: int) -> list[Service]:
    """All stay up and take short turns under load, so that a change in the machine's speed falls on each alike."""
    starts = [[time_first_response(command, folder) for command in commands] for _ in range(runs)]
    with ExitStack() as stack:
        servers = [stack.enter_context(running_server(c, Path(tempfile.mkdtemp(dir=folder)))) for c in commands]
        for server in servers:
            apply_load(server, WARMING_SECONDS)
        turns = [[requests_per_second(server) for server in servers] for _ in range(runs * TURNS_IN_RUN)]
        sizes = [server.resident_megabytes() for server in servers]
    rates = [statistics.mean(column) for column in zip(*turns, strict=True)]
    delays = [statistics.median(column) for column in zip(*starts, strict=True)]
    return list(map(Service, rates, delays, sizes))


def run_web(runs: int) -> int:
    dll = compile_program(WEB / "server.cs")
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        folder = Path(scratch)
        executable = build_with_kiln(dll, ["--profile", record(dll, folder)], folder)
        services = race_servers([["dotnet", dll], [executable]], folder, runs)
    print_heading(["Measure", "dotnet", "kiln", "Ratio"])
    for index, title in enumerate(["Requests a second", "Time to first response, ms", "Resident memory, MB"]):
        dotnet, kiln = (astuple(service)[index] for service in services)
        print_row([title, f"{dotnet:.0f}", f"{kiln:.0f}", f"{kiln / dotnet:.2f}"])
    return 0
