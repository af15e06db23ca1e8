"""What real applications cost to build, and how long they then take."""

import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..applications import APPLICATIONS, CSC, csc_job, require_same_results, restore_ilspy
from ..dotnet import framework_directory
from ..programs import BUILD_SECONDS, record_profile
from ..shell import BUILD, KILN, Command, must_succeed
from .timing import measure, print_heading, print_row, race

Job = Callable[[Path], list[str]]
COLUMNS = ["Application", "Build, s", "Build, MB", "Size, MB", "dotnet, s", "kiln, s", "Time", "Memory"]
# Decompiled, this is real code of many thousand lines that needs no other assembly's internals.
LARGE_LIBRARY = "Mono.Cecil.dll"


def measure_application(title: str, dll: Path, flags: Command, job: Job, runs: int) -> None:
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        executable, results = Path(scratch) / dll.stem, Path(tempfile.mkdtemp(dir=scratch))
        build = measure([KILN, "build", dll, "-o", executable, "--no-cache", *flags])[1]
        require_same_results(dll, [executable], job)
        costs = race({"dotnet": ["dotnet", dll, *job(results)], "kiln": [executable, *job(results)]}, runs)
        size = executable.stat().st_size / 1e6
    dotnet, kiln = costs["dotnet"], costs["kiln"]
    figures = [dotnet.seconds, kiln.seconds, kiln.seconds / dotnet.seconds, kiln.megabytes / dotnet.megabytes]
    build_figures = [f"{value:.0f}" for value in (build.seconds, build.megabytes, size)]
    print_row([title, *build_figures, *(f"{value:.2f}" for value in figures)])


def run_applications(names: Sequence[str], runs: int) -> int:
    print_heading(COLUMNS)
    for application in APPLICATIONS:
        if not names or application.name in names:
            measure_application(f"`{application.name}`", application.locate(), [], application.job, runs)
    return 0


def large_source() -> Path:
    ilspy, source = restore_ilspy(), BUILD / "generated/large.cs"
    if not source.exists():
        flags: Command = ["--disable-updatecheck", "--referencepath", framework_directory()]
        text = must_succeed(["dotnet", ilspy, *flags, ilspy.parent / LARGE_LIBRARY], BUILD_SECONDS).stdout
        source.parent.mkdir(parents=True, exist_ok=True)
        # One of these attributes is for the compiler alone to write.
        source.write_bytes(re.sub(rb"(?m)^\[(assembly|module): .*", b"", text))
    return source


def library_job(source: Path, folder: Path) -> list[str]:
    return ["-target:library", *csc_job([source], folder)]


def run_compiler(runs: int) -> int:
    """The profile is of the small job, and so of another input."""
    source = large_source()
    lines = len(source.read_bytes().splitlines())
    print_heading(COLUMNS)
    with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
        flags: Command = ["--profile", record_profile(CSC.locate(), CSC.job(Path(scratch)), Path(scratch))]
        measure_application(f"`csc`, {lines} lines", CSC.locate(), flags, partial(library_job, source), runs)
    return 0
