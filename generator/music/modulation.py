"""The key in force at each chord."""

from collections.abc import Sequence

import numpy as np

from generator.music.grid import REST
from generator.music.key import Key
from generator.music.slices import Slices
from generator.music.sonority import QUALITIES, Sonority
from generator.music.viterbi import cheapest_path

# What it costs to hear a chord in a key, by quality and then by semitones from tonic to root.
_SURPRISE: dict[str, dict[str, dict[int, float]]] = {
    "major": {
        "major": {0: 0, 7: 0.2, 5: 0.6, 2: 2.6, 4: 3.2, 9: 3.6, 10: 3.6, 11: 5},
        "minor": {9: 0.9, 2: 1.0, 4: 1.7, 7: 3.6, 5: 4.5},
        "diminished": {11: 0.5, 6: 2.6, 8: 3.2, 1: 3.4, 4: 3.2},
        "augmented": {0: 3, 7: 3},
        "dominant seventh": {7: 0, 2: 2.2, 0: 2.4, 4: 3.0, 9: 3.2},
        "minor seventh": {2: 0.4, 9: 1.2, 4: 1.8},
        "major seventh": {5: 0.8, 0: 1.2},
        "half-diminished seventh": {11: 1.0, 6: 2.4, 2: 3.4, 4: 3.4},
        "diminished seventh": {11: 2.4, 6: 2.4, 8: 2.6},
    },
    "minor": {
        "major": {7: 0.2, 8: 1.2, 3: 1.5, 10: 1.9, 5: 1.9, 0: 3.0, 2: 3.2, 1: 3.8},
        "minor": {0: 0, 5: 0.7, 7: 1.8, 2: 2.6, 10: 4.5},
        "diminished": {11: 0.5, 2: 1.0, 9: 2.2, 6: 2.8, 4: 3.2},
        "augmented": {3: 0.6},
        "dominant seventh": {7: 0, 5: 1.8, 10: 2.0, 0: 2.6, 2: 2.6, 3: 3.2},
        "minor seventh": {5: 1.0, 0: 1.4, 7: 2.2, 2: 2.2},
        "major seventh": {8: 1.0, 3: 1.8},
        "half-diminished seventh": {2: 0.2, 9: 1.8},
        "diminished seventh": {11: 0, 6: 2.0, 4: 2.6},
    },
}  # fmt: skip
_SCALES = {"major": (0, 2, 4, 5, 7, 9, 11), "minor": (0, 2, 3, 5, 7, 8, 9, 10, 11)}
REMOTE_CHORD = 6.5
FOREIGN_NOTE = 0.6
MODULATION = 3.2
MODULATION_AT_PHRASE = 1.8
AWAY_FROM_HOME = 0.12  # for each chord, and again for each sharp or flat of difference
RESOLUTION = 0.5  # the reward for dominant to tonic
CADENCE = 2.0  # the reward for a phrase that ends on the tonic; half of it for the dominant
ODD_CLOSE = 2.5  # for a phrase that ends on the second, third or fourth degree

_KEYS = [(tonic, mode) for mode in _SURPRISE for tonic in range(12)]
_TONICS = np.array([tonic for tonic, _ in _KEYS])
_OUTSIDE = np.array([[(pc - t) % 12 not in _SCALES[m] for t, m in _KEYS] for pc in range(12)])


def _chord_costs(root: int, quality: str) -> list[float]:
    # A diminished seventh sounds the same from each of its four notes.
    roots = range(root, root + 12, 3) if quality == "diminished seventh" else [root]
    return [
        min(_SURPRISE[mode][quality].get((each - tonic) % 12, REMOTE_CHORD) for each in roots)
        for tonic, mode in _KEYS
    ]


_COSTS = {(root, q): np.array(_chord_costs(root, q)) for root in range(12) for q in QUALITIES}


def leads_to(chord: Sonority, root: int) -> bool:
    """Whether `chord` is the dominant, or the leading-note chord, of one on `root`."""
    rise = (root - chord.root) % 12
    if chord.quality == "diminished seventh":
        return rise % 3 == 1
    if "diminished" in chord.quality:
        return rise == 1
    return rise == 5 and chord.quality in ("major", "dominant seventh")


def _spelled(tonic: int, mode: str, home: Key) -> Key:
    """The spelling of a key whose signature is nearest to the home key's."""
    key = Key(tonic * 7 % 12, mode)
    return Key(key.tonic - 12 * ((key.signature - home.signature + 6) // 12), mode)


def local_keys(chords: Sequence[Sonority], slices: Slices, home: Key) -> list[Key]:
    """The likeliest major or minor key for each chord: a key is left only for good reason."""
    home = Key(home.tonic, "minor" if home.is_minor else "major")
    keys = [_spelled(tonic, mode, home) for tonic, mode in _KEYS]
    firsts = [chord.first for chord in chords]
    struck = slices.struck & (slices.pitches != REST)
    foreign = (_OUTSIDE[slices.pitches % 12] & struck[:, :, None]).sum(axis=1)
    foreign = np.minimum(np.add.reduceat(foreign, firsts), 1)
    costs = np.array([_COSTS[chord.root, chord.quality] for chord in chords])
    costs += FOREIGN_NOTE * foreign
    phrase = slices.opens_phrase.cumsum()[firsts]
    opens = np.diff(phrase, prepend=0) > 0
    for i, chord in enumerate(chords):
        if chord.quality not in ("major", "minor"):
            continue
        tonic = chord.root + 12 * (chord.quality == "minor")
        resolves = i > 0 and leads_to(chords[i - 1], chord.root)
        if resolves:
            costs[i - 1, tonic] -= RESOLUTION
        if i + 1 == len(chords) or opens[i + 1]:
            degrees = (chord.root - _TONICS) % 12
            costs[i, (degrees > 0) & (degrees < 7)] += ODD_CLOSE
            if chord.quality == "major":
                # A phrase in a minor key may close on the major chord.
                costs[i, chord.root + 12] = 0.8 - CADENCE * resolves
                costs[i, degrees == 7] -= CADENCE / 2
            costs[i, tonic] -= CADENCE * (1 if resolves else 0.4)
    away = np.array([(key != home) + abs(key.signature - home.signature) for key in keys])
    costs += AWAY_FROM_HOME * away
    costs[[0, -1]] += away > 0
    changes = np.where(opens, MODULATION_AT_PHRASE, MODULATION)
    return [keys[index] for index in cheapest_path(costs, changes)]
