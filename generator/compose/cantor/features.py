"""Conditionings and histories as the small whole numbers that the network embeds.

Each function returns one index a column, and has beside it the number of values of each column.
Nearly everything is an interval or a scale degree, so that one key teaches all the others.
"""

from itertools import combinations

import numpy as np

from generator.compose.cantor import history as h
from generator.compose.cantor.conditioning import MOTION_BOUNDS, PLAN_SIZES
from generator.compose.sampling.frames import UNKNOWN
from generator.music.grid import REST

_UPPER, _LOWER = np.array(list(combinations(range(4), 2))).T
_DEGREES, _STEPS, _GAPS, _HEIGHTS, _TIMES, _CHORDS = 26, 27, 38, 58, 12, 794

# The sampler asks for these at every note, so they are tables. In this order of the pitches,
# UNKNOWN and REST index their own places from the end.
_PITCH = np.r_[0:128, UNKNOWN, REST]
_FROM, _COUNT = _PITCH[:, None], np.arange(128)
_RISE, _BOTH = _PITCH - _FROM, (_PITCH >= 0) & (_FROM >= 0)
_KEY = np.arange(24)[:, None]  # the tonic, plus 12 if minor

_DEGREE = 2 + np.where(_PITCH >= 0, (_PITCH - _KEY) % 12 + _KEY // 12 * 12, _PITCH)  # [key, pitch]
_STEP = np.where(_BOTH, _RISE.clip(-12, 12) + 14, _PITCH >= 0)  # [before, after]
_GAP = _BOTH * (1 + _RISE % 12 + 12 * (_RISE // 12 + 1).clip(0, 2))  # [lower, upper]
_BIT = (_PITCH >= 0) << _RISE % 12  # [root, pitch]
_HEIGHT = (_PITCH - 31).clip(0, _HEIGHTS - 1)
_TIME = np.where(_COUNT <= 8, _COUNT, (7 + _COUNT // 5).clip(9, _TIMES - 1))
_AGE = np.ceil(np.log2(_COUNT + 1)).astype(int)  # 0 while sounding, then one for each doubling
_ECHO_LENGTH = np.where(_COUNT < 8, _COUNT, (6 + _COUNT // 4).clip(max=11))

# Sets of up to four pitch classes, from twelve bits to numbers without gaps.
_SETS, _TWELVE = np.arange(4096)[:, None], np.arange(12)
_CHORD = np.cumsum(np.bitwise_count(_SETS) <= 4) - 1
_CHORD_FROM_EACH_DEGREE = _CHORD[(_SETS >> _TWELVE | _SETS << 12 - _TWELVE) & 4095]


def _key(setting: np.ndarray) -> np.ndarray:
    return setting[..., :1] + 12 * setting[..., 1:2]


def _gaps(pitches: np.ndarray) -> np.ndarray:
    return _GAP[pitches[..., _LOWER], pitches[..., _UPPER]]


def _classes(pitches: np.ndarray, root: np.ndarray) -> np.ndarray:
    """Give the set of pitch classes above `root`, as twelve bits in one column."""
    return np.bitwise_or.reduce(_BIT[root, pitches], axis=-1, keepdims=True)


def _ages(summary: np.ndarray) -> np.ndarray:
    return _AGE[summary[..., h.AGES, :]].reshape(*summary.shape[:-2], 12)


def next_given(
    pitches: np.ndarray, struck: np.ndarray, open_: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find each voice's next given pitch and the frames until it, all (batch, frames, voices)."""
    count = pitches.shape[1]
    frames = np.arange(count)[:, None]
    onsets = np.where(struck & ~open_, frames, count + 99)
    after = np.concatenate([onsets[:, 1:], np.full_like(onsets[:, :1], count + 99)], 1)
    following = np.minimum.accumulate(after[:, ::-1], 1)[:, ::-1]
    wait = (following - frames).clip(max=99)
    coming = np.take_along_axis(pitches, following.clip(max=count - 1), 1)
    return np.where(wait <= 16, coming, REST), wait


CONDITIONING_SIZES = (
    *PLAN_SIZES, 24, len(MOTION_BOUNDS) + 2,
    *[_DEGREES] * 8, *[2] * 4, *[_STEPS] * 4, *[_TIMES] * 4,
)  # fmt: skip


def of_conditioning(
    given: np.ndarray, struck: np.ndarray, coming: np.ndarray, wait: np.ndarray,
    plan: np.ndarray, setting: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Describe what is given at each frame, shaped (batch, frames, columns)."""
    key = _key(setting)
    columns = [
        plan, key, setting[..., 2:], _DEGREE[key, given], _DEGREE[key, coming],
        struck & (given >= 0), _STEP[given, coming], _TIME[wait],
    ]  # fmt: skip
    return np.concatenate(columns, -1)


HISTORY_SIZES = (
    *[_HEIGHTS] * 4, *[_DEGREES] * 8, *[_STEPS] * 12, *[_TIMES] * 8, *[24] * 4,
    *[_GAPS] * 6, *[8] * 12, _CHORDS, _CHORDS,
)  # fmt: skip


def of_history(summary: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """Map summaries, (..., history.ROWS, voices), to (..., columns)."""
    rows = np.moveaxis(summary, -2, 0).astype(int, order="C")
    last, earlier, key = rows[h.LAST], rows[h.EARLIER], _key(setting)
    columns = [
        _HEIGHT[last], _DEGREE[key, last], _DEGREE[key, earlier],
        _STEP[earlier, last], _STEP[rows[h.EARLIEST], earlier], _STEP[last, rows[h.ECHO]],
        _TIME[rows[h.HELD]], _TIME[rows[h.SPAN]],
        2 * _ECHO_LENGTH[rows[h.ECHO_LENGTH]] + rows[h.ECHO_STRUCK],
        _gaps(last), _ages(summary),
        _CHORD[_classes(last, setting[..., :1])], _CHORD[_classes(last, last[..., 3:])],
    ]  # fmt: skip
    return np.concatenate(columns, -1)


CHORD_SIZES = (4, *[_DEGREES] * 4, *[2 * _STEPS] * 4, *[_GAPS] * 6, _CHORDS, _CHORDS)


def of_chord(
    voice: np.ndarray, known: np.ndarray, struck: np.ndarray, last: np.ndarray, setting: np.ndarray
) -> np.ndarray:
    """Describe the voice that is being chosen, and this frame's notes that are known so far."""
    bass = known[:, 3:]
    columns = [
        voice[:, None], _DEGREE[_key(setting), known],
        2 * _STEP[last, known] + (struck & (known >= 0)), _gaps(known),
        _CHORD[_classes(known, setting[:, :1])], _CHORD[_classes(known, bass) * (bass >= 0)],
    ]  # fmt: skip
    return np.concatenate(columns, -1)


RELATIONS = 24
_FIRST_RELATIONS = np.array([0, 1, 2, 3, 4, 5, 7, 9, 11, 13, 15, 16, 17, 19])


def anchors(
    voice: np.ndarray, known: np.ndarray, summary: np.ndarray, coming: np.ndarray,
    setting: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:  # fmt: skip
    """List the pitches that candidates are measured from, and each one's relation: (rows, 14)."""
    rows = np.arange(len(voice))
    own, is_known = summary[rows, :, voice], known != UNKNOWN
    pitches, variety = np.zeros((2, len(voice), len(_FIRST_RELATIONS)), int)
    pitches[:, :6], variety[:, 5] = own[:, h.PITCH_ROWS], own[:, h.ECHO_LENGTH] >= 7
    pitches[:, 6:10], variety[:, 6:10] = np.where(is_known, known, summary[:, h.LAST]), is_known
    pitches[rows, 6 + voice] = REST
    pitches[:, 10], pitches[:, 11] = coming[rows, voice], coming[:, 0]
    pitches[:, 12], variety[:, 12] = 60 + setting[:, 0], setting[:, 1]
    pitches[:, 13], variety[:, 13] = 60, voice
    return pitches, _FIRST_RELATIONS + variety


CLASS_SIZES = (_CHORDS, _CHORDS, 512)


def of_classes(known: np.ndarray, summary: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """Describe each degree, (rows, 12, 3): the chords that it would make, and its last use."""
    ages, columns = _ages(summary), np.empty((len(known), 12, 3), int)
    for column, chord in enumerate((known, summary[:, h.LAST])):
        columns[..., column] = _CHORD_FROM_EACH_DEGREE[_classes(chord, setting[:, :1])[:, 0]]
    columns[..., 2] = 64 * ages + 8 * ages[:, _TWELVE - 1] + ages[:, _TWELVE - 11]
    return columns


# The rest is for the discriminator.
_LEAPS, _VALUES, CONTOURS = 27, 5, 7
_VALUE = np.digitize(_COUNT, (2, 3, 5, 8))  # a sixteenth, an eighth, a quarter, and longer
CONTOUR = np.digitize(np.r_[0:128, -128:0], (-4, -2, 0, 1, 3, 5))  # repeat, step, third, leap
_LOWER_VOICES = np.arange(3)
PROGRESSION_SIZES = (_CHORDS, _CHORDS, 2 * 13**3, *[4 * _CHORDS] * 2, 13 * 13 * 16)


def of_progression(summary: np.ndarray, plan: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """Describe the last frame's chord with its place, and those an eighth and a beat earlier."""
    last, earlier = summary[..., h.LAST, :], summary[..., h.CHORDS, :]
    tonic, place = setting[..., :1], (plan[..., :1] - 1) % 4
    bass = np.where(last[..., 3:] == REST, 0, (last[..., 3:] - tonic) % 12 + 1)
    basses = earlier[..., 3].astype(int) + 1
    columns = [
        _CHORD[_classes(earlier, np.zeros(1, int))[..., 0]],
        ((setting[..., 1:2] * 13 + bass) * 13 + basses[..., :1]) * 13 + basses[..., 1:],
        4 * _CHORD[_classes(last, tonic)] + place,
        4 * _CHORD[_classes(last, last[..., 3:])] + place,
        (13 * bass + basses[..., 1:]) * 16 + 4 * place + plan[..., 1:2].clip(max=12) // 4,
    ]  # fmt: skip
    return np.concatenate(columns, -1)


LINE_SIZES = tuple(
    3 * size
    for size in (
        PLAN_SIZES[0], 4 * 13, _HEIGHTS, 4 * _DEGREES, _DEGREES * _LEAPS,
        4 * _VALUES * _LEAPS, _LEAPS**2, 4 * _VALUES**3, 4 * _VALUES**2 * CONTOURS**2, _LEAPS,
        4 * CONTOURS**3, _GAPS,
    )
)  # fmt: skip
OUTCOMES = _LEAPS + _DEGREES


def of_lines(summary: np.ndarray, plan: np.ndarray, setting: np.ndarray) -> np.ndarray:
    """Describe the last notes of alto, tenor and bass, shaped (rows, 3, columns)."""
    rows = summary[:, :, 1:].transpose(1, 0, 2).astype(int, order="C")
    place, to_close = plan[:, :1], plan[:, 1:2].clip(max=12)
    in_beat, degree = place % 4, _DEGREE[_key(setting), rows[h.LAST]]
    moves, contours = rows[h.MOVES].clip(-13, 13) + 13, CONTOUR[rows[h.MOVES]]
    held, lengths = in_beat * _VALUES + _VALUE[rows[h.HELD]], _VALUE[rows[h.LENGTHS]]
    rhythm, contour = held * _VALUES + lengths[0], contours[0] * CONTOURS + contours[1]
    columns = [
        place + 0 * degree, 4 * to_close + in_beat + 0 * degree, _HEIGHT[rows[h.LAST]],
        4 * degree + in_beat, degree * _LEAPS + moves[0], held * _LEAPS + moves[0],
        moves[0] * _LEAPS + moves[1], rhythm * _VALUES + lengths[1],
        rhythm * CONTOURS**2 + contour, moves[2],
        4 * (contour * CONTOURS + contours[2]) + in_beat,
        _GAP[rows[h.LAST], summary[:, h.LAST, :3]],
    ]  # fmt: skip
    return 3 * np.stack(columns, -1) + _LOWER_VOICES[:, None]


def outcomes(
    last: np.ndarray, pitches: np.ndarray, setting: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find the two of `OUTCOMES` that striking each pitch would be: its move and its degree."""
    move = (pitches - last.astype(int)).clip(-13, 13) * (last != REST)
    return move + 13, _LEAPS + _DEGREE[_key(setting), pitches]
