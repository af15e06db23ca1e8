"""Runs the fuzzers of tests/fuzz, and the unit tests, under ASan and UBSan."""

import re
import shutil
import threading
import zipfile
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from .dotnet import compile_program
from .programs import PROGRAMS, record_profile
from .runner import Test
from .shell import BUILD, KILN, ROOT, Failure, execute, must_succeed
from .suites import TEST_SECONDS, unit_tests

SANITIZED = BUILD / "sanitized"
WORK = BUILD / "fuzz"
FIXTURES = ROOT / "tests/fixtures"
SOURCES = [
    *(PROGRAMS / f"core/{name}.cs" for name in ("generics", "exceptions", "interfaces", "structs_layout", "spans")),
    *(FIXTURES / name for name in ("metadata/shapes.cs", "metadata/separate_pdb.cs", "types/broken.il")),
    *sorted(PROGRAMS.glob("il/*.il")),
]
# How many inputs each gets in the quick run, its seeds included.
QUICK_RUNS = {"metadata": 200, "assembly": 100, "signature": 5000, "il": 2000, "pdb": 2000, "profile": 500}
# These translate the whole framework, which takes minutes under the sanitizers.
SLOW_UNIT_TESTS = re.compile("framework_test")
PREPARATION = threading.Lock()


@cache
def programs() -> Path:
    """The folder that the fuzzers' tokens and names refer to."""
    folder = WORK / "programs"
    shutil.rmtree(folder, ignore_errors=True)
    for source in SOURCES:
        shutil.copytree(compile_program(source).parent, folder, dirs_exist_ok=True)
    return folder


def add_profiles(corpus: Path) -> None:
    shutil.copy(FIXTURES / "profile/version_1.kprof", corpus)
    record_profile(programs() / "generics.dll", [], WORK)
    for profile in FIXTURES / "profile/version_1.kprof", WORK / "generics.kprof":
        for suffix in ".kprof", ".aotprofile", ".mibc":
            must_succeed([KILN, "profile", "convert", "-o", corpus / f"{profile.stem}{suffix}", profile], 60)
        with zipfile.ZipFile(corpus / f"{profile.stem}.mibc") as archive:
            archive.extractall(corpus)


def add_seeds(name: str, corpus: Path) -> None:
    """The fuzzers that are not named here take their own from the programs."""
    if name == "profile":
        add_profiles(corpus)
    pattern = {"metadata": "*.dll", "assembly": "*.dll", "pdb": "*.pdb"}.get(name)
    for file in programs().glob(pattern) if pattern else ():
        shutil.copy(file, corpus)


def run_fuzzer(name: str, corpus: Path, arguments: Sequence[str | Path], seconds: int) -> str:
    """Returns its last line of figures."""
    corpus.mkdir(parents=True, exist_ok=True)
    with PREPARATION:
        add_seeds(name, corpus)
        variables = {"KILN_FUZZ_PROGRAM": str(programs() / "generics.dll"), "KILN_FUZZ_CORPUS": str(corpus)}
    # Looking for leaks once, at the end, is many times quicker.
    flags = ["-detect_leaks=0", "-timeout=100", "-rss_limit_mb=4096", f"-artifact_prefix={WORK}/{name}-"]
    outcome = execute([SANITIZED / f"tests/fuzz/{name}_fuzz", *flags, *arguments], seconds + TEST_SECONDS, variables)
    lines = outcome.text.splitlines()
    if outcome.status != 0:
        report = [line for line in lines if not re.match(r"#\d+\s|INFO:|\s+NEW_FUNC|0x", line)]
        raise Failure("\n".join([*(line for line in report if "Test unit written" in line), *report]))
    return next((line for line in reversed(lines) if "DONE" in line), "")


def run_quickly(name: str) -> None:
    corpus = WORK / "quick" / name
    shutil.rmtree(corpus, ignore_errors=True)
    run_fuzzer(name, corpus, ["-seed=1", f"-runs={QUICK_RUNS[name]}", corpus], 0)


def fuzz_tests(names: Sequence[str], seconds: int, inputs: Sequence[Path]) -> list[Test]:
    """Each fuzzer goes on from the inputs that it found before, or else only tries `inputs`."""

    def run(name: str) -> None:
        corpus = WORK / "corpus" / name
        arguments: list[str | Path] = [f"-max_total_time={seconds}", "-entropic_scale_per_exec_time=1", corpus]
        print(name, run_fuzzer(name, corpus, [path.resolve() for path in inputs] or arguments, seconds), flush=True)

    for name in names:
        if name not in QUICK_RUNS:
            raise Failure(f"there is no fuzzer '{name}'; choose from {', '.join(QUICK_RUNS)}")
    return [Test(f"fuzz {name}", partial(run, name)) for name in names or QUICK_RUNS]


def sanitized_tests(is_long: bool) -> list[Test]:
    # The tests keep what they load until they end.
    units = unit_tests(SANITIZED, {"ASAN_OPTIONS": "detect_leaks=0"})
    units = [test for test in units if is_long or not SLOW_UNIT_TESTS.search(test.name)]
    return [*units, *(Test(f"fuzz {name}", partial(run_quickly, name)) for name in QUICK_RUNS)]
