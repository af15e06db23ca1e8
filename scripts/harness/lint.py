"""The formatters, the linters, and the rule that imports run one way."""

import re
import tempfile
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from .dotnet import compile_program
from .runner import Test
from .shell import BUILD, KILN, ROOT, Command, Failure, must_succeed

# A folder of src/ may include only itself and those after it.
TOOL_LAYERS = ["cli", "aot", "trim", "project", "codegen"]
RUNTIME_LAYERS = [
    "host",
    "corelib",
    "interp",
    "runtime",
    "profile",
    "gc",
    "opt",
    "ir",
    "types",
    "metadata",
    "platform",
    "support",
]
LAYERS = TOOL_LAYERS + RUNTIME_LAYERS
# Headers of shared libraries that executables must not need.
TOOL_ONLY_HEADERS = ("llvm-c/", "jansson.h", "expat.h", "zip.h")
LINT_SECONDS = 900


def project_files() -> list[Path]:
    folders = [ROOT / name for name in ("src", "tests", "scripts", "examples", "packaging", "tools", ".ci")]
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def is_script(path: Path, interpreter: bytes) -> bool:
    return not path.suffix and path.read_bytes().startswith(b"#!/usr/bin/env " + interpreter)


def import_faults(path: Path) -> list[str]:
    name = path.relative_to(ROOT)
    layer = name.parts[1]
    if layer not in LAYERS:
        return [f"{name}: the folder has no place in the order that {Path(__file__).name} lists"]
    faults = []
    for bracket, header in re.findall(r'^#\s*include ([<"])(.+?)[>"]', path.read_text(), re.MULTILINE):
        if bracket == '"' and header.split("/")[0] not in LAYERS[LAYERS.index(layer) :]:
            faults.append(f"{name}: {header} is not in {layer}/ or a folder below it")
        if layer in RUNTIME_LAYERS and header.startswith(TOOL_ONLY_HEADERS):
            faults.append(f"{name}: executables must not depend on {header}")
    return faults


def check_imports(files: Sequence[Path]) -> None:
    faults = [fault for path in files for fault in import_faults(path)]
    if faults:
        raise Failure("\n".join(faults))


def tool_test(name: str, command: Command, files: Sequence[Path]) -> list[Test]:
    return [Test(name, partial(must_succeed, [*command, *files], LINT_SECONDS))] if files else []


@cache
def compiler_flags(*settings: str) -> list[str]:
    flags = must_succeed(["make", "-s", "--no-print-directory", *settings, "print-flags"], 60).stdout.decode().split()
    return [flag for flag in flags if not flag.startswith("-ffile-prefix-map")]


def flags_for(path: Path) -> list[str]:
    """A file in a folder for another system or processor needs that one's headers."""
    if "macos" in path.parts:
        return compiler_flags("RID=osx-arm64")
    if "windows" in path.parts:
        return compiler_flags("RID=win-arm64" if "arm64" in path.parts else "RID=win-x64")
    return compiler_flags("RID=linux-arm64") if "arm64" in path.parts else compiler_flags()


def tidy(llvm: str, name: Path) -> None:
    """A host of libNAME needs the header that kiln writes for the NAME.cs beside it."""
    with tempfile.TemporaryDirectory() as headers:
        for library in re.findall(r'^#include "lib(\w+)\.h"', (ROOT / name).read_text(), re.MULTILINE):
            source = (ROOT / name).with_name(f"{library}.cs")
            program = source if source.is_relative_to(ROOT / "examples") else compile_program(source)
            must_succeed([KILN, "build", program, "--lib", "shared", "--aot", "none", "-o", headers], LINT_SECONDS)
        must_succeed([f"clang-tidy-{llvm}", "--quiet", name, "--", *flags_for(name), "-I", headers], LINT_SECONDS)


def c_tests(files: Sequence[Path]) -> list[Test]:
    llvm = must_succeed(["make", "-s", "--no-print-directory", "print-llvm-version"], 60).stdout.decode().strip()
    tests = tool_test("clang-format", [f"clang-format-{llvm}", "--dry-run", "--Werror"], files)
    tests.append(Test("imports", partial(check_imports, [f for f in files if f.is_relative_to(ROOT / "src")])))
    for name in (path.relative_to(ROOT) for path in files if path.suffix == ".c"):
        tests.append(Test(f"clang-tidy {name}", partial(tidy, llvm, name)))
    return tests


def lint_tests(paths: Sequence[Path]) -> list[Test]:
    """For the given files and folders, or else for the whole project."""
    roots = [path.resolve() for path in paths] or [ROOT]
    files = [file for file in project_files() if any(file.is_relative_to(root) for root in roots)]
    c_files = [file for file in files if file.suffix in (".c", ".h")]
    python = [file for file in files if file.suffix == ".py" or is_script(file, b"python3")]
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    return [
        *tool_test("shellcheck", ["shellcheck", "-x"], [file for file in files if is_script(file, b"bash")]),
        *tool_test("ruff check", ["ruff", "check", "--no-cache"], python),
        *tool_test("ruff format", ["ruff", "format", "--no-cache", "--diff"], python),
        *tool_test("mypy", ["mypy", "--cache-dir", BUILD / "mypy"], typed),
        *(c_tests(c_files) if c_files else []),
    ]
