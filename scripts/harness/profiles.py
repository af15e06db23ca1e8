"""Records the default profile, and shows what each `--aot` mode makes of one program."""

import tempfile
from pathlib import Path

from .bench.timing import print_heading, print_row, race
from .dotnet import compile_program, option
from .programs import RUN_SECONDS, build_executable, record_profile
from .shell import KILN, ROOT, Command, must_succeed

FOLDER = ROOT / "profiles"
# In the order of the profile, which is that of the code in an executable.
RECORDED = ["console.cs", "library.cs", "server.cs"]
COMPARED = {
    "none": "--aot none",
    "default": "--aot profiled",
    "profiled": "--aot profiled --profile",
    "full": "--aot full",
    "guided": "--aot full --profile",
}


def record_default_profile() -> int:
    """It has no counts, since these programs say nothing of what is hot in others."""
    output = FOLDER / "default.kprof"
    with tempfile.TemporaryDirectory(prefix="kiln-profile-") as scratch:
        parts = [record_profile(compile_program(FOLDER / name), [], Path(scratch)) for name in RECORDED]
        must_succeed([KILN, "profile", "merge", "--no-counts", "-o", output, *parts], RUN_SECONDS)
    print(must_succeed([KILN, "profile", "show", "--summary", output], RUN_SECONDS).text)
    return 0


def interpreted_methods(command: Command) -> str:
    lines = must_succeed(command, RUN_SECONDS, {"KILN_STATS": "1"}).stderr.decode().splitlines()
    return next(line.split()[-1] for line in lines if line.startswith("interpreted-methods:"))


def compare_modes(source: Path, runs: int) -> int:
    dll = compile_program(source)
    arguments = option(source, "args")
    with tempfile.TemporaryDirectory(prefix="kiln-modes-") as scratch:
        files = {title: build_executable(dll, mode, Path(scratch, mode), arguments) for mode, title in COMPARED.items()}
        commands: dict[str, Command] = {"dotnet": ["dotnet", dll, *arguments]}
        commands |= {title: [file, *arguments] for title, file in files.items()}
        costs = race(commands, runs)
        print_heading(["Build", "Size, MB", "Run, ms", "Peak memory, MB", "Interpreted methods"])
        for title, cost in costs.items():
            size = f"{files[title].stat().st_size / 1e6:.1f}" if title in files else ""
            interpreted = interpreted_methods(commands[title]) if title in files else ""
            print_row([f"`{title}`", size, f"{cost.seconds * 1000:.0f}", f"{cost.megabytes:.0f}", interpreted])
    return 0
