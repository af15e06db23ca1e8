"""The SDK's templates and kiln's examples, published where there is no LLVM, clang or gcc."""

import json
import shutil
import sys
from urllib.request import ProxyHandler, Request, build_opener

from harness.cli import assert_prints
from harness.publishing import dotnet_must, files_in, run_bare, serving
from harness.shell import ROOT, execute


def publish_template(folder, *template, mode="none"):
    dotnet_must(folder, "new", *template, "-o", "dé mo", "-n", "app", "--no-restore", "--no-update-check")
    dotnet_must(folder, "add", "dé mo", "package", "Kiln.Build")
    dotnet_must(folder, "publish", "dé mo", "-o", "out", "-p:PublishKiln=true", f"-p:KilnAot={mode}")


def publish_example(folder, name):
    shutil.copytree(ROOT / "examples" / name, folder / name, ignore=shutil.ignore_patterns("bin", "obj"))
    return dotnet_must(folder, "publish", name, "-o", "out")


def fetch(url, body=None):
    request = Request(url, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
        return json.load(response)


def check_web_api(folder, mode):
    publish_template(folder, "webapi", "--no-openapi", mode=mode)
    content = ["app.staticwebassets.endpoints.json", "appsettings.Development.json", "appsettings.json"]
    assert files_in(folder / "out") == ["app", *content]
    with serving(folder / "out/app") as url:
        assert [len(day) for day in fetch(f"{url}/weatherforecast")] == [4] * 5


def test_console(folder):
    publish_template(folder, "console")
    assert files_in(folder / "out") == ["app"]
    assert_prints(run_bare(folder, "out/app"), "Hello, World!\n")


def test_fsharp(folder):
    publish_template(folder, "console", "-lang", "F#")
    assert files_in(folder / "out") == ["app"]
    assert_prints(run_bare(folder, "out/app"), "Hello from F#\n")


def test_web_api(folder):
    check_web_api(folder, "none")


def long_test_compiled_web_api(folder):
    check_web_api(folder, "full")


def test_native_library(folder):
    dotnet_must(folder, "new", "classlib", "-n", "Sums", "--no-restore", "--no-update-check")
    dotnet_must(folder, "add", "Sums", "package", "Kiln.Build")
    (folder / "Sums/Class1.cs").write_text("""static class Sums {
        [System.Runtime.InteropServices.UnmanagedCallersOnly(EntryPoint = "sums_add")]
        static int Add(int a, int b) => AppContext.GetData("System.Globalization.Invariant") is null ? 0 : a + b;
    }""")
    properties = ["PublishKiln=true", "NativeLib=Shared", "KilnAot=none", "InvariantGlobalization=true"]
    dotnet_must(folder, "publish", "Sums", "-o", "out", *(f"-p:{text}" for text in properties))
    assert files_in(folder / "out") == ["libSums.h", "libSums.so"]
    caller = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).sums_add(40, 2))"
    assert_prints(execute([sys.executable, "-c", caller, folder / "out/libSums.so"], 60), "42\n")


def test_command_line_example(folder):
    assert "warning" not in publish_example(folder, "wordcount")
    (folder / "text").write_text("Été, the kiln; THE été.\nthe")
    assert_prints(run_bare(folder, "out/wordcount", "--top", "2", "text"), "      3 the\n      2 été\n")


def test_web_example(folder):
    assert "profile entries matched" in publish_example(folder, "shop")
    with serving(folder / "out/shop") as url:
        mug = {"id": 1, "name": "Mug", "price": 7.5}
        assert fetch(f"{url}/products", {"name": "Mug", "price": 7.5}) == fetch(f"{url}/products/1") == mug
        assert (fetch(f"{url}/products?under=8"), fetch(f"{url}/products?under=7")) == ([mug], [])
