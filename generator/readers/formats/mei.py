"""MEI, versions 3 to 5, as a score."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element

from generator.errors import UserError
from generator.music.key import MODES, Key
from generator.music.metre import Metre
from generator.readers.formats.mei_events import LayerReader, Spans, chosen_children, pitch_tones
from generator.readers.score import (
    FormSign,
    Score,
    Staff,
    StaffMeasure,
    Tune,
    check_tone_count,
    numbered,
    written_metre,
)
from generator.readers.text import plain_text

DEEPEST = 60
_REPEAT_MARKS = {
    "daCapo": FormSign.DA_CAPO,
    "dalSegno": FormSign.DAL_SEGNO,
    "segno": FormSign.SEGNO,
    "fine": FormSign.FINE,
}


@dataclass
class _Definition:
    """What the definitions so far say of a staff."""

    metre: Metre | None = None
    signature: int = 0
    mode: str = ""
    semitones: int = 0
    fifths: int = 0
    value: str = "4"
    held: dict[tuple[str, int], int] = field(default_factory=dict)
    repeated: int = 0  # the measures that the latest repeat sign stands for
    repeats_left: int = 0

    def update(self, element: Element) -> None:
        """Each property may be an attribute or, since MEI 4, an element of its own."""
        said = dict(element.attrib)
        for tag, prefix in (("meterSig", "meter."), ("keySig", "key.")):
            for child in [element] if element.tag == tag else element.findall(tag):
                said |= {prefix + name: value for name, value in child.attrib.items()}
        if "meter.count" in said:
            self.metre = written_metre(said["meter.count"], said.get("meter.unit", "4"))
        elif "meter.sym" in said:
            self.metre = {"common": Metre(4, 4), "cut": Metre(2, 2)}.get(said["meter.sym"])
        if found := re.fullmatch(r"(\d)([sf]?)", said.get("keysig", said.get("key.sig", ""))):
            self.signature = int(found[1]) * (-1 if found[2] == "f" else 1)
            self.mode = ""
        self.mode = said.get("key.mode", self.mode)
        self.value = said.get("dur.default", self.value)
        if "trans.semi" in said:
            self.semitones = int(said["trans.semi"])
            octaves = round((self.semitones * 7 / 12 - float(said.get("trans.diat", "0"))) / 7)
            steps = int(said.get("trans.diat", round(self.semitones * 7 / 12) - 7 * octaves))
            self.fifths = 7 * self.semitones - 12 * (steps + 7 * octaves)


def _in_order(element: Element) -> Iterator[Element]:
    for child in chosen_children(element):
        if child.tag in ("scoreDef", "staffDef", "measure", "ending"):
            yield child
        if child.tag not in ("scoreDef", "staffDef", "measure"):
            yield from _in_order(child)


class _MeiReader:
    def __init__(self, music: Element) -> None:
        self.common = _Definition()
        self.definitions: dict[str, _Definition] = {}
        self.staves: dict[str, Staff] = {}
        self.spans = Spans(music)
        self.ending = ""
        self.opens_next = False
        self.count = 0

    def _definition(self, number: str) -> _Definition:
        if number not in self.staves:
            earlier = next(iter(self.staves.values()), Staff()).measures
            self.staves[number] = Staff(measures=[replace(m, tones=[]) for m in earlier])
            self.definitions[number] = replace(self.common, held={})
        return self.definitions[number]

    def define(self, element: Element) -> None:
        if element.tag == "scoreDef":
            for definition in (self.common, *self.definitions.values()):
                definition.update(element)
        for source in element.iter("staffDef"):
            number = source.get("n", "1")
            self._definition(number).update(source)
            label = source.find("label")
            name = source.get("label") if label is None else "".join(label.itertext())
            self.staves[number].name = self.staves[number].name or plain_text(name)

    def _signs(self, source: Element) -> StaffMeasure:
        left, right = source.get("left", ""), source.get("right", "")
        signs = StaffMeasure()
        if self.opens_next or left in ("rptstart", "rptboth"):
            signs.marks |= FormSign.OPENS_REPEAT
        if right in ("rptend", "rptboth"):
            signs.marks |= FormSign.CLOSES_REPEAT
        if right in ("dbl", "end"):
            signs.marks |= FormSign.DOUBLE_BAR
        if left in ("rptend", "rptboth"):
            for staff in self.staves.values():
                for measure in staff.measures[-1:]:
                    measure.marks |= FormSign.CLOSES_REPEAT
        signs.start_ending(self.ending)
        self.ending, self.opens_next = "", right in ("rptstart", "rptboth")
        for sign in source:
            if sign.tag in ("dir", "repeatMark"):
                signs.read_words("".join(sign.itertext()))
                signs.marks |= _REPEAT_MARKS.get(sign.get("func", ""), FormSign.NONE)
        return signs

    def _fill(self, measure: StaffMeasure, source: Element, definition: _Definition) -> None:
        for sign in source.iter():
            if sign.tag in ("keySig", "meterSig"):
                definition.update(sign)
        measure.metre, measure.signature = definition.metre, definition.signature
        written = []
        for place, layer in enumerate(source.iter("layer"), 1):
            reader = LayerReader(measure, layer.get("n", str(place)), definition.value, self.spans)
            reader.read(layer)
            written += reader.written
        definition.held = pitch_tones(written, definition.signature, definition.held)
        for tone in measure.tones:
            tone.transpose(definition.semitones, definition.fifths)
        measure.signature += definition.fifths

    def read_measure(self, source: Element) -> None:
        for definition in source.findall("staffDef"):
            self.define(definition)
        sources = {s.get("n", str(place)): s for place, s in enumerate(source.iter("staff"), 1)}
        for number in sources:
            self._definition(number)
        signs = self._signs(source)
        rested = max([int(rest.get("num", "1")) for rest in source.iter("multiRest")], default=1)
        self.count += rested * len(self.staves)
        check_tone_count(self.count)
        for number, staff in self.staves.items():
            measure, content = replace(signs, tones=[]), sources.get(number, Element("staff"))
            self._fill(measure, content, self.definitions[number])
            _repeat_measure(measure, content, staff, self.definitions[number])
            self.count += len(measure.tones)
            _place_fermatas(source, number, measure)
            staff.measures += [
                measure,
                *(StaffMeasure(measure.metre, measure.signature) for _ in range(rested - 1)),
            ]


def _repeat_measure(
    measure: StaffMeasure, source: Element, staff: Staff, said: _Definition
) -> None:
    """A sign for several measures stands in the first of them, and the others are empty."""
    for sign in source.iter():
        counts = {"mRpt": "1", "mRpt2": "2", "multiRpt": sign.get("num", "1")}
        if sign.tag in counts:
            said.repeated = said.repeats_left = int(counts[sign.tag])
    if 0 < said.repeats_left <= said.repeated <= len(staff.measures) and not measure.tones:
        model = staff.measures[-said.repeated]
        measure.tones, measure.length = list(map(replace, model.tones)), model.length
    said.repeats_left -= 1


def _place_fermatas(source: Element, staff: str, measure: StaffMeasure) -> None:
    """Those that give a beat, and not a note."""
    for sign in source.findall("fermata[@tstamp]"):
        if staff in sign.get("staff", staff).split() and "startid" not in sign.attrib:
            unit = measure.metre.unit if measure.metre else 4
            at = (float(sign.attrib["tstamp"]) - 1) * 4 / unit + 0.01
            for tone in measure.tones:
                tone.fermata |= tone.start <= at < tone.end


def _check_depth(root: Element) -> None:
    level = [root]
    for _ in range(DEEPEST):
        level = [child for element in level for child in element]
    if level:
        raise UserError(f"its elements nest more than {DEEPEST} deep; export it again")


def _tempo(music: Element) -> float | None:
    for element in music.iter():
        if re.fullmatch(r"\d+(\.\d*)?", element.get("midi.bpm", "")):
            return float(element.attrib["midi.bpm"])
        if element.get("mm", "").isdecimal() and element.get("mm.unit") in ("1", "2", "4", "8"):
            dot = 1.5 if element.get("mm.dots") == "1" else 1
            return int(element.attrib["mm"]) * dot * 4 / int(element.attrib["mm.unit"])
    return None


def _movements(root: Element) -> list[Element]:
    _check_depth(root)
    check_tone_count(sum(element.tag in ("note", "rest") for element in root.iter()))
    # The header may quote an incipit, so only what lies in <music> counts.
    divisions = [division for music in root.iter("music") for division in music.iter("mdiv")]
    movements = [division for division in divisions if division.find("mdiv") is None]
    if not any(movement.find(".//measure") is not None for movement in movements):
        raise UserError("it has no measures; save it as MEI in common notation, or as MusicXML")
    return movements


def mei_tunes(root: Element) -> list[Tune]:
    return numbered([plain_text(movement.get("label")) for movement in _movements(root)])


def read_mei(root: Element, chosen: int = 0) -> Score:
    movements = _movements(root)
    reader = _MeiReader(movements[chosen])
    for element in _in_order(movements[chosen]):
        try:
            if element.tag == "measure":
                reader.read_measure(element)
            elif element.tag == "ending":
                reader.ending = element.get("n") or element.get("label", "")
            else:
                reader.define(element)
        except (ValueError, ArithmeticError) as error:
            place = f"bar {element.get('n', '?')[:9]}" if element.tag == "measure" else element.tag
            raise UserError(f"{place} is damaged ({error}); export it again") from error
    for number, staff in reader.staves.items():
        said = reader.definitions[number]
        if said.mode in MODES and said.mode != "major":  # which programs write unasked
            staff.key = Key(said.signature + said.fifths - MODES[said.mode], said.mode)
    title = plain_text(root.findtext(".//titleStmt/title")).strip('"')
    several = len(movements) > 1
    remarks = [f"read movement {chosen + 1} of {len(movements)} (--tune)"] if several else []
    return Score(list(reader.staves.values()), title, _tempo(movements[chosen]), remarks=remarks)
