"""A build of a few hundred methods, for tests that need many builds."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .cli import assert_prints, copy_fixture
from .programs import BUILD_SECONDS, record_profile
from .shell import KILN, Command, Outcome, execute


class SmallBuild:
    """Has a cache, a temporary folder and an output folder of its own, all under `folder`."""

    def __init__(self, folder: Path) -> None:
        self.dll = copy_fixture("cli/echo.cs", folder / "input")
        self.profile = record_profile(self.dll, ["word"], folder)
        self.cache, self.temporary, self.output = folder / "cache", folder / "temporary", folder / "output/echo"
        self.temporary.mkdir()
        self.variables = {"KILN_CACHE_DIR": str(self.cache), "TMPDIR": str(self.temporary)}

    def command(self, *options: str | Path) -> Command:
        chosen: Command = ["--aot", "profiled", "--profile", self.profile, "-O0"]
        return [KILN, "build", self.dll, *chosen, "-o", self.output, *options]

    def run(self, *options: str | Path, through: Command = (), **variables: str) -> Outcome:
        """Leaves out the line that says how much of the profile matched."""
        outcome = execute([*through, *self.command(*options)], BUILD_SECONDS, self.variables | variables)
        lines = [line for line in outcome.stderr.splitlines(keepends=True) if b"profile entries matched" not in line]
        return Outcome(outcome.status, outcome.stdout, b"".join(lines))

    def build(self, *options: str | Path, through: Command = (), **variables: str) -> bytes:
        """Returns the executable, from a build that must say nothing."""
        assert_prints(self.run(*options, through=through, **variables), "")
        return self.output.read_bytes()

    @contextlib.contextmanager
    def start(self, *options: str | Path, **variables: str) -> Iterator["subprocess.Popen[bytes]"]:
        """In a process group of its own, as a shell would start it."""
        command: Command = ["env", "--default-signal", *self.command(*options)]
        environment = {**os.environ, **self.variables, **variables}
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, start_new_session=True) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def entries(self) -> list[Path]:
        return sorted(self.cache.glob("*/" + "[0-9a-f]" * 32 + "*"))

    def litter(self) -> list[Path]:
        beside_output = [path for path in self.output.parent.iterdir() if path != self.output]
        return [*self.temporary.iterdir(), *self.cache.rglob("*.tmp"), *beside_output]

    def assert_works(self) -> None:
        assert_prints(execute([self.output, "word"], 60), "[word]\n", 1)
