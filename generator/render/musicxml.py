"""A piece as MusicXML 4.0. The same piece always gives the same text."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import lcm
from statistics import median
from typing import NamedTuple

from generator.music.metre import QUARTER, Bar
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, VOICES, Piece, remembered
from generator.render.annotations import Mark
from generator.render.instruments import usual_program
from generator.render.notation import Measure, accidentals, breakable, measures, voice_names
from generator.render.xmlnotes import MARK_COLOUR, VoiceWriter, text

_OPENING = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" \
"http://www.musicxml.org/dtds/partwise.dtd">
<score-partwise version="4.0">"""
_ENCODING = (
    "<identification><encoding><software>Fermata</software>"
    '<supports element="accidental" type="yes"/><supports element="beam" type="yes"/>'
    "</encoding></identification>"
)
_TREBLE = "<sign>G</sign><line>2</line>"
_TENOR = _TREBLE + "<clef-octave-change>-1</clef-octave-change>"
_BASS = "<sign>F</sign><line>4</line>"
_E4 = 64


class _Staff(NamedTuple):
    name: str
    clef: str
    voices: tuple[int, ...]


def is_high(piece: Piece) -> bool:
    """Whether the top voice, on a staff of its own, wants the treble clef."""
    pitches = [note.pitch for note in piece.voices[0]] or [0]
    return len(piece.voices) == len(VOICES) or median(pitches) > _E4


def _staves(piece: Piece, closed: bool, high: bool) -> list[_Staff]:
    names = [name.capitalize() for name in voice_names(piece)]
    if len(piece.voices) != len(VOICES):
        return [_Staff("" if closed else names[0], _TREBLE if high else _BASS, (0,))]
    if closed:
        return [_Staff("", _TREBLE, (SOPRANO, ALTO)), _Staff("", _BASS, (TENOR, BASS))]
    clefs = (_TREBLE, _TREBLE, _TENOR, _BASS)
    return [_Staff(names[voice], clef, (voice,)) for voice, clef in enumerate(clefs)]


def _voices_with_words(piece: Piece, staves: Sequence[_Staff]) -> set[int]:
    """A shared staff has room for one voice's words, and a hymnal prints the same words once."""
    words = [[lyric.text for note in voice for lyric in note.lyrics] for voice in piece.voices]
    sung = [max(staff.voices, key=lambda voice: len(words[voice])) for staff in staves]
    return set(sung[:1] if len(sung) == 2 and words[sung[0]] == words[sung[1]] else sung)


def _held(piece: Piece, printed: Sequence[Measure], voice: int) -> set[int]:
    """The ticks of the voice's heads that carry a fermata: the last in each held chord."""
    starts = [head.start for measure in printed for head in measure.voices[voice]]
    return {starts[bisect_right(starts, close.end - 1) - 1] for close in piece.fermatas}


def _score_part(number: int, name: str, program: int) -> str:
    instrument = (
        f'<score-instrument id="I{number}"><instrument-name>{name}</instrument-name>'
        f'</score-instrument><midi-instrument id="I{number}"><midi-channel>{number}</midi-channel>'
        f"<midi-program>{program + 1}</midi-program></midi-instrument>"
    )
    named = f"<part-name>{name}</part-name>{instrument if name else ''}"
    return f'<score-part id="P{number}">{named}</score-part>'


def _part_list(piece: Piece, staves: Sequence[_Staff], closed: bool) -> str:
    program = usual_program(piece)
    parts = "".join(_score_part(n, staff.name, program) for n, staff in enumerate(staves, 1))
    if len(staves) > 1:
        # Bar lines between the staves would run through the words.
        sung = any(note.lyrics for voice in piece.voices for note in voice)
        parts = (
            '<part-group type="start" number="1"><group-symbol>bracket</group-symbol>'
            f"<group-barline>{'yes' if closed and not sung else 'no'}</group-barline></part-group>"
            f'{parts}<part-group type="stop" number="1"/>'
        )
    return f"<part-list>{parts}</part-list>"


def _attributes(piece: Piece, bar: Bar, last: Bar | None, clef: str, divisions: int) -> str:
    parts = [] if last else [f"<divisions>{divisions}</divisions>"]
    if not last or bar.signature != last.signature:
        mode = f"<mode>{piece.key.mode}</mode>" if bar.signature == piece.key.signature else ""
        parts.append(f"<key><fifths>{bar.signature}</fifths>{mode}</key>")
    if not last or bar.metre != last.metre:
        parts.append(
            f"<time><beats>{bar.metre.count}</beats><beat-type>{bar.metre.unit}</beat-type></time>"
            if bar.metre
            else '<time print-object="no"><senza-misura/></time>'
        )
    if not last:
        parts.append(f"<clef>{clef}</clef>")
    return f"<attributes>{''.join(parts)}</attributes>" if parts else ""


def _bar_lines(piece: Piece, measure: Measure) -> tuple[str, str]:
    bar, left, right = measure.bar, ["", "", ""], ["", "", ""]
    style, ending, sign = range(3)
    if bar.end == piece.length or measure.runs_on:
        right[style] = f"<bar-style>{'none' if measure.runs_on else 'light-heavy'}</bar-style>"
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


def _mark_texts(
    printed: Sequence[Measure], marks: Sequence[Mark], divisions: int
) -> dict[int, list[str]]:
    """The words that stand above each measure, by its index."""
    placed = defaultdict(list)
    texts = ((max(tick for _, tick in m.notes), text(m.text)) for m in marks if m.notes and m.text)
    for tick, words in dict.fromkeys(texts):
        index = bisect_right(printed, tick, key=lambda measure: measure.bar.start) - 1
        offset = (tick - printed[index].bar.start) * divisions // QUARTER
        placed[index].append(
            '<direction placement="above"><direction-type>'
            f'<words color="{MARK_COLOUR}" halign="center">{words}</words>'
            f"</direction-type><offset>{offset}</offset></direction>"
        )
    return placed


def _music(measure: Measure, writers: dict[int, VoiceWriter]) -> Iterator[str]:
    bar, staff = measure.bar, [measure.voices[voice] for voice in writers]
    # Two voices that rest together share one rest.
    rests = [{(head.start, head.end) for head in heads if not head.note} for heads in staff]
    shared = rests[0] & rests[1] if len(staff) == 2 else set()
    for heads, writer in zip(staff, writers.values(), strict=True):
        if writer.number > 1:
            ticks = bar.length * writer.divisions // QUARTER
            yield f"<backup><duration>{ticks}</duration></backup>"
        silent = not any(head.note or head.start in writer.held for head in heads)
        if silent and bar.metre and bar.length == bar.metre.length:
            yield writer.bar_rest(bar.length, shared=not any(h.note for v in staff for h in v))
        else:
            yield from (writer.write(head, (head.start, head.end) in shared) for head in heads)


def to_musicxml(
    piece: Piece,
    *,
    closed: bool = False,
    marks: Sequence[Mark] = (),
    tempo: float | None = None,
    high: bool | None = None,
) -> str:
    """One named part for each voice or, `closed`, two voices on each of two staves.

    `tempo`, in quarters a minute, is for playback and is not printed. `high` chooses a
    melody's clef, for an excerpt that should keep that of the whole.
    """
    return _score(piece, closed, tuple(marks), tempo, is_high(piece) if high is None else high)


@remembered
def _score(
    piece: Piece, closed: bool, marks: tuple[Mark, ...], tempo: float | None, high: bool
) -> str:
    staves = _staves(piece, closed, high)
    printed = measures(piece)
    if closed:
        printed = tuple(part for measure in printed for part in breakable(measure))
    tuplets = {h.figure.tuplet for m in printed for heads in m.voices for h in heads}
    divisions = lcm(QUARTER, *(tuplet.actual for tuplet in tuplets if tuplet))
    marked = {(v, piece.note_at(v, tick)) for mark in marks for v, tick in mark.notes}
    texts, sung = _mark_texts(printed, marks, divisions), _voices_with_words(piece, staves)
    bar_lines = [_bar_lines(piece, measure) for measure in printed]
    tempo = tempo or piece.tempo

    lines = [_OPENING]
    if title := text(piece.title):
        lines.append(f"<work><work-title>{title}</work-title></work>")
    lines += [_ENCODING, _part_list(piece, staves, closed)]
    for number, staff in enumerate(staves, 1):
        shared, signed = len(staff.voices) > 1, accidentals(printed, staff.voices)
        writers = {
            voice: VoiceWriter(
                number=place + 1,
                stem=("up", "down")[place] if shared else None,
                bass_clef=staff.clef == _BASS,
                divisions=divisions,
                sung=voice in sung,
                signed=signed,
                held=() if shared and voice in (ALTO, TENOR) else _held(piece, printed, voice),
                marked=marked,
            )
            for place, voice in enumerate(staff.voices)
        }
        lines.append(f'<part id="P{number}">')
        for index, (measure, (left, right)) in enumerate(zip(printed, bar_lines, strict=True)):
            bar, last = measure.bar, printed[index - 1].bar if index else None
            name = f"{measure.number}{'a' if index and bar.offset else ''}"
            implicit = ' implicit="yes"' if bar.offset else ""
            lines.append(f'<measure number="{name}"{implicit}>{left}')
            lines.append(_attributes(piece, bar, last, staff.clef, divisions))
            if staff is staves[0]:
                lines += [f'<sound tempo="{tempo:g}"/>'] if tempo and not (closed or index) else []
                lines += texts.get(index, ())
            lines += [*_music(measure, writers), f"{right}</measure>"]
        lines.append("</part>")
    return "\n".join(filter(None, lines)) + "\n</score-partwise>\n"
