"""How much of a piece stands in other pieces, in all its voices and in any key.

Pieces are compared as the pitches that sound at each eighth. A beat here is a quarter.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.music.grid import REST, to_grid
from generator.music.metre import QUARTER
from generator.music.piece import Piece

EIGHTH = QUARTER // 2
SHORTEST = 4  # eighths; less than this is a chord or two, not a passage
PATCH = 6  # eighths: the three-beat passages that make a patchwork
_WEIGHTS = np.random.default_rng(0).integers(-(2**62), 2**62, 256)


class Passage(NamedTuple):
    """Ticks `start` to `end` of a piece stand in `source` from its tick `source_start`."""

    beats: float
    start: int
    end: int
    source: str
    source_start: int


def fingerprints(windows: np.ndarray) -> np.ndarray:
    """One number for each (..., eighths, voices) window, the same in every key."""
    shapes = np.where(windows == REST, 999, windows - windows[..., :1, -1:].astype(np.int64))
    flat = shapes.reshape(*shapes.shape[:-2], shapes.shape[-2] * shapes.shape[-1])
    return flat @ _WEIGHTS[: flat.shape[-1]]


def passages(eighths: np.ndarray, length: int) -> np.ndarray:
    """The fingerprint of the passage of `length` eighths that starts at each eighth."""
    if len(eighths) < length:
        return np.zeros(0, np.int64)
    return fingerprints(sliding_window_view(eighths, length, axis=0).swapaxes(1, 2))


def is_among(wanted: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin` for a sorted array that is searched again and again."""
    return np.searchsorted(ordered, wanted) != np.searchsorted(ordered, wanted, side="right")


class _Places(NamedTuple):
    prints: np.ndarray
    sources: np.ndarray
    starts: np.ndarray


class CopyIndex:
    def __init__(self, pieces: Mapping[str, Piece]) -> None:
        self._names = np.array(list(pieces))
        self._eighths = [to_grid(piece, EIGHTH).pitches for piece in pieces.values()]

    def _places(self, length: int) -> _Places:
        found = [passages(eighths, length) for eighths in self._eighths]
        prints = np.concatenate(found)
        order = np.argsort(prints, kind="stable")
        sources = np.repeat(np.arange(len(found)), list(map(len, found)))
        starts = np.concatenate([np.arange(len(some)) for some in found])
        return _Places(prints[order], sources[order], starts[order])

    @cached_property
    def _shortest(self) -> _Places:
        return self._places(SHORTEST)

    def _shared(self, piece: Piece, exclude: str | None) -> np.ndarray:
        """Every shared passage as a row: its eighths, start, source and start in the source."""
        places = self._shortest
        prints = passages(to_grid(piece, EIGHTH).pitches, SHORTEST)
        first = np.searchsorted(places.prints, prints)
        counts = np.searchsorted(places.prints, prints, side="right") - first
        here = np.repeat(np.arange(len(prints)), counts)
        there = np.arange(len(here)) + np.repeat(first - (counts.cumsum() - counts), counts)
        hits = np.stack([here, places.starts[there] - here, places.sources[there]])
        hits = hits[:, self._names[hits[2]] != (exclude or "")]
        here, lag, source = hits[:, np.lexsort(hits)]
        breaks = (np.diff(here) != 1) | (np.diff(lag) != 0) | (np.diff(source) != 0)
        heads = np.flatnonzero(np.r_[len(here) > 0, breaks])
        lengths = np.diff(heads, append=len(here)) + SHORTEST - 1
        return np.stack([lengths, here[heads], source[heads], (here + lag)[heads]], axis=1)

    def longest(self, piece: Piece, exclude: str | None = None) -> Passage | None:
        """The longest shared passage of two beats or more, leaving one source out if asked."""
        shared = self._shared(piece, exclude)
        if not len(shared):
            return None
        length, start, source, source_start = shared[shared[:, 0].argmax()].tolist()
        end = min((start + length) * EIGHTH, piece.length)
        name = str(self._names[source])
        return Passage(length / 2, start * EIGHTH, end, name, source_start * EIGHTH)

    def patchwork(self, piece: Piece, exclude: str | None = None) -> float:
        """The share of the piece that lies inside shared passages of three beats or more."""
        covered = np.zeros(-(-piece.length // EIGHTH), bool)
        shared = self._shared(piece, exclude)
        for length, start in shared[shared[:, 0] >= PATCH, :2].tolist():
            covered[start : start + length] = True
        return float(covered.mean())
