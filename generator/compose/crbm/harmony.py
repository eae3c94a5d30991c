"""The keys and chords under a single line: those that it implies, and those planned for it.

Degrees count from 0. A table with two rows has one for major and one for minor.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from generator.music import chords as vocabulary
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre
from generator.music.piece import Piece

# The roots of the chords on each degree, and the notes of the scale, in major and in minor.
ROOTS = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11))
SCALES = (ROOTS[0], (0, 2, 3, 5, 7, 8, 9, 10, 11))
TRIADS = tuple(vocabulary.TRIADS[quality] for quality in ("major", "minor", "diminished"))
QUALITIES = ((0, 1, 1, 0, 0, 1, 2), (1, 2, 0, 1, 0, 0, 2))
DOMINANT = 4

# The log probabilities of the hidden Markov model, in nats. They are chosen, not fitted.
CHORD_NOTE, SEVENTH, SCALE_NOTE, CHROMATIC = -1.4, -2.1, -2.9, -5.5
ROOT_IN_BASS = 0.5
NEW_KEY, HOME_KEY = 5.0, 0.08
NEW_CHORD_ON_BAR, NEW_CHORD_IN_BAR = 0.3, 1.5
RARITY = (0.0, 0.3, 0.6, 0.2, 0.0, 0.4, 0.6)

SUBTONIC = 7  # the major chord on a minor key's unraised seventh

OPENINGS = ((0, 3, 4, 0), (0, 1, 4, 0), (0, 4, 4, 0), (0, 3, 6, 0), (0, 5, 4, 0))
# The approaches to a cadence. Each ends on the chord before the dominant, and
# a short period takes only the end of it.
APPROACHES = (
    ((0, 3, 6, 2, 5, 1), (0, 4, 5, 2, 3, 0, 3), (4, 0, 4, 0, 5, 1), (5, 1, 4, 0, 3)),
    ((0, 3, SUBTONIC, 2, 5, 1), (0, SUBTONIC, 5, 4, 0, 3), (4, 0, 4, 0, 5, 3), (5, 1, 4, 0, 3)),
)
# The first, second and third key to visit: semitones above the tonic, and whether it is minor.
VISITS = (
    (((7, 0),), ((9, 1), (9, 1), (2, 1)), ((5, 0), (2, 1))),
    (((3, 0), (3, 0), (7, 1)), ((5, 1), (7, 1)), ((5, 1), (8, 0))),
)


class LocalChord(NamedTuple):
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
        """Spell the key as a neighbour of `home`."""
        fifths = (7 * (self.tonic - home.pitch_class) + 5) % 12 - 5
        return Key(home.tonic + fifths, "minor" if self.minor else "major")


STATES = [LocalChord(t, m, d) for t in range(12) for m in range(2) for d in range(7)]


def dance_beat(metre: Metre | None) -> int:
    """Give the ticks of the shortest chord: a quarter, dotted if eighths go in threes."""
    return QUARTER * 3 // 2 if metre and metre.unit >= 8 and metre.count % 3 == 0 else QUARTER


@cache
def _emissions() -> np.ndarray:
    """Tabulate each pitch class's log probability under each chord: (states, 12)."""
    fits = np.full((len(STATES), 12), CHROMATIC)
    for row, state in zip(fits, STATES, strict=True):
        row[state.scale] = SCALE_NOTE - 0.25 * state.minor  # it has more notes to share among
        row[state.chord] = SEVENTH
        row[state.triad] = CHORD_NOTE
    return fits


def implied_harmony(piece: Piece) -> list[LocalChord]:
    """Find the chord under each note: the likeliest path through all chords in all keys."""
    notes = piece.voices[0]
    bars = [piece.bars[piece.bar_index(note.start)] for note in notes]
    places = [
        divmod(note.start - bar.start + bar.offset, dance_beat(bar.metre))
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
    evidence = np.add.reduceat(_emissions().T[pitches % 12] * stress[:, None], firsts)
    roots = np.array([state.root for state in STATES])
    evidence += ROOT_IN_BASS * (np.minimum.reduceat(pitches, firsts)[:, None] % 12 == roots)
    home = (piece.key.pitch_class, piece.key.is_minor)
    evidence += [HOME_KEY * (state[:2] == home) - RARITY[state.degree] for state in STATES]

    changes = [NEW_CHORD_IN_BAR if places[first][0] else NEW_CHORD_ON_BAR for first in firsts]
    path = _best_path(evidence, changes)
    return [STATES[path[beat]] for beat in np.cumsum(fresh) - 1]


def _best_path(evidence: np.ndarray, changes: Sequence[float]) -> list[int]:
    """Run Viterbi's algorithm over (beats, states), with one cost for a new chord or a new key."""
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


def key_scheme(key: Key, periods: int, random: Random) -> list[LocalChord]:
    """Choose each period's last chord: two near keys, then home, as often as it takes."""
    home = LocalChord(key.pitch_class, int(key.is_minor), 0)
    visits: list[tuple[int, int]] = []
    while len(visits) < periods - 1:
        earlier: list[tuple[int, int]] = []
        # Four periods take a third key, since otherwise they would come home a period early.
        for keys in VISITS[home.minor][: 3 if periods == 4 else 2]:
            earlier.append(random.choice([key for key in keys if key not in earlier]))
        visits += [*earlier, (0, home.minor)]
    closes = [LocalChord((home.tonic + up) % 12, minor, 0) for up, minor in visits]
    return [*closes[: periods - 1], home]


def _chord(key: LocalChord, degree: int) -> LocalChord:
    if key.minor and degree in (2, SUBTONIC):  # these two are heard in the relative major
        return LocalChord((key.tonic + 3) % 12, 0, 0 if degree == 2 else DOMINANT)
    return key._replace(degree=degree)


def opening_length(chords: int) -> int:
    """Count how many of a period's chords before its cadence state the theme."""
    return 4 if chords > 4 else min(chords, 3)


def period_chords(
    start: LocalChord, close: LocalChord, opening: tuple[int, ...], chords: int, random: Random
) -> list[LocalChord]:
    """Choose `chords` chords from the key of `start` to that of `close`, and two for a cadence."""
    stated = opening_length(chords)
    theme = opening if stated == 4 else (0, DOMINANT, 0)[:stated]
    chords_before = [_chord(start, degree) for degree in theme]
    ways = [
        [_chord(close, approach[index % len(approach)]) for index in range(stated - chords - 1, 0)]
        for approach in APPROACHES[close.minor]
    ]
    # A new key is entered through a chord that both keys have, or else through its dominant.
    shared = [_chord(start, degree).triad for degree in range(8 if start.minor else 7)]
    smooth = [way for way in ways if way[0].triad in shared or way[0].degree == DOMINANT]
    way = random.choice(smooth or [way for way in ways if way[0].degree == 0] or ways)
    if not smooth and stated > 2:
        chords_before[-1] = _chord(close, DOMINANT)
    return [*chords_before, *way, _chord(close, DOMINANT)]
