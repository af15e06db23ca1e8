"""What a program is spared before and around `Main`."""

from harness.cli import assert_prints, copy_fixture, kiln
from harness.shell import execute

INVARIANT = "'' '' 1,234.5 aa\n"


def test_the_default_culture_follows_the_locale(folder):
    dll = copy_fixture("cli/default_culture.cs", folder / "input")
    for variables in (
        {"LC_ALL": "C"},
        {"LC_ALL": "C.UTF-8", "LANG": "de_DE.UTF-8"},
        {"LC_ALL": "POSIX"},
        {"LC_ALL": "de_DE.UTF-8", "LANG": "C"},
        {"LC_ALL": "", "LANG": "de_DE.UTF-8"},
        {"LC_MESSAGES": "de_DE.UTF-8", "LANG": "C"},
    ):
        expected = execute(["dotnet", dll, "de-DE"], 60, variables).stdout.decode()
        assert expected.endswith("1.234,5\n")
        assert_prints(kiln("run", dll, "--", "de-DE", variables=variables), expected)


def test_icu_is_loaded_only_when_it_is_needed(folder):
    dll = copy_fixture("cli/default_culture.cs", folder / "input")
    program = folder / "program"
    assert_prints(kiln("build", dll, "-o", program), "")
    assert_prints(execute([program, "de-DE"], 60, {"LC_ALL": "C"}), INVARIANT + "1.234,5\n" * 4)

    # These files hide every version of it.
    hiding = folder / "hiding"
    hiding.mkdir()
    for major in range(50, 120):
        for minor in ("", ".1", ".2", ".3", ".4", ".5"):
            (hiding / f"libicuuc.so.{major}{minor}").write_text("not a library\n" * 100)
    without_icu = {"LC_ALL": "C", "LD_LIBRARY_PATH": str(hiding)}
    assert_prints(execute([program], 60, without_icu), INVARIANT)
    outcome = execute([program, "de-DE"], 60, without_icu)
    assert outcome.status != 0 and b"Couldn't find a valid ICU package" in outcome.stderr, outcome
