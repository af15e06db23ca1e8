"""`kiln profile record` and `kiln build --instrument`. tests/unit/profile/probes_test.c checks the counts."""

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.shell import KILN, execute

STARTED = "started\n"
LATE = "started\nlate\n"
# The fixture's arguments, and the output and status that `dotnet` gives.
ENDINGS = [
    (["return"], STARTED, 3),
    (["exit"], STARTED, 4),
    (["throw"], STARTED, 134),
    (["fail"], STARTED, 134),
    (["signal", "SIGTERM"], STARTED, 143),
    (["signal", "SIGINT"], STARTED, 130),
    (["observe-signal", "SIGTERM"], "started\nseen\n", 143),
    (["cancel-signal", "SIGINT"], LATE, 3),
]
# A shell starts a background job with Ctrl-C ignored.
WITH_CTRL_C = ["env", "--default-signal=INT"]


def recorded(profile):
    """Those of the fixture's methods that the profile names, each after its length. It is then removed."""
    content = profile.read_bytes()
    profile.unlink()
    return [name for name in ("StartUp", "Work", "Choose", "Late") if bytes([len(name)]) + name.encode() in content]


def check_endings(command, profile, variables=None):
    for arguments, stdout, status in ENDINGS:
        outcome = execute([*WITH_CTRL_C, *command, *arguments], 60, variables)
        assert (outcome.status, outcome.stdout.decode()) == (status, stdout), (arguments, outcome)
        assert recorded(profile) == ["StartUp", "Work", "Choose"] + ["Late"] * (stdout == LATE), arguments
    assert not list(profile.parent.iterdir())


def test_every_ending_writes_the_profile(folder):
    profile = folder / "new folder/app.kprof"
    check_endings([KILN, "profile", "record", "-o", profile, copy_fixture("cli/recorded.cs", folder), "--"], profile)


def test_recording_stops_early(folder):
    profile = folder / "app.kprof"
    record = ["profile", "record", "-o", profile, copy_fixture("cli/recorded.cs", folder)]
    for name in ("Work", "Phases.Work", "Phases::Work"):
        assert_prints(kiln(*record, "--stop-at", name, "--", "return"), STARTED, 3)
        assert recorded(profile) == ["StartUp", "Work"], name
    outcome = kiln(*record, "--stop-at", "ases.Work", "--", "return")
    assert outcome.status == 3 and b"no method named 'ases.Work'" in outcome.stderr, outcome
    assert "Choose" in recorded(profile)
    assert_prints(kiln(*record, "--duration", "0.01", "--", "await-file", profile), LATE, 3)
    assert "Late" not in recorded(profile)


def test_output_that_cannot_be_written(folder):
    dll = copy_fixture("cli/recorded.cs", folder)
    assert_refuses(kiln("profile", "record", "-o", folder, dll), 1, "it is a folder")
    assert_refuses(kiln("profile", "record", "-o", dll / "app.kprof", dll), 1, "recorded.dll")


def test_instrumented_executable(folder):
    """Half of it is compiled, so both engines add to one profile."""
    executable, profile = folder / "app", folder / "profiles/app.kprof"
    dll = copy_fixture("cli/recorded.cs", folder)
    assert_prints(kiln("build", dll, "--instrument", "--aot", "random:1", "-O0", "-o", executable), "")
    variables = {"KILN_PROFILE_OUTPUT": str(profile)}
    check_endings([executable], profile, variables)
    assert_prints(execute([executable, "return"], 60, {**variables, "KILN_PROFILE_STOP_AT": "Work"}), STARTED, 3)
    assert recorded(profile) == ["StartUp", "Work"]
    assert_refuses(execute([executable], 60, {**variables, "KILN_PROFILE_DURATION": "soon"}), 1, "number of seconds")

    assert_prints(execute([executable, "return"], 60, {"KILN_PROFILE_OUTPUT": f"{profile}.%p"}), STARTED, 3)
    (numbered,) = profile.parent.iterdir()
    assert numbered.suffix[1:].isdigit(), numbered
    assert_prints(execute(["env", "--chdir", folder, executable, "return"], 60), STARTED, 3)
    assert "Choose" in recorded(folder / "recorded.kprof")
