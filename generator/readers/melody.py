"""A user's file as a piece: its tune alone, or all four of its voices."""

from dataclasses import dataclass, replace

from generator.errors import UserError
from generator.music.piece import VOICES, Piece, Voice
from generator.readers.bar_lines import align_bar_lines
from generator.readers.choir import choir_staves, divide_choir
from generator.readers.collection import Tune
from generator.readers.finishing import Overrides, finish
from generator.readers.formats.files import read_score, read_tunes
from generator.readers.harmony_text import resolve_harmony
from generator.readers.layout import Layout, Placed, PlacedDirection, lay_out
from generator.readers.lines import (
    played_line,
    printed_rests,
    sung_notes,
    with_unisons,
    without_accompaniment,
    written_line,
)
from generator.readers.notation import (
    bind_slurs,
    drop_unsung_notes,
    name_closing_graces,
    settle_form_signs,
)
from generator.readers.parts import (
    Part,
    label,
    list_parts,
    listing,
    named_staff,
    sounding_staves,
    tune_staff,
)
from generator.readers.remarks import short_voices
from generator.readers.score import Score, Staff
from generator.readers.source import File, Source
from generator.readers.text import plain_text
from generator.readers.words import with_all_words
from generator.wording import counted

AS_WRITTEN = Overrides()


@dataclass(frozen=True)
class Reading:
    """`part` says which staves were read; `remarks` what was inferred, changed or left out."""

    piece: Piece
    part: str
    remarks: tuple[str, ...]
    upbeat_is_guessed: bool = False  # from the rhythm alone: no bar line, rest or accent shows it
    parts: tuple[Part, ...] = ()  # every staff of the file that has notes


def list_tunes(file: File) -> tuple[Tune, ...]:
    """List the tunes of a file, which is one tune unless it is a collection."""
    source = Source.of(file)
    with source.naming_errors():
        return read_tunes(source.data)


def _open(source: Source, tune: str | None) -> Score:
    """Read a file, and settle what its notation leaves to the reader."""
    score = read_score(source.data, tune)
    score.text.title = score.text.title or plain_text(source.stem.replace("_", " "))
    if score.notated:
        align_bar_lines(score)
        for staff in score.staves:
            settle_form_signs(staff)
            resolve_harmony(staff)
            drop_unsung_notes(staff)
            name_closing_graces(staff)
            bind_slurs(staff)
    sounding_staves(score)
    return score


def _top_line(score: Score, staff: Staff, layout: Layout) -> list[Placed]:
    tones = layout.staves[0]
    if not score.notated:
        return without_accompaniment(played_line(tones), tones)
    line = written_line(tones)
    for other, partner in layout.others:
        if 0 < staff.shared == other.shared:
            bars = {placed.bar for placed in line}
            line = with_unisons(line, written_line(partner), printed_rests(tones), bars)
    return line


def _worded(tune: Voice, layout: Layout) -> Voice:
    """Give the tune the words of other voices, and note any that it cannot take."""
    tune, lost = with_all_words(tune, [*layout.staves, *(tones for _, tones in layout.others)])
    if lost is not None:
        layout.directions.append(PlacedDirection(lost, "omitted", "the words of other voices"))
    return tune


def _choir_voice(score: Score, part: str) -> tuple[Staff, Layout, Voice]:
    """Read a voice that shares its staff, as in a hymnal."""
    if part.lower() not in VOICES:
        raise UserError(f"it has no part {part!r}; give --part one of {listing(score)}")
    staves = choir_staves(score)
    layout = lay_out(score, staves)
    return staves[0], layout, divide_choir(score, staves, layout).voices[VOICES.index(part.lower())]


def read_melody(
    file: File,
    part: str | None = None,
    tune: str | None = None,
    overrides: Overrides = AS_WRITTEN,
) -> Reading:
    """Read a file's tune as a one-voice piece. `part` is a staff's number or name, or a voice."""
    source = Source.of(file)
    with source.naming_errors():
        score = _open(source, tune)
        staff = named_staff(score, part) if part else tune_staff(score)
        voice = (part or "").lower()
        in_hymnal = voice in VOICES and len(score.staves) == 2
        if staff and (not in_hymnal or staff.name.lower() == voice):
            layout = lay_out(score, [staff])
            tones, line = layout.staves[0], _top_line(score, staff, layout)
            notes, name = sung_notes(line, tones), f"{label(score, staff)} of {len(score.staves)}"
            if sum(placed.pitch >= 0 and placed.end > placed.start for placed in tones) > len(line):
                name += ", its top line"
        else:
            staff, layout, notes = _choir_voice(score, part or "")
            name = f"the {part}"
        if not notes:
            raise UserError(f"part {name} has no notes; give --part one of {listing(score)}")
        if score.notated or not any(note.lyrics for note in notes):
            notes = _worded(notes, layout)
        piece, remarks = finish(score, staff, layout, (notes,), overrides, trim=True)
    guessed = bool(piece.pickup) and not score.barred and notes[0].start == 0
    return Reading(piece, name, tuple(remarks), guessed, list_parts(score))


def read_choir(
    file: File,
    tune: str | None = None,
    overrides: Overrides = AS_WRITTEN,
    to_complete: bool = False,
) -> Reading:
    """Read a score for three or four voices, perhaps partly written.

    In one that is read `to_complete`, no note may be left out and a da capo is written out.
    Otherwise the bars keep the numbers that they have on the page.
    """
    source = Source.of(file)
    with source.naming_errors():
        score = _open(source, tune)
        staves = choir_staves(score)
        layout = lay_out(score, staves, unfold=to_complete)
        voices, spare, unisons, kind, short = divide_choir(score, staves, layout, to_complete)
        if not any(voices):
            raise UserError(f"its four voices have no notes; its staves are {listing(score)}")
        if voices[0] and not any(note.lyrics for note in voices[0]):
            voices = (with_all_words(voices[0], layout.staves)[0], *voices[1:])
        piece, remarks = finish(score, staves[0], layout, voices, overrides, trim=False)
        piece = replace(piece, choir=kind)
        remarks += short_voices(piece, short)
        if unisons:
            remarks.append(
                f"took {counted(len(unisons), 'hidden rest')} for unisons on a shared staff, "
                f"first in bar {piece.place(min(unisons[0].start, piece.length - 1))[0]}"
            )
        if spare:
            bar = piece.place(min(spare[0].start, piece.length - 1))[0]
            if to_complete:
                raise UserError(
                    f"bar {bar} has more notes at once than four voices can hold; "
                    "remove the extra ones, or leave out --keep to set the tune alone"
                )
            extra = counted(len(spare), "note")
            remarks.append(f"left out {extra} beyond four voices, first in bar {bar}")
    read = ", ".join(label(score, staff) for staff in staves)
    return Reading(piece, read, tuple(remarks), parts=list_parts(score))
