"""The Humdrum spines that go with **kern: chord symbols, numerals, figures and dynamics."""

import re
from contextlib import suppress
from fractions import Fraction

from generator.music.chords import symbol_text
from generator.music.key import spelling_of
from generator.readers.score import StaffMeasure
from generator.readers.text import plain_text, quoted

_SYMBOLS = ("**mxhm", "**jazz", "**harte", "**chord", "**chords", "**irb")
_FIGURES = ("**fb", "**fba", "**bnum")
HARMONY = (*_SYMBOLS, *_FIGURES, "**harm", "**rn", "**cdata")
_HAIRPINS = {"<": "crescendo", ">": "diminuendo", "[": "", "]": ""}


def _symbol(kind: str, token: str) -> str:
    """Write "B- minor-seventh/F" (**mxhm), "2B-:min7/F" (**jazz) or "Bb:min7" as musicians do."""
    text = re.sub(r"^[\d.]+|[;:]", "", token)
    if kind in ("**mxhm", "**jazz"):
        text = re.sub(r"(?<![A-Za-z])([A-G])(-+)", lambda n: n[1] + "b" * len(n[2]), text)
    if found := re.fullmatch(r"([A-G])([#b]{0,2}) ([\w-]+)(/.*)?", text):
        root = spelling_of(found[1], found[2].count("#") - found[2].count("b"))
        with suppress(ValueError):
            return symbol_text(root, found[3]) + (found[4] or "")
    return "N.C." if text in ("r", "N") else text.replace("hdim7", "m7b5")


def _numeral(token: str) -> str:
    """Drop a **harm token's duration, fermata and brackets, and write its flats as b."""
    text = re.sub(r"^[\d.]+|[;~]|\[.*", "", token).replace("-", "b")
    return text.replace("oD7", "o7").replace("om7", "ø7").replace("Lt", "It").replace("Gn", "Ger")


def read_annotation(kind: str, written: str, measure: StaffMeasure, time: Fraction) -> None:
    """Take one token of a spine that holds neither notes nor words."""
    token = plain_text(written)
    if kind in _SYMBOLS:
        measure.add_direction(time, "symbol", _symbol(kind, token))
    elif kind in _FIGURES:
        figures = re.sub(r"[/\\|]", "+", token).replace("-", "b")
        figures = "/".join(re.sub(r"[^\d#bn+_ ]", "", figures).replace("_", " ").split())
        measure.add_direction(time, "figures", figures or "-")
    elif kind in ("**harm", "**rn"):
        measure.add_direction(time, "numeral", "" if token == "r" else _numeral(token))
    elif kind == "**cdata":
        measure.add_text(time, token, "chord or words")
    elif kind in ("**dynam", "**dyn"):
        for sign in re.findall(r"[a-z]+|[<>\[\]]", token):
            if sign in _HAIRPINS:
                measure.add_direction(time, "hairpin", _HAIRPINS[sign])
            else:
                measure.add_text(time, sign)
    else:
        measure.omit(time, f"the spine {quoted(kind)}")
