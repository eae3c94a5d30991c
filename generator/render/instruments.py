"""Instruments by name, as General MIDI programs."""

import re

from generator.errors import UserError
from generator.music.piece import Piece

PIANO, CELLO = 0, 42
SHORT_NAMES = {
    "piano": PIANO, "harpsichord": 6, "organ": 19, "harmonium": 20, "harp": 46,
    "cello": CELLO, "strings": 48, "choir": 52, "brass": 61,
}  # fmt: skip


def usual_program(piece: Piece, for_chorales: int = PIANO) -> int:
    """Choose a piece's program. A melody is always for the cello."""
    return CELLO if len(piece.voices) == 1 else for_chorales


def program_of(instrument: str | int) -> int:
    """Return the program, from 0, of a number, a short name or a General MIDI name."""
    name = re.sub(r"[\s_-]+", " ", str(instrument).strip().lower())
    if re.fullmatch(r"[0-9]{1,3}", name) and int(name) < 128:
        return int(name)
    if name in SHORT_NAMES:
        return SHORT_NAMES[name]
    from pretty_midi import instrument_name_to_program  # slow to import, and seldom needed

    try:
        return instrument_name_to_program(name)
    except ValueError:
        raise UserError(
            f"there is no instrument {instrument!r}; give one of {', '.join(SHORT_NAMES)}, "
            "a General MIDI name such as 'Reed Organ', or a program number from 0 to 127"
        ) from None
