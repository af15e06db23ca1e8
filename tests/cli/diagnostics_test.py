"""The page of diagnostics."""

import re

from harness.shell import ROOT


def test_each_code_has_a_cause_and_a_remedy(_):
    defined = set(re.findall(r"X\(\w+, (\d{4}),", (ROOT / "src/support/error.h").read_text()))
    for path in [*ROOT.glob("packaging/*.targets"), *ROOT.glob("packaging/task/*.cs")]:
        defined |= set(re.findall(r"KILN(\d{4})", path.read_text()))
    page = (ROOT / "docs/diagnostics.md").read_text()
    explained = re.findall(r"^\| KILN(\d{4}) \| [^|]+ \| [^|]+ \|$", page, re.MULTILINE)
    assert defined and sorted(explained) == sorted(defined), f"docs/diagnostics.md: {defined ^ set(explained)}"
