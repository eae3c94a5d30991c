"""Figured bass: the intervals above a bass note, in the notes of the key signature."""

import re

from generator.music.chords.qualities import SHARP, ChordTones, plain_signs, scale_note
from generator.music.key import alteration

# What the customary abbreviations leave unwritten.
_IMPLIED = {
    (): (3, 5), (3,): (5,), (5,): (3,), (8,): (3, 5), (3, 8): (5,), (5, 8): (3,),
    (6,): (3,), (6, 8): (3,), (7,): (3, 5), (3, 7): (5,), (5, 7): (3,), (7, 8): (3, 5),
    (5, 6): (3,), (3, 4): (6,), (2,): (4, 6), (2, 4): (6,), (2, 6): (4,),
    (4,): (5,), (4, 8): (5,), (4, 7): (5,), (4, 9): (5,),
    (9,): (3, 5), (3, 9): (5,), (5, 9): (3,), (7, 9): (3, 5), (6, 9): (3,),
}  # fmt: skip
_SIGN = r"(?:##|bb|[#bnx+\\])"
_FIGURE = re.compile(rf"({_SIGN}?)(1[0-3]|[1-9])({_SIGN}?)|({_SIGN})")


def _altered(note: int, sign: str) -> int:
    """Apply an accidental. As in older prints, a sharp cancels a flat, and a flat a sharp."""
    now = alteration(note)
    wanted = {
        "": now, "n": 0, "#": min(now + 1, 1), "b": max(now - 1, -1), "##": 2, "x": 2, "bb": -2,
    }.get(sign, now + 1)  # fmt: skip
    return note + SHARP * (wanted - now)


def _written(text: str) -> dict[int, str]:
    """Return the accidental of each figure. One that stands alone belongs to the third."""
    figures = {}
    for word in re.split(r"[\s/,;]+", re.sub(r"[()\[\]]", "", plain_signs(text))):
        # In "6#4" the sharp belongs to the 4, and in "64#" too.
        word = re.sub(r"(?<=\d)(?=[#bn]+\d)", " ", word)
        if _FIGURE.sub("", word).strip():
            raise ValueError(f"{text!r} is not figured bass; write figures like '6', '6/4' or '#'")
        for before, number, after, alone in _FIGURE.findall(word):
            figure = int(number or 3)
            figures[figure - 7 if figure > 9 else figure] = before or after or alone
    return figures


def transposed_figures(text: str, bass: int, signature: int, fifths: int) -> str:
    """Rewrite the accidentals of figures for a bass and signature that move by `fifths`."""
    figures = []
    for figure, sign in _written(text).items():
        if sign and sign not in "+\\":
            note = _altered(scale_note(bass, figure, signature), sign) + fifths
            sign = "#" * alteration(note) + "b" * -alteration(note) or "n"
        figures.append(sign if sign and figure == 3 and "3" not in text else f"{sign}{figure}")
    return "/".join(figures)


def parse_figures(text: str, bass: int, signature: int) -> ChordTones:
    """Read figures such as "6/4", "7 #" or "b6" over the spelling `bass`, or raise ValueError.

    No figures at all mean a triad in root position.
    """
    written = _written(text)
    numbers = tuple(sorted(written))
    implied = _IMPLIED.get(numbers, ())
    if numbers == (4,) and written[4] in ("#", "+", "\\"):
        implied = (2, 6)
    notes = {
        figure: _altered(scale_note(bass, figure, signature), written.get(figure, ""))
        for figure in (*numbers, *implied)
        if figure not in (1, 8) or written[figure]
    }
    # Over a sharpened bass, a lone diminished fifth stands for 6/5 as often as for 5/3.
    optional = [scale_note(bass, 6, signature)] if numbers == (5,) and notes[5] == bass - 6 else []
    needed = [figure for figure in notes if figure != 5 or 6 in notes or notes[5] != bass + 1]
    needed.sort(key=lambda figure: (figure not in written, figure != 3))
    return ChordTones(
        tuple(dict.fromkeys([bass, *(notes[figure] for figure in sorted(notes)), *optional])),
        tuple(dict.fromkeys([bass, *(notes[figure] for figure in needed)])),
        None,
        bass,
    )
