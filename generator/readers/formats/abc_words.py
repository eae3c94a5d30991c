"""ABC's w: lines: their syllables laid under the notes, and the lines that do not fit."""

import re
from statistics import median
from typing import NamedTuple

from generator.readers.formats.abc_fields import parse_text
from generator.readers.score import ZERO, FormSign, StaffMeasure, Tone
from generator.readers.text import plain_text, syllable

Sung = list[tuple[int, Tone]]  # each note with the number of its measure, from 1

# A verse's number and the space after it. Without a stop, it must be the line's only number.
# Typesetters who want it on a note of its own write "1.~ " or hide that note.
_VERSE_NUMBER = re.compile(r"^(\(?\d\d?(?:[.:)]|\.\)|(?=\D*$)))\s+(?=[^\s\d\-_*|])")
_SECTION_ENDS = FormSign.DOUBLE_BAR | FormSign.CLOSES_REPEAT
MOST_MISSING = 0.4  # of a line's notes; a verse that leaves more is taken to stop on purpose


class WordLine(NamedTuple):
    """A w: line that reaches `used` of its `notes`, and has no note left for its `surplus`."""

    text: str
    notes: Sung
    used: int
    surplus: str


def lay_words(line: str, verse: int, notes: Sung) -> WordLine:
    """Put a w: line's syllables under `notes`. A verse's number shares the first one's note."""
    if notes and notes[0][1].look != "hidden":
        line = _VERSE_NUMBER.sub(r"\1~", line)
    place, continues = 0, False
    for found in re.finditer(r"((?:\\.|[^\s\-_*|\\])+)(-?)|[-_*|]", line):
        if place >= len(notes):
            return WordLine(line, notes, place, line[found.start() :].strip(" \t-_*|\\"))
        if found[0] == "|":
            while 0 < place < len(notes) and notes[place][0] == notes[place - 1][0]:
                place += 1
            continue
        if found[1]:
            goes_on = bool(found[2]) or bool(re.match(r"[\s_*]*-", line[found.end() :][:20]))
            text = parse_text(re.sub(r"(?<!\\)~", " ", found[1]).replace("\\-", "-"))
            if text:
                notes[place][1].lyrics.append(syllable(text, verse, continues, goes_on))
            continues = goes_on
        place += 1
    return WordLine(line, notes, place, "")


def _stops_early(line: WordLine, measures: list[StaffMeasure]) -> bool:
    """Tell a line that lacks syllables from one that ends on a melisma or before a refrain."""
    left = [tone for _, tone in line.notes[line.used :]]
    if not 0 < len(left) <= MOST_MISSING * len(line.notes) or line.text[-1] in "_*\\":
        return False
    bar, last = line.notes[line.used - 1]
    before_double_bar = line.notes[line.used][0] > bar and measures[bar - 1].signs & _SECTION_ENDS
    is_long = last.duration > median(tone.duration for _, tone in line.notes)
    ends_phrase = last.fermata or last.breath or last.tied or before_double_bar
    if ends_phrase or (is_long and last.duration >= left[0].duration * 2):
        return False
    if any(tone.lyrics for tone in left):  # another verse goes on, perhaps to a refrain's upbeat
        return max(tone.duration for tone in left) >= last.duration
    is_slurred = left[-1].closes_slurs and not any(tone.opens_slurs for tone in left)
    return not is_slurred and line.notes[-1][0] > bar


def mark_misfits(lines: list[WordLine], measures: list[StaffMeasure]) -> None:
    """Leave a direction at the last syllable of each line that has too many or too few."""
    for line in lines:
        if not (line.surplus or _stops_early(line, measures)):
            continue
        bar, last = line.notes[line.used - 1] if line.used else (1, None)
        measures[bar - 1].add_direction(
            last.start if last else ZERO,
            "extra syllables" if line.surplus else "missing syllables",
            plain_text((line.surplus or line.text).replace("~", " ")),
        )
