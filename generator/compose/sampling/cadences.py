"""The cadences that a phrase can end with, given its key and whatever notes are fixed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from generator.compose.sampling.constraints import FrameConstraints
from generator.compose.sampling.frames import Frames, closing_frames
from generator.compose.sampling.sonorities import (
    CONSONANT,
    MAJOR_TRIAD,
    MINOR_TRIAD,
    MOST,
    of_pitches,
    sonority,
)
from generator.music.key import Key
from generator.music.piece import BASS, Piece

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


def allow_cadences(
    constraints: FrameConstraints,
    lead: int,
    close: int,
    liked: list[CadenceChords],
    others: list[CadenceChords],
) -> None:
    """Require one of these cadences: its first chord from frame `lead`, its second at `close`."""
    approaches, arrivals = zip(*liked, *others, strict=True)
    constraints.allow(slice(lead, close), approaches)
    constraints.allow(slice(close, close + 1), arrivals)
    constraints.after[close, : len(approaches)] = approaches
    constraints.preferred[lead : close + 1] = len(liked) or MOST


def close_phrases(piece: Piece, frames: Frames, constraints: FrameConstraints) -> None:
    """Constrain each phrase to end with a cadence that fits the given notes."""
    sung = of_pitches(constraints.given).tolist()
    beats, spans = np.flatnonzero(frames.on_beat), closing_frames(piece, frames.ticks).tolist()
    # A minor tune earns a major last chord by having a leading note, or that third itself.
    tonic = piece.key.pitch_class
    picardy = any((n.pitch - tonic) % 12 in (4, 11) for voice in piece.voices for n in voice)
    picardy &= not sung[spans[-1][1] - 1] >> (tonic + 3) % 12 & 1
    for first, end in spans:
        is_last = [first, end] == spans[-1]
        # The chord arrives on the first beat of the last note, or on the beat that holds it.
        within = beats[beats < end].tolist() or [0]
        start = next((beat for beat in within if beat >= first), within[-1])
        kinds = final_cadences(piece.key, picardy) if is_last else inner_cadences(piece.key)
        fitting = [[c for c in kind if not sung[end - 1] & ~c.close] for kind in kinds]
        # A suspension may resolve within a long last note, but its last beat is at rest.
        last_beat = slice(within[-1], end)
        constraints.closing[last_beat] = True
        likely = sorted({cadence.close for kind in fitting for cadence in kind})
        if is_last and likely:
            constraints.allow(slice(start, end), likely)
        else:
            constraints.allow(last_beat, likely + CONSONANT)
            constraints.preferred[last_beat] = len(likely) or MOST
        if len(earlier := beats[beats < start]) == 0:
            continue
        halfway = frames.ticks[[earlier[-1], start]].mean()
        lead = min(int(np.searchsorted(frames.ticks, halfway)), start - 1)
        if not constraints.open[lead:end, BASS].all():
            continue
        # The tune's last eighth before the close may be a passing note or an anticipation.
        passing = sung[lead] | sung[start - 1]
        liked, others = (
            [
                CadenceChords(approach | passing, close | sung[start])
                for approach, close in kind
                if not (sung[lead] & ~approach and (sung[earlier[-1]] & ~approach))
            ]
            for kind in fitting
        )
        if liked or others:
            allow_cadences(constraints, lead, start, liked, [] if is_last and liked else others)
