"""A score's measures laid end to end: bars and repeats, and every tone at its tick."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from operator import or_
from statistics import mode
from typing import NamedTuple

from generator.errors import UserError
from generator.music.metre import QUARTER, Bar, Metre
from generator.music.piece import Repeat
from generator.readers.form import JUMPS, Page, find_sections, in_order, write_out
from generator.readers.score import (
    ZERO,
    DirectionKind,
    FormSign,
    Score,
    Staff,
    StaffMeasure,
    Tone,
    check_tone_count,
)

LONGEST = 4000  # quarters as written
USUAL_METRES = {
    metre.length: metre
    for metre in map(Metre.parse, ("3/8", "2/4", "3/4", "4/4", "9/8", "3/2", "4/2"))
}


class Placed(NamedTuple):
    """A tone between two ticks. A rest has the `pitch` -1, below every note."""

    start: int
    end: int
    bar: int
    pitch: int
    tone: Tone


class PlacedDirection(NamedTuple):
    tick: int
    kind: DirectionKind
    text: str


@dataclass
class Layout:
    """`staves` holds the tones of the staves that are read.

    `others` holds those of any other staff that has words or is printed on one of them. `closes`
    holds the ticks of double bars and repeat signs. `directions` are those of the staves that are
    read, and `harmony` the chord labels of every staff. `misfits` are the lines of words, on any
    staff, that do not fit. `short` holds the staff and tick of each bar left unfilled.
    """

    staves: list[list[Placed]]
    bars: tuple[Bar, ...] = ()
    repeats: tuple[Repeat, ...] = ()
    closes: set[int] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)
    others: list[tuple[Staff, list[Placed]]] = field(default_factory=list)
    directions: list[PlacedDirection] = field(default_factory=list)
    harmony: list[PlacedDirection] = field(default_factory=list)
    misfits: list[PlacedDirection] = field(default_factory=list)
    short: list[tuple[int, int]] = field(default_factory=list)


def _common(
    own: Sequence[StaffMeasure], others: Sequence[StaffMeasure], usual: Fraction
) -> StaffMeasure:
    """Gather what the staves share of one measure. Signs are often on the top staff alone."""
    everyone = [*own, *others]

    def longest(measures: Sequence[StaffMeasure]) -> Fraction:
        # A bar's rest is written as a whole bar even in a pickup.
        sounding = (m for m in measures if any(tone.pitch is not None for tone in m.tones))
        return max((measure.length for measure in sounding), default=ZERO)

    # Another staff may fill a bar out, but its own miscounted bars must not stretch these.
    full = own[0].full_length
    length = max(longest(own), min(longest(others), full or usual))
    length = length or max(measure.length for measure in everyone) or full
    marks = reduce(or_, (measure.signs for measure in everyone))
    ending = next((measure.ending for measure in everyone if measure.ending), None)
    section = next((measure.section for measure in everyone if measure.section), "")
    return StaffMeasure(own[0].metre, own[0].signature, length, [], marks, ending, section)


def _nearest_tick(numerator: int, denominator: int) -> int:
    return (2 * QUARTER * numerator + denominator) // (2 * denominator)


def _ticks(time: Fraction) -> int:
    return _nearest_tick(*time.as_integer_ratio())


def _placed(tone: Tone, bar: Bar, number: int) -> Placed:
    # In integers, since adding fractions would take most of the time of reading a file.
    (a, b), (c, d) = tone.start.as_integer_ratio(), tone.duration.as_integer_ratio()
    start = bar.start + _nearest_tick(a, b)
    end = start if tone.grace else bar.start + _nearest_tick(a * d + c * b, b * d)
    return Placed(start, end, number, -1 if tone.pitch is None else tone.pitch, tone)


def _is_rounded(time: Fraction) -> bool:
    return bool(QUARTER % time.denominator) and abs(_ticks(time) - time * QUARTER) > 0.15


def _regular_metre(lengths: list[int], onsets: list[int]) -> Metre | None:
    """Find the metre of bars that have no time signature, if nearly all of them agree."""
    counts = Counter(length for length in lengths if length in USUAL_METRES)
    for usual in sorted(counts, key=lambda length: -length * counts[length]):
        shorter = [length for length in lengths if length < usual]
        whole = counts[usual] * usual
        if (
            counts[usual] > 1
            and whole + sum(shorter) > 0.85 * sum(lengths)
            and whole > sum(shorter)
        ):
            metre = USUAL_METRES[usual]
            halves, thirds = onsets.count(usual // 2), onsets.count(usual // 3)
            compound = metre.count == 3 and metre.unit < 8 and halves > 1.2 * thirds
            return Metre(6, 2 * metre.unit) if compound else metre
    return None


def with_upbeats(bars: Sequence[Bar], closes: set[int]) -> tuple[Bar, ...]:
    """Mark as upbeats the short bars at the start, after a short bar or after a section's end."""
    placed: list[Bar] = []
    for bar, after in zip(bars, [*bars[1:], None], strict=False):
        missing = bar.metre.length - bar.length if bar.metre else 0
        last = placed[-1] if placed else None
        room = last.metre.length - last.offset - last.length if last and last.metre else 0
        opens = bar.start in closes and bar.end not in closes and after is not None
        opens = opens and not (after and after.length == missing)  # one bar, split at a line's end
        is_upbeat = missing > 0 and (not last or room >= bar.length or opens)
        offset = missing if is_upbeat else 0
        placed.append(bar if offset == bar.offset else replace(bar, offset=offset))
    return tuple(placed)


def _in_step(staves: Sequence[Staff]) -> list[list[StaffMeasure]]:
    """List the staves' measures, with empty ones added to any voice that stops early."""
    columns = [staff.written_measures for staff in staves]
    longest = max(columns, key=len)
    _check_length(longest)
    check_tone_count(len(longest) * len(columns))
    return [
        column + [StaffMeasure(m.metre, m.signature) for m in longest[len(column) :]]
        for column in columns
    ]


def _check_length(measures: Iterable[StaffMeasure]) -> None:
    if (length := sum(measure.length for measure in measures)) > LONGEST:
        raise UserError(
            f"it lasts {round(length):,} quarter notes, over the limit of {LONGEST:,}; "
            "save a shorter extract"
        )


def _page(score: Score, signs: list[StaffMeasure], remarks: list[str]) -> Page:
    """Write out an order of sections, jumps and third endings."""
    ordered = in_order(signs, score.order, score.order_is_whole, remarks) if score.order else None
    if not ordered:
        return write_out(signs, remarks)
    unfolded = write_out([sign for _, sign in ordered], remarks)
    return [(ordered[place][0], sign) for place, sign in unfolded]


def _tones(column: list[StaffMeasure], page: Page, bars: Sequence[Bar]) -> list[Placed]:
    check_tone_count(sum(len(column[index].tones) for index, _ in page) // 2)
    return [
        _placed(tone, bars[number], number)
        for number, (index, _) in enumerate(page)
        for tone in column[index].tones
    ]


def _is_short(measure: StaffMeasure, bar: Bar) -> bool:
    """Say whether a staff's notes stop before the others' do, and before the metre is full."""
    room = min(bar.length, bar.metre.length) if bar.metre else bar.length
    return _ticks(measure.length) < room and any(t.pitch and not t.grace for t in measure.tones)


def _directions(staff: Staff, page: Page, bars: Sequence[Bar]) -> list[PlacedDirection]:
    """Place a staff's directions. After a jump, the chord that was in force there is restated."""
    if not any(measure.directions for measure in staff.measures):
        return []
    in_force, symbol, before_endings = [], "", ""
    for measure in staff.measures:
        before_endings = symbol if measure.ending == 1 else before_endings
        symbol = before_endings if (measure.ending or 0) > 1 else symbol
        in_force.append(symbol)
        symbol = _last_symbol(measure, symbol)
    placed, symbol = [], ""
    for (index, _), bar in zip(page, bars, strict=True):
        for measure in staff.measures[index : index + 1]:
            placed += [
                PlacedDirection(bar.start + _ticks(start), kind, text)
                for start, kind, text, _ in measure.directions
            ]
            if in_force[index] != symbol:  # after the bar's own, which therefore outranks it
                placed.append(PlacedDirection(bar.start, "symbol", in_force[index]))
            symbol = _last_symbol(measure, in_force[index])
        check_tone_count(len(placed) // 2)
    return placed


def _last_symbol(measure: StaffMeasure, earlier: str) -> str:
    symbols = [direction for direction in measure.directions if direction.kind == "symbol"]
    return max(symbols, key=lambda symbol: symbol.start).text if symbols else earlier


def _add_surroundings(layout: Layout, score: Score, staves: Sequence[Staff], page: Page) -> None:
    """Add the directions, and what the staves that are not read hold for those that are."""
    read = {id(staff) for staff in staves}
    shared = {staff.shared for staff in staves} - {0}
    for staff in sorted(score.staves, key=lambda staff: id(staff) not in read):
        directions = _directions(staff, page, layout.bars)
        layout.harmony += [d for d in directions if d.kind in ("symbol", "numeral", "figures")]
        layout.misfits += [d for d in directions if d.kind.endswith("syllables")]
        if id(staff) in read:
            layout.directions += directions
        elif staff.shared in shared or any(tone.lyrics for tone in staff.notes):
            missing = max(index for index, _ in page) + 1 - len(staff.measures)
            column = staff.measures + [StaffMeasure()] * missing
            tones = _tones(column, page, layout.bars)
            layout.others.append((staff, [p for p in tones if p.end <= layout.bars[p.bar].end]))


def lay_out(score: Score, staves: Sequence[Staff], unfold: bool = True) -> Layout:
    """Place the tones of `staves` in time. With `unfold`, the form is written out as need be."""
    columns = _in_step(staves)
    others = [s.written_measures for s in score.staves if not any(s is own for own in staves)]
    others = [column for column in others if len(column) == len(columns[0])]
    usual = mode(measure.length for measure in columns[0])
    signs = [
        _common([column[i] for column in columns], [column[i] for column in others], usual)
        for i in range(len(columns[0]))
    ]
    layout = Layout([])
    page = _page(score, signs, layout.remarks) if unfold else list(enumerate(signs))
    page = [(index, sign) for index, sign in page if _ticks(sign.length)]
    _check_length(sign for _, sign in page)
    bars: list[Bar] = []
    for _, sign in page:
        start = bars[-1].end if bars else 0
        bars.append(Bar(start, _ticks(sign.length), sign.metre, sign.signature))
        if sign.signs & (FormSign.DOUBLE_BAR | FormSign.CLOSES_REPEAT):
            layout.closes.add(bars[-1].end)
    layout.staves = [_tones(column, page, bars) for column in columns]
    if rounded := [p.bar + 1 for line in layout.staves for p in line if _is_rounded(p.tone.start)]:
        layout.remarks.append(
            f"notes finer than a 24th of a quarter were rounded, first in measure {min(rounded)}"
        )
    if score.barred and not any(bar.metre for bar in bars):
        onsets = [p.start - bars[p.bar].start for p in layout.staves[0] if p.pitch >= 0]
        if metre := _regular_metre([bar.length for bar in bars], onsets):
            bars = [replace(bar, metre=metre) for bar in bars]
            layout.remarks.append(f"there is no time signature; the bars are in {metre} (--metre)")
    layout.bars = with_upbeats(bars, layout.closes)
    layout.short = [
        (staff, bar.start)
        for (index, _), bar in zip(page, bars, strict=True)
        for staff, column in enumerate(columns)
        if score.notated and _is_short(column[index], bar)
    ]
    layout.repeats = tuple(
        Repeat(bars[start].start, bars[end - 1].end, ending and bars[ending].start)
        for start, end, ending in find_sections([sign for _, sign in page])
    )
    if page:
        _add_surroundings(layout, score, staves, page)
    for bar, (_, sign) in zip(bars, page, strict=True):
        if not unfold and sign.signs & JUMPS:
            layout.directions.append(PlacedDirection(bar.start, "omitted", "the D.C. or D.S."))
    return layout
