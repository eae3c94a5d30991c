"""Bar lines that one voice lacks, adds or misplaces, put where the other voices have them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

from generator.readers.score import OPENING_SIGNS, ZERO, Score, StaffMeasure

LONGEST_SLIP = 8  # bars; voices that stay apart for longer must also end together


def _meeting(
    columns: Sequence[list[StaffMeasure]], starts: list[int], reach: int
) -> list[int] | None:
    """Find the indices after `starts` at which all the voices next have a bar line together."""
    ends, times = list(starts), [ZERO] * len(columns)
    while ends == starts or len(set(times)) > 1:
        behind = times.index(min(times))
        if ends[behind] == len(columns[behind]) or ends[behind] - starts[behind] == reach:
            return None
        times[behind] += columns[behind][ends[behind]].length
        ends[behind] += 1
    return ends if all(end > start for start, end in zip(starts, ends, strict=True)) else None


def _lines(measures: list[StaffMeasure]) -> tuple[Fraction, ...]:
    return tuple(accumulate((measure.length for measure in measures), initial=ZERO))


def _redrawn(measures: list[StaffMeasure], model: list[StaffMeasure]) -> list[StaffMeasure]:
    """Move what the measures hold into bars as long as those of `model`."""
    lines = _lines(model)
    drawn = [StaffMeasure(m.metre, measures[0].signature, m.length) for m in model]

    def index_at(time: Fraction) -> int:
        return min(bisect_right(lines, time), len(drawn)) - 1

    for measure, (origin, end) in zip(measures, pairwise(_lines(measures)), strict=True):
        first, last = index_at(origin), max(bisect_right(lines, end - Fraction(1, 1000)) - 1, 0)
        drawn[first].signs |= measure.signs & OPENING_SIGNS
        drawn[first].ending, drawn[first].section = measure.ending, measure.section
        drawn[last].signs |= measure.signs & ~OPENING_SIGNS
        for bar in drawn[first : last + 1]:
            bar.signature = measure.signature
        for tone in measure.tones:
            index = index_at(origin + tone.start)
            if tone.carried and index_at(origin + tone.carried.since) < index:
                tone.transpose(-tone.carried.semitones, -7 * tone.carried.semitones)
            tone.start += origin - lines[index]
            drawn[index].tones.append(tone)
        for direction in measure.directions:
            index = index_at(origin + direction.start)
            start = origin + direction.start - lines[index]
            drawn[index].directions.append(direction._replace(start=start))
    return drawn


def _best_barred(stretches: list[list[StaffMeasure]]) -> list[StaffMeasure]:
    """Choose the barring that most voices have or, between equals, that best fills the metre."""
    votes = Counter(map(_lines, stretches))
    return max(
        stretches,
        key=lambda bars: (
            all(bar.length <= bar.full_length for bar in bars),
            votes[_lines(bars)],
            sum(bar.length == bar.full_length for bar in bars),
            len(bars),
        ),
    )


def align_bar_lines(score: Score) -> None:
    """Give all voices the same bar lines wherever they part and meet again in time.

    A bar that is merely too long or short in one voice stays as it is, to be named later.
    """
    staves = [staff for staff in score.staves if staff.notes]
    columns = [staff.written_measures for staff in staves]
    if len({tuple(measure.length for measure in column) for column in columns}) < 2:
        return
    end_together = len({_lines(column)[-1] for column in columns}) == 1
    uneven = len(set(map(len, columns))) > 1
    reach = max(map(len, columns)) if end_together and uneven else LONGEST_SLIP
    aligned: list[list[StaffMeasure]] = [[] for _ in columns]
    starts, mended = [0] * len(columns), []
    while all(start < len(column) for start, column in zip(starts, columns, strict=True)):
        ends = _meeting(columns, starts, reach) or starts
        counts = {end - start for start, end in zip(starts, ends, strict=True)}
        if len(counts) == 1 and counts != {2}:  # no bar line is missing or misplaced
            ends, reach = [start + 1 for start in starts], reach if counts == {1} else LONGEST_SLIP
        stretches = [column[a:b] for column, a, b in zip(columns, starts, ends, strict=True)]
        if max(map(len, stretches)) > 1:
            model = _best_barred(stretches)
            stretches = [s if _lines(s) == _lines(model) else _redrawn(s, model) for s in stretches]
            mended.append(len(aligned[0]) + 1)
        for measures, stretch in zip(aligned, stretches, strict=True):
            measures += stretch
        starts = ends
    for staff, measures, column, start in zip(staves, aligned, columns, starts, strict=True):
        staff.measures = measures + column[start:]
    if mended:
        opening = aligned[0][0]
        bar = mended[0] - (opening.length < opening.full_length)
        score.remarks.append(
            f"the voices' bar lines disagree, first in bar {bar}; they were brought into line"
        )
