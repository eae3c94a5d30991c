"""What a file says, before any choice is made: the form that every format is read into.

Time is in exact quarters, counted from the start of the measure.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from fractions import Fraction
from typing import Literal, NamedTuple

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre
from generator.music.piece import Lyric
from generator.readers.page_text import PageText
from generator.readers.text import plain_text
from generator.readers.values import (
    spelled_pitch,
)

MOST_TONES = 100_000
ZERO = Fraction(0)
UNNUMBERED = -1  # an ending whose bracket has words, or nothing
DYNAMICS = re.compile(r"p{1,4}|f{1,4}|m[pf]|sfz?|sfp|fz|fp|rfz?")


class FormSign(Flag):
    """Signs on a measure. Those that send the player elsewhere take effect at its end."""

    NONE = 0
    OPENS_REPEAT = auto()
    CLOSES_REPEAT = auto()
    MANY_PASSES = auto()
    DOUBLE_BAR = auto()
    SEGNO = auto()
    CODA = auto()  # the sign, on the bar line before the measure
    TO_CODA = auto()
    FINE = auto()
    DA_CAPO = auto()
    DAL_SEGNO = auto()


OPENING_SIGNS = FormSign.OPENS_REPEAT | FormSign.SEGNO | FormSign.CODA
_JUMP_WORDS = {
    r"d\.\s?c\b|dc al\b|dc$|da\s?capo": FormSign.DA_CAPO,
    r"d\.\s?s\b|ds al\b|ds$|dal\s?segno": FormSign.DAL_SEGNO,
    r"fine\.?$": FormSign.FINE,
    r"(to|al|da)\s?(coda|[\U0001d10c\ue048⊕])": FormSign.TO_CODA,
}
Look = Literal["", "hidden", "small", "slash"]  # how a note is printed, if not plainly
DirectionKind = Literal[
    "symbol", "numeral", "figures", "harmony", "chord or words", "words",
    "dynamic", "hairpin", "segno", "coda", "omitted", "extra syllables", "missing syllables",
]  # fmt: skip


class Direction(NamedTuple):
    """Something written above or below the staff, at a time in its measure.

    "harmony" is a symbol, a numeral or figures, "chord or words" stands where ABC puts a chord,
    and "words" is free text; `resolve_harmony` settles those, and moves a symbol by `fifths` to
    sounding pitch. A hairpin's text is "crescendo", "diminuendo", or empty at its end. The text
    of an "omitted" one names a sign that a piece has no place for. "extra syllables" and
    "missing syllables" stand at the end of a line of words that does not fit its notes.
    """

    start: Fraction
    kind: DirectionKind
    text: str = ""
    fifths: int = 0


class CarriedAccidental(NamedTuple):
    """How far an accidental earlier in the measure moves a note from its signature's pitch."""

    since: Fraction
    semitones: int


@dataclass(slots=True)
class Tone:
    """A note, or a printed rest if it has no `pitch`. A chord is several tones in one `layer`.

    `stem` is 1 for up and -1 for down. `tied` binds the tone to the next of its pitch. `breath` is
    a printed breath mark after it, and `ends_phrase` any other sign that a phrase ends with it.
    Readers name the slurs that open and close on it, from which `bind_slurs` sets `slurred`.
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
    ends_phrase: bool = False
    lyrics: list[Lyric] = field(default_factory=list)
    opens_slurs: tuple[str, ...] = ()
    closes_slurs: tuple[str, ...] = ()
    slurred: bool = False
    look: Look = ""
    carried: CarriedAccidental | None = None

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
    """One staff's share of a bar. `length` is how much is written in it.

    `ending` is the number of an ending that starts here, and `section` the name of a section.
    """

    metre: Metre | None = None
    signature: int = 0
    length: Fraction = ZERO
    tones: list[Tone] = field(default_factory=list)
    signs: FormSign = FormSign.NONE
    ending: int | None = None
    section: str = ""
    directions: list[Direction] = field(default_factory=list)

    @property
    def full_length(self) -> Fraction:
        return Fraction(self.metre.length, QUARTER) if self.metre else ZERO

    def add(self, tone: Tone) -> None:
        self.tones.append(tone)
        if not tone.grace:
            self.length = max(self.length, tone.end)

    def start_ending(self, label: str) -> None:
        passes = [int(number) for number in re.findall(r"(?<!\d)[1-9]\d?(?!\d)", label)]
        self.ending = min(passes, default=UNNUMBERED)
        if len(passes) > 1:
            self.signs |= FormSign.MANY_PASSES

    def add_direction(self, start: Fraction, kind: DirectionKind, text: str = "") -> None:
        self.directions.append(Direction(start, kind, text))

    def omit(self, start: Fraction, what: str) -> None:
        self.add_direction(start, "omitted", what)

    def add_text(
        self, start: Fraction, written: str, kind: DirectionKind = "words", fifths: int = 0
    ) -> None:
        """Take text above or below the staff, which may be a jump such as "D.C. al Fine"."""
        text = plain_text(written)
        signs = [sign for words, sign in _JUMP_WORDS.items() if re.match(words, text, re.I)]
        if signs:
            self.signs |= signs[0]
        elif re.fullmatch(r"(?i)segno|[\U0001d10b\ue047]", text):
            self.add_direction(start, "segno")
        elif re.fullmatch(r"(?i)(coda\W*|[\U0001d10c\ue048⊕] ?){1,2}", text):
            self.add_direction(start, "coda")
        elif DYNAMICS.fullmatch(text) and (kind == "words" or text != "f"):
            self.add_direction(start, "dynamic", text)
        elif text:
            self.directions.append(Direction(start, kind, text, fifths))

    def hold_last_notes(self) -> None:
        """Take a fermata on the closing bar line for one on the notes before it."""
        last = max((tone.end for tone in self.tones if not tone.grace), default=ZERO)
        for tone in self.tones:
            tone.fermata |= tone.end == last


@dataclass
class Staff:
    """One staff, MIDI channel or ABC voice, at sounding pitch. `key` is the one that it names.

    ABC voices that are printed on one staff have the same `shared` number, above 0.
    """

    name: str = ""
    measures: list[StaffMeasure] = field(default_factory=list)
    key: Key | None = None
    shared: int = 0

    @property
    def written_measures(self) -> list[StaffMeasure]:
        """The measures, without the empty one that a closing bar line opens."""
        last = self.measures[-1:]
        return self.measures[:-1] if last and not last[0].length else self.measures

    @property
    def notes(self) -> list[Tone]:
        tones = (tone for measure in self.measures for tone in measure.tones)
        return [tone for tone in tones if tone.pitch is not None and not tone.grace]


@dataclass
class Score:
    """Staves from the top down.

    What is not `notated` (MIDI) has no spelling and no order of staves to rely on. What is not
    `barred` has measures that only say which metre and signature the file declares. `order`
    names the sections in the order of playing; if it is `order_is_whole`, it includes the repeats.
    """

    staves: list[Staff]
    text: PageText = field(default_factory=PageText)
    tempo: float | None = None
    notated: bool = True
    barred: bool = True
    remarks: list[str] = field(default_factory=list)
    order: list[str] = field(default_factory=list)
    order_is_whole: bool = False

    def set_tempo(self, tempi: Sequence[float]) -> None:
        """Take the first of a file's tempi, since a piece has one."""
        self.tempo = tempi[0] if tempi else None
        if len(set(tempi)) > 1:
            self.text.omit("changes of tempo")


def check_tone_count(count: int) -> None:
    if count > MOST_TONES:
        raise UserError(f"it has over {MOST_TONES:,} notes, rests or bars; save a shorter extract")
