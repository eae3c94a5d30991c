"""The four voices of a score, whether it has a staff for each, two staves or one."""

import re
from collections import Counter
from statistics import fmean
from typing import NamedTuple

from generator.errors import UserError
from generator.music.motion import RANGES
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, VOICES, Voice
from generator.readers.layout import Layout, Placed
from generator.readers.lines import (
    BOTTOM,
    TOP,
    played_line,
    printed_rests,
    sung_notes,
    with_unisons,
    written_line,
)
from generator.readers.parts import listing, sounding_staves
from generator.readers.score import Score, Staff

_NAMES = (
    r"sopr|cant[ou]|\bwomen\b|^s ?a?\d?\.?$",
    r"alt(o|us|\b)|\bwomen\b|^(s ?)?a\d?\.?$",
    r"tenor|^t ?b?\d?\.?$",
    r"bass|barit|\bmen\b|^(t ?)?b(ar)?\d?\.?$",
)
_THREE_PART_CHOIR = re.compile(r"(?i)\bS\.?A\.?(B|Bar|Men)\b")
_LOW_VOICE_OF_THREE = re.compile(r"(?i)barit|\bmen\b|^bar\.?$")
PARTNERS = {SOPRANO: ALTO, ALTO: SOPRANO, TENOR: BASS, BASS: TENOR}  # on a hymnal's staves
MOSTLY_WRITTEN = 0.75  # of its partner's time; a voice with less is a sketch, and its gaps are open


class Choir(NamedTuple):
    """`spare` holds the notes that no voice could take, and `unisons` those that two now share.

    `short` lists, under the name of a staff's voices, the ticks of the bars that it does not fill.
    """

    voices: tuple[Voice, ...]
    spare: list[Placed]
    unisons: list[Placed]
    kind: str
    short: dict[str, list[int]]


def _voices_named(staff: Staff) -> tuple[int, ...]:
    return tuple(v for v, name in enumerate(_NAMES) if re.search(name, staff.name, re.IGNORECASE))


def choir_staves(score: Score) -> list[Staff]:
    """List the staves that the singers read, from the top down, without any accompaniment."""
    sounding = sounding_staves(score)
    named = [staff for staff in score.staves if _voices_named(staff)]
    seats = sorted(voice for staff in named for voice in _voices_named(staff))
    # Of four staves, the one whose name is not known is the tenor's.
    if seats == [SOPRANO, ALTO, TENOR, BASS] or (
        seats == [SOPRANO, ALTO, BASS] and len(score.staves) != len(VOICES)
    ):
        return sorted(named, key=_voices_named)
    if len(sounding) > len(VOICES):
        raise UserError(
            f"it is not a four-part score: its staves are {listing(score)}; "
            "name four of them Soprano, Alto, Tenor and Bass, or save those alone"
        )
    if score.notated:  # an empty staff is a voice yet to be written
        return score.staves if len(score.staves) <= len(VOICES) else sounding
    return sorted(sounding, key=lambda staff: -fmean(tone.pitch or 0 for tone in staff.notes))


def _depth(staff: list[Placed]) -> int:
    """Count the notes that the staff often holds at once."""
    notes = [placed for placed in staff if placed.pitch >= 0 and placed.end > placed.start]
    onsets = Counter(placed.start for placed in notes)
    sizes = sorted(onsets.values(), reverse=True) or [0]
    layers = len({placed.tone.layer for placed in notes})
    return max(sizes[len(sizes) // 8], min(layers, 2))


def _seating(staves: list[Staff], tones: list[list[Placed]]) -> list[tuple[int, ...]]:
    """List the voices that each staff holds."""
    named, depths = [_voices_named(staff) for staff in staves], list(map(_depth, tones))
    seats = [voice for voices in named for voice in voices]
    deep = any(depth > max(len(voices), 1) for depth, voices in zip(depths, named, strict=True))
    if all(named) and seats == sorted(set(seats)) and (len(seats) == 4 or not deep):
        return named
    if len(staves) == 4:
        return [(SOPRANO,), (ALTO,), (TENOR,), (BASS,)]
    if not deep and len(staves) == 3:
        return [(SOPRANO,), (ALTO,), (BASS,)]
    if not deep and len(staves) == 1:
        height = fmean([tone.pitch or 0 for tone in staves[0].notes] or [0])

        def strain(voice: int) -> float:
            return abs(fmean(RANGES[voice]) - height) - 3 * (voice in (SOPRANO, BASS))

        return [(min(range(len(VOICES)), key=strain),)]
    if len(staves) == 2:
        upper = 3 if depths[0] > 2 > depths[1] else 1 if depths[1] > 2 > depths[0] else 2
        return [tuple(range(upper)), tuple(range(upper, 4))]
    counts = [1] * len(staves)
    counts[depths.index(max(depths))] += 4 - len(staves)
    return [tuple(range(sum(counts[:i]), sum(counts[: i + 1]))) for i in range(len(staves))]


def _without_doublings(staff: list[Placed], outer: list[Placed]) -> list[Placed]:
    """Drop from a divided voice's chords the note that the outer voice sings anyway."""
    sung = {(placed.start, placed.pitch) for placed in outer}
    undoubled = {
        (placed.start, placed.tone.layer)
        for placed in staff
        if placed.pitch >= 0
        and placed.end > placed.start
        and (placed.start, placed.pitch) not in sung
    }
    return [
        placed
        for placed in staff
        if (placed.start, placed.pitch) not in sung
        or (placed.start, placed.tone.layer) not in undoubled
    ]


def _divide(
    staff: list[Placed], seats: tuple[int, ...], notated: bool, outer: list[Placed]
) -> tuple[dict[int, list[Placed]], list[Placed]]:
    """Peel a staff's voices off from the outside in, and return what is left over too.

    `outer` is the outer voice next to this staff's, if that has a staff of its own.
    """
    order = [(seat, TOP) for seat in seats]
    if BASS in seats:
        order.insert(SOPRANO in seats, (BASS, BOTTOM))
        order.pop()
    lines, left, spare = {}, staff, []
    for seat, side in order:
        left = _without_doublings(left, outer) if notated or len(seats) == 1 else left
        outer = lines[seat] = (written_line if notated else played_line)(left, side)
        taken = {(placed.start, id(placed.tone)) for placed in outer}
        left = [placed for placed in left if (placed.start, id(placed.tone)) not in taken]
        done = {(placed.bar, placed.tone.layer) for placed in outer}
        left = [p for p in left if p.pitch >= 0 or (p.bar, p.tone.layer) not in done]
        if len(seats) == 2:  # where the other voice has a layer, this one's chords are divisi
            apart = {p.start for p in left if p.pitch >= 0 and (p.bar, p.tone.layer) not in done}
            others = {(p.start, p.pitch) for p in left if (p.bar, p.tone.layer) not in done}
            divisi = [p for p in left if p.start in apart and (p.bar, p.tone.layer) in done]
            spare += [placed for placed in divisi if (placed.start, placed.pitch) not in others]
            dropped = set(map(id, divisi))
            left = [placed for placed in left if id(placed) not in dropped]
    return lines, [p for p in spare + left if p.pitch >= 0 and p.end > p.start]


def _time(line: list[Placed]) -> int:
    return sum(placed.end - placed.start for placed in line)


def _unison_bars(
    line: list[Placed], partner: list[Placed], one_staff: bool, sketch: bool
) -> set[int]:
    """Find the bars in which a gap in the line means a unison, not a voice yet to be written."""
    if _time(line) >= MOSTLY_WRITTEN * _time(partner):
        return {placed.bar for placed in (line if sketch else partner)}
    layers = {(placed.bar, placed.tone.layer) for placed in partner}
    return {p.bar for p in line if one_staff and (p.bar, p.tone.layer) in layers}  # bars of chords


def _kind(score: Score, staves: list[Staff], voices: tuple[Voice, ...]) -> str:
    names = [staff.name for staff in staves]
    said = any(map(_THREE_PART_CHOIR.search, [score.text.title, *names]))
    said = said or (len(staves) < len(VOICES) and bool(_LOW_VOICE_OF_THREE.search(names[-1])))
    has_tenor = voices[TENOR] or any(TENOR in _voices_named(staff) for staff in staves)
    return "sab" if said and not has_tenor else "satb"


def divide_choir(score: Score, staves: list[Staff], layout: Layout, sketch: bool = False) -> Choir:
    """Give each voice its notes. In a `sketch`, a bar that a voice leaves empty stays empty."""
    seating = _seating(staves, layout.staves)
    home = {seat: index for index, seats in enumerate(seating) for seat in seats}
    lines: dict[int, list[Placed]] = {}
    spare: list[Placed] = []
    outside_first = (home[seat] for seat in (SOPRANO, BASS, ALTO, TENOR) if seat in home)
    for index in dict.fromkeys(outside_first):
        seats = seating[index]
        outer = lines.get(PARTNERS[seats[0]], []) if seats in ((ALTO,), (TENOR,)) else []
        found, left = _divide(layout.staves[index], seats, score.notated, outer)
        lines |= found
        spare += left
    voices: list[Voice] = [()] * len(VOICES)
    unisons: list[Placed] = []
    for seat, line in lines.items():
        own, partner = home[seat], PARTNERS[seat]
        if score.notated and partner in home:
            one_staff = home[partner] == own and len(seating[own]) == 2
            if one_staff or 0 < staves[own].shared == staves[home[partner]].shared:
                bars = _unison_bars(line, lines[partner], one_staff, sketch)
                filled = with_unisons(line, lines[partner], printed_rests(layout.staves[own]), bars)
                written = set(map(id, line))
                unisons += [p for p in filled if not one_staff and id(p) not in written]
                line = filled
        voices[seat] = sung_notes(line, layout.staves[own])
    for notes in (spare, unisons):
        notes.sort(key=lambda placed: placed.start)
    short: dict[str, list[int]] = {}
    for index, tick in layout.short:
        short.setdefault(" and ".join(VOICES[seat] for seat in seating[index]), []).append(tick)
    return Choir(tuple(voices), spare, unisons, _kind(score, staves, tuple(voices)), short)
