"""The labels that the tagger chooses from. A harmony is a chord with one of its notes in the bass.

Harmonies are numbered `root * len(SHAPES) + shape`, where the root is a pitch class and a shape
is a quality in one inversion. The arrays here have one row for each harmony.
"""

import numpy as np

from generator.music import chords

# Each quality of chord, and how many of its notes, from the root up, may be in the bass.
_BASSES = {
    "major": 3,
    "minor": 3,
    "diminished": 2,
    "dominant seventh": 4,
    "minor seventh": 4,
    "half-diminished seventh": 3,
    "diminished seventh": 1,
    "major seventh": 4,
    "suspended fourth": 1,
}
_INTERVALS = chords.QUALITIES | {"suspended fourth": (0, 5, 7)}
QUALITIES = list(_BASSES)
SHAPES = [(name, inversion) for name in QUALITIES for inversion in range(_BASSES[name])]
COUNT = 12 * len(SHAPES)
ROOT, SHAPE = np.divmod(np.arange(COUNT), len(SHAPES))
QUALITY = np.array([QUALITIES.index(name) for name, _ in SHAPES])[SHAPE]
INVERSION = np.array([inversion for _, inversion in SHAPES])[SHAPE]
# (harmonies, 4): the pitch classes of root, third, fifth and seventh. A triad repeats its root.
TONES = np.array([(*_INTERVALS[name], 0)[:4] for name, _ in SHAPES])[SHAPE]
TONES = (TONES + ROOT[:, None]) % 12
BASS_NOTE = TONES[np.arange(COUNT), INVERSION]
HAS_SEVENTH = TONES[:, 3] != ROOT
CHORD = ROOT * len(QUALITIES) + QUALITY  # the same number in every inversion


def _as_sets(pitch_classes: np.ndarray) -> np.ndarray:
    return (pitch_classes[..., None] == np.arange(12)).any(-2)


def has_quality(*names: str) -> np.ndarray:
    return np.isin(QUALITY, [QUALITIES.index(name) for name in names])


def pitch_class_sets(pitches: np.ndarray) -> np.ndarray:
    """Turn (..., voices) MIDI numbers into (..., 12) flags. A negative number is no note."""
    return _as_sets(np.where(pitches < 0, -1, pitches % 12))


# (harmonies, 12): the notes of each harmony, and those without which it is another chord.
MEMBERS = _as_sets(TONES)
_PERFECT_FIFTH = (TONES[:, 2] - ROOT) % 12 == 7
_FIFTH_IS_OPTIONAL = _PERFECT_FIFTH & (INVERSION == 0) & ~has_quality("suspended fourth")
ESSENTIAL = MEMBERS & ~(_as_sets(TONES[:, 2:3]) & _FIFTH_IS_OPTIONAL[:, None])
IS_TRIAD = has_quality("major", "minor")
IS_SIX_FOUR = IS_TRIAD & (INVERSION == 2)
