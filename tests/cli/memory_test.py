"""Limits on memory."""

from harness.cli import assert_prints, copy_fixture, kiln
from harness.shell import execute

# What `dotnet` usually prints. It is not asked, because how far it gets under a limit varies from run to run.
EXHAUSTED = (
    "67108864\n"
    + "OutOfMemoryException True\n" * 3
    + "Exception of type 'System.OutOfMemoryException' was thrown.\n1048576000\n"
)


def test_reaching_the_hard_limit_can_be_caught(folder):
    dll = copy_fixture("cli/hard_limit.cs", folder / "input")
    limit = {"DOTNET_GCHeapHardLimit": "4000000"}
    assert_prints(kiln("run", dll, variables=limit), EXHAUSTED)
    assert_prints(kiln("build", dll, "-o", folder / "limited"), "")
    assert_prints(execute([folder / "limited"], 60, limit), EXHAUSTED)
