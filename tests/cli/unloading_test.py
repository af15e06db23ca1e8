"""Memory stays level while code is made and dropped. `dotnet` is not asked, as its figures are its own."""

from harness.cli import copy_fixture, kiln

# The cycles of each kind, and the bytes that one may leave behind. A cycle's types and bytecode take 2 KB at least.
CYCLES = {"plug-in": 400, "two-contexts": 1000, "assembly": 1000, "method": 5000, "expression": 5000}
MOST_BYTES = {"plug-in": 1024, "two-contexts": 256, "assembly": 256, "method": 16, "expression": 16}


def test_unloading_keeps_memory_level(folder):
    dll = copy_fixture("../programs/loading/cycles.cs", folder / "input")
    for kind, count in CYCLES.items():
        outcome = kiln("run", dll, "--", kind, str(count))
        assert (outcome.status, outcome.stderr) == (0, b""), outcome
        assert int(outcome.stdout.split()[-1]) <= MOST_BYTES[kind], (kind, outcome)
