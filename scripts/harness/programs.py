"""Runs programs with `dotnet` and with kiln, and compares standard output and exit status."""

import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import zip_longest
from pathlib import Path

from .dotnet import compile_program, dotnet_command, option, write_generated
from .runner import Test
from .shell import KILN, ROOT, Command, Failure, Outcome, execute, must_succeed

PROGRAMS = ROOT / "tests/programs"
# `run` is `kiln run`; the others are values of `kiln build --aot`, or among PROFILE_MODES.
TRIMMED = "+trim"
USUAL_MODES = ["run", "none", "full", "random:1"]
# Each gives `--aot` and the profile: the program's own, another program's, or none.
PROFILE_MODES = {
    "profiled": ("profiled", "own"),
    "guided": ("full", "own"),
    "foreign": ("profiled", "other"),
    "default": ("profiled", None),
}
OTHER_PROGRAMS = [PROGRAMS / "core/collections_linq.cs", PROGRAMS / "core/strings.cs"]
RUN_SECONDS = 120
BUILD_SECONDS = 1200
STRESS = {"KILN_GC_STRESS": "200"}
STRESS_SECONDS = 900
USES_THREADS = re.compile(r"\b(Thread|ThreadPool|Task|Parallel|Timer|async)\b")


@dataclass(frozen=True)
class Rigour:
    """The runs that follow a program's first, with the same executable."""

    runs: int = 1  # in all, of a program that uses threads
    stressed_groups: tuple[str, ...] | None = ()  # folders whose programs run under stress; None for all

    def stresses(self, source: Path) -> bool:
        wish = option(source, "stress")
        is_chosen = self.stressed_groups is None or source.parent.name in self.stressed_groups
        return "always" in wish or (is_chosen and "never" not in wish)


def uses_threads(source: Path) -> bool:
    return USES_THREADS.search(source.read_text("utf-8-sig")) is not None


def find_sources(folder: Path, filters: Sequence[str]) -> list[Path]:
    """A filter is the path of a file or folder anywhere, or part of a path under `folder`."""

    def under(path: Path) -> list[Path]:
        return [file for file in (path, *sorted(path.rglob("*"))) if file.suffix in (".cs", ".fs", ".il")]

    if not filters:
        return under(folder)
    sources: list[Path] = []
    for text in filters:
        is_path = Path(text).is_file() or ("/" in text and Path(text).is_dir())
        matches = [source for source in under(folder) if text in str(source.relative_to(folder))]
        found = under(Path(text).resolve()) if is_path else matches
        if not found:
            raise Failure(f"no program matches '{text}'")
        sources += found
    return list(dict.fromkeys(sources))


def run_program(command: Command, source: Path, stress: Mapping[str, str] | None = None) -> Outcome:
    variables = {**(stress or {}), **dict(setting.split("=", 1) for setting in option(source, "env"))}
    return execute([*command, *option(source, "args")], STRESS_SECONDS if stress else RUN_SECONDS, variables)


@cache
def reference(source: Path) -> tuple[Path, Outcome]:
    dll = compile_program(source)
    expected = run_program(["dotnet", dll] if option(source, "installed") else dotnet_command(dll), source)
    if not expected.stdout:
        raise Failure(f"dotnet printed nothing, and exited with {expected.status}\n{expected.text}")
    return dll, expected


def record_profile(dll: Path, arguments: Command, folder: Path) -> Path:
    """The program may well fail, and still leaves a profile."""
    profile = folder / f"{dll.stem}.kprof"
    profile.unlink(missing_ok=True)
    outcome = execute([KILN, "profile", "record", "-o", profile, dll, "--", *arguments], BUILD_SECONDS)
    if not profile.exists():
        raise Failure(f"no profile was recorded; the exit status was {outcome.status}\n{outcome.text}")
    return profile


def mode_options(dll: Path, mode: str, scratch: Path, training: Sequence[str]) -> Command:
    aot, profile = PROFILE_MODES.get(mode, (mode, None))
    if profile == "other":
        dll, training = compile_program(next(other for other in OTHER_PROGRAMS if other.stem != dll.stem)), []
    return ["--aot", aot, "--profile", record_profile(dll, training, scratch)] if profile else ["--aot", aot]


def build_executable(dll: Path, mode: str, scratch: Path, training: Sequence[str] = ()) -> Path:
    """Builds from a copy and deletes it, so that the executable cannot lean on its input.

    `training` has the arguments with which a mode that needs a profile records it.
    """
    inputs = Path(shutil.copytree(dll.parent, scratch / "input"))
    output = scratch / dll.stem
    trimming = ["--trim", "full"] if mode.endswith(TRIMMED) else []
    options = [*mode_options(dll, mode.removesuffix(TRIMMED), scratch, training), *trimming]
    must_succeed([KILN, "build", inputs / dll.name, "-o", output, *options], BUILD_SECONDS)
    shutil.rmtree(inputs)
    return output


def require_same(expected: Outcome, actual: Outcome) -> None:
    errors = actual.stderr.decode(errors="replace").strip()
    lines = zip_longest(expected.stdout.split(b"\n"), actual.stdout.split(b"\n"))
    for number, (want, got) in enumerate(lines, 1):
        if want != got:
            raise Failure(f"line {number}: expected {want!r}, got {got!r} (exit status {actual.status})\n{errors}")
    if expected.status != actual.status:
        raise Failure(f"exit status: expected {expected.status}, got {actual.status}\n{errors}")


def run_again(command: Command, source: Path, expected: Outcome, rigour: Rigour) -> None:
    count = rigour.runs if uses_threads(source) else 1
    trials: list[tuple[str, Mapping[str, str]]] = [(f"run {number} of {count}", {}) for number in range(2, count + 1)]
    if rigour.stresses(source):
        trials.append(("under stress", STRESS))
    for title, stress in trials:
        try:
            require_same(expected, run_program(command, source, stress))
        except Failure as failure:
            raise Failure(f"{title}: {failure}") from None


def compare(source: Path, mode: str, rigour: Rigour | None) -> None:
    dll, expected = reference(source)
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        command: Command = [KILN, "run", dll, "--"]
        if mode != "run":
            command = [build_executable(dll, mode, Path(scratch), option(source, "args"))]
        require_same(expected, run_program(command, source))
        if rigour:
            run_again(command, source, expected, rigour)


def program_tests(sources: Sequence[Path], modes: Mapping[str, Rigour | None]) -> list[Test]:
    return [
        Test(f"{source.parent.name}/{source.name} ({mode})", partial(compare, source, mode, rigour))
        for mode, rigour in modes.items()
        for source in sources
    ]


def compare_generated(generator: Path, stride: int, mode: str) -> None:
    text = must_succeed(["dotnet", compile_program(generator), str(stride)], RUN_SECONDS).stdout.decode()
    compare(write_generated(f"{generator.stem}_{stride}_{mode}.cs", text), mode, None)


def vector_tests(strides: dict[str, int]) -> list[Test]:
    """In each mode, takes every so many calls of the vector methods."""
    generator = ROOT / "tests/generators/vector_methods.cs"
    return [
        Test(f"one vector method in {stride} ({mode})", partial(compare_generated, generator, stride, mode))
        for mode, stride in strides.items()
    ]
