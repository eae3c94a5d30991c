"""Where a visitor's music comes from. Each kind becomes a file's bytes, for the usual readers."""

import base64
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece
from generator.music.spelling import spell
from generator.readers.finishing import PIANO
from generator.readers.source import Source
from generator.readers.text import plain_text
from generator.render.musicxml import to_musicxml
from generator.studio.validation import checked_piece, is_among, require

MOST_ENTERED = 5000


class Origin(NamedTuple):
    """A "file" has its bytes as base64, "abc" its text, and a "piece" its JSON.

    Entered "notes" have a `title`, `key`, `metre` and `pickup`, and rows of a pitch (None for a
    rest), a length in ticks and whether it has a fermata.
    """

    kind: str
    name: str
    content: Any


def entered_piece(entry: dict[str, Any]) -> Piece | None:
    """Bar and spell the notes that were entered on a keyboard; give None while there are none."""
    rows, key, metre = entry["notes"], Key.parse(entry["key"]), Metre.parse(entry["metre"])
    if len(rows) > MOST_ENTERED:
        raise UserError(f"a tune may have {MOST_ENTERED:,} entered notes at most; open a file")
    require(is_among(entry["pickup"], range(4 * QUARTER)))
    for pitch, length, _ in rows:
        require(pitch is None or is_among(pitch, PIANO), is_among(length, range(1, 8 * QUARTER)))
    starts = [0, *accumulate(length for _, length, _ in rows)]
    sung = [(start, *row) for start, row in zip(starts, rows, strict=False) if row[0] is not None]
    if not sung:
        return None
    spellings = spell(np.array([pitch for _, pitch, _, _ in sung]), key).tolist()
    notes = tuple(
        Note(start, length, pitch, spelling)
        for (start, pitch, length, _), spelling in zip(sung, spellings, strict=True)
    )
    ends = tuple(
        PhraseEnd(note.start, note.end, bool(held))
        for note, (*_, held) in zip(notes, sung, strict=True)
        if held or note is notes[-1]
    )
    bars = regular_bars(metre, starts[-1], key.signature, entry["pickup"] % metre.length)
    return Piece((notes,), key, bars, ends, title=plain_text(entry["title"]))


def source_of(origin: Origin) -> Source | None:
    """Give the file that stands for an origin, or None if no note has been entered yet."""
    match origin.kind:
        case "file":
            return Source(origin.name, base64.b64decode(origin.content))
        case "abc":
            return Source(origin.name, origin.content.encode(errors="replace"))
        case "notes":
            piece = entered_piece(origin.content)
        case "piece":
            piece = checked_piece(origin.content)
        case _:
            raise ValueError("an unknown kind of origin")
    return Source(origin.name, to_musicxml(piece).encode()) if piece else None
