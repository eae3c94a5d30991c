"""The rhythms of a corpus. The machine writes only pitches, so each melody borrows a gait."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from generator.compose.crbm.implied import pulse
from generator.music.metre import SIXTEENTH, Metre
from generator.music.piece import Piece

MOST_RHYTHMS, MOST_DANCES = 5, 200

Rhythm = tuple[int, ...]  # the durations that fill one bar


@dataclass(frozen=True)
class Dance:
    """A melody's metre, its upbeat, and its commonest bars with how often each occurs."""

    metre: Metre
    pickup: int
    rhythms: tuple[Rhythm, ...]
    counts: tuple[int, ...]

    def to_json(self) -> list[Any]:
        rhythms = [" ".join(map(str, rhythm)) for rhythm in self.rhythms]
        return [str(self.metre), self.pickup, dict(zip(rhythms, self.counts, strict=True))]

    @classmethod
    def from_json(cls, row: list[Any]) -> "Dance":
        metre, pickup, counts = row
        ranked = Counter(counts).most_common()
        rhythms = tuple(tuple(map(int, rhythm.split())) for rhythm, _ in ranked)
        return cls(Metre.parse(metre), pickup, rhythms, tuple(count for _, count in ranked))


def _dance(piece: Piece) -> Dance | None:
    """From the whole bars in the opening metre that begin with a note and keep to sixteenths."""
    metre, onsets = piece.metre, defaultdict(list)
    if metre is None:
        return None
    for note in piece.voices[0]:
        onsets[piece.bars[piece.bar_index(note.start)]].append(note.start)
    counts = Counter(
        tuple(b - a for a, b in pairwise([*starts, bar.end]))
        for bar, starts in onsets.items()
        if (bar.metre, bar.length, bar.start) == (metre, metre.length, starts[0])
        and len(starts) > 1
        and all((start - bar.start) % SIXTEENTH == 0 for start in starts)
    )
    if counts.total() * 2 < len(onsets):
        return None  # what is left would not be this melody's gait
    rhythms, numbers = zip(*counts.most_common(MOST_RHYTHMS), strict=True)
    upbeat = piece.pickup <= pulse(metre) and piece.pickup % SIXTEENTH == 0
    return Dance(metre, piece.pickup * upbeat, rhythms, numbers)


def learn_dances(pieces: Iterable[Piece]) -> list[Dance]:
    dances = [dance for dance in map(_dance, pieces) if dance]
    return dances[:: len(dances) // MOST_DANCES + 1]
