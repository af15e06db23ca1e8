"""Each bad input gets one line that names the cause and the remedy."""

import os
import shutil

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.dotnet import framework_directory
from harness.shell import KILN


def assert_all_refuse(path, *phrases):
    for command in ("build", "run", "check"):
        assert_refuses(kiln(command, path), 1, f"{path}: error KILN", *phrases)


def test_missing_file(folder):
    assert_all_refuse(folder / "absent.dll", "no such file", "check the path")


def test_truncated_file(folder):
    dll = copy_fixture("cli/echo.cs", folder)
    content = dll.read_bytes()
    dll.write_bytes(content[: len(content) // 2])
    assert_all_refuse(dll, "truncated", "build or copy it again")
    dll.write_bytes(b"")
    assert_all_refuse(dll, "empty")


def test_other_kinds_of_file(folder):
    (folder / "notes.txt").write_text("not a program\n")
    assert_all_refuse(folder / "notes.txt", "not a PE file", "name a .cs file or a project")
    os.mkfifo(folder / "pipe.dll")
    assert_all_refuse(folder / "pipe.dll", "not a regular file")


def test_launcher_points_to_its_assembly(folder):
    copy_fixture("cli/echo.cs", folder)
    shutil.copy(KILN, folder / "echo")
    assert_all_refuse(folder / "echo", "name echo.dll instead")


def test_library(folder):
    dll = copy_fixture("project/listener.cs", folder)
    for command in ("build", "run"):
        assert_refuses(kiln(command, dll), 1, "no entry point", "OutputType")
    assert_prints(kiln("check", dll), "")


def test_damaged_deps(folder):
    dll = copy_fixture("cli/echo.cs", folder)
    dll.with_suffix(".deps.json").write_text('{"targets": ')
    assert_all_refuse(dll, "echo.deps.json", "line 1", "build the program again")


def test_folder_without_one_project(folder):
    assert_all_refuse(folder, "no .csproj")
    (folder / "a.csproj").touch()
    (folder / "b.fsproj").touch()
    assert_all_refuse(folder, "a.csproj and b.fsproj", "name one")


def test_missing_sdk_and_runtime(folder):
    dll = copy_fixture("cli/echo.cs", folder / "app")
    (folder / "app.cs").write_text("return 0;\n")
    root = folder / "dotnet"
    root.mkdir()
    variables = {"DOTNET_ROOT": str(root)}
    assert_refuses(kiln("run", dll, variables=variables), 1, "no .NET 10 runtime", "install it")
    (root / "shared").symlink_to(framework_directory().parents[1])
    assert_refuses(kiln("build", folder / "app.cs", variables=variables), 1, "no .NET 10 SDK", "install it")
    assert_prints(kiln("run", dll, variables=variables), "")


def test_source_that_does_not_compile(folder):
    (folder / "app.cs").write_text("return undefined;\n")
    outcome = kiln("build", folder / "app.cs", "-o", folder / "app")
    assert outcome.status == 1 and "app.cs(1,8): error CS0103" in outcome.text, outcome
    assert "`dotnet build` failed" in outcome.text.splitlines()[-1], outcome
    assert not (folder / "app").exists()
