"""The kinds of input, and where .NET is found. None of these needs a package from the network."""

from harness.cli import assert_prints, copy_fixture, kiln
from harness.dotnet import framework_directory
from harness.shell import execute

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><ImplicitUsings>enable</ImplicitUsings>{properties}</PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
</Project>
"""
RESOURCES = """<root>
  <resheader name="resmimetype"><value>text/microsoft-resx</value></resheader>
  <data name="Greeting"><value>{text}</value></data>
</root>
"""


def write_project(path, properties, items=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(PROJECT.format(properties=properties, items=items))
    return path


def test_single_file(folder):
    source = folder / "one file.cs"
    source.write_text("Console.WriteLine(System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported);\n")
    assert_prints(kiln("run", source), "True\n")


def test_folder_with_configuration_properties_and_a_list_of_frameworks(folder):
    write_project(
        folder / "app.csproj",
        "<OutputType>Exe</OutputType><TargetFrameworks>net10.0</TargetFrameworks>",
        '<RuntimeHostConfigurationOption Include="Chosen" Value="$(Configuration) $(Flavour)" />',
    )
    (folder / "app.cs").write_text('Console.WriteLine(AppContext.GetData("Chosen"));\n')
    assert_prints(kiln("run", folder, "-c", "Debug", "-p:Flavour=mint"), "Debug mint\n")


def test_project_with_a_reference_and_a_satellite(folder):
    write_project(folder / "words/words.csproj", "<TargetFramework>net10.0</TargetFramework>")
    (folder / "words/Text.resx").write_text(RESOURCES.format(text="hello"))
    (folder / "words/Text.fr.resx").write_text(RESOURCES.format(text="bonjour"))
    (folder / "words/Words.cs").write_text(
        "public static class Words { public static string Greet(string culture) =>"
        ' new System.Resources.ResourceManager("words.Text", typeof(Words).Assembly)'
        '.GetString("Greeting", new System.Globalization.CultureInfo(culture)); }\n'
    )
    project = write_project(
        folder / "app/app.csproj",
        "<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>",
        '<ProjectReference Include="../words/words.csproj" />',
    )
    (folder / "app/app.cs").write_text('Console.WriteLine(Words.Greet("fr-CA") + " " + Words.Greet("de"));\n')
    assert_prints(kiln("build", project, "--aot", "none", "-o", folder / "greet"), "")
    assert_prints(execute([folder / "greet"], 60), "bonjour hello\n")
    assert_prints(kiln("run", folder / "app/bin/Release/net10.0/app.dll"), "bonjour hello\n")


def test_dotnet_behind_a_wrapper(folder):
    """The framework is under a path that only the wrapper knows, and only it has the version that is asked for."""
    dll = copy_fixture("cli/echo.cs", folder / "app")
    config = dll.with_suffix(".runtimeconfig.json")
    config.write_text(config.read_text().replace("10.0.0", "10.0.999"))
    versions = folder / "hidden/shared/Microsoft.NETCore.App"
    (versions / "10.0.999").mkdir(parents=True)
    for file in framework_directory().iterdir():
        (versions / "10.0.999" / file.name).symlink_to(file)
    wrapper = folder / "dotnet"
    wrapper.write_text(f"#!/bin/sh\necho 'Microsoft.NETCore.App 10.0.999 [{versions}]'\n")
    wrapper.chmod(0o755)
    assert_prints(kiln("run", dll, "--", "x", variables={"PATH": str(folder), "DOTNET_ROOT": ""}), "[x]\n", 1)
