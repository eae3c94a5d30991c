"""Where a choir begins a new syllable."""

from bisect import bisect_right

from generator.music.piece import Piece, Voice


def leading_voice(piece: Piece) -> Voice:
    """Find the voice whose words the others follow: the one with most, or else the highest."""
    sung = [voice for voice in piece.voices if voice]
    return max(sung, key=lambda voice: sum(bool(note.lyrics) for note in voice), default=())


def has_words(piece: Piece) -> bool:
    return any(note.lyrics for voice in piece.voices for note in voice)


def syllable_starts(piece: Piece) -> list[int]:
    """List the ticks at which the leading voice begins a syllable in any verse.

    In a phrase that has no words, each note is a syllable unless a slur leads to it.
    """
    notes, ends = leading_voice(piece), [close.end for close in piece.phrase_ends]
    phrases = [bisect_right(ends, note.start) for note in notes]
    worded = {phrase for phrase, note in zip(phrases, notes, strict=True) if note.lyrics}
    starts = []
    for before, note, phrase in zip((None, *notes), notes, phrases, strict=False):
        if before is None or before.end < note.start:
            begins = True
        elif phrase in worded:
            # A repeated note cannot be sung on one syllable, so the words have fallen short.
            begins = any(not lyric.offset for lyric in note.lyrics) or before.pitch == note.pitch
        else:
            begins = not before.slurred or before.pitch == note.pitch
        starts += [note.start] * begins
    return starts
