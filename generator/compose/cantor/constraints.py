"""The rules as costs, in nats, on each note that a voice could sing next.

No cost is infinite: where the given notes leave no faultless choice, the least bad one is taken.
"""

from typing import NamedTuple

import numpy as np

from generator.compose.cantor.demands import Demands
from generator.compose.cantor.sonorities import bits, of_pitches
from generator.music import motion
from generator.music.grid import REST
from generator.music.piece import BASS, SOPRANO
from generator.music.spelling import nearest
from generator.neural.cantor.script import CANDIDATES, LOWEST

FORBIDDEN, AVOIDED, FROWNED_ON = 60.0, 25.0, 1.5
# Each voice's choices, in the network's order: its candidates, then a rest.
CHOICES = np.c_[LOWEST[:, None] + np.arange(CANDIDATES), np.full(4, REST)]


class Moment(NamedTuple):
    """One frame of many rows. `known` is REST where a voice is not chosen yet."""

    known: np.ndarray
    before: np.ndarray
    after_repeat: np.ndarray
    reprised: np.ndarray
    completes_chord: np.ndarray
    demands: Demands


def _consecutives(voice: int, moment: Moment) -> np.ndarray:
    choices = CHOICES[voice]
    known, before, then = (chord[:, :, None] for chord in moment[:3])
    move = before[:, voice, None], before, choices, known
    found = motion.parallel(*move)
    if (then != REST).any():
        found |= motion.parallel(choices, known, then[:, voice, None], then)
    cost = np.maximum(FORBIDDEN * found, FROWNED_ON * motion.contrary(*move)).max(1)
    if voice == BASS:
        outer = before[:, SOPRANO], before[:, BASS], known[:, SOPRANO], choices
        cost += FROWNED_ON * motion.hidden(*outer)
    return cost


def _leaps(voice: int, moment: Moment) -> np.ndarray:
    choices, before = CHOICES[voice], moment.before[:, voice, None]
    centre = moment.demands.centre[:, None]
    fifths = nearest(choices, centre) - nearest(before, centre)
    cost = AVOIDED * motion.augmented(before, choices, fifths)
    cost += FROWNED_ON * motion.awkward_leap(before, choices)
    # A note that lies a seventh above another, in whichever octave, is left by step.
    seventh = ((before - moment.before) % 12 >= 10) & (moment.before != REST) & (before != REST)
    cost += 3 * FROWNED_ON * (seventh.any(1, keepdims=True) & (abs(choices - before) > 2))
    between_phrases = moment.demands.entering[:, voice] & ~moment.demands.closing
    return cost * ~between_phrases[:, None]


def _chords(voice: int, moment: Moment) -> np.ndarray:
    demands, choices = moment.demands, CHOICES[voice]
    rows = np.flatnonzero(demands.chords[:, 0])
    width = demands.chords.any(0).sum()
    allowed, after = demands.chords[rows, :width], demands.after[rows, :width]
    known = moment.known[rows]
    sung = of_pitches(known)[:, None] | bits(choices, voice == BASS)
    # Each foreign note is charged, so that one among the given notes does not excuse the rest.
    strays = np.bitwise_count(sung[:, :, None] & ~allowed[:, None]).astype(np.float32)
    astray = (after != 0) & (of_pitches(moment.before[rows])[:, None] & ~after != 0)
    extra = AVOIDED * (astray + 9 * (allowed == 0))
    extra += 2.5 * FROWNED_ON * (np.arange(width) >= demands.preferred[rows, None])
    least = (AVOIDED * strays + extra[:, None]).min(2)

    bass, closing = known[:, BASS, None], demands.closing[rows, None]
    hollow = sung & (bits(bass + 3, False) | bits(bass + 4, False)) == 0
    hollow &= moment.completes_chord[rows, None] & (bass != REST)
    cost = np.zeros((len(moment.known), len(choices)))
    # A rest adds nothing, so its cost is what the voices before this one have paid already.
    cost[rows] = least - least[:, -1:] * (known != REST).any(1, keepdims=True)
    cost[rows] += AVOIDED / 2 * (closing & (hollow | motion.crossed(choices, bass)))
    return cost


def _tune(moment: Moment) -> np.ndarray:
    choices, reprised = CHOICES[SOPRANO], moment.reprised[:, None]
    goal, slack, stake = moment.demands.goal.T[:, :, None]
    cost = stake * (abs((choices - goal + 6) % 12 - 6) > slack)
    leap = abs(choices - moment.before[:, SOPRANO, None]) > 4
    cost = cost + 2 * FROWNED_ON * (leap & moment.demands.closing[:, None])
    return cost + AVOIDED * ((reprised != REST) & (choices != reprised))


def _respect(voice: int, demands: Demands) -> np.ndarray:
    """A given tune is not overtopped or contradicted."""
    choices = CHOICES[voice]
    clashing = (demands.clashes[:, None] >> choices % 12 & 1) * (choices != REST)
    return 3 * FROWNED_ON * (clashing + motion.crossed(demands.given[:, SOPRANO, None], choices))


def costs(voice: int, moment: Moment) -> np.ndarray:
    """(rows, choices)."""
    cost = _consecutives(voice, moment) + _leaps(voice, moment)
    if (moment.demands.given != REST).any() or moment.demands.clashes.any():
        cost += _respect(voice, moment.demands)
    cost += FORBIDDEN * motion.out_of_range(voice, CHOICES[voice])
    if moment.demands.chords.any():
        cost += _chords(voice, moment)
    return cost + _tune(moment) if voice == SOPRANO else cost
