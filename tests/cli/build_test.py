"""What `kiln build` writes, and what it says."""

import contextlib
import os
import pty
import shutil
import subprocess

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.shell import KILN, execute


def test_executable_stands_alone(folder):
    dll = copy_fixture("cli/echo.cs", folder / "input")
    (folder / "link").symlink_to(KILN)
    assert_prints(execute([folder / "link", "build", dll, "-o", f"{folder}/new/folder/", "-r", "linux-x64"], 1200), "")
    shutil.rmtree(dll.parent)
    assert [file.name for file in (folder / "new/folder").iterdir()] == ["echo"]
    assert_prints(execute(["env", "-i", folder / "new/folder/echo", "é"], 60), "[é]\n", 1)


def test_failure_keeps_the_previous_output(folder):
    dll = copy_fixture("cli/echo.cs", folder / "input")
    output = folder / "echo"
    output.write_text("previous")
    assert_refuses(kiln("build", dll, "-o", output, "--cpu", "abacus"), 1, "abacus")
    assert output.read_text() == "previous"
    assert sorted(file.name for file in folder.iterdir()) == ["echo", "input"]


def test_bad_outputs(folder):
    dll = copy_fixture("cli/echo.cs", folder)
    assert_refuses(kiln("build", dll, "-o", dll), 1, "would replace an input")
    assert_refuses(kiln("build", dll, "-o", dll / "echo"), 1, "cannot make the folder")


def test_terminal_shows_phases_size_and_time(folder):
    dll = copy_fixture("cli/echo.cs", folder / "input")
    ours, theirs = pty.openpty()
    command = [KILN, "build", dll, "--aot", "none"]
    with subprocess.Popen(command, cwd=folder, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that the other side has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    lines = shown.decode().strip().split("\r\n")
    assert process.returncode == 0 and len(lines) > 1, shown
    assert lines[-1].startswith("echo: ") and " MB in " in lines[-1], shown
    assert os.access(folder / "echo", os.X_OK)
