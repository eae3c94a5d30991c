"""Which of a staff's texts are chord symbols, Roman numerals or the figures of a bass."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from statistics import median
from typing import Literal

from generator.music.chords import parse_figures, parse_numeral, parse_symbol
from generator.music.key import Key
from generator.music.piece import ChordLabel
from generator.readers.score import Direction, Staff, StaffMeasure

Kind = Literal["symbol", "numeral", "figures"]

HIGHEST_BASS = 62  # the median MIDI pitch of a line that can bear figures
LONGEST_LABEL = 30
# A root and then no word: a symbol that is perhaps mistyped, unlike "Fine", "Amen" or "D.C."
_LIKE_A_SYMBOL = re.compile(r"\(?[A-H](?:[#♯♭]\S*|[A-Za-z]{0,4}[\d/+°ø]\S*|m?)")
# Older ABC collections write the bass F sharp as "/f+".
_SIGNED_BASS = re.compile(r"(?<=/[a-g])[+-]$")


def _parses(parse: Callable[..., object], text: str, *context: object) -> bool:
    with suppress(ValueError):
        return len(text) <= LONGEST_LABEL and parse(text, *context) is not None
    return False


def figure_steps(text: str) -> list[str]:
    """Divide figures that change over one note: "4-3", "6/4-5/3" or, row by row, "6-5/4-3"."""
    dash = r"(?<=[\w#])\s*[-\N{EN DASH}]+\s*(?=[\w#])"
    steps = re.split(dash, text)
    if len({step.count("/") for step in steps}) == 1:
        return steps
    rows = [re.split(dash, row) for row in text.split("/")]
    count = max(map(len, rows))
    return ["/".join(row[min(step, len(row) - 1)] for row in rows) for step in range(count)]


@lru_cache(1 << 10)
def _tidy_symbol(text: str) -> str | None:
    text = _SIGNED_BASS.sub(lambda sign: "#" if sign[0] == "+" else "b", text)
    return str(parse_symbol(text)) if _parses(parse_symbol, text) else None


@lru_cache(1 << 10)
def _kind(text: str) -> Kind | None:
    """Tell what a text would be if it were harmony."""
    if _parses(parse_numeral, text, Key(0)):
        return "numeral"
    if _tidy_symbol(text):
        return "symbol"
    is_figures = all(_parses(parse_figures, step, 0, 0) for step in figure_steps(text))
    return "figures" if is_figures and re.search(r"[\d#♯♭♮]|^[bn]$", text) else None


def _credible(kind: Kind, texts: list[str], staff: Staff) -> bool:
    """Tell harmony in free text from fingerings, numbers of verses and letters of sections."""
    if kind == "figures":
        pitches = [tone.pitch or 0 for tone in staff.notes]
        return bool(pitches) and median(pitches) <= HIGHEST_BASS and "1" not in texts
    if kind == "numeral":
        return len(texts) > 1 and any(re.search(r"(?<![Ii])V(?![Ii])", text) for text in texts)
    return len(texts) >= max(3, len(staff.measures) / 3) and (
        len(set(texts)) < len(texts) or any(len(text) > 1 for text in texts)
    )


def _take_labels_from_words(staff: Staff) -> None:
    """Turn a line of lyrics into labels if nearly all of it is harmony, as students type it."""
    verses = defaultdict(list)
    for measure in staff.measures:
        for tone in measure.tones:
            for lyric in tone.lyrics:
                verses[tone.layer, lyric.verse].append((measure, tone, lyric))
    for (_, verse), sung in verses.items():
        texts = [lyric.text for _, _, lyric in sung]
        if len(texts) < 2 or sum(map(bool, map(_kind, texts[:5]))) < len(texts[:5]) - 1:
            continue
        kinds = list(map(_kind, texts))
        kind: Kind = "numeral" if kinds.count("numeral") >= kinds.count("figures") else "figures"
        if kinds.count(kind) >= 0.75 * len(kinds) and _credible(kind, texts, staff):
            for measure, tone, lyric in sung:
                tone.lyrics = [other for other in tone.lyrics if other.verse != verse]
                measure.directions.append(Direction(tone.start, kind, lyric.text))


def _spread(
    measure: StaffMeasure, figures: Direction, ends: dict[Fraction, Fraction]
) -> Iterator[Direction]:
    """Give each step of changing figures its time within the note above them."""
    steps = figure_steps(figures.text)
    length = ends.get(figures.start, measure.length) - figures.start
    for time, step in zip(shares(length, len(steps)), steps, strict=True):
        yield figures._replace(start=figures.start + time, text=step)


def shares(length: Fraction, count: int) -> list[Fraction]:
    """Say when each of several chords begins on one note. A dotted note divides two to one."""
    if count == 2 and length.numerator % 3 == 0 and length.numerator != 6:
        return [Fraction(0), length * 2 / 3]
    return [length * step / count for step in range(count)]


def _resolved(direction: Direction, believed: set[Kind]) -> Direction:
    """Settle the kind of a text. What stands in a chord's place is kept even if it is mistyped."""
    start, written, text, fifths = direction
    if written not in ("harmony", "chord or words", "words", "symbol"):
        return direction
    kind = "symbol" if written == "symbol" else _kind(text)
    if written == "words":
        kind = kind if kind in believed or text == "N.C." else None
    elif written == "chord or words":
        if kind == "figures" and kind not in believed:
            kind = None
        elif not kind and _LIKE_A_SYMBOL.fullmatch(text):
            kind = "symbol"
    else:
        kind = kind or "symbol"
    if kind == "symbol":
        text = ChordLabel(0, _tidy_symbol(text) or text).transposed(fifths).text
    return Direction(start, kind or "words", text)


def resolve_harmony(staff: Staff) -> None:
    """Turn the staff's texts into symbols, numerals and figures wherever they are such."""
    _take_labels_from_words(staff)
    free: dict[Kind, list[str]] = defaultdict(list)
    for measure in staff.measures:
        for _, written, text, _ in measure.directions:
            kind = _kind(text) if written in ("words", "chord or words") else None
            if kind and (written == "words" or kind == "figures"):
                free[kind].append(text)
    count = sum(d.kind == "words" for measure in staff.measures for d in measure.directions)
    if len(free["symbol"]) < count / 2:  # some of a song's words, such as "A" and "Do"
        del free["symbol"]
    believed = {kind for kind, texts in free.items() if _credible(kind, texts, staff)}
    for measure in (measure for measure in staff.measures if measure.directions):
        lowest_last = sorted(measure.tones, key=lambda tone: -(tone.pitch or 0))
        ends = {tone.start: tone.end for tone in lowest_last if tone.pitch and not tone.grace}
        stacks: dict[Fraction, list[str]] = defaultdict(list)
        others = []
        for direction in (_resolved(direction, believed) for direction in measure.directions):
            if direction.kind == "figures":
                stacks[direction.start].append(direction.text)
            else:
                others.append(direction)
        measure.directions = others + [
            step
            for start, rows in stacks.items()
            for step in _spread(measure, Direction(start, "figures", "/".join(rows[:8])), ends)
        ]
