"""Loads the server of bench/web with wrk on loopback, watches its memory, and stops it with SIGTERM."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPResponse
from pathlib import Path

from .dotnet import compile_program
from .programs import build_executable
from .shell import KILN, ROOT, Command, Failure, must_succeed, shell_status

WEB = ROOT / "bench/web"
HOST = "127.0.0.1"
CONNECTIONS = 64
PATIENCE_SECONDS = 60
# Memory is reported for this many equal periods.
PERIODS = 10
SAMPLES_PER_PERIOD = 10
# The second half's peak over the first's. The heap breathes between full collections, so they are never quite equal.
MAX_GROWTH = 1.10
PROBE = "/products?category=music&take=40"


@dataclass(frozen=True)
class Load:
    """What requests.lua prints."""

    requests: int
    microseconds: int
    median: int
    p99: int
    worst: int
    errors: dict[str, int]

    @property
    def per_second(self) -> float:
        return self.requests / self.microseconds * 1e6


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self.process, self.log = process, log
        self.port = self.await_port()

    def await_port(self) -> int:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if found := re.search(r"Now listening on: \S+:(\d+)\n", self.log.read_text()):
                return int(found[1])
            self.require_alive()
            time.sleep(0.01)
        raise Failure(f"the server was not listening after {PATIENCE_SECONDS} s\n{self.log.read_text()}")

    def require_alive(self) -> None:
        if self.process.poll() is not None:
            status = shell_status(self.process.returncode)
            raise Failure(f"the server exited with {status}\n{self.log.read_text()[-4000:]}")

    def resident_megabytes(self) -> float:
        self.require_alive()
        found = re.search(r"^VmRSS:\s+(\d+) kB", Path(f"/proc/{self.process.pid}/status").read_text(), re.MULTILINE)
        return int(found[1]) / 1024 if found else 0

    @contextmanager
    def get(self, path: str) -> Iterator[HTTPResponse]:
        try:
            with closing(HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)) as connection:
                connection.request("GET", path)
                response = connection.getresponse()
                if response.status != 200:
                    raise Failure(f"GET {path} gave {response.status}")
                yield response
        except (OSError, HTTPException) as error:
            raise Failure(f"GET {path} failed: {error!r}") from None

    def read(self, path: str) -> bytes:
        with self.get(path) as response:
            return response.read()


@contextmanager
def running_server(command: Command, folder: Path) -> Iterator[Server]:
    """The server chooses a free port. It watches its content root for changes, so that is an empty folder."""
    log, content = folder / "server.log", Path(tempfile.mkdtemp(dir=folder))
    full: Command = [*command, "--urls", f"http://{HOST}:0", "--contentRoot", content]
    with log.open("wb") as file, subprocess.Popen(full, stdin=subprocess.DEVNULL, stdout=file, stderr=file) as process:
        try:
            yield Server(process, log)
        finally:
            process.kill()


def apply_load(server: Server, seconds: int) -> Load:
    flags = ["--threads=1", f"--connections={CONNECTIONS}", f"--duration={seconds}", f"--timeout={PATIENCE_SECONDS}"]
    command: Command = ["wrk", *flags, "--script", WEB / "requests.lua", f"http://{HOST}:{server.port}"]
    return Load(**json.loads(must_succeed(command, seconds + PATIENCE_SECONDS).stdout.splitlines()[-1]))


def watch_memory(server: Server, seconds: int) -> list[float]:
    """Prints and returns the peak of each period."""
    print(f"{'seconds':>8}{'least MB':>10}{'most MB':>10}", flush=True)
    peaks = []
    for period in range(1, PERIODS + 1):
        samples = []
        for _ in range(SAMPLES_PER_PERIOD):
            time.sleep(seconds / PERIODS / SAMPLES_PER_PERIOD)
            samples.append(server.resident_megabytes())
        print(f"{seconds * period / PERIODS:>8.0f}{min(samples):>10.1f}{max(samples):>10.1f}", flush=True)
        peaks.append(max(samples))
    return peaks


def load_faults(load: Load, peaks: Sequence[float]) -> list[str]:
    faults = [f"wrk counted {count} {kind} errors" for kind, count in load.errors.items() if count]
    if not load.requests:
        faults.append("no request was answered")
    early, late = max(peaks[: PERIODS // 2]), max(peaks[PERIODS // 2 :])
    if late > early * MAX_GROWTH:
        faults.append(f"resident memory grew from {early:.0f} MB in the first half to {late:.0f} MB in the second")
    return faults


def stop_faults(server: Server) -> list[str]:
    """A graceful stop finishes the response that is under way, stops the hosted services, and exits with 0."""
    whole = server.read("/products/feed")
    with server.get("/products/feed") as response:
        server.process.terminate()
        faults = [] if response.read() == whole else ["the response that was under way at SIGTERM is incomplete"]
    try:
        status = shell_status(server.process.wait(PATIENCE_SECONDS))
    except subprocess.TimeoutExpired:
        return [*faults, f"the server was still running {PATIENCE_SECONDS} s after SIGTERM"]
    if status != 0:
        faults.append(f"the server exited with {status} after SIGTERM")
    if "The dispatcher stopped" not in server.log.read_text():
        faults.append("the hosted service was not stopped")
    return faults


def log_faults(server: Server) -> list[str]:
    entries = re.findall(r"^(?:warn|fail|crit): .*\n.*", server.log.read_text(), re.MULTILINE)
    return [f"the server logged {len(entries)} warnings and errors, first {entries[0]}"] if entries else []


def server_command(mode: str, folder: Path) -> Command:
    dll = compile_program(WEB / "server.cs")
    if mode == "dotnet":
        return ["dotnet", dll]
    return [KILN, "run", dll, "--"] if mode == "run" else [build_executable(dll, mode, folder)]


def soak(server: Server, seconds: int) -> list[str]:
    answer = server.read(PROBE)
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(apply_load, server, seconds)
        peaks = watch_memory(server, seconds)
        load = loading.result()
    print(f"{load.requests} requests on {CONNECTIONS} connections, {load.per_second:.0f} a second")
    print(f"latency in ms: median {load.median / 1e3:.1f}, 99% {load.p99 / 1e3:.1f}, worst {load.worst / 1e3:.1f}")
    faults = load_faults(load, peaks)
    if server.read(PROBE) != answer:
        faults.append(f"the answer to {PROBE} changed")
    return faults + stop_faults(server) + log_faults(server)


def run_soak(mode: str, seconds: int) -> int:
    with tempfile.TemporaryDirectory(prefix="kiln-soak-") as scratch:
        folder = Path(scratch)
        with running_server(server_command(mode, folder), folder) as server:
            faults = soak(server, seconds)
    print("\n".join(f"FAIL {fault}" for fault in faults) or "No errors, level memory, and a graceful stop on SIGTERM.")
    return 1 if faults else 0
