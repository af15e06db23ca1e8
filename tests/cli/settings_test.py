"""`runtimeconfig.json` and `deps.json` as people save them mean what they mean to `dotnet`."""

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.dotnet import BASE_FRAMEWORK
from harness.shell import execute

PROGRAM = """// reference: cli/Shelf.cs
foreach (string name in "Text Whole Tenth Sum Large Flag Nothing List Twice Cut".Split())
    Console.WriteLine($"{name}={AppContext.GetData(name)}");
Console.WriteLine(System.Reflection.Assembly.Load("Shelf").GetName().Name);
"""
CONFIG = """{"runtimeOptions": {
  "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
  "configProperties": {
    "Text": "café // /* \\" \\\\", "Whole": 42, "Tenth": 0.1, "Sum": 0.30000000000000004, "Large": 1e3, "Flag": true,
    "Nothing": null, "List": [1, {"a": "b"}], "Twice": 1, "Twice": 2, "Cut": "a\\u0000b"
}}}
"""
DEPS = """{"runtimeTarget": {"name": "net"},
  "targets": {"net": {"settings/1.0.0": {"runtime": {"settings.dll": {}, "Shelf.dll": {}}}}},
  "libraries": {"settings/1.0.0": {"type": "project", "sha512": ""}}
}
"""
FORMS = [
    lambda text: text,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: '/* "first"\n */\t' + text.replace("\n", " // it's \"a note /*\r\n") + "// last",
]


def test_settings_and_dependencies_in_each_form(folder):
    (folder / "settings.cs").write_text(PROGRAM)
    dll = copy_fixture(str(folder / "settings.cs"), folder / "app")
    for form in FORMS:
        dll.with_suffix(".runtimeconfig.json").write_bytes(form(CONFIG).encode())
        dll.with_suffix(".deps.json").write_bytes(form(DEPS).encode())
        expected = execute(["dotnet", dll], 60).stdout.decode()
        assert "Whole=42" in expected and expected.endswith("Shelf\n"), expected
        assert_prints(kiln("run", dll), expected)
    assert_prints(kiln("build", dll, "--aot", "none", "-o", folder / "settings"), "")
    assert_prints(execute([folder / "settings"], 60), expected)

    dll.with_suffix(".runtimeconfig.json").write_text(CONFIG.replace('b"\n}}}', 'b",\n}}}'))
    assert execute(["dotnet", dll], 60).status != 0
    assert_refuses(kiln("run", dll), 1, "settings.runtimeconfig.json", "line 6")


def test_another_major_version_is_refused_by_name(folder):
    dll = copy_fixture("cli/echo.cs", folder / "app")
    for version in "9.0.4", "11.0.0-rc.1":
        framework = folder / "dotnet/shared" / BASE_FRAMEWORK / version
        framework.mkdir(parents=True)
        (framework / f"{BASE_FRAMEWORK}.deps.json").touch()
    outcome = kiln("build", dll, "-o", folder / "echo", variables={"DOTNET_ROOT": str(folder / "dotnet")})
    assert_refuses(outcome, 1, "no .NET 10 runtime", "9.0.4", "11.0.0-rc.1")

    config = dll.with_suffix(".runtimeconfig.json")
    config.write_text(config.read_text().replace("10.0.0", "11.0.0"))
    assert_refuses(kiln("build", dll, "-o", folder / "echo"), 1, f"{BASE_FRAMEWORK} 11.0.0", "implements .NET 10")
