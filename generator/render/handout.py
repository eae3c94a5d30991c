"""A piece as a hymnal's page, in SVG: on sheets of paper, or on one sheet of any length.

The score is engraved once on an endless line, to measure its bars. Then the staff size and the
line breaks are chosen together, each line is engraved, and lines and text are stacked on pages.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import inf
from typing import NamedTuple

from generator.music.piece import Piece, Verse
from generator.render import page_text
from generator.render.annotations import Mark
from generator.render.engraving import STAFF_HEIGHT, engrave, using, voice_classes
from generator.render.lettering import StandIns
from generator.render.line_breaking import break_lines, natural_breaks, segments
from generator.render.musicxml import engraver_input
from generator.render.notation import closed_score_bars
from generator.render.page_text import PageBlock
from generator.render.svg import on_paper, page_height, staff_ends, tidy
from generator.render.toolkit import Toolkit
from generator.render.underlay import Syllable, as_text_verses, closed_score_underlay

# In millimetres.
PAPER_SIZES = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
_MARGIN, _TOP, _BOTTOM = 16, 14, 16
_STAFF_SIZES = (7.3, 7.0, 6.7, 6.4, 6.1, 5.8, 5.5, 5.2, 4.9)
_SMALLEST_OVER_PAGES = 5.8  # a smaller staff is only worth it to keep to one page
# What a smaller staff (by the square of the millimetres) and a further page cost, as breaks do.
_SMALLER_STAFF, _FURTHER_PAGE = 0.8, 3.0
_LINE_COSTS = (0, 4)  # for the best lines, and for the fewest that are still good
_MOST_VERSES = 6  # between the staves; a singer loses the line among more
# In the SVG's units.
_SYSTEM_GAP, _MOST_EXTRA_GAP, _OVERHANG = 250, 700, 600
_OPTIONS = {
    "pageMarginTop": 0, "pageMarginBottom": 0, "pageMarginLeft": _OVERHANG // 10,
    "pageMarginRight": _OVERHANG // 10, "minLastJustification": 0.4, "spacingLinear": 0.2,
    "lyricSize": page_text.VERSE_SIZE / 90,
}  # fmt: skip


class _PagePlan(NamedTuple):
    """A way to set the music: the staff's height in millimetres, and each line's first tick."""

    cost: float
    staff: float
    line_starts: tuple[int, ...]

    def units(self, millimetres: float) -> float:
        return millimetres * STAFF_HEIGHT / self.staff


def _divide_verses(piece: Piece) -> tuple[list[Syllable], list[Verse]]:
    """Return the syllables that stand under the notes, and the verses that follow as text."""
    syllables = closed_score_underlay(piece)
    under = set(sorted({syllable.verse for syllable in syllables})[:_MOST_VERSES])
    further = [s for s in syllables if s.verse not in under and s.voice == syllables[0].voice]
    verses = [*as_text_verses(piece, further), *piece.verses]
    return [syllable for syllable in syllables if syllable.verse in under], verses


def _paginate(blocks: Sequence[PageBlock], height: float) -> list[list[PageBlock]]:
    pages: list[list[PageBlock]] = []
    room = -1.0
    for block in blocks:
        if block.gap + block.height > room:
            pages.append([])
            block, room = block._replace(gap=0), height
        pages[-1].append(block)
        room -= block.gap + block.height
    return pages


class _Handout:
    """One piece on paper of a `width` and `height` in millimetres. The height may be infinite."""

    def __init__(
        self, piece: Piece, marks: Sequence[Mark], width: float, height: float, toolkit: Toolkit
    ) -> None:
        self.piece, self.marks, self.toolkit = piece, marks, toolkit
        self.width, self.height = width, height
        self.syllables, self.verses = _divide_verses(piece)
        self.glyphs: dict[str, str] = {}

    def _line_width(self, plan: _PagePlan) -> float:
        return plan.units(self.width - 2 * _MARGIN)

    def _plans(self) -> tuple[list[_PagePlan], int]:
        """Return the best breaks for each staff size, and the most height that a line takes."""
        piece, cuts = self.piece, natural_breaks(self.piece, self.syllables)
        musicxml = engraver_input(piece, StandIns(self.syllables), self.marks, cuts=cuts)
        line = engrave(self.toolkit, musicxml, _OPTIONS | {"breaks": "none"})[0]
        bars, ends = closed_score_bars(piece, cuts), staff_ends(line)
        widths = [right - left for left, right in pairwise([0, *ends[:: len(ends) // len(bars)]])]
        music, plans = segments(piece, bars, widths, self.syllables), set()
        for staff, line_cost in product(_STAFF_SIZES, _LINE_COSTS):
            cost, starts = break_lines(music, self._line_width(_PagePlan(0, staff, ())), line_cost)
            # A long piece gains no more from a smaller staff than a hymn does.
            smaller = _SMALLER_STAFF * (_STAFF_SIZES[0] - staff) ** 2 * max(1, len(starts) / 4)
            plans.add(_PagePlan(round(cost + smaller, 6), staff, tuple(starts)))
        return sorted(plans), page_height(line)

    def _systems(self, plan: _PagePlan) -> Iterator[PageBlock]:
        starts = set(plan.line_starts)
        stand_ins = StandIns(self.syllables, starts)
        musicxml = engraver_input(
            self.piece, stand_ins, self.marks, cuts=starts, page_starts=starts
        )
        width = round((self._line_width(plan) + 2 * _OVERHANG) / 10)
        # With a single line there is no encoded break, and Verovio would choose its own.
        options = _OPTIONS | {
            "breaks": "encoded" if len(starts) > 1 else "line",
            "pageWidth": width,
        }
        for page in engrave(self.toolkit, musicxml, options):
            line = tidy(page, voice_classes(self.piece), stand_ins, coloured=True)
            self.glyphs |= line.glyphs
            body = f'<g transform="translate({-_OVERHANG} 0)">{line.body}</g>'
            yield PageBlock(body, line.height, _SYSTEM_GAP)

    def _pages(self, plan: _PagePlan, systems: Sequence[PageBlock]) -> list[list[PageBlock]]:
        width = self._line_width(plan)
        blocks = [
            *page_text.heading(self.piece, width),
            *systems,
            *page_text.text_verses(self.verses, width),
            *page_text.small_print(self.piece, width),
        ]
        return _paginate(blocks, plan.units(self.height - _TOP - _BOTTOM))

    def _choose(self) -> tuple[_PagePlan, list[list[PageBlock]]]:
        """Take the best plan that fits one page, or else the best with its pages counted."""
        plans, tallest = self._plans()

        def estimate(plan: _PagePlan, share: float) -> int:
            lines = [PageBlock("", share * tallest, _SYSTEM_GAP)] * len(plan.line_starts)
            return len(self._pages(plan, lines))

        for plan in plans:
            # Lines are lower than the tallest where the words are a refrain or the notes close.
            if estimate(plan, 0.75) == 1:
                pages = self._pages(plan, list(self._systems(plan)))
                if len(pages) == 1:
                    return plan, pages
        readable = (plan for plan in plans if plan.staff >= _SMALLEST_OVER_PAGES)
        plan = min(readable, key=lambda plan: plan.cost + _FURTHER_PAGE * estimate(plan, 0.95))
        return plan, self._pages(plan, list(self._systems(plan)))

    def _draw(self, plan: _PagePlan, blocks: Sequence[PageBlock], number: int, count: int) -> str:
        """Draw a page, with its spare height shared among the gaps."""
        spare = plan.units(self.height - _TOP - _BOTTOM) - sum(b.gap + b.height for b in blocks)
        extra = min(spare / max(1, sum(block.gap > 0 for block in blocks)), _MOST_EXTRA_GAP)
        left = plan.units(_MARGIN)
        body, bottom = page_text.stack(blocks, left, plan.units(_TOP), extra)
        height = plan.units(self.height) if self.height < inf else bottom + plan.units(_BOTTOM)
        if count > 1:
            footer = page_text.page_number(number, count, self._line_width(plan))
            body += page_text.stack([footer], left, height - plan.units(_BOTTOM - 3))[0]
        return on_paper(plan.units(self.width), height, plan.units(1), body, self.glyphs)

    def draw(self) -> list[str]:
        plan, pages = self._choose()
        return [self._draw(plan, page, n, len(pages)) for n, page in enumerate(pages, 1)]


def to_pages(
    piece: Piece, marks: Sequence[Mark] = (), paper: str = "a4", toolkit: Toolkit | None = None
) -> list[str]:
    """Lay a piece out on pages of one of `PAPER_SIZES`, and return an SVG for each."""
    with using(toolkit) as verovio:
        return _Handout(piece, marks, *PAPER_SIZES[paper], verovio).draw()


def to_sheet(piece: Piece, marks: Sequence[Mark] = (), toolkit: Toolkit | None = None) -> str:
    """Lay a piece out on one white sheet, as wide as A4 and as long as it needs to be."""
    with using(toolkit) as verovio:
        return _Handout(piece, marks, PAPER_SIZES["a4"][0], inf, verovio).draw()[0]
