"""The cadences that a phrase can end with, given its key and whatever notes are fixed."""

from collections.abc import Iterator
from typing import NamedTuple

from generator.compose.cantor.sonorities import MAJOR_TRIAD, MINOR_TRIAD, sonority
from generator.music.key import Key

_SEVENTH, _DIMINISHED = (0, 4, 7, 10), (0, 3, 6)
# Chords that lead to a close, as its root's distance from them, their intervals and their bass.
_AUTHENTIC = ((7, _SEVENTH, 0), (7, _SEVENTH, 4), (11, _DIMINISHED, 3))
_HALF = (
    *((5, triad, bass) for triad in (MAJOR_TRIAD, MINOR_TRIAD) for bass in triad[:2]),
    (10, MINOR_TRIAD, 3), (10, MAJOR_TRIAD, 4), (7, MINOR_TRIAD, 3),
)  # fmt: skip
_MODAL = ((10, MAJOR_TRIAD, 0), (10, MAJOR_TRIAD, 4), (7, MINOR_TRIAD, 0), *_HALF)


class CadenceChords(NamedTuple):
    """A phrase's last two chords, as sonorities."""

    approach: int
    close: int


def _onto(root: int, triad: tuple[int, ...], ways: tuple) -> Iterator[CadenceChords]:
    for distance, intervals, bass in ways:
        yield CadenceChords(sonority(root + distance, intervals, bass), sonority(root, triad))


def inner_cadences(key: Key) -> tuple[list[CadenceChords], list[CadenceChords]]:
    """Those that stay near home, and those that go further."""
    tonic = key.pitch_class
    home = MINOR_TRIAD if key.is_minor else MAJOR_TRIAD
    near = [*_onto(tonic, home, _AUTHENTIC), *_onto(tonic + 7, MAJOR_TRIAD, _AUTHENTIC + _HALF)]
    if key.is_minor:
        near += _onto(tonic + 3, MAJOR_TRIAD, _AUTHENTIC)
        away = [(5, MINOR_TRIAD), (7, MINOR_TRIAD), (8, MAJOR_TRIAD), (10, MAJOR_TRIAD)]
        halves = [10, 2]
    else:
        away = [(2, MINOR_TRIAD), (4, MINOR_TRIAD), (5, MAJOR_TRIAD), (9, MINOR_TRIAD)]
        halves = [4, 9, 2]
    far = [*_onto(tonic, home, _MODAL[:5])]
    far += (c for degree, triad in away for c in _onto(tonic + degree, triad, _AUTHENTIC))
    far += (c for degree in halves for c in _onto(tonic + degree, MAJOR_TRIAD, _HALF))
    return near, far


def final_cadences(key: Key, picardy: bool) -> tuple[list[CadenceChords], list[CadenceChords]]:
    """The full close, and what a tune without a leading note may need instead."""
    triad = MINOR_TRIAD if key.is_minor and not picardy else MAJOR_TRIAD
    full = list(_onto(key.pitch_class, triad, _AUTHENTIC[:1]))
    other = list(_onto(key.pitch_class, triad, _AUTHENTIC[1:] + _MODAL))
    return full, other
