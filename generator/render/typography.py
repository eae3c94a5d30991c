"""Text in SVG at a width that is known beforehand, whichever font a viewer has.

Widths are those of Libertinus Serif, the PDF's font, which is near to Times. Each line states
its width in `textLength`, so any other font is fitted into the same room.
"""

import re
import unicodedata
from functools import cache
from html import escape

from generator.wording import CONTROLS

FONT_FAMILY = "'Libertinus Serif', 'Times New Roman', Times, serif"
# Characters by their advance, in hundredths of an em. An accented letter has that of its base.
ADVANCES = {
    20: "'|¦", 24: " ,.:;·", 28: "!()I\\ijl{}¡°ıłſΙιІіј‘’‚", 32: '"-/Jftª²³¹‐‑',
    36: "*[]r´º“”„•", 40: "`sεЈгѕґ", 44: "?acez~¿ζξςτаезстэє♮♯",
    48: "#$0123456789FS_bgvx£§ðΓδθμνυЅГбвхьяҐ♭", 52: "L^dhkopquyµÞøþđħĿŁŋβγηκλορχдклоруч",
    56: "+<=>EPYn«»×ßΕΡΣΥαπσЕЗРЬЯцъђћџ–", 60: "BRTZΒΖΤφБВКТУинп†‡",
    64: "%CKVXΔΚΛΞΦΧψωЄДЛСХЧЭф‿", 68: "AGNU©®æΑΝΠΨΩАПФЦмљ", 72: "&DHOQÐØĐΗΘΟЂЏИНОЪжыю",
    76: "wœЋњ—…", 80: "mЫ", 84: "MΜМшщ", 88: "@ÆŒЉЖ", 92: "ЊЮ", 96: "WШЩ",
}  # fmt: skip
_ADVANCE = {char: advance / 100 for advance, chars in ADVANCES.items() for char in chars}
_BOLDER = 1.08
_USUAL_ADVANCE = 0.56


@cache
def _advance(char: str) -> float:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(char) in "WF":
        return 1.0
    base = unicodedata.normalize("NFKD", char)[0]
    return _ADVANCE.get(char) or _ADVANCE.get(base, _USUAL_ADVANCE)


def plain(text: str) -> str:
    """Turn control characters and runs of white space into single spaces."""
    return " ".join(CONTROLS.sub(" ", text).split())


def text_width(text: str, bold: bool = False) -> float:
    """Return the width of a line, in ems."""
    return sum(map(_advance, text)) * (_BOLDER if bold else 1)


def wrap(text: str, ems: float) -> list[str]:
    """Break text into lines of at most `ems`: at spaces, and inside a word that is longer."""
    lines, room = list[str](), 0.0
    for word in re.findall(r"\S+ ?", plain(text)):
        for part in [word] if text_width(word.rstrip()) <= ems else word:
            if not lines or text_width(part.rstrip()) > room:
                lines.append("")
                room = ems
            lines[-1] += part
            room -= text_width(part)
    return [line.strip() for line in lines]


def text_element(
    text: str, left: float, baseline: float, size: float, width: float, attributes: str = ""
) -> str:
    return (
        f'<text x="{left:.0f}" y="{baseline:.0f}" font-size="{size:.0f}" '
        f'textLength="{max(width, 1):.0f}" lengthAdjust="spacingAndGlyphs"{attributes}>'
        f"{escape(text, quote=False)}</text>"
    )
