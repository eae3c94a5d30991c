"""What MusicXML places at a tick beside the notes: chord symbols, figures, dynamics and words."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from generator.music.chords import ChordSymbol, parse_symbol
from generator.music.key import alteration, letter
from generator.music.piece import Piece
from generator.render.annotations import Mark
from generator.render.xmlnotes import MARK_COLOUR, text

# Makes the text that is written: the words themselves, escaped, or a stand-in for the engraver.
Spell = Callable[[str], str]

_DYNAMICS = re.compile(r"p{1,6}|f{1,6}|m[pf]|sf(p{0,2}|zp?|fz)|fp|fz|rfz?|pf")
_ACCIDENTALS = {
    "#": "sharp", "b": "flat", "n": "natural", "##": "sharp-sharp", "x": "double-sharp",
    "bb": "flat-flat", "+": "plus", "\\": "back-slash",
}  # fmt: skip
_SIGN = r"(##|bb|[#bnx+\\]|)"
_FIGURE = re.compile(rf"{_SIGN}(1[0-3]|\d|){_SIGN}")
_TO_SIGNS = str.maketrans("#bn", "♯♭♮")
_FROM_SIGNS = str.maketrans("♯♭♮", "#bn")


class XmlDirection(NamedTuple):
    """An element that is still open: its <offset> comes after `opening`, and then `tag` closes.

    One that `ends` something goes with the note before its tick.
    """

    tick: int
    opening: str
    tag: str = "direction"
    ends: bool = False

    def written(self, offset: int) -> str:
        return f"{self.opening}{f'<offset>{offset}</offset>' if offset else ''}</{self.tag}>"


def _direction(
    tick: int, content: str, placement: str = "above", ends: bool = False
) -> XmlDirection:
    opening = f'<direction placement="{placement}"><direction-type>{content}</direction-type>'
    return XmlDirection(tick, opening, ends=ends)


def _with_signs(label: str) -> str:
    """Print a chord's sharps and flats as such: "Bbm7b5" becomes "B♭m7♭5"."""
    flats = r"(?:^|(?<=[/ ]))b+(?=[iIvV])|(?<=[A-G])b+|(?<=^[a-g])b(?=:)|b(?=\d)"
    return re.sub(flats, lambda found: "♭" * len(found[0]), label).replace("#", "♯")


def _chord_note(name: str, spelling: int) -> str:
    alter = f"<{name}-alter>{alteration(spelling)}</{name}-alter>" if alteration(spelling) else ""
    return f"<{name}><{name}-step>{letter(spelling)}</{name}-step>{alter}</{name}>"


def _harmony(symbol: ChordSymbol) -> str:
    if symbol.root is None:
        return '<harmony><root><root-step text="">C</root-step></root><kind text="N.C.">none</kind>'
    bass = "" if symbol.bass is None else _chord_note("bass", symbol.bass)
    degrees = "".join(
        f'<degree print-object="no"><degree-value>{value}</degree-value>'
        f"<degree-alter>{alter}</degree-alter><degree-type>{change}</degree-type></degree>"
        for value, alter, change in symbol.degrees
    )
    kind = f'<kind text="{text(symbol.suffix)}">{symbol.kind}</kind>'
    return f"<harmony>{_chord_note('root', symbol.root)}{kind}{bass}{degrees}"


def _spaced_text(tick: int, words: str, placement: str) -> XmlDirection:
    """Dress text as a chord symbol, since Verovio keeps those in a row and makes room for them."""
    root = '<root><root-step text="">C</root-step></root>'
    opening = f'<harmony placement="{placement}">{root}<kind text="{words}">other</kind>'
    return XmlDirection(tick, opening, "harmony")


def _labels(piece: Piece, kind: str) -> list[tuple[int, str]]:
    labels = (label for label in piece.chord_labels if label.kind == kind and text(label.text))
    return sorted({label.tick: label.text for label in labels}.items())


def chord_symbols(piece: Piece, stand_in: Spell | None) -> Iterator[XmlDirection]:
    for tick, label in _labels(piece, "symbol"):
        if stand_in:
            yield _spaced_text(tick, stand_in(_with_signs(label)), "above")
            continue
        try:
            yield XmlDirection(tick, _harmony(parse_symbol(label)), "harmony")
        except ValueError:
            yield _direction(tick, f"<words>{text(label)}</words>")


def numerals(piece: Piece, stand_in: Spell | None) -> Iterator[XmlDirection]:
    """Write Roman numerals as words, since music21 reads <numeral> as a chord with no notes."""
    has_figures = bool(_labels(piece, "figures"))
    for tick, label in _labels(piece, "numeral"):
        words = (stand_in or text)(_with_signs(label))
        if stand_in and not has_figures:  # Verovio would draw the two rows on one line
            yield _spaced_text(tick, words, "below")
        else:
            yield _direction(tick, f'<words default-y="-90">{words}</words>', "below")


def dynamics(piece: Piece, spell: Spell) -> Iterator[XmlDirection]:
    for start, end, sign in piece.dynamics:
        if sign in ("crescendo", "diminuendo") and start < min(end, piece.length):
            yield _direction(start, f'<wedge type="{sign}"/>')
            yield _direction(min(end, piece.length), '<wedge type="stop"/>', ends=True)
        elif _DYNAMICS.fullmatch(sign):
            yield _direction(start, f"<dynamics><{sign}/></dynamics>")
        else:
            yield _direction(start, f"<words>{spell(sign)}</words>")


def staff_texts(piece: Piece, spell: Spell) -> Iterator[XmlDirection]:
    for tick, words in piece.staff_texts:
        yield _direction(tick, f'<words font-style="italic" halign="center">{spell(words)}</words>')


def mark_texts(marks: Sequence[Mark], spell: Spell) -> Iterator[XmlDirection]:
    placed = ((max(tick for _, tick in m.notes), m.text) for m in marks if m.notes and m.text)
    for tick, words in dict.fromkeys(placed):
        style = f'color="{MARK_COLOUR}" halign="center"'
        yield _direction(tick, f"<words {style}>{spell(words)}</words>")


def _figure(figure: str, stand_in: Spell | None) -> str:
    found = _FIGURE.fullmatch(figure)
    if stand_in or not found:
        words = (stand_in or text)(figure.translate(_TO_SIGNS) if found else figure)
        return f"<figure><figure-number>{words}</figure-number></figure>"
    prefix, number, suffix = _ACCIDENTALS.get(found[1]), found[2], _ACCIDENTALS.get(found[3])
    named = {"prefix": prefix, "figure-number": number, "suffix": suffix}
    return f"<figure>{''.join(f'<{n}>{v}</{n}>' for n, v in named.items() if v)}</figure>"


def figures(piece: Piece, stand_in: Spell | None) -> dict[int, str]:
    """Return the <figure> elements at each tick, from the top down."""
    stacks = {}
    for tick, label in _labels(piece, "figures"):
        # "64" and "6#4" are two figures each.
        spaced = re.sub(r"(?<=[2-9])(?=[#bn]*\d)", " ", label.translate(_FROM_SIGNS))
        stack = [figure for figure in re.split(r"[\s/,;]+", spaced) if text(figure)]
        if stack:
            stacks[tick] = "".join(_figure(figure, stand_in) for figure in stack)
    return stacks
