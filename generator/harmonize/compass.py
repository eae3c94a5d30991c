"""Bringing a tune within a voice's range."""

from generator.errors import UserError
from generator.music.motion import CHOIR_RANGES
from generator.music.piece import CHOIRS, VOICES, Piece, Voice
from generator.readers.finishing import PIANO
from generator.wording import counted

OFF_THE_KEYBOARD = "transposed so, it would leave a piano's 88 keys; leave out --transpose"
Compass = tuple[int, int]  # a voice's lowest and highest pitch


def _strain(notes: Voice, compass: Compass, shift: int) -> int:
    """Count the ticks spent out of range, each weighted by its semitones beyond it."""
    low, high = compass
    return sum(n.duration * max(low - n.pitch - shift, n.pitch + shift - high, 0) for n in notes)


def _off_centre(notes: Voice, compass: Compass, shift: int) -> float:
    return abs(sum(note.pitch for note in notes) / len(notes) + shift - sum(compass) / 2)


def _advice(notes: Voice, compass: Compass, transposed: int) -> str:
    fitting = [shift for shift in range(-11, 12) if not _strain(notes, compass, shift)]
    if fitting:
        return f"--transpose {transposed + min(fitting, key=abs)} would bring it all within reach"
    return "its compass is wider than the voice's"


def within_range(tune: Piece, voice: int, transposed: int = 0) -> tuple[Piece, list[str]]:
    """Move the tune by whichever octaves strain the voice least, and return remarks on that."""
    notes, name, remarks = tune.voices[0], tune.voice_names[voice], []
    ranges = CHOIR_RANGES[tune.choir]
    compass = ranges[voice]
    lowest, highest = (pick(note.pitch for note in notes) for pick in (min, max))
    shifts = [by for by in range(-84, 85, 12) if lowest + by in PIANO and highest + by in PIANO]
    if not shifts:
        raise UserError(OFF_THE_KEYBOARD)
    shift = min(
        shifts,
        key=lambda by: (_strain(notes, compass, by), by != 0, _off_centre(notes, compass, by)),
    )
    if shift:
        octaves = "an octave" if abs(shift) == 12 else f"{abs(shift) // 12} octaves"
        remark = f"moved the tune {'up' if shift > 0 else 'down'} {octaves} for the {name}'s range"
        fitting = [VOICES[v] for v in CHOIRS[tune.choir] if not _strain(notes, ranges[v], 0)]
        remarks.append(remark + (f" (--voice {fitting[-1]} leaves it in place)" if fitting else ""))
        tune = tune.transposed(shift)
    low, high = compass
    if outside := [note for note in tune.voices[0] if not low <= note.pitch <= high]:
        first = f"{outside[0].name} in bar {tune.place(outside[0].start)[0]}"
        remarks.append(
            f"{counted(len(outside), 'note')} outside the {name}'s range, starting with {first}; "
            + _advice(tune.voices[0], compass, transposed)
        )
    return tune, remarks
