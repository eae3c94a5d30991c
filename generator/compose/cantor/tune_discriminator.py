"""The discriminator of tunes: a log-linear score for each finished line, given those before it.

The network judges one note at a time, and its samples leap and turn more than Bach's tunes. The
score is the log of the ratio between his frequency of such a line and the sampler's.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.compose.cantor.features import CONTOUR, CONTOURS
from generator.compose.cantor.network import column_offsets
from generator.compose.cantor.planning import BEAT
from generator.compose.cantor.tune_network import MEMORY, TuneEncoder

TABLE = "tune_scores"  # the array's name in the weight file
_MOVES = 19
# The number of values of each feature: those counted at each syllable, then once a line.
SIZES = {
    "move by place": _MOVES * 4 * 2, "move by length": CONTOURS * 3 * 3, "two moves": _MOVES**2,
    "three contours": CONTOURS**3, "four contours": CONTOURS**4, "progress": _MOVES,
    "degree": 2 * 12 * 2, "two degrees": 2 * 12**2, "three degrees": 2 * 12**3,
    "recalled pitches": 2, "recalled moves": 2,
    "span": 2 * 13, "turns": 6, "leaps": 4, "highest notes": 4, "height": 4 * 7,
    "opening": 2 * 2 * 12, "ending": 2 * 12**3, "close": 2 * 4 * 12, "two closes": 2 * 12**2,
    "gap": _MOVES, "change of height": 9, "unused depth": 4, "spread": 8, "commonest pitch": 6,
}  # fmt: skip
ROWS = 1 + sum(SIZES.values())
_OFFSETS = dict(zip(SIZES, column_offsets(tuple(SIZES.values())).tolist(), strict=True))


def _runs(symbols: np.ndarray, size: int, base: int) -> np.ndarray:
    """Number each run of `size` symbols along the rows, which are below `base`."""
    if symbols.shape[1] < size:
        return symbols[:, :0]
    return sliding_window_view(symbols, size, 1) @ base ** np.arange(size)


def _recalled(series: np.ndarray, start: int, size: int) -> np.ndarray:
    """Tell of each run of `size` values from `start` on whether it also stands before `start`."""
    old, new = series[:, max(start - MEMORY, 0) : start], series[:, start:]
    return (_runs(new, size, 64)[:, :, None] == _runs(old, size, 64)[:, None]).any(2)


def _move(semitones: np.ndarray) -> np.ndarray:
    return semitones.clip(-9, 9) + 9


def line_features(encoder: TuneEncoder, line: int, tunes: np.ndarray) -> np.ndarray:
    """List the table's rows, shaped (tunes, features), whose sum is the score of this line."""
    plan, count = encoder.plan, len(encoder.bounds) - 1
    start, end = encoder.bounds[line : line + 2]
    sung, notes, minor = tunes[:, :end], tunes[:, start:end], int(plan.key.is_minor)
    moves, degrees, (low, high) = np.diff(notes), notes % 12, plan.compass
    contours, to_end = CONTOUR[moves], np.arange(end - start - 1)[::-1].clip(max=3)
    strong = encoder.places[start:end] % (BEAT * (2 if plan.stanza.beats % 3 else 3)) == 0
    lengths = np.sign(encoder.lengths[start:end] - BEAT) + 1
    turns = (moves[:, 1:] * moves[:, :-1] < 0).sum(1) / max(end - start - 2, 1)
    height = 7 * (notes.mean(1) - low) / (high - low + 1)
    role = 3 if line == count - 1 else 2 if line == count - 2 else min(line, 1)
    found = {
        "move by place": (4 * _move(moves) + to_end) * 2 + strong[1:],
        "move by length": (3 * contours + lengths[:-1]) * 3 + lengths[1:],
        "two moves": _runs(_move(moves), 2, _MOVES),
        "three contours": _runs(contours, 3, CONTOURS),
        "four contours": _runs(contours, 4, CONTOURS),
        "progress": _move(notes[:, 3:] - notes[:, :-3]),
        "degree": (2 * degrees + minor) * 2 + strong,
        "two degrees": 2 * _runs(degrees, 2, 12) + minor,
        "three degrees": 2 * _runs(degrees, 3, 12) + minor,
        "span": 2 * np.ptp(notes, axis=1).clip(max=12) + (end - start > 6),
        "turns": (5.9 * turns).astype(int),
        "leaps": (abs(moves) > 2).sum(1).clip(max=3),
        "highest notes": (notes == high).sum(1).clip(max=3),
        "height": 4 * height.astype(int).clip(0, 6) + 4 * line // count,
        "opening": (2 * degrees[:, 0] + minor) * 2 + (line == 0),
        "ending": 2 * _runs(degrees[:, -3:], 3, 12) + minor,
        "close": (4 * degrees[:, -1] + role) * 2 + minor,
    }
    if line:
        before = tunes[:, encoder.bounds[line - 1] : start]
        found |= {
            "recalled pitches": _recalled(sung, start, 4),
            "recalled moves": _recalled(np.diff(sung), start, 3),
            "two closes": 2 * (12 * (before[:, -1] % 12) + degrees[:, -1]) + minor,
            "gap": _move(notes[:, 0] - before[:, -1]),
            "change of height": ((notes.mean(1) - before.mean(1)) / 1.5).round().clip(-4, 4) + 4,
        }
    if line == count - 1:
        commonest = (sung[:, :, None] == np.arange(low, high + 1)).mean(1).max(1)
        found |= {
            "unused depth": ((sung.min(1) - low + 1) // 2).clip(0, 3),
            "spread": (2.5 * sung.std(1) - 4).clip(0, 7),
            "commonest pitch": (20 * commonest - 3).clip(0, 5),
        }
    return np.column_stack([values.astype(int) + _OFFSETS[name] for name, values in found.items()])
