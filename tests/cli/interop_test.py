"""Programs that call native libraries, which clang builds here."""

import json
import os
import shutil
from pathlib import Path

from harness.cli import assert_prints, copy_fixture, kiln
from harness.dotnet import compile_program
from harness.shell import BUILD, execute, must_succeed
from harness.signatures import LIBRARY, generate

SIGNATURE_COUNT = 120


def build_library(source: str, output: Path, *flags: str | Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    path = output.with_suffix(".c")
    path.write_text(source)
    must_succeed(["clang-19", "-shared", "-fPIC", "-O1", "-w", path, "-o", output, *flags], 300)
    path.unlink()


def test_c_abi_agrees_with_clang(folder: Path) -> None:
    """KILN_TEST_SEED chooses other signatures. The C# stays in build/generated, for the lines that a failure names."""
    sources = generate(int(os.environ.get("KILN_TEST_SEED", "1")), SIGNATURE_COUNT)
    source = BUILD / "generated/signatures.cs"
    source.parent.mkdir(exist_ok=True)
    source.write_text(sources.csharp)
    dll = Path(shutil.copytree(compile_program(source).parent, folder / "input")) / "signatures.dll"
    build_library(sources.c, dll.with_name(f"lib{LIBRARY}.so"))
    assert_prints(kiln("run", dll), sources.output)
    assert_prints(kiln("build", dll, "-o", folder / "program"), "")
    assert_prints(execute([folder / "program"], 60), sources.output)


def test_native_libraries_of_packages(folder: Path) -> None:
    """The best runtime's assets are used, one finds its sibling, and they go beside the executable."""
    dll = copy_fixture("cli/native_package.cs", folder / "app")
    native = dll.parent / "runtimes/linux-x64/native"
    build_library('const char *word(void) { return "linux-x64"; }', native / "libword.so.1", "-Wl,-soname,libword.so.1")
    forwarder = "const char *word(void); const char *origin(void) { return word(); }"
    build_library(forwarder, native / "libpackaged.so", native / "libword.so.1", "-Wl,-rpath,$ORIGIN")
    others = ["runtimes/unix/native/libpackaged.so", "runtimes/linux-arm64/native/libforeign.so", "libflat.so"]
    for path in others:
        build_library(f'const char *origin(void) {{ return "{path}"; }}', dll.parent / path)
    targets = {
        str(path.relative_to(dll.parent)): {"rid": path.parts[-3], "assetType": "native"}
        for path in dll.parent.glob("runtimes/*/native/*")
    }
    assets = {
        "app/1.0": {"runtime": {dll.name: {}}},
        "Package/1.0": {"runtimeTargets": targets},
        "Flat/1.0": {"native": {"runtimes/linux-x64/native/libflat.so": {}}},
    }
    libraries = {name: {"type": "package", "serviceable": False, "sha512": ""} for name in assets}
    deps = {"runtimeTarget": {"name": "net"}, "targets": {"net": assets}, "libraries": libraries}
    dll.with_suffix(".deps.json").write_text(json.dumps(deps))

    names = ["libpackaged.so", "flat", "foreign"]
    expected = "linux-x64\nlinux-x64\nlibflat.so\nmissing\n"
    assert_prints(execute(["dotnet", dll, *names], 60), expected)
    assert_prints(kiln("run", dll, "--", *names), expected)
    assert_prints(kiln("build", dll, "--aot", "none", "-o", folder / "output/program"), "")
    shutil.rmtree(dll.parent)
    moved = (folder / "output").rename(folder / "moved")
    build_library('const char *origin(void) { return "beside"; }', moved / "libadded.so")
    assert_prints(execute([moved / "program", *names, "added"], 60), expected + "beside\n")


def test_faults_in_callbacks_end_the_process(folder: Path) -> None:
    dll = copy_fixture("cli/callback_faults.cs", folder)
    for fault, report in ("throw", "from a callback"), ("collect", "garbage collected delegate"):
        outcome = kiln("run", dll, "--", fault)
        assert (outcome.status, outcome.stdout) == (134, b"") and report in outcome.text, outcome
