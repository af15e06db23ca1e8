"""The server of bench/web under wrk, built with a profile of itself under the same load."""

import statistics
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path

from ..dotnet import compile_program
from ..shell import KILN, Command, Failure
from ..soak import PATIENCE_SECONDS, PROBE, WEB, apply_load, running_server
from .entrants import build_with_kiln
from .timing import print_heading, print_row

RECORDING_SECONDS = 10
# The JIT needs most of this to reach its last tier.
WARMING_SECONDS = 20
LOAD_SECONDS = 10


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


def serve(command: Command, folder: Path) -> Service:
    start = time.perf_counter()
    with running_server(command, folder) as server:
        server.read(PROBE)
        first_response = time.perf_counter() - start
        apply_load(server, WARMING_SECONDS)
        load = apply_load(server, LOAD_SECONDS)
        if any(load.errors.values()):
            raise Failure(f"wrk counted errors: {load.errors}")
        return Service(load.per_second, first_response * 1e3, server.resident_megabytes())


def run_web(runs: int) -> int:
    dll = compile_program(WEB / "server.cs")
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        folder = Path(scratch)
        executable = build_with_kiln(dll, ["--profile", record(dll, folder)], folder)
        turns = [(serve(["dotnet", dll], folder), serve([executable], folder)) for _ in range(runs)]
    print_heading(["Measure", "dotnet", "kiln", "Ratio"])
    for index, title in enumerate(["Requests a second", "Time to first response, ms", "Resident memory, MB"]):
        dotnet, kiln = (statistics.median(astuple(turn[side])[index] for turn in turns) for side in (0, 1))
        print_row([title, f"{dotnet:.0f}", f"{kiln:.0f}", f"{kiln / dotnet:.2f}"])
    return 0
