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
