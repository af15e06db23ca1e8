"""Finds the .NET SDK, and compiles single C#, F# and IL files without MSBuild.

Comments in a source file give options, one to a line:
    // args: one "and two"      arguments for the program
    // env: NAME=VALUE          variables for the program
    // stress: always           or never: whether it also runs under KILN_GC_STRESS
    // framework: aspnet        also reference Microsoft.AspNetCore.App
    // optimize: off            compile as a Debug build would
    // compiler: -debug-        more flags for csc or ilasm
    // reference: a/B.cs        libraries in tests/fixtures to compile against; each goes beside the program,
    // resource: a/B.cs         unless it is among these, which are embedded as a/B.dll and a/B.pdb
"""

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
from functools import cache
from pathlib import Path

from .shell import BUILD, ROOT, Command, Failure, must_succeed

BASE_FRAMEWORK = "Microsoft.NETCore.App"
WEB_FRAMEWORK = "Microsoft.AspNetCore.App"
IMPLICIT_USINGS = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading",
    "System.Threading.Tasks",
]


def newest_listed(option: str, prefix: str) -> Path:
    """Asks the host, since `dotnet` on PATH may be a wrapper. It lists the oldest first."""
    listing = must_succeed(["dotnet", option], 60).text
    found = re.findall(rf"^{re.escape(prefix)}(10\.\S+) \[(.+)\]$", listing, re.MULTILINE)
    if not found:
        raise Failure(f"`dotnet {option}` shows no version 10; run scripts/setup")
    version, folder = found[-1]
    return Path(folder, version)


@cache
def sdk_directory() -> Path:
    return newest_listed("--list-sdks", "")


@cache
def framework_directory() -> Path:
    chosen = os.environ.get("KILN_TEST_FRAMEWORK")
    return Path(chosen) if chosen else newest_listed("--list-runtimes", f"{BASE_FRAMEWORK} ")


def dotnet_command(dll: Path) -> Command:
    """Runs it on the same patch as kiln uses, as tokens, and what a compiler records, differ between patches."""
    return [os.environ.get("KILN_TEST_HOST", "dotnet"), dll]


def version_order(version: str) -> tuple[bool, list[int]]:
    return "-" not in version, [int(number) for number in re.findall(r"\d+", version)]


def reference_pack(framework: str) -> Path:
    folder = sdk_directory().parents[1] / "packs" / f"{framework}.Ref"
    versions = list(folder.glob("10.*"))
    if not versions:
        raise Failure(f"{folder} has no reference pack for .NET 10")
    return max(versions, key=lambda path: version_order(path.name))


def option(source: Path, name: str) -> list[str]:
    lines = re.findall(rf"^// {name}: (.*)$", source.read_text("utf-8-sig"), re.MULTILINE)
    return shlex.split(" ".join(lines))


def frameworks(source: Path) -> list[str]:
    return [BASE_FRAMEWORK, WEB_FRAMEWORK] if "aspnet" in option(source, "framework") else [BASE_FRAMEWORK]


def csc_command(source: Path, dll: Path) -> list[str]:
    packs = [reference_pack(name) for name in frameworks(source)]
    usings = dll.with_suffix(".usings.cs")
    usings.write_text("".join(f"global using {name};\n" for name in IMPLICIT_USINGS))
    # The compiler server makes each program after the first several times quicker, and exits when it is idle.
    flags = ["-shared", "-keepalive:60", "-nologo", "-noconfig", "-nostdlib", "-unsafe", "-deterministic"]
    flags += ["-nullable:annotations", "-warn:0", "-debug:portable", f"-out:{dll}"]
    flags.append("-optimize-" if "off" in option(source, "optimize") else "-optimize+")
    flags += [f'-r:"{reference}"' for pack in packs for reference in sorted(pack.glob("ref/net10.0/*.dll"))]
    if re.search(r"\[(GeneratedRegex|JsonSerializable|LibraryImport)\b", source.read_text("utf-8-sig")):
        flags += [f'-analyzer:"{analyzer}"' for analyzer in sorted(packs[0].glob("analyzers/dotnet/cs/*.dll"))]
    return ["dotnet", str(sdk_directory() / "Roslyn/bincore/csc.dll"), *flags, str(usings)]


def fsharp_core() -> Path:
    return sdk_directory() / "FSharp/FSharp.Core.dll"


def fsc_command(dll: Path) -> list[str]:
    references = [fsharp_core(), *sorted(reference_pack(BASE_FRAMEWORK).glob("ref/net10.0/*.dll"))]
    flags = ["--nologo", "--noframework", "--targetprofile:netcore", "--optimize+", "--tailcalls+", f"--out:{dll}"]
    flags += ["--deterministic+", "--nocopyfsharpcore", "--nowin32manifest"]
    return ["dotnet", str(sdk_directory() / "FSharp/fsc.dll"), *flags, *(f"-r:{path}" for path in references)]


def libraries(source: Path, kind: str) -> dict[str, Path]:
    return {name: compile_program(ROOT / "tests/fixtures" / name) for name in option(source, kind)}


def library_flags(source: Path) -> list[str]:
    flags = [f'-r:"{library}"' for library in libraries(source, "reference").values()]
    for name, library in libraries(source, "resource").items():
        flags += [f'-resource:"{library.with_suffix(end)}",{Path(name).with_suffix(end)}' for end in (".dll", ".pdb")]
    return flags


def compiler_command(source: Path, dll: Path) -> list[str]:
    if source.suffix == ".il":
        start = ["ilasm", "-quiet", "-exe", f"-output={dll}"]
    else:
        start = fsc_command(dll) if source.suffix == ".fs" else csc_command(source, dll)
    return [*start, *library_flags(source), *option(source, "compiler"), str(source)]


def write_runtime_config(source: Path, dll: Path) -> None:
    references = [{"name": name, "version": "10.0.0"} for name in frameworks(source)]
    config = {"runtimeOptions": {"tfm": "net10.0", "frameworks": references}}
    dll.with_suffix(".runtimeconfig.json").write_text(json.dumps(config, indent=2) + "\n")


def write_generated(name: str, text: str) -> Path:
    source = BUILD / "generated" / name
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text(text, encoding="utf-8")
    return source


def compile_program(source: Path) -> Path:
    """Returns the path of the .dll, in a folder of its own under build/. One that is up to date is kept."""
    source = source.resolve()
    if not source.is_file():
        raise Failure(f"{source} is not a file")
    folder = BUILD / "assemblies" / source.relative_to(ROOT if source.is_relative_to(ROOT) else source.anchor)
    folder.mkdir(parents=True, exist_ok=True)
    dll = folder / f"{source.stem}.dll"
    with dll.with_suffix(".stamp").open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        command = compiler_command(source, dll)
        references, resources = libraries(source, "reference"), libraries(source, "resource")
        inputs = b"".join(file.read_bytes() for file in (source, *references.values(), *resources.values()))
        key = hashlib.sha256(inputs + repr(command).encode()).hexdigest()
        stamp.seek(0)
        if stamp.read() != key or not dll.exists():
            stamp.truncate(0)
            dll.unlink(missing_ok=True)
            outcome = must_succeed(command, 600)
            if not dll.exists():
                raise Failure(f"{source.name} did not compile\n{outcome.text}")
            write_runtime_config(source, dll)
            for name in references.keys() - resources.keys():
                shutil.copy(references[name], folder)
            if source.suffix == ".fs":
                shutil.copy(fsharp_core(), folder)
            stamp.write(key)
    return dll
