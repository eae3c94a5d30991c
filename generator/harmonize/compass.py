"""Bringing a tune within a voice's range."""

from generator.music.motion import RANGES
from generator.music.piece import VOICES, Piece, Voice
from generator.wording import counted


def _strain(notes: Voice, voice: int, shift: int) -> int:
    """Ticks spent out of range, each weighted by how far out."""
    low, high = RANGES[voice]
    return sum(n.duration * max(low - n.pitch - shift, n.pitch + shift - high, 0) for n in notes)


def _off_centre(notes: Voice, voice: int, shift: int) -> float:
    return abs(sum(note.pitch for note in notes) / len(notes) + shift - sum(RANGES[voice]) / 2)


def _advice(notes: Voice, voice: int, transposed: int) -> str:
    fitting = [shift for shift in range(-11, 12) if not _strain(notes, voice, shift)]
    if fitting:
        return f"--transpose {transposed + min(fitting, key=abs)} would bring it all within reach"
    return "its compass is wider than the voice's"


def within_range(tune: Piece, voice: int, transposed: int = 0) -> tuple[Piece, list[str]]:
    """The tune moved by whichever octaves strain the voice least, and remarks on that."""
    notes, name, remarks = tune.voices[0], VOICES[voice], []
    shift = min(
        range(-60, 61, 12),
        key=lambda by: (_strain(notes, voice, by), by != 0, _off_centre(notes, voice, by)),
    )
    if shift:
        octaves = "an octave" if abs(shift) == 12 else f"{abs(shift) // 12} octaves"
        remark = f"moved the tune {'up' if shift > 0 else 'down'} {octaves} for the {name}'s range"
        fitting = [other for v, other in enumerate(VOICES) if not _strain(notes, v, 0)]
        remarks.append(remark + (f" (--voice {fitting[-1]} leaves it in place)" if fitting else ""))
        tune = tune.transposed(shift)
    low, high = RANGES[voice]
    if outside := [note for note in tune.voices[0] if not low <= note.pitch <= high]:
        first = f"{outside[0].name} in bar {tune.place(outside[0].start)[0]}"
        remarks.append(
            f"{counted(len(outside), 'note')} outside the {name}'s range, starting with {first}; "
            + _advice(tune.voices[0], voice, transposed)
        )
    return tune, remarks
