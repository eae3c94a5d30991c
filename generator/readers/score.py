"""What a file says, before any choice is made: the form that every format is read into.

Time is in exact quarters, counted from the start of the measure.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from fractions import Fraction
from typing import NamedTuple

from generator.errors import UserError
from generator.music.key import Key, pitch_class, spelling_of
from generator.music.metre import QUARTER, Metre
from generator.music.piece import Lyric

MOST_TONES = 100_000
ZERO = Fraction(0)


class FormSign(Flag):
    """Signs on a measure. Those that send the player elsewhere take effect at its end."""

    NONE = 0
    OPENS_REPEAT = auto()
    CLOSES_REPEAT = auto()
    MANY_PASSES = auto()
    DOUBLE_BAR = auto()
    SEGNO = auto()
    TO_CODA = auto()
    FINE = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()


@dataclass(slots=True)
class Tone:
    """A note, or a printed rest if it has no `pitch`. A chord is several tones in one `layer`.

    `stem` is 1 for up and -1 for down. `tied` binds the tone to the next of its pitch, and
    `breath` says that the file marks the end of a phrase here.
    """

    start: Fraction
    duration: Fraction
    pitch: int | None = None
    spelling: int = 0
    layer: str = "1"
    stem: int = 0
    tied: bool = False
    grace: bool = False
    fermata: bool = False
    breath: bool = False
    lyrics: tuple[Lyric, ...] = ()

    @property
    def end(self) -> Fraction:
        return self.start + self.duration

    def set_pitch(self, step: str, alter: int, octave: int) -> None:
        self.pitch, self.spelling = spelled_pitch(step, alter, octave)

    def transpose(self, semitones: int, fifths: int) -> None:
        if self.pitch is not None:
            self.pitch += semitones
            self.spelling += fifths


@dataclass(slots=True)
class StaffMeasure:
    """`length` is how much is written in it; `ending` the number of an ending that starts here."""

    metre: Metre | None = None
    signature: int = 0
    length: Fraction = ZERO
    tones: list[Tone] = field(default_factory=list)
    marks: FormSign = FormSign.NONE
    ending: int | None = None

    @property
    def full_length(self) -> Fraction:
        return Fraction(self.metre.length, QUARTER) if self.metre else ZERO

    def add(self, tone: Tone) -> None:
        self.tones.append(tone)
        if not tone.grace:
            self.length = max(self.length, tone.end)

    def start_ending(self, numbers: str) -> None:
        passes = [int(number) for number in re.findall(r"\d+", numbers)]
        self.ending = min(passes, default=None)
        if len(passes) > 1:
            self.marks |= FormSign.MANY_PASSES

    def read_words(self, words: str) -> None:
        """Take note of a direction such as "D.C. al Fine"; other words are passed over."""
        for pattern, mark in _DIRECTIONS.items():
            if re.match(pattern, words.strip(), re.IGNORECASE):
                self.marks |= mark


_DIRECTIONS = {
    r"d\.\s?c\b|dc al\b|da\s?capo": FormSign.DA_CAPO,
    r"d\.\s?s\b|ds al\b|dal\s?segno": FormSign.DAL_SEGNO,
    r"fine\.?$": FormSign.FINE,
    r"segno$": FormSign.SEGNO,
    r"(to|al|da)\s?coda": FormSign.TO_CODA,
}


@dataclass
class Staff:
    """One staff, MIDI channel or ABC voice, at sounding pitch. `key` is the one that it names."""

    name: str = ""
    measures: list[StaffMeasure] = field(default_factory=list)
    key: Key | None = None

    @property
    def notes(self) -> list[Tone]:
        tones = (tone for measure in self.measures for tone in measure.tones)
        return [tone for tone in tones if tone.pitch is not None and not tone.grace]


@dataclass
class Score:
    """Staves from the top down.

    What is not `notated` (MIDI) has no spelling and no order of staves to rely on. What is not
    `barred` has measures that only say which metre and signature the file declares.
    """

    staves: list[Staff]
    title: str = ""
    tempo: float | None = None
    notated: bool = True
    barred: bool = True
    remarks: list[str] = field(default_factory=list)


def spelled_pitch(step: str, alter: int, octave: int) -> tuple[int, int]:
    """A written note's MIDI number and spelling."""
    return 12 * (octave + 1) + pitch_class(spelling_of(step)) + alter, spelling_of(step, alter)


def written_metre(count: str, unit: str) -> Metre | None:
    """A time signature whose count may be a sum, like 3+2; None if it cannot be printed."""
    beats = sum(map(int, re.findall(r"\d+", count)))
    known = unit.strip() in ("1", "2", "4", "8", "16", "32")
    return Metre(beats, int(unit)) if known and 0 < beats < 1000 else None


def dotted(value: Fraction, dots: int) -> Fraction:
    return value * (2 - Fraction(1, 2 ** min(dots, 8)))


def signature_alter(step: str, signature: int) -> int:
    """The sharp or flat that a key signature gives to a letter."""
    return (signature + 5 - spelling_of(step)) // 7


def check_tone_count(count: int) -> None:
    if count > MOST_TONES:
        raise UserError(f"it has over {MOST_TONES:,} notes, rests or bars; save a shorter extract")


class Tune(NamedTuple):
    """One tune of a file. `number` chooses it, as `--tune` or `tune=`, and no other."""

    number: str
    title: str


def numbered(titles: Sequence[str], numbers: Sequence[str] = ()) -> list[Tune]:
    """Number tunes as their file does, or by place; "#3" is the third where a number is shared."""
    numbers = numbers or [str(place + 1) for place in range(len(titles))]
    uses = Counter(numbers)
    return [
        Tune(number if number.isdecimal() and uses[number] == 1 else f"#{place}", title)
        for place, (number, title) in enumerate(zip(numbers, titles, strict=True), 1)
    ]


def choose_tune(tunes: Sequence[Tune], wanted: str | None) -> int:
    """Find the index of the tune that is meant by a number, a place or words of a title."""
    if wanted is None:
        return 0
    wanted = wanted.strip()
    places = [str(place + 1) for place in range(len(tunes))]
    titles = [tune.title.casefold() for tune in tunes]
    for names in ([tune.number for tune in tunes], places, titles):
        if wanted.casefold() in names:
            return names.index(wanted.casefold())
    found = [] if wanted.isdigit() else [i for i, t in enumerate(titles) if wanted.casefold() in t]
    if len(found) == 1:
        return found[0]
    shown = found or range(len(tunes))
    choices = "; ".join(" ".join(tunes[index]).strip() for index in shown[:12])
    problem = "several tunes match" if found else "there is no tune"
    more = "; …" if len(shown) > 12 else ""
    raise UserError(f"{problem} {wanted!r}; give --tune one of: {choices}{more}")
