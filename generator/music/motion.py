"""The definitions of voice-leading faults, on MIDI numbers or arrays of them.

The search, the evaluation and the marks on a page all call these. A rest breaks no rule.
"""

import numpy as np

from generator.music.grid import REST

Pitches = np.ndarray
# Lowest and highest singable note of each voice, soprano first.
RANGES = ((59, 81), (53, 74), (48, 69), (36, 64))


def _sounding(a: Pitches, b: Pitches) -> np.ndarray:
    return (a != REST) & (b != REST)


def parallel(before_a: Pitches, before_b: Pitches, a: Pitches, b: Pitches) -> np.ndarray:
    """Two voices move by the same interval from one perfect fifth, octave or unison to another."""
    move, gap = a - before_a, abs(a - b) % 12
    together = (move == b - before_b) & (move % 12 != 0)
    return together & ((gap == 0) | (gap == 7)) & _sounding(a, b) & _sounding(before_a, before_b)


def crossed(upper: Pitches, lower: Pitches) -> np.ndarray:
    return (upper < lower) & _sounding(upper, lower)


def too_far_apart(upper: Pitches, lower: Pitches) -> np.ndarray:
    """More than an octave between neighbouring upper voices."""
    return (upper - lower > 12) & _sounding(upper, lower)


def out_of_range(voice: int, pitch: Pitches) -> np.ndarray:
    low, high = RANGES[voice]
    return ((pitch < low) | (pitch > high)) & (pitch != REST)
