"""Runs batches of cases in each mode, and shrinks a case that differs from `dotnet`."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from ..dotnet import compile_program
from ..programs import BUILD_SECONDS, record_profile
from ..runner import Test
from ..shell import BUILD, KILN, Command, Failure, execute, must_succeed
from .cases import Language, Statement
from .csharp import CSHARP
from .il import IL

LANGUAGES = {"csharp": CSHARP, "il": IL}
MODES = ["run", "-O0", "-O2", "profiled"]
# The JIT's optimiser has faults of its own, such as losing a byte beside an initblk, so either answer is right.
JIT_SETTINGS: list[dict[str, str]] = [{}, {"DOTNET_JITMinOpts": "1"}]
BATCH_SIZE = 250
FOLDER = BUILD / "differential"


def kiln_command(dll: Path, mode: str, scratch: Path) -> Command:
    if mode == "run":
        return [KILN, "run", dll, "--"]
    options: Command = [mode]
    if mode == "profiled":
        options = ["--aot", "profiled", "--profile", record_profile(dll, ["0"], scratch)]
    outcome = must_succeed([KILN, "build", dll, "-o", scratch / "cases", *options], BUILD_SECONDS)
    if "warning" in outcome.text:
        raise Failure(f"{mode}: {outcome.text}")
    return [scratch / "cases"]


def answers(command: Command, count: int, variables: Mapping[str, str] | None = None) -> list[str]:
    """A case that kills the process has the exit status for its answer, and the run goes on from the next."""
    lines: list[str] = []
    while len(lines) < count:
        outcome = execute([*command, str(len(lines))], BUILD_SECONDS, variables)
        lines += outcome.stdout.decode().splitlines()
        if len(lines) < count:
            lines.append(f"status {outcome.status}")
    return lines


def differing(language: Language, cases: Sequence[Statement], modes: Sequence[str]) -> dict[str, list[int]]:
    """By mode, the indexes of the cases."""
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        source = Path(scratch) / f"cases{language.suffix}"
        source.write_text(language.program(cases))
        dll = compile_program(source)
        actual = {mode: answers(kiln_command(dll, mode, Path(scratch)), len(cases)) for mode in modes}
        indexes = {mode: list(range(len(cases))) for mode in modes}
        for variables in JIT_SETTINGS:
            if any(indexes.values()):
                expected = answers(["dotnet", dll], len(cases), variables)
                indexes = {mode: [i for i in indexes[mode] if actual[mode][i] != expected[i]] for mode in modes}
        shutil.rmtree(dll.parents[1])
    return indexes


def shrink(language: Language, case: Statement, mode: str) -> Statement:
    """Each round tries all the ways to leave a statement out, in one program."""
    while smaller := list(case.smaller()):
        failing = [smaller[index] for index in differing(language, smaller, [mode])[mode]]
        if not failing:
            break
        case = min(failing, key=lambda each: len(each.text()))
    return case


def compare(name: str, seeds: range, modes: Sequence[str]) -> None:
    language = LANGUAGES[name]
    FOLDER.mkdir(parents=True, exist_ok=True)
    cases = [language.generate(seed) for seed in seeds]
    failures = {mode: indexes for mode, indexes in differing(language, cases, modes).items() if indexes}
    if not failures:
        return
    mode, indexes = next(iter(failures.items()))
    small = FOLDER / f"{name}_{seeds[indexes[0]]}{language.suffix}"
    small.write_text(language.program([shrink(language, cases[indexes[0]], mode)]))
    report = "; ".join(f"{mode}: seeds {[seeds[i] for i in indexes]}" for mode, indexes in failures.items())
    raise Failure(f"{report}\nthe first, shrunk, is {small}")


def differential_tests(seeds: range, names: Sequence[str] = (), modes: Sequence[str] = ()) -> list[Test]:
    batches = [seeds[start : start + BATCH_SIZE] for start in range(0, len(seeds), BATCH_SIZE)]
    return [
        Test(f"differential/{name} {batch[0]}-{batch[-1]}", partial(compare, name, batch, modes or MODES))
        for batch in batches
        for name in names or LANGUAGES
    ]
