"""Verovio's SVG, cut to half its size and made fit to stand in a page.

Verovio escapes the angle brackets of all text, so patterns that start at one meet only markup.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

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
_MARK = re.compile(rf'<g id="\w+" class="dir">(<text[^>]*><tspan[^>]*) fill="{MARK_COLOUR}"')
_NAMED = re.compile(r'<(g|tspan) id="\w+" class="([^"]*)"')
_LINE = re.compile(r'<path d="M(-?\d+) (-?\d+) L(-?\d+) (-?\d+)" stroke-width="(\d+)"/>')
_STAFF_LINES = re.compile(r'(?:<path d="[^"]*" stroke-width="13"/>){5}')
# Verovio turns an underscore into a larger sign from its music font, which is not embedded.
_ELISION = re.compile(r'<tspan font-family="Leipzig" font-size="(\d+)px">\ue551')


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


def _underscore(found: re.Match[str]) -> str:
    return f'<tspan font-size="{int(found[1]) * 9 // 16}px">_'


def tidy(page: str, voices: Sequence[str], coloured: bool) -> Drawing:
    """Only notes keep an id, and each gains its voice as a class. Marks are red if `coloured`."""
    red = f' color="{MARK_COLOUR}" fill="currentColor" stroke="currentColor"' if coloured else ""

    def note(found: re.Match[str]) -> str:
        marked = f' marked"{red}' if found[3] else '"'
        return f'<g id="{found[1]}" class="note {voices[int(found[2])]}{marked}>'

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
    body = _MARK.sub(rf'<g class="mark"{red}>\1', _NOTE.sub(note, body))
    body = _USE.sub(use, _NAMED.sub(_named, body))
    body = _STAFF_LINES.sub(
        lambda found: found[0].replace('" stroke-width="13"/><path d="', ""), _LINE.sub(_line, body)
    )
    return Drawing(_ELISION.sub(_underscore, body), width, height, dict(_GLYPH.findall(head)))


def document(attributes: str, body: str, glyphs: dict[str, str]) -> str:
    """Ink follows the page's colour. There is no <style>, which would act on the whole page."""
    outlines = "".join(
        f'<path id="{name}" transform="scale({GLYPH_SCALE} -{GLYPH_SCALE})" d="{outline}"/>'
        for name, outline in sorted(glyphs.items())
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {attributes} fill="currentColor" '
        f'stroke="currentColor" stroke-width="0" font-family="Times, serif">'
        f"<defs>{outlines}</defs>{body}</svg>"
    )
