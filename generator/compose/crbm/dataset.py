"""Melodies as the rows that a layer is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.crbm import roles
from generator.compose.crbm.corpus import pitches_of
from generator.compose.crbm.encodings import Combination
from generator.compose.crbm.harmony import implied_harmony
from generator.compose.crbm.model import ROLES, Crbm, CrbmSettings
from generator.compose.crbm.network import (
    BINARY,
    Biases,
    GaussianUnits,
    PatternUnits,
    RbmLayer,
    Units,
)
from generator.music.piece import Piece

CHUNK = 1024  # rows handled at once
WRITTEN_OUT = 24  # so many notes that a melody has had before are a repeat written out


def in_batches(rows: np.ndarray, size: int = CHUNK) -> list[np.ndarray]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]


def _with_zero_row(frames: np.ndarray) -> np.ndarray:
    return np.pad(NUMPY.array(frames), ((0, 1), (0, 0)))


@dataclass(frozen=True)
class NoteDataset:
    """A frame for each note of all the melodies, for one layer of a stack.

    `frames` is (notes + 1, units), and its last row is zeros. `past` (notes, order) indexes the
    frames before each note, with -1 before a melody's start. `rows` are the notes to learn from.
    The lowest layer of the roles encoding also has each note's `patterns` (notes, pitches, groups)
    and the index of its true pitch in `chosen`.
    """

    frames: np.ndarray
    context: np.ndarray
    past: np.ndarray
    rows: np.ndarray
    kind: Units
    patterns: np.ndarray | None = None
    chosen: np.ndarray | None = None

    def units(self, rows: np.ndarray) -> Units:
        return self.kind if self.patterns is None else PatternUnits(self.patterns[rows])

    def biases(self, layer: RbmLayer, rows: np.ndarray, dropout: float = 0.0) -> Biases:
        array = layer.backend.array
        past = layer.backend.dropout(array(self.frames[self.past[rows]]), dropout)
        return layer.biases(past, array(self.context[rows]))

    def above(self, layer: RbmLayer) -> "NoteDataset":
        """Make the next layer's data: how likely each of this one's hidden units is to be on."""
        parts = in_batches(np.arange(len(self.past)))
        means = [layer.hidden_means(self.frames[rows], self.biases(layer, rows)) for rows in parts]
        frames = _with_zero_row(np.concatenate(means))
        return NoteDataset(frames, self.context, self.past, self.rows, BINARY)

    def standardized(self, model: Crbm) -> "NoteDataset":
        return replace(self, frames=_with_zero_row(model.standardized(self.frames[:-1])))


def fresh_notes(pitches: np.ndarray) -> list[bool]:
    """Mark the notes that are not part of a repeat, which would only teach the machine to copy."""
    first: dict[bytes, int] = {}
    return [
        first.setdefault(pitches[max(0, end - WRITTEN_OUT) : end].tobytes(), end) == end
        for end in range(1, len(pitches) + 1)
    ]


def make_dataset(pieces: Sequence[Piece], settings: CrbmSettings) -> NoteDataset:
    melodies = [pitches_of(piece) for piece in pieces]
    place = np.concatenate([np.arange(len(melody)) for melody in melodies])
    rows, ages = np.arange(len(place)), np.arange(settings.order, 0, -1)
    past = np.where(place[:, None] >= ages, rows[:, None] - ages, -1)
    if settings.encoding != ROLES:
        encoding = Combination(settings.encoding)
        frames = _with_zero_row(np.vstack([encoding.frames(melody) for melody in melodies]))
        return NoteDataset(frames, NUMPY.zeros(len(rows), 0), past, rows, GaussianUnits())

    melodies = [roles.in_range(melody) for melody in melodies]
    patterns, contexts = [], []
    for piece, melody in zip(pieces, melodies, strict=True):
        conditions = roles.conditions(piece, implied_harmony(piece), settings.chords)
        pattern, context = roles.choices(melody[None], conditions, np.arange(len(melody)))
        patterns.append(pattern.astype(np.uint8))
        contexts.append(context)
    every, chosen = np.vstack(patterns), np.concatenate(melodies) - roles.LOWEST
    frames = _with_zero_row(roles.multi_hot(every[rows, chosen], roles.WIDTH))
    fresh = np.concatenate([fresh_notes(melody) for melody in melodies])
    return NoteDataset(frames, np.vstack(contexts), past, rows[fresh], BINARY, every, chosen)
