"""From the moments at which a MIDI file's notes sound to places on a musician's grid."""

from collections import defaultdict
from fractions import Fraction
from itertools import pairwise

import numpy as np

from generator.errors import UserError

TOGETHER = 0.06  # seconds within which a player's notes are one chord
MULTIPLES = np.array([1, 2, 3, 4, 6, 8, 12, 16])  # of the shortest value, that a rhythm may use
TEMPO_STEP = 0.02
DRIFT = 0.025  # how much a steady player's tempo changes from one note to the next
LARGEST_SLIP = 0.11  # as a log ratio; 3 and 4 lie 0.29 apart, so this much leaves no doubt
DIVISIONS = {1: 0.0, 2: 0.7, 4: 2.0, 3: 3.0, 6: 5.0, 8: 5.0, 12: 9.0}  # of a beat, with their cost


def _distance(times: np.ndarray, parts: int) -> np.ndarray:
    return abs(times * parts - np.round(times * parts)) / parts


def _by_chance(onsets: np.ndarray, parts: int) -> bool:
    """Tell whether the onsets only touch the grid, as beats of 3, 5 or 7 sixteenths do."""
    steps = np.round(onsets * parts).astype(int) * 24 // parts
    unit = max(int(np.gcd.reduce(np.diff(steps))), 1) if len(steps) > 8 else 1
    return 576 % unit != 0 or unit in (9, 18)


def grid_lag(onsets: np.ndarray) -> float | None:
    """Find the quarters by which the notes lie behind the file's grid; None if they ignore it."""
    onsets = np.unique(onsets)
    for lag in (0.0, float(onsets[0])):
        exact = np.minimum(_distance(onsets - lag, 8), _distance(onsets - lag, 6)) < 0.012
        if exact.mean() > 0.85:
            return None if _by_chance(onsets[exact] - lag, 24) else lag
    for parts in (1, 2, 3, 4):
        turns = np.exp(2j * np.pi * parts * onsets)
        if abs(turns.mean()) < 0.7:
            continue
        # Every stretch must agree: a tempo that is a little off drifts through the grid.
        stretches = np.array_split(turns, min(4, len(turns)))
        if all((stretch.mean() / turns.mean()).real > 0.7 for stretch in stretches):
            lag = float(np.angle(turns.mean()) / (2 * np.pi * parts))
            return None if _by_chance(onsets - lag, parts) else lag
    return None


def _chords(seconds: np.ndarray) -> np.ndarray:
    moments = np.unique(seconds)
    return moments[np.diff(moments, prepend=-np.inf) > TOGETHER]


def _follow(gaps: np.ndarray) -> np.ndarray:
    """Track the seconds in the shortest note value at each gap, as the tempo drifts (Viterbi)."""
    units = np.arange(np.log(0.07), np.log(2.0), TEMPO_STEP)
    change = ((units[:, None] - units) / DRIFT) ** 2 / 2
    best, paths = np.zeros(len(units)), []
    for gap in gaps:
        slip = (np.log(gap / MULTIPLES) - units[:, None]) ** 2 / (0.05**2 + (0.02 / gap) ** 2) / 2
        total = best + change
        paths.append(total.argmin(1))
        best = total.min(1) + (slip + 0.3 * np.log(MULTIPLES)).min(1).clip(max=8)
    states = [int(best.argmin())]
    for path in paths[:0:-1]:
        states.append(path[states[-1]])
    return np.exp(units[states[::-1]])


def follow_beat(seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Track the beat of a performance. Return its moments in seconds and in quarters."""
    moments = _chords(seconds)
    gaps = np.diff(moments)
    if not len(gaps):
        return moments[0] + np.array([0, 600.0]), np.array([0, 1000.0])
    units = _follow(gaps)
    slips = abs(np.log(gaps / units)[:, None] - np.log(MULTIPLES))
    clear = slips.min(1) < LARGEST_SLIP
    if clear.mean() < 0.93 or units.max() / units.min() > 1.5:
        raise UserError(
            "it is a freely played performance with no usable beat; "
            "record it to a metronome or quantize it, and save it again"
        )
    counts = np.where(clear, MULTIPLES[slips.argmin(1)], np.round(gaps / units).clip(min=1))
    quarter = 2.0 ** np.round(np.log2(0.6 / np.median(units)))
    # A last, distant moment carries the closing tempo on through the final notes.
    moments = np.append(moments, moments[-1] + 1000 * units[-1])
    return moments, np.cumsum([0, *counts, 1000]) / quarter


def snap(onsets: list[float]) -> dict[float, Fraction]:
    """Quantize the onsets, dividing every beat as simply as the player's precision allows."""
    times = np.unique(onsets)
    spread = max(
        0.012, 1.5 * float(np.median(np.minimum(_distance(times, 4), _distance(times, 3))))
    )
    beats = defaultdict(list)
    for time in times.tolist():
        beats[int(time + min(2 * spread, 0.1))].append(time)
    places: dict[float, Fraction] = {}
    for group in beats.values():

        def cost(parts: int, group: list[float] = group) -> float:
            error = sum((time - round(time * parts) / parts) ** 2 for time in group)
            merged = sum(
                b - a > 0.11 and round(a * parts) == round(b * parts) for a, b in pairwise(group)
            )
            return error / (2 * spread**2) + 2 * DIVISIONS[parts] + 10 * merged

        parts = min(DIVISIONS, key=cost)
        places |= {time: Fraction(max(round(time * parts), 0), parts) for time in group}
    return places
