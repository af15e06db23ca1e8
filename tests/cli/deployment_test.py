"""What goes beside an executable, and what a build must leave alone there."""

import json
import shutil

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.shell import execute


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")


def application(folder, files):
    """A folder like the SDK's, whose JSON has a byte order mark, comments and CRLF."""
    dll = copy_fixture("cli/content.cs", folder)
    for name in "content.stamp", "content.usings.cs":
        (folder / name).unlink()
    foreign = {"runtimes/win/native/a.dll": {"rid": "win", "assetType": "native"}}
    assets = {"content/1.0": {"runtime": {dll.name: {}}, "runtimeTargets": foreign}}
    libraries = {"content/1.0": {"type": "project", "serviceable": False, "sha512": ""}}
    deps = json.dumps({"runtimeTarget": {"name": "net"}, "targets": {"net": assets}, "libraries": libraries}, indent=1)
    config = dll.with_suffix(".runtimeconfig.json").read_text()
    for name, text in ("content.deps.json", deps), ("content.runtimeconfig.json", config):
        write(folder, {name: "\ufeff// first\r\n" + text.replace("\n", " /* note */\r\n")})
    write(folder, {"runtimes/win/native/a.dll": "", **files})
    return dll


def build(dll, output, *options):
    return kiln("build", dll, "--aot", "none", "-o", output, *options)


def test_layouts(folder):
    dll = application(folder / "app", {"a.txt": "a", "data/b.txt": "b", "publish/content.runtimeconfig.json": "{}"})
    (dll.parent / "data/loop").symlink_to(dll.parent)
    (dll.parent / "a.txt").chmod(0o700)
    expected = "a\nb\nTrue True\n"
    assert_prints(execute(["dotnet", dll, "a.txt", "data/b.txt"], 60), expected)
    assert_prints(build(dll, folder / "whole/content", "--layout", "folder"), "")
    for _ in range(2):
        assert_prints(build(dll, folder / "app/inner/program"), "")
    single = (folder / "app/inner").rename(folder / "single")
    shutil.rmtree(dll.parent)
    assert listing(single) == ["a.txt", "data/b.txt", "program"], listing(single)
    assert (single / "a.txt").stat().st_mode & 0o777 == 0o700
    assert_prints(execute([single / "program", "a.txt", "data/b.txt"], 60), "a\nb\nFalse True\n")
    assert_prints(execute([folder / "whole/content", "a.txt", "data/b.txt"], 60), expected)
    assert {"content.deps.json", "runtimes/win/native/a.dll"} <= set(listing(folder / "whole"))


def test_folder_of_unrelated_files(folder):
    dll = copy_fixture("cli/content.cs", folder / "mixed")
    write(dll.parent, {"letters/a.txt": "", "appsettings.Staging.json": "{}", "wwwroot/index.html": ""})
    assert_prints(build(dll, folder / "out/content"), "")
    assert listing(folder / "out") == ["appsettings.Staging.json", "content", "wwwroot/index.html"]


def test_only_copies_are_replaced_or_removed(folder):
    dll = application(folder / "app", dict.fromkeys(["changed", "edited", "same", "old/gone", "kept"], "1"))
    output = folder / "out"
    write(output, {"same": "1"})
    assert_prints(build(dll, output), "")
    write(output, {"edited": "mine", "kept": "mine"})
    write(dll.parent, {"changed": "2", "edited": "2"})
    for name in "same", "old/gone", "kept":
        (dll.parent / name).unlink()
    assert_refuses(build(dll, output), 0, "warning", "edited", "kept")
    texts = {path.name: path.read_text() for path in output.iterdir() if "content" not in path.name}
    assert texts == {"changed": "2", "edited": "mine", "same": "1", "kept": "mine"}, texts


def test_failure_changes_nothing(folder):
    dll = application(folder / "app", {"a/new": "", "z/blocked": ""})
    output = folder / "out"
    write(output, {"content": "previous", "z": "mine"})
    assert_refuses(build(dll, output), 1, "cannot make the folder")
    assert {path.name: path.read_text() for path in output.iterdir()} == {"content": "previous", "z": "mine"}
