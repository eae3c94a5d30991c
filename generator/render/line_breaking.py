"""Where the lines of a printed score begin: evenly filled, and at phrases where they can be.

The breaks are chosen together by dynamic programming, after Knuth and Plass (1981),
"Breaking paragraphs into lines".
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import inf, log
from typing import NamedTuple

from generator.music.piece import Piece
from generator.render.notation import PrintedBar
from generator.render.underlay import Syllable

# The cost of a break that is not between phrases, and what is added inside a word or a bar.
_INSIDE_PHRASE, _INSIDE_WORD, _INSIDE_BAR = 1.3, 0.5, 0.5
# The cost where a phrase ends but the poem goes on, and the other way round.
_ONLY_MUSIC, _ONLY_TEXT = 0.8, 0.3
_FAINT_TEXT_BREAK, _CLEAR_TEXT_BREAK = 0.3, 0.6
_NEW_SECTION = -1.5  # a gain: a refrain, or the verses after one, should begin a line
_SECTION_SYLLABLES = 6  # on each side of a break, by which a refrain is told from the verses
# A line costs nothing when stretched by `_BEST_STRETCH`, and as much as a bad break at about 2.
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


def _text_breaks(syllables: Sequence[Syllable]) -> dict[int, float]:
    """Rate each syllable's tick as the start of a line of the poem, from 0 to 1.

    A capital and a punctuation mark before it count half each, averaged over the verses.
    Inside a word the rating is -1.
    """
    ratings, last = defaultdict(list), dict[int, Syllable]()
    for syllable in (s for s in syllables if s.voice == syllables[0].voice):
        if before := last.get(syllable.verse):
            capital = syllable.text.lstrip("\"'“‘(")[:1].isupper()
            stop = unicodedata.category(before.text[-1]) in ("Po", "Pf", "Pd")
            ratings[syllable.tick].append((capital + stop) / 2 if before.ends_word else -1)
        last[syllable.verse] = syllable
    return {tick: sum(rated) / len(rated) for tick, rated in ratings.items()}


def _refrain_edges(syllables: Sequence[Syllable]) -> set[int]:
    """Find the ticks at which several verses give way to one line of words, or one to several."""
    verses = Counter(s.tick for s in syllables if s.voice == syllables[0].voice)
    ticks = sorted(verses)
    alone = [verses[tick] == 1 for tick in ticks]
    edge = [True] * _SECTION_SYLLABLES + [False] * _SECTION_SYLLABLES
    return {
        tick
        for index, tick in enumerate(ticks[_SECTION_SYLLABLES:], _SECTION_SYLLABLES)
        if alone[index - _SECTION_SYLLABLES : index + _SECTION_SYLLABLES] in (edge, edge[::-1])
    }


def natural_breaks(piece: Piece, syllables: Sequence[Syllable]) -> dict[int, float]:
    """Find where a phrase or a line of the poem starts; return the cost of a break by tick.

    The break lies at a bar line in the rest before the phrase, or else at its first note.
    """
    tune = next((voice for voice in piece.voices if voice), ())
    phrase_ends, ratings = [close.end for close in piece.phrase_ends], _text_breaks(syllables)
    refrain_edges, costs = _refrain_edges(syllables), dict.fromkeys(piece.double_bars, 0.0)
    for before, note in pairwise(tune):
        rating = ratings.get(note.start)
        after_phrase = bisect_left(phrase_ends, before.end) < bisect_right(phrase_ends, note.start)
        if after_phrase or note.start in refrain_edges or (rating or 0) >= _CLEAR_TEXT_BREAK:
            bar = piece.bars[piece.bar_index(note.start)]
            doubt = _ONLY_MUSIC * (rating is not None and rating < _FAINT_TEXT_BREAK)
            cost = doubt if after_phrase else _ONLY_TEXT
            cost = _NEW_SECTION if note.start in refrain_edges else cost
            costs[bar.start if bar.start >= before.end else note.start] = cost
    return costs


def segments(
    piece: Piece, bars: Sequence[PrintedBar], widths: Sequence[int], syllables: Sequence[Syllable]
) -> list[Segment]:
    """Describe `bars`, which are already split wherever a line may break."""
    repeats = {tick: 0.0 for repeat in piece.repeats for tick in (repeat.start, repeat.end)}
    natural, ratings = natural_breaks(piece, syllables) | repeats, _text_breaks(syllables)
    found = [Segment(0, widths[0], 0, 0, 0.0)]
    for before, printed, width in zip(bars, bars[1:], widths[1:], strict=False):
        bar, last = printed.bar, before.bar
        penalty = natural.get(bar.start, _INSIDE_PHRASE + _INSIDE_BAR * before.runs_on)
        penalty += _INSIDE_WORD * max(0, -ratings.get(bar.start, 0))
        warning = _TIME_SIGNATURE * (bar.metre != last.metre)
        if bar.signature != last.signature:
            warning += _ACCIDENTAL * (abs(bar.signature) + abs(last.signature))
        indent = _CLEF + _ACCIDENTAL * abs(bar.signature)
        found.append(Segment(bar.start, width, indent, warning, penalty))
    return found


def break_lines(
    music: Sequence[Segment], line_width: float, line_cost: float = 0
) -> tuple[float, list[int]]:
    """Return the least cost, and the tick at which each line then starts.

    A `line_cost` favours fewer lines, and is not a part of the cost that is returned. Only a
    single segment may be wider than its line.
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
        costs.append(best[0] + line_cost)
        firsts.append(best[1])
    starts, end = [], len(music)
    while end:
        end = firsts[end]
        starts.append(music[end].start)
    return costs[-1] - line_cost * len(starts), starts[::-1]
