"""Notes as frames on an even grid, and back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.music.metre import SIXTEENTH
from generator.music.piece import Piece

REST = -1


class Grid(NamedTuple):
    """Arrays of shape (frames, voices): what sounds as each frame begins, and if it is new."""

    pitches: np.ndarray
    struck: np.ndarray
    spellings: np.ndarray


def sample_at(piece: Piece, ticks: Sequence[int] | np.ndarray) -> Grid:
    """Sample the piece at rising ticks. A note that sounds at none of them is left out."""
    shape = (len(ticks), len(piece.voices))
    grid = Grid(np.full(shape, REST), np.zeros(shape, bool), np.zeros(shape, int))
    for v, voice in enumerate(piece.voices):
        if not voice:
            continue
        rows = np.array([(note.start, note.end, note.pitch, note.spelling) for note in voice])
        index = np.searchsorted(rows[:, 0], ticks, side="right") - 1
        sounding = (index >= 0) & (ticks < rows[index, 1])
        grid.pitches[sounding, v] = rows[index[sounding], 2]
        grid.spellings[sounding, v] = rows[index[sounding], 3]
        grid.struck[:, v] = sounding & (np.diff(index, prepend=-1) != 0)
    return grid


def to_grid(piece: Piece, step: int = SIXTEENTH) -> Grid:
    """Sample the piece as written, with repeats folded, in frames of `step` ticks."""
    return sample_at(piece, np.arange(0, piece.length, step))


def runs(pitches: np.ndarray, struck: np.ndarray) -> list[tuple[int, int, int]]:
    """Join one voice's frames into notes: first frame, frame after the last, and pitch."""
    starts = np.flatnonzero(struck | (np.diff(pitches, prepend=REST) != 0)).tolist()
    spans = zip(starts, [*starts[1:], len(pitches)], strict=False)
    return [(start, end, int(pitches[start])) for start, end in spans if pitches[start] != REST]
