"""How much of a piece stands in other pieces, in all its voices and in any key.

Pieces are compared as the pitches that sound at each eighth. A beat here is a quarter.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.music.grid import REST, to_grid
from generator.music.metre import EIGHTH
from generator.music.piece import Piece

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
    """Hash each window (..., eighths, voices) to one number, the same in every key."""
    shapes = np.where(windows == REST, 999, windows - windows[..., :1, -1:].astype(np.int64))
    flat = shapes.reshape(*shapes.shape[:-2], shapes.shape[-2] * shapes.shape[-1])
    return flat @ _WEIGHTS[: flat.shape[-1]]


def passages(eighths: np.ndarray, length: int) -> np.ndarray:
    """Fingerprint the passage of `length` eighths that starts at each eighth."""
    if len(eighths) < length:
        return np.zeros(0, np.int64)
    return fingerprints(sliding_window_view(eighths, length, axis=0).swapaxes(1, 2))


def _shortest_passages(piece: Piece) -> np.ndarray:
    return passages(to_grid(piece, EIGHTH).pitches, SHORTEST)


def is_among(wanted: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Do what `np.isin` does, for a sorted array that is searched again and again."""
    return np.searchsorted(ordered, wanted) != np.searchsorted(ordered, wanted, side="right")


class CopyIndex:
    """The shortest passages of some pieces, in the order of their fingerprints."""

    def __init__(self, pieces: Mapping[str, Piece]) -> None:
        self._names = list(pieces)
        found = list(map(_shortest_passages, pieces.values()))
        prints = np.concatenate(found)
        order = np.argsort(prints, kind="stable")
        self._prints = prints[order]
        self._sources = np.repeat(np.arange(len(found)), list(map(len, found)))[order]
        self._starts = np.concatenate([np.arange(len(some)) for some in found])[order]

    def _shared(self, piece: Piece, exclude: str | None) -> np.ndarray:
        """List each shared passage as a row: eighths, start, source and start in the source."""
        prints = _shortest_passages(piece)
        first = np.searchsorted(self._prints, prints)
        counts = np.searchsorted(self._prints, prints, side="right") - first
        here = np.repeat(np.arange(len(prints)), counts)
        there = np.arange(len(here)) + np.repeat(first - (counts.cumsum() - counts), counts)
        hits = np.stack([here, self._starts[there] - here, self._sources[there]])
        if exclude:
            hits = hits[:, hits[2] != self._names.index(exclude)]
        # Hits that follow one another in one source, at one lag, are one longer passage.
        here, lag, source = hits[:, np.lexsort(hits)]
        breaks = (np.diff(here) != 1) | (np.diff(lag) != 0) | (np.diff(source) != 0)
        heads = np.flatnonzero(np.r_[len(here) > 0, breaks])
        lengths = np.diff(heads, append=len(here)) + SHORTEST - 1
        return np.stack([lengths, here[heads], source[heads], (here + lag)[heads]], axis=1)

    def longest(self, piece: Piece, exclude: str | None = None) -> Passage | None:
        """Find the longest shared passage of two beats or more, in any source but `exclude`."""
        shared = self._shared(piece, exclude)
        if not len(shared):
            return None
        length, start, source, source_start = shared[shared[:, 0].argmax()].tolist()
        end = min((start + length) * EIGHTH, piece.length)
        return Passage(length / 2, start * EIGHTH, end, self._names[source], source_start * EIGHTH)

    def patchwork(self, piece: Piece, exclude: str | None = None) -> float:
        """Find the share of the piece that lies in shared passages of three beats or more."""
        covered = np.zeros(-(-piece.length // EIGHTH), bool)
        shared = self._shared(piece, exclude)
        for length, start in shared[shared[:, 0] >= PATCH, :2].tolist():
            covered[start : start + length] = True
        return float(covered.mean())
