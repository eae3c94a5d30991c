"""Which staff carries the tune."""

import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from generator.errors import UserError
from generator.readers.score import Score, Staff

_TUNE = re.compile(r"(?i)melod|\btune\b|sopran|\bcant[ou]|\blead\b(?! ?\d)|vocal|voice|voix|gesang")
_BACKING = re.compile(r"(?i)descant|back|harmon[yi]\b|accomp|chord|bass|drum|perc|\bpad\b|left")


class Part(NamedTuple):
    """One staff of a file. `number` chooses it, as `--part` or `part=`; `name` may be empty."""

    number: str
    name: str


def list_parts(score: Score) -> tuple[Part, ...]:
    return tuple(
        Part(str(place), staff.name if staff.name != str(place) else "")
        for place, staff in enumerate(score.staves, 1)
        if staff.notes
    )


def label(score: Score, staff: Staff) -> str:
    place = next(place for place, other in enumerate(score.staves, 1) if other is staff)
    return f"{place} ({staff.name})" if staff.name and staff.name != str(place) else str(place)


def listing(score: Score) -> str:
    return ", ".join(label(score, staff) for staff in score.staves[:24])


def sounding_staves(score: Score) -> list[Staff]:
    staves = [staff for staff in score.staves if staff.notes]
    if not staves:
        raise UserError("it has no notes, only rests or drums; choose a file with a tune in it")
    return staves


def named_staff(score: Score, wanted: str) -> Staff | None:
    """The staff with this number, counted from the top, or the first with this name."""
    wanted = wanted.strip().casefold()
    if wanted.isdecimal():
        return next((s for n, s in enumerate(score.staves, 1) if str(n) == wanted), None)
    exact = [staff for staff in score.staves if staff.name.casefold() == wanted]
    partial = [staff for staff in score.staves if wanted in staff.name.casefold()]
    return next(iter(exact + partial), None)


def _name_fit(staff: Staff) -> int:
    return -1 if _BACKING.search(staff.name) else int(bool(_TUNE.search(staff.name)))


def _tunefulness(staff: Staff, is_first: bool, length: float) -> float:
    """A tune is a single line, in a singer's range or above, that lasts and keeps moving."""
    tops: dict[float, int] = {}
    origin = 0.0
    for measure in staff.measures:
        for tone in measure.tones:
            at = origin + float(tone.start)
            tops[at] = max(tops.get(at, 0), tone.pitch or 0)
        origin += float(measure.length)
    present = len({int(at / 4) for at in tops}) / (length / 4 + 1)
    line = [tops[at] for at in sorted(tops)]
    steps = sum(0 < abs(a - b) <= 4 for a, b in pairwise(line)) / len(line)
    return (
        2.5 * _name_fit(staff)
        + 2.5 * any(tone.lyrics for tone in staff.notes)
        + 3 * present
        + 1.5 * len(tops) / len(staff.notes)
        + 2 * min(steps, 0.55)
        + 0.15 * min(median(line), 69)
        + 0.8 * is_first
    )


def tune_staff(score: Score) -> Staff:
    """On paper, the top staff unless a lower one is the singer's; in MIDI, the most tuneful."""
    staves = sounding_staves(score)
    if score.notated:
        # A hymnal prints the words between the staves, and files them under any voice.
        in_choir = any(re.search("(?i)alto|^a$", staff.name) for staff in staves)

        def claim(staff: Staff) -> tuple[bool, bool]:
            if "descant" in staff.name.lower():
                return False, False
            top = staff is staves[0] and _name_fit(staff) > 0
            sung = top or any(tone.lyrics for tone in staff.notes)
            return sung and not in_choir, _name_fit(staff) >= 0

        return max(staves, key=claim)
    length = float(sum(measure.length for measure in staves[0].measures))
    return max(staves, key=lambda staff: _tunefulness(staff, staff is staves[0], length))
