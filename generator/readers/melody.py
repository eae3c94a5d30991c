"""A user's file as a piece: its tune alone, or all four of its voices."""

from dataclasses import dataclass, replace

from generator.errors import UserError
from generator.music.piece import VOICES, Piece, Voice
from generator.readers.choir import choir_staves, divide_choir
from generator.readers.finishing import Overrides, finish
from generator.readers.formats.files import read_score, read_tunes
from generator.readers.layout import Layout, lay_out
from generator.readers.lines import played_line, sung_notes, without_accompaniment, written_line
from generator.readers.parts import (
    Part,
    label,
    list_parts,
    listing,
    named_staff,
    sounding_staves,
    tune_staff,
)
from generator.readers.score import Score, Staff, Tune
from generator.readers.source import File, Source
from generator.readers.text import plain_text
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
    score = read_score(source.data, tune)
    sounding_staves(score)
    return replace(score, title=score.title or plain_text(source.stem.replace("_", " ")))


def _choir_voice(score: Score, part: str) -> tuple[Staff, Layout, Voice]:
    """A voice that shares its staff, as in a hymnal."""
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
    """The tune of a file as a one-voice piece. `part` is a staff's number or name, or a voice."""
    source = Source.of(file)
    with source.naming_errors():
        score = _open(source, tune)
        staff = named_staff(score, part) if part else tune_staff(score)
        voice = (part or "").lower()
        in_hymnal = voice in VOICES and len(score.staves) == 2
        if staff and (not in_hymnal or staff.name.lower() == voice):
            layout = lay_out(score, [staff])
            tones = layout.staves[0]
            line = written_line(tones) if score.notated else played_line(tones)
            line = line if score.notated else without_accompaniment(line, tones)
            notes, name = sung_notes(line, tones), f"{label(score, staff)} of {len(score.staves)}"
            if sum(placed.pitch >= 0 and placed.end > placed.start for placed in tones) > len(line):
                name += ", its top line"
        else:
            staff, layout, notes = _choir_voice(score, part or "")
            name = f"the {part}"
        if not notes:
            raise UserError(f"part {name} has no notes; give --part one of {listing(score)}")
        piece, remarks = finish(score, staff, layout, (notes,), overrides, trim=True)
    guessed = bool(piece.pickup) and not score.barred and notes[0].start == 0
    return Reading(piece, name, tuple(remarks), guessed, list_parts(score))


def read_choir(
    file: File,
    tune: str | None = None,
    overrides: Overrides = AS_WRITTEN,
    to_complete: bool = False,
) -> Reading:
    """A four-part score, perhaps partly written.

    In one that is read `to_complete`, no note may be left out and a da capo is written out.
    Otherwise the bars keep the numbers that they have on the page.
    """
    source = Source.of(file)
    with source.naming_errors():
        score = _open(source, tune)
        staves = choir_staves(score)
        layout = lay_out(score, staves, unfold=to_complete)
        voices, spare = divide_choir(score, staves, layout)
        if not any(voices):
            raise UserError(f"its four voices have no notes; its staves are {listing(score)}")
        piece, remarks = finish(score, staves[0], layout, voices, overrides, trim=False)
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
