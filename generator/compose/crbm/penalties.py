"""What a line may not do, and what it had better not, as penalties in nats on its next pitch.

Their sizes are chosen by the rules of melody and tuned by trial, not fitted.
"""

from functools import cache

import numpy as np

from generator.compose.crbm.harmony import LocalChord, dance_beat
from generator.compose.crbm.plan import MelodyPlan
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
def _in_triad(harmony: LocalChord) -> np.ndarray:
    return _among(PITCHES, harmony.triad)


@cache
def _key_and_range(harmony: LocalChord) -> np.ndarray:
    """Keep to the key; in minor, to the sixth and seventh that the chord itself has."""
    scale = harmony.scale
    if harmony.minor:
        pairs = [((harmony.tonic + low) % 12, (harmony.tonic + low + 1) % 12) for low in (8, 10)]
        clashes = [a for pair in pairs for a, b in (pair, pair[::-1]) if b in harmony.triad]
        scale = [note for note in scale if note not in clashes]
    return _RANGE + np.where(_among(PITCHES, scale), 0, FORBIDDEN)


@cache
def _moves(before: LocalChord, harmony: LocalChord) -> np.ndarray:
    """Tabulate the penalty for going from each pitch to each other: (pitches, pitches)."""
    last = PITCHES[:, None]
    size = abs(PITCHES - last)
    leap = size > 2
    table = POOR * np.isin(size, (0, 11)) + POOR * (size > 12) + 2 * WEAK * (size == 6)
    table += POOR * (leap & ~_among(last, before.chord))  # a dissonance leaves by step
    table += WEAK * (leap & ~_among(PITCHES, harmony.chord))
    table += WEAK * (size == 10)
    # Most of these penalties fall on leaps, and alone would leave fewer than Bach has.
    table -= BROKEN_CHORD * (leap & (size < 10) & _in_triad(before)[:, None] & _in_triad(harmony))
    if harmony.minor:
        was, now = (last - harmony.tonic) % 12, (PITCHES - harmony.tonic) % 12
        low, high = np.minimum(was, now), np.maximum(was, now)
        # No augmented second, no sixth or seventh straight after its other form, and the
        # raised sixth only on the way to or from the leading note.
        table += WRONG * (((low == 8) & np.isin(high, (9, 11))) & (size < 4))
        table += WRONG * ((low == 10) & (high == 11))
        table += POOR * ((low == 3) & (high == 11))  # the diminished fourth and its kin
        table += POOR * ((was == 9) & ~np.isin(now, (7, 11)) | (now == 9) & leap)
        table += POOR * ((was == 9) & (now == 10) | (was == 10) & (now == 9))
    return table


def _on_its_own(plan: MelodyPlan, at: int) -> np.ndarray:
    """Give each pitch the penalty that holds whatever came before."""
    harmony, note = plan.harmonies[at], plan.piece.voices[0][at]
    penalty, in_triad = _key_and_range(harmony), _in_triad(harmony)
    if at in plan.closes:
        penalty = penalty + POOR * (PITCHES > HIGHEST_CLOSE)
        return np.where(harmony.tonic == PITCHES % 12, penalty, FORBIDDEN)
    if at == 0 or at + 1 in plan.cadences or _in_last_bar(plan, at):
        return np.where(in_triad, penalty, FORBIDDEN)
    bar = plan.piece.bars[plan.piece.bar_index(note.start)]
    new_chord = harmony != plan.harmonies[at - 1]
    if new_chord or note.start == bar.start or note.duration >= dance_beat(bar.metre):
        return penalty + POOR * ~in_triad
    return penalty


def penalties(plan: MelodyPlan, melodies: np.ndarray, at: int) -> np.ndarray:
    """Penalize each pitch for note `at` of `melodies` (rows, notes): (rows, pitches)."""
    harmony, penalty = plan.harmonies[at], _on_its_own(plan, at)
    if at == 0:
        return np.tile(penalty, (len(melodies), 1))
    last = melodies[:, at - 1 : at]
    penalty = penalty + _moves(plan.harmonies[at - 1], harmony)[last[:, 0] - PITCHES[0]]
    if at + 1 in plan.cadences:
        leading = (harmony.tonic - 1) % 12
        heard = (melodies[:, max(0, at - 3) : at] % 12 == leading).any(1, keepdims=True)
        penalty += POOR * (abs(PITCHES - last) > 5) + POOR * (~heard & (leading != PITCHES % 12))
    if at > 1:
        penalty += TURNING_BACK * (melodies[:, at - 2 : at - 1] == PITCHES)
    if at in plan.cadences:  # by step, or from the dominant's root
        penalty += WRONG * (abs(PITCHES - last) > np.where((last - harmony.tonic) % 12 == 7, 7, 2))
    if (model := plan.imitates.get(at)) is not None:
        penalty -= IMITATION * _imitates(plan, melodies, at, model)
    again = (
        melodies[:, (at - _AGES).clip(min=0)] == melodies[:, (at - _AGES - _FIGURES).clip(min=0)]
    )
    rows, figures = np.nonzero(again.all(-1) & (at >= _SPANS))
    penalty[rows, melodies[rows, at - 1 - figures] - PITCHES[0]] += WRONG
    return penalty


def _in_last_bar(plan: MelodyPlan, at: int) -> bool:
    """Tell whether a note lies between a section's cadence and its closing note."""
    before = max((close for close in plan.closes if close < at), default=None)
    after = min(close for close in plan.closes if close > at)
    return before in plan.cadences and after not in plan.cadences


def _imitates(plan: MelodyPlan, melodies: np.ndarray, at: int, model: int) -> np.ndarray:
    """Mark the pitches that move as note `model` did. A figure starts on the same chord member."""
    if plan.imitates.get(at - 1) == model - 1:
        step = scale_steps(melodies[:, model] - melodies[:, model - 1])
        return scale_steps(PITCHES - melodies[:, at - 1 : at]) == step[:, None]
    member = scale_steps((melodies[:, model] - plan.harmonies[model].root) % 12)
    return scale_steps((PITCHES - plan.harmonies[at].root) % 12) == member[:, None]
