"""MEI's control events: the slurs, fermatas, dynamics, harmony and text that point at notes."""

import re
from bisect import bisect_right
from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple
from xml.etree.ElementTree import Element

from generator.readers.score import ZERO, FormSign, Staff, StaffMeasure, Tone
from generator.readers.text import plain_text
from generator.readers.values import decimal_number, whole_number

_REPEAT_MARKS = {"daCapo": FormSign.DA_CAPO, "dalSegno": FormSign.DAL_SEGNO, "fine": FormSign.FINE}
_OMITTED = {
    "trill": "ornaments", "mordent": "ornaments", "turn": "ornaments", "ornam": "ornaments",
    "arpeg": "arpeggios", "gliss": "glissandos", "fing": "fingerings and bowings",
    "pedal": "pedal marks", "reh": "rehearsal marks", "lyrics": "words that stand apart from notes",
}  # fmt: skip
CONTROL_EVENTS = frozenset(
    ("slur", "phrase", "fermata", "breath", "caesura", "dynam", "hairpin", "harm", "dir", "tempo")
) | {"repeatMark", *_OMITTED}


class Anchor(NamedTuple):
    """Where a control event begins or ends, and the tones that it touches there."""

    staff: str
    measure: StaffMeasure
    time: Fraction
    tones: list[Tone]


def text_of(element: Element) -> str:
    """Join all the text in an element, with a new line at each <lb/>."""
    inner = (
        ("\n" if child.tag == "lb" else text_of(child)) + re.sub(r"\s+", " ", child.tail or "")
        for child in element
    )
    return re.sub(r"\s+", " ", element.text or "") + "".join(inner)


class ControlReader:
    """`anchors` maps the identifiers of notes, chords and rests to their places."""

    def __init__(self, staves: dict[str, Staff], anchors: dict[str, Anchor]) -> None:
        self.staves, self.anchors = staves, anchors
        self.onsets: dict[int, tuple[list[Fraction], dict[Fraction, list[Tone]]]] = {}

    def _struck_by(self, measure: StaffMeasure, time: Fraction) -> list[Tone]:
        """Find the tones of the latest onset at or before a time."""
        if id(measure) not in self.onsets:
            tones: dict[Fraction, list[Tone]] = defaultdict(list)
            for tone in measure.tones:
                tones[tone.start] += [] if tone.grace else [tone]
            self.onsets[id(measure)] = sorted(tones), tones
        times, chords = self.onsets[id(measure)]
        index = bisect_right(times, time + Fraction(1, 100))
        return chords[times[index - 1]][:16] if index else []

    def _anchor(self, sign: Element, index: int, at_end: bool = False) -> Anchor | None:
        pointer, stamp = ("endid", "tstamp2") if at_end else ("startid", "tstamp")
        if anchor := self.anchors.get(sign.get(pointer, "").lstrip("#")):
            return anchor
        number = next(iter([*sign.get("staff", "").split(), *self.staves]), "")
        if number not in self.staves or (at_end and stamp not in sign.attrib):
            return None
        later, _, beat = sign.get(stamp, "1").rpartition("+")
        index += abs(whole_number(later.replace("m", "") or "0"))
        if index >= len(self.staves[number].measures):
            return None
        measure = self.staves[number].measures[index]
        time = (decimal_number(beat) - 1) * 4 / (measure.metre.unit if measure.metre else 4)
        if time < 0 < index and sign.tag in ("fermata", "breath", "caesura"):  # on the bar line
            measure = self.staves[number].measures[index - 1]
            time = measure.length
        time = min(max(time, ZERO), measure.length)
        tones = self._struck_by(measure, time)
        named = [tone for tone in tones if tone.layer in sign.get("layer", "").split()]
        return Anchor(number, measure, time, named or tones)

    def read(self, sign: Element, index: int, fifths: dict[str, int]) -> None:
        """Take an event of the measure with this `index`. `fifths` transposes each staff."""
        if not (start := self._anchor(sign, index)):
            return
        measure, time, text = start.measure, start.time, text_of(sign)
        end = self._anchor(sign, index, at_end=True)
        if sign.tag in ("slur", "phrase") and end and start.tones and end.tones:
            end.tones[0].ends_phrase |= sign.tag == "phrase"
            if sign.tag == "slur":
                start.tones[0].opens_slurs += (str(id(sign)),)
                end.tones[0].closes_slurs += (str(id(sign)),)
        elif sign.tag in ("fermata", "breath", "caesura"):
            for tone in start.tones:
                tone.fermata |= sign.tag == "fermata"
                tone.breath |= sign.tag != "fermata"
        elif sign.tag == "hairpin" and end:
            form = "crescendo" if sign.get("form") == "cres" else "diminuendo"
            measure.add_direction(time, "hairpin", form)
            end.measure.add_direction(end.time, "hairpin")
        elif sign.tag == "harm" and sign.find("fb") is not None:
            figures = (plain_text(text_of(figure)) for figure in sign.iter("f"))
            measure.add_direction(time, "figures", plain_text("/".join(filter(None, figures))))
        elif sign.tag == "harm":
            measure.add_text(time, text, "harmony", fifths.get(start.staff, 0))
        elif sign.tag == "reh" and len(text.strip()) > 3:  # a section's name
            measure.add_text(time, text)
        elif sign.tag in _OMITTED:
            measure.omit(time, _OMITTED[sign.tag])
        elif (function := sign.get("func", "")) in _REPEAT_MARKS:
            measure.signs |= _REPEAT_MARKS[function]
        elif sign.tag in ("dir", "dynam", "repeatMark"):
            measure.add_text(time, text.strip() or function)
        elif sign.tag == "tempo" and "=" not in text:
            measure.add_text(time, text)
