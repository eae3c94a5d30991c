"""How stretches of time are written: note values, dots, ties, tuplets and beams.

Places are ticks from the downbeat, so a pickup starts late. Written values are counted in
sixty-fourth notes, which makes a tick inside a triplet exactly one.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from generator.music.metre import QUARTER, Metre

_NAMES = ("64th", "32nd", "16th", "eighth", "quarter", "half", "whole", "breve")
_PLAIN = {2**power: (name, 0) for power, name in enumerate(_NAMES)}
_DOTTED = {value * 3 // 2: (name, 1) for value, (name, _) in _PLAIN.items() if value > 1}
_DOUBLE_DOTTED = {28: ("quarter", 2), 56: ("half", 2)}
VALUES = _PLAIN | _DOTTED | _DOUBLE_DOTTED
_QUARTER_VALUE = 16
_TUPLET_SPANS = (3, 6, 12, 24, 48, 96, 192)


class Tuplet(NamedTuple):
    """`actual` notes in the time of `normal`, between two places."""

    start: int
    end: int
    actual: int = 3
    normal: int = 2


class WrittenValue(NamedTuple):
    """A note head or rest. `event` counts the bar's notes and rests; tied heads share it."""

    event: int
    start: int
    end: int
    value: int
    tuplet: Tuplet | None = None
    beams: tuple[str, ...] = ()


def _value(ticks: int) -> int:
    return ticks * 2 // 3


def nearest_value(ticks: int) -> int:
    return min(_PLAIN | _DOTTED, key=lambda value: abs(value * 1.5 - ticks))


def flags(value: int) -> int:
    """Count the flags or beams of a written value."""
    return max(0, 5 - value.bit_length())


def _irregular_tuplet(edges: Sequence[int], first: int) -> Tuplet | None:
    """Find five or seven equal notes from edge `first` on. Ticks can only come near those."""
    for count in (5, 7):
        group = edges[first : first + count + 1]
        start, span = group[0], group[-1] - group[0]
        equal = [start + round(span * step / count) for step in range(count + 1)]
        if start % 3 == 0 and span in _TUPLET_SPANS[2:] and list(group) == equal:
            return Tuplet(start, start + span, count, 4)
    return None


def _triplets(run: Sequence[int]) -> list[Tuplet]:
    """Place the brackets over a run of edges, of which the inner ones are off the binary grid."""
    start, end = run[0], run[-1]
    off_grid = [edge for edge in run if edge % 3]
    if not off_grid:
        return []
    third = min(QUARTER // 3, *(edge & -edge for edge in off_grid))
    if start % 3 == 0 and end - start in _TUPLET_SPANS and end - start <= 12 * third:
        steps = [(edge - start) & (start - edge) for edge in off_grid]
        if end - start <= max(QUARTER, 3 * min(steps)):
            return [Tuplet(start, end)]
    cell = 3 * third
    cells = sorted({edge - edge % cell for edge in off_grid})
    return [Tuplet(max(start, at), min(end, at + cell)) for at in cells]


def _tuplets(edges: Sequence[int]) -> list[Tuplet]:
    found, first = [], 0
    while first < len(edges) - 1:
        if irregular := _irregular_tuplet(edges, first):
            found.append(irregular)
            first += irregular.actual
            continue
        last = first + 1
        while edges[last] % 3 and last < len(edges) - 1:
            last += 1
        found += _triplets(edges[first : last + 1])
        first = last
    return found


def _note_reads_well(place: int, value: int, metre: Metre | None) -> bool:
    """Tell whether one head may stand here without hiding a beat that the reader needs."""
    if metre is None:
        return True
    beat, end = _value(metre.beat), place + value
    if value in _DOUBLE_DOTTED:
        return not metre.is_compound and place % (value * 8 // 7) == 0
    if place // beat == (end - 1) // beat:
        return True
    if metre.is_compound:
        return place % beat == 0 and value % beat == 0
    if place % beat == 0:
        return True
    middle = 2 * beat if metre.count == 4 else 0
    syncopated = 2 * place % beat == 0 and 2 * value in (2 * beat, 3 * beat)
    return syncopated and not place < middle < end


def _rest_reads_well(place: int, value: int, metre: Metre | None) -> bool:
    if metre and metre.is_compound:
        beat = _value(metre.beat)
        if value % beat == 0:
            return place % value == 0
        return value in _PLAIN and place % beat % value == 0 and place % beat + value <= beat
    return value in _PLAIN and (metre is None or place % value == 0)


def _plain_values(start: int, end: int, metre: Metre | None, rest: bool) -> Iterator[int]:
    place, left = _value(start), _value(end - start)
    beat = _value(metre.beat) if metre else _QUARTER_VALUE
    reads_well = _rest_reads_well if rest else _note_reads_well
    while left:
        fitting = [v for v in VALUES if v <= left and v % 2 == 0 and reads_well(place, v, metre)]
        # A tie is easiest to count where it lands on a beat.
        value = max(fitting, key=lambda v: (v == left, (place + v) % beat == 0, v))
        yield value
        place, left = place + value, left - value


def _triplet_values(left: int) -> Iterator[int]:
    while left:
        value = max(value for value in _PLAIN | _DOTTED if value <= left)
        yield value
        left -= value


def _written_values(
    edges: Sequence[int], rests: Sequence[bool], metre: Metre | None
) -> Iterator[WrittenValue]:
    tuplets = _tuplets(edges)
    opening = {tuplet.start: tuplet for tuplet in tuplets}
    events = {edge: event for event, edge in enumerate(edges)}
    cuts = sorted({*edges, *opening, *(tuplet.end for tuplet in tuplets)})
    event, tuplet = 0, None
    for start, end in pairwise(cuts):
        event = events.get(start, event)
        tuplet = opening.get(start, tuplet if tuplet and start < tuplet.end else None)
        if tuplet and tuplet.actual > 3:
            value = _value(tuplet.end - tuplet.start) // tuplet.normal
            yield WrittenValue(event, start, end, value, tuplet)
            continue
        plain = _plain_values(start, end, metre, rests[event])
        for value in _triplet_values(end - start) if tuplet else plain:
            ticks = value if tuplet else value * 3 // 2
            yield WrittenValue(event, start, start + ticks, value, tuplet)
            start += ticks


def _beam_group(place: int, metre: Metre | None, only_eighths: bool) -> int:
    if metre and metre.unit <= 2 and only_eighths:
        return place // (2 * QUARTER)
    if metre is None or metre.unit <= 4:
        return place // (metre.beat if metre and metre.is_compound else QUARTER)
    if metre.is_compound:
        return place // metre.beat
    # Eighths go in pairs, and an odd one joins the last pair: 3/8 has one beam, 7/8 has 2+2+3.
    return min(place // (2 * metre.beat), metre.count // 2 - 1)


def _beams(counts: Sequence[int], index: int) -> Iterator[str]:
    for level in range(1, counts[index] + 1):
        before = index > 0 and counts[index - 1] >= level
        after = index + 1 < len(counts) and counts[index + 1] >= level
        if before or after:
            yield "continue" if before and after else "end" if before else "begin"
        else:
            yield "backward hook" if index else "forward hook"


@lru_cache(maxsize=4096)
def write_rhythm(
    edges: tuple[int, ...], rests: tuple[bool, ...], metre: Metre | None
) -> tuple[WrittenValue, ...]:
    """Write one voice's bar, whose notes and `rests` lie between successive `edges`."""
    heads = list(_written_values(edges, rests, metre))
    only_eighths = all(flags(head.value) < 2 for head in heads)

    def beam_key(head: WrittenValue) -> object:
        if rests[head.event] or not flags(head.value):
            return head
        tuplet = head.tuplet
        if tuplet and tuplet.end - tuplet.start >= QUARTER:
            return tuplet
        return _beam_group(head.start, metre, only_eighths)

    written: list[WrittenValue] = []
    for _, members in groupby(heads, beam_key):
        group = list(members)
        counts = [flags(head.value) for head in group] if len(group) > 1 else [0]
        written += (h._replace(beams=tuple(_beams(counts, i))) for i, h in enumerate(group))
    return tuple(written)
