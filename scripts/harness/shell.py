"""Paths of the project, and running other programs."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
KILN = BUILD / "bin/kiln"
# Where scripts/setup puts what the system has no package for.
TOOLS = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "kiln"
JOBS = len(os.sched_getaffinity(0))

Command = Sequence[str | Path]


class Failure(Exception):
    """A test or step that failed, with the reason for a person to read."""


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return (self.stdout + self.stderr).decode(errors="replace").strip()


def shell_status(return_code: int) -> int:
    """The exit status as a shell reports it: death by SIGABRT is 134."""
    return 128 - return_code if return_code < 0 else return_code


def execute(command: Command, seconds: int, variables: Mapping[str, str] | None = None) -> Outcome:
    """Runs a program with no input. One that overruns is killed, with all that it started."""
    name = Path(command[0]).name
    try:
        process = subprocess.Popen(
            command,
            cwd=ROOT,
            env={**os.environ, **(variables or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        raise Failure(f"cannot run {name}: {error.strerror}") from None
    with process:
        try:
            stdout, stderr = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"{name} gave no answer in {seconds} s") from None
    return Outcome(shell_status(process.returncode), stdout, stderr)


def must_succeed(command: Command, seconds: int, variables: Mapping[str, str] | None = None) -> Outcome:
    outcome = execute(command, seconds, variables)
    if outcome.status != 0:
        raise Failure(f"{Path(command[0]).name} exited with {outcome.status}\n{outcome.text}")
    return outcome
