"""Which key music is in: a harmonized piece, or a tune alone, which may be modal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from generator.music.chords.qualities import TRIADS
from generator.music.key import MODES, Key
from generator.music.metre import QUARTER
from generator.music.piece import Note, Voice
from generator.music.viterbi import cheapest_path

# Krumhansl and Kessler's ratings of how well each semitone above the tonic fits a key.
RATINGS = {
    "major": (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    "minor": (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}
FINAL_BONUS = 0.25
# Per cent of a tune's time on each semitone above the tonic, and the log odds of the mode.
# These are round estimates with no fitting script; `benchmarks/melodies.py` measures the result.
TUNE_PROFILES = {
    "major": ((21, 0.1, 15, 0.2, 19, 10, 0.7, 21, 0.15, 8, 0.4, 5), 0.0),
    "minor": ((22, 0.2, 14, 16, 0.4, 13, 0.2, 20, 4.5, 1, 6, 2.7), -0.3),
    "dorian": ((23, 0.1, 13, 12, 0.3, 13, 0.1, 20, 0.3, 6, 11, 0.8), -1.8),
    "mixolydian": ((23, 0.1, 13, 0.3, 12, 13, 0.2, 20, 0.1, 8, 9, 1), -2.2),
    "phrygian": ((21, 8, 0.3, 16, 0.4, 16, 0.2, 14, 11, 0.2, 11, 0.3), -3.8),
    "lydian": ((21, 0.1, 14, 0.1, 19, 0.8, 9, 21, 0.1, 9, 0.2, 6), -4.5),
}
EVIDENCE = 20  # a tune counts as this many independent notes at most, since it repeats itself
CHANGE_COST = 14  # notes outside the scale that it takes to show a new signature


@dataclass(frozen=True)
class Clues:
    """What a file says besides the tune. `bass` is the pitch under the tune's last note."""

    signature: int | None = None
    named: Key | None = None
    bass: int | None = None


def _degree_shares(notes: Sequence[Note], weights: Sequence[float] | np.ndarray) -> np.ndarray:
    """Find the share of the weight on each semitone above each tonic: (tonics, semitones)."""
    totals = np.bincount([note.pitch % 12 for note in notes], weights, 12)
    return totals[np.add.outer(range(12), range(12)) % 12] / totals.sum()


def find_key(voices: Sequence[Voice]) -> Key:
    """Estimate a major or minor key by the Krumhansl-Schmuckler algorithm.

    It correlates the time on each pitch class with each key's ratings. The key on the last bass
    note gets a bonus.
    """
    notes = [note for voice in voices for note in voice]
    shares = _degree_shares(notes, [note.duration for note in notes])
    fits = {mode: np.corrcoef(ratings, shares)[0, 1:] for mode, ratings in RATINGS.items()}
    spellings: Counter[int] = Counter()
    for note in notes:
        spellings[note.spelling] += note.duration
    final = min((voice[-1] for voice in voices if voice), key=lambda note: note.pitch)
    return max(
        (Key(tonic, mode) for tonic, _ in spellings.most_common() for mode in RATINGS),
        key=lambda k: fits[k.mode][k.pitch_class] + FINAL_BONUS * (k.tonic == final.spelling),
    )


def _triad_place(key: Key, pitch: int) -> int:
    """0, 1 or 2 for the root, third or fifth of the tonic chord, and 3 for another note."""
    triad = TRIADS["minor" if key.is_minor else "major"]
    degree = (pitch - key.pitch_class) % 12
    return triad.index(degree) if degree in triad else 3


def find_melody_key(notes: Sequence[Note], clues: Clues, spelled: bool = True) -> Key:
    """Weigh the time spent on each degree, how the tune starts and ends, and the file's clues."""
    shares = _degree_shares(notes, np.sqrt([min(note.duration, 4 * QUARTER) for note in notes]))
    centre = np.median([note.spelling for note in notes]) - 2 if spelled else clues.signature or 0

    def fit(key: Key) -> float:
        profile, odds = TUNE_PROFILES[key.mode]
        degrees = shares[key.pitch_class] @ np.log(np.array(profile) / sum(profile))
        total = odds + min(len(notes), EVIDENCE) * degrees
        total += (3.5, 0.6 if key.is_minor else 1.4, 1.0, -1.5)[_triad_place(key, notes[-1].pitch)]
        total += (0.8, 0.4, 0.8, 0)[_triad_place(key, notes[0].pitch)]
        if clues.signature is not None:
            total += (2.0, 0.5, 0)[min(abs(key.signature - clues.signature), 2)]
        if clues.bass is not None and clues.bass % 12 == key.pitch_class:
            total += 3
        # Of two spellings of one key, the one that the notes or the signature use.
        return total + 7 * (key == clues.named) - 0.01 * abs(key.signature - centre)

    keys = [Key(fifths - MODES[mode], mode) for fifths in range(-7, 8) for mode in TUNE_PROFILES]
    return max(keys, key=fit)


def share_outside(notes: Sequence[Note], key: Key) -> float:
    """Find the share of the tune's time that is spent off the key's scale."""
    scale = key.scale
    outside = sum(note.duration for note in notes if note.pitch % 12 not in scale)
    return outside / sum(note.duration for note in notes)


def modulations(notes: Sequence[Note]) -> list[int]:
    """Find the indices of the notes at which a tune moves to a new scale for good (Viterbi)."""
    outside = (np.array([[note.pitch] for note in notes]) * 7 - np.arange(12) + 1) % 12 > 6
    scales = cheapest_path(outside.astype(float), np.full(len(notes), CHANGE_COST))
    # A scale one fifth away is a visit to the dominant, which needs no new signature.
    return [i for i, step in enumerate(np.diff(scales), 1) if step % 12 not in (0, 1, 11)]
