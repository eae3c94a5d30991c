"""The rules as costs, in nats, on each note that a voice could sing next.

No cost is infinite: where the given notes leave no faultless choice, the least bad one is taken.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.brief import CLOSE, FINAL, Demands
from generator.music import motion
from generator.music.grid import REST
from generator.music.piece import BASS
from generator.music.spelling import nearest
from generator.neural.cantor.script import CANDIDATES, LOWEST

FORBIDDEN, AVOIDED, FROWNED_ON = 40.0, 12.0, 1.5
# Each voice's choices, in the network's order: its candidates, then a rest.
CHOICES = np.c_[LOWEST[:, None] + np.arange(CANDIDATES), np.full(4, REST)]
_TRIADS = [1 << 0 | 1 << third | 1 << 7 for third in (3, 4)]


class Moment(NamedTuple):
    """One frame of many rows. `known` is REST where a voice is not chosen yet."""

    known: np.ndarray
    before: np.ndarray
    after_repeat: np.ndarray
    tonic: np.ndarray
    minor: np.ndarray
    demands: Demands


def _bits(pitches: np.ndarray, root: np.ndarray) -> np.ndarray:
    return np.where(pitches == REST, 0, 1 << (pitches - root) % 12)


@cache
def _fits_a_triad() -> np.ndarray:
    """For each set of pitch classes above a bass: is it part of a triad, but not of a six-four?"""
    sets = np.arange(4096)[:, None]
    inverted = [1 | 1 << 3 | 1 << 8, 1 | 1 << 4 | 1 << 9]
    return (sets & ~np.array(_TRIADS + inverted) == 0).any(1)


def _consecutives(voice: int, moment: Moment) -> np.ndarray:
    choices = CHOICES[voice]
    known, before, then = (a[:, :, None] for a in moment[:3])
    found = motion.parallel(before[:, voice, None], before, choices, known)
    if (then != REST).any():
        found |= motion.parallel(choices, known, then[:, voice, None], then)
    contrary = motion.contrary(before[:, voice, None], before, choices, known)
    return FORBIDDEN * found.any(1) + FROWNED_ON * contrary.any(1)


def _cadences(voice: int, moment: Moment, last_to_choose: np.ndarray) -> np.ndarray:
    choices, known, kind = CHOICES[voice], moment.known, moment.demands.chord[:, None]

    def chord_above(root: np.ndarray) -> np.ndarray:
        sung = np.bitwise_or.reduce(_bits(known[:, :, None], root[:, None]), axis=1)
        return sung | _bits(choices, root)

    bass = np.broadcast_to(
        choices if voice == BASS else known[:, BASS, None], (len(known), len(choices))
    )
    restless = (kind == CLOSE) & (bass != REST) & ~_fits_a_triad()[chord_above(bass)]
    home = chord_above(moment.tonic[:, None])
    allowed = np.where(moment.minor[:, None] & (home & 1 << 4 == 0), *_TRIADS)
    astray = (home & ~allowed != 0) | (bass != REST) & ((bass - moment.tonic[:, None]) % 12 != 0)
    hollow = last_to_choose[:, None] & (bass != REST) & (home & 0b11000 == 0)
    return AVOIDED * restless + (kind == FINAL) * (AVOIDED * hollow + 2 * AVOIDED * astray)


def _leaps(voice: int, moment: Moment) -> np.ndarray:
    before, centre = moment.before[:, voice, None], moment.demands.centre[:, None]
    fifths = nearest(CHOICES[voice], centre) - nearest(before, centre)
    cost = AVOIDED * motion.augmented(before, CHOICES[voice], fifths)
    cost += FROWNED_ON * motion.awkward_leap(before, CHOICES[voice])
    between_phrases = moment.demands.entering[:, voice] & (moment.demands.goal[:, voice] < 0)
    return cost * ~between_phrases[:, None]


def costs(voice: int, moment: Moment, last_to_choose: np.ndarray) -> np.ndarray:
    """(rows, choices)."""
    cost = _consecutives(voice, moment) + _leaps(voice, moment)
    cost += FORBIDDEN * motion.out_of_range(voice, CHOICES[voice])
    goal = moment.demands.goal[:, voice, None]
    cost += AVOIDED * ((goal >= 0) & (CHOICES[voice] % 12 != goal))
    if moment.demands.chord.any():
        cost += _cadences(voice, moment, last_to_choose)
    return cost
