"""Which chord sounds when, before anything is known of the key.

Each slice is charged for the notes that a chord leaves unexplained and for the chord's notes that
are missing, and each change of chord has a price. The cheapest reading of the whole piece wins.
"""

from typing import NamedTuple

import numpy as np

from generator.music.dissonance import ornamental_shapes
from generator.music.grid import REST
from generator.music.piece import Piece
from generator.music.slices import Slices
from generator.music.viterbi import cheapest_path

# Semitones above the root, and what it costs for a beat to be read as such a chord at all.
QUALITIES = {
    "major": ((0, 4, 7), 0.0),
    "minor": ((0, 3, 7), 0.0),
    "diminished": ((0, 3, 6), 0.1),
    "augmented": ((0, 4, 8), 0.9),
    "dominant seventh": ((0, 4, 7, 10), 0.02),
    "minor seventh": ((0, 3, 7, 10), 0.1),
    "major seventh": ((0, 4, 7, 11), 1.0),
    "half-diminished seventh": ((0, 3, 6, 10), 0.25),
    "diminished seventh": ((0, 3, 6, 9), 0.15),
}
# Costs for one beat.
MISSING = (0.7, 0.6, 0.4, 0.8)  # root, third, fifth, seventh
FOREIGN_NOTE = 1.8
ORNAMENT_OFF_BEAT = 0.15
ORNAMENT_ON_BEAT = 1.0
SUSPENSION = 0.4
FIFTH_IN_BASS = 0.35
# Costs of a change of chord.
CHANGE_ON_BEAT = 0.02
CHANGE_ON_HALF = 0.4
CHANGE_ELSEWHERE = 0.7

_CHORDS = [(root, quality) for quality in QUALITIES for root in range(12)]


class Sonority(NamedTuple):
    """A chord over the slices from `first` up to `last`, which it does not include.

    `root` is a pitch class, and `inversion` counts 0 for the root in the bass to 3 for the seventh.
    """

    first: int
    last: int
    root: int
    quality: str
    inversion: int


def _member_table() -> np.ndarray:
    """[pitch class, chord]: 0 for the chord's root to 3 for its seventh, and -1 for no member."""
    table = np.full((12, len(_CHORDS)), -1)
    for chord, (root, quality) in enumerate(_CHORDS):
        for member, interval in enumerate(QUALITIES[quality][0]):
            table[(root + interval) % 12, chord] = member
    return table


_MEMBERS = _member_table()


def _slice_costs(piece: Piece, slices: Slices, bass: np.ndarray) -> np.ndarray:
    shapes = ornamental_shapes(piece)
    weak = (slices.phase != 0)[:, None]
    price = np.where(slices.pitches == REST, 0, FOREIGN_NOTE)
    ornament = shapes["passing"] | shapes["neighbour"] | shapes["anticipation"]
    price[ornament] = ORNAMENT_ON_BEAT
    price[shapes["suspension"]] = SUSPENSION
    price[ornament & weak & slices.struck] = ORNAMENT_OFF_BEAT
    classes = (slices.pitches % 12)[:, :, None] == np.arange(12)
    weights = (classes * price[:, :, None]).sum(axis=1)
    costs = weights @ (_MEMBERS < 0) + (weights == 0) @ np.array([*MISSING, 0])[_MEMBERS]
    costs += FIFTH_IN_BASS * (_MEMBERS[bass % 12] == 2)
    costs += np.repeat([cost for _, cost in QUALITIES.values()], 12)
    return costs * (np.minimum(slices.beats, 1) * weights.any(axis=1))[:, None]


def _restore_dominants(path: list[int], bass: np.ndarray) -> None:
    """A "iii6" whose bass goes to the tonic's root is a dominant with a sixth for its fifth."""
    for row in range(len(path) - 2, -1, -1):
        (root, quality), (goal, _) = _CHORDS[path[row]], _CHORDS[path[row + 1]]
        low = int(bass[row]) % 12
        third = {"minor": (3,), "minor seventh": (3,), "augmented": (0, 4, 8)}.get(quality, ())
        if (low - root) % 12 in third and goal == bass[row + 1] % 12 == (low + 5) % 12:
            first = row
            while first and (path[first - 1], bass[first - 1]) == (path[row], bass[row]):
                first -= 1
            path[first : row + 1] = [_CHORDS.index((low, "major"))] * (row + 1 - first)


def _add_passing_sevenths(path: list[int], slices: Slices) -> None:
    """A seventh that passes over a dominant just before it resolves belongs to the chord."""
    for row in range(1, len(path) - 1):
        root, quality = _CHORDS[path[row]]
        resolves = quality == "major" and (_CHORDS[path[row + 1]][0] - root) % 12 in (1, 2, 5)
        if resolves and any(p != REST and (p - root) % 12 == 10 for p in slices.pitches[row]):
            path[row] = _CHORDS.index((root, "dominant seventh"))


def sonorities(piece: Piece, slices: Slices) -> list[Sonority]:
    """The chords in order. A new bass note on a beat, or a new phrase, begins a new one."""
    silent = (slices.pitches == REST).all(axis=1)
    bass = np.where(slices.pitches == REST, 128, slices.pitches).min(axis=1)
    changes = np.select(
        [slices.opens_phrase, slices.phase == 0, slices.phase == 0.5],
        [0, CHANGE_ON_BEAT, CHANGE_ON_HALF],
        CHANGE_ELSEWHERE,
    )
    path = cheapest_path(_slice_costs(piece, slices, bass), changes)
    _restore_dominants(path, bass)
    _add_passing_sevenths(path, slices)
    members = _MEMBERS[bass % 12, path].tolist()
    spans: list[list[int]] = []
    for row in np.flatnonzero(~silent).tolist():
        if spans and spans[-1][1] == row and path[row - 1] == path[row]:
            inversion = spans[-1][2]
            turns = slices.phase[row] == 0 and -1 != inversion != members[row] != -1
            if not turns and not slices.opens_phrase[row]:
                # Where the bass is an ornament, its first note in the chord counts.
                spans[-1][1:] = row + 1, members[row] if inversion < 0 else inversion
                continue
        spans.append([row, row + 1, members[row]])
    return [
        Sonority(first, last, *_CHORDS[path[first]], max(inversion, 0))
        for first, last, inversion in spans
    ]
