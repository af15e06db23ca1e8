"""What an executable carries, and what it says of the rest."""

import json
import re

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.dotnet import compile_program
from harness.shell import KILN, ROOT, execute

PING = "System.Net.NetworkInformation.Ping, System.Net.Ping"
ANNOTATIONS = ROOT / "tests/programs/trimming/annotations.cs"
FIXTURES = ROOT / "tests/fixtures"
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


def test_reflection_names_what_it_misses_and_the_remedy(folder):
    dll, output = compile_program(FIXTURES / "trimming/missing.cs"), folder / "missing"
    assert kiln("build", dll, "-o", output, "--aot", "none", "--trim", "full").status == 0
    lines = execute([output, "Shelf"], 60).stdout.decode().splitlines()
    names = ["Shelf.Unused", "Shelf.NeverMade", "Shelf.NeverMade", "Shelf.ByName.Lost", "System.Net.Ping"]
    for line, name in zip(lines, names, strict=True):
        assert name in line and "trimmed from this executable" in line and "--keep" in line, line

    remedies = ["--keep", "Shelf", "--keep", "System.Net.Ping"]
    assert kiln("build", dll, "-o", output, "--aot", "none", "--trim", "full", *remedies).status == 0
    assert_prints(execute([output, "Shelf"], 60), "found\n" * len(names))


def test_the_main_assembly_is_substituted_and_checked(folder):
    dll, output = copy_fixture("trimming/instructed.cs", folder / "input"), folder / "instructed"
    config = dll.with_suffix(".runtimeconfig.json")
    settings = json.loads(config.read_text())
    settings["runtimeOptions"]["configProperties"] = {"Instructed.IsDynamic": False}
    config.write_text(json.dumps(settings))
    outcome = kiln("build", dll, "-o", output, "--aot", "none", "--trim", "full")
    warnings = re.findall(r"warning KILN1302: ([\w.+<>]+): (.*)", outcome.text)
    expected = {
        "instructed": "names the method 'Misspelt'",
        "Program.Amount": "substitution is ignored",
        "Program.Depend": "names the member 'Nothing'",
        "Program.MakeAny": "CreateInstance is given a type that is not known",
        "Program.UseRisky": 'Risky.Run may need code that is trimmed ("It scans.")',
    }
    assert sorted(name for name, _ in warnings) == sorted(expected), outcome
    assert all(expected[name] in message for name, message in warnings), outcome
    assert_prints(execute([output], 60), "True 7 5000000000 2.5 déjà vu Friday True 9\n")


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
    overload = kiln("why", dll, "System.Console::WriteLine(String)").stdout.decode()
    assert overload.startswith("System.Console.WriteLine(String) [") and "\n\n" not in overload, overload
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
    outcome = kiln("build", dll, "-o", output, "--no-interpreter", "--trim", "full")
    assert outcome.status == 0 and "KILN1302: System.Type.MakeGenericType" in outcome.text, outcome
    lost = "The method 'Box`1..ctor' was not compiled; build without '--no-interpreter'."
    assert_prints(execute([output], 60), f"started\n{lost}\n")
