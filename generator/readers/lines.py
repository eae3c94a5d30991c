"""One singable line out of chords and several voices."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from statistics import fmean, median

from generator.music.metre import QUARTER
from generator.music.piece import Note, Piece, Voice
from generator.readers.layout import Placed

TOP, BOTTOM = 1, -1
MOST_GRACES = 16
LONGEST_PAUSE = 4 * QUARTER  # in a tune; a voice that is silent for longer is missing


def _outermost(tones: list[Placed], side: int) -> list[Placed]:
    """Take the top or bottom note at each onset. A chord's words and signs go with it."""
    line = []
    for _, together in groupby(sorted(tones, key=lambda p: p.start), lambda p: p.start):
        chord = list(together)
        best = max(chord, key=lambda p: (p.pitch >= 0, side * p.pitch))
        for other in chord:
            best.tone.lyrics = best.tone.lyrics or other.tone.lyrics
        line.append(best)
    return line


def _without_overlaps(line: list[Placed]) -> list[Placed]:
    notes = [placed for placed in line if placed.pitch >= 0]
    cut = [a if a.end <= b.start else a._replace(end=b.start) for a, b in pairwise(notes)]
    return cut + notes[-1:]


def _height(tones: list[Placed]) -> float:
    return fmean([placed.pitch for placed in tones if placed.pitch >= 0] or [0])


def _layer_order(tones: list[Placed], side: int) -> list[str]:
    """Order the layers from the outer one inward, with those that seldom sing last."""
    layers = defaultdict(list)
    for placed in tones:
        if placed.pitch >= 0:
            layers[placed.tone.layer].append(placed)
    sung = {name: len({placed.bar for placed in layer}) for name, layer in layers.items()}
    enough = max(sung.values(), default=0) / 2
    return sorted(layers, key=lambda name: (sung[name] < enough, -side * _height(layers[name])))


def written_line(tones: list[Placed], side: int = TOP) -> list[Placed]:
    """Follow the outer voice of notated music, through its rests and under a crossing voice.

    Where stems point both ways they say which voice is which. Other voices fill only the
    stretches in which the outer one has neither a note nor a printed rest.
    """
    tones = [placed for placed in tones if placed.end > placed.start]
    if all(a.end <= b.start for a, b in pairwise(tones)):
        return [placed for placed in tones if placed.pitch >= 0]
    rank = {name: place for place, name in enumerate(_layer_order(tones, side))}
    line: list[Placed] = []
    for _, in_bar in groupby(tones, lambda placed: placed.bar):
        layers = defaultdict(list)
        for placed in in_bar:
            layers[placed.tone.layer].append(placed)
        order = sorted(layers.keys() & rank.keys(), key=rank.__getitem__)
        stems = {name: {placed.tone.stem for placed in layers[name]} - {0} for name in order}
        if order and stems[order[0]] == {-side}:
            order.sort(key=lambda name: stems[name] != {side})
        taken = bytearray()
        origin = min(placed.start for layer in layers.values() for placed in layer)
        for name in order:
            free = [
                placed
                for placed in _outermost(layers[name], side)
                if 1 not in taken[placed.start - origin : placed.end - origin]
            ]
            for start, end, *_ in free:
                taken = taken.ljust(end - origin, b"\0")
                taken[start - origin : end - origin] = b"\1" * (end - start)
            line += free
    return _without_overlaps(sorted(line, key=lambda placed: placed.start))


def played_line(tones: list[Placed], side: int = TOP) -> list[Placed]:
    """Follow the outer voice of played music, without what moves inside a held note."""
    tones = [placed for placed in tones if placed.end > placed.start and placed.pitch >= 0]
    outer = _outermost(tones, side)
    inside = sum(b.end <= a.end for a, b in pairwise(outer))
    if len(tones) - len(outer) + inside <= len(tones) // 25:
        return _without_overlaps(outer)  # one line, perhaps played so smoothly that it overlaps
    line: list[Placed] = []
    for placed in outer:
        if not line or placed.start >= line[-1].end or side * (placed.pitch - line[-1].pitch) >= 0:
            line.append(placed)
    return _without_overlaps(line)


def without_accompaniment(line: list[Placed], tones: list[Placed]) -> list[Placed]:
    """Drop what a played accompaniment sounds, down in its own register, while the tune rests."""
    in_line = {id(placed.tone) for placed in line}
    under = {
        p.start: p.pitch for p in sorted(tones, key=lambda p: p.pitch) if id(p.tone) not in in_line
    }
    kept = []
    for index, placed in enumerate(line):
        near = [p for p in line[max(index - 8, 0) : index + 9] if p.start in under]
        if len(near) >= 4:
            tune, chords = median(p.pitch for p in near), median(under[p.start] for p in near)
            if placed.pitch < tune - 11 and placed.pitch <= chords + 2:
                continue
        kept.append(placed)
    return kept


def _graces(line: list[Placed], staff: list[Placed]) -> dict[int, list[Note]]:
    """Gather the staff's grace notes, by the start of the line's note that they lead into."""
    graces = defaultdict(list)
    for grace in (placed for placed in staff if placed.end == placed.start and placed.pitch >= 0):
        index = bisect_left(line, grace.start, key=lambda placed: placed.start)
        if index < len(line) and line[index].tone.layer == grace.tone.layer:
            start, value = line[index].start, round(grace.tone.duration * QUARTER)
            value = min(max(value, 3), 2 * QUARTER)
            graces[start].append(Note(start, value, grace.pitch, grace.tone.spelling))
    return graces


def sung_notes(line: list[Placed], staff: list[Placed]) -> Voice:
    """Make the line's notes, with ties joined and the staff's grace notes before them."""
    graces = _graces(line, staff)
    notes: list[Note] = []
    tied = False
    for placed in line:
        start, end, _, pitch, tone = placed
        lyrics = tuple(lyric for lyric in tone.lyrics if lyric.offset < end - start)
        slurred = tone.slurred and placed is not line[-1]
        if tied and (notes[-1].end, notes[-1].pitch) == (start, pitch) and start not in graces:
            held = notes.pop()
            later = (lyric._replace(offset=start - held.start) for lyric in lyrics)
            start, lyrics, leading = held.start, (*held.lyrics, *later), held.graces
            spelling = held.spelling
        else:
            leading = tuple(graces[start][-MOST_GRACES:]) if start in graces else ()
            spelling = tone.spelling
        notes.append(
            Note(start, end - start, pitch, spelling, lyrics, leading, slurred, tone.breath)
        )
        tied = tone.tied
    return tuple(notes)


def with_unisons(
    line: list[Placed], partner: list[Placed], rests: list[Placed], bars: Container[int]
) -> list[Placed]:
    """Double the voice that shares the staff, in these `bars`, where the line shows nothing.

    Hymnals print one head for a unison, and a file then gives one voice a gap or a hidden rest.
    """
    written = sorted(
        (placed.start, placed.end) for placed in (*line, *rests) if placed.end > placed.start
    )
    starts = [start for start, _ in written]
    reached = list(accumulate((end for _, end in written), max, initial=0))
    doubled = []
    for placed in partner:
        index = bisect_right(starts, placed.start)
        if placed.bar in bars and reached[index] <= placed.start:
            end = min([placed.end, *starts[index : index + 1]])
            tone = replace(placed.tone, lyrics=[], slurred=False)
            doubled.append(placed._replace(end=end, tone=tone))
    return sorted(line + doubled, key=lambda placed: placed.start) if doubled else line


def printed_rests(staff: list[Placed]) -> list[Placed]:
    return [placed for placed in staff if placed.pitch < 0]


def starting_in(voice: Voice, start: int, end: int) -> Voice:
    first, last = (bisect_left(voice, tick, key=lambda note: note.start) for tick in (start, end))
    return voice[first:last]


def lead(piece: Piece) -> Voice:
    """Follow the highest voice that has notes. In a sketch, lower ones fill its gaps."""
    line: list[Note] = []
    for voice in piece.voices:
        sung = (tick for note in line for tick in (note.start, note.end))
        edges = [-2 * LONGEST_PAUSE, *sung, piece.length + 2 * LONGEST_PAUSE]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if end - start > LONGEST_PAUSE:
                line += [note for note in starting_in(voice, start, end) if note.end <= end]
        line.sort(key=lambda note: note.start)
    return tuple(line)
