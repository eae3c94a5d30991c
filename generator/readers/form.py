"""Repeats, endings, jumps and orders of sections: which measures stand on the page, and when."""

from bisect import bisect_left
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from generator.readers.score import FormSign, StaffMeasure, check_tone_count

_REPEAT_SIGNS = FormSign.OPENS_REPEAT | FormSign.CLOSES_REPEAT | FormSign.MANY_PASSES
JUMPS = FormSign.DA_CAPO | FormSign.DAL_SEGNO
Page = list[tuple[int, StaffMeasure]]  # measures, each with its index in the file


class Section(NamedTuple):
    """A repeat, by indices of measures."""

    start: int
    end: int
    first_ending: int | None


def _second_ending_end(signs: list[StaffMeasure], start: int, usual: int) -> int:
    """Find a second ending's end: at a double bar close by, or after the first one's length."""
    for index in range(start, min(start + usual + 1, len(signs))):
        if signs[index].signs & (FormSign.DOUBLE_BAR | FormSign.CLOSES_REPEAT):
            return index + 1
    return start + usual


def find_sections(signs: list[StaffMeasure]) -> list[Section]:
    """Find the repeats. One with no opening sign goes back to the last one, or to the start."""
    sections: list[Section] = []
    start, first_ending = 0, None
    for index, measure in enumerate(signs):
        if FormSign.OPENS_REPEAT in measure.signs:
            start, first_ending = index, None
        if measure.ending == 1 and index > start:
            first_ending = index
        if FormSign.CLOSES_REPEAT in measure.signs and index >= start:
            last = index + 1 == len(signs)
            sections.append(Section(start, index + 1, None if last else first_ending))
            start = index + 1
            if first_ending is not None:
                start = _second_ending_end(signs, start, start - first_ending)
            first_ending = None
    return sections


def _once(signs: list[StaffMeasure], indices: range | list[int]) -> Page:
    return [
        (i, replace(signs[i], signs=signs[i].signs & ~(_REPEAT_SIGNS | JUMPS), ending=None))
        for i in indices
    ]


def _return(signs: list[StaffMeasure], jump: int) -> list[int]:
    """List the measures after a D.C. or D.S.: up to Fine or the coda, by the second endings."""
    segno = next((i for i in range(jump + 1) if FormSign.SEGNO in signs[i].signs), 0)
    start = segno if FormSign.DAL_SEGNO in signs[jump].signs else 0
    stops = [i for i in range(start, jump) if signs[i].signs & (FormSign.FINE | FormSign.TO_CODA)]
    if not stops and jump + 1 < len(signs):
        stops = [i for i in range(start, jump) if FormSign.CODA in signs[i + 1].signs]
    if not stops:
        return []
    skipped = {
        index
        for section in find_sections(signs)
        for index in range(section.first_ending or section.end, section.end)
    }
    return [i for i in range(start, stops[0] + 1) if i not in skipped or stops[0] in skipped]


def _played(signs: list[StaffMeasure]) -> list[int]:
    """List the measures as their repeat signs and endings have them played."""
    played: list[int] = []
    position = 0
    for start, end, first_ending in find_sections(signs):
        played += [*range(position, end), *range(start, first_ending or end)]
        position = end
    return [*played, *range(position, len(signs))]


def _section_page(signs: list[StaffMeasure], span: range, times: int, own_repeats: bool) -> Page:
    """Set a section down for `times` playings in a row, with a repeat sign where one will do."""
    closes = [i for i in span if FormSign.CLOSES_REPEAT in signs[i].signs]
    if own_repeats and closes:
        page = [(i, replace(signs[i], signs=signs[i].signs & ~JUMPS)) for i in span]
        if not any(FormSign.OPENS_REPEAT in signs[i].signs for i in range(span[0], closes[0] + 1)):
            page[0][1].signs |= FormSign.OPENS_REPEAT
        page[-1][1].signs |= FormSign.DOUBLE_BAR
        return page * times
    twice, once = _once(signs, span), _once(signs, span)
    twice[0][1].signs |= FormSign.OPENS_REPEAT
    twice[-1][1].signs |= FormSign.CLOSES_REPEAT
    once[-1][1].signs |= FormSign.DOUBLE_BAR
    return twice * (times // 2) + once * (times % 2)


def in_order(
    signs: list[StaffMeasure], order: list[str], is_whole: bool, remarks: list[str]
) -> Page | None:
    """Set the sections down in the `order` of their names, unless the signs already play them so.

    A section keeps its own repeats unless the order `is_whole`.
    """
    starts = [index for index, measure in enumerate(signs) if measure.section]
    spans: dict[str, range] = {}
    for start, end in pairwise([*starts, len(signs)]):
        spans.setdefault(signs[start].section, range(start, end))
    shown = " ".join(order[:24]) + " …" * (len(order) > 24)
    if not spans.keys() >= set(order):
        if spans:
            remarks.append(f"the order of sections, {shown}, names one that is not marked")
        return None
    check_tone_count(sum(len(spans[name]) for name in order))
    introduction = [] if is_whole else list(range(starts[0]))
    asked = introduction + [index for name in order for index in spans[name]]
    if asked in (list(range(len(signs))), _played(signs)):
        return None
    if is_whole and any(measure.signs & JUMPS for measure in signs):
        return None
    page = [(index, signs[index]) for index in introduction]
    for name, playings in groupby(order):
        page += _section_page(signs, spans[name], len(list(playings)), own_repeats=not is_whole)
    remarks.append("the sections are written out in their order" + f", {shown}" * (not is_whole))
    return page


def write_out(signs: list[StaffMeasure], remarks: list[str]) -> Page:
    """Set the measures down in an order that needs only repeats of two passes."""
    page: Page = []
    sections = find_sections(signs)
    said: set[tuple[int, str]] = set()
    jump = next((i for i, measure in enumerate(signs) if measure.signs & JUMPS), None)
    for index, measure in enumerate(signs):
        if (measure.ending or 0) > 2 and len(said) < 8:
            before = sections[: bisect_left(sections, index, key=lambda s: s.end)][-1:]
            if (
                before
                and before[0].first_ending
                and FormSign.CLOSES_REPEAT in signs[index - 1].signs
            ):
                page[-1:] = _once(signs, [index - 1])
                page += _once(signs, range(before[0].start, before[0].first_ending))
                measure = _once(signs, [index])[0][1]
                said.add((index, "endings after the second are written out"))
        if FormSign.MANY_PASSES in measure.signs:
            said.add((0, "a section marked for three passes or more is played twice"))
        page.append((index, measure))
        if index == jump:
            again = _return(signs, jump)
            page += _once(signs, again)
            outcome = "is written out" if again else "has no Fine or coda, and is left out"
            said.add((0, f"the return (D.C. or D.S.) {outcome}"))
    remarks += sorted({remark for _, remark in said})
    return page
