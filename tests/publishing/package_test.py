"""Kiln.Build's settings, diagnostics and incremental builds; Kiln.Tool; and installing from a clone."""

import shutil

from harness.cli import assert_prints, copy_fixture, kiln
from harness.publishing import dotnet, dotnet_must, dotnet_root, files_in, packages, run_bare
from harness.shell import ROOT, execute, must_succeed

SETTINGS = "decimal point: .\nmessage: Arg_InvalidOperationException\ncontent: {}\n"


def copy_project(folder):
    shutil.copytree(ROOT / "tests/fixtures/publishing/settings", folder / "app")


def publish(folder, *arguments):
    return dotnet_must(folder, "publish", "app", "-o", "out", *arguments)


def test_settings_and_incremental_builds(folder):
    copy_project(folder)
    dll = copy_fixture("cli/echo.cs", folder / "echo")
    profile = folder / "app/it's $(id) `id` 100% é.kprof"
    assert_prints(kiln("profile", "record", "-o", profile, dll), "")
    options = ["-r", "linux-x64", "-p:KilnReport=../a $b & c.html"]
    log = publish(folder, *options)
    assert "kiln: compiling" in log and "profile entries matched" in log, log
    assert files_in(folder / "out") == ["data/note.txt", "settings"]
    assert_prints(run_bare(folder, "out/settings"), SETTINGS.format("first"))

    (folder / "app/data/note.txt").write_text("second")
    assert "is up to date" in publish(folder, *options)
    assert_prints(run_bare(folder, "out/settings"), SETTINGS.format("second"))

    assert kiln("profile", "record", "-o", profile, dll, "--", "another run").status == 1
    assert "kiln: compiling" in publish(folder, *options, "--no-build")
    (folder / "a $b & c.html").unlink()
    assert "kiln: compiling" in publish(folder, *options, "--no-build")
    assert (folder / "a $b & c.html").exists()

    publish(folder, "-r", "linux-x64", "--no-build", "-p:PublishKiln=false")
    assert "settings.dll" in files_in(folder / "out") and (folder / "out/settings").stat().st_size < 1e6
    publish(folder, *options, "--no-build")
    assert files_in(folder / "out") == ["data/note.txt", "settings"]
    assert_prints(run_bare(folder, "out/settings"), SETTINGS.format("second"))


def test_diagnostics_are_msbuilds(folder):
    def attempt(*properties):
        return dotnet(folder, "publish", "app", "-o", "new", "--no-build", *(f"-p:{text}" for text in properties))

    copy_project(folder)
    assert "settings.dll : warning KILN1302: Program." in publish(folder, "-p:KilnTrim=full")
    for strictness in ("TreatWarningsAsErrors=true", "WarningsAsErrors=KILN1302"):
        outcome = attempt("KilnTrim=full", strictness)
        assert outcome.status == 1 and "error KILN1302" in outcome.text and not files_in(folder / "new"), outcome
    for mistake, phrase in (("KilnTrim=most", "KilnTrim: --trim takes"), ("KilnNoCache=yes", "true or false")):
        outcome = attempt(mistake)
        assert outcome.status == 1 and "error KILN1004" in outcome.text and phrase in outcome.text, outcome
    outcome = attempt("KilnTrim=full", "TreatWarningsAsErrors=true", 'NoWarn="CS0168,KILN1302"')
    assert outcome.status == 0 and "KILN1302" not in outcome.text, outcome


def test_trimming_roots(folder):
    copy_project(folder)
    unused = "System.Runtime.InteropServices.ComTypes"
    descriptor = f'<assembly fullname="System.Private.CoreLib"><type fullname="{unused}.IMoniker" /></assembly>'
    (folder / "app/roots.xml").write_text(f"<linker>{descriptor}</linker>")
    roots = '<TrimmerRootDescriptor Include="roots.xml" /><TrimmerRootAssembly Include="System.Web.HttpUtility" />'
    (folder / "Directory.Build.targets").write_text(f"<Project><ItemGroup>{roots}</ItemGroup></Project>")
    publish(folder, "-p:KilnTrim=full")
    kept = [f"{unused}.IMoniker", "System.Web.HttpUtility, System.Web.HttpUtility"]
    for name in [*kept, f"{unused}.ITypeLib2"]:
        assert_prints(run_bare(folder, "out/settings", name), SETTINGS.format("first") + f"{name in kept}\n")


def test_tool(folder):
    dll = copy_fixture("cli/echo.cs", folder / "echo")
    # The SDK runs chmod for this, so it cannot be in the bare root.
    must_succeed(
        ["dotnet", "tool", "install", "Kiln.Tool", "--tool-path", folder / "tools", "--source", packages()], 600
    )
    with_sdk = ["--ro-bind", dotnet_root(), "/usr/share/dotnet", "tools/kiln"]
    assert_prints(run_bare(folder, *with_sdk, "run", dll, "--", "one"), "[one]\n", 1)
    assert_prints(run_bare(folder, *with_sdk, "build", dll, "--aot", "none", "--no-cache", "-o", "built"), "")
    assert_prints(run_bare(folder, "./built", "two"), "[two]\n", 1)


def long_test_install_from_a_clone(folder):
    must_succeed(["git", "clone", "-q", ROOT.as_uri(), folder / "clone"], 600)
    must_succeed(["make", "-C", folder / "clone", "install", f"PREFIX={folder / 'prefix'}"], 3600)
    shutil.rmtree(folder / "clone")
    dll = copy_fixture("cli/echo.cs", folder / "echo")
    assert_prints(execute([folder / "prefix/bin/kiln", "build", dll, "-o", folder / "built"], 600), "")
    assert_prints(execute([folder / "built", "word"], 60), "[word]\n", 1)
