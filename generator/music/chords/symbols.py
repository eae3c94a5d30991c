"""A lead sheet's chord symbols, such as "F#m7/A", and their form in MusicXML's <harmony>."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from generator.music.chords.qualities import (
    SHARP,
    SPELLED,
    ChordTones,
    accidental,
    plain_signs,
    scale_note,
    stacked,
)
from generator.music.key import alteration, letter, spelling_of

Intervals = dict[int, int]  # for each degree of a chord, its interval from the root


def _interval(degree: int, alter: int = 0) -> int:
    """Return a degree's interval in a dominant chord, from which alterations are counted."""
    return scale_note(0, degree, -1) + SHARP * alter


def _chord(quality: str, *added: int) -> Intervals:
    intervals = dict(zip((1, 3, 5, 7), SPELLED[quality], strict=False))
    return intervals | {degree: _interval(degree) for degree in added}


# MusicXML's kinds of chord, each with its usual suffix and its notes.
_KINDS: dict[str, tuple[str, Intervals]] = {
    "major": ("", _chord("major")),
    "minor": ("m", _chord("minor")),
    "diminished": ("dim", _chord("diminished")),
    "augmented": ("aug", _chord("augmented")),
    "dominant": ("7", _chord("dominant seventh")),
    "major-seventh": ("maj7", _chord("major seventh")),
    "minor-seventh": ("m7", _chord("minor seventh")),
    "diminished-seventh": ("dim7", _chord("diminished seventh")),
    "half-diminished": ("m7b5", _chord("half-diminished seventh")),
    "augmented-seventh": ("aug7", _chord("augmented", 7)),
    "major-minor": ("m(maj7)", _chord("minor") | {7: _interval(7, 1)}),
    "major-sixth": ("6", _chord("major", 6)),
    "minor-sixth": ("m6", _chord("minor", 6)),
    "dominant-ninth": ("9", _chord("dominant seventh", 9)),
    "major-ninth": ("maj9", _chord("major seventh", 9)),
    "minor-ninth": ("m9", _chord("minor seventh", 9)),
    "dominant-11th": ("11", _chord("dominant seventh", 9, 11)),
    "major-11th": ("maj11", _chord("major seventh", 9, 11)),
    "minor-11th": ("m11", _chord("minor seventh", 9, 11)),
    "dominant-13th": ("13", _chord("dominant seventh", 9, 11, 13)),
    "major-13th": ("maj13", _chord("major seventh", 9, 11, 13)),
    "minor-13th": ("m13", _chord("minor seventh", 9, 11, 13)),
    "suspended-second": ("sus2", {1: 0, 2: 2, 5: 1}),
    "suspended-fourth": ("sus4", {1: 0, 4: -1, 5: 1}),
    "power": ("5", {1: 0, 5: 1}),
}
# Kinds that are read but never written. Programs also write some that the standard lacks.
_OTHER_KINDS = {
    "Neapolitan": "", "Italian": "7no5", "French": "7b5", "German": "7", "Tristan": "m7b5",
    "pedal": "(no3no5)", "dominant-seventh": "7", "half-diminished-seventh": "m7b5",
    "minor-major": "m(maj7)", "augmented-ninth": "aug9", "suspended-fourth-seventh": "7sus4",
}  # fmt: skip

_NO_CHORD = re.compile(r"n\.? ?c\.?|no chord|tacet", re.IGNORECASE)
_SYMBOL = re.compile(
    r"(?P<root>[A-G]|[a-g](?=[#b]?m(?!aj)))(?P<sign>##?|bb?|n(?!o)|)(?P<suffix>.*?)"
    r"(?: */ *(?P<bass>[A-Ga-g])(?P<bass_sign>##?|bb?|n|))?"
)
_MAJOR = r"(?i:major|maj|ma(?!dd))|M(?![iI])|Δ|j"
_QUALITY = re.compile(
    r"(?:(?P<minor>(?i:minor|min|mi)|m(?!aj|a(?!dd))|-)|(?P<diminished>(?i:dim)|o(?!mit)|0)"
    r"|(?P<half>ø)|(?P<augmented>(?i:aug)|\+)|(?i:dom))?\.?"
    rf"(?:\(?(?P<major>{_MAJOR})\.?)?(?P<number>13|11|[245679])?"
)
_MODIFIER = re.compile(
    r"[(),]|/(?=.)|(?i:sus)(?P<sus>[24]?)|(?i:no|omit)(?P<omit>1[13]|[13579])(?:rd|th)?|(?P<alt>alt)"
    rf"|(?i:add)?(?P<sign>[#b+-]|{_MAJOR}|)(?P<degree>1[13]|[2-79])|(?P<augmented>\+|aug)"
)
_ALTERS = {"": 0, "b": -1, "-": -1}  # every other sign raises


class Degree(NamedTuple):
    """MusicXML's <degree>: `type` is "add", "alter" or "subtract".

    `alter` is in semitones: from a dominant chord's degree for "add", else from the kind's own.
    """

    value: int
    alter: int
    type: str


class ChordSymbol(NamedTuple):
    """`root` and `bass` are spellings, and `kind` is MusicXML's. "N.C." has the kind "none".

    `suffix` is what was typed between the root and the bass, with plain signs.
    """

    root: int | None
    kind: str
    degrees: tuple[Degree, ...] = ()
    bass: int | None = None
    suffix: str = ""

    def __str__(self) -> str:
        if self.root is None:
            return "N.C."
        bass = "" if self.bass is None else f"/{_name(self.bass)}"
        return f"{_name(self.root)}{self.suffix}{bass}"

    @property
    def tones(self) -> ChordTones | None:
        if self.root is None:
            return None
        intervals = dict(_KINDS[self.kind][1])
        for value, alter, change in self.degrees:
            if change == "subtract":
                del intervals[value]
            else:
                intervals[value] = intervals.get(value, _interval(value)) + SHARP * alter
        return stacked(self.root, intervals, self.bass)


def _signs(alter: int) -> str:
    return "#" * alter + "b" * -alter


def _name(spelling: int) -> str:
    return letter(spelling) + _signs(alteration(spelling))


def _basic_chord(found: re.Match[str]) -> Intervals:
    """Read the quality and number that open a suffix: the "m7" of "m7b5"."""
    triad = next((name for name in ("minor", "diminished", "augmented") if found[name]), "major")
    intervals = _chord("half-diminished seventh" if found["half"] else triad)
    number = int(found["number"] or (7 if found["major"] == "Δ" else 0))
    if number >= 7:
        alter = 1 if found["major"] else -1 if found["diminished"] else 0
        intervals[7] = _interval(7, alter)
        intervals |= {degree: _interval(degree) for degree in range(9, number + 1, 2)}
    elif number == 5 and found["minor"] == "-":
        intervals = _chord("major") | {5: _interval(5, -1)}
    elif number in (2, 4, 6):
        intervals[number] = _interval(number)
    if number in (4, 5) and found[0] == found["number"]:
        del intervals[3]
    return intervals


def _intervals(suffix: str) -> Intervals | None:
    """Read a suffix, or return None if any of it is not understood."""
    suffix = re.sub(r"^7M", "M7", suffix.replace(" ", ""))
    opening = _QUALITY.match(suffix)
    assert opening  # every part of the pattern is optional
    intervals, position = _basic_chord(opening), opening.end()
    while position < len(suffix):
        if not (found := _MODIFIER.match(suffix, position)):
            return None
        position = found.end()
        if found["sus"] is not None:
            intervals.pop(3, None)
            degree = int(found["sus"] or 4)
            intervals[degree] = _interval(degree)
        elif found["omit"]:
            intervals.pop(int(found["omit"]), None)
        elif found["alt"]:
            intervals |= {5: _interval(5, 1), 7: _interval(7), 9: _interval(9, -1)}
        elif found["augmented"]:
            intervals[5] = _interval(5, 1)
        elif found["degree"]:
            degree, alter = int(found["degree"]), _ALTERS.get(found["sign"], 1)
            intervals[degree] = _interval(degree, max(alter, 0) if degree == 7 else alter)
    return intervals or None


def _changes(plain: Intervals, wanted: Intervals) -> tuple[Degree, ...]:
    """List the degrees that turn one chord into another."""
    changes = []
    for degree in sorted(plain | wanted):
        if degree not in wanted:
            changes.append(Degree(degree, 0, "subtract"))
        elif degree not in plain:
            changes.append(Degree(degree, (wanted[degree] - _interval(degree)) // SHARP, "add"))
        elif wanted[degree] != plain[degree]:
            changes.append(Degree(degree, (wanted[degree] - plain[degree]) // SHARP, "alter"))
    return tuple(changes)


def _nearest_kind(intervals: Intervals) -> tuple[str, tuple[Degree, ...]]:
    """Choose the kind that needs the fewest changes, and least of all to its third or seventh."""

    def effort(option: tuple[str, tuple[Degree, ...]]) -> list[int]:
        values = [degree.value for degree in option[1]]
        removed = sum(degree.type == "subtract" for degree in option[1])
        return [values.count(3), len(values), values.count(7), removed]

    options = ((kind, _changes(plain, intervals)) for kind, (_, plain) in _KINDS.items())
    return min(options, key=effort)


def parse_symbol(text: str) -> ChordSymbol:
    """Read a chord symbol as people type it, or raise ValueError.

    A chord in brackets is read like any other, but an alternative, as in "G(Em)", is dropped.
    """
    plain = re.sub(r"^[(\[]\s*(.*?)\s*[)\]]$", r"\1", plain_signs(text))
    plain = re.sub(r"(?<=\S) ?\([A-G][^()]*\)$", "", plain)
    if _NO_CHORD.fullmatch(plain):
        return ChordSymbol(None, "none")
    found = _SYMBOL.fullmatch(plain)
    if not found or not (intervals := _intervals(found["suffix"])):
        raise ValueError(f"{text!r} is not a chord symbol; write one like 'G', 'Em7' or 'D/F#'")
    root = spelling_of(found["root"], accidental(found["sign"]))
    bass = spelling_of(found["bass"], accidental(found["bass_sign"])) if found["bass"] else None
    return ChordSymbol(root, *_nearest_kind(intervals), bass, found["suffix"].strip())


def symbol_text(
    root: int | None, kind: str, degrees: Iterable[Degree] = (), bass: int | None = None
) -> str:
    """Write the symbol for MusicXML's <harmony>. Raise ValueError for an unknown kind."""
    if root is None or kind == "none":
        return "N.C."
    suffix = _KINDS[kind][0] if kind in _KINDS else _OTHER_KINDS.get(kind)
    if suffix is None:
        raise ValueError(f"{kind!r} is not a kind of chord")
    plain = _intervals(suffix) or {}
    for value, alter, change in degrees:
        if change == "subtract":
            suffix += f"no{value}"
        elif (value, alter) == (7, 0) and suffix.startswith("sus"):
            suffix = f"7{suffix}"
        elif (value, alter) == (9, 0) and suffix in ("6", "m6"):
            suffix += "/9"
        else:
            if change == "alter":
                alter += (plain.get(value, _interval(value)) - _interval(value)) // SHARP
            sign = "maj" if (value, alter) == (7, 1) else _signs(alter) or "add"
            # Brackets keep the sign from joining the root.
            suffix += f"{sign}{value}" if suffix or not alter else f"({sign}{value})"
    return str(ChordSymbol(root, kind, (), bass, suffix))
