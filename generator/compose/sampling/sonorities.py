"""Chords as numbers: twelve bits for the pitch classes, and above them twelve for the bass."""

from collections.abc import Iterable

import numpy as np

from generator.music.chords import QUALITIES
from generator.music.grid import REST
from generator.music.piece import BASS
from generator.music.progression import mask_of

MAJOR_TRIAD, MINOR_TRIAD = QUALITIES["major"], QUALITIES["minor"]
CLASSES = 4095  # the bits of the pitch classes
MOST = 84  # sonorities that one frame can allow


def sonority(root: int, intervals: Iterable[int], bass: int = 0) -> int:
    """The chord of `intervals` above `root`, with the interval `bass` at the bottom."""
    return mask_of(intervals, root) | 1 << 12 + (root + bass) % 12


def bits(pitches: np.ndarray, is_bass: bool | np.ndarray) -> np.ndarray:
    """What each note adds to a sonority."""
    return np.where(pitches == REST, 0, (1 + 4096 * is_bass) << pitches % 12)


def of_pitches(chords: np.ndarray) -> np.ndarray:
    """For pitches shaped (..., voices)."""
    return np.bitwise_or.reduce(bits(chords, np.arange(4) == BASS), axis=-1)


def transposed(chord: int, semitones: int) -> int:
    bass, classes = (
        (half << semitones | half >> 12 - semitones) & 4095 for half in divmod(chord, 4096)
    )
    return bass << 12 | classes


def _on_every_root(*chords: tuple[tuple[int, ...], int]) -> list[int]:
    return [sonority(root, intervals, bass) for root in range(12) for intervals, bass in chords]


CONSONANT = _on_every_root((MAJOR_TRIAD, 0), (MAJOR_TRIAD, 4), (MINOR_TRIAD, 0), (MINOR_TRIAD, 3))


def _harshness_table() -> np.ndarray:
    table = np.full(4096, 4.0)

    def price(cost: float, notes: tuple[int, ...], basses: tuple[int, ...]) -> None:
        for bass in basses:
            table[mask_of(notes, -bass)] = cost

    for triad in (MAJOR_TRIAD, MINOR_TRIAD):
        price(2.5, triad, (7,))
        price(1.0, triad[:2], triad[1:2])
        price(0.0, triad, triad[:2])
        price(0.0, triad[:2], (0,))
    price(0.0, (0,), (0,))
    price(2.0, QUALITIES["diminished"], (0,))
    price(0.0, QUALITIES["diminished"], (3,))
    price(1.5, QUALITIES["diminished seventh"], (0,))
    price(0.0, QUALITIES["dominant seventh"], QUALITIES["dominant seventh"])
    price(0.0, (0, 4, 10), (0, 10))
    # Stock figures: the supertonic seventh in first inversion, and the fourth over a bass.
    price(1.0, (0, 3, 7, 10), (3,))
    price(1.0, (0, 3, 6, 10), (3,))
    price(0.5, (0, 5, 7), (0,))
    return table


# (4096,): in nats, by the pitch classes counted from the bass. Common chords cost nothing.
HARSHNESS = _harshness_table()
