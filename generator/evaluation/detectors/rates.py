"""How often chords, intervals and rhythms occur, with no regard to their order."""

from collections import Counter
from itertools import combinations

import numpy as np

from generator.evaluation.detectors.reduction import OFF_EIGHTH, WEAK_BEAT, Reduction
from generator.music.grid import REST

Features = dict[str, float]


def _shares(name: str, values: np.ndarray) -> Features:
    """Give each value its share. The square root evens out the variance of rare and common ones."""
    counts = Counter(values.tolist())
    return {f"{name} {value}": (count / len(values)) ** 0.5 for value, count in counts.items()}


def chord_shapes(pitches: np.ndarray) -> np.ndarray:
    """Encode each frame's pitch classes above its lowest note as twelve bits; silence is 0."""
    sounding = pitches != REST
    lowest = np.where(sounding, pitches, 127).min(axis=1, keepdims=True)
    return np.bitwise_or.reduce(sounding << (pitches - lowest) % 12, axis=1)


def rates(chorale: Reduction) -> Features:
    pitches, places = chorale.pitches, chorale.places
    shapes, on_beat = chord_shapes(pitches), places <= WEAK_BEAT
    found = _shares("chord on the beat", shapes[on_beat])
    found |= _shares("chord off the beat", shapes[places == OFF_EIGHTH])
    for voice, line in enumerate(chorale.lines):
        found |= _shares(f"voice {voice} moves", np.diff(line.pitches).clip(-13, 13))
        found |= _shares(f"voice {voice} starts", line.places.clip(min=WEAK_BEAT))
        found |= _shares(f"voice {voice} lasts", line.lengths.clip(max=12))
        found |= _shares(f"voice {voice} degree, minor {chorale.is_minor}", line.pitches % 12)
    full = pitches[on_beat & (pitches != REST).all(axis=1)]
    moves = np.sign(np.diff(full, axis=0))
    for upper, lower in combinations(range(4), 2):
        gaps = (full[:, upper] - full[:, lower]).clip(-1, 25)
        found |= _shares(f"gap {upper}-{lower}", (gaps + 1) // 2)
        found |= _shares(f"motion {upper}-{lower}", moves[:, upper] * moves[:, lower])
    return found
