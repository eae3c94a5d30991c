"""The encodings of Smith's paper, each with its decoder. Any of them combine with "+".

An encoding turns a note, with the few before it, into a frame of numbers. Its decoder gives every
MIDI pitch a cost, roughly in nats, so that the parts of a combination can vote by adding them.
"""

import re
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.errors import UserError

PITCHES = np.arange(128)
LOWEST_KEY, KEYS = 21, 88
DECAY = 0.5
WIDEST = 20  # the interval units run from 20 semitones down to 19 up
FAINT = 1e-3  # a unit at or below this is off
LONGEST_DFT, MOST_DERIVATIVES = 256, 32


class NoteEncoding(Protocol):
    @property
    def width(self) -> int:
        """The numbers in a frame."""

    @property
    def memory(self) -> int:
        """The notes that a frame depends on, its own included."""

    def encode(self, recent: np.ndarray) -> np.ndarray:
        """Turn (rows, memory) pitches, the newest last, into (rows, width) frames."""

    def costs(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Give (rows, 128) costs, from the frame before and the (rows, 1) pitch before."""


def _distance(estimate: np.ndarray) -> np.ndarray:
    return (PITCHES - estimate.clip(0, 127)) ** 2 / 8


def _unit_costs(units: np.ndarray, index: np.ndarray) -> np.ndarray:
    """Give each pitch minus the log of its unit's value. A pitch with no unit is ruled out."""
    index = np.broadcast_to(index, (len(units), len(PITCHES)))
    inside = index.clip(0, units.shape[1] - 1)
    cost = -np.log(np.take_along_axis(units, inside, 1).clip(min=FAINT))
    return np.where(index == inside, cost, -2 * np.log(FAINT))


class RawPitch:
    width = memory = 1

    def encode(self, recent: np.ndarray) -> np.ndarray:
        return recent.astype(float)

    def costs(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        return _distance(frame)


@dataclass(frozen=True)
class Derivatives:
    """The step to this note, the change in that step, the change in that change, and so on."""

    width: int

    @property
    def memory(self) -> int:
        return self.width + 1

    def encode(self, recent: np.ndarray) -> np.ndarray:
        differences = [np.diff(recent, n)[:, -1] for n in range(1, self.memory)]
        return np.stack(differences, axis=1).astype(float)

    def costs(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        return _distance(last + frame[:, :1])


class Roll:
    """A piano's keys. A struck key is 1, and fades with each later note."""

    width, memory = KEYS, 10

    def encode(self, recent: np.ndarray) -> np.ndarray:
        frames = np.zeros((len(recent), KEYS))
        for age in reversed(range(self.memory)):
            key = (recent[:, -1 - age] - LOWEST_KEY).clip(0, KEYS - 1)
            frames[np.arange(len(recent)), key] = DECAY**age
        return frames

    def costs(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        # The loudest key is often the last note fading, so look for the one that rose.
        return _unit_costs(frame - DECAY * before, PITCHES - LOWEST_KEY)


class PitchClass:
    width, memory = 12, 1

    def encode(self, recent: np.ndarray) -> np.ndarray:
        return np.eye(12)[recent[:, -1] % 12]

    def costs(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        nearest_octave = 1e-3 * abs(PITCHES - last)
        return _unit_costs(frame, PITCHES % 12) + nearest_octave


class Intervals:
    width, memory = 2 * WIDEST, 2

    def encode(self, recent: np.ndarray) -> np.ndarray:
        unit = recent[:, -1] - recent[:, -2] + WIDEST
        return np.eye(self.width)[unit.clip(0, self.width - 1)]

    def costs(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        return _unit_costs(frame, PITCHES - last + WIDEST)


@dataclass(frozen=True)
class Fourier:
    """The real and imaginary parts of the DFT of the last notes, decoded by the inverse."""

    memory: int

    @property
    def width(self) -> int:
        return 2 * self.memory

    def encode(self, recent: np.ndarray) -> np.ndarray:
        spectrum = np.fft.fft(recent)
        return np.hstack([spectrum.real, spectrum.imag])

    def costs(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        real, imaginary = np.hsplit(frame, 2)
        return _distance(np.fft.ifft(real + 1j * imaginary).real[:, -1:])


class Combination:
    """Encodings side by side, named like "pitch+class+dft8"."""

    def __init__(self, name: str) -> None:
        self.names = [word.strip() for word in name.lower().split("+")]
        self.parts = [_part(word) for word in self.names]
        self.memory = max(part.memory for part in self.parts)
        self.edges = np.cumsum([part.width for part in self.parts])
        self.width = int(self.edges[-1])

    def encode(self, recent: np.ndarray) -> np.ndarray:
        return np.hstack([part.encode(recent[:, -part.memory :]) for part in self.parts])

    def frames(self, melody: np.ndarray) -> np.ndarray:
        """Encode each note. The time before the melody is filled with its first pitch."""
        padded = np.pad(melody, (self.memory - 1, 0), mode="edge")
        return self.encode(sliding_window_view(padded, self.memory))

    def decode(self, frame: np.ndarray, before: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Find the pitch that each row's frame stands for, given the frame and pitch before."""
        frames, befores = (np.hsplit(rows, self.edges[:-1]) for rows in (frame, before))
        votes = zip(self.parts, frames, befores, strict=True)
        costs = [part.costs(now, then, last[:, None]) for part, now, then in votes]
        return np.sum(costs, axis=0).argmin(axis=1)


def _part(word: str) -> NoteEncoding:
    plain: dict[str, NoteEncoding] = {
        "raw": RawPitch(), "pitch": Roll(), "class": PitchClass(), "intervals": Intervals(),
    }  # fmt: skip
    if word in plain:
        return plain[word]
    if sized := re.fullmatch(r"(dft|derivatives)([1-9]\d{0,2})", word):
        size = int(sized[2])
        if sized[1] == "dft" and size <= LONGEST_DFT:
            return Fourier(size)
        if sized[1] == "derivatives" and size <= MOST_DERIVATIVES:
            return Derivatives(size)
    raise UserError(
        f"there is no encoding {word!r}; join any of {', '.join(plain)}, derivatives1 to "
        f"derivatives{MOST_DERIVATIVES} and dft1 to dft{LONGEST_DFT} with '+'"
    )
