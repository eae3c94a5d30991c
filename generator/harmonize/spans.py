"""Where the voices to be written sing, and where they rest with the given ones."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from generator.music.metre import QUARTER
from generator.music.piece import CHOIRS, Note, Piece, Span


def _gaps(spans: Iterable[tuple[int, int]], length: int) -> Iterator[Span]:
    """Yield what is left of 0 to `length` without the spans."""
    reached = 0
    for start, end in [*sorted(spans), (length, length)]:
        if start > reached:
            yield Span(reached, start)
        reached = max(reached, end)


def joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Merge the spans that touch or overlap."""
    spans = list(spans)
    length = max((span.end for span in spans), default=0)
    return tuple(_gaps(_gaps(spans, length), length))


def reopened(
    piece: Piece, is_redone: Callable[[int, Note], bool]
) -> tuple[Piece, tuple[tuple[Span, ...], ...]]:
    """Take out the notes that `is_redone` picks by voice and note; give the spans they leave."""
    voices, spans = [], []
    for voice, notes in enumerate(piece.voices):
        redone = {note for note in notes if is_redone(voice, note)}
        voices.append(tuple(note for note in notes if note not in redone))
        spans.append(joined(Span(note.start, note.end) for note in redone))
    return replace(piece, voices=tuple(voices)), tuple(spans)


def _silences(piece: Piece) -> Iterator[Span]:
    """Yield the stretches in which no given voice sounds."""
    return _gaps(((n.start, n.end) for voice in piece.voices for n in voice), piece.length)


def _beat_and_bar(piece: Piece, tick: int) -> tuple[int, int]:
    """Find the tick of the beat in which `tick` falls, and the length of a full bar there."""
    bar = piece.bars[piece.bar_index(tick)]
    since = (tick - bar.start + bar.offset) % (bar.beat if bar.beat % QUARTER else QUARTER)
    return max(tick - since, bar.start), bar.metre.length if bar.metre else 4 * QUARTER


def under_tune(piece: Piece, syllabic: bool) -> tuple[Span, ...]:
    """Find where the choir sings under a tune.

    In a `syllabic` setting it rests whenever the tune does, unless a new chord is asked for in a
    short rest. Otherwise it breathes between phrases and in long rests, sings through short
    ones, and comes back on a beat even where the tune comes in after it.
    """
    breaths = {0, *(close.end for close in piece.phrase_ends)}
    changes = [label.tick for label in piece.chord_labels if label.text]
    rests = []
    for start, end in _silences(piece):
        beat, bar = _beat_and_bar(piece, min(end, piece.length - 1))
        is_break = start in breaths or end - start >= bar
        has_chord = bisect_left(changes, start) < bisect_left(changes, end)
        if end == piece.length or (syllabic and (is_break or not has_chord)):
            rests.append((start, end))
        elif is_break and beat > start:
            rests.append((start, beat))
    return tuple(_gaps(rests, piece.length))


def around_notes(piece: Piece) -> tuple[tuple[Span, ...], ...]:
    """Find all that each voice of a sketch leaves empty, except the rests that all share.

    A shared rest that takes in a whole bar is a gap to be filled.
    """
    rests = []
    for start, end in _silences(piece):
        spanned = piece.bars[piece.bar_index(start) : piece.bar_index(end - 1) + 1]
        if not any(start <= bar.start and bar.end <= end for bar in spanned):
            rests.append((start, end))
    return tuple(
        tuple(_gaps([*rests, *((note.start, note.end) for note in voice)], piece.length))
        if number in CHOIRS[piece.choir]
        else ()
        for number, voice in enumerate(piece.voices)
    )
