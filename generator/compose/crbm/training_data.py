"""Melodies as the rows that a machine is trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from generator.compose.crbm import roles
from generator.compose.crbm.encodings import Combination
from generator.compose.crbm.implied import implied_harmony
from generator.compose.crbm.model import ROLES, Settings
from generator.compose.crbm.network import BINARY, Biases, Layer
from generator.compose.crbm.units import Choice, Gaussian, Units
from generator.music.piece import Piece

CHUNK = 1024
WRITTEN_OUT = 24  # so many notes that a melody has had before are a repeat written out


@dataclass(frozen=True)
class Lessons:
    """A frame for each note of all the melodies, for one layer of a stack.

    `past` holds the rows of the notes before each note; before a melody's start it points to a
    last row of zeros in `frames`. `rows` are the notes worth learning from. In the lowest layer
    of the roles encoding, `patterns` are each note's choices and `chosen` the one that it is.
    """

    frames: Tensor
    context: Tensor
    past: Tensor
    rows: Tensor
    kind: Units
    patterns: Tensor | None = None
    chosen: Tensor | None = None

    def units(self, rows: Tensor) -> Units:
        return self.kind if self.patterns is None else Choice(self.patterns[rows].long())

    def biases(self, layer: Layer, rows: Tensor, dropout: float = 0.0) -> Biases:
        past = torch.nn.functional.dropout(self.frames[self.past[rows]], dropout)
        return layer.biases(past, self.context[rows])

    @torch.no_grad()
    def above(self, layer: Layer) -> "Lessons":
        """The next layer's lessons: how likely each of this one's hidden units is to be on."""
        parts = torch.arange(len(self.past)).split(CHUNK)
        frames = [layer.up(self.frames[rows], self.biases(layer, rows)).sigmoid() for rows in parts]
        return Lessons(_closed(torch.cat(frames)), self.context, self.past, self.rows, BINARY)

    def standardized(self, mean: Tensor, spread: Tensor) -> "Lessons":
        return replace(self, frames=_closed((self.frames[:-1] - mean) / spread))


def _closed(frames: Tensor) -> Tensor:
    return torch.cat([frames, torch.zeros_like(frames[:1])])


def pitches_of(piece: Piece) -> np.ndarray:
    return np.array([note.pitch for note in piece.voices[0]])


def fresh_notes(pitches: np.ndarray) -> list[bool]:
    """Which notes are not part of a repeat, which would only teach the machine to copy."""
    first: dict[bytes, int] = {}
    return [
        first.setdefault(pitches[max(0, end - WRITTEN_OUT) : end].tobytes(), end) == end
        for end in range(1, len(pitches) + 1)
    ]


def make_lessons(pieces: Sequence[Piece], settings: Settings) -> Lessons:
    melodies = [pitches_of(piece) for piece in pieces]
    place = torch.cat([torch.arange(len(melody)) for melody in melodies])
    rows, ages = torch.arange(len(place)), torch.arange(settings.order, 0, -1)
    past = torch.where(place[:, None] >= ages, rows[:, None] - ages, -1)
    if settings.encoding != ROLES:
        encoding = Combination(settings.encoding)
        frames = torch.from_numpy(np.vstack([encoding.frames(m) for m in melodies])).float()
        return Lessons(_closed(frames), torch.zeros(len(rows), 0), past, rows, Gaussian())

    melodies = [roles.in_range(melody) for melody in melodies]
    patterns, contexts = [], []
    for piece, melody in zip(pieces, melodies, strict=True):
        plan = roles.outline(piece, implied_harmony(piece), settings.chords)
        pattern, context = roles.choices(melody[None], plan, np.arange(len(melody)))
        patterns.append(pattern.astype(np.uint8))
        contexts.append(context)
    every, chosen = np.vstack(patterns), np.concatenate(melodies) - roles.LOWEST
    frames = torch.from_numpy(roles.switched_on(every[rows.numpy(), chosen], roles.WIDTH))
    return Lessons(
        _closed(frames),
        torch.from_numpy(np.vstack(contexts)),
        past,
        rows[np.concatenate([fresh_notes(melody) for melody in melodies])],
        BINARY,
        torch.from_numpy(every),
        torch.from_numpy(chosen),
    )
