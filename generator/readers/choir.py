"""The four voices of a score, whether it has a staff for each, two staves or one."""

import re
from collections import Counter
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from generator.errors import UserError
from generator.music.motion import RANGES
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, VOICES, Voice
from generator.readers.layout import Layout, Placed
from generator.readers.lines import BOTTOM, TOP, played_line, sung_notes, written_line
from generator.readers.parts import listing, sounding_staves
from generator.readers.score import Score, Staff

_NAMES = (
    r"sopr|cant[ou]|^s\d?\.?$",
    r"alt(o|us|\b)|^a\d?\.?$",
    r"tenor|^t\d?\.?$",
    r"bass|^b\d?\.?$",
)


class Choir(NamedTuple):
    """`spare` holds the notes that no voice could take."""

    voices: tuple[Voice, ...]
    spare: list[Placed]


def _voices_named(staff: Staff) -> tuple[int, ...]:
    return tuple(v for v, name in enumerate(_NAMES) if re.search(name, staff.name, re.IGNORECASE))


def choir_staves(score: Score) -> list[Staff]:
    """The staves that the singers read, from the top down, without any accompaniment."""
    sounding = sounding_staves(score)
    named = [staff for staff in score.staves if _voices_named(staff)]
    if sorted(v for staff in named for v in _voices_named(staff)) == [SOPRANO, ALTO, TENOR, BASS]:
        return sorted(named, key=_voices_named)
    if len(sounding) > len(VOICES):
        raise UserError(
            f"it is not a four-part score: its staves are {listing(score)}; "
            "name four of them Soprano, Alto, Tenor and Bass, or save those alone"
        )
    if score.notated:  # an empty staff is a voice yet to be written
        return score.staves if len(score.staves) in (2, 4) else sounding
    return sorted(sounding, key=lambda staff: -fmean(tone.pitch or 0 for tone in staff.notes))


def _depth(staff: list[Placed]) -> int:
    """How many notes the staff often holds at once."""
    notes = [placed for placed in staff if placed.pitch >= 0 and placed.end > placed.start]
    onsets = Counter(placed.start for placed in notes)
    sizes = sorted(onsets.values(), reverse=True) or [0]
    layers = len({placed.tone.layer for placed in notes})
    return max(sizes[len(sizes) // 8], min(layers, 2))


def _seating(staves: list[Staff], tones: list[list[Placed]]) -> list[tuple[int, ...]]:
    """The voices that each staff holds."""
    named, depths = [_voices_named(staff) for staff in staves], list(map(_depth, tones))
    seats = [voice for voices in named for voice in voices]
    deep = any(depth > max(len(voices), 1) for depth, voices in zip(depths, named, strict=True))
    if all(named) and seats == sorted(set(seats)) and (len(seats) == 4 or not deep):
        return named
    if len(staves) == 4:
        return [(SOPRANO,), (ALTO,), (TENOR,), (BASS,)]
    if not deep and len(staves) != 2:
        heights = [fmean([tone.pitch or 0 for tone in staff.notes]) for staff in staves]

        def strain(voices: tuple[int, ...]) -> float:
            pairs = zip(voices, heights, strict=True)
            return sum(
                abs(fmean(RANGES[v]) - height) - 3 * (v in (SOPRANO, BASS)) for v, height in pairs
            )

        return [(voice,) for voice in min(combinations(range(4), len(staves)), key=strain)]
    if len(staves) == 2:
        upper = 3 if depths[0] > 2 > depths[1] else 1 if depths[1] > 2 > depths[0] else 2
        return [tuple(range(upper)), tuple(range(upper, 4))]
    counts = [1] * len(staves)
    counts[depths.index(max(depths))] += 4 - len(staves)
    return [tuple(range(sum(counts[:i]), sum(counts[: i + 1]))) for i in range(len(staves))]


def _in_unison(outer: list[Placed], inner: list[Placed]) -> list[Placed]:
    """The inner line, doubling the outer wherever a bar of chords shows a single note."""
    chordal = {(placed.bar, placed.tone.layer) for placed in inner}
    shared = [placed for placed in outer if (placed.bar, placed.tone.layer) in chordal]
    busy = {tick for placed in inner for tick in range(placed.start, placed.end)}
    lone = [placed for placed in shared if busy.isdisjoint(range(placed.start, placed.end))]
    return sorted(inner + lone, key=lambda placed: placed.start)


def _divide(
    staff: list[Placed], seats: tuple[int, ...], notated: bool
) -> tuple[dict[int, list[Placed]], list[Placed]]:
    """Peel a staff's voices off from the outside in; what is left over comes back too."""
    order = [(seat, TOP) for seat in seats]
    if BASS in seats:
        order.insert(SOPRANO in seats, (BASS, BOTTOM))
        order.pop()
    lines, left = {}, staff
    for seat, side in order:
        lines[seat] = (written_line if notated else played_line)(left, side)
        taken = {(placed.start, id(placed.tone)) for placed in lines[seat]}
        left = [placed for placed in left if (placed.start, id(placed.tone)) not in taken]
        done = {(placed.bar, placed.tone.layer) for placed in lines[seat]}
        left = [p for p in left if p.pitch >= 0 or (p.bar, p.tone.layer) not in done]
    if notated and len(seats) == 2:
        (outer, _), (inner, _) = order
        lines[inner] = _in_unison(lines[outer], lines[inner])
    return lines, [placed for placed in left if placed.pitch >= 0 and placed.end > placed.start]


def divide_choir(score: Score, staves: list[Staff], layout: Layout) -> Choir:
    voices: list[Voice] = [()] * len(VOICES)
    spare: list[Placed] = []
    for staff, seats in zip(layout.staves, _seating(staves, layout.staves), strict=True):
        lines, left = _divide(staff, seats, score.notated)
        spare += left
        for seat, line in lines.items():
            voices[seat] = sung_notes(line, staff)
    return Choir(tuple(voices), sorted(spare, key=lambda placed: placed.start))
