"""A chorale reduced to what a listener hears, so that nothing else can give its author away.

Spellings, titles, the stated key and the pitch of the tonic are dropped, and a repeat is the same
whether it has signs or is written out. Time is in sixteenth-note frames.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from generator.music.grid import REST, runs, to_grid
from generator.music.metre import QUARTER, SIXTEENTH
from generator.music.piece import Piece
from generator.music.tonality import find_key

FRAMES_A_BEAT = QUARTER // SIXTEENTH
DOWNBEAT, MIDDLE_OF_BAR, WEAK_BEAT, OFF_EIGHTH, OFF_SIXTEENTH = range(5)
SHORTEST_REPEAT = 8 * FRAMES_A_BEAT
REPEAT_AGREEMENT = 0.95  # a repeat may have another ending


class ReducedVoice(NamedTuple):
    """One voice, with an entry for each note. `closes` marks the last note of each phrase."""

    starts: np.ndarray
    lengths: np.ndarray
    pitches: np.ndarray
    places: np.ndarray
    closes: np.ndarray


@dataclass(frozen=True)
class Reduction:
    """The frames of a chorale whose tonic is moved to C.

    `pitches` and `struck` have the shape (frames, 4). `places` is each frame's metric place, from
    `DOWNBEAT` to `OFF_SIXTEENTH`, and `closes` marks the last frame of each phrase. An opening
    that is heard twice stands once, and sets `repeats_opening`.
    """

    pitches: np.ndarray
    struck: np.ndarray
    places: np.ndarray
    closes: np.ndarray
    is_minor: bool
    repeats_opening: bool

    @property
    def beats(self) -> float:
        return len(self.pitches) / FRAMES_A_BEAT

    @cached_property
    def lines(self) -> list[ReducedVoice]:
        """The four voices, from the soprano down."""
        lines, closed = [], np.r_[0, self.closes.cumsum()]
        for pitches, struck in zip(self.pitches.T, self.struck.T, strict=True):
            starts, ends, notes = np.array(runs(pitches, struck), int).reshape(-1, 3).T
            closes = closed[ends] > closed[starts]
            lines.append(ReducedVoice(starts, ends - starts, notes, self.places[starts], closes))
        return lines


def _metric_places(piece: Piece) -> np.ndarray:
    ticks = np.arange(0, piece.length, SIXTEENTH)
    bars = np.array([(b.start, b.offset, b.metre.length if b.metre else 0) for b in piece.bars])
    start, offset, length = bars[bars[:, 0].searchsorted(ticks, side="right") - 1].T
    within = ticks - start + offset
    tests = [within % (QUARTER // 2) != 0, within % QUARTER != 0, within == 0, 2 * within == length]
    return np.select(tests, [OFF_SIXTEENTH, OFF_EIGHTH, DOWNBEAT, MIDDLE_OF_BAR], WEAK_BEAT)


def _repeated_opening(pitches: np.ndarray) -> int:
    """Count the frames of the longest opening that is heard again at once, if there is one."""
    for length in range(len(pitches) // 2 // FRAMES_A_BEAT * FRAMES_A_BEAT, 0, -FRAMES_A_BEAT):
        agreement = (pitches[:length] == pitches[length : 2 * length]).mean()
        if length >= SHORTEST_REPEAT and agreement >= REPEAT_AGREEMENT:
            return length
    return 0


def reduce_piece(piece: Piece) -> Reduction:
    """Reduce a four-part piece. Its key is estimated from its notes, whoever wrote it."""
    grid, key = to_grid(piece), find_key(piece.voices)
    closes = np.zeros(len(grid.pitches), bool)
    closes[[(close.end - 1) // SIXTEENTH for close in piece.phrase_ends]] = True
    played = np.concatenate(
        [np.arange(start // SIXTEENTH, end // SIXTEENTH) for start, end in piece.playing_order()]
    )
    sounding = np.flatnonzero((grid.pitches[played] != REST).any(axis=1))
    played = played[sounding[0] : sounding[-1] + 1]
    repeated = _repeated_opening(grid.pitches[played])
    played = played[repeated:]
    pitches, closes = grid.pitches[played], closes[played]
    closes[-1] = True
    octaves = (pitches[pitches != REST].mean() - key.pitch_class - 54) // 12
    pitches = np.where(pitches == REST, REST, pitches - key.pitch_class - 12 * int(octaves))
    places = _metric_places(piece)[played]
    return Reduction(pitches, grid.struck[played], places, closes, key.is_minor, repeated > 0)
