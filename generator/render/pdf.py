"""SVG pages as one PDF, by Typst, which brings its own fonts for Latin, Greek and Cyrillic."""

import json
import re
from collections.abc import Sequence

import typst

from generator.errors import UserError
from generator.render.typography import plain

# Pages and title arrive as data, so nothing in them is read as Typst's markup.
_SOURCE = b"""
#set document(title: sys.inputs.title)
#set page(width: auto, height: auto, margin: 0pt)
#for svg in json(bytes(sys.inputs.pages)) { page(image(bytes(svg), format: "svg")) }
"""
_NO_GLYPH = re.compile(r'the text `"(.*?)"` could not be displayed')


def _compile(inputs: dict[str, str], system_fonts: bool) -> bytes:
    # PDF/A forbids the empty box for a missing glyph. It needs a date, which is fixed so that
    # the same piece gives the same file.
    return typst.compile(
        _SOURCE,
        sys_inputs=inputs,
        ignore_system_fonts=not system_fonts,
        pdf_standards="a-2b",
        timestamp=0,
    )


def to_pdf(pages: Sequence[str], title: str) -> bytes:
    """Join SVG pages, each at its own size. Installed fonts are used only where they are needed."""
    inputs = {"pages": json.dumps(pages), "title": plain(title)[:200]}
    try:
        return _compile(inputs, system_fonts=False)
    except typst.TypstError:
        pass
    try:
        return _compile(inputs, system_fonts=True)
    except typst.TypstError as error:
        missing = _NO_GLYPH.search(error.message)
        cause = f"no installed font has “{missing[1]}”" if missing else error.message
        raise UserError(
            f"the PDF cannot show the words: {cause}; install a font for them, such as Noto "
            "(Debian and Ubuntu: apt install fonts-noto-core fonts-noto-cjk), or print the SVG"
        ) from None
