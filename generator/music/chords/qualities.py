"""The triads and seventh chords, and the notes that any chord label stands for.

Notes are spellings, as in `key.py`. An interval is a distance on the line of fifths: a major
third is 4, a minor third -3.
"""

import unicodedata
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from generator.music.key import pitch_class

# The intervals from the root to the root, third, fifth and seventh.
SPELLED = {
    "major": (0, 4, 1),
    "minor": (0, -3, 1),
    "diminished": (0, -3, -6),
    "augmented": (0, 4, 8),
    "dominant seventh": (0, 4, 1, -2),
    "minor seventh": (0, -3, 1, -2),
    "major seventh": (0, 4, 1, 5),
    "half-diminished seventh": (0, -3, -6, -2),
    "diminished seventh": (0, -3, -6, -9),
}
# The same in semitones.
QUALITIES = {name: tuple(map(pitch_class, notes)) for name, notes in SPELLED.items()}
TRIADS = {name: notes for name, notes in QUALITIES.items() if len(notes) == 3}
SEVENTHS = {name: notes for name, notes in QUALITIES.items() if len(notes) == 4}
SHARP = 7  # how far a sharp moves a note on the line of fifths

_PLAIN_SIGNS = str.maketrans(
    {"♯": "#", "♭": "b", "♮": "n", "𝄪": "##", "𝄫": "bb", "°": "o", "∅": "ø", "Ø": "ø", "⌀": "ø"}
    | dict.fromkeys("∆△^", "Δ")
    | dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}", "-")
)


class ChordTones(NamedTuple):
    """The spellings that a label asks for. `root` and `bass` are None where it leaves them open.

    `essential` are the notes without which it would be another chord, the most needed first.
    """

    spellings: tuple[int, ...]
    essential: tuple[int, ...]
    root: int | None
    bass: int | None


@cache
def members(root: int, quality: str) -> tuple[int, ...]:
    """Return the pitch classes of the root, third, fifth and any seventh."""
    return tuple((root + interval) % 12 for interval in QUALITIES[quality])


def plain_signs(text: str) -> str:
    """Replace superscripts and typographers' accidentals with what a keyboard has."""
    return unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS).strip()


def accidental(signs: str) -> int:
    """Count sharps as positive and flats as negative."""
    return signs.count("#") - signs.count("b")


def scale_note(start: int, degree: int, signature: int) -> int:
    """Return the note of a signature that lies a `degree` above `start`: 3 for a third."""
    lowest = signature - 1
    return lowest + (start + 2 * (degree - 1) - lowest) % 7


def stacked(root: int, intervals: Mapping[int, int], bass: int | None) -> ChordTones:
    """Build a chord from the interval that each of its degrees (1, 3, 5, 7, 9...) has.

    A perfect fifth may be left out of a chord with three notes or more, and so may the
    extensions below the highest, unless they are altered.
    """
    highest = max(intervals)
    needed = [
        degree
        for degree in (1, 3, 4, 2, 7, 6, 13, 11, 9, 5)
        if degree in intervals
        and not (degree == 5 and intervals[5] == 1 and len(intervals) > 2)
        and not (8 < degree < highest and intervals[degree] == scale_note(0, degree, 0))
    ]
    # An eleventh takes the place of a major third, which would lie a minor ninth below it.
    if highest == 11 and (intervals.get(3), intervals[11]) == (4, -1):
        needed.remove(3)
    given = [] if bass is None else [bass]
    spellings = [root + intervals[degree] for degree in sorted(intervals)] + given
    essential = given + [root + intervals[degree] for degree in needed]
    return ChordTones(tuple(dict.fromkeys(spellings)), tuple(dict.fromkeys(essential)), root, bass)
