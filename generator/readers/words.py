"""Words that belong to a tune, though its file attaches them to another voice."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from generator.music.piece import Lyric, Voice
from generator.readers.layout import Placed
from generator.readers.text import MOST_VERSES

Line = dict[int, Lyric]  # one verse of one voice, by tick

FITTING = 0.7  # the share of a line's syllables that must fall on notes of the tune that lack one


def _lines(staves: Iterable[list[Placed]]) -> list[Line]:
    lines: dict[tuple[int, str, int], Line] = defaultdict(dict)
    for number, staff in enumerate(staves):
        for placed in staff:
            for lyric in placed.tone.lyrics if placed.end > placed.start else ():
                lines[number, placed.tone.layer, lyric.verse][placed.start + lyric.offset] = lyric
    return [dict(sorted(line.items())) for line in lines.values()]


def _verse_of(line: Line, sung: dict[int, Line]) -> int:
    """Go by the number that opens a line, since each voice counts its own verses from 1."""
    first = next(iter(line.values()))
    number = re.match(r"[1-9]\d?(?=\.)", first.text)
    is_new = number and int(number[0]) <= MOST_VERSES and not sung[int(number[0])]
    return int(number[0]) if number and is_new and sung[first.verse] else first.verse


def _fitted(line: Line, tune: Voice, starts: list[int]) -> Line:
    """Move a syllable that falls within a note to the next note, if that comes before its turn."""
    fitted, ticks = {}, list(line)
    for tick, following in zip(ticks, [*ticks[1:], tune[-1].end], strict=True):
        index = bisect_right(starts, tick) - 1
        within = index >= 0 and tick < tune[index].end
        if within and tick == starts[index]:
            fitted[tick] = line[tick]
        elif index + 1 < len(starts) and starts[index + 1] < following:
            fitted[starts[index + 1]] = line[tick]
        elif within:
            fitted[tick] = line[tick]
    return fitted


def with_all_words(tune: Voice, staves: Iterable[list[Placed]]) -> tuple[Voice, int | None]:
    """Give the tune the staves' lines of words that fit it, where it has none in that verse.

    Also return the tick of the first line that does not fit and has words of its own.
    """
    starts = [note.start for note in tune]
    onsets = set(starts)
    sung: dict[int, Line] = defaultdict(dict)
    for note in tune:
        for lyric in note.lyrics:
            sung[lyric.verse][note.start + lyric.offset] = lyric
    added: dict[int, list[Lyric]] = defaultdict(list)
    lost = []
    for line in _lines(staves):
        verse = _verse_of(line, sung)
        own = sung[verse]
        if sum(tick in own and own[tick].text == line[tick].text for tick in line) > len(line) / 2:
            continue  # the tune's own words
        if sum(tick in onsets and tick not in own for tick in line) < FITTING * len(line):
            lost.append(next(iter(line)))
            continue
        for tick, lyric in _fitted(line, tune, starts).items():
            if tick not in own:
                index = bisect_right(starts, tick) - 1
                own[tick] = lyric._replace(verse=verse, offset=tick - starts[index])
                added[index].append(own[tick])
    notes = list(tune)
    for index, lyrics in added.items():
        every = sorted((*tune[index].lyrics, *lyrics), key=lambda one: (one.offset, one.verse))
        notes[index] = replace(tune[index], lyrics=tuple(every))
    return tuple(notes), min(lost, default=None)
