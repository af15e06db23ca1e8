"""The suites that need no comparison with `dotnet`: unit tests, the command line, and checking the framework."""

import importlib.util
import inspect
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from .dotnet import framework_directory
from .runner import Test
from .shell import BUILD, KILN, ROOT, Failure, must_succeed

TEST_SECONDS = 600


def unit_tests(build: Path = BUILD, settings: Mapping[str, str] | None = None) -> list[Test]:
    variables = {"KILN_TEST_FRAMEWORK": str(framework_directory()), **(settings or {})}
    names = [source.relative_to(ROOT).with_suffix("") for source in sorted(ROOT.glob("tests/unit/*/*_test.c"))]
    return [Test(str(name), partial(must_succeed, [build / name], TEST_SECONDS, variables)) for name in names]


def run_in_scratch_folder(function: Callable[[Path], None]) -> None:
    # The name has what a careless quotation or encoding would break.
    with tempfile.TemporaryDirectory(prefix="kiln tëst ") as scratch:
        try:
            function(Path(scratch).resolve())
        except AssertionError as error:
            where = inspect.trace()[-1]
            raise Failure(f"{Path(where.filename).name}:{where.lineno}: {error}") from None


def command_line_tests(suite: str, is_long: bool) -> list[Test]:
    """Each `test_` function in tests/SUITE, and for --long each `long_test_` one. It is given an empty folder."""
    tests = []
    for path in sorted(ROOT.glob(f"tests/{suite}/*_test.py")):
        spec = importlib.util.spec_from_file_location(path.stem, path)
        assert spec and spec.loader
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if name.startswith("test_") or (is_long and name.startswith("long_test_")):
                tests.append(Test(f"{suite}/{path.stem}.{name}", partial(run_in_scratch_folder, function)))
    return tests


def framework_tests() -> list[Test]:
    return [
        Test(f"check {dll.name}", partial(must_succeed, [KILN, "check", dll], TEST_SECONDS))
        for dll in sorted(framework_directory().glob("*.dll"))
    ]
