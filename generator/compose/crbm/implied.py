"""The keys and chords that a single line implies."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from generator.music.key import Key
from generator.music.metre import QUARTER, Metre
from generator.music.piece import Piece

# The roots of the chords on each degree, and the notes of the scale, in major and in minor.
ROOTS = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11))
SCALES = (ROOTS[0], (0, 2, 3, 5, 7, 8, 9, 10, 11))
TRIADS = ((0, 4, 7), (0, 3, 7), (0, 3, 6))
QUALITIES = ((0, 1, 1, 0, 0, 1, 2), (1, 2, 0, 1, 0, 0, 2))
DOMINANT = 4

# The weights of the analysis, in nats.
CHORD_NOTE, SEVENTH, SCALE_NOTE, CHROMATIC = -1.4, -2.1, -2.9, -5.5
ROOT_IN_BASS = 0.5
NEW_KEY, HOME_KEY = 5.0, 0.08
NEW_CHORD_ON_BAR, NEW_CHORD_IN_BAR = 0.3, 1.5
RARITY = (0.0, 0.3, 0.6, 0.2, 0.0, 0.4, 0.6)


class Harmony(NamedTuple):
    """The chord on a `degree`, counted from 0, of the key whose tonic is a pitch class."""

    tonic: int
    minor: int
    degree: int

    @property
    def root(self) -> int:
        return (self.tonic + ROOTS[self.minor][self.degree]) % 12

    @property
    def quality(self) -> int:
        return QUALITIES[self.minor][self.degree]

    @property
    def triad(self) -> list[int]:
        return [(self.root + step) % 12 for step in TRIADS[self.quality]]

    @property
    def seventh(self) -> int:
        return (self.tonic + ROOTS[self.minor][(self.degree + 6) % 7]) % 12

    @property
    def chord(self) -> list[int]:
        """The triad, with its seventh if it has the force of a dominant."""
        return self.triad + [self.seventh] * (self.degree in (DOMINANT, 6))

    @property
    def scale(self) -> list[int]:
        return [(self.tonic + step) % 12 for step in SCALES[self.minor]]

    def key_near(self, home: Key) -> Key:
        """The key, spelled as a neighbour of `home`."""
        fifths = (7 * (self.tonic - home.pitch_class) + 5) % 12 - 5
        return Key(home.tonic + fifths, "minor" if self.minor else "major")


STATES = [Harmony(t, m, d) for t in range(12) for m in range(2) for d in range(7)]


def pulse(metre: Metre | None) -> int:
    """The ticks that a chord lasts at least: a quarter, dotted where eighths go in threes."""
    return QUARTER * 3 // 2 if metre and metre.unit >= 8 and metre.count % 3 == 0 else QUARTER


@cache
def _fits() -> np.ndarray:
    fits = np.full((len(STATES), 12), CHROMATIC)
    for row, state in zip(fits, STATES, strict=True):
        row[state.scale] = SCALE_NOTE - 0.25 * state.minor  # it has more notes to share among
        row[state.chord] = SEVENTH
        row[state.triad] = CHORD_NOTE
    return fits


def implied_harmony(piece: Piece) -> list[Harmony]:
    """The harmony under each note of a melody: the likeliest path through all chords and keys."""
    notes = piece.voices[0]
    bars = [piece.bars[piece.bar_index(note.start)] for note in notes]
    places = [
        divmod(note.start - bar.start + bar.offset, pulse(bar.metre))
        for note, bar in zip(notes, bars, strict=True)
    ]
    beats = [(bar.start, beat) for bar, (beat, _) in zip(bars, places, strict=True)]
    fresh = np.array([True] + [a != b for a, b in pairwise(beats)])
    firsts = np.flatnonzero(fresh)

    pitches = np.array([note.pitch for note in notes])
    lengths = np.array([note.duration for note in notes])
    stress = np.sqrt(lengths / np.median(lengths)).clip(max=2.5) * np.where(fresh, 1.3, 1.0)
    # A note that is left by a leap is rarely a passing note.
    stress *= np.where(abs(np.diff(pitches, append=0)) > 2, 1.25, 0.8)
    evidence = np.add.reduceat(_fits().T[pitches % 12] * stress[:, None], firsts)
    roots = np.array([state.root for state in STATES])
    evidence += ROOT_IN_BASS * (np.minimum.reduceat(pitches, firsts)[:, None] % 12 == roots)
    home = (piece.key.pitch_class, piece.key.is_minor)
    evidence += [HOME_KEY * (state[:2] == home) - RARITY[state.degree] for state in STATES]

    changes = [NEW_CHORD_IN_BAR if places[first][0] else NEW_CHORD_ON_BAR for first in firsts]
    path = _best_path(evidence, changes)
    return [STATES[path[beat]] for beat in np.cumsum(fresh) - 1]


def _best_path(evidence: np.ndarray, changes: Sequence[float]) -> list[int]:
    """Viterbi's algorithm, where a change of chord and a change of key each have one price."""
    totals = evidence.copy()
    by_key = totals.reshape(len(totals), -1, 7)
    for row in range(1, len(totals)):
        before, change = by_key[row - 1], changes[row]
        in_key = before.max(1, keepdims=True)
        moving = np.maximum(in_key - change, in_key.max() - (change + NEW_KEY))
        by_key[row] += np.maximum(before, moving)
    path = [int(totals[-1].argmax())]
    for row in range(len(totals) - 1, 0, -1):
        before, change, key = totals[row - 1], changes[row], path[-1] // 7
        sources = [path[-1], 7 * key + by_key[row - 1, key].argmax(), before.argmax()]
        path.append(int(sources[(before[sources] - (0, change, change + NEW_KEY)).argmax()]))
    return path[::-1]
