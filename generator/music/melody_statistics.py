"""Metrics of a melody as a bare sequence of MIDI pitches.

The first three are those of B. D. Smith's CRBM paper (Musical Metacreation 2017), which takes
them on 1,000 notes.
"""

import zlib
from collections.abc import Iterable

import numpy as np

ZIP_HEADER = 18
LONGEST_FIGURE = 64
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)


def lzw(pitches: np.ndarray) -> int:
    """Count the codes that LZW emits with the alphabet preloaded. Fewer means more repetition."""
    known: set[tuple[int, ...]] = set()
    word: tuple[int, ...] = ()
    for pitch in pitches.tolist():
        word += (pitch,)
        if len(word) > 1 and word not in known:
            known.add(word)
            word = (pitch,)
    return len(known) + bool(word)


def zip_size(pitches: np.ndarray) -> int:
    """Count the bytes that zlib makes of one byte a pitch, with 18 for a header."""
    return ZIP_HEADER + len(zlib.compress(pitches.astype(np.uint8).tobytes()))


def paper_entropy(pitches: np.ndarray) -> float:
    """Compute Σ x² ln x², which the paper calls entropy. It measures only register."""
    squares = pitches[pitches > 0].astype(float) ** 2
    return float(squares @ np.log(squares))


def entropy(pitches: np.ndarray) -> float:
    """Compute Shannon's entropy of the pitches' frequencies, in bits a note."""
    shares = np.unique(pitches, return_counts=True)[1] / len(pitches)
    return float(shares @ np.log2(1 / shares))


def in_one_key(pitches: np.ndarray) -> float:
    """Find the share of notes in the key signature that holds most. Chance is near 0.6."""
    counts = np.bincount(pitches % 12, minlength=12)
    return max(np.roll(counts, -tonic)[list(MAJOR_SCALE)].sum() for tonic in range(12)) / len(
        pitches
    )


def longest_loop(pitches: np.ndarray) -> int:
    """Count the notes of the longest stretch where a figure of up to 64 comes three times."""
    longest = 0
    for period in range(1, min(LONGEST_FIGURE, len(pitches) // 3) + 1):
        breaks = np.flatnonzero(np.r_[True, pitches[period:] != pitches[:-period], True])
        stretch = int(np.diff(breaks).max()) - 1 + period
        longest = max(longest, stretch if stretch >= 3 * period else 0)
    return longest


def _intervals(pitches: np.ndarray) -> bytes:
    return (np.diff(pitches) + 128).astype(np.uint8).tobytes()


class RunIndex:
    """Finds the longest run of notes that a melody shares with any of some others, in any key."""

    def __init__(self, melodies: Iterable[Iterable[int]]) -> None:
        # No interval is written as 0, so no run passes from one melody into the next.
        self.text = b"\0".join(_intervals(np.array(list(melody))) for melody in melodies)

    def longest(self, pitches: Iterable[int]) -> int:
        steps, found = _intervals(np.array(list(pitches))), 0
        for start in range(len(steps)):
            while start + found < len(steps) and steps[start : start + found + 1] in self.text:
                found += 1
        return found + 1
