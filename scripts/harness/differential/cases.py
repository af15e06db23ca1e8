"""What the generators make: trees of text, from which any statement can be left out and the rest stays valid."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Choice = TypeVar("Choice")

# In a case's text, this stands for its place in the program.
NUMBER = "@NUMBER@"


class Dice:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def pick(self, choices: Sequence[Choice]) -> Choice:
        return self.random.choice(choices)


@dataclass(frozen=True)
class Statement:
    parts: tuple["str | Statement", ...]

    def text(self) -> str:
        return "\n".join(part if isinstance(part, str) else part.text() for part in self.parts)

    def smaller(self) -> Iterator["Statement"]:
        """Each way to leave one statement out."""
        for index, part in enumerate(self.parts):
            if isinstance(part, Statement):
                before, after = self.parts[:index], self.parts[index + 1 :]
                yield Statement(before + after)
                yield from (Statement((*before, smaller, *after)) for smaller in part.smaller())


def statement(*parts: str | Statement) -> Statement:
    return Statement(parts)


@dataclass(frozen=True)
class Language:
    """A program runs its cases in order, from the one that its argument numbers, and prints a line for each."""

    suffix: str
    generate: Callable[[int], Statement]  # from a seed
    frame: Path  # the program, with marks for the cases and for their calls
    call: str

    def program(self, cases: Sequence[Statement]) -> str:
        texts = "\n".join(case.text().replace(NUMBER, str(number)) for number, case in enumerate(cases))
        calls = "\n".join(self.call.replace(NUMBER, str(number)) for number in range(len(cases)))
        return self.frame.read_text().replace("// CASES", texts).replace("// CALLS", calls)
