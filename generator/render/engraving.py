"""A piece engraved by Verovio, as one SVG however long it is."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal

import verovio

from generator.music.piece import Piece
from generator.render.annotations import Mark
from generator.render.musicxml import is_high, to_musicxml
from generator.render.notation import voice_names
from generator.render.svg import Drawing, document, tidy
from generator.render.xmlnotes import text

Layout = Literal["page", "wide", "narrow"]

_SPACING = 0.25  # Verovio's own
_STUB, _AIM = 0.55, 0.7  # how full a last line is that needs help, and how full it should become
_OPTIONS = {
    "inputFrom": "xml", "header": "none", "footer": "none", "smuflTextFont": "none",
    "svgFormatRaw": True, "svgRemoveXlink": True, "expandNever": True,
    "pageHeight": 60000, "adjustPageHeight": True, "pageMarginTop": 10, "pageMarginBottom": 20,
    "pageMarginLeft": 24, "pageMarginRight": 8, "breaksNoWidow": True,
    "minLastJustification": _STUB, "spacingStaff": 9, "spacingSystem": 8, "lyricSize": 4.0,
    "breaks": "auto", "spacingLinear": _SPACING,
}  # fmt: skip
_LAYOUTS: dict[str, dict[str, Any]] = {
    "page": {"pageWidth": 2100, "pageMarginLeft": 120, "pageMarginRight": 100},
    "wide": {"pageWidth": 2000},
    "narrow": {"pageWidth": 960, "spacingLinear": 0.21, "spacingSystem": 5},
    "incipit": {
        "pageWidth": 800, "pageMarginLeft": 2, "pageMarginRight": 2,
        "breaks": "line", "minLastJustification": 0, "spacingLinear": 0.15,
    },
}  # fmt: skip
_PAGE_MARGIN, _TITLE_LINE, _TITLE_COLUMNS = 800, 780, 56
_UNITS_A_PIXEL = 21
_INCIPIT_NOTES, _INCIPIT_HEIGHT, _STAFF_HEIGHT = 11, 2100, 720
_lock = Lock()


@cache
def _toolkit() -> verovio.toolkit:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # The default path is known only to the thread that imported Verovio.
    toolkit.setResourcePath(str(Path(verovio.__file__).parent / "data"))
    return toolkit


def _count(page: str, kind: str) -> int:
    return len(re.findall(rf'<g id="[\w-]+" class="{kind}"', page))


def _pages(toolkit: verovio.toolkit) -> list[str]:
    return [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]


def _without_a_stub(toolkit: verovio.toolkit, page: str, width: int) -> list[str]:
    """The page spaced more widely, if that gives a very short last line some company."""
    lines = _count(page, "system")
    filled = int(re.findall(r'L(\d+) \d+" stroke-width="13"/>', page)[-1]) / (10 * width)
    if lines < 2 or filled > _STUB:
        return [page]
    toolkit.setOptions({"spacingLinear": _SPACING * (lines - 1 + _AIM) / (lines - 1 + filled)})
    toolkit.redoLayout()
    wider = _pages(toolkit)
    return wider if len(wider) == 1 and _count(wider[0], "system") == lines else [page]


def _engrave(piece: Piece, musicxml: str, layouts: Sequence[str]) -> list[list[Drawing]]:
    """The pages of each layout."""
    drawings: list[list[Drawing]] = []
    with _lock:
        toolkit = _toolkit()
        for layout in layouts:
            toolkit.setOptions(_OPTIONS | _LAYOUTS[layout])
            if drawings:
                toolkit.redoLayout()
            else:
                toolkit.loadData(musicxml)
            pages = _pages(toolkit)
            # Verovio reports no failure: it draws what it understood.
            drawn, written = sum(_count(page, "note") for page in pages), musicxml.count("<pitch>")
            if not pages or drawn != written:
                raise RuntimeError(f"Verovio drew {drawn} of {written} notes")
            if len(pages) == 1 and layout in ("page", "wide"):
                pages = _without_a_stub(toolkit, pages[0], _LAYOUTS[layout]["pageWidth"])
            drawings.append([tidy(page, voice_names(piece), layout == "page") for page in pages])
    return drawings


def _heading(title: str, width: int) -> tuple[str, int]:
    lines = textwrap.wrap(title, _TITLE_COLUMNS, max_lines=4, placeholder=" …")
    heading = "".join(
        f'<text class="title" x="{width // 2}" y="{_PAGE_MARGIN + number * _TITLE_LINE}" '
        f'font-size="620" text-anchor="middle">{text(line)}</text>'
        for number, line in enumerate(lines, 1)
    )
    return heading, _PAGE_MARGIN + len(lines) * _TITLE_LINE + (_TITLE_LINE // 2 if lines else 0)


def _sheet(pages: Sequence[Drawing], title: str, layout: Layout) -> str:
    width = pages[0].width
    body, height = _heading(title, width) if layout == "page" else ("", 0)
    for page in pages:
        body += f'<g transform="translate(0 {height})">{page.body}</g>' if height else page.body
        height += page.height
    size = ""
    if layout == "page":
        height += _PAGE_MARGIN
        size = (
            f' width="{width // _UNITS_A_PIXEL}" height="{height // _UNITS_A_PIXEL}" color="#000"'
        )
        body = f'<rect width="{width}" height="{height}" fill="#fff"/>{body}'
    glyphs = {name: outline for page in pages for name, outline in page.glyphs.items()}
    return document(f'viewBox="0 0 {width} {height}"{size}', body, glyphs)


def to_svgs(piece: Piece, layouts: Sequence[Layout], marks: Sequence[Mark] = ()) -> list[str]:
    """The score as a titled "page" of white paper, or "wide" or "narrow" to stand in a web page.

    Each note is a group with the id `n{voice}-{tick}` and its voice's name as a class.
    """
    drawings = _engrave(piece, to_musicxml(piece, closed=True, marks=marks), layouts)
    return [_sheet(pages, piece.title, one) for pages, one in zip(drawings, layouts, strict=True)]


def to_svg(piece: Piece, *, layout: Layout = "page", marks: Sequence[Mark] = ()) -> str:
    return to_svgs(piece, [layout], marks)[0]


def _opening(piece: Piece) -> Piece:
    """The top voice's first whole bars, or its first notes where one bar holds too many."""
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
        replace(n, start=n.start - shift, duration=min(n.end, end) - n.start, lyrics=(), graces=())
        for n in notes
        if n.start < end
    )
    return Piece((tune,), piece.key, tuple(replace(bar, start=bar.start - shift) for bar in bars))


def incipit(piece: Piece) -> str:
    """The opening of the tune on one staff, as in a hymnal's index. All have the same size."""
    opening = _opening(piece)
    musicxml = to_musicxml(opening, closed=True, high=is_high(piece)).replace("light-heavy", "none")
    page = _engrave(opening, musicxml, ["incipit"])[0][0]
    body = re.sub(r"</?g\b[^>]*>", "", page.body)
    staff = int(re.findall(r'M-?\d+ (\d+)H[^"]*" stroke-width="13"', body)[0])
    top = staff - (_INCIPIT_HEIGHT - _STAFF_HEIGHT) // 2
    return document(f'viewBox="-20 {top} {page.width} {_INCIPIT_HEIGHT}"', body, page.glyphs)
