"""Choosing a target, and the C library that a Linux executable needs."""

import os
import re
import shutil
from pathlib import Path

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.dotnet import compile_program
from harness.programs import PROGRAMS
from harness.shell import BUILD, KILN, ROOT, execute, must_succeed

HELLO = PROGRAMS / "core/hello.cs"
OLDEST_GLIBC = (2, 34)
# From here on, glibc's headers send plain calls such as strtoul to new symbols.
RENAMING_GLIBC = (2, 38)


def glibc_versions(text: str) -> list[tuple[int, int]]:
    return [(int(major), int(minor)) for major, minor in re.findall(r"(?i)glibc[_ ](\d+)\.(\d+)", text)]


def test_an_unknown_target_lists_the_known_ones(folder: Path) -> None:
    known = [path.stem for path in ROOT.glob("targets/linux-*.mk")]
    assert_refuses(kiln("build", compile_program(HELLO), "-r", "plan9-x64", "-o", folder), 2, "plan9-x64", *known)


def test_a_missing_runtime_says_how_to_get_it(folder: Path) -> None:
    shutil.copytree(KILN.parent, folder / "bin")
    shutil.copytree(BUILD / "lib", folder / "lib", ignore=shutil.ignore_patterns("*-arm64", "*.a"))
    outcome = execute([folder / "bin/kiln", "build", compile_program(HELLO), "-r", "linux-arm64", "-o", folder], 600)
    assert_refuses(outcome, 1, "scripts/setup targets", "make linux-arm64")


def test_a_missing_pack_is_named(folder: Path) -> None:
    dll = copy_fixture("targets/standalone.cs", folder / "app")
    (folder / "nuget.config").write_text("<configuration><packageSources><clear/></packageSources></configuration>")
    outcome = kiln("build", dll, "-r", "linux-arm64", "-o", folder, variables={"NUGET_PACKAGES": str(folder / "empty")})
    assert_refuses(outcome, 1, "Microsoft.NETCore.App.Runtime.linux-arm64")


def test_executables_ask_for_no_newer_glibc_than_is_stated(folder: Path) -> None:
    assert_prints(kiln("build", compile_program(HELLO), "--aot", "none", "-o", folder / "hello"), "")
    needs = must_succeed(["llvm-readelf-19", "--version-info", folder / "hello"], 60).text
    own = glibc_versions(os.confstr("CS_GNU_LIBC_VERSION") or "")[0]
    assert max(glibc_versions(needs)) <= (OLDEST_GLIBC if own < RENAMING_GLIBC else own), needs
    assert "GLIBC_ABI" not in needs, needs


def test_a_sysroot_supplies_the_c_library(folder: Path) -> None:
    dll = compile_program(HELLO)
    command = ["build", dll, "--aot", "none", "--sysroot", folder / "root", "-o", folder / "hello"]
    assert_refuses(kiln(*command), 1, "Scrt1.o", str(folder / "root"))
    shutil.copytree(BUILD / "lib/kiln/linux-x64/libc", folder / "root/usr/lib64")
    assert_prints(kiln(*command), "")
    assert_prints(execute([folder / "hello"], 60), "Hello, world!\n")
    assert " stat@" not in must_succeed(["llvm-nm-19", "-D", folder / "hello"], 60).text
    (folder / "root/usr/lib64/libc.so.6").write_text("not a library")
    assert_refuses(kiln(*command), 1, "root/usr/lib64/libc.so.6")


def test_a_static_executable_runs_in_an_empty_root(folder: Path) -> None:
    dll = copy_fixture("targets/standalone.cs", folder / "app")
    root = folder / "root"
    built = kiln("build", dll, "--static", "--aot", "none", "-o", root / "program")
    assert built.status == 0 and all(word in built.text for word in ("ICU", "OpenSSL", "dlopen", "'elsewhere'")), built
    enter = ["chroot", root] if os.geteuid() == 0 else ["unshare", "--map-root-user", f"--root={root}"]
    assert_prints(execute([*enter, "/program"], 60), "packed\n4 3.0 /program\nTrue\nno entry point\n")
