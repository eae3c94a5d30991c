"""One of the chorale files that ship with music21, as a piece."""

import re
from dataclasses import replace
from pathlib import Path

from generator.music.piece import SOPRANO, VOICES, Note, PhraseEnd, Piece, Voice
from generator.music.tonality import find_key
from generator.readers.formats.files import read_score
from generator.readers.layout import Placed, lay_out, with_upbeats
from generator.readers.lines import sung_notes, written_line
from generator.readers.score import Score, Staff


class NotAChorale(Exception):
    """The file is not a four-part chorale; the message says why."""


def _sung_staves(score: Score) -> list[Staff]:
    if len(score.staves) == len(VOICES):
        return score.staves
    # A voice's name may go on to list the instruments that double it.
    names = [re.split(r"\W", staff.name.lower())[0] for staff in score.staves]
    if all(names.count(voice) == 1 for voice in VOICES):
        return [score.staves[names.index(voice)] for voice in VOICES]
    raise NotAChorale(f"its {len(names)} staves are not one soprano, alto, tenor and bass")


def _plain_voice(staff: list[Placed]) -> Voice:
    """Keep the notes alone: the models learn no words, grace notes or marks."""
    notes = sung_notes(written_line(staff), staff)
    return tuple(Note(note.start, note.duration, note.pitch, note.spelling) for note in notes)


def read_chorale(path: Path) -> Piece:
    staves = _sung_staves(read_score(path.read_bytes()))
    layout = lay_out(Score(staves), staves, unfold=False)
    voices = tuple(map(_plain_voice, layout.staves))
    fermatas = [placed.start for placed in layout.staves[SOPRANO] if placed.tone.fermata]
    closes = tuple(
        PhraseEnd(note.start, note.end)
        for note in voices[SOPRANO]
        if note is voices[SOPRANO][-1] or any(note.start <= at < note.end for at in fermatas)
    )
    # The shipped weights were trained on bars in which a double bar announces no upbeat.
    key, bars = find_key(voices), with_upbeats(layout.bars, closes=set())
    # A modal signature is one sharp or flat from the key's. Any further off is a slip in the file.
    if abs(bars[0].signature - key.signature) > 1:
        bars = tuple(replace(bar, signature=key.signature) for bar in bars)
    return Piece(voices, key, bars, closes, layout.repeats, f"BWV {path.stem.removeprefix('bwv')}")
