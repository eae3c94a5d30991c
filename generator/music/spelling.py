"""Pitch spelling: choosing between F sharp and G flat as a musician would.

Each note takes the spelling nearest to a centre of gravity on the line of fifths, after Temperley,
The Cognition of Basic Musical Structures (2001), chapter 5.
"""

import numpy as np

from generator.music.grid import REST
from generator.music.key import Key

NEIGHBOURHOOD = 8  # frames either side whose notes suggest the passing key
CHORD_PULL, PASSAGE_PULL, KEY_PULL, SEMITONE_PULL = 1.5, 0.6, 0.6, 0.6


def centre_of(key: Key) -> float:
    """Find the middle of a key's notes on the line of fifths, with a minor key's leading note."""
    return key.signature + (3.3 if key.is_minor else 2.3)


def nearest(pitches: np.ndarray, centre: float | np.ndarray) -> np.ndarray:
    """Spell each pitch as close as possible to `centre` on the line of fifths."""
    some = pitches * 7 % 12
    return some + 12 * np.round((centre - some) / 12).astype(int)


def _next_pitches(pitches: np.ndarray) -> np.ndarray:
    """Find, (frames, voices), the frame at which the pitch next changes, or the last frame."""
    frames = np.arange(len(pitches))[:, None]
    changes = np.where(np.diff(pitches, axis=0, append=-99) != 0, frames + 1, len(pitches))
    return np.minimum.accumulate(changes[::-1])[::-1].clip(max=len(pitches) - 1)


def spell(pitches: np.ndarray, key: Key) -> np.ndarray:
    """Spell MIDI numbers shaped (frames, voices), or (notes,) for a melody.

    A note leans toward the rest of its chord, the notes around it and the key, and a semitone
    step is written on the next letter where it can be. A held note keeps one spelling.
    """
    if pitches.ndim == 1:
        return spell(pitches[:, None], key)[:, 0]
    sounding = pitches != REST
    home = centre_of(key)
    spelled = nearest(pitches, home)
    following = _next_pitches(pitches)
    step = np.take_along_axis(pitches, following, 0) - pitches
    notes = np.cumsum(np.diff(pitches.T, prepend=-99) != 0).reshape(pitches.T.shape).T
    window = np.ones(2 * NEIGHBOURHOOD + 1)

    def around(values: np.ndarray) -> np.ndarray:
        return np.convolve(values, window)[NEIGHBOURHOOD:-NEIGHBOURHOOD, None]

    for _ in range(2):
        heard = spelled * sounding
        others = sounding.sum(1, keepdims=True) - sounding
        passage = around(heard.sum(1)) / around(sounding.sum(1)).clip(min=1)
        chord = np.where(
            others, (heard.sum(1, keepdims=True) - heard) / others.clip(min=1), passage
        )
        resolving = SEMITONE_PULL * (abs(step) == 1)
        as_step = np.take_along_axis(spelled, following, 0) + 2.5 * step
        centre = CHORD_PULL * chord + PASSAGE_PULL * passage + KEY_PULL * home + resolving * as_step
        centre /= CHORD_PULL + PASSAGE_PULL + KEY_PULL + resolving
        totals = np.bincount(notes.ravel(), centre.ravel())
        spelled = nearest(pitches, totals[notes] / np.bincount(notes.ravel())[notes])
    return spelled * sounding
