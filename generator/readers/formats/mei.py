"""MEI, versions 3 to 5, as a score."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from xml.etree.ElementTree import Element

from generator.errors import UserError
from generator.music.key import MODES, Key, spelling_of
from generator.music.metre import Metre
from generator.readers.collection import Tune, numbered
from generator.readers.formats.mei_controls import CONTROL_EVENTS, ControlReader
from generator.readers.formats.mei_events import (
    ID,
    LayerReader,
    Spans,
    chosen_children,
    pitch_tones,
)
from generator.readers.formats.mei_text import read_page_text
from generator.readers.score import FormSign, Score, Staff, StaffMeasure, check_tone_count
from generator.readers.text import plain_text
from generator.readers.values import (
    decimal_number,
    dotted,
    signature_alter,
    transposition_fifths,
    whole_number,
    written_metre,
    written_tempo,
)

DEEPEST = 60


@dataclass
class _Definition:
    """What the definitions so far say of a staff."""

    metre: Metre | None = None
    signature: int = 0
    mode: str = ""
    tonic: int | None = None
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
            self.mode, self.tonic = "", None
        if re.fullmatch("[a-g]", said.get("key.pname", "")):
            step, sign = said["key.pname"], said.get("key.accid", "")
            alter = {"s": 1, "f": -1, "n": 0}.get(sign, signature_alter(step, self.signature))
            self.tonic = spelling_of(step, alter)
        self.mode = said.get("key.mode", self.mode)
        self.value = said.get("dur.default", self.value)
        if "trans.semi" in said:
            self.semitones = whole_number(said["trans.semi"])
            written = round(decimal_number(said.get("trans.diat", "0")))
            octaves = round((self.semitones * 7 / 12 - written) / 7)
            steps = (
                written if "trans.diat" in said else round(self.semitones * 7 / 12) - 7 * octaves
            )
            self.fifths = transposition_fifths(self.semitones, steps + 7 * octaves)


def _in_order(element: Element) -> Iterator[Element]:
    for child in chosen_children(element):
        if child.tag in ("scoreDef", "staffDef", "measure", "ending", "section"):
            yield child
        if child.tag not in ("scoreDef", "staffDef", "measure"):
            yield from _in_order(child)


class _MeiReader:
    def __init__(self, music: Element) -> None:
        self.common = _Definition()
        self.definitions: dict[str, _Definition] = {}
        self.staves: dict[str, Staff] = {}
        self.spans = Spans(music)
        self.ending: str | None = None
        self.section = ""
        self.controls: list[tuple[Element, Element, int, dict[str, int]]] = []
        self.opens_next = False
        self.count = 0

    def _definition(self, number: str) -> _Definition:
        if number not in self.staves:
            earlier = next(iter(self.staves.values()), Staff()).measures
            self.staves[number] = Staff(
                measures=[replace(m, tones=[], directions=[]) for m in earlier]
            )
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
            signs.signs |= FormSign.OPENS_REPEAT
        if right in ("rptend", "rptboth"):
            signs.signs |= FormSign.CLOSES_REPEAT
        if right in ("dbl", "end"):
            signs.signs |= FormSign.DOUBLE_BAR
        if left in ("rptend", "rptboth"):
            for staff in self.staves.values():
                for measure in staff.measures[-1:]:
                    measure.signs |= FormSign.CLOSES_REPEAT
        if self.ending is not None:
            signs.start_ending(self.ending)
        signs.section = self.section
        self.ending, self.section, self.opens_next = None, "", right in ("rptstart", "rptboth")
        return signs

    def begin(self, division: Element) -> None:
        """Take note of a <section> or <ending>, which begins with the next measure."""
        self.section = division.get(ID, self.section)
        if division.tag == "ending":
            self.ending = division.get("n") or division.get("label") or division.get("type", "")

    def _fill(self, number: str, measure: StaffMeasure, source: Element) -> None:
        definition = self.definitions[number]
        for sign in source.iter():
            if sign.tag in ("keySig", "meterSig"):
                definition.update(sign)
        measure.metre, measure.signature = definition.metre, definition.signature
        written = []
        for place, layer in enumerate(source.iter("layer"), 1):
            name = layer.get("n", str(place))
            reader = LayerReader(number, measure, name, definition.value, self.spans)
            reader.common = {key: layer.attrib[key] for key in {"visible", "cue"} & {*layer.attrib}}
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
        rested = max(
            [whole_number(rest.get("num", "1")) for rest in source.iter("multiRest")], default=1
        )
        controls = [sign for sign in source.iter() if sign.tag in CONTROL_EVENTS]
        index = len(next(iter(self.staves.values()), Staff()).measures)
        fifths = {number: definition.fifths for number, definition in self.definitions.items()}
        self.controls += [(source, sign, index, fifths) for sign in controls]
        self.count += max(rested, 1) * len(self.staves) + len(controls)
        check_tone_count(self.count)
        for number, staff in self.staves.items():
            measure, content = (
                replace(signs, tones=[], directions=[]),
                sources.get(number, Element("staff")),
            )
            self._fill(number, measure, content)
            _repeat_measure(measure, content, staff, self.definitions[number])
            self.count += len(measure.tones)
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
            said.repeated = said.repeats_left = whole_number(counts[sign.tag])
    if 0 < said.repeats_left <= said.repeated <= len(staff.measures) and not measure.tones:
        model = staff.measures[-said.repeated]
        measure.tones, measure.length = list(map(replace, model.tones)), model.length
    said.repeats_left -= 1


def _check_depth(root: Element) -> None:
    level = [root]
    for _ in range(DEEPEST):
        level = [child for element in level for child in element]
    if level:
        raise UserError(f"its elements nest more than {DEEPEST} deep; export it again")


def _tempi(music: Element) -> list[float]:
    tempi = []
    for element in music.iter():
        unit, dots = element.get("mm.unit", "4"), int(element.get("mm.dots") == "1")
        beat = dotted(Fraction(4, int(unit)), dots) if unit in ("1", "2", "4", "8") else 0
        tempi.append(
            written_tempo(element.get("midi.bpm")) or written_tempo(element.get("mm"), beat)
        )
    return list(filter(None, tempi))


def _order(movement: Element) -> list[str]:
    """Read the order of sections from an <expansion>, if one alone covers the movement."""
    expansions = list(movement.iter("expansion"))
    names = expansions[0].get("plist", "").split() if len(expansions) == 1 else []
    return [name.lstrip("#") for name in names]


@contextmanager
def _placing_errors(element: Element) -> Iterator[None]:
    try:
        yield
    except (ValueError, ArithmeticError) as error:
        place = f"bar {element.get('n', '?')[:9]}" if element.tag == "measure" else element.tag
        raise UserError(f"{place} is damaged ({error}); export it again") from error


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
        with _placing_errors(element):
            if element.tag == "measure":
                reader.read_measure(element)
            elif element.tag in ("section", "ending"):
                reader.begin(element)
            else:
                reader.define(element)
    controls = ControlReader(reader.staves, reader.spans.anchors)
    for measure, sign, index, fifths in reader.controls:
        with _placing_errors(measure):
            controls.read(sign, index, fifths)
    for number, staff in reader.staves.items():
        said = reader.definitions[number]
        if said.mode in MODES and said.mode != "major":  # which programs write unasked
            tonic = said.signature - MODES[said.mode]
            if said.tonic in (None, tonic):  # else the signature is modal, and the notes decide
                staff.key = Key(tonic + said.fifths, said.mode)
    several = len(movements) > 1
    remarks = [f"read movement {chosen + 1} of {len(movements)} (--tune)"] if several else []
    text = read_page_text(root, movements[chosen], is_only=not several)
    score = Score(list(reader.staves.values()), text, remarks=remarks)
    score.order, score.order_is_whole = _order(movements[chosen]), True
    score.set_tempo(_tempi(movements[chosen]))
    return score
