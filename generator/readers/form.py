"""Repeats, endings and jumps: which measures stand on the page, and which are played twice."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from generator.readers.score import FormSign, StaffMeasure

_REPEAT_SIGNS = FormSign.OPENS_REPEAT | FormSign.CLOSES_REPEAT | FormSign.MANY_PASSES
_JUMPS = FormSign.DA_CAPO | FormSign.DAL_SEGNO


class Section(NamedTuple):
    """A repeat, by indices of measures."""

    start: int
    end: int
    first_ending: int | None


def _second_ending_end(signs: list[StaffMeasure], start: int, usual: int) -> int:
    """An ending runs to a double bar close by, or else is as long as the first one."""
    for index in range(start, min(start + usual + 1, len(signs))):
        if signs[index].marks & (FormSign.DOUBLE_BAR | FormSign.CLOSES_REPEAT):
            return index + 1
    return start + usual


def find_sections(signs: list[StaffMeasure]) -> list[Section]:
    """A repeat with no opening sign goes back to the end of the one before, or to the start."""
    sections: list[Section] = []
    start, first_ending = 0, None
    for index, measure in enumerate(signs):
        if FormSign.OPENS_REPEAT in measure.marks:
            start, first_ending = index, None
        if measure.ending == 1 and index > start:
            first_ending = index
        if FormSign.CLOSES_REPEAT in measure.marks and index >= start:
            last = index + 1 == len(signs)
            sections.append(Section(start, index + 1, None if last else first_ending))
            start = index + 1
            if first_ending is not None:
                start = _second_ending_end(signs, start, start - first_ending)
            first_ending = None
    return sections


def _once(signs: list[StaffMeasure], indices: range | list[int]) -> list[tuple[int, StaffMeasure]]:
    return [
        (i, replace(signs[i], marks=signs[i].marks & ~(_REPEAT_SIGNS | _JUMPS), ending=None))
        for i in indices
    ]


def _return(signs: list[StaffMeasure], jump: int) -> list[int]:
    """What is played after a D.C. or D.S.: up to Fine or the coda, by the second endings."""
    segno = next((i for i in range(jump + 1) if FormSign.SEGNO in signs[i].marks), 0)
    start = segno if FormSign.DAL_SEGNO in signs[jump].marks else 0
    stops = [i for i in range(start, jump) if signs[i].marks & (FormSign.FINE | FormSign.TO_CODA)]
    if not stops:
        return []
    skipped = {
        index
        for section in find_sections(signs)
        for index in range(section.first_ending or section.end, section.end)
    }
    return [i for i in range(start, stops[0] + 1) if i not in skipped or stops[0] in skipped]


def write_out(signs: list[StaffMeasure], remarks: list[str]) -> list[tuple[int, StaffMeasure]]:
    """The measures with their first indices, in an order that needs only two-pass repeats."""
    page: list[tuple[int, StaffMeasure]] = []
    sections = find_sections(signs)
    said: set[tuple[int, str]] = set()
    jump = next((i for i, measure in enumerate(signs) if measure.marks & _JUMPS), None)
    for index, measure in enumerate(signs):
        if (measure.ending or 0) > 2 and len(said) < 8:
            before = sections[: bisect_left(sections, index, key=lambda s: s.end)][-1:]
            if (
                before
                and before[0].first_ending
                and FormSign.CLOSES_REPEAT in signs[index - 1].marks
            ):
                page[-1:] = _once(signs, [index - 1])
                page += _once(signs, range(before[0].start, before[0].first_ending))
                measure = _once(signs, [index])[0][1]
                said.add((index, "endings after the second are written out"))
        if FormSign.MANY_PASSES in measure.marks:
            said.add((0, "a section marked for three passes or more is played twice"))
        page.append((index, measure))
        if index == jump:
            again = _return(signs, jump)
            page += _once(signs, again)
            outcome = "is written out" if again else "has no Fine or coda, and is left out"
            said.add((0, f"the return (D.C. or D.S.) {outcome}"))
    remarks += sorted({remark for _, remark in said})
    return page
