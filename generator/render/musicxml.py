"""A piece as MusicXML 4.0. The same piece always gives the same text."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from math import lcm
from typing import NamedTuple

from generator.music.metre import QUARTER, Bar
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, VOICES, Piece
from generator.render import xmldirections as directions
from generator.render.annotations import Mark
from generator.render.instruments import usual_program
from generator.render.lettering import StandIns
from generator.render.notation import (
    Head,
    PrintedBar,
    accidentals,
    closed_score_bars,
    parts,
    printed_bars,
)
from generator.render.underlay import Syllable, closed_score_underlay, slurs, underlay
from generator.render.xmldirections import XmlDirection
from generator.render.xmlheader import header
from generator.render.xmlnotes import VoiceWriter, text

_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" \
"http://www.musicxml.org/dtds/partwise.dtd">
<score-partwise version="4.0">"""
_TREBLE = "<sign>G</sign><line>2</line>"
_TENOR = _TREBLE + "<clef-octave-change>-1</clef-octave-change>"
_BASS = "<sign>F</sign><line>4</line>"
_CLEFS = (_TREBLE, _TREBLE, _TENOR, _BASS)
_E4 = 64


class _PrintedStaff(NamedTuple):
    name: str
    clef: str
    voices: tuple[int, ...]


def is_high(piece: Piece) -> bool:
    """Tell whether the top voice, on a staff of its own, wants the treble clef."""
    pitches = sorted(note.pitch for note in piece.voices[0]) or [0]
    median = (pitches[len(pitches) // 2] + pitches[(len(pitches) - 1) // 2]) / 2
    return len(piece.voices) == len(VOICES) or median > _E4


def _staves(piece: Piece, closed: bool, high: bool) -> list[_PrintedStaff]:
    if len(piece.voices) != len(VOICES):
        return [_PrintedStaff("" if closed else "Melody", _TREBLE if high else _BASS, (0,))]
    if not closed:
        return [_PrintedStaff(n.capitalize(), _CLEFS[v], (v,)) for v, n in parts(piece).items()]
    pairs = {_TREBLE: (SOPRANO, ALTO), _BASS: (TENOR, BASS)}
    return [
        _PrintedStaff("", clef, tuple(voice for voice in pair if piece.voices[voice]) or pair[1:])
        for clef, pair in pairs.items()
    ]


def _score_part(number: int, name: str, program: int) -> str:
    instrument = (
        f'<score-instrument id="I{number}"><instrument-name>{name}</instrument-name>'
        f'</score-instrument><midi-instrument id="I{number}"><midi-channel>{number}</midi-channel>'
        f"<midi-program>{program + 1}</midi-program></midi-instrument>"
    )
    named = f"<part-name>{name}</part-name>{instrument if name else ''}"
    return f'<score-part id="P{number}">{named}</score-part>'


def _bar_lines(piece: Piece, printed: PrintedBar) -> tuple[str, str]:
    bar, left, right = printed.bar, ["", "", ""], ["", "", ""]
    style, ending, sign = range(3)
    if bar.end == piece.length or printed.runs_on:
        right[style] = f"<bar-style>{'none' if printed.runs_on else 'light-heavy'}</bar-style>"
    elif bar.end in piece.double_bars:
        right[style] = "<bar-style>light-light</bar-style>"
    for repeat in piece.repeats:
        if bar.start == repeat.start > 0:
            left[style] = "<bar-style>heavy-light</bar-style>"
            left[sign] = '<repeat direction="forward"/>'
        if bar.end == repeat.end:
            right[style] = "<bar-style>light-heavy</bar-style>"
            right[sign] = '<repeat direction="backward"/>'
        if repeat.first_ending is None:
            continue
        if bar.start == repeat.first_ending:
            left[ending] = '<ending number="1" type="start">1.</ending>'
        if bar.end == repeat.end:
            right[ending] = '<ending number="1" type="stop"/>'
        if bar.start == repeat.end:
            left[ending] = '<ending number="2" type="start">2.</ending>'
            right[ending] = '<ending number="2" type="discontinue"/>'
    return (
        f'<barline location="left">{"".join(left)}</barline>' if any(left) else "",
        f'<barline location="right">{"".join(right)}</barline>' if any(right) else "",
    )


class _BesideNotes:
    """The directions and figures of one staff, handed out for the stretch of each note."""

    def __init__(
        self, placed: Iterable[XmlDirection], figures: dict[int, str], divisions: int
    ) -> None:
        self._placed = sorted(placed, key=lambda one: one.tick - one.ends)
        self._ticks = [one.tick - one.ends for one in self._placed]
        self._figures, self._figure_ticks, self._divisions = figures, list(figures), divisions
        self.is_empty = not (self._placed or figures)

    def directions(self, start: int, end: int) -> Iterator[str]:
        for one in self._placed[bisect_left(self._ticks, start) : bisect_left(self._ticks, end)]:
            yield one.written((one.tick - start) * self._divisions // QUARTER)

    def figures(self, start: int, end: int) -> Iterator[str]:
        """Write a note's figures, which follow one another by their durations."""
        ticks = self._figure_ticks
        within = ticks[bisect_left(ticks, start) : bisect_left(ticks, end)]
        for tick, until in pairwise(sorted({start, *within, end})) if within else ():
            length = f"<duration>{(until - tick) * self._divisions // QUARTER}</duration>"
            yield f"<figured-bass>{self._figures.get(tick, '<figure/>')}{length}</figured-bass>"


class _ScoreWriter:
    """Writes the part list and the parts: for a file or, with `stand_ins`, for the engraver."""

    def __init__(
        self,
        piece: Piece,
        staves: Sequence[_PrintedStaff],
        bars: Sequence[PrintedBar],
        syllables: Iterable[Syllable],
        marks: Sequence[Mark],
        stand_ins: StandIns | None = None,
    ) -> None:
        self.piece, self.staves, self.bars, self.marks = piece, staves, bars, marks
        self.stand_in = stand_ins.for_text if stand_ins else None
        self.syllables: dict[int, dict[int, list[Syllable]]] = defaultdict(dict)
        for syllable in syllables:
            self.syllables[syllable.voice].setdefault(syllable.tick, []).append(syllable)
        tuplets = {head.written.tuplet for bar in bars for heads in bar.voices for head in heads}
        self.divisions = lcm(QUARTER, *(tuplet.actual for tuplet in tuplets if tuplet))
        self.marked = {(v, piece.note_at(v, tick)) for mark in marks for v, tick in mark.notes}

    def _part_list(self) -> str:
        program, staves = usual_program(self.piece), self.staves
        listed = "".join(_score_part(n, staff.name, program) for n, staff in enumerate(staves, 1))
        if len(staves) > 1:
            # Bar lines between the staves would run through the words.
            joined = "yes" if len(staves) == 2 and not any(self.syllables.values()) else "no"
            listed = (
                '<part-group type="start" number="1"><group-symbol>bracket</group-symbol>'
                f"<group-barline>{joined}</group-barline></part-group>"
                f'{listed}<part-group type="stop" number="1"/>'
            )
        return f"<part-list>{listed}</part-list>"

    def _attributes(self, bar: Bar, last: Bar | None, clef: str) -> str:
        found, key = [] if last else [f"<divisions>{self.divisions}</divisions>"], self.piece.key
        if not last or bar.signature != last.signature:
            mode = f"<mode>{key.mode}</mode>" if bar.signature == key.signature else ""
            found.append(f"<key><fifths>{bar.signature}</fifths>{mode}</key>")
        if not last or bar.metre != last.metre:
            if bar.metre:
                count, unit = bar.metre.count, bar.metre.unit
                found.append(f"<time><beats>{count}</beats><beat-type>{unit}</beat-type></time>")
            elif not self.stand_in:  # on two staves, a change to <senza-misura/> kills Verovio
                found.append('<time print-object="no"><senza-misura/></time>')
        if not last:
            found.append(f"<clef>{clef}</clef>")
        return f"<attributes>{''.join(found)}</attributes>" if found else ""

    def _voice_writers(self, staff: _PrintedStaff) -> Iterator[VoiceWriter]:
        # An accidental holds to the real bar line, and is repeated after a cut inside the bar.
        signed = accidentals(printed_bars(self.piece), staff.voices)
        if len(self.bars) > len(printed_bars(self.piece)):
            signed |= accidentals(self.bars, staff.voices)
        shared, breaths_above = len(staff.voices) > 1, set[int]()
        for place, voice in enumerate(staff.voices):
            heads = [head for printed in self.bars for head in printed.voices[voice]]
            starts, notes = [head.start for head in heads], self.piece.voices[voice]
            # A fermata stands on the last head of its chord, and only outside a shared staff.
            held = {starts[bisect_right(starts, f.end - 1) - 1] for f in self.piece.fermatas}
            breaths = {note.end for note in notes if note.breath} - breaths_above
            breaths_above |= breaths
            yield VoiceWriter(
                number=place + 1,
                stem=("up", "down")[place] if shared else None,
                bass_clef=staff.clef == _BASS,
                divisions=self.divisions,
                syllables=self.syllables[voice],
                signed=signed,
                fermatas=() if shared and voice in (ALTO, TENOR) else held,
                slurs=slurs(self.piece, voice),
                breaths=breaths,
                marked=self.marked,
            )

    def _beside_notes(self, staff: _PrintedStaff) -> _BesideNotes:
        piece, spell = self.piece, self.stand_in or text
        is_top, is_bottom = staff is self.staves[0], staff is self.staves[-1]
        placed = list(directions.dynamics(piece, spell)) if is_top or staff.name else []
        if is_top:
            placed += directions.chord_symbols(piece, self.stand_in)
            placed += directions.staff_texts(piece, spell)
            placed += directions.mark_texts(self.marks, spell)
        if is_bottom:
            placed += directions.numerals(piece, self.stand_in)
        figures = directions.figures(piece, self.stand_in) if is_bottom else {}
        return _BesideNotes(placed, figures, self.divisions)

    def _music(
        self, bar: Bar, staff: Sequence[tuple[Sequence[Head], VoiceWriter]], beside: _BesideNotes
    ) -> Iterator[str]:
        # Two voices that rest together share one rest.
        rests = [{(h.start, h.end) for h in heads if not h.note} for heads, _ in staff]
        shared = rests[0] & rests[1] if len(staff) == 2 else set()
        for heads, writer in staff:
            if writer.number > 1:
                length = bar.length * self.divisions // QUARTER
                yield f"<backup><duration>{length}</duration></backup>"
            silent = not any(head.note or head.start in writer.fermatas for head in heads)
            if silent and bar.metre and bar.length == bar.metre.length:
                together = not any(head.note for others, _ in staff for head in others)
                notes = [(bar.start, bar.end, writer.bar_rest(heads[0], bar.length, together))]
            else:
                notes = [
                    (h.start, h.end, writer.write(h, (h.start, h.end) in shared)) for h in heads
                ]
            for start, end, note in notes:
                if writer.number == len(staff) and not beside.is_empty:
                    yield from beside.directions(start, end)
                    yield from beside.figures(start, end)
                yield note

    def write(self, tempo: float | None = None, page_starts: Collection[int] = ()) -> Iterator[str]:
        """Write the score, with a new page at each bar whose tick is in `page_starts`."""
        bar_lines = [_bar_lines(self.piece, printed) for printed in self.bars]
        yield self._part_list()
        for number, staff in enumerate(self.staves, 1):
            writers, beside = list(self._voice_writers(staff)), self._beside_notes(staff)
            yield f'<part id="P{number}">'
            for index, (printed, (left, right)) in enumerate(
                zip(self.bars, bar_lines, strict=True)
            ):
                bar, last = printed.bar, self.bars[index - 1].bar if index else None
                if last and bar.start in page_starts:
                    yield f'<measure number="{printed.number}"><print new-page="yes"/>{left}'
                else:
                    name = f"{printed.number}{'a' if last and bar.offset else ''}"
                    implicit = ' implicit="yes"' if bar.offset else ""
                    yield f'<measure number="{name}"{implicit}>{left}'
                yield self._attributes(bar, last, staff.clef)
                if tempo and number == 1 and not last:
                    yield f'<sound tempo="{tempo:g}"/>'
                voices = [printed.voices[voice] for voice in staff.voices]
                yield from self._music(bar, list(zip(voices, writers, strict=True)), beside)
                yield f"{right}</measure>"
            yield "</part>"


def _document(*lines: str) -> str:
    return "\n".join(filter(None, (_OPENING, *lines, "</score-partwise>\n")))


def to_musicxml(
    piece: Piece, *, closed: bool = False, marks: Sequence[Mark] = (), tempo: float | None = None
) -> str:
    """Write one named part for each voice or, `closed`, two voices on each of two staves.

    `tempo`, in quarters a minute, is for playback and is not printed.
    """
    words = closed_score_underlay(piece) if closed else [s for v in underlay(piece) for s in v]
    staves = _staves(piece, closed, is_high(piece))
    writer = _ScoreWriter(piece, staves, printed_bars(piece), words, marks)
    return _document(*header(piece), *writer.write(tempo or piece.tempo))


def engraver_input(
    piece: Piece,
    stand_ins: StandIns,
    marks: Sequence[Mark] = (),
    *,
    cuts: Collection[int] = (),
    page_starts: Collection[int] = (),
    high: bool | None = None,
) -> str:
    """Write the closed score for Verovio, with `stand_ins` for all its text.

    Bars are split at `cuts`. `high` chooses a melody's clef, for an excerpt that should keep
    that of the whole.
    """
    staves = _staves(piece, True, is_high(piece) if high is None else high)
    bars = closed_score_bars(piece, cuts)
    writer = _ScoreWriter(piece, staves, bars, stand_ins.syllables, marks, stand_ins)
    return _document(*writer.write(page_starts=page_starts))
