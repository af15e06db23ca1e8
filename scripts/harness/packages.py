"""The projects of tests/packages, which use real packages from NuGet, under `dotnet`, kiln and NativeAOT.

A project's one source file takes the comments that dotnet.py describes for running a program, and one more:
    // varies: 'PATTERN'...     regular expressions for output that is not compared, such as durations
"""

import re
import shutil
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from xml.etree import ElementTree

from .dotnet import dotnet_command, option
from .programs import BUILD_SECONDS, build_executable, require_same, run_program
from .runner import Test
from .shell import BUILD, KILN, ROOT, Command, Failure, Outcome, execute, must_succeed

PACKAGES = ROOT / "tests/packages"
# Directory.Build.props sends MSBuild's output here.
ARTIFACTS = BUILD / "compatibility"
MSBUILD_FLAGS = ["-c", "Release", "--disable-build-servers", "--nologo", "-v:quiet"]
NATIVE_AOT = "nativeaot"
# Quick to restore and build, and between them they emit IL and types, load a native library and read deps.json.
QUICK_PROJECTS = ["dapper_sqlite", "moq_mocks", "newtonsoft_json", "serilog_json"]


@dataclass(frozen=True)
class Project:
    file: Path

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def source(self) -> Path:
        return next(self.file.parent.glob("*.[cf]s"))

    @property
    def dll(self) -> Path:
        return ARTIFACTS / "bin" / self.name / "release" / f"{self.name}.dll"

    @property
    def packages(self) -> list[str]:
        """Each name with its version."""
        pinned = ElementTree.parse(PACKAGES / "Directory.Packages.props").iter("PackageVersion")
        versions = {each.attrib["Include"]: each.attrib["Version"] for each in pinned}
        names = [each.attrib["Include"] for each in ElementTree.parse(self.file).iter("PackageReference")]
        return [f"{name} {versions[name]}" for name in names]


def find_projects(filters: Sequence[str]) -> list[Project]:
    projects = [Project(file) for file in sorted(PACKAGES.glob("*/*.[cf]sproj"))]
    for text in filters:
        if not any(text in project.name for project in projects):
            raise Failure(f"no project in {PACKAGES.relative_to(ROOT)} matches '{text}'")
    return [project for project in projects if not filters or any(text in project.name for text in filters)]


class Solution:
    """Restores and builds some projects when first asked, in one run of MSBuild, whose start is most of the cost."""

    def __init__(self, projects: Sequence[Project]) -> None:
        self.projects = projects
        self.lock = threading.Lock()
        self.outcome: Outcome | None = None

    def build(self) -> None:
        with self.lock:
            self.outcome = self.outcome or self.run_msbuild()
        if self.outcome.status != 0:
            raise Failure(f"the projects did not build\n{self.outcome.text}")

    def run_msbuild(self) -> Outcome:
        solution = ElementTree.Element("Solution")
        for project in self.projects:
            ElementTree.SubElement(solution, "Project", Path=str(project.file))
        with tempfile.NamedTemporaryFile(suffix=".slnx") as file:
            ElementTree.ElementTree(solution).write(file.name)
            return execute(["dotnet", "build", file.name, "-maxCpuCount:1", *MSBUILD_FLAGS], BUILD_SECONDS)


def run_project(command: Command, project: Project) -> Outcome:
    outcome = run_program(command, project.source)
    stdout = outcome.stdout
    for pattern in option(project.source, "varies"):
        stdout = re.sub(pattern.encode(), b"", stdout)
    return replace(outcome, stdout=stdout)


@cache
def reference(project: Project) -> Outcome:
    expected = run_project(dotnet_command(project.dll), project)
    if not expected.stdout or expected.stderr:
        raise Failure(f"dotnet printed nothing or complained, and exited with {expected.status}\n{expected.text}")
    return expected


def publish_native_aot(project: Project, folder: Path) -> Path:
    # Its restore differs from an ordinary one, so it has intermediate files of its own.
    properties = ["-p:PublishAot=true", f"-p:ArtifactsPath={ARTIFACTS / 'nativeaot-objects'}"]
    must_succeed(["dotnet", "publish", project.file, "-o", folder, *properties, *MSBUILD_FLAGS], BUILD_SECONDS)
    return folder / project.name


def prepare(project: Project, mode: str, folder: Path) -> Command:
    """Returns the command that runs the project in this mode, after building what that needs in `folder`."""
    if mode == "run":
        return [KILN, "run", project.dll, "--"]
    return [publish_native_aot(project, folder) if mode == NATIVE_AOT else build_executable(project.dll, mode, folder)]


def compare(solution: Solution, project: Project, mode: str) -> None:
    solution.build()
    with tempfile.TemporaryDirectory(prefix="kiln-test-") as scratch:
        require_same(reference(project), run_project(prepare(project, mode, Path(scratch)), project))


def package_tests(is_long: bool) -> list[Test]:
    solution = Solution(find_projects([] if is_long else QUICK_PROJECTS))
    return [
        Test(f"packages/{project.name} ({mode})", partial(compare, solution, project, mode))
        for mode in (["run", "none", "full"] if is_long else ["run"])
        for project in solution.projects
    ]


def first_complaint(text: str) -> str:
    lines = text.split("\n")
    return next((line for line in lines if re.search(r"Exception|\berror\b", line)), lines[0]).strip()[:300]


def describe(project: Project, mode: str) -> tuple[bool, str]:
    """Whether the project behaves as under `dotnet`, and a cell of the table. The executable is kept, to look at."""
    folder = ARTIFACTS / mode / project.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    expected = reference(project)
    try:
        command = prepare(project, mode, folder)
    except Failure as failure:
        return False, f"does not build: {first_complaint(str(failure))}"
    actual = run_project(command, project)
    try:
        require_same(expected, actual)
    except Failure as failure:
        return False, f"fails: {first_complaint(actual.stderr.decode(errors='replace') or str(failure))}"
    return True, "same as dotnet"


def print_compatibility(filters: Sequence[str], modes: Sequence[str]) -> int:
    """Prints a table in Markdown. Only a failure of kiln's makes the status 1."""
    projects = find_projects(filters)
    Solution(projects).build()
    print("| Program | Packages | " + " | ".join(modes) + " |\n|" + " --- |" * (len(modes) + 2), flush=True)
    status = 0
    for project in projects:
        results = {mode: describe(project, mode) for mode in modes}
        cells = [project.name, ", ".join(project.packages), *(text for _, text in results.values())]
        print("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |", flush=True)
        if any(not is_same and mode != NATIVE_AOT for mode, (is_same, _) in results.items()):
            status = 1
    return status
