"""The executable is reproducible and hardened."""

import os
import re
import shutil

from harness.cli import assert_prints, copy_fixture, kiln
from harness.dotnet import compile_program, framework_directory
from harness.programs import BUILD_SECONDS
from harness.shell import KILN, ROOT, execute, must_succeed
from harness.small_build import SmallBuild

IMPORTER = """
using System.Runtime.InteropServices;
foreach (string name in new[] { "planted", "libplanted.so" })
    Console.WriteLine(NativeLibrary.TryLoad(name, out _)
        || NativeLibrary.TryLoad(name, typeof(Program).Assembly, null, out _));
try { Missing(); } catch (DllNotFoundException) { Console.WriteLine("not found"); }
Console.WriteLine(1234.5.ToString("N1", new System.Globalization.CultureInfo("de-DE")));
Console.WriteLine(System.Security.Cryptography.SHA256.HashData([]).Length);
[DllImport("planted")] static extern void Missing();
"""


def build_elsewhere(dll, folder, *options):
    """With copies of the input, kiln and .NET, and with all else changed that should not matter."""
    inputs = shutil.copytree(dll.parent, folder / "a longer name", copy_function=shutil.copyfile)
    for path in inputs.iterdir():
        os.utime(path, (0, 0))
    for part in "bin/kiln", "lib/kiln/kiln-build":
        (folder / part).parent.mkdir(parents=True)
        shutil.copy(KILN.parents[1] / part, folder / part)
    for path in (KILN.parents[1] / "lib/kiln").iterdir():
        if path.name != "kiln-build":
            (folder / "lib/kiln" / path.name).symlink_to(path)
    framework = framework_directory()
    shutil.copytree(framework, folder / "dotnet" / framework.relative_to(framework.parents[2]))
    variables = {"DOTNET_ROOT": str(folder / "dotnet"), "TMPDIR": str(folder), "TZ": "Pacific/Apia", "LC_ALL": "tr_TR"}
    variables |= {"MALLOC_PERTURB_": "165", "MALLOC_MMAP_THRESHOLD_": "65536", "MALLOC_TOP_PAD_": "12288"}
    command = ["env", "-C", inputs, folder / "bin/kiln", "build", dll.name, "-o", "../other", "-j", "3", *options]
    must_succeed(command, BUILD_SECONDS, variables)
    return (folder / "other").read_bytes()


def test_same_bytes_whatever_the_jobs_and_the_cache(folder):
    build = SmallBuild(folder)
    cold = build.build("-O2", "-g", "-j", "1")
    for entry in build.entries()[::8]:
        entry.unlink()
    assert build.build("-O2", "-g", "-j", "2") == cold
    options = ["--aot", "profiled", "--profile", shutil.copy(build.profile, folder / "renamed.kprof"), "-g"]
    assert build_elsewhere(build.dll, folder / "elsewhere", *options, "--no-cache") == cold


def test_same_bytes_from_other_folders(folder):
    dll = compile_program(ROOT / "tests/programs/core/generics.cs")
    for number, options in enumerate([[], ["--trim", "full", "--aot", "none"]]):
        must_succeed([KILN, "build", dll, "-o", folder / "first", *options], BUILD_SECONDS)
        assert build_elsewhere(dll, folder / str(number), *options) == (folder / "first").read_bytes(), options


def test_executable_is_hardened(folder):
    dll = copy_fixture("cli/echo.cs", folder / "input")
    assert_prints(kiln("build", dll, "-o", folder / "echo"), "")
    headers = must_succeed(["readelf", "--wide", "--program-headers", "--dynamic", folder / "echo"], 60).text
    assert re.search(r"\(FLAGS_1\).* NOW PIE", headers) and "GNU_RELRO" in headers, headers
    assert re.search(r"GNU_STACK .* RW  ", headers), headers
    assert not re.search(r" RWE |TEXTREL|RPATH|RUNPATH", headers), headers
    assert all("/" not in name for name in re.findall(r"Shared library: \[(.*)\]", headers)), headers


def test_no_library_is_looked_for_in_the_working_folder(folder):
    source = folder / "importer.cs"
    source.write_text(IMPORTER)
    dll = compile_program(source)
    assert_prints(kiln("build", dll, "-o", folder / "bin/importer", "--aot", "none"), "")
    working = folder / "working"
    working.mkdir()
    shutil.copy(framework_directory() / "libSystem.Native.so", working / "libplanted.so")
    expected = execute(["env", "-C", working, "dotnet", dll], 60).stdout.decode()
    assert expected.startswith("False\nFalse\nnot found\n")
    tracing = ["strace", "-f", "-e", "trace=%file", "-o", folder / "trace"]
    for command in ["importer"], [KILN, "run", dll]:
        path = f"PATH={folder / 'bin'}:{os.environ['PATH']}"
        assert_prints(execute(["env", "-C", working, "LD_LIBRARY_PATH=", path, *tracing, *command], 120), expected)
        names = re.findall(r'"([^"]*\.(?:so|dll)\b[^"]*)"', (folder / "trace").read_text())
        assert names and not [name for name in names if not name.startswith("/") or "/working/" in name], names
