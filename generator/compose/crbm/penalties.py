"""What a line may not do, and what it had better not, as prices in nats on its next pitch."""

from functools import cache

import numpy as np

from generator.compose.crbm.implied import Harmony, pulse
from generator.compose.crbm.plan import Plan
from generator.compose.crbm.roles import PITCHES, scale_steps

TOP = 69  # the A above middle C, as high as the bass clef reads well
EASY = (41, 65)
FORBIDDEN, WRONG, POOR, WEAK = np.inf, 9.0, 3.0, 1.0
IMITATION, BROKEN_CHORD, TURNING_BACK = 2.5, 0.12, 0.3
HIGHEST_CLOSE = 57

# A figure of up to eight notes may come twice running, and no more. For each length of figure,
# these are the notes that must match those a figure earlier for the next note to start a third.
_FIGURES = np.arange(1, 9)[:, None]
_AGES = np.minimum(_FIGURES.T, _FIGURES)
_SPANS = 2 * _FIGURES[:, 0]

_RANGE = np.where(PITCHES > TOP, FORBIDDEN, 0.4 * abs(PITCHES - PITCHES.clip(*EASY)))


def _among(pitches: np.ndarray, classes: list[int]) -> np.ndarray:
    return (pitches[..., None] % 12 == classes).any(-1)


@cache
def _in_triad(harmony: Harmony) -> np.ndarray:
    return _among(PITCHES, harmony.triad)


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
    prices = POOR * np.isin(size, (0, 11)) + POOR * (size > 12) + 2 * WEAK * (size == 6)
    prices += POOR * (leap & ~_among(last, before.chord))  # a dissonance leaves by step
    prices += WEAK * (leap & ~_among(PITCHES, harmony.chord))
    prices += WEAK * (size == 10)
    # Most of these prices fall on leaps, and alone would leave fewer than Bach has.
    prices -= BROKEN_CHORD * (leap & (size < 10) & _in_triad(before)[:, None] & _in_triad(harmony))
    if harmony.minor:
        was, now = (last - harmony.tonic) % 12, (PITCHES - harmony.tonic) % 12
        low, high = np.minimum(was, now), np.maximum(was, now)
        # No augmented second, no sixth or seventh straight after its other form, and the
        # raised sixth only on the way to or from the leading note.
        prices += WRONG * (((low == 8) & np.isin(high, (9, 11))) & (size < 4))
        prices += WRONG * ((low == 10) & (high == 11))
        prices += POOR * ((low == 3) & (high == 11))  # the diminished fourth and its kin
        prices += POOR * ((was == 9) & ~np.isin(now, (7, 11)) | (now == 9) & leap)
        prices += POOR * ((was == 9) & (now == 10) | (was == 10) & (now == 9))
    return prices


def _on_its_own(plan: Plan, at: int) -> np.ndarray:
    """The prices that hold whatever came before."""
    harmony, note = plan.harmonies[at], plan.piece.voices[0][at]
    price, in_triad = _standing(harmony), _in_triad(harmony)
    if at in plan.closes:
        price = price + POOR * (PITCHES > HIGHEST_CLOSE)
        return np.where(harmony.tonic == PITCHES % 12, price, FORBIDDEN)
    if at == 0 or at + 1 in plan.cadences or _in_last_bar(plan, at):
        return np.where(in_triad, price, FORBIDDEN)
    bar = plan.piece.bars[plan.piece.bar_index(note.start)]
    new_chord = harmony != plan.harmonies[at - 1]
    if new_chord or note.start == bar.start or note.duration >= pulse(bar.metre):
        return price + POOR * ~in_triad
    return price


def prices(plan: Plan, melodies: np.ndarray, at: int) -> np.ndarray:
    """For each of the melodies so far and each pitch that note `at` might have."""
    harmony, price = plan.harmonies[at], _on_its_own(plan, at)
    if at == 0:
        return np.tile(price, (len(melodies), 1))
    last = melodies[:, at - 1 : at]
    price = price + _moves(plan.harmonies[at - 1], harmony)[last[:, 0] - PITCHES[0]]
    if at + 1 in plan.cadences:
        leading = (harmony.tonic - 1) % 12
        heard = (melodies[:, max(0, at - 3) : at] % 12 == leading).any(1, keepdims=True)
        price += POOR * (abs(PITCHES - last) > 5) + POOR * (~heard & (leading != PITCHES % 12))
    if at > 1:
        price += TURNING_BACK * (melodies[:, at - 2 : at - 1] == PITCHES)
    if at in plan.cadences:  # by step, or from the dominant's root
        price += WRONG * (abs(PITCHES - last) > np.where((last - harmony.tonic) % 12 == 7, 7, 2))
    if (model := plan.models.get(at)) is not None:
        price -= IMITATION * _imitates(plan, melodies, at, model)
    again = (
        melodies[:, (at - _AGES).clip(min=0)] == melodies[:, (at - _AGES - _FIGURES).clip(min=0)]
    )
    rows, figures = np.nonzero(again.all(-1) & (at >= _SPANS))
    price[rows, melodies[rows, at - 1 - figures] - PITCHES[0]] += WRONG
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
