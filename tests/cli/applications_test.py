"""Applications of the SDK, unchanged."""

from harness.cli import assert_prints, kiln
from harness.dotnet import BASE_FRAMEWORK, reference_pack, sdk_directory
from harness.shell import must_succeed

SOURCE = """using System.Linq;
await System.Threading.Tasks.Task.Yield();
foreach (var person in new[] { new Person("Ada", 36) }.Where(each => each.Age > 0))
    System.Console.WriteLine($"{person}");
record Person(string Name, int Age);
"""


def test_csharp_compiler_writes_the_same_bytes(folder):
    source, output = folder / "people.cs", folder / "people.dll"
    source.write_text(SOURCE)
    compiler = sdk_directory() / "Roslyn/bincore/csc.dll"
    references = reference_pack(BASE_FRAMEWORK) / "ref/net10.0"
    flags = ["-nologo", "-noconfig", "-deterministic", "-debug:embedded", "-optimize", f"-out:{output}", str(source)]
    flags += [f'-r:"{references}/System.{name}.dll"' for name in ("Runtime", "Console", "Linq", "Collections")]
    must_succeed(["dotnet", compiler, *flags], 600)
    expected = output.read_bytes()
    output.unlink()
    assert_prints(kiln("run", compiler, "--", *flags), "")
    assert output.read_bytes() == expected
