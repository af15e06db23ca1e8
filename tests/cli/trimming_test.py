"""What an executable carries, and what it says of the rest."""

from harness.cli import assert_prints, copy_fixture, kiln
from harness.shell import execute

PING = "System.Net.NetworkInformation.Ping, System.Net.Ping"


def test_a_trimmed_assembly_is_named_with_its_remedy(folder):
    dll = copy_fixture("cli/named_type.cs", folder / "input")
    output = folder / "named_type"
    assert_prints(kiln("build", dll, "-o", output, "--aot", "none"), "")
    message = execute([output, PING, "throw"], 60).stdout.decode()
    assert "trimmed" in message and "'--keep System.Net.Ping'" in message, message
    never_existed = ["Nothing, Nonesuch", "throw"]
    assert_prints(execute([output, *never_existed], 60), execute(["dotnet", dll, *never_existed], 60).stdout.decode())
