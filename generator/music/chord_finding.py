"""Which chord sounds in each slice, by a conditional random field.

A chord is scored by the part that each note would have in it, given how that note is reached and
left, by which of its notes are missing, and by the chords around it.
"""

from typing import NamedTuple

import numpy as np

from generator.music.chords import QUALITIES, members
from generator.music.crf import Chain, feature
from generator.music.dissonance import lines_of, ornamental_shapes
from generator.music.grid import REST
from generator.music.piece import Piece
from generator.music.progression import NO_NOTE, STEP, TRIAD_ROOT, lowest, mask_of, masks
from generator.music.slices import Slices, slice_piece

# The states, as a root's pitch class and a quality.
CHORDS = [(root, quality) for quality in QUALITIES for root in range(12)]
ROOTS, QUALITY_INDEX = np.arange(len(CHORDS)) % 12, np.arange(len(CHORDS)) // 12
# Qualities that behave alike: major, minor, dominant seventh, diminished, other sevenths.
FAMILIES = np.array([0, 1, 3, 1, 2, 4, 4, 3, 3])[QUALITY_INDEX]
FOREIGN = 4  # a note's part in a chord: 0 for its root, up to 3 for its seventh, or this
PLAIN_CHORD = 8.0  # the score for taking as it stands a chord that is struck and held for a beat

_NOTES = [members(*chord) for chord in CHORDS]
_MASKS = np.array([mask_of(notes) for notes in _NOTES])
# [pitch class, chord]: the note's part.
_PARTS = np.array([[n.index(pc) if pc in n else FOREIGN for n in _NOTES] for pc in range(12)])
# [part, chord]: its pitch class, or 12 for a triad's seventh.
_MEMBERS = np.array([(*notes, 12)[:4] for notes in _NOTES]).T

ON_BEAT, ON_HALF, ELSEWHERE = range(3)
_NEW_PHRASE = 6  # the contexts below this are a place in the beat, with the same bass or a new one
_CONTEXTS = np.arange(_NEW_PHRASE + 1)[:, None, None]
_SAME, _SAME_ROOT = np.eye(len(CHORDS), dtype=int), ROOTS[:, None] == ROOTS
_GROWS = _MASKS[:, None] & ~_MASKS == 0
_SHRINKS = _GROWS.T
MOVES = {
    "change": feature((_CONTEXTS, 7), (_SAME_ROOT, 2), (_GROWS, 2), (_SHRINKS, 2)),
    "change to": feature((_CONTEXTS // 2, 4), (_SAME, 2), (QUALITY_INDEX, len(QUALITIES))),
    "progression": feature(
        (FAMILIES[None, :, None], 5), (FAMILIES, 5), ((ROOTS - ROOTS[:, None]) % 12, 12)
    ),
}


class Sonority(NamedTuple):
    """A chord over the slices from `first` up to `last`, which it does not include.

    `root` is a pitch class, and `inversion` counts 0 for the root in the bass to 3 for the seventh.
    """

    first: int
    last: int
    root: int
    quality: str
    inversion: int


def _places(slices: Slices) -> np.ndarray:
    """(slices,): where each begins in the beat. A compound beat's thirds count as halves."""
    halves = np.isclose(slices.phase * 6 % 1, 0) & (abs(slices.phase - 0.5) < 0.2)
    return np.select([slices.phase == 0, halves], [ON_BEAT, ON_HALF], ELSEWHERE)


def _spelled_roots(slices: Slices) -> np.ndarray:
    """(slices, chords): where the root is the sharpest note, or the flattest if it is augmented.

    Only their spelling tells the roots of chords of equal intervals.
    """
    sounding = slices.pitches != REST
    sharpest = np.where(sounding, slices.spellings, -99).max(axis=1, keepdims=True)
    flattest = np.where(sounding, slices.spellings, 99).min(axis=1, keepdims=True)
    augmented = np.array([quality == "augmented" for _, quality in CHORDS])
    return np.where(augmented, flattest, sharpest) * 7 % 12 == ROOTS


def chord_chain(piece: Piece) -> Chain:
    """Describe a piece's slices to the model."""
    slices, lines, shapes = slice_piece(piece), lines_of(piece), ornamental_shapes(piece)
    pitches, heard, bass = slices.pitches, masks(slices.pitches), lowest(slices.pitches)
    place, sounding = _places(slices)[:, None], pitches != REST

    def by_voice(values: np.ndarray) -> np.ndarray:
        return values.T[:, :, None]

    # (voices, slices, chords), with a further part for a rest.
    part = np.where(by_voice(sounding), _PARTS[pitches.T % 12], FOREIGN + 1)
    following = (lines.last + 1).clip(max=len(pitches) - 1)
    over_same_bass = (bass[following] - bass[:, None]) % 12 == 0
    shape = np.select(
        [
            shapes["suspension"] & over_same_bass,
            shapes["suspension"],
            shapes["passing"] | shapes["neighbour"],
            shapes["anticipation"],
        ],
        [1, 2, 3, 4],
    )
    leaving = np.select([abs(lines.out) > STEP, lines.out > 0], [0, 1], 2)
    resolves = _PARTS[(pitches + lines.out).T % 12] != FOREIGN
    # (parts, slices, chords): whether the chord's note sounds now, next or just before.
    nearby = [
        mask[:, None] >> _MEMBERS[:, None] & 1
        for mask in (heard, np.roll(heard, -1), np.roll(heard, 1))
    ]
    presence = np.select([_MEMBERS[:, None] == 12, *(found == 1 for found in nearby)], range(4), 4)
    complete, long = heard[:, None] == _MASKS, (slices.beats >= 1)[:, None]
    quality, bass_part = (QUALITY_INDEX, len(QUALITIES)), _PARTS[bass % 12]
    states = {
        "shape": feature((by_voice(shape), 5), (place, 3), (part, 6)),
        "voice": feature(
            (by_voice(pitches == bass[:, None]), 2),
            (by_voice(lines.held), 2),
            (place, 3),
            (part, 6),
        ),
        "leaving": feature(
            (by_voice(leaving), 3), (by_voice(abs(lines.into) > STEP), 2), (resolves, 2), (part, 6)
        ),
        "missing": feature((np.arange(4)[:, None, None], 4), (place, 3), (presence, 5)),
        "inversion": feature(quality, (place == ON_BEAT, 2), (bass_part, 5)),
        "complete": feature(quality, (long, 2), (complete, 2)),
        "spelling": feature(quality, (_spelled_roots(slices), 2)),
    }
    new_bass = np.diff(bass, prepend=0) % 12 != 0
    contexts = np.where(slices.opens_phrase, _NEW_PHRASE, 2 * place[:, 0] + new_bass)
    together = (slices.struck == sounding).all(axis=1, keepdims=True)
    outlined = (heard[:, None] & ~_MASKS == 0) & (TRIAD_ROOT[heard] != NO_NOTE)[:, None]
    # In two voices a third or a sixth may lack its root, but in more it is a root and a third.
    outlined &= (TRIAD_ROOT[heard][:, None] == ROOTS) | (sounding.sum(axis=1, keepdims=True) < 3)
    plain = np.where(complete.any(axis=1, keepdims=True), complete, outlined)
    return Chain(states, contexts, PLAIN_CHORD * (plain & long & together))


def sonorities(slices: Slices, path: list[int]) -> list[Sonority]:
    """Join slices into chords. A new phrase, or a new inversion, begins a new one."""
    parts = _PARTS[lowest(slices.pitches) % 12, path].tolist()
    begins = slices.opens_phrase.tolist()
    may_turn = (_places(slices) != ELSEWHERE).tolist()
    spans: list[list[int]] = []
    for row in np.flatnonzero((slices.pitches != REST).any(axis=1)).tolist():
        if spans and spans[-1][1] == row and path[row - 1] == path[row] and not begins[row]:
            inversion = spans[-1][2]
            if not may_turn[row] or FOREIGN in (inversion, parts[row]) or inversion == parts[row]:
                # Where the bass is an ornament, its first note in the chord counts.
                spans[-1][1:] = row + 1, parts[row] if inversion == FOREIGN else inversion
                continue
        spans.append([row, row + 1, parts[row]])
    return [
        Sonority(first, last, *CHORDS[path[first]], inversion % FOREIGN)
        for first, last, inversion in spans
    ]
