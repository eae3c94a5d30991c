"""The rules as costs, in nats, on each note that a voice could sing next.

No cost is infinite: where the given notes leave no faultless choice, the least bad one is taken.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from generator.compose.sampling.constraints import FrameConstraints
from generator.compose.sampling.frames import CANDIDATES, CHOICES, UNKNOWN
from generator.compose.sampling.sonorities import bits, of_pitches
from generator.music import motion
from generator.music.grid import REST
from generator.music.piece import BASS, SOPRANO
from generator.music.spelling import nearest

FORBIDDEN, AVOIDED, FROWNED_ON = 60.0, 25.0, 1.5
_VOICES = np.arange(4)
# A chord is the same in every octave, so only a voice's lowest twelve and its rest are tried.
_CLASS_BITS = bits(CHOICES[:, [*range(12), -1]], _VOICES[:, None] == BASS).astype(np.int32)
_CLASS_OF_CHOICE = np.r_[np.arange(CANDIDATES) % 12, -1]
_OUT_OF_RANGE = FORBIDDEN * np.array([motion.out_of_range(v, CHOICES[v]) for v in range(4)])
_ANY_PITCH = np.r_[0:128, REST]  # in this order REST indexes its own place, from the end
_BEYOND_A_STEP = abs(CHOICES[:, None] - _ANY_PITCH[:, None]) > 2  # [voice, before, choice]


class FrameContext(NamedTuple):
    """One frame of many rows, as it stands before any of its notes is chosen."""

    before: np.ndarray
    after_repeat: np.ndarray
    reprised: np.ndarray
    constraints: FrameConstraints


@cache
def _leap_table(centre: float) -> np.ndarray:
    """[voice, before, choice], in the key that has this centre."""
    before, choices = _ANY_PITCH[:, None], CHOICES[:, None]
    fifths = nearest(choices, centre) - nearest(before, centre)
    augmented = motion.augmented(before, choices, fifths)
    return AVOIDED * augmented + FROWNED_ON * motion.awkward_leap(before, choices)


def _leaps(context: FrameContext) -> np.ndarray:
    before, constraints = context.before, context.constraints
    cost = np.empty((len(before), *CHOICES.shape))
    for centre in set(constraints.centre.tolist()):
        rows = np.flatnonzero(constraints.centre == centre)
        cost[rows] = _leap_table(centre)[_VOICES, before[rows]]
    # A note that lies a seventh above another, in whichever octave, is left by step.
    seventh = ((before[:, :, None] - before[:, None]) % 12 >= 10) & (before[:, None] != REST)
    rows, voices = np.nonzero(seventh.any(2) & (before != REST))
    cost[rows, voices] += 3 * FROWNED_ON * _BEYOND_A_STEP[voices, before[rows, voices]]
    cost[constraints.entering & ~constraints.closing[:, None]] = 0  # between phrases
    return cost


def _tune(context: FrameContext) -> np.ndarray:
    choices = CHOICES[SOPRANO]
    goal, slack, stake = context.constraints.goal.T[:, :, None]
    cost = stake * (abs((choices - goal + 6) % 12 - 6) > slack)
    leap = abs(choices - context.before[:, SOPRANO, None]) > 4
    return cost + 2 * FROWNED_ON * (leap & context.constraints.closing[:, None])


def _respect(constraints: FrameConstraints) -> np.ndarray:
    """A given note is not contradicted, and the soprano stays on top."""
    clashing = (constraints.clashes[:, None, None] >> CHOICES % 12 & 1) * (CHOICES != REST)
    overtopping = motion.crossed(constraints.given[:, SOPRANO, None, None], CHOICES)
    overtopping[:, SOPRANO] = motion.crossed(
        CHOICES[SOPRANO], constraints.given.max(1, keepdims=True)
    )
    return 3 * FROWNED_ON * (clashing + overtopping)


def melodic_costs(context: FrameContext) -> np.ndarray:
    """(rows, voices, choices): what a note costs whatever the other open voices sing with it."""
    cost = _leaps(context) + _OUT_OF_RANGE
    if (context.constraints.given != REST).any() or context.constraints.clashes.any():
        cost += _respect(context.constraints)
    cost[:, SOPRANO] += _tune(context)
    reprised = context.reprised[:, :, None]
    cost += AVOIDED * ((reprised != REST) & (reprised != CHOICES))
    return cost


def _consecutives(voice: int, known: np.ndarray, context: FrameContext) -> np.ndarray:
    """Only the few pairs of voices that come from a perfect interval, or go to one, are tried."""
    choices, before, then = CHOICES[voice], context.before, context.after_repeat
    cost, sounding = np.zeros((*known.shape, len(choices))), known != REST
    pairs = np.nonzero(
        motion.perfect(before[:, voice, None], before) & sounding & (known != before)
    )
    if len(pairs[0]):
        move = before[pairs[0], voice, None], before[*pairs, None], choices, known[*pairs, None]
        cost[pairs] = FORBIDDEN * motion.parallel(*move) + FROWNED_ON * motion.contrary(*move)
    pairs = np.nonzero(sounding & (then != REST))
    if len(pairs[0]):
        move = choices, known[*pairs, None], then[pairs[0], voice, None], then[*pairs, None]
        cost[pairs] = np.maximum(cost[pairs], FORBIDDEN * motion.parallel(*move))
    worst = cost.max(1)
    if voice == BASS:
        outer = before[:, SOPRANO, None], before[:, BASS, None], known[:, SOPRANO, None], choices
        worst += FROWNED_ON * motion.hidden(*outer)
    return worst


def _chords(
    voice: int, known: np.ndarray, is_last: np.ndarray, context: FrameContext, rows: np.ndarray
) -> np.ndarray:
    constraints, choices, known = context.constraints, CHOICES[voice], known[rows]
    width = constraints.chords[rows].any(0).sum()
    allowed, after = constraints.chords[rows, :width], constraints.after[rows, :width]
    sung = of_pitches(known).astype(np.int32)[:, None] | _CLASS_BITS[voice]
    # Each foreign note is charged, so that one among the given notes does not excuse the rest.
    strays = np.bitwise_count(sung & ~allowed.T[:, :, None])
    astray = (after != 0) & (of_pitches(context.before[rows])[:, None] & ~after != 0)
    extra = AVOIDED * (astray + 9 * (allowed == 0))
    extra += 2.5 * FROWNED_ON * (np.arange(width) >= constraints.preferred[rows, None])
    least = (np.float32(AVOIDED) * strays + extra.T[:, :, None].astype(np.float32)).min(0)

    bass, closing = known[:, BASS, None], constraints.closing[rows, None]
    hollow = sung & (bits(bass + 3, False) | bits(bass + 4, False)) == 0
    hollow &= is_last[rows, None] & (bass != REST) & (closing | constraints.full[rows, None])
    # A rest adds nothing, so its cost is what the voices before this one have paid already.
    cost = least - least[:, -1:] * (known != REST).any(1, keepdims=True)
    amiss = hollow[:, _CLASS_OF_CHOICE] | (closing & motion.crossed(choices, bass))
    return cost[:, _CLASS_OF_CHOICE] + AVOIDED / 2 * amiss


def harmonic_costs(voice: int, pitches: np.ndarray, context: FrameContext) -> np.ndarray:
    """(rows, choices): what a note costs beside the frame's `pitches` so far, (rows, voices)."""
    sung = context.constraints.sung
    known = np.where(sung, np.maximum(pitches, REST), REST)
    is_last = ((pitches == UNKNOWN) & sung).sum(1) == 1
    cost = _consecutives(voice, known, context)
    rows = np.flatnonzero(context.constraints.chords[:, 0])
    if len(rows):
        cost[rows] += _chords(voice, known, is_last, context, rows)
    return cost
