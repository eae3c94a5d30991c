"""Naming the harmony at each step of a hymnal's setting."""

import numpy as np

from generator.compose.hymnal import harmonies
from generator.music.grid import REST
from generator.music.piece import BASS, SOPRANO
from generator.music.viterbi import cheapest_path

_CHANGE = 0.3  # the cost of a new chord, which settles what bare intervals leave open
_RARITY = 0.2 * ~harmonies.IS_TRIAD + 0.1 * harmonies.IS_SIX_FOUR + 0.02 * harmonies.INVERSION
_RARITY += 1.0 * harmonies.has_quality("major seventh", "suspended fourth")
_RARITY += 0.5 * harmonies.has_quality("minor seventh", "half-diminished seventh")


def label_harmonies(pitches: np.ndarray) -> np.ndarray:
    """Find the harmony that fits each row of (steps, voices) pitches best.

    A foreign note costs least in the tune, since only there does the plain style write one.
    """
    sounding = pitches != REST
    foreign = (
        ~harmonies.MEMBERS.T[pitches % 12] & sounding[:, :, None]
    )  # (steps, voices, harmonies)
    stray = np.where(np.arange(4) == SOPRANO, 0.9, 1.3)
    absent = ~harmonies.pitch_class_sets(pitches)
    costs = stray @ foreign + _RARITY
    costs += absent @ (0.25 * harmonies.MEMBERS + 0.45 * harmonies.ESSENTIAL).T
    costs += (
        0.3 * absent[:, harmonies.ROOT]
        + 1.0 * absent[:, harmonies.TONES[:, 3]] * harmonies.HAS_SEVENTH
    )
    bass = pitches[:, BASS, None]
    costs += 3.0 * ((bass % 12 != harmonies.BASS_NOTE) & (bass != REST))

    firsts = np.flatnonzero(np.diff(harmonies.CHORD, prepend=-1))
    chords = cheapest_path(np.minimum.reduceat(costs, firsts, 1), np.full(len(costs), _CHANGE))
    return np.where(np.array(chords)[:, None] == harmonies.CHORD, costs, np.inf).argmin(1)
