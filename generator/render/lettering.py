"""The words on an engraved score: syllables, chord labels and marks.

Verovio spaces text for Times, knows only Latin letters and starts each syllable at its note.
So it is given stand-ins that reserve the right room, and none of the user's text. The words are
then drawn where the stand-ins came to lie: centred, hyphenated and never touching.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from math import ceil, inf
from typing import NamedTuple

from generator.render.typography import plain, text_element, text_width
from generator.render.underlay import Syllable

# A stand-in is one character that numbers it, which Verovio takes to be half an em wide, and
# then upright bars of a fifth of an em.
_FIRST_CODE, _CODE_EMS, _BAR_EMS = 0x20000, 0.5, 0.2
_STAND_IN = re.compile(
    r'<text x="(-?\d+)" y="(-?\d+)"( text-anchor="middle")?[^>]*>(?:<tspan[^>]*>)*?'
    r'<tspan font-size="(\d+)px">([\U00020000-\U0010ffff])\|*(?:</tspan>)+</text>'
)
_HEAD = re.compile(r'<g id="n(\d)-(\d+)"[^>]*><g class="notehead"><use [^>]*?translate\((-?\d+)')
_STAFF_END = re.compile(r'L(\d+) \d+" stroke-width="13"')
_HEAD_WIDTH = 226  # in the SVG's units
# The rest are in ems.
_SYLLABLE_SHIFT = 2 / 9  # how far left of its note Verovio starts a syllable
_WORD_GAP, _HYPHEN_GAP, _LEAST_GAP = 0.35, 0.6, 0.2
_HYPHEN, _SHORTEST_EXTENDER, _RULE = 0.28, 0.9, 0.05
_LONGEST_OVERHANG, _FIRST_OVERHANG, _MELISMA_OVERHANG = 1.8, 1.0, 0.4
_NUMBER_INDENT = 0.25


class _Placed(NamedTuple):
    """Text that reaches `before` to the left of `x` and `after` to the right, in SVG units."""

    x: float
    before: float
    after: float
    baseline: int
    size: int
    number: int  # of its stand-in


def _overhang(syllable: Syllable, line_starts: Collection[int]) -> float:
    """Return the ems that lie left of the note's middle.

    A melisma's syllable starts at its note, and a line's first leaves room for the verse's number.
    """
    most = _FIRST_OVERHANG if syllable.tick in line_starts else _LONGEST_OVERHANG
    return min(text_width(syllable.text) / 2, _MELISMA_OVERHANG if syllable.is_melisma else most)


def _narrowed(line: Sequence[_Placed], left: float, right: float) -> Iterator[_Placed]:
    """Narrow whatever would touch its neighbour or leave the page, as in an overfull line."""
    factors = [
        min(1, (item.x - left) / max(item.before, 1), (right - item.x) / max(item.after, 1))
        for item in line
    ]
    for index, (one, other) in enumerate(pairwise(line)):
        fitting = (other.x - one.x) / (one.after + _LEAST_GAP * one.size + other.before)
        factors[index : index + 2] = (min(fitting, f) for f in factors[index : index + 2])
    for item, factor in zip(line, factors, strict=True):
        yield item._replace(before=item.before * factor, after=item.after * factor)


def _rule(name: str, start: float, end: float, y: float, size: int) -> str:
    stroke = f'stroke-width="{_RULE * size:.0f}"'
    return f'<path class="{name}" d="M{start:.0f} {y:.0f}H{end:.0f}" {stroke}/>'


class StandIns:
    """Hands out the stand-ins of one score, and draws the words in their place."""

    def __init__(self, syllables: Sequence[Syllable], line_starts: Collection[int] = ()) -> None:
        self._line_starts = line_starts
        # From where the words number their verses in another way, our numbers would mislead.
        renumbered = (s.tick for s in syllables if re.match(r"\d+\.", s.text))
        self._numbered_until = min(renumbered, default=inf)
        self._texts: list[str | Syllable] = []
        # Verovio keeps a line for every verse number up to the highest, so they are made dense.
        rows = {verse: row for row, verse in enumerate(sorted({s.verse for s in syllables}), 1)}
        following: dict[tuple[bool, int], Syllable] = {}
        self.syllables = []
        for syllable in reversed(syllables):
            line = syllable.voice > 1, syllable.verse
            ems = text_width(syllable.text) - _overhang(syllable, line_starts)
            ems += _WORD_GAP if syllable.ends_word else _HYPHEN_GAP
            ems += _overhang(following[line], line_starts) if line in following else 0
            following[line] = syllable
            text = self._reserve(syllable, ems)
            verse, tick = rows[syllable.verse], syllable.tick
            self.syllables.append(Syllable(syllable.voice, verse, tick, tick, text, "single"))
        self.syllables.reverse()

    def _reserve(self, text: str | Syllable, ems: float) -> str:
        self._texts.append(text)
        return chr(_FIRST_CODE + len(self._texts) - 1) + "|" * ceil((ems - _CODE_EMS) / _BAR_EMS)

    def for_text(self, text: str) -> str:
        return self._reserve(plain(text), text_width(plain(text)) + _LEAST_GAP)

    def _place(self, found: re.Match[str], left: float, right: float) -> _Placed:
        x, baseline, size = int(found[1]), int(found[2]), int(found[4])
        index = ord(found[5]) - _FIRST_CODE
        text = self._texts[index]
        if isinstance(text, Syllable):
            width, before = text_width(text.text) * size, _overhang(text, self._line_starts) * size
            middle = x + _SYLLABLE_SHIFT * size + _HEAD_WIDTH / 2
            return _Placed(middle, before, width - before, baseline, size, index)
        width = text_width(text) * size
        if found[3]:
            half = min(width, right - left) / 2
            return _Placed(
                min(max(x, left + half), right - half), half, half, baseline, size, index
            )
        return _Placed(x, 0, width, baseline, size, index)

    def _centred(self, line: list[_Placed], heads: dict[tuple[int, int], int]) -> list[_Placed]:
        """Move back to their notes, as far as room allows, syllables that Verovio nudged left."""
        limit = inf
        for index, item in reversed(list(enumerate(line))):
            text = self._texts[item.number]
            if isinstance(text, Syllable):
                gap = _WORD_GAP if text.ends_word else _HYPHEN_GAP
                middle = heads.get((text.voice, text.tick), 0) + _HEAD_WIDTH / 2
                x = max(item.x, min(middle, limit - item.after - 0.8 * gap * item.size))
                line[index] = item._replace(x=x)
            limit = line[index].x - item.before
        return line

    def _connector(
        self, item: _Placed, following: _Placed | None, heads: dict[tuple[int, int], int], end: int
    ) -> str:
        """Draw the one hyphen or the extender after a syllable. `end` is the staff's."""
        syllable, start, size = self._texts[item.number], item.x + item.after, item.size
        if not isinstance(syllable, Syllable):
            return ""
        stop = following.x - following.before if following else end
        if not syllable.ends_word:
            # Where the word does not go on at once, the hyphen stays with this syllable.
            room = stop - start if following and stop - start < 12 * size else _HYPHEN_GAP * size
            middle, half = start + room / 2, min(_HYPHEN * size, 0.6 * room) / 2
            return _rule("hyphen", middle - half, middle + half, item.baseline - size / 4, size)
        last_head = heads.get((syllable.voice, syllable.last_tick), end) + _HEAD_WIDTH
        stop = min(last_head, stop - _WORD_GAP * size)
        if syllable.is_melisma and stop - start > _SHORTEST_EXTENDER * size:
            return _rule("extender", start + size / 10, stop, item.baseline, size)
        return ""

    def _verse_numbers(self, lines: Sequence[Sequence[_Placed]]) -> dict[int, str]:
        """Number a system's verses if it has several, and room; return them by first syllable."""
        firsts = [(line[0], self._texts[line[0].number]) for line in lines]
        verses = {
            item: text.verse
            for item, text in firsts
            if isinstance(text, Syllable) and text.tick < self._numbered_until
        }
        numbers = {}
        for item, verse in verses.items() if len(set(verses.values())) > 1 else ():
            text, size = f"{verse}.", item.size
            left, width = _NUMBER_INDENT * size, text_width(text) * size
            if left + width + _LEAST_GAP * size > item.x - item.before:
                return {}
            name = ' class="verse-number"'
            numbers[item.number] = text_element(text, left, item.baseline, size, width, name)
        return numbers

    def _draw_system(self, system: str, left: float, right: float) -> str:
        by_baseline = defaultdict(list)
        for found in _STAND_IN.finditer(system):
            item = self._place(found, left, right)
            by_baseline[item.baseline].append(item)
        if not by_baseline:
            return system
        heads = {(int(voice), int(tick)): int(x) for voice, tick, x in _HEAD.findall(system)}
        end = max(map(int, _STAFF_END.findall(system)))
        centred = (self._centred(sorted(line), heads) for line in by_baseline.values())
        lines = [list(_narrowed(line, left, right)) for line in centred]
        drawn = defaultdict(str, self._verse_numbers(lines))
        for line in lines:
            for item, following in zip(line, [*line[1:], None], strict=True):
                text = self._texts[item.number]
                words = text if isinstance(text, str) else text.text
                start, width = item.x - item.before, item.before + item.after
                drawn[item.number] += text_element(words, start, item.baseline, item.size, width)
                drawn[item.number] += self._connector(item, following, heads, end)
        return _STAND_IN.sub(lambda found: drawn[ord(found[5]) - _FIRST_CODE], system)

    def draw(self, page: str, left: float, right: float) -> str:
        """Replace the stand-ins on a page of Verovio's. No word passes `left` or `right`."""
        if not self._texts:
            return page
        systems = page.split('class="system"')
        return 'class="system"'.join(self._draw_system(system, left, right) for system in systems)
