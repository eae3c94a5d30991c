"""Text underlay: giving the made voices a note for each syllable, and the words to sing on it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from generator.music.piece import Lyric, Note, Piece, Voice
from generator.music.syllables import leading_voice, syllable_starts
from generator.music.task import Task


def _split(note: Note, syllables: Sequence[int]) -> Iterator[Note]:
    inside = syllables[bisect_right(syllables, note.start) : bisect_left(syllables, note.end)]
    for start, end in pairwise([note.start, *inside, note.end]):
        yield replace(note, start=start, duration=end - start)


def _by_syllable(notes: Iterable[Note], syllables: Sequence[int]) -> list[Note]:
    """Begin a note with each syllable; within one, tie repeated pitches and slur the rest."""
    begins: set[int] = set(syllables)
    sung: list[Note] = []
    for note in (part for whole in notes for part in _split(whole, syllables)):
        goes_on = bool(sung) and sung[-1].end == note.start and note.start not in begins
        if goes_on and sung[-1].pitch == note.pitch:
            sung[-1] = replace(sung[-1], duration=note.end - sung[-1].start)
            continue
        if goes_on:
            sung[-1] = replace(sung[-1], slurred=True)
        sung.append(note)
    return sung


def _with_words(notes: list[Note], model: Voice) -> Iterator[Note]:
    words = sorted((note.start + lyric.offset, lyric) for note in model for lyric in note.lyrics)
    ticks, breaths = [tick for tick, _ in words], {note.end for note in model if note.breath}
    for note in notes:
        within = words[bisect_left(ticks, note.start) : bisect_left(ticks, note.end)]
        lyrics: list[Lyric] = [lyric._replace(offset=tick - note.start) for tick, lyric in within]
        lyrics.sort(key=lambda lyric: (lyric.offset, lyric.verse))
        yield replace(note, lyrics=tuple(lyrics), breath=note.end in breaths)


def copy_words(given: Piece, piece: Piece) -> Piece:
    """Put the tune's words under the notes that `piece` has in the voices that `given` lacks."""
    tune, pairs = leading_voice(given), zip(given.voices, piece.voices, strict=True)
    return replace(
        piece, voices=tuple(own or tuple(_with_words(list(made), tune)) for own, made in pairs)
    )


def underlay(task: Task, piece: Piece, original: Piece | None = None) -> Piece:
    """Fit the made notes of `piece` to the tune's syllables and words.

    Where they replace notes of an `original`, each voice keeps its own words, or its lack of any.
    """
    if not task.is_syllabic:
        return piece
    voices = []
    for number, (notes, given) in enumerate(zip(piece.voices, task.given.voices, strict=True)):
        own = original.voices[number] if original else ()
        has_own_words = any(note.lyrics for note in own)
        source = replace(piece, voices=(own,)) if has_own_words else task.given
        kept = set(given)
        made = _by_syllable((note for note in notes if note not in kept), syllable_starts(source))
        if has_own_words or not own:
            made = list(_with_words(made, leading_voice(source)))
        voices.append(tuple(sorted([*given, *made], key=lambda note: note.start)))
    return replace(piece, voices=tuple(voices))
