"""Time in ticks, metres and bars."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

QUARTER = 24
EIGHTH = QUARTER // 2
SIXTEENTH = QUARTER // 4


@dataclass(frozen=True, slots=True)
class Metre:
    count: int
    unit: int

    @property
    def length(self) -> int:
        return self.count * 4 * QUARTER // self.unit

    @property
    def is_compound(self) -> bool:
        return self.count % 3 == 0 and self.count > 3

    @property
    def beat(self) -> int:
        """The ticks in one felt beat: a dotted quarter in 6/8."""
        return 4 * QUARTER // self.unit * (3 if self.is_compound else 1)

    def __str__(self) -> str:
        return f"{self.count}/{self.unit}"

    @classmethod
    def parse(cls, text: str) -> "Metre":
        written = {"C": "4/4", "C|": "2/2"}.get(text.strip().upper(), text.strip())
        found = re.fullmatch(r"([1-9]\d?)\s*/\s*(1|2|4|8|16|32)", written)
        if not found:
            raise ValueError(f"{text!r} is not a metre; write one like '4/4', '3/4' or '6/8'")
        return cls(int(found[1]), int(found[2]))


@dataclass(frozen=True, slots=True)
class Bar:
    """One stretch between bar lines, which may be shorter than its metre.

    `offset` is the part of the metre that lies before `start`: a quarter's pickup in 4/4, or
    the rest of a bar split by a repeat sign, has an offset of three quarters. Unmetred music
    has no `metre`. `signature` counts the sharps in force, or the flats if it is negative.
    """

    start: int
    length: int
    metre: Metre | None
    signature: int = 0
    offset: int = 0

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def beat(self) -> int:
        """The ticks in one felt beat, which is a quarter in unmetred music."""
        return self.metre.beat if self.metre else QUARTER


def regular_bars(
    metre: Metre, length: int, signature: int = 0, pickup: int = 0, splits: Iterable[int] = ()
) -> tuple[Bar, ...]:
    """Bar `length` ticks in one metre, with further lines at `splits` for repeat signs."""
    lines = sorted({0, *range(pickup, length, metre.length), *splits, length})
    return tuple(
        Bar(start, end - start, metre, signature, (start - pickup) % metre.length)
        for start, end in pairwise(lines)
    )
