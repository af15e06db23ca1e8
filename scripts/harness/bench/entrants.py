"""The ways to run a program of one source file: with kiln, and with each of its rivals."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from ..dotnet import compile_program, sdk_directory
from ..packages import MSBUILD_FLAGS
from ..programs import BUILD_SECONDS
from ..shell import BUILD, KILN, Command, must_succeed

# What each rival's project sets. `dotnet` needs none, as it runs the assembly that kiln is given.
PUBLISH_PROPERTIES = {
    "ReadyToRun": {"PublishReadyToRun": "true", "SelfContained": "false"},
    "NativeAOT": {
        "PublishAot": "true",
        "OptimizationPreference": "Speed",
        "IlcInstructionSet": "native",
        "JsonSerializerIsReflectionEnabledByDefault": "true",
    },
}
RIVALS = ["dotnet", *PUBLISH_PROPERTIES]


def write_project(folder: Path, name: str, text: bytes, properties: dict[str, str]) -> Path:
    project = ElementTree.Element("Project", Sdk="Microsoft.NET.Sdk")
    group = ElementTree.SubElement(project, "PropertyGroup")
    usual = {"OutputType": "Exe", "TargetFramework": "net10.0", "ImplicitUsings": "enable", "Nullable": "annotations"}
    for key, value in {**usual, "AllowUnsafeBlocks": "true", **properties}.items():
        ElementTree.SubElement(group, key).text = value
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.cs").write_bytes(text)
    ElementTree.ElementTree(project).write(folder / f"{name}.csproj")
    return folder / f"{name}.csproj"


def publish_command(project: Path, output: Path) -> Command:
    return ["dotnet", "publish", project, "--use-current-runtime", "-o", output, *MSBUILD_FLAGS]


def rival_command(rival: str, source: Path) -> Command:
    """What is published stays under build/, for as long as the source and the SDK are the same."""
    if rival == "dotnet":
        return ["dotnet", compile_program(source)]
    text, properties = source.read_bytes(), PUBLISH_PROPERTIES[rival]
    key = hashlib.sha256(text + repr((properties, sdk_directory())).encode()).hexdigest()[:12]
    folder = BUILD / "rivals" / rival / f"{source.stem}-{key}"
    executable = folder / "published" / source.stem
    if not executable.exists():
        project = write_project(folder, source.stem, text, properties)
        must_succeed(publish_command(project, executable.parent), BUILD_SECONDS)
    return [executable] if rival == "NativeAOT" else ["dotnet", executable.with_suffix(".dll")]


def build_with_kiln(dll: Path, flags: Sequence[str | Path], folder: Path) -> Path:
    executable = folder / dll.stem
    must_succeed([KILN, "build", dll, "-o", executable, *flags], BUILD_SECONDS)
    return executable
