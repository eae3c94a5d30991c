"""What a line may not do, and what it had better not, as prices in nats on its next pitch."""

from functools import cache

import numpy as np

from generator.compose.crbm.plan import Plan
from generator.neural.crbm.implied import DOMINANT, Harmony, pulse
from generator.neural.crbm.roles import PITCHES, scale_steps

TOP = 69  # the A above middle C, as high as the bass clef reads well
EASY = (38, 64)
FORBIDDEN, WRONG, POOR, WEAK = np.inf, 9.0, 3.0, 1.0
IMITATION = 2.5
LONGEST_FIGURE = 8

_RANGE = np.where(PITCHES > TOP, FORBIDDEN, 0.4 * abs(PITCHES - PITCHES.clip(*EASY)))


def _among(pitches: np.ndarray, classes: list[int]) -> np.ndarray:
    return (pitches[..., None] % 12 == classes).any(-1)


@cache
def _standing(harmony: Harmony) -> np.ndarray:
    """Keep to the key; in minor, to the sixth and seventh that the chord itself has."""
    scale = harmony.scale
    if harmony.minor:
        pairs = [((harmony.tonic + low) % 12, (harmony.tonic + low + 1) % 12) for low in (8, 10)]
        clashes = [a for pair in pairs for a, b in (pair, pair[::-1]) if b in harmony.triad]
        scale = [note for note in scale if note not in clashes]
    return _RANGE + np.where(_among(PITCHES, scale), 0, FORBIDDEN)


@cache
def _moves(before: Harmony, harmony: Harmony) -> np.ndarray:
    """The price of going from each pitch to each other."""
    last = PITCHES[:, None]
    size = abs(PITCHES - last)
    leap = size > 2
    prices = POOR * (size == 0) + POOR * ((size > 12) | (size == 11)) + WEAK * (size == 6)
    prices += POOR * (leap & ~_among(last, before.chord))  # a dissonance leaves by step
    prices += WEAK * (leap & ~_among(PITCHES, harmony.chord))
    if harmony.minor:
        was, now = (last - harmony.tonic) % 12, (PITCHES - harmony.tonic) % 12
        low, high = np.minimum(was, now), np.maximum(was, now)
        # No augmented second, no sixth or seventh straight after its other form, and the
        # raised sixth only on the way to or from the leading note.
        prices += WRONG * (((low == 8) & np.isin(high, (9, 11))) & (size < 4))
        prices += WRONG * ((low == 10) & (high == 11))
        prices += POOR * ((was == 9) & ~np.isin(now, (7, 11)) | (now == 9) & leap)
        prices += POOR * ((was == 9) & (now == 10) | (was == 10) & (now == 9))
    return prices


def prices(plan: Plan, melodies: np.ndarray, at: int) -> np.ndarray:
    """For each of the melodies so far and each pitch that note `at` might have."""
    harmony, note = plan.harmonies[at], plan.piece.voices[0][at]
    bar = plan.piece.bars[plan.piece.bar_index(note.start)]
    outside = ~_among(PITCHES, harmony.triad)
    price = np.tile(_standing(harmony), (len(melodies), 1))
    if at in plan.closes:
        price[:, PITCHES % 12 != harmony.tonic] = FORBIDDEN
    elif at == 0 or _in_last_bar(plan, at):
        price[:, outside] = FORBIDDEN
    elif note.start == bar.start or note.duration >= pulse(bar.metre):
        price += POOR * ~_among(PITCHES, harmony.chord)
    if at + 1 in plan.cadences and harmony.degree == DOMINANT:
        price[:, outside] = FORBIDDEN
    if at == 0:
        return price

    last = melodies[:, at - 1 : at]
    price += _moves(plan.harmonies[at - 1], harmony)[last[:, 0] - PITCHES[0]]
    if at in plan.cadences:
        price += WRONG * (abs(PITCHES - last) > np.where((last - harmony.tonic) % 12 == 7, 7, 2))
    if (model := plan.models.get(at)) is not None:
        price -= IMITATION * _imitates(plan, melodies, at, model)
    for period in range(1, min(LONGEST_FIGURE, at // 2) + 1):
        span = max(2 * period, period + 3)  # a figure may come twice, and a trill five notes
        if at >= span:
            twice = melodies[:, at - span : at - period] == melodies[:, at - span + period : at]
            looping = np.flatnonzero(twice.all(1))
            price[looping, melodies[looping, at - period] - PITCHES[0]] += WRONG
    return price


def _in_last_bar(plan: Plan, at: int) -> bool:
    """Whether a note lies between a section's cadence and its closing note."""
    before = max((close for close in plan.closes if close < at), default=None)
    after = min(close for close in plan.closes if close > at)
    return before in plan.cadences and after not in plan.cadences


def _imitates(plan: Plan, melodies: np.ndarray, at: int, model: int) -> np.ndarray:
    """Which pitches move as the model did; a figure starts on the same note of its chord."""
    if plan.models.get(at - 1) == model - 1:
        step = scale_steps(melodies[:, model] - melodies[:, model - 1])
        return scale_steps(PITCHES - melodies[:, at - 1 : at]) == step[:, None]
    member = scale_steps((melodies[:, model] - plan.harmonies[model].root) % 12)
    return scale_steps((PITCHES - plan.harmonies[at].root) % 12) == member[:, None]
