"""Whatever happens to a build, the output is the previous executable or the right one."""

import os
import select
import shutil
import signal
from pathlib import Path

from harness.cli import assert_refuses, kiln
from harness.small_build import SmallBuild

STUCK_LINKER = """#!/bin/sh
for word; do [ "$previous" != -o ] || echo partial >"$word"; previous=$word; done
sleep 600 &
echo $! >"$0.started"
wait
"""


def with_fault(build, fault):
    """Counts each process's system calls apart."""
    call = fault.split(":")[0]
    return ["strace", "-f", "-o", build.profile.with_name("trace"), "-e", f"trace={call}", "-e", f"inject={fault}"]


def family(process):
    """The process and its descendants, parents first."""
    children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    return [process, *(member for child in children for member in family(int(child)))]


def start_stuck_worker(build):
    """The worker prints more than a pipe holds, so it is there for as long as nothing reads."""
    return build.start("-j", "1", KILN_DUMP_LLVM=".")


def test_method_that_kiln_or_llvm_fails_on_is_named_and_interpreted(folder):
    build = SmallBuild(folder)
    outcome = build.run(KILN_FAIL_IR="System.Console.WriteLine", KILN_FAIL_LLVM="<Main>")
    first, second = outcome.stderr.decode().splitlines()
    assert outcome.status == 0 and "System.Console.dll: warning KILN1403: System.Console.WriteLine: " in first, outcome
    assert second.startswith(f"{build.dll}: warning KILN1403: Program.<Main>$: ") and "interpreted" in second, outcome
    build.assert_works()
    assert not build.litter()

    working = build.output.read_bytes()
    assert_refuses(build.run(KILN_FAIL_IR="."), 1, "error KILN1403", "kiln crashed")
    assert build.output.read_bytes() == working and not build.litter()


def test_failed_method_is_an_error_with_no_interpreter(folder):
    build = SmallBuild(folder)
    variables = {"KILN_FAIL_IR": "<Main>"}
    outcome = kiln("build", build.dll, "-o", build.output, "-O0", "--no-interpreter", variables=variables)
    assert_refuses(outcome, 1, "error KILN1403: Program.<Main>$: ", "without --no-interpreter")
    assert not build.output.exists()


def test_worker_that_is_killed_changes_nothing(folder):
    build = SmallBuild(folder)
    with start_stuck_worker(build) as process:
        process.stderr.read(1)
        os.kill(family(process.pid)[2], signal.SIGKILL)
        assert b"KILN1403" not in process.stderr.read() and process.wait() == 0
    disturbed = build.output.read_bytes()
    shutil.rmtree(build.cache / "objects")
    assert build.build() == disturbed


def test_interruption_leaves_no_process_or_file(folder):
    build = SmallBuild(folder)
    for send, number in (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.kill, signal.SIGHUP):
        with start_stuck_worker(build) as process:
            process.stderr.read(1)
            members = family(process.pid)
            send(process.pid, number)
            assert process.wait() == -number and len(members) == 3
        assert not [member for member in members if Path(f"/proc/{member}").exists()]
        assert not build.litter() and not build.output.exists()


def test_interruption_or_kill_while_linking(folder):
    build = SmallBuild(folder)
    expected = build.build()
    linker = folder / "bin/ld.lld-19"
    linker.parent.mkdir()
    linker.write_text(STUCK_LINKER)
    linker.chmod(0o755)
    started = Path(f"{linker}.started")
    os.mkfifo(started)
    path = f"{linker.parent}:{os.environ['PATH']}"

    with build.start(PATH=path) as process:
        grandchild = int(started.read_text())
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert not Path(f"/proc/{grandchild}").exists() and not build.litter()

    with build.start(PATH=path) as process:
        started.read_text()
        litter = build.litter()
        assert build.build() == expected and build.litter() == litter, "a living build lost its files"
        builder = os.pidfd_open(family(process.pid)[1])
        os.killpg(process.pid, signal.SIGKILL)
        select.select([builder], [], [])
        os.close(builder)
    assert build.output.read_bytes() == expected and len(build.litter()) == 2
    assert build.build() == expected and not build.litter()


def test_kill_or_full_disk_at_any_step(folder):
    build = SmallBuild(folder)
    expected = build.build()
    for fault, phrase in ("/^rename:signal=KILL", "Killed"), ("/^rename:error=ENOSPC", "No space left"):
        for step in 1, 4, 16, 32:
            build.output.write_text("previous")
            for entry in sorted(build.cache.glob("objects/*.o"))[:4]:
                entry.unlink()
            outcome = build.run(through=with_fault(build, f"{fault}:when={step}+"))
            assert outcome.status == 1 and phrase in outcome.text.splitlines()[-1], outcome
            assert build.output.read_text() == "previous" and not build.litter()
    for size in 1, 20_000, len(expected) - 1:
        outcome = build.run(through=["prlimit", f"--fsize={size}"])
        assert outcome.status == 1 and "File too large" in outcome.text.splitlines()[-1], outcome
        assert build.output.read_text() == "previous" and not build.litter()
    assert build.build() == expected
