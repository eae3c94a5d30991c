"""The values of ABC's fields: key, metre, tempo and text."""

import html
import re
import unicodedata
from dataclasses import dataclass, field
from fractions import Fraction

from generator.music.key import MODES, Key, spelling_of
from generator.music.metre import Metre
from generator.readers.text import LONGEST_TEXT, plain_text
from generator.readers.values import signature_alter, written_metre

MOST_SECTIONS = 200
ALTERS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
_MODE_WORDS = {mode[:3]: mode for mode in MODES} | {"m": "minor", "aeo": "minor", "ion": "major"}
_ACCENTS = dict(
    zip("`'^~\"cvHu", "\u0300\u0301\u0302\u0303\u0308\u0327\u030c\u030b\u0306", strict=True)
)
_LIGATURES = {
    "ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ",
    "aa": "å", "AA": "Å", "/o": "ø", "/O": "Ø",
}  # fmt: skip


@dataclass(frozen=True)
class Signature:
    """`key` is None where the field names no mode: "K:D" is also written for A mixolydian."""

    fifths: int = 0
    key: Key | None = None
    extra: dict[str, int] = field(default_factory=dict)

    def alter(self, step: str) -> int:
        return self.extra.get(step, signature_alter(step, self.fifths))


def parse_key(value: str, before: Signature) -> Signature:
    """Read a K: field such as "Ador", "F# minor", "D Phr ^f" or "G clef=bass"."""
    value = re.sub(r'\w+=("[^"]*"|\S+)|(?i:\b(treble|bass|alto|tenor|perc)\S*)', "", value).strip()
    extra = {
        step.upper(): ALTERS[sign] for sign, step in re.findall(r"(\^\^?|__?|=)([a-gA-G])", value)
    }
    if value.lower().startswith("none"):
        return Signature(0, None, extra)
    if value.lower().startswith("hp"):  # the Highland pipes' scale
        return Signature(2, Key(3, "mixolydian"), extra)
    if not value or value[0] in "^_=":
        return Signature(before.fifths, before.key, extra) if extra else before
    found = re.match(r"([A-Ga-g])\s?([#b♯♭]|n\b|)\s*([A-Za-z]{0,3})", value)
    word = found[3].lower() if found else ""
    if not found or word not in (*_MODE_WORDS, "", "exp"):
        raise ValueError(f"K:{value[:20]} is not a key; write one like K:G, K:Em or K:Ador")
    tonic = spelling_of(found[1], (found[2] in ("#", "♯")) - (found[2] in ("b", "♭")))
    if re.search(r"(?i)\bexp\b|^..?exp", value):
        return Signature(0, None, extra)
    key = Key(tonic, _MODE_WORDS.get(word, "major"))
    return Signature(key.signature, key if word else None, extra)


def parse_metre(value: str) -> Metre | None:
    text = value.replace(" ", "").upper()
    if text in ("C", "C|"):
        return Metre.parse(text)
    if found := re.match(r"\(?([\d+]+)\)?/(\d+)", text):
        return written_metre(found[1], found[2])
    if text.lower() in ("", "none", "free"):
        return None
    raise ValueError(f"M:{value[:20]} is not a metre; write one like M:3/4, M:C or M:none")


def parse_unit(value: str) -> Fraction:
    """Read an L: field, in quarters."""
    found = re.match(r"([1-9]\d{0,2})(?:\s*/\s*([1-9]\d{0,2}))?", value)
    if not found:
        raise ValueError(f"L:{value[:20]} is not a note length; write one like L:1/8")
    return Fraction(4 * int(found[1]), int(found[2] or 1))


def parse_tempo(value: str) -> float | None:
    """Read a Q: field as quarters a minute. The old form without a note value is ambiguous."""
    found = re.search(r"((?:\d{1,2}/[1-9]\d?\s*){1,4})=\s*(\d{1,4})", value)
    if not found:
        return None
    beat = sum(map(Fraction, re.findall(r"\d+/[1-9]\d?", found[1])))
    return float(4 * beat * int(found[2]))


def parse_shift(value: str) -> int | None:
    """Read the semitones from written to sounding pitch, if a K: or V: field gives them."""
    value = re.sub(r'\b(?:name|nm|subname|sname|snm)=(?:"[^"]*"|\S+)', "", value)
    clef = re.search(r"\b(?:clef=[A-Za-z]+|treble|bass|alto|tenor)\d?([+-]8)?", value)
    octave = re.search(r"\boctave=([+-]?\d)", value)
    transpose = re.search(r"\b(?:transpose|t)=([+-]?\d\d?)", value)
    if not (clef or octave or transpose):
        return None
    octaves = (int(clef[1]) // 8 if clef and clef[1] else 0) + (int(octave[1]) if octave else 0)
    return 12 * octaves + (int(transpose[1]) if transpose else 0)


def parse_order(value: str) -> list[str]:
    """Read the order of a P: field in the header, such as "AABA" or "A(BC)2"; else nothing."""
    if not re.fullmatch(r"(?:[A-Z)]\d{0,2}|[(. ,-])+", value[: MOST_SECTIONS + 1] or "?"):
        return []
    groups: list[list[str]] = [[]]
    for token in re.finditer(r"([A-Z()])(\d*)", value[: MOST_SECTIONS + 1]):
        if token[1] == "(":
            groups.append([])
            continue
        names = groups.pop() if token[1] == ")" and len(groups) > 1 else [token[1]]
        groups[-1] += names * int(token[2] or 1)
        if len(groups[-1]) > MOST_SECTIONS:
            raise ValueError(f"P: may order {MOST_SECTIONS} parts at most")
    return [name for group in groups for name in group]


def parse_text(value: str, longest: int = LONGEST_TEXT) -> str:
    r"""Resolve the escapes in a text: \"u, \ss, \u00fc and &uuml;."""

    def resolve(found: re.Match[str]) -> str:
        if found[1]:
            return chr(int(found[1], 16))
        if found[2] in _LIGATURES:
            return _LIGATURES[found[2]]
        if found[2][0] in _ACCENTS and len(found[2]) == 2:
            return unicodedata.normalize("NFC", found[2][1] + _ACCENTS[found[2][0]])
        return found[2] if found[2] in "%&\\-" else found[0]

    value = re.sub(r"(?<!\\)\\[tn]", " ", value)  # a tab or a new line
    escaped = re.sub(r"\\(?:u([0-9a-fA-F]{4})|([-%&\\]|\S[A-Za-z]))", resolve, value)
    return plain_text(
        re.sub(r"&#?\w{1,8};", lambda found: html.unescape(found[0]), escaped), longest
    )
