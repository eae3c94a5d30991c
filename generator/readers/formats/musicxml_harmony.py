"""MusicXML's <harmony> and <figured-bass> as the text that a musician would type."""

import re
from contextlib import suppress
from xml.etree.ElementTree import Element

from generator.music.chords import Degree, symbol_text
from generator.music.chords.numerals import INVERSIONS, ROMAN
from generator.music.key import spelling_name, spelling_of
from generator.readers.score import DirectionKind
from generator.readers.text import plain_text
from generator.readers.values import decimal_number, whole_number

_ACCIDENTALS = {
    "sharp": "#", "flat": "b", "natural": "n", "double-sharp": "##", "sharp-sharp": "##",
    "flat-flat": "bb", "plus": "+", "slash": "+", "back-slash": "+", "vertical": "+", "cross": "+",
}  # fmt: skip
_NUMERAL_SIGNS = {"half-diminished": "ø", "diminished": "o", "augmented": "+"}


def _alter(text: str | None) -> int:
    return min(max(round(decimal_number(text or "0")), -2), 2)


def _spelling(harmony: Element, part: str) -> int | None:
    """Read the <root> or the <bass>."""
    step = harmony.findtext(f"{part}/{part}-step", "").strip()
    if not re.fullmatch("[A-Ga-g]", step):
        return None
    return spelling_of(step, _alter(harmony.findtext(f"{part}/{part}-alter")))


def _symbol(harmony: Element, kind: str, shown: str) -> str:
    root, bass = _spelling(harmony, "root"), _spelling(harmony, "bass")
    degrees = [
        Degree(
            whole_number(degree.findtext("degree-value", "")),
            _alter(degree.findtext("degree-alter")),
            degree.findtext("degree-type", "add").strip(),
        )
        for degree in harmony.findall("degree")[:8]
    ]
    if kind == "none" or root is None:
        return shown or "N.C."
    with suppress(ValueError):
        return symbol_text(root, kind, degrees, bass)
    return (
        spelling_name(root) + (shown or kind) + ("" if bass is None else f"/{spelling_name(bass)}")
    )


def _numeral(harmony: Element, kind: str, shown: str) -> str:
    """Read a Roman numeral, which is either whole in its root's text or spelled out."""
    roots = [
        root.get("text") or root.text or ""
        for root in (*harmony.iter("function"), *harmony.iter("numeral-root"))
    ]
    root, *targets = [
        ROMAN[int(text) - 1] if re.fullmatch("[1-7]", text) else text
        for text in map(plain_text, roots or [""])
    ]
    if root.upper() in ROMAN:
        if re.match("minor|diminished|half", kind):
            root = root.lower()
        if not shown:
            figures = INVERSIONS[4 if re.search("seventh|dominant|half", kind) else 3]
            inversion = whole_number(harmony.findtext("inversion", "0")) % len(figures)
            sign = next((s for name, s in _NUMERAL_SIGNS.items() if kind.startswith(name)), "")
            shown = sign + figures[inversion]
        alter = _alter(harmony.findtext("numeral/numeral-alter"))
        root = "#" * alter + "b" * -alter + root + shown
    return "/".join([root, *targets])


def harmony_text(harmony: Element) -> tuple[DirectionKind, str]:
    kind = harmony.find("kind")
    name, shown = ("major", "") if kind is None else (kind.text or "", kind.get("text", ""))
    name, shown = plain_text(name), plain_text(shown)
    if harmony.find("function") is not None or harmony.find("numeral") is not None:
        return "numeral", plain_text(_numeral(harmony, name, shown))
    # With no kind of chord, the text may be anything that was typed in a chord's place.
    return "chord or words" if name == "none" else "symbol", _symbol(harmony, name, shown)


def figures_text(figured_bass: Element) -> str:
    """Write the figures from the top down. A line that only continues earlier ones is a dash."""
    figures = (
        _ACCIDENTALS.get(figure.findtext("prefix", "").strip(), "")
        + plain_text(figure.findtext("figure-number"))
        + _ACCIDENTALS.get(figure.findtext("suffix", "").strip(), "")
        for figure in figured_bass.findall("figure")
    )
    return plain_text("/".join(filter(None, figures))) or "-"
