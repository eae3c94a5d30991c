"""MusicXML as a score."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from xml.etree.ElementTree import Element

from generator.errors import UserError
from generator.music.key import MODES, Key
from generator.music.metre import Metre
from generator.music.piece import Lyric
from generator.readers.score import (
    FormSign,
    Score,
    Staff,
    StaffMeasure,
    Tone,
    check_tone_count,
    dotted,
    spelled_pitch,
    written_metre,
)
from generator.readers.text import plain_text

_TYPES = ("long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th")
_VALUES = {name: Fraction(16, 2**place) for place, name in enumerate(_TYPES)}
_SOUNDS = {
    "dacapo": FormSign.DA_CAPO, "dalsegno": FormSign.DAL_SEGNO, "segno": FormSign.SEGNO,
    "fine": FormSign.FINE, "tocoda": FormSign.TO_CODA,
}  # fmt: skip
_SYLLABICS = ("single", "begin", "middle", "end")
_STEMS = {"up": 1, "down": -1}
MOST_STAVES = 8

_quarters = lru_cache(1 << 10)(Fraction)


def _number(text: str | None) -> Fraction:
    if not re.fullmatch(r"\s*[+-]?(\d{1,12}(\.\d*)?|\.\d+)\s*", text or ""):
        raise ValueError(f"{(text or '')[:20]!r} is not a number")
    return Fraction(text or "")


@lru_cache(1 << 10)
def _divisions(text: str) -> int | Fraction:
    """Nearly always whole, and integers add far faster than fractions."""
    number = abs(_number(text))
    return int(number) if number.denominator == 1 else number


@lru_cache(1 << 10)
def _pitch(step: str, alter: str | None, octave: str) -> tuple[int, int]:
    if not re.fullmatch("[A-Ga-g]", step.strip()):
        raise ValueError(f"{step[:20]!r} is not the name of a note")
    return spelled_pitch(step.strip(), round(_number(alter or "0")), int(octave))


def _metre(time: Element) -> Metre | None:
    """A composite signature, such as 2/4 + 3/8, is counted in its shortest unit."""
    counts, units = time.findall("beats"), time.findall("beat-type")
    parts = [written_metre(c.text or "", u.text or "") for c, u in zip(counts, units, strict=False)]
    metres = [metre for metre in parts if metre]
    if not metres or metres != parts:
        return None
    unit = max(metre.unit for metre in metres)
    return Metre(sum(metre.count * unit // metre.unit for metre in metres), unit)


def _lyrics(note: Element) -> tuple[Lyric, ...]:
    verses: dict[int, Lyric] = {}
    for lyric in note.findall("lyric"):
        text = plain_text("‿".join(part.text or "" for part in lyric.findall("text")))
        digits = re.search(r"\d{1,2}$", lyric.get("number", ""))
        verse = max(int(digits[0]), 1) if digits else 1
        while verse in verses:
            verse += 1
        place = lyric.findtext("syllabic", "")
        if text:
            verses[verse] = Lyric(text, verse, place if place in _SYLLABICS else "single")
    return tuple(verses.values())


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
            self.written_signature = int(sign.findtext("fifths", "0"))
            self.mode = sign.findtext("mode", "").strip().lower()
        else:
            chromatic = round(_number(sign.findtext("chromatic", "0")))
            diatonic = int(sign.findtext("diatonic", str(round(chromatic * 7 / 12))))
            self.semitones = chromatic + 12 * int(sign.findtext("octave-change", "0"))
            self.fifths = 7 * chromatic - 12 * diatonic


def _staff_number(text: str) -> int:
    return min(max(int(text), 1), MOST_STAVES)


class _PartReader:
    """Reads one part measure by measure, keeping the attributes that stay in force."""

    def __init__(self) -> None:
        self.staves: dict[int, list[StaffMeasure]] = {1: []}
        self.divisions: int | Fraction = 1
        self.metre: Metre | None = None
        self.pitchings = {number: _Pitching() for number in range(1, MOST_STAVES + 1)}
        self.opens_next = False

    def _attributes(self, element: Element) -> None:
        if text := element.findtext("divisions"):
            self.divisions = _divisions(text)
        if (time := element.find("time")) is not None:
            self.metre = _metre(time)
        for sign in element.findall("key") + element.findall("transpose"):
            named = sign.get("number")
            for number in [_staff_number(named)] if named else self.pitchings:
                self.pitchings[number].update(sign)

    def _duration(self, element: Element) -> int | Fraction:
        """In divisions."""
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
            if note.find("lyric") is not None:
                tone.lyrics = _lyrics(note)
        for signs in note.findall("tie") + note.findall("notations"):
            for sign in signs.iter():
                if sign.tag in ("tie", "tied"):
                    tone.tied |= sign.get("type") in ("start", "continue")
                tone.fermata |= sign.tag == "fermata"
                tone.breath |= sign.tag in ("breath-mark", "caesura")
        return tone

    def _signs(self, element: Element, measure: StaffMeasure, begun: bool) -> None:
        at_left = element.get("location") == "left"
        for sign in element.iter():
            if sign.tag == "repeat" and sign.get("direction") == "backward":
                measure.marks |= FormSign.CLOSES_REPEAT
                if int(sign.get("times", "2")) > 2:
                    measure.marks |= FormSign.MANY_PASSES
            elif sign.tag == "repeat" and (at_left or not begun):
                measure.marks |= FormSign.OPENS_REPEAT
            elif sign.tag == "repeat":
                self.opens_next = True
            elif sign.tag == "ending" and sign.get("type") == "start":
                measure.start_ending(sign.get("number") or sign.text or "")
            elif sign.tag == "bar-style" and not at_left:
                if sign.text in ("light-light", "light-heavy"):
                    measure.marks |= FormSign.DOUBLE_BAR
            elif sign.tag in ("words", "segno"):
                measure.read_words(sign.text or sign.tag)
            elif sign.tag == "sound":
                for name in _SOUNDS.keys() & sign.attrib.keys():
                    measure.marks |= _SOUNDS[name] if sign.get(name) != "no" else FormSign.NONE

    def read(self, source: Element) -> None:
        measure = StaffMeasure(marks=FormSign.OPENS_REPEAT if self.opens_next else FormSign.NONE)
        self.opens_next = False
        tones = defaultdict(list)
        position: int | Fraction = 0  # these three are in divisions
        onset = length = position
        for element in source:
            if element.tag == "note":
                duration = self._duration(element)
                in_chord = element.find("chord") is not None
                tone = self._tone(element, onset if in_chord else position, duration)
                if not in_chord:
                    onset, position = position, position if tone.grace else position + duration
                hidden_rest = tone.pitch is None and element.get("print-object") == "no"
                if element.find("cue") is None and not hidden_rest:
                    staff = _staff_number(element.findtext("staff", "1"))
                    tone.transpose(self.pitchings[staff].semitones, self.pitchings[staff].fifths)
                    tones[staff].append(tone)
            elif element.tag == "attributes":
                before = self.divisions
                self._attributes(element)
                if length and self.divisions != before:
                    scale = Fraction(self.divisions, before)
                    position, onset, length = position * scale, onset * scale, length * scale
            elif element.tag == "backup":
                position = max(position - self._duration(element), 0)
            elif element.tag == "forward":
                position += self._duration(element)
            elif element.tag in ("barline", "direction", "sound"):
                self._signs(element, measure, begun=length > 0)
            length = max(length, position)
        measure.metre, measure.length = self.metre, _quarters(length, self.divisions)
        for number in tones.keys() - self.staves.keys():
            self.staves[number] = [replace(m, tones=[]) for m in self.staves[1]]
        for number, measures in self.staves.items():
            signature = self.pitchings[number].signature
            measures.append(replace(measure, signature=signature, tones=tones[number]))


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


def _title(root: Element) -> str:
    def size(words: Element) -> float:
        found = re.match(r"\d+", words.get("font-size", ""))
        return float(found[0]) if found else 0

    headings = sorted(root.findall("credit/credit-words"), key=size, reverse=True)
    titles = [root.findtext("work/work-title"), root.findtext("movement-title")]
    return next(filter(None, map(plain_text, titles + [words.text for words in headings])), "")


def _tempo(root: Element) -> float | None:
    for sound in root.iter("sound"):
        if re.fullmatch(r"\d+(\.\d*)?", sound.get("tempo", "")):
            return float(sound.attrib["tempo"])
    for mark in root.iter("metronome"):
        count, unit = re.search(r"\d{1,3}", mark.findtext("per-minute", "")), mark.find("beat-unit")
        if count and unit is not None and unit.text in _VALUES:
            return float(
                int(count[0]) * dotted(_VALUES[unit.text], len(mark.findall("beat-unit-dot")))
            )
    return None


def read_musicxml(root: Element) -> Score:
    check_tone_count(len([*root.iter("note"), *root.iter("measure")]))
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
    return Score(staves, _title(root), _tempo(root))
