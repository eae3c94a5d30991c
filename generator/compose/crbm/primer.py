"""A user's opening, made ready to be continued."""

from dataclasses import replace

from generator.compose.crbm.roles import HIGHEST, LOWEST
from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Piece

MOST_NOTES, MOST_BARS = 1000, 250
MIDDLE = 53


def prepared(primer: Piece, key: Key, metre: Metre | None) -> Piece:
    """The primer's notes as written, in `key` and on the cello, barred anew in one metre."""
    notes = primer.voices[0]
    if not notes:
        raise UserError("the primer has no notes; give a few")
    if key.is_minor != primer.key.is_minor:
        raise UserError(
            f"the primer is in {primer.key} and cannot open a melody in {key}; "
            "leave out --key, or name a key of the same mode"
        )
    up = (key.pitch_class - primer.key.pitch_class) % 12
    low, high = min(note.pitch for note in notes), max(note.pitch for note in notes)
    shifts = [s for s in range(up - 120, 120, 12) if low + s >= LOWEST and high + s <= HIGHEST]
    if not shifts:
        raise UserError(f"in {key} the primer fits the cello in no octave; give a narrower one")
    shift = min(shifts, key=lambda s: abs((low + high) / 2 + s - MIDDLE))

    own = primer.metre or Metre(4, 4)
    metre = metre or own
    first = primer.bars[primer.bar_index(notes[0].start)]
    pickup = -(notes[0].start - first.start + first.offset) % own.length % metre.length
    origin = notes[0].start
    if 2 * pickup > metre.length:  # so long an upbeat would leave no room for the last note
        origin, pickup = origin + pickup - metre.length, 0
    moved = [note.transposed(shift, key.tonic - primer.key.tonic) for note in notes]
    voice = tuple(replace(n, start=n.start - origin, lyrics=()) for n in moved)
    if len(voice) > MOST_NOTES or voice[-1].end > MOST_BARS * metre.length:
        raise UserError(
            f"the primer is over {MOST_NOTES} notes or {MOST_BARS} bars; give only its opening"
        )
    return Piece((voice,), key, regular_bars(metre, max(voice[-1].end, pickup), pickup=pickup))
