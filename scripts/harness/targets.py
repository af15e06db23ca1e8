"""Builds the runtime of each target, and runs programs on those that can run here. A target is one row of TARGETS."""

import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from . import macos, windows
from .dotnet import BASE_FRAMEWORK, compile_program, framework_directory, option, write_generated
from .programs import BUILD_SECONDS, PROGRAMS, RUN_SECONDS, STRESS, find_sources, require_same, run_program
from .runner import Test
from .shell import BUILD, KILN, ROOT, Command, Failure, Outcome, execute, must_succeed
from .signatures import LIBRARY, generate

ESSENTIALS = PROGRAMS / "targets/essentials.cs"
LONG_GROUPS = ["core/", "il/", "dynamic/", "runtime/"]
WITHOUT_ICU = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]


@dataclass(frozen=True)
class Target:
    rid: str
    runner: Command | None  # what comes before an executable's path; None when nothing here can run one
    variables: Mapping[str, str] = field(default_factory=dict)
    inspect: Callable[[Path], None] | None = None  # checks an executable that cannot be run
    c_flags: Sequence[str] = ()  # make clang build a shared library, with which the C convention is then checked
    library_name: str = f"lib{LIBRARY}.so"
    further_groups: Sequence[str] = ()  # of tests/programs, for --long
    suffix: str = ""
    line_end: bytes = b"\n"
    prepare: Callable[[], None] = lambda: None  # comes before each run
    abort_statuses: Sequence[int] = ()  # what it has in place of Unix's SIGABRT


TARGETS = [
    Target("linux-x64", []),
    Target("linux-arm64", QEMU, WITHOUT_ICU, c_flags=["--target=aarch64-linux-gnu", "-fPIC", "-fsigned-char"]),
    Target("linux-musl-x64", [], WITHOUT_ICU),
    Target(
        "win-x64",
        [windows.WINE],
        {**WITHOUT_ICU, **windows.VARIABLES},
        c_flags=windows.LIBRARY_FLAGS,
        library_name=f"{LIBRARY}.dll",
        further_groups=["library/"],
        suffix=".exe",
        line_end=b"\r\n",
        prepare=windows.start_wine,
        abort_statuses=windows.ABORT_STATUSES,
    ),
    Target("win-arm64", None, inspect=windows.inspect_arm64, suffix=".exe"),
    Target("osx-arm64", None, inspect=macos.inspect_arm64),
]

make_locks = {target.rid: threading.Lock() for target in TARGETS}


@cache
def make_once(rid: str) -> None:
    must_succeed(["make", "-s", rid], BUILD_SECONDS)


def make_runtime(rid: str) -> None:
    with make_locks[rid]:
        make_once(rid)


def build(target: Target, dll: Path, folder: Path, *options: str) -> Path:
    make_runtime(target.rid)
    output = folder / f"{dll.stem}{target.suffix}"
    must_succeed([KILN, "build", dll, "-r", target.rid, "-o", output, *options], BUILD_SECONDS)
    return output


def run(target: Target, executable: Path, source: Path, variables: Mapping[str, str] | None = None) -> Outcome:
    assert target.runner is not None
    target.prepare()
    outcome = run_program([*target.runner, executable], source, {**target.variables, **(variables or {})})
    status = 128 + signal.SIGABRT if outcome.status in target.abort_statuses and outcome.stderr else outcome.status
    return Outcome(status, outcome.stdout.replace(target.line_end, b"\n"), outcome.stderr)


def right_answer(target: Target, source: Path, dll: Path) -> Outcome:
    """Where it depends on the target, a file has what Microsoft's runtime for that one prints, and then its status."""
    if target.rid not in option(source, "differs"):
        return run_program(["dotnet", dll], source, target.variables)
    output, _, status = source.with_suffix(f".{target.rid}.txt").read_bytes().rpartition(b"status ")
    return Outcome(int(status), output, b"")


def compare(target: Target, source: Path, mode: str, is_stressed: bool) -> None:
    dll = compile_program(source)
    expected = right_answer(target, source, dll)
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        executable = build(target, dll, Path(scratch), "--aot", mode)
        require_same(expected, run(target, executable, source))
        if is_stressed:
            require_same(expected, run(target, executable, source, STRESS))


def link_only(target: Target) -> None:
    assert target.inspect
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        target.inspect(build(target, compile_program(ESSENTIALS), Path(scratch), "-O0"))


def check_c_convention(target: Target, mode: str, count: int) -> None:
    sources = generate(1, count)
    source = write_generated(f"signatures_{target.rid}_{mode}.cs".replace("-", "_"), sources.csharp)
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        folder = Path(scratch)
        (folder / "library.c").write_text(sources.c)
        command: Command = ["clang-19", *target.c_flags, "-fuse-ld=lld", "-shared", "-O1", "-w", folder / "library.c"]
        must_succeed([*command, "-o", folder / target.library_name], BUILD_SECONDS)
        executable = build(target, compile_program(source), folder, "--aot", mode, "-O0")
        require_same(Outcome(0, sources.output.encode(), b""), run(target, executable, source))


@cache
def arm64_dotnet() -> Path:
    """Microsoft's own runtime for arm64, laid out from the pack that a build has restored. The pack has no launcher."""
    version, root = framework_directory().name, BUILD / "dotnet-arm64"
    packages = Path(os.environ.get("NUGET_PACKAGES") or Path.home() / ".nuget/packages")
    pack = packages / f"{BASE_FRAMEWORK.lower()}.runtime.linux-arm64" / version / "runtimes/linux-arm64"
    shutil.rmtree(root, ignore_errors=True)
    for part in ("native", "lib/net10.0"):
        shutil.copytree(pack / part, root / "shared" / BASE_FRAMEWORK / version, dirs_exist_ok=True)
    host = root / "host/fxr" / version
    host.mkdir(parents=True)
    shutil.copy(pack / "native/libhostfxr.so", host)
    compiler: Command = ["clang-19", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-L", host, "-lhostfxr"]
    launcher = ROOT / "tests/fixtures/targets/dotnet.c"
    must_succeed([*compiler, launcher, "-Xlinker", f"-rpath=$ORIGIN/host/fxr/{version}", "-o", root / "dotnet"], 60)
    return root / "dotnet"


def check_arm64_vectors(target: Target, stride: int) -> None:
    generator = compile_program(ROOT / "tests/generators/vector_methods.cs")
    text = must_succeed(["dotnet", generator, str(stride), "arm64"], RUN_SECONDS).stdout.decode()
    source = write_generated(f"arm64_vector_methods_{stride}.cs", text)
    dll, outcomes = compile_program(source), []
    for mode in ("none", "full"):
        with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
            executable = build(target, dll, Path(scratch), "--aot", mode, "--cpu", "armv8.1-a")
            outcomes.append(run(target, executable, source))
    # qemu does not notice code that is written through a second mapping.
    variables = {**WITHOUT_ICU, "DOTNET_EnableWriteXorExecute": "0"}
    expected = execute([*QEMU, arm64_dotnet(), dll], BUILD_SECONDS, variables)
    if expected.status:
        raise Failure(f"dotnet for arm64 exited with {expected.status}\n{expected.stderr.decode()}")
    for outcome in outcomes:
        require_same(expected, outcome)


def check_rows() -> None:
    lacking = {path.stem for path in ROOT.glob("targets/*.mk")} - {target.rid for target in TARGETS}
    if lacking:
        raise Failure(f"{Path(__file__).name} has no row for {', '.join(sorted(lacking))}")


def long_tests(target: Target) -> list[Test]:
    return [
        Test(
            f"{target.rid}: {source.parent.name}/{source.name} ({mode})",
            partial(compare, target, source, mode, mode == "full" and source.parent.name == "core"),
        )
        for source in find_sources(PROGRAMS, [*LONG_GROUPS, *target.further_groups])
        if target.rid not in option(source, "except")
        for mode in ("none", "full")
    ]


def tests_of(target: Target, is_long: bool) -> list[Test]:
    if target.runner is None:
        return [Test(f"{target.rid}: links (not run)", partial(link_only, target))]
    tests = []
    for mode in ("none", "full"):
        tests.append(Test(f"{target.rid}: essentials ({mode})", partial(compare, target, ESSENTIALS, mode, True)))
        if target.c_flags:
            check = partial(check_c_convention, target, mode, 120 if is_long else 40)
            tests.append(Test(f"{target.rid}: C convention ({mode})", check))
    if target.rid == "linux-arm64":
        tests.append(Test(f"{target.rid}: vector methods", partial(check_arm64_vectors, target, 1 if is_long else 13)))
    if target.rid == "win-x64":
        for mode in ("none", "full") if is_long else ("none",):
            check = partial(windows.check_system, partial(build, target), ["--aot", mode])
            tests.append(Test(f"{target.rid}: the system ({mode})", check))
        tests.append(Test(f"{target.rid}: resources", partial(windows.check_resources, partial(build, target))))
    return tests + (long_tests(target) if is_long and target.rid != "linux-x64" else [])


def target_tests(is_long: bool) -> list[Test]:
    tests = [Test("every target has a row", check_rows)]
    tests += [Test(f"{target.rid}: runtime", partial(make_runtime, target.rid)) for target in TARGETS]
    return tests + [test for target in TARGETS for test in tests_of(target, is_long)]
