"""--report and --notices."""

import json
import re
from html.parser import HTMLParser

from harness.cli import assert_prints, assert_refuses, copy_fixture, kiln
from harness.dotnet import framework_directory
from harness.shell import ROOT

QUICK, INTERPRETED = 1, 3


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids = [None]
        self.feed(path.read_text())

    def handle_starttag(self, _, attributes):
        assert not {"src", "href"} & dict(attributes).keys(), "the page must be self-contained"
        self.ids.append(dict(attributes).get("id"))

    def handle_data(self, data):
        if self.ids[-1] == "facts" and data.strip():
            self.facts = json.loads(data)


def test_report_accounts_for_the_executable(folder):
    dll = copy_fixture("cli/echo.cs", folder / "in")
    assert_prints(kiln("profile", "record", "-o", folder / "p.kprof", dll), "")
    options = ["--aot", "profiled", "--profile", folder / "p.kprof", "-O0"]
    built = kiln("build", dll, *options, "-o", folder / "a/echo", "--report", folder / "new/r.html")
    assert built.status == kiln("build", dll, *options, "-o", folder / "b/echo").status == 0, built
    assert (folder / "a/echo").read_bytes() == (folder / "b/echo").read_bytes()

    facts = Page(folder / "new/r.html").facts
    rows = [row for assembly in facts["assemblies"] for row in assembly.get("methods", [])]
    assert all((size > 0) == (state <= QUICK) for *_, state, _, size in rows)
    total = sum(row[-1] for row in rows + facts["parts"])
    assert 0.995 * facts["size"] < total <= facts["size"] == (folder / "a/echo").stat().st_size
    assert f"{facts['profile']['matched']} of {facts['profile']['entries']} profile" in built.text
    main = next(row for row in facts["assemblies"][0]["methods"] if row[3] == "<Main>$(String[])")
    assert main[:2] == ["", "Program"] and main[5] and main[6], main


def test_names_in_the_report_stay_text(folder):
    dll = copy_fixture("cli/markup_names.il", folder)
    dll.write_bytes(dll.read_bytes().replace(b"\0Main\0", b"\0M\xffin\0"))
    assert_prints(kiln("build", dll, "--aot", "none", "-o", folder / "<b>", "--report", folder / "r.html"), "")
    page = Page(folder / "r.html")
    assert "injected" not in page.ids and page.facts["name"] == "<b>"
    assert [row[:5] for row in page.facts["assemblies"][0]["methods"]] == [
        ["__proto__", "</script><h1 id=injected>", "", name, INTERPRETED]
        for name in ('<!--<script>"&amp;', "M\ufffdin")
    ]
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write", (folder / "r.html").read_text())


def test_further_outputs_replace_nothing_of_the_build(folder):
    dll = copy_fixture("cli/echo.cs", folder)
    for words in (
        ["--report", dll],
        ["--notices", folder / "out"],
        ["--report", folder / "x", "--notices", folder / "x"],
    ):
        assert_refuses(kiln("build", dll, "-o", folder / "out", *words), 1, "would replace")
    assert_refuses(kiln("build", dll, "-o", folder / "out", "--report", folder), 1, "is a folder")


def write_package(folder, name, metadata, files):
    package = folder / "packages" / name / "1.0.0"
    for path, content in {f"{name}.nuspec": f"<package><metadata>{metadata}</metadata></package>", **files}.items():
        (package / path).parent.mkdir(parents=True, exist_ok=True)
        (package / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_notices_come_from_what_is_installed(folder):
    dll = copy_fixture("cli/echo.cs", folder / "in")
    write_package(folder, "named", '<license type="expression">MIT</license><copyright>© A &amp; B</copyright>', {})
    files = {"legal/terms.md": "Own terms", "NOTICE.TXT": "Wide é".encode("utf-16")}
    write_package(folder, "filed", '<license type="file">legal\\terms.md</license>', files)
    write_package(folder, "analyser", "", {"LICENSE": "Not shipped"})
    assets = {name: {"runtime": {f"lib/{name}.dll": {}}} for name in ("named", "filed", "absent")} | {"analyser": {}}
    deps = {
        "runtimeTarget": "net",
        "targets": {"net": {f"{name}/1.0.0": value for name, value in assets.items()}},
        "libraries": {f"{name}/1.0.0": {"type": "package", "path": f"{name}/1.0.0"} for name in assets},
    }
    dll.with_suffix(".deps.json").write_text(json.dumps(deps))
    words = ["build", dll, "--aot", "none", "-o", folder / "echo", "--notices", folder / "notices.txt"]
    assert_refuses(kiln(*words, variables={"NUGET_PACKAGES": str(folder / "packages")}), 0, "KILN1001", "absent/1.0.0")
    text = (folder / "notices.txt").read_text()
    dotnet_licence = (framework_directory().parents[2] / "LICENSE.txt").read_text("utf-8-sig")
    for phrase in ("Licence: MIT", "© A & B", "Own terms", "Wide é", "Mark Adler", dotnet_licence):
        assert phrase in text, phrase
    assert (ROOT / "LICENSE").read_text() in text and "Not shipped" not in text
