"""Which key a harmonized piece is in."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from generator.music.key import Key
from generator.music.piece import Voice

# Krumhansl and Kessler's ratings of how well each semitone above the tonic fits a key.
PROFILES = {
    "major": (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    "minor": (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}
FINAL_BONUS = 0.25


def find_key(voices: Sequence[Voice]) -> Key:
    """The major or minor key whose profile fits best, favouring the one on the last bass note."""
    weights = np.zeros(12)
    spellings: Counter[int] = Counter()
    for voice in voices:
        for note in voice:
            weights[note.pitch % 12] += note.duration
            spellings[note.spelling] += note.duration
    final = min((voice[-1] for voice in voices if voice), key=lambda note: note.pitch)

    def fit(key: Key) -> float:
        profile = np.roll(PROFILES[key.mode], key.pitch_class)
        return np.corrcoef(weights, profile)[0, 1] + FINAL_BONUS * (key.tonic == final.spelling)

    return max(
        (Key(tonic, mode) for tonic, _ in spellings.most_common() for mode in PROFILES), key=fit
    )
