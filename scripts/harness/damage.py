"""Sends damaged assemblies through kiln, which must end with status 0, or with 1 and a message."""

import random
import re
import shutil
import struct
import tempfile
from functools import cache, partial
from pathlib import Path

from .dotnet import compile_program
from .programs import PROGRAMS
from .runner import Test
from .shell import BUILD, KILN, Failure, execute

SOURCES = [
    "core/generics.cs",
    "core/exceptions.cs",
    "core/interfaces.cs",
    "core/structs_layout.cs",
    "core/delegates.cs",
    "il/explicit_overrides.il",
    "il/unusual_control_flow.il",
]
BUILD_OPTIONS: list[list[str]] = [[], ["-O0"], ["--aot", "none", "--trim", "full"]]
SECONDS = {"check": 120, "build": 1200}
MEMORY = 4 << 30
KEPT = BUILD / "damaged"


def table_stream(content: bytes) -> range:
    root = content.index(b"BSJB")
    offset, size = struct.unpack_from("<II", content, content.index(b"#~\0", root) - 8)
    return range(root + offset, root + offset + size)


def damage(content: bytes, chance: random.Random) -> bytes:
    """Most of a file is padding and names, so two parts get more than their share: the tables, and the IL."""
    places = chance.choice([range(len(content)), table_stream(content), range(0x250, content.index(b"BSJB"))])
    result = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 4, 8, 32])):
        at = chance.choice(places)
        choices = [
            0,
            0xFF,
            chance.randrange(256),
            result[at] ^ 1 << chance.randrange(8),
            result[at] + 1,
            result[at] - 1,
        ]
        result[at] = chance.choice(choices) % 256
    return bytes(result[: chance.randrange(len(result))] if chance.random() < 0.02 else result)


def try_damaged(original: Path, command: str, seed: int, statuses: list[int]) -> None:
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(original.parent, Path(scratch, "input")))
        dll = folder / original.name
        dll.write_bytes(damage(original.read_bytes(), chance))
        options = ["-o", f"{scratch}/output", *chance.choice(BUILD_OPTIONS)] if command == "build" else []
        try:
            outcome = execute(["prlimit", f"--data={MEMORY}", KILN, command, dll, *options], SECONDS[command])
            message = outcome.stderr.decode(errors="replace")
            is_refusal = outcome.status == 1 and re.search(r": error KILN\d+: \S", message)
            # That code is for a crash which the build has survived.
            if "KILN1403" in message or not (outcome.status == 0 or is_refusal):
                raise Failure(f"the exit status was {outcome.status}\n{message[-1000:]}")
        except Failure as failure:
            kept = shutil.copytree(folder, KEPT / str(seed), dirs_exist_ok=True)
            raise Failure(f"kiln {command} {kept / dll.name} {' '.join(options[2:])}\n{failure}") from None
    statuses.append(outcome.status)


def damage_tests(command: str, seeds: range, statuses: list[int]) -> list[Test]:
    """`statuses` gets that of each run which passes."""

    def run(seed: int) -> None:
        try_damaged(compiled(SOURCES[seed % len(SOURCES)]), command, seed, statuses)

    return [Test(f"damaged {command} {seed}", partial(run, seed)) for seed in seeds]


@cache
def compiled(source: str) -> Path:
    return compile_program(PROGRAMS / source)
