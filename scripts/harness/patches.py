"""Has kiln use another patch of the framework, from the runtime packs that the SDK restores."""

import os
import shutil
import tempfile
from pathlib import Path

from .dotnet import BASE_FRAMEWORK, WEB_FRAMEWORK, framework_directory, sdk_directory
from .shell import BUILD, must_succeed

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageDownload Include="$(Pack)" Version="[$(PackVersion)]" /></ItemGroup>
</Project>
"""


def add_framework(root: Path, name: str, version: str) -> None:
    runtime = "linux-arm64" if os.uname().machine == "aarch64" else "linux-x64"
    pack = f"{name}.Runtime.{runtime}"
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "pack.csproj")
        project.write_text(PROJECT)
        properties = [f"-p:Pack={pack}", f"-p:PackVersion={version}", "--disable-build-servers"]
        must_succeed(["dotnet", "restore", project, "--packages", scratch, *properties], 900)
        for part in Path(scratch, pack.lower(), version, "runtimes", runtime).glob("*"):
            files = part / "net10.0" if part.name == "lib" else part
            shutil.copytree(files, root / "shared" / name / version, dirs_exist_ok=True)


def add_host(root: Path) -> None:
    """A `dotnet` that finds only this patch. It looks beside its own file, so a link to it would not do."""
    installed = sdk_directory().parents[1]
    (root / "alone").mkdir()
    shutil.copy(installed / "dotnet", root / "alone")
    (root / "alone/host").symlink_to(installed / "host")
    (root / "alone/shared").symlink_to(Path(os.pardir, "shared"))


def use_patch(version: str) -> None:
    """The SDK stays the installed one, on its own framework."""
    root = BUILD / "frameworks" / version
    if not root.exists():
        partial = root.with_name(f"{version}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        for name in BASE_FRAMEWORK, WEB_FRAMEWORK:
            add_framework(partial, name, version)
        for name in "dotnet", "sdk", "LICENSE.txt", "ThirdPartyNotices.txt":
            (partial / name).symlink_to(sdk_directory().parents[1] / name)
        add_host(partial)
        partial.rename(root)
    os.environ["DOTNET_ROOT"] = str(root)
    os.environ["KILN_TEST_FRAMEWORK"] = str(root / "shared" / BASE_FRAMEWORK / version)
    os.environ["KILN_TEST_HOST"] = str(root / "alone/dotnet")
    framework_directory.cache_clear()
