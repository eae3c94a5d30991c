"""A piece engraved by Verovio: the common steps, a score for a web page, and an incipit.

Each note head is a group with the id `n{voice}-{tick}`, and its voice's name as a class.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock
from typing import Any, Literal

from generator.errors import UserError
from generator.music.piece import VOICES, Note, Piece
from generator.render import page_text
from generator.render.annotations import Mark
from generator.render.lettering import StandIns
from generator.render.musicxml import engraver_input, is_high
from generator.render.page_text import PageBlock
from generator.render.svg import Drawing, document, on_paper, staff_ends, tidy
from generator.render.toolkit import Toolkit, native_toolkit
from generator.render.underlay import closed_score_underlay

Layout = Literal["page", "wide", "narrow"]

STAFF_HEIGHT = 720  # in the SVG's units, of which one of Verovio's options counts ten
_WIDE, _PAGE_MARGIN = 2000, 900  # the first as an option, the second in the SVG's units
_SPACING = 0.25  # Verovio's own
_STUB, _AIM = 0.55, 0.7  # how full a last line is that needs help, and how full it should become
# A toolkit keeps its options, so every one that any layout sets has its usual value here.
_OPTIONS = {
    "inputFrom": "xml", "header": "none", "footer": "none", "smuflTextFont": "none",
    "svgAdditionalAttribute": ["tie@startid", "slur@startid"],
    "svgFormatRaw": True, "svgRemoveXlink": True, "expandNever": True,
    "pageWidth": _WIDE, "pageHeight": 60000, "adjustPageHeight": True,
    "pageMarginTop": 10, "pageMarginBottom": 20, "pageMarginLeft": 24, "pageMarginRight": 8,
    "breaks": "auto", "breaksNoWidow": True, "minLastJustification": _STUB,
    "spacingStaff": 9, "spacingSystem": 8, "spacingLinear": _SPACING,
    "lyricSize": 4.5, "lyricWordSpace": 0, "lyricTopMinMargin": 2.6,
    "lyricVerseCollapse": True, "lyricHeightFactor": 1.05,
}  # fmt: skip
_LAYOUTS: dict[str, dict[str, Any]] = {
    "page": {"pageWidth": _WIDE},
    "wide": {"pageWidth": _WIDE},
    "narrow": {"pageWidth": 960, "spacingLinear": 0.21, "spacingSystem": 5, "lyricSize": 4.0},
}
_INCIPIT = {
    "pageWidth": 800, "pageMarginLeft": 2, "pageMarginRight": 2,
    "breaks": "line", "minLastJustification": 0, "spacingLinear": 0.15,
}  # fmt: skip
_INCIPIT_NOTES, _INCIPIT_HEIGHT = 11, 2100
_lock = Lock()


class EngravingError(UserError):
    """Verovio crashed on a score, or drew only a part of it."""


def _failure(cause: object) -> EngravingError:
    return EngravingError(
        f"the score could not be engraved ({cause}); leave svg and pdf out of the formats, "
        "and print the MusicXML from a notation program"
    )


def _count(page: str, kind: str) -> int:
    return page.count(f'" class="{kind}"')


@contextmanager
def using(toolkit: Toolkit | None) -> Iterator[Toolkit]:
    """Hold the given toolkit, or else this process's own, against other threads."""
    with _lock:
        try:
            yield toolkit or native_toolkit()
        except ChildProcessError as error:
            raise _failure(error) from None


def engrave(
    toolkit: Toolkit, musicxml: str, options: Mapping[str, Any], *, loaded: bool = False
) -> list[str]:
    """Return Verovio's SVG pages. A score that is `loaded` already is only laid out again."""
    toolkit.setOptions({**_OPTIONS, **options})
    if loaded:
        toolkit.redoLayout()
    else:
        toolkit.loadData(musicxml)
    pages = [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]
    # Verovio reports no failure: it draws what it understood.
    drawn, written = sum(_count(page, "note") for page in pages), musicxml.count("<pitch>")
    if not pages or drawn != written:
        raise _failure(f"Verovio drew {drawn} of {written} notes")
    return pages


def voice_classes(piece: Piece) -> tuple[str, ...]:
    return VOICES if len(piece.voices) == len(VOICES) else ("melody",)


def _without_a_short_last_line(toolkit: Toolkit, musicxml: str, page: str) -> list[str]:
    """Space a wide page more loosely, if that moves more bars into a very short last line."""
    lines = _count(page, "system")
    filled = staff_ends(page)[-1] / (10 * _WIDE)
    if lines < 2 or filled > _STUB:
        return [page]
    spacing = {"spacingLinear": _SPACING * (lines - 1 + _AIM) / (lines - 1 + filled)}
    wider = engrave(toolkit, musicxml, spacing, loaded=True)
    return wider if len(wider) == 1 and _count(wider[0], "system") == lines else [page]


def _stacked(pages: Sequence[Drawing], titled: Piece | None) -> str:
    """Join pages into one picture: bare, or on white paper with the text of a `titled` piece."""
    blocks, width, margin = [PageBlock(page.body, page.height) for page in pages], pages[0].width, 0
    if titled:
        margin, blocks[0] = _PAGE_MARGIN, blocks[0]._replace(gap=page_text.VERSE_SIZE)
        verses, rights = (
            page_text.text_verses(titled.verses, width),
            page_text.small_print(titled, width),
        )
        blocks = [*page_text.heading(titled, width), *blocks, *verses, *rights]
    body, bottom = page_text.stack(blocks, margin, margin)
    glyphs = {name: outline for page in pages for name, outline in page.glyphs.items()}
    width, height = width + 2 * margin, round(bottom + margin)
    if titled:
        return on_paper(width, height, 100, body, glyphs)
    return document(f'viewBox="0 0 {width} {height}"', body, glyphs)


def to_svgs(
    piece: Piece,
    layouts: Sequence[Layout],
    marks: Sequence[Mark] = (),
    toolkit: Toolkit | None = None,
    high: bool | None = None,
) -> list[str]:
    """Engrave the closed score for a web page, as one SVG for each layout, however long it is.

    "wide" and "narrow" hold only the music, in the ink of `currentColor`. "page" is the wide score
    on white with its title and credits, quicker than a handout and with Verovio's own line breaks.
    A melody that is `high` has the treble clef; unless told, its notes decide.
    """
    stand_ins = StandIns(closed_score_underlay(piece))
    musicxml, svgs = engraver_input(piece, stand_ins, marks, high=high), list[str]()
    with using(toolkit) as verovio:
        for layout in layouts:
            pages = engrave(verovio, musicxml, _LAYOUTS[layout], loaded=bool(svgs))
            if len(pages) == 1 and layout != "narrow":
                pages = _without_a_short_last_line(verovio, musicxml, pages[0])
            drawings = [tidy(p, voice_classes(piece), stand_ins, layout == "page") for p in pages]
            svgs.append(_stacked(drawings, piece if layout == "page" else None))
    return svgs


def to_svg(
    piece: Piece,
    *,
    layout: Layout = "page",
    marks: Sequence[Mark] = (),
    toolkit: Toolkit | None = None,
) -> str:
    return to_svgs(piece, [layout], marks, toolkit)[0]


def _opening(piece: Piece) -> Piece:
    """Cut out the top voice's first whole bars, or its first notes where one bar holds too many."""
    notes = piece.voices[0][: _INCIPIT_NOTES + 1]
    if not notes:
        return Piece(((),), piece.key, piece.bars[:1])
    first = piece.bar_index(notes[0].start)
    bars = [bar for bar in piece.bars[first : first + 4] if bar.end <= notes[-1].start]
    if len(bars) < 2 and sum(bar.length for bar in bars) < notes[len(notes) // 2].start:
        bars = list(piece.bars[first : first + len(bars) + 1])
        bars[-1] = replace(bars[-1], length=min(bars[-1].end, notes[-1].end) - bars[-1].start)
    bars = bars or [piece.bars[first]]
    shift, end = bars[0].start, bars[-1].end
    tune = tuple(
        Note(n.start - shift, min(n.end, end) - n.start, n.pitch, n.spelling)
        for n in notes
        if n.start < end
    )
    return Piece((tune,), piece.key, tuple(replace(bar, start=bar.start - shift) for bar in bars))


def incipit(piece: Piece, toolkit: Toolkit | None = None) -> str:
    """Engrave the tune's opening on one staff, as in a hymnal's index. All have the same size."""
    opening, stand_ins = _opening(piece), StandIns(())
    musicxml = engraver_input(opening, stand_ins, high=is_high(piece))
    with using(toolkit) as verovio:
        pages = engrave(verovio, musicxml.replace("light-heavy", "none"), _INCIPIT)
    page = tidy(pages[0], voice_classes(opening), stand_ins)
    body = re.sub(r"</?g\b[^>]*>", "", page.body)
    staff = int(re.findall(r'M-?\d+ (\d+)H[^"]*" stroke-width="13"', body)[0])
    top = staff - (_INCIPIT_HEIGHT - STAFF_HEIGHT) // 2
    return document(f'viewBox="-20 {top} {page.width} {_INCIPIT_HEIGHT}"', body, page.glyphs)
