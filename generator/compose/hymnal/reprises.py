"""Finding the lines that a tune sings again, so that the choir need learn their harmony once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from generator.music.piece import Piece, Voice
from generator.music.syllables import leading_voice

SHORTEST = 7  # notes; a shorter figure may recur by chance
FREE_AT_A_JOIN = 2  # notes that may differ where a repetition begins or ends within a phrase
_SOURCES_TRIED = 8  # the earliest ones, which keeps a tune of one repeated figure quick


def _matches(notes: Voice) -> Iterator[tuple[int, int, int]]:
    """Find, from left to right, the longest earlier match: its first note, the copy's, how many."""
    sounds = [(note.pitch, note.duration) for note in notes]
    starts = defaultdict(list)
    for index in range(len(notes) - SHORTEST + 1):
        starts[tuple(sounds[index : index + SHORTEST])].append(index)

    def length(source: int, copy: int) -> int:
        count, most = 0, min(copy - source, len(notes) - copy)
        while count < most and sounds[source + count] == sounds[copy + count]:
            count += 1
        # A line's last note may be longer or shorter the second time.
        return count + (count < most and notes[source + count].pitch == notes[copy + count].pitch)

    copy = 0
    while copy < len(notes):
        sources = starts.get(tuple(sounds[copy : copy + SHORTEST]), [])[:_SOURCES_TRIED]
        count, negated = max(((length(s, copy), -s) for s in sources if s < copy), default=(0, 0))
        if count >= SHORTEST:
            yield -negated, copy, count
        copy += count if count >= SHORTEST else 1


def find_reprises(piece: Piece, ticks: np.ndarray) -> np.ndarray:
    """Give for each of the rising `ticks` the index of the earlier one that it repeats, or -1."""
    notes, times = leading_voice(piece), ticks.tolist()
    index_of = {tick: index for index, tick in enumerate(times)}
    phrase_ends = {close.end for close in piece.phrase_ends}
    reprise = np.full(len(times), -1)
    for source, copy, count in _matches(notes):
        begins_phrase = notes[copy - 1].end in phrase_ends
        ends_phrase = notes[copy + count - 1].end in phrase_ends
        first = 0 if begins_phrase else FREE_AT_A_JOIN
        for offset in range(first, count if ends_phrase else count - FREE_AT_A_JOIN):
            earlier, later = notes[source + offset], notes[copy + offset]
            end = later.start + min(later.duration, earlier.duration)
            for index in range(bisect_left(times, later.start), bisect_left(times, end)):
                reprise[index] = index_of.get(times[index] - later.start + earlier.start, -1)
    return reprise
