"""The key in force at each chord, by a conditional random field over the 24 keys."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from generator.music.chord_finding import CHORDS, FAMILIES, QUALITY_INDEX, Sonority
from generator.music.chords import QUALITIES
from generator.music.crf import Chain, feature
from generator.music.key import Key
from generator.music.piece import Piece
from generator.music.progression import masks
from generator.music.slices import slice_piece

# The states: twelve major keys, then twelve minor ones.
TONICS, MINOR = np.arange(24) % 12, np.arange(24) // 12
FEWEST_CHORDS = 3  # fewer are secondary dominants, and no change of key
WRITTEN_KEY = 1.5  # the score for hearing the first and the last chord in the written key
_SIGNATURES = TONICS * 7 - 3 * MINOR
_STATE_OF = {chord: state for state, chord in enumerate(CHORDS)}


def _fifths_apart(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Compare signatures: 0 for three flats more or beyond, 3 for the same, 6 for three sharps."""
    return ((a - b + 6) % 12 - 6).clip(-3, 3) + 3


_CHANGES = 1 - np.eye(24, dtype=int)
MOVES = {
    "change": feature((np.arange(5)[:, None, None], 5), (_CHANGES, 2)),
    "relation": feature(
        (MINOR[None, :, None], 2), (MINOR, 2), (_fifths_apart(_SIGNATURES, _SIGNATURES[:, None]), 7)
    ),
}


def leads_to(chord: Sonority, root: int) -> bool:
    """Tell whether `chord` is the dominant, or the leading-note chord, of one on `root`."""
    rise = (root - chord.root) % 12
    if "diminished" in chord.quality:
        return rise == 1
    return rise == 5 and chord.quality in ("major", "dominant seventh")


def key_chain(piece: Piece, chords: Sequence[Sonority]) -> Chain:
    """Describe a piece's chords to the model."""
    slices, count = slice_piece(piece), len(chords)
    firsts, steps = np.array([chord.first for chord in chords]), np.arange(count)
    state = np.array([[_STATE_OF[chord.root, chord.quality]] for chord in chords])
    degree, family, mode = (state - TONICS) % 12, FAMILIES[state], (MINOR, 2)
    before, after = (steps - 1).clip(min=0), (steps + 1).clip(max=count - 1)
    phrase = slices.opens_phrase.cumsum()[firsts]
    opening, close = phrase.searchsorted(phrase), phrase.searchsorted(phrase, side="right") - 1
    tonicized = np.array(
        [[leads_to(chords[i], c.root)] for i, c in zip(before, chords, strict=True)]
    )
    to_close = np.digitize(close - steps, (1, 3, 6))[:, None]
    is_major = family[close] == 0

    # (12, chords, keys): whether each degree of the key sounds, as a passing note too.
    heard = np.bitwise_or.reduceat(masks(slices.pitches), firsts)[:, None]
    degrees = np.arange(12)[:, None, None]
    sounds = heard >> (degrees + TONICS) % 12 & 1

    starts, signatures = np.array([(bar.start, bar.signature) for bar in piece.bars]).T
    signature = signatures[starts.searchsorted(slices.ticks[firsts], side="right") - 1, None]
    home = piece.key.tonic - 3 * piece.key.is_minor + signature - signatures[0]
    from_home, home_mode = _fifths_apart(_SIGNATURES, home), (np.array(piece.key.is_minor), 2)
    at_home = (from_home == 3) & (piece.key.is_minor == MINOR)
    top = slices.pitches[firsts].max(axis=1, keepdims=True)
    states = {
        "numeral": feature(mode, (degree, 12), (QUALITY_INDEX[state], len(QUALITIES))),
        "chord before": feature(mode, (degree[before], 12), (family[before], 5)),
        "chord after": feature(mode, (degree[after], 12), (family[after], 5)),
        "tonicized": feature(mode, (degree, 12), (tonicized, 2)),
        "tonicizing": feature(mode, (degree[after], 12), (tonicized[after], 2)),
        "cadence": feature(mode, (degree[close], 12), (is_major, 2), (to_close, 4)),
        "notes": feature(mode, (degrees, 12), (sounds, 2)),
        "home": feature(home_mode, mode, (from_home, 7)),
        "top note": feature(mode, ((top - TONICS) % 12, 12)),
    }
    contexts = np.select(
        [steps == opening, steps == opening + 1, close - steps < 2, slices.phase[firsts] != 0],
        [1, 2, 3, 4],
    )
    at_an_end = (steps == 0) | (steps == count - 1)
    return Chain(states, contexts, WRITTEN_KEY * (at_home & at_an_end[:, None]))


def lasting_keys(probabilities: np.ndarray) -> list[int]:
    """Take the likeliest key of each chord, but give a key that hardly lasts to a neighbour."""
    likeliest = probabilities.argmax(axis=1).tolist()
    runs = [[key, len(list(chords))] for key, chords in groupby(likeliest)]
    kept: list[int] = []
    waiting = 0
    for key, length in runs:
        if length < FEWEST_CHORDS:
            waiting += length
            continue
        between = probabilities[len(kept) : len(kept) + waiting]
        if kept:
            # The chords between two keys are divided where the first key explains them best.
            lead = np.append(0, (between[:, kept[-1]] - between[:, key]).cumsum())
            stay = int(lead.argmax())
            kept += [kept[-1]] * stay
            waiting -= stay
        kept += [key] * (waiting + length)
        waiting = 0
    last = kept[-1] if kept else int(probabilities.sum(axis=0).argmax())
    return kept + [last] * waiting


def spelled_key(state: int, home: Key) -> Key:
    """Spell a key so that its signature is nearest to the home key's."""
    key = Key(state * 7 % 12, "minor" if MINOR[state] else "major")
    return Key(key.tonic - 12 * ((key.signature - home.signature + 6) // 12), key.mode)
