"""Which staff carries the tune."""

import re
from fractions import Fraction
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from generator.errors import UserError
from generator.readers.score import Score, Staff

HIGHEST_TUNE = 74  # the median MIDI pitch; a line that lies higher is a descant
_TUNE = re.compile(r"(?i)melod|\btune\b|sopran|\bcant[ou]|\blead\b(?! ?\d)|vocal|voice|voix|gesang")
_CHOIR = re.compile(r"(?i)alt[ou]|tenor|\bbass?\b|bari|\b(wo)?men\b|choir|^[satb]{1,4}\d?$")
_INSTRUMENT = re.compile(
    r"(?i)fl[uö]te|oboe|clarinet|recorder|sax|trumpet|horn|viol|cello|guitar|harp|bell|instr"
    r"|piano|organ|orgel|klavier|keyboard"
)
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
    """Find the staff with this number, counted from the top, or the first with this name."""
    wanted = wanted.strip().casefold()
    if wanted.isdecimal():
        return next((s for n, s in enumerate(score.staves, 1) if str(n) == wanted), None)
    exact = [staff for staff in score.staves if staff.name.casefold() == wanted]
    partial = [staff for staff in score.staves if wanted in staff.name.casefold()]
    return next(iter(exact + partial), None)


def _name_fit(staff: Staff) -> int:
    return -1 if _BACKING.search(staff.name) else int(bool(_TUNE.search(staff.name)))


def _tunefulness(staff: Staff, is_first: bool, length: float) -> float:
    """Score a staff as the tune: a single line, not too low, that lasts and keeps moving."""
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


def _onsets(staff: Staff, worded: bool = False) -> set[tuple[int, Fraction]]:
    return {
        (index, tone.start)
        for index, measure in enumerate(staff.measures)
        for tone in measure.tones
        if tone.pitch is not None and (tone.lyrics or not worded)
    }


def _sings_along(staff: Staff, worded: Staff) -> bool:
    """Tell whether a staff sings the words that a hymnal files under a lower one."""
    if _INSTRUMENT.search(staff.name):
        return bool(_INSTRUMENT.search(worded.name))  # a hymn typed into a keyboard's staves
    if _TUNE.search(staff.name) or _CHOIR.search(staff.name) or 0 < staff.shared == worded.shared:
        return True
    syllables = _onsets(worded, worded=True)
    return len(syllables & _onsets(staff)) >= 0.8 * len(syllables)


def _height(staff: Staff) -> float:
    return median(tone.pitch or 0 for tone in staff.notes)


def _top_singer(staves: list[Staff], chosen: Staff) -> Staff:
    """Where a choir's MIDI file has its words on a lower voice's track, find the top voice."""
    syllables, height = _onsets(chosen, worded=True), _height(chosen)
    if not syllables or _name_fit(chosen) > 0:
        return chosen
    singers = (
        staff
        for staff in staves
        if _name_fit(staff) >= 0
        and not _INSTRUMENT.search(staff.name)
        and (_height(staff) - height) % 12  # not the same line, doubled
        and _height(staff) <= HIGHEST_TUNE
        and len(staff.notes) < 1.6 * len(syllables)
        and len(syllables & _onsets(staff)) >= 0.9 * len(syllables)
    )
    return max([chosen, *singers], key=_height)


def tune_staff(score: Score) -> Staff:
    """Choose the top staff that is sung or, in MIDI, the most tuneful channel."""
    staves = sounding_staves(score)
    if not score.notated:
        length = float(sum(measure.length for measure in staves[0].measures))
        best = max(staves, key=lambda staff: _tunefulness(staff, staff is staves[0], length))
        return _top_singer(staves, best)
    staves = [staff for staff in staves if "descant" not in staff.name.lower()] or staves
    staves.sort(key=lambda staff: _name_fit(staff) < 0)
    worded = next((staff for staff in staves if any(tone.lyrics for tone in staff.notes)), None)
    if worded is None:
        return staves[0]
    return next(staff for staff in staves if staff is worded or _sings_along(staff, worded))
