"""What makes a tune singable: costs on each note as it is chosen, and the flaws of a whole line.

Pitches are in semitones above the tune's final, and `tunes` are shaped (rows, syllables).
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.compose.cantor.planning import BEAT, CHARACTERISTIC, DEGREES, Line, TunePlan
from generator.compose.cantor.tune_network import PITCHES, Step, TuneEncoder
from generator.compose.sampling.constraints import AVOIDED
from generator.music import motion
from generator.music.copying import fingerprints, is_among, passages

LONGEST_MONOTONE = 4  # syllables on one pitch within a line
LONGEST_QUOTATION = 11  # syllables that may stand in one of Bach's tunes, in any key
PRECEDENTS = 2  # different lines of Bach's that must have a figure; in a church mode, one
# Where the last step may come from.
_LEADING = {"phrygian": (1,), "mixolydian": (2, -2)}
_FIFTHS = np.array([0, -5, 2, -3, 4, -1, 6, 1, -4, 3, -2, 5])  # each degree's usual spelling
_MIDDLE_C = 60  # added where a function takes MIDI pitches
_FIGURES = (2, 3, 12, 25, 25)  # minor, kind of place, first degree, and two moves


def spellings(pitches: np.ndarray) -> np.ndarray:
    """Place pitches on the line of fifths, counted from the final."""
    return _FIFTHS[pitches % 12]


# Sevenths, augmented and diminished intervals, and chromatic steps: [candidate, candidate].
_UNSINGABLE = motion.awkward_leap(PITCHES[:, None] + _MIDDLE_C, PITCHES + _MIDDLE_C)
_UNSINGABLE |= abs(spellings(PITCHES[:, None]) - spellings(PITCHES)) >= 6
_FOREIGN = {mode: ~np.isin(PITCHES % 12, degrees) for mode, degrees in DEGREES.items()}


def note_costs(encoder: TuneEncoder, step: Step, tunes: np.ndarray) -> np.ndarray:
    """Price the candidates, (rows, candidates), wherever the plan has this syllable sung."""
    plan, mode = encoder.plan, encoder.plan.key.mode
    highest = plan.compass.high - (not plan.climaxes[step.line])
    outside = PITCHES.clip(plan.compass.low, highest) != PITCHES
    faults = np.zeros((len(tunes), 1)) + (outside | _FOREIGN[mode])
    if step.syllable == 0:
        faults += ~np.isin(PITCHES % 12, (0, 3 if plan.key.is_minor else 4, 7))
    for place in np.flatnonzero(plan.sources == step.syllable).tolist():
        for other in (place - 1, place + 1):
            if 0 <= other < len(plan.sources) and step.known[other]:
                faults += _UNSINGABLE[tunes[:, other] - PITCHES[0]]
        if place == len(plan.sources) - 2:
            anticipation = (0,) * int(encoder.lengths[place] < BEAT)
            faults += ~np.isin(PITCHES, _LEADING.get(mode, (2, -1)) + anticipation)
    return AVOIDED * faults


def _figures(plan: TunePlan, line: Line, notes: np.ndarray) -> np.ndarray:
    """Number each run of three syllables of a line, whose `notes` are (rows, syllables).

    The last run is a cadence, with a long or a short note before its close. Degrees are counted in
    the key that the mode is harmonized in, so that the rare modes share the others' figures.
    """
    kinds = np.zeros(notes.shape[1] - 2, int)
    kinds[-1:] = 1 + (line.lengths[-2] > BEAT)
    degrees = (notes[:, :-2] + 7 * (plan.key.mode in ("phrygian", "mixolydian"))) % 12
    moves = np.diff(notes).clip(-12, 12) + 12
    indices = int(plan.key.is_minor), kinds, degrees, moves[:, :-1], moves[:, 1:]
    return np.ravel_multi_index(indices, _FIGURES)


class LineRules:
    """Holds a line to the figures that Bach's tunes use, short of quoting them."""

    def __init__(self, models: Sequence[TunePlan]) -> None:
        figures = {
            (model.key.mode, line.pitches): _figures(model, line, np.array([line.pitches]))[0]
            for model in models
            for line in model.stanza.lines
        }
        self._is_rare = {}
        for mode in DEGREES:
            counts = np.zeros(np.prod(_FIGURES), np.int16)
            for (other, _), found in figures.items():
                in_same_church_mode = other == mode and mode not in ("major", "minor")
                counts[found] += PRECEDENTS if in_same_church_mode else 1
            self._is_rare[mode] = counts < PRECEDENTS
        tunes = (model.stanza.pitches[:, None] + _MIDDLE_C for model in models)
        self._quotations = np.unique(
            np.concatenate([passages(tune, LONGEST_QUOTATION + 1) for tune in tunes])
        )

    def _quotes(self, sung: np.ndarray, start: int) -> np.ndarray:
        recent = sung[:, max(start - LONGEST_QUOTATION, 0) :]
        if recent.shape[1] <= LONGEST_QUOTATION:
            return np.zeros(len(sung), bool)
        runs = sliding_window_view(recent, LONGEST_QUOTATION + 1, 1)
        return is_among(fingerprints(runs[..., None] + _MIDDLE_C), self._quotations).sum(1) > 0

    def flaws(self, encoder: TuneEncoder, line: int, tunes: np.ndarray) -> np.ndarray:
        """Count in each row what spoils this finished line."""
        plan, (start, end) = encoder.plan, encoder.bounds[line : line + 2]
        notes, fifths = tunes[:, start:end], spellings(tunes[:, start:end])
        found = [
            self._is_rare[plan.key.mode][_figures(plan, plan.stanza.lines[line], notes)].sum(1),
            self._quotes(tunes[:, :end], start),
            np.ptp(notes, axis=1) < (3 if end - start > 4 else 1),
            (fifths[:, :, None] - fifths[:, None] == 7).any((1, 2)),  # such as F with F sharp
        ]
        if end - start > LONGEST_MONOTONE:
            runs = sliding_window_view(notes, LONGEST_MONOTONE + 1, 1)
            found.append((np.ptp(runs, axis=2) == 0).any(1))
        if plan.climaxes[line]:
            found.append(notes.max(1) < plan.compass.high)
        if line >= 2:  # three lines running do not close on one note
            closes = tunes[:, np.array(encoder.bounds[line - 1 : line + 2]) - 1]
            found.append(np.ptp(closes, axis=1) == 0)
        if end == tunes.shape[1]:
            before, last_but_one = tunes[:, -3:-1].T
            leads = np.isin(before, _LEADING.get(plan.key.mode, (2, -1)))
            found.append(((last_but_one == 0) & ~leads) | (abs(last_but_one - before) > 5))
            found.append((tunes % 12 != CHARACTERISTIC[plan.key.mode]).all(1))
        return np.sum(found, axis=0)
