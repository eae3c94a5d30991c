"""Scripts and histories as the small whole numbers that the network embeds.

Each function returns one index a column, and has beside it the number of values of each column.
Nearly everything is an interval or a scale degree, so that one key teaches all the others.
"""

from functools import cache
from itertools import combinations

import torch
from torch import Tensor

from generator.music.grid import REST
from generator.neural.cantor import history as h
from generator.neural.cantor.script import MOTION_BOUNDS, PLAN_SIZES

UNKNOWN = -2  # in place of a pitch that is not chosen yet
_UPPER, _LOWER = map(list, zip(*combinations(range(4), 2), strict=True))
_DEGREES, _STEPS, _GAPS, _HEIGHTS, _TIMES, _CHORDS = 26, 27, 38, 58, 12, 794


def _degree(pitches: Tensor, setting: Tensor) -> Tensor:
    degree = (pitches - setting[..., :1]) % 12 + 12 * setting[..., 1:2]
    return torch.where(pitches >= 0, degree + 2, pitches + 2)


def _step(before: Tensor, after: Tensor) -> Tensor:
    step = (after - before).clamp(-12, 12) + 14
    return torch.where(after >= 0, torch.where(before >= 0, step, 1), 0)


def _gaps(pitches: Tensor) -> Tensor:
    upper, lower = pitches[..., _UPPER], pitches[..., _LOWER]
    gap = upper - lower
    return torch.where(
        (upper >= 0) & (lower >= 0), 1 + gap % 12 + 12 * (gap // 12 + 1).clamp(0, 2), 0
    )


def _height(pitches: Tensor) -> Tensor:
    return (pitches - 31).clamp(0, _HEIGHTS - 1)


def _time(frames: Tensor) -> Tensor:
    return torch.where(frames <= 8, frames, (7 + frames // 5).clamp(9, _TIMES - 1))


@cache
def _chord_numbers(device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        return (
            torch.tensor([bits.bit_count() <= 4 for bits in range(4096)]).cumsum(0).to(device) - 1
        )


def _chord(bits: Tensor) -> Tensor:
    """Sets of up to four pitch classes, numbered without gaps."""
    return _chord_numbers(bits.device)[bits]


def _classes(pitches: Tensor, root: Tensor) -> Tensor:
    """The set of pitch classes above `root`, as twelve bits in one column."""
    bits = torch.where(pitches >= 0, 1 << (pitches - root) % 12, 0).unbind(-1)
    return (bits[0] | bits[1] | bits[2] | bits[3])[..., None]


def _ages(summary: Tensor) -> Tensor:
    """0 for a degree that is sounding, then a class for each doubling of the time since."""
    return (summary[..., h.AGES, :].flatten(-2) + 1).float().log2().ceil().long()


def _echo_length(summary: Tensor) -> Tensor:
    lengths = summary[..., h.ECHO_LENGTH, :]
    return torch.where(lengths < 8, lengths, (6 + lengths // 4).clamp(max=11))


def next_given(pitches: Tensor, struck: Tensor, open_: Tensor) -> tuple[Tensor, Tensor]:
    """For (batch, frames, voices): the next given note of each voice and the frames until it."""
    count = pitches.shape[1]
    frames = torch.arange(count, device=pitches.device)[:, None]
    onsets = torch.where(struck & ~open_, frames, count + 99)
    after = torch.cat([onsets[:, 1:], torch.full_like(onsets[:, :1], count + 99)], 1)
    following = after.flip(1).cummin(1).values.flip(1)
    wait = following - frames
    return torch.where(wait <= 16, pitches.gather(1, following.clamp(max=count - 1)), REST), wait


SCRIPT_SIZES = (
    *PLAN_SIZES, 24, len(MOTION_BOUNDS) + 2,
    *[_DEGREES] * 8, *[2] * 4, *[_STEPS] * 4, *[_TIMES] * 4,
)  # fmt: skip


def of_script(
    given: Tensor, struck: Tensor, coming: Tensor, wait: Tensor, plan: Tensor, setting: Tensor
) -> Tensor:
    key = setting[..., :1] + 12 * setting[..., 1:2]
    columns = [plan, key, setting[..., 2:], _degree(given, setting), _degree(coming, setting)]
    return torch.cat([*columns, struck & (given >= 0), _step(given, coming), _time(wait)], -1)


HISTORY_SIZES = (
    *[_HEIGHTS] * 4, *[_DEGREES] * 8, *[_STEPS] * 12, *[_TIMES] * 8, *[24] * 4,
    *[_GAPS] * 6, *[8] * 12, _CHORDS, _CHORDS,
)  # fmt: skip


def of_history(summary: Tensor, setting: Tensor) -> Tensor:
    last, earlier, earliest, _, _, echo, held, span, _, echo_struck = summary.unbind(-2)[:10]
    columns = [
        _height(last), _degree(last, setting), _degree(earlier, setting),
        _step(earlier, last), _step(earliest, earlier), _step(last, echo),
        _time(held), _time(span), 2 * _echo_length(summary) + echo_struck,
        _gaps(last), _ages(summary),
        _chord(_classes(last, setting[..., :1])), _chord(_classes(last, last[..., 3:])),
    ]  # fmt: skip
    return torch.cat(columns, -1)


CHORD_SIZES = (4, *[_DEGREES] * 4, *[2 * _STEPS] * 4, *[_GAPS] * 6, _CHORDS, _CHORDS)


def of_chord(voice: Tensor, known: Tensor, struck: Tensor, last: Tensor, setting: Tensor) -> Tensor:
    """The voice that is being chosen, and the notes of this frame that are known so far."""
    columns = [
        voice[:, None], _degree(known, setting), 2 * _step(last, known) + (struck & (known >= 0)),
        _gaps(known), _chord(_classes(known, setting[:, :1])),
        _chord(_classes(known, known[:, 3:]) * (known[:, 3:] >= 0)),
    ]  # fmt: skip
    return torch.cat(columns, -1)


RELATIONS = 24


def anchors(
    voice: Tensor, known: Tensor, summary: Tensor, coming: Tensor, setting: Tensor
) -> tuple[Tensor, Tensor]:
    """The pitches that each candidate is heard against, and which of RELATIONS each one is."""
    rows = torch.arange(len(voice), device=voice.device)
    own = summary[rows, h.PITCH_ROWS, voice]
    is_known = known != UNKNOWN
    others = torch.where(is_known, known, summary[:, h.LAST])
    others[rows, voice] = REST
    tonic = setting[:, :1] + 60
    pitches = [own, others, coming[rows, voice, None], coming[:, :1], tonic, tonic * 0 + 60]
    fixed = torch.arange(6, device=voice.device).expand(len(voice), 6)
    sure = _echo_length(summary)[rows, voice, None] >= 7
    kinds = [
        fixed[:, :5], 5 + sure, 7 + 2 * fixed[:, :4] + is_known,
        15 + fixed[:, :2], 17 + setting[:, 1:2], 19 + voice[:, None],
    ]  # fmt: skip
    return torch.cat(pitches, -1), torch.cat(kinds, -1)


CLASS_SIZES = (_CHORDS, _CHORDS, 512)


def of_classes(known: Tensor, summary: Tensor, setting: Tensor) -> Tensor:
    """For each of the twelve degrees: the chord that it would make, and how lately it was heard."""
    degrees = torch.arange(12, device=known.device)

    def seen_from_each(chord: Tensor) -> Tensor:
        return _chord((chord >> degrees | chord << 12 - degrees) & 4095)

    ages = _ages(summary)
    columns = [
        seen_from_each(_classes(known, setting[:, :1])),
        seen_from_each(_classes(summary[:, h.LAST], setting[:, :1])),
        64 * ages + 8 * ages.roll(1, -1) + ages.roll(-1, -1),
    ]
    return torch.stack(columns, -1)
