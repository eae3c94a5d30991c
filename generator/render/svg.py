"""Verovio's SVG, cut to half its size and made fit to stand in a page.

The angle brackets of all text are escaped, so patterns that start at one meet only markup.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from generator.render.lettering import StandIns
from generator.render.typography import FONT_FAMILY
from generator.render.xmlnotes import MARK_COLOUR

GLYPH_SCALE = 0.72

_GLYPH = re.compile(r'<g id="(\w{4})-\w+"><path transform="scale\(1,-1\)" d="([^"]+)"')
_USE = re.compile(
    r'<use href="#(\w{4})-\w+" transform="translate\((-?\d+), (-?\d+)\) '
    r'scale\(([\d.]+), [\d.]+\)"/>'
)
_UNSEEN = re.compile(
    r'<g [^>]*placeholder[^>]*>(?:<ellipse[^>]*>)?</g>|<g [^>]*class="mNum"><text[^>]*/></g>'
    r"|<g [^>]*/>"
    r'| id-\w+(?= spanning">)'  # a tie that goes on in the next system names a random id
)
_NOTE = re.compile(r'<g id="(n(\d)-\d+)" class="note"( color="[^>]*)?>')
_OF_A_VOICE = re.compile(
    r'<g (?:id="\w+" )?class="(tie|slur)[^"]*" data-startid="#n(\d)[^>]*>'
    r'|<g id="n(\d)-\d+" class="(rest|mRest)">'
)
_MARK = re.compile(rf'<g id="\w+" class="dir">(<text[^>]*><tspan[^>]*) fill="{MARK_COLOUR}"')
_NAMED = re.compile(r'<(g|tspan) id="\w+" class="([^"]*)"')
_LINE = re.compile(r'<path d="M(-?\d+) (-?\d+) L(-?\d+) (-?\d+)" stroke-width="(\d+)"/>')
_STAFF_LINES = re.compile(r'(?:<path d="[^"]*" stroke-width="13"/>){5}')
_STAFF_END = re.compile(r'class="staff"><path d="M-?\d+ \d+ L(\d+)')
_VIEW_BOX = re.compile(r'viewBox="0 0 (\d+) (\d+)"')
_MARGIN = re.compile(r'class="page-margin" transform="translate\((\d+)')


class Drawing(NamedTuple):
    """The markup of one page, in tenths of Verovio's units, and the outlines that it uses."""

    body: str
    width: int
    height: int
    glyphs: dict[str, str]


def _line(found: re.Match[str]) -> str:
    x, y, to_x, to_y, width = found.groups()
    stroke = f"H{to_x}" if y == to_y else f"V{to_y}" if x == to_x else f"L{to_x} {to_y}"
    return f'<path d="M{x} {y}{stroke}" stroke-width="{width}"/>'


def _named(found: re.Match[str]) -> str:
    tag, name = found.groups()
    italic = ' font-style="italic"' if name == "mNum" else ""
    return "<tspan" if tag == "tspan" else f'<g class="{name}"{italic}'


def staff_ends(page: str) -> list[int]:
    """Return the x at which each bar of each staff ends, on a page as Verovio wrote it."""
    return [int(x) for x in _STAFF_END.findall(page)]


def page_height(page: str) -> int:
    return int(_VIEW_BOX.findall(page)[0][1])


def tidy(page: str, voices: Sequence[str], stand_ins: StandIns, coloured: bool = False) -> Drawing:
    """Draw the words on a page of Verovio's, and shorten its markup.

    Only notes keep an id. They, rests, ties and slurs gain their voice as a class. Marks are red
    if `coloured`.
    """
    red = f' color="{MARK_COLOUR}" fill="currentColor" stroke="currentColor"' if coloured else ""

    def note(found: re.Match[str]) -> str:
        marked = f' marked"{red}' if found[3] else '"'
        return f'<g id="{found[1]}" class="note {voices[int(found[2])]}{marked}>'

    def of_a_voice(found: re.Match[str]) -> str:
        return f'<g class="{found[1] or found[4]} {voices[int(found[2] or found[3])]}">'

    def use(found: re.Match[str]) -> str:
        glyph, x, y, scale = found[1], found[2], found[3], float(found[4]) / GLYPH_SCALE
        place = f'x="{x}" y="{y}"'
        if scale != 1:
            place = f'transform="translate({x} {y}) scale({scale:.3g})"'
        return f'<use href="#{glyph}" {place}/>'

    head, _, rest = page.partition('<svg class="definition-scale"')
    opening, _, body = rest.partition(">")
    width, height = map(int, re.findall(r"\d+", opening)[-2:])
    body = _UNSEEN.sub("", body[: body.rindex("</svg></svg>")])
    body = _MARK.sub(rf'<g class="mark"{red}>\1', body)
    margin = int(_MARGIN.findall(body[:200])[0])
    body = stand_ins.draw(body, -margin, width - margin)
    body = _USE.sub(use, _NAMED.sub(_named, _OF_A_VOICE.sub(of_a_voice, _NOTE.sub(note, body))))
    if coloured and ' marked"' in body:  # the words under a red note stay black
        body = body.replace('<g class="verse">', '<g class="verse" fill="#000" stroke="#000">')
    body = _STAFF_LINES.sub(
        lambda found: found[0].replace('" stroke-width="13"/><path d="', ""), _LINE.sub(_line, body)
    )
    return Drawing(body, width, height, dict(_GLYPH.findall(head)))


def document(attributes: str, body: str, glyphs: dict[str, str]) -> str:
    """Wrap markup as an SVG file. It has no <style>, which would act on a whole web page."""
    outlines = "".join(
        f'<path id="{name}" transform="scale({GLYPH_SCALE} -{GLYPH_SCALE})" d="{outline}"/>'
        for name, outline in sorted(glyphs.items())
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {attributes} fill="currentColor" '
        f'stroke="currentColor" stroke-width="0" font-family="{FONT_FAMILY}">'
        f"<defs>{outlines}</defs>{body}</svg>"
    )


def on_paper(
    width: float, height: float, units_a_millimetre: float, body: str, glyphs: dict[str, str]
) -> str:
    """Wrap markup as an SVG file of black ink on a white sheet, with a size for printing."""
    size = f'width="{width / units_a_millimetre:g}mm" height="{height / units_a_millimetre:g}mm"'
    paper = '<rect width="100%" height="100%" fill="#fff"/>'
    return document(f'viewBox="0 0 {width:g} {height:g}" {size} color="#000"', paper + body, glyphs)
