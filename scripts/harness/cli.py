"""What the tests in tests/cli share."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from .dotnet import compile_program
from .programs import BUILD_SECONDS
from .shell import KILN, ROOT, Outcome, execute


def kiln(*arguments: str | Path, variables: Mapping[str, str] | None = None) -> Outcome:
    return execute([KILN, *arguments], BUILD_SECONDS, variables)


def copy_fixture(source: str, folder: Path) -> Path:
    """Compiles a file of tests/fixtures, and copies the result into `folder`. Returns the .dll there."""
    dll = compile_program(ROOT / "tests/fixtures" / source)
    shutil.copytree(dll.parent, folder, dirs_exist_ok=True)
    return folder / dll.name


def assert_prints(outcome: Outcome, stdout: str, status: int = 0) -> None:
    assert (outcome.status, outcome.stdout.decode(), outcome.stderr) == (status, stdout, b""), outcome


def assert_refuses(outcome: Outcome, status: int, *phrases: str) -> None:
    """A refusal is one line on standard error, and nothing else."""
    message = outcome.stderr.decode()
    assert (outcome.status, outcome.stdout, message.count("\n")) == (status, b"", 1), outcome
    assert all(phrase in message for phrase in phrases), f"expected {phrases} in {message!r}"
