"""What the compiler foresees that reflection will call."""

from harness.cli import assert_prints, copy_fixture, kiln
from harness.shell import KILN, execute

TARGETS = ["Registration.Register", "Provider.ToString", "Matcher.Any", "Matcher.Describe", "].get_Count"]
TARGETS += ["Helpers.Convert", "Service..ctor", "Middleware.InvokeAsync"]


def interpreted_targets(*command):
    outcome = execute(command, 60, {"KILN_DUMP_BYTECODE": "."})
    assert outcome.status == 0, outcome
    names = [line for line in outcome.stderr.decode().splitlines() if line.startswith(("Providers.", "<>f__"))]
    # The adapter that supplies a generic context is made for each exact instantiation, at run time.
    names = [name for name in names if not name.endswith("{instantiating}")]
    return [target for target in TARGETS if any(target in name for name in names)]


def test_methods_that_reflection_calls_are_compiled(folder):
    dll = copy_fixture("cli/guessed.cs", folder / "input")
    assert interpreted_targets(KILN, "run", dll) == TARGETS
    assert_prints(kiln("build", dll, "-o", folder / "guessed"), "")
    assert_prints(execute([folder / "guessed"], 60), execute(["dotnet", dll], 60).stdout.decode())
    interpreted = interpreted_targets(folder / "guessed")
    assert not interpreted, interpreted
