"""Where the lines of a printed score begin: evenly filled, and at phrases where they can be.

The breaks are chosen together by dynamic programming, after Knuth and Plass (1981),
"Breaking paragraphs into lines".
"""

from bisect import bisect_left
from collections.abc import Sequence
from math import inf, log
from typing import NamedTuple

from generator.music.piece import Piece
from generator.render.notation import PrintedBar
from generator.render.underlay import Syllable

# The cost of a break that is not between phrases, and what is added inside a word or a bar.
_INSIDE_PHRASE, _INSIDE_WORD, _INSIDE_BAR = 1.0, 0.5, 0.5
# A line costs nothing when stretched by `_BEST_STRETCH`, and as much as a bad break at about 1.8.
_BEST_STRETCH, _STRETCH_WEIGHT = 1.22, 6.0
# In the SVG's units: the room for a clef, for each sharp or flat, and for a time signature.
_CLEF, _ACCIDENTAL, _TIME_SIGNATURE = 1000, 200, 500


class Segment(NamedTuple):
    """Music between two possible breaks. Widths are the least that it needs, in SVG units.

    `indent` is the room for clef and key if a line starts with it, `warning` that for a new key
    or metre at the end of the line before, and `penalty` the cost of such a break.
    """

    start: int
    width: int
    indent: int
    warning: int
    penalty: float


def phrase_starts(piece: Piece) -> set[int]:
    """Find where a line can start a phrase: at a bar line in the rest before it, or its pickup."""
    tune = next((voice for voice in piece.voices if voice), ())
    starts = set()
    for close in piece.phrase_ends:
        index = bisect_left(tune, close.end, key=lambda note: note.start)
        if index < len(tune):
            bar = piece.bars[piece.bar_index(tune[index].start)]
            starts.add(bar.start if bar.start >= close.end else tune[index].start)
    return starts


def segments(
    piece: Piece, bars: Sequence[PrintedBar], widths: Sequence[int], syllables: Sequence[Syllable]
) -> list[Segment]:
    """Describe `bars`, which are already split wherever a line may break."""
    natural = phrase_starts(piece) | {t for r in piece.repeats for t in (r.start, r.end)}
    words = [s for s in syllables if s[:2] == syllables[0][:2]]  # of one voice and verse
    found = [Segment(0, widths[0], 0, 0, 0.0)]
    for before, printed, width in zip(bars, bars[1:], widths[1:], strict=False):
        bar, last = printed.bar, before.bar
        index = bisect_left(words, bar.start, key=lambda syllable: syllable.tick)
        penalty = _INSIDE_WORD * (0 < index < len(words) and not words[index - 1].ends_word)
        if bar.start not in natural:
            penalty += _INSIDE_PHRASE + _INSIDE_BAR * before.runs_on
        warning = _TIME_SIGNATURE * (bar.metre != last.metre)
        if bar.signature != last.signature:
            warning += _ACCIDENTAL * (abs(bar.signature) + abs(last.signature))
        indent = _CLEF + _ACCIDENTAL * abs(bar.signature)
        found.append(Segment(bar.start, width, indent, warning, penalty))
    return found


def break_lines(music: Sequence[Segment], line_width: float) -> tuple[float, list[int]]:
    """Return the least cost, and the tick at which each line then starts.

    Only a single segment may be wider than its line.
    """
    costs, firsts = [0.0], [0]
    for end in range(1, len(music) + 1):
        best, width = (inf, 0), music[end].warning if end < len(music) else 0
        for first in range(end - 1, -1, -1):
            width += music[first].width
            stretch = line_width / (width + music[first].indent)
            if stretch < 1 and first < end - 1:
                break
            uneven = _STRETCH_WEIGHT * log(stretch / _BEST_STRETCH) ** 2
            best = min(best, (costs[first] + music[first].penalty + uneven, first))
        costs.append(best[0])
        firsts.append(best[1])
    starts, end = [], len(music)
    while end:
        end = firsts[end]
        starts.append(music[end].start)
    return costs[-1], starts[::-1]
