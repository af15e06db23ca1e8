"""Real applications, unchanged: the SDK's C# and F# compilers, and the decompiler ilspycmd."""

import json
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from .dotnet import (
    BASE_FRAMEWORK,
    IMPLICIT_USINGS,
    compile_program,
    dotnet_command,
    framework_directory,
    fsc_command,
    reference_pack,
    sdk_directory,
    version_order,
    write_generated,
)
from .programs import BUILD_SECONDS, PROGRAMS, require_same
from .runner import Test
from .shell import BUILD, KILN, ROOT, Command, Failure, must_succeed

ILSPY_PACKAGE, ILSPY_VERSION = "ilspycmd.any", "11.2.0.10050"
SMALL_SOURCE = ROOT / "bench/linq_queries.cs"


@dataclass(frozen=True)
class Application:
    name: str
    locate: Callable[[], Path]
    # The arguments for a small job that writes its results into the folder.
    job: Callable[[Path], list[str]]


def csc_job(sources: Sequence[Path], folder: Path) -> list[str]:
    usings = write_generated("usings.cs", "".join(f"global using {name};\n" for name in IMPLICIT_USINGS))
    flags = ["-nologo", "-noconfig", "-deterministic", "-optimize", "-unsafe", "-debug:portable", "-warn:0"]
    flags += [f'-r:"{path}"' for path in sorted(reference_pack(BASE_FRAMEWORK).glob("ref/net10.0/*.dll"))]
    return [*flags, f"-out:{folder / 'out.dll'}", str(usings), *map(str, sources)]


def fsc_job(folder: Path) -> list[str]:
    return [*fsc_command(folder / "out.dll")[2:], "--debug:portable", str(PROGRAMS / "fsharp/tail_calls.fs")]


def ilspy_job(folder: Path) -> list[str]:
    return ["--disable-updatecheck", "--outputdir", str(folder), str(compile_program(SMALL_SOURCE))]


def restore_ilspy() -> Path:
    """The tool's package for linux-x64 holds a native executable, and this one the assemblies."""
    folder = BUILD / "applications/ilspycmd"
    dll = folder / ILSPY_PACKAGE / ILSPY_VERSION / "tools/net10.0/any/ilspycmd.dll"
    if not dll.exists():
        project = ElementTree.Element("Project", Sdk="Microsoft.NET.Sdk")
        ElementTree.SubElement(ElementTree.SubElement(project, "PropertyGroup"), "TargetFramework").text = "net10.0"
        items = ElementTree.SubElement(project, "ItemGroup")
        ElementTree.SubElement(items, "PackageDownload", Include=ILSPY_PACKAGE, Version=f"[{ILSPY_VERSION}]")
        folder.mkdir(parents=True, exist_ok=True)
        ElementTree.ElementTree(project).write(folder / "download.csproj")
        restore: Command = ["dotnet", "restore", folder / "download.csproj", "--packages", folder]
        must_succeed([*restore, "--disable-build-servers"], BUILD_SECONDS)
    return dll


CSC = Application("csc", lambda: sdk_directory() / "Roslyn/bincore/csc.dll", partial(csc_job, [SMALL_SOURCE]))
APPLICATIONS = [
    CSC,
    Application("fsc", lambda: sdk_directory() / "FSharp/fsc.dll", fsc_job),
    Application("ilspycmd", restore_ilspy, ilspy_job),
]


def require_same_results(dll: Path, command: Command, job: Callable[[Path], list[str]]) -> None:
    """Both write to the same path, which a compiler records in its output."""
    results = []
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        folder = Path(scratch) / "results"
        for start in (dotnet_command(dll), command):
            folder.mkdir()
            outcome = must_succeed([*start, *job(folder)], BUILD_SECONDS)
            results.append((outcome, {file.name: file.read_bytes() for file in folder.iterdir()}))
            shutil.rmtree(folder)
    (expected, expected_files), (actual, actual_files) = results
    require_same(expected, actual)
    if not expected_files or expected_files != actual_files:
        raise Failure(f"the files differ: dotnet wrote {sorted(expected_files)}, and kiln {sorted(actual_files)}")


def for_any_patch(dll: Path, scratch: Path) -> Path:
    """The SDK's compilers ask for the patch that they came with, so an older one gets a copy that asks for less."""
    config = json.loads(dll.with_suffix(".runtimeconfig.json").read_text("utf-8-sig"))
    framework = config["runtimeOptions"]["framework"]
    if version_order(framework["version"]) <= version_order(framework_directory().name):
        return dll
    framework["version"] = framework_directory().name
    copy = scratch / "copy" / dll.name
    shutil.copytree(dll.parent, copy.parent)
    copy.with_suffix(".runtimeconfig.json").write_text(json.dumps(config))
    return copy


def compare(application: Application, mode: str) -> None:
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        dll = for_any_patch(application.locate(), Path(scratch))
        executable = Path(scratch) / application.name
        if mode != "run":
            must_succeed([KILN, "build", dll, "-o", executable, "--aot", mode], 2 * BUILD_SECONDS)
        require_same_results(dll, [KILN, "run", dll, "--"] if mode == "run" else [executable], application.job)


def application_tests(is_long: bool) -> list[Test]:
    return [
        Test(f"applications/{application.name} ({mode})", partial(compare, application, mode))
        for mode in (["run", "full"] if is_long else ["run"])
        for application in APPLICATIONS
    ]
