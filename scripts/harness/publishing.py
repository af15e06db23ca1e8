"""What the tests in tests/publishing share: kiln's packages, and a root folder that has no C toolchain."""

import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from .dotnet import framework_directory, sdk_directory
from .programs import BUILD_SECONDS
from .shell import BUILD, Command, Failure, Outcome, execute, must_succeed

PACKAGES = BUILD / "packages"
# The SDK's home, with the packages that it has restored and kiln's cache.
HOME = BUILD / "publishing home é"
# .NET loads these by name.
LOADED_LIBRARIES = r"libicu(?:uc|i18n)\.so\.\d+|libssl\.so\.\d+"

packing = threading.Lock()


@cache
def pack() -> None:
    must_succeed(["make", "-s", "package", "ZIP_LEVEL=1"], BUILD_SECONDS)
    # NuGet never unpacks a version twice.
    shutil.rmtree(HOME / ".nuget/packages/kiln.build", ignore_errors=True)
    HOME.mkdir(exist_ok=True)


def packages() -> Path:
    """Their folder. The first call makes them."""
    with packing:
        pack()
    return PACKAGES


def dotnet_root() -> Path:
    return sdk_directory().parents[1]


@cache
def system_libraries() -> list[str]:
    """Those that .NET itself needs."""
    known = must_succeed(["/sbin/ldconfig", "-p"], 60).text
    loaded = re.findall(rf"=> (\S+/(?:{LOADED_LIBRARIES}))$", known, re.MULTILINE)
    natives = [dotnet_root() / "dotnet", *framework_directory().glob("lib[cS]*.so"), *loaded]
    needed = re.findall(r"(/\S+) \(0x", execute(["ldd", *natives], 60).text)
    return sorted({*loaded, *needed})


def bare_root(folder: Path, has_sdk: bool) -> list[str | Path]:
    """The start of a command that runs in `folder`, and sees no program but its own and the SDK's: not even a shell."""
    command: list[str | Path] = ["bwrap", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in [*map(Path, system_libraries()), *([dotnet_root(), PACKAGES] if has_sdk else [])]:
        command += ["--ro-bind", path, path]
    for path in [folder, *([HOME] if has_sdk else [])]:
        command += ["--bind", path, path]
    command += ["--chdir", folder, "--clearenv", "--setenv", "HOME", HOME, "--setenv", "LANG", "C.UTF-8"]
    return [*command, "--unshare-pid"]


def dotnet(folder: Path, *arguments: str | Path) -> Outcome:
    """Runs the SDK in a bare root with no network, where kiln's packages are the only source."""
    source = f'<add key="kiln" value="{packages()}" />'
    (folder / "nuget.config").write_text(
        f"<configuration><packageSources><clear />{source}</packageSources></configuration>"
    )
    quiet = ["DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_GENERATE_ASPNET_CERTIFICATE=0"]
    quiet += ["DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "MSBUILDDISABLENODEREUSE=1", "UseSharedCompilation=false"]
    variables = [word for setting in quiet for word in ("--setenv", *setting.split("="))]
    # NuGet's locks are in the temporary folder, so all the roots share one.
    variables += ["--setenv", "NUGET_SCRATCH", str(HOME / "scratch")]
    root = [*bare_root(folder, has_sdk=True), "--unshare-net", *variables]
    return execute([*root, dotnet_root() / "dotnet", *arguments], BUILD_SECONDS)


def dotnet_must(folder: Path, *arguments: str | Path) -> str:
    outcome = dotnet(folder, *arguments)
    assert outcome.status == 0, outcome.text
    return outcome.text


def run_bare(folder: Path, *command: str | Path) -> Outcome:
    """Runs a published program where there is no .NET either."""
    return execute([*bare_root(folder, has_sdk=False), *command], 120)


@contextmanager
def serving(executable: Path) -> Iterator[str]:
    """Starts an ASP.NET Core program in the same way, on a free loopback port, and yields its address."""
    command: Command = [*bare_root(executable.parent, has_sdk=False), executable, "--urls", "http://127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        watchdog = threading.Timer(300, server.kill)
        watchdog.start()
        try:
            log = ""
            while not (found := re.search(r"Now listening on: (\S+)", log)):
                if not (server.stdout and (line := server.stdout.readline())):
                    raise Failure(f"{executable.name} ended before it listened\n{log}")
                log += line
            yield found[1]
        finally:
            watchdog.cancel()
            server.kill()


def files_in(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
