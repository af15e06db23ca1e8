"""Wine, and the checks that only Windows' executables need."""

import atexit
import os
import re
import shutil
import struct
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from .dotnet import compile_program
from .objects import read_object, require
from .programs import BUILD_SECONDS, RUN_SECONDS, require_same, run_program
from .shell import BUILD, KILN, ROOT, Command, Failure, Outcome, execute, must_succeed

FIXTURES = ROOT / "tests/fixtures/targets"
WINE = Path("/usr/lib/wine/wine64")
# The locale decides Wine's code page. Its prefix needs no Mono and no browser, and a crash no debugger.
VARIABLES = {
    "WINEPREFIX": str(BUILD / "wine"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    "LC_ALL": "C.UTF-8",
}
LIBRARY_FLAGS = [
    *("--target=x86_64-w64-windows-gnu", "-nostdlib", "-nostdlibinc", "-isystem", "/usr/share/mingw-w64/include"),
    *("-include", str(FIXTURES / "windows_library.h"), str(BUILD / "obj-win-x64/src/platform/windows/ucrtbase.a")),
]

# Where Unix has SIGABRT, `dotnet` for Windows has a status for each cause. Wine passes on the low byte.
STATUS_OF_OVERFLOW, STATUS_OF_ACCESS, STATUS_OF_FAIL_FAST, STATUS_OF_EXCEPTION = 0xFD, 0x05, 0x23, 0x52
DEATHS = {
    "overflow": (STATUS_OF_OVERFLOW, "Stack overflow.", "Program.Recurse"),
    "thread-overflow": (STATUS_OF_OVERFLOW, "Stack overflow.", "Program.Recurse"),
    "access": (STATUS_OF_ACCESS, "AccessViolationException", "Program.Die"),
    "native-access": (STATUS_OF_ACCESS, "AccessViolationException", "Program.Die"),
    "fail-fast": (STATUS_OF_FAIL_FAST, "given up", "Program.Die"),
    "exception": (STATUS_OF_EXCEPTION, "Unhandled exception. System.FormatException", "Program.Die"),
}
ABORT_STATUSES = [status for status, _, _ in DEATHS.values()]

Builder = Callable[..., Path]  # from an input, a folder and options to the executable

start_lock = threading.Lock()


def run_detached(command: Command) -> None:
    """What it leaves running would keep a pipe open, so it is given none."""
    null, variables = subprocess.DEVNULL, {**os.environ, **VARIABLES}
    subprocess.run(command, env=variables, stdin=null, stdout=null, stderr=null, timeout=BUILD_SECONDS, check=False)


@cache
def start_once() -> None:
    if not WINE.exists():
        raise Failure(f"{WINE} is missing; run `scripts/setup test`")
    server = WINE.with_name("wineserver64")
    Path(VARIABLES["WINEPREFIX"]).mkdir(parents=True, exist_ok=True)
    atexit.register(run_detached, [server, "--kill"])
    run_detached([server, "--persistent"])
    run_detached([WINE, "wineboot"])


def start_wine() -> None:
    with start_lock:
        start_once()


def with_line_feeds(outcome: Outcome) -> Outcome:
    return Outcome(outcome.status, outcome.stdout.replace(b"\r\n", b"\n"), outcome.stderr)


def check_system(build: Builder, options: Sequence[str]) -> None:
    start_wine()
    source = FIXTURES / "windows.cs"
    with tempfile.TemporaryDirectory(prefix="kiln test é☃ ") as scratch:
        executable = build(compile_program(source), Path(scratch), *options)
        expected = Outcome(0, source.with_suffix(".txt").read_bytes(), b"")
        require_same(expected, with_line_feeds(run_program([WINE, executable], source, VARIABLES)))
        for way, (status, *phrases) in DEATHS.items():
            outcome = execute([WINE, executable, way], RUN_SECONDS, VARIABLES)
            if outcome.status != status or not all(phrase in outcome.text for phrase in phrases):
                raise Failure(f"{way}: expected {status} and {phrases}, got {outcome.status}\n{outcome.text}")


def icon_of_one_pixel() -> bytes:
    bitmap = struct.pack("<IiiHH24x", 40, 1, 2, 1, 32) + b"\x00\x40\xc0\xff" + bytes(4)
    return struct.pack("<HHHBBxxHHII", 0, 1, 1, 1, 1, 1, 32, len(bitmap), 22) + bitmap


def check_resources(build: Builder) -> None:
    start_wine()
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        project = Path(shutil.copytree(FIXTURES / "windowed", Path(scratch) / "project"))
        (project / "dot.ico").write_bytes(icon_of_one_pixel())
        executable = build(project / "windowed.csproj", Path(scratch), "--aot", "none")
        require("IMAGE_SUBSYSTEM_WINDOWS_GUI" in read_object(executable, "--file-headers"), "it opens no console")
        outcome = with_line_feeds(execute([WINE, executable], RUN_SECONDS, VARIABLES))
        require_same(Outcome(0, b"1.2.3.4 True True 1\n", b""), outcome)
        require("System.Private.CoreLib" in must_succeed([KILN, "size", executable], 60).text, "`kiln size` reads it")


def inspect_arm64(executable: Path) -> None:
    headers = read_object(executable, "--file-headers")
    for flag in ("MACHINE_ARM64", "SUBSYSTEM_WINDOWS_CUI", "DYNAMIC_BASE", "NX_COMPAT"):
        require(flag in headers, f"its header has {flag}")
    require("TLSTableSize: 0x28" in headers, "it has thread-local variables")

    imports = read_object(executable, "--coff-imports")
    libraries = sorted(re.findall(r"Name: (\S+)", imports))
    require(libraries == ["kernel32.dll", "ucrtbase.dll"], f"it needs only the system's libraries: {libraries}")
    require("Symbol: SuspendThread" in imports and "XState" not in imports, "it imports what arm64 has")

    functions = read_object(executable, "--unwind").split("RuntimeFunction {")[1:]
    with_pads = [function for function in functions if "ExceptionHandler" in function]
    # Those without a frame pointer are leaves, or Microsoft's.
    framed = [function for function in functions if re.search(r"(mov|add) (fp|x29), sp", function)]
    require(len(with_pads) > 100, f"functions have landing pads; {len(with_pads)} do")
    require(len(framed) > 0.9 * len(functions), f"functions have frames; {len(framed)} of {len(functions)} do")
