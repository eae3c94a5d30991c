"""A piece as plain JSON values, and back. Archives store this form, so changes need a migration."""

from functools import lru_cache
from typing import Any

from generator.music.key import Key
from generator.music.metre import Bar, Metre
from generator.music.piece import (
    ChordLabel,
    Credit,
    Dynamic,
    Lyric,
    Note,
    PhraseEnd,
    Piece,
    Repeat,
    StaffText,
    Verse,
)

# An archive repeats the same few notes and bars endlessly, so equal ones are made once.
_plain_note = lru_cache(1 << 17, typed=True)(Note)
_bar = lru_cache(1 << 12, typed=True)(Bar)
_metre = lru_cache(typed=True)(Metre)


def _note_to_json(note: Note) -> list[Any]:
    row: list[Any] = [note.start, note.duration, note.pitch, note.spelling]
    if note.lyrics or note.graces or note.slurred or note.breath:
        lyrics = [list(lyric if lyric.offset else lyric[:3]) for lyric in note.lyrics]
        row += [lyrics, list(map(_note_to_json, note.graces))]
    if note.slurred or note.breath:
        row += [note.slurred, note.breath]
    return row


def _note_from_json(row: list[Any]) -> Note:
    if len(row) == 4:
        return _plain_note(*row)
    start, duration, pitch, spelling, lyrics, graces, *marks = row
    words = tuple(Lyric(*lyric) for lyric in lyrics)
    return Note(
        start, duration, pitch, spelling, words, tuple(map(_note_from_json, graces)), *marks
    )


def piece_to_json(piece: Piece) -> dict[str, Any]:
    """Write a piece as JSON values. What most pieces lack is left out where it is empty."""
    optional = {
        "credits": list(map(list, piece.credits)),
        "verses": [[label, list(lines)] for label, lines in piece.verses],
        "dynamics": list(map(list, piece.dynamics)),
        "chord_labels": list(map(list, piece.chord_labels)),
        "choir": piece.choir if piece.choir != "satb" else None,
        "staff_texts": list(map(list, piece.staff_texts)),
        "double_bars": list(piece.double_bars),
    }
    return {
        "title": piece.title,
        "key": [piece.key.tonic, piece.key.mode],
        "tempo": piece.tempo,
        "bars": [
            [
                bar.start,
                bar.length,
                bar.metre and [bar.metre.count, bar.metre.unit],
                bar.signature,
                bar.offset,
            ]
            for bar in piece.bars
        ],
        "phrase_ends": list(map(list, piece.phrase_ends)),
        "repeats": list(map(list, piece.repeats)),
        "voices": [list(map(_note_to_json, voice)) for voice in piece.voices],
        **{name: value for name, value in optional.items() if value},
    }


def piece_from_json(data: dict[str, Any]) -> Piece:
    return Piece(
        voices=tuple(tuple(map(_note_from_json, voice)) for voice in data["voices"]),
        key=Key(*data["key"]),
        bars=tuple(
            _bar(start, length, metre and _metre(*metre), signature, offset)
            for start, length, metre, signature, offset in data["bars"]
        ),
        phrase_ends=tuple(PhraseEnd(*row) for row in data["phrase_ends"]),
        repeats=tuple(Repeat(*row) for row in data["repeats"]),
        title=data["title"],
        tempo=data["tempo"],
        credits=tuple(Credit(*row) for row in data.get("credits", ())),
        verses=tuple(Verse(label, tuple(lines)) for label, lines in data.get("verses", ())),
        dynamics=tuple(Dynamic(*row) for row in data.get("dynamics", ())),
        chord_labels=tuple(ChordLabel(*row) for row in data.get("chord_labels", ())),
        choir=data.get("choir", "satb"),
        staff_texts=tuple(StaffText(*row) for row in data.get("staff_texts", ())),
        double_bars=tuple(data.get("double_bars", ())),
    )
