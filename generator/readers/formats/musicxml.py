"""MusicXML as a score."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from xml.etree.ElementTree import Element

from generator.errors import UserError
from generator.music.key import MODES, Key
from generator.music.metre import Metre
from generator.readers.formats.musicxml_harmony import figures_text, harmony_text
from generator.readers.formats.musicxml_signs import (
    read_direction,
    read_look,
    read_lyrics,
    read_notations,
)
from generator.readers.formats.musicxml_text import read_page_text
from generator.readers.harmony_text import shares
from generator.readers.score import (
    ZERO,
    Direction,
    FormSign,
    Score,
    Staff,
    StaffMeasure,
    Tone,
    check_tone_count,
)
from generator.readers.text import plain_text
from generator.readers.values import (
    decimal_number,
    dotted,
    spelled_pitch,
    transposition_fifths,
    whole_number,
    written_metre,
    written_tempo,
)

_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
_VALUES = {name: Fraction(16, 2**place) for place, name in enumerate(_TYPES)}
_STEMS = {"up": 1, "down": -1}
MOST_STAVES = 8

_quarters = lru_cache(1 << 10)(Fraction)


@lru_cache(1 << 10)
def _divisions(text: str) -> int | Fraction:
    """Read a number of divisions, as an integer if it is one, since fractions add slowly."""
    number = abs(decimal_number(text))
    return int(number) if number.denominator == 1 else number


@lru_cache(1 << 10)
def _pitch(step: str, alter: str | None, octave: str) -> tuple[int, int]:
    if not re.fullmatch("[A-Ga-g]", step.strip()):
        raise ValueError(f"{step[:20]!r} is not the name of a note")
    return spelled_pitch(step.strip(), round(decimal_number(alter or "0")), whole_number(octave))


def _metre(time: Element) -> Metre | None:
    """Read a time signature. One such as 2/4 + 3/8 is counted in its shortest unit."""
    counts, units = time.findall("beats"), time.findall("beat-type")
    parts = [written_metre(c.text or "", u.text or "") for c, u in zip(counts, units, strict=False)]
    metres = [metre for metre in parts if metre]
    if not metres or metres != parts:
        return None
    unit = max(metre.unit for metre in metres)
    return Metre(sum(metre.count * unit // metre.unit for metre in metres), unit)


@dataclass
class _Pitching:
    """A staff's key as written, and the way from its written notes to the sounding ones."""

    written_signature: int = 0
    mode: str = ""
    semitones: int = 0
    fifths: int = 0

    @property
    def signature(self) -> int:
        return self.written_signature + self.fifths

    @property
    def key(self) -> Key | None:
        # Programs write "major" when nobody chose a mode, so it says no more than the signature.
        mode = {"aeolian": "minor", "major": ""}.get(self.mode, self.mode)
        return Key(self.signature - MODES[mode], mode) if mode in MODES else None

    def update(self, sign: Element) -> None:
        if sign.tag == "key":
            self.written_signature = whole_number(sign.findtext("fifths", "0"))
            self.mode = sign.findtext("mode", "").strip().lower()
        else:
            chromatic = round(decimal_number(sign.findtext("chromatic", "0")))
            diatonic = whole_number(sign.findtext("diatonic", str(round(chromatic * 7 / 12))))
            self.semitones = chromatic + 12 * whole_number(sign.findtext("octave-change", "0"))
            self.fifths = transposition_fifths(chromatic, diatonic)


def _staff_number(text: str) -> int:
    return min(max(whole_number(text), 1), MOST_STAVES)


class _PartReader:
    """Reads one part measure by measure, keeping the attributes that stay in force."""

    def __init__(self) -> None:
        self.staves: dict[int, list[StaffMeasure]] = {1: []}
        self.divisions: int | Fraction = 1
        self.metre: Metre | None = None
        self.pitchings = {number: _Pitching() for number in range(1, MOST_STAVES + 1)}
        self.opens_next = False
        self.slashed = False
        # Labels that await their note, with their staff if they name one and their length.
        self.labels: list[tuple[Direction, int | None, Fraction]] = []

    def _attributes(self, element: Element) -> None:
        if text := element.findtext("divisions"):
            self.divisions = _divisions(text)
        if (time := element.find("time")) is not None:
            self.metre = _metre(time)
        for slash in element.findall("measure-style/slash"):
            self.slashed = slash.get("type") == "start"
        for sign in element.findall("key") + element.findall("transpose"):
            named = sign.get("number")
            for number in [_staff_number(named)] if named else self.pitchings:
                self.pitchings[number].update(sign)

    def _duration(self, element: Element) -> int | Fraction:
        """Read an element's duration, in divisions."""
        if (text := element.findtext("duration")) is not None:
            return _divisions(text)
        value = _VALUES.get(element.findtext("type", ""), Fraction(1, 2))
        return dotted(value, len(element.findall("dot"))) * self.divisions

    def _tone(self, note: Element, start: int | Fraction, duration: int | Fraction) -> Tone:
        tone = Tone(_quarters(start, self.divisions), _quarters(duration, self.divisions))
        tone.layer = note.findtext("voice", "1").strip()
        tone.grace = note.find("grace") is not None
        if (pitch := note.find("pitch")) is not None:
            step, octave = pitch.findtext("step", ""), pitch.findtext("octave", "")
            tone.pitch, tone.spelling = _pitch(step, pitch.findtext("alter"), octave)
            tone.stem = _STEMS.get(note.findtext("stem", ""), 0)
            tone.lyrics = read_lyrics(note)
            read_look(note, tone)
            tone.look = "slash" if self.slashed else tone.look
        return tone

    def _add_note(self, note: Element, tone: Tone, staves: dict[int, StaffMeasure]) -> None:
        number = _staff_number(note.findtext("staff", "1"))
        measure = staves[number]
        if self.labels and not tone.grace:
            self._place_labels(staves, tone.start, tone.duration, number)
        if note.find("cue") is not None:
            measure.omit(tone.start, "cue notes")
        elif tone.pitch is not None or note.get("print-object") != "no":
            if note.find("unpitched") is not None:
                measure.omit(tone.start, "notes without pitch")
            read_notations(note, tone, measure)
            tone.transpose(self.pitchings[number].semitones, self.pitchings[number].fifths)
            measure.tones.append(tone)

    def _await_note(self, element: Element) -> None:
        """Hold a <harmony> or <figured-bass> until the note comes on which it stands."""
        kind, text = (
            harmony_text(element)
            if element.tag == "harmony"
            else ("figures", figures_text(element))
        )
        offset = decimal_number(element.findtext("offset", "0")) / self.divisions
        length = Fraction(_divisions(element.findtext("duration", "0")), self.divisions)
        named = element.findtext("staff")
        self.labels.append(
            (Direction(offset, kind, text), _staff_number(named) if named else None, length)
        )

    def _place_labels(
        self, staves: dict[int, StaffMeasure], start: Fraction, duration: Fraction, staff: int
    ) -> None:
        """Labels of one kind on one note follow each other: as they say, or else evenly."""
        for kind in dict.fromkeys(label.kind for label, _, _ in self.labels):
            alike = [waiting for waiting in self.labels if waiting[0].kind == kind]
            times = shares(duration, len(alike))
            if any(label.start or length for label, _, length in alike):
                before = accumulate((length for _, _, length in alike), initial=Fraction(0))
                times = [w[0].start + time for w, time in zip(alike, before, strict=False)]
            for (label, named, _), time in zip(alike, times, strict=True):
                number = named or staff
                placed = label._replace(
                    start=max(start + time, Fraction(0)), fifths=self.pitchings[number].fifths
                )
                staves[number].directions.append(placed)
        self.labels = []

    def _bar_line(self, element: Element, measure: StaffMeasure, begun: bool) -> None:
        at_left = element.get("location") == "left"
        for sign in element:
            if sign.tag == "repeat" and sign.get("direction") == "backward":
                measure.signs |= FormSign.CLOSES_REPEAT
                if whole_number(sign.get("times", "2")) > 2:
                    measure.signs |= FormSign.MANY_PASSES
            elif sign.tag == "repeat" and (at_left or not begun):
                measure.signs |= FormSign.OPENS_REPEAT
            elif sign.tag == "repeat":
                self.opens_next = True
            elif sign.tag == "ending" and sign.get("type") == "start":
                measure.start_ending(sign.get("number", "").strip() or sign.text or "")
            elif sign.text in ("light-light", "light-heavy") and not at_left:
                measure.signs |= FormSign.DOUBLE_BAR

    def read(self, source: Element) -> None:
        form = StaffMeasure(signs=FormSign.OPENS_REPEAT if self.opens_next else FormSign.NONE)
        self.opens_next = False
        staves: dict[int, StaffMeasure] = defaultdict(StaffMeasure)
        position: int | Fraction = 0  # these three are in divisions
        onset = length = position
        for element in source:
            if element.tag == "note":
                duration = self._duration(element)
                in_chord = element.find("chord") is not None
                tone = self._tone(element, onset if in_chord else position, duration)
                if not in_chord:
                    onset, position = position, position if tone.grace else position + duration
                self._add_note(element, tone, staves)
            elif element.tag == "attributes":
                before = self.divisions
                self._attributes(element)
                if length and self.divisions != before:
                    scale = Fraction(self.divisions, before)
                    position, onset, length = position * scale, onset * scale, length * scale
            elif element.tag in ("backup", "forward"):
                self._place_labels(staves, _quarters(position, self.divisions), ZERO, 1)
                step = self._duration(element)
                position = position + step if element.tag == "forward" else max(position - step, 0)
            elif element.tag in ("harmony", "figured-bass"):
                self._await_note(element)
            elif element.tag in ("barline", "direction", "sound"):
                number = _staff_number(element.findtext("staff", "1"))
                time = _quarters(position, self.divisions)
                read_direction(element, staves[number], time, self.pitchings[number].fifths)
                if element.tag == "barline":
                    self._bar_line(element, form, begun=length > 0)
            length = max(length, position)
        self._place_labels(staves, _quarters(position, self.divisions), ZERO, 1)
        form.metre, form.length = self.metre, _quarters(length, self.divisions)
        self._keep(form, staves)
        for line in source.findall("barline[fermata]"):
            for measures in self.staves.values():
                for measure in measures[-2:-1] if line.get("location") == "left" else measures[-1:]:
                    measure.hold_last_notes()

    def _keep(self, form: StaffMeasure, staves: dict[int, StaffMeasure]) -> None:
        """End a measure on every staff. A staff exists from its first note or rest on."""
        for number, content in sorted(staves.items()):
            form.signs |= content.signs
            if content.tones and number not in self.staves:
                self.staves[number] = [replace(m, tones=[], directions=[]) for m in self.staves[1]]
            elif number not in self.staves:
                staves[1].directions += content.directions
        for number, measures in self.staves.items():
            signature, content = self.pitchings[number].signature, staves[number]
            measures.append(
                replace(
                    form, signature=signature, tones=content.tones, directions=content.directions
                )
            )


def _read_part(name: str, measures: list[tuple[str, Element]]) -> list[Staff]:
    reader = _PartReader()
    for number, measure in measures:
        try:
            reader.read(measure)
        except (ValueError, ZeroDivisionError) as error:
            raise UserError(f"bar {number[:9]} is damaged ({error}); export it again") from error
    several = len(reader.staves) > 1
    return [
        Staff(
            f"{name} staff {number}".strip() if several else name,
            staff,
            reader.pitchings[number].key,
        )
        for number, staff in sorted(reader.staves.items())
    ]


def _tempi(root: Element) -> list[float]:
    """List the tempi that are played or, failing those, printed."""
    played = [written_tempo(sound.get("tempo")) for sound in root.iter("sound")]
    printed = []
    for mark in root.iter("metronome"):
        count, unit = re.search(r"\d+", mark.findtext("per-minute", "")), mark.findtext("beat-unit")
        if count and unit in _VALUES:
            beat = dotted(_VALUES[unit], len(mark.findall("beat-unit-dot")))
            printed.append(written_tempo(count[0], beat))
    return list(filter(None, played)) or list(filter(None, printed))


def read_musicxml(root: Element) -> Score:
    check_tone_count(len([*root.iter("note"), *root.iter("measure")]))
    check_tone_count(sum(len(list(root.iter(tag))) for tag in ("harmony", "figure", "direction")))
    names = {
        part.get("id"): plain_text(part.findtext("part-name")) for part in root.iter("score-part")
    }
    parts = defaultdict(list)
    for place, part in enumerate(root.findall("part")):
        parts[part.get("id"), place] = [(m.get("number", "?"), m) for m in part.findall("measure")]
    for measure in root.findall("measure"):  # a timewise score nests them the other way round
        for part in measure.findall("part"):
            parts[part.get("id"), 0].append((measure.get("number", "?"), part))
    staves = [
        staff
        for (identity, _), measures in parts.items()
        for staff in _read_part(names.get(identity, ""), measures)
    ]
    score = Score(staves, read_page_text(root))
    score.set_tempo(_tempi(root))
    return score
