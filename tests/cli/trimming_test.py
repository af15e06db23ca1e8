"""What an executable carries, and what it says of the rest."""

import re

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.dotnet import compile_program
from harness.shell import KILN, ROOT, execute

PING = "System.Net.NetworkInformation.Ping, System.Net.Ping"
ANNOTATIONS = ROOT / "tests/programs/trimming/annotations.cs"
HELLO = ROOT / "tests/programs/core/hello.cs"

ROOTED_PROJECT = """
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup>
    <TrimmerRootAssembly Include="System.Web.HttpUtility" />
    <TrimmerRootDescriptor Include="roots.xml" />
  </ItemGroup>
</Project>
"""
ROOTS = '<linker><assembly fullname="System.Net.Ping"><type fullname="*.PingOptions" /></assembly></linker>'


def test_a_trimmed_assembly_is_named_with_its_remedy(folder):
    dll = copy_fixture("cli/named_type.cs", folder / "input")
    output = folder / "named_type"
    assert_prints(kiln("build", dll, "-o", output, "--aot", "none"), "")
    message = execute([output, PING, "throw"], 60).stdout.decode()
    assert "trimmed" in message and "'--keep System.Net.Ping'" in message, message
    never_existed = ["Nothing, Nonesuch", "throw"]
    assert_prints(execute([output, *never_existed], 60), execute(["dotnet", dll, *never_existed], 60).stdout.decode())


def test_full_trimming_drops_members_and_warns(folder):
    dll, output = compile_program(ANNOTATIONS), folder / "trimmed"
    outcome = kiln("build", dll, "-o", output, "--aot", "none", "--trim", "full")
    warned = set(re.findall(r"warning KILN1302: ([\w.+<>]+):", outcome.text))
    assert outcome.status == 0 and warned == {"Program.ShowLosses", "Shelf.Lookups.Call"}, outcome
    lost = "The method 'Shelf.NeverMade.ToString' was trimmed from this executable; build with '--keep Shelf'."
    assert_prints(execute([output, "Shelf."], 60), f"0\nFalse\n{lost}\n")

    assert kiln("build", dll, "-o", output, "--aot", "none", "--trim", "full", "--keep", "Shelf").status == 0
    assert_prints(execute([output, "Shelf."], 60), "5\nTrue\nnever made\n")


def test_a_project_names_its_roots(folder):
    (folder / "rooted.csproj").write_text(ROOTED_PROJECT)
    (folder / "roots.xml").write_text(ROOTS)
    (folder / "main.cs").write_text("foreach (var name in args) System.Console.WriteLine(System.Type.GetType(name));")
    assert kiln("build", folder, "-o", folder / "out", "--aot", "none", "--trim", "full").status == 0
    options = "System.Net.NetworkInformation.PingOptions"
    names = ["System.Web.HttpUtility, System.Web.HttpUtility", f"{options}, System.Net.Ping", PING]
    assert_prints(execute([folder / "out", *names], 60), f"System.Web.HttpUtility\n{options}\n\n")


def test_why_leads_to_a_root(folder):
    dll = compile_program(ANNOTATIONS)
    chain = [
        "Shelf.ByDependency.Found() [Shelf]",
        "  is a DynamicDependency of Shelf.Lookups.Depend(String) [Shelf]",
        "  is used by Program.Main(String[]) [annotations]",
        "  is the entry point",
    ]
    assert_prints(kiln("why", dll, "ByDependency.Found"), "\n".join(chain) + "\n")
    assert_refuses(kiln("why", dll, "Unused.Found"), 1, "nothing keeps", "Unused.Found")
    assert_refuses(kiln("why", dll), 2, "needs an input and then a name")


def test_size_accounts_for_every_byte(folder):
    output = folder / "hello"
    assert_prints(kiln("build", compile_program(HELLO), "-o", output), "")
    _, kinds, assemblies, namespaces = kiln("size", output).stdout.decode().split("\n\n")
    total = sum(float(line.split()[0]) for line in kinds.splitlines()[1:])
    assert abs(total - output.stat().st_size / 1000) < 1, kinds
    assert "Compiled methods" in kinds and "System.Console" in assemblies and "System.Text" in namespaces
    assert output.stat().st_size <= 8_000_000

    assert_refuses(kiln("size", KILN), 1, "not an executable that this kiln has built")
    (folder / "cut").write_bytes(output.read_bytes()[:100_000])
    assert_refuses(kiln("size", folder / "cut"), 1, "not an executable that this kiln has built")


def test_hello_world_is_small_when_fully_trimmed(folder):
    output = folder / "hello"
    assert_prints(kiln("build", compile_program(HELLO), "-o", output, "--trim", "full"), "")
    assert_prints(execute([output], 60), "Hello, world!\n")
    assert output.stat().st_size <= 3_500_000


def test_without_the_interpreter_what_is_missing_is_listed_and_named(folder):
    dll, output = copy_fixture("trimming/late_instantiation.cs", folder / "input"), folder / "late"
    outcome = kiln("build", dll, "-o", output, "--no-interpreter")
    assert outcome.status == 0 and "KILN1302: System.Type.MakeGenericType" in outcome.text, outcome
    lost = "The method 'Box`1..ctor' was not compiled; build without '--no-interpreter'."
    assert_prints(execute([output], 60), f"started\n{lost}\n")
