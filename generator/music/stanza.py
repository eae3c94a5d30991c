"""The syllables of a tune without words, and the metre of the stanza that fits it."""

from generator.music.metre import QUARTER
from generator.music.piece import SOPRANO, Note, Piece


def sung_syllables(piece: Piece) -> list[list[list[Note]]]:
    """Group the tune's notes into syllables, and those into the phrases' lines.

    Slurs decide where the tune has any. Otherwise it is read as a chorale: a syllable begins with
    each note on a beat, and with the short note that completes a dotted one.
    """
    tune, beat = piece.voices[SOPRANO], piece.metre.beat if piece.metre else QUARTER
    has_slurs = any(note.slurred for note in tune)

    def goes_on(before: Note, note: Note) -> bool:
        if has_slurs:
            return before.slurred
        after_dotted = before.duration > beat and piece.place(before.start)[1].is_integer()
        return not (piece.place(note.start)[1].is_integer() or after_dotted)

    lines = []
    for start, end in piece.phrases:
        line: list[list[Note]] = []
        for note in (note for note in tune if start <= note.start < end):
            if line and goes_on(line[-1][-1], note):
                line[-1].append(note)
            else:
                line.append([note])
        lines.append(line)
    return lines


def stanza_metre(piece: Piece) -> str:
    """Name the syllables of each line as they are sung, repeats included, such as "8.7.8.7"."""
    lines = [line for line in sung_syllables(piece) if line]
    return ".".join(
        str(len(line))
        for start, end in piece.playing_order()
        for line in lines
        if start <= line[-1][-1].start < end
    )
