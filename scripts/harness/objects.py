"""Reading executables that cannot be run."""

from pathlib import Path

from .programs import BUILD_SECONDS
from .shell import Failure, must_succeed


def read_object(executable: Path, option: str) -> str:
    return must_succeed(["llvm-readobj-19", option, executable], BUILD_SECONDS).stdout.decode()


def require(holds: object, claim: str) -> None:
    if not holds:
        raise Failure(f"it is not so that {claim}")
