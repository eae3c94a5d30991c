"""Naming the harmony at each step of a finished setting, by Viterbi over chosen costs."""

import numpy as np

from generator.compose.hymnal import harmonies
from generator.compose.hymnal.harmonies import BASS_NOTE, ESSENTIAL, MEMBERS, has_quality
from generator.music.grid import REST
from generator.music.piece import BASS
from generator.music.viterbi import cheapest_path

_CHANGE = 0.3  # the cost of a new chord, which settles what bare intervals leave open
# The cost of a note outside the chord, and of one that comes and goes by step.
_FOREIGN, _PASSING = 1.2, 0.45
_OTHER_BASS = 3.0
_RARITY = (
    0.2 * ~harmonies.IS_TRIAD
    + 0.1 * harmonies.IS_SIX_FOUR
    + 0.02 * harmonies.INVERSION
    + 0.5 * has_quality("minor seventh", "half-diminished seventh")
    + 1.0 * has_quality("major seventh", "suspended fourth")
)
# (harmonies, 12): the cost of each pitch class that belongs to a harmony but is not sung.
_ABSENT = 0.25 * MEMBERS + 0.45 * ESSENTIAL + 0.3 * np.eye(12)[harmonies.ROOT]
_ABSENT += np.eye(12)[harmonies.TONES[:, 3]] * harmonies.HAS_SEVENTH[:, None]


def label_harmonies(pitches: np.ndarray) -> np.ndarray:
    """Find the harmony that fits each row of (steps, voices) pitches best."""
    by_step = np.isin(abs(np.diff(pitches, axis=0, prepend=REST, append=REST)), (1, 2))
    price = np.where(by_step[:-1] & by_step[1:], _PASSING, _FOREIGN) * (pitches != REST)
    costs = np.einsum("sv,svh->sh", price, ~MEMBERS.T[pitches % 12]) + _RARITY
    costs += ~harmonies.pitch_class_sets(pitches) @ _ABSENT.T
    bass = pitches[:, BASS, None]
    costs += _OTHER_BASS * ((bass % 12 != BASS_NOTE) & (bass != REST))

    firsts = np.flatnonzero(np.diff(harmonies.CHORD, prepend=-1))
    chords = cheapest_path(np.minimum.reduceat(costs, firsts, 1), np.full(len(costs), _CHANGE))
    return np.where(np.array(chords)[:, None] == harmonies.CHORD, costs, np.inf).argmin(1)
