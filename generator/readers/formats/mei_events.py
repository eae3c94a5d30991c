"""The notes and rests of an MEI layer."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from xml.etree.ElementTree import Element

from generator.music.metre import QUARTER, Metre
from generator.music.piece import Lyric
from generator.readers.formats.mei_controls import Anchor
from generator.readers.score import ZERO, StaffMeasure, Tone, check_tone_count
from generator.readers.text import syllable
from generator.readers.values import decimal_number, dotted, signature_alter, whole_number

ID = "{http://www.w3.org/XML/1998/namespace}id"
_ALTERS = {"n": 0, "s": 1, "f": -1, "ss": 2, "x": 2, "ff": -2, "ns": 1, "nf": -1}
_VALUES = {"long": Fraction(16), "breve": Fraction(8)} | {
    str(2**power): Fraction(4, 2**power) for power in range(9)
}
_PREFERRED = ("lem", "corr", "reg", "expan")
Alters = dict[tuple[str, int], int]


def chosen_children(element: Element) -> list[Element]:
    """Give the children, or the editor's own reading where they are alternatives."""
    if element.tag in ("app", "choice"):
        return sorted(element, key=lambda child: child.tag not in _PREFERRED)[:1]
    return [child for child in element if child.tag != "del"]


def _ratio(tuplet: Element) -> Fraction:
    return Fraction(whole_number(tuplet.get("numbase", "2")), whole_number(tuplet.get("num", "3")))


class Spans:
    """The ties and tuplets that stand apart and point at notes, and the place of each note."""

    def __init__(self, music: Element) -> None:
        def starting(tag: str) -> dict[str, Element]:
            return {sign.get("startid", "?").lstrip("#"): sign for sign in music.iter(tag)}

        self.ties, self.tuplets = starting("tie"), starting("tupletSpan")
        self.anchors: dict[str, Anchor] = {}
        self.originals = {element.get(ID): element for element in music.iter()}


def _lyrics(note: Element) -> list[Lyric]:
    lyrics = [syllable(note.attrib["syl"], 1, False, False)] if "syl" in note.attrib else []
    for place, verse in enumerate([*note.findall("verse"), *note.findall("refrain"), note], 1):
        if parts := verse.findall("syl") or verse.findall("volta[1]/syl"):
            text = "‿".join("".join(part.itertext()).strip() for part in parts)
            number = verse.get("n", "") if verse is not note else "1"
            continues = parts[0].get("wordpos") in ("m", "t")
            goes_on = parts[-1].get("wordpos") in ("i", "m") or parts[-1].get("con") == "d"
            known = re.fullmatch(r"[1-9]\d?", number)
            lyrics.append(syllable(text, int(number) if known else place, continues, goes_on))
    return [lyric for lyric in lyrics if lyric.text]


def _read_marks(tone: Tone, said: dict[str, str]) -> None:
    """Read what the attributes of a note and its chord say of its slurs and its look."""
    slurs = said.get("slur", "").split()[:16]
    tone.opens_slurs = tuple(slur[1:] for slur in slurs if slur[0] == "i")
    tone.closes_slurs = tuple(slur[1:] for slur in slurs if slur[0] == "t")
    if said.get("head.shape") == "slash":
        tone.look = "slash"
    elif said.get("visible") == "false":
        tone.look = "hidden"
    elif said.get("cue") == "true" or "cue" in (said.get("size"), said.get("fontsize")):
        tone.look = "small"


class LayerReader:
    """Adds a layer's tones to a measure. `written` pairs those that await a pitch with notes."""

    def __init__(
        self, staff: str, measure: StaffMeasure, name: str, value: str, spans: Spans
    ) -> None:
        self.staff, self.measure, self.name = staff, measure, name
        self.value, self.spans = value, spans
        self.common: dict[str, str] = {}  # the layer's attributes that its notes inherit
        self.position = ZERO
        self.written: list[tuple[Tone, Element]] = []
        self.tuplet: Element | None = None

    def read(self, parent: Element, scale: Fraction = Fraction(1), grace: bool = False) -> None:
        for element in chosen_children(parent):
            if element.tag in ("note", "chord", "rest", "space"):
                self._event(element, scale, grace)
            elif element.tag in ("beatRpt", "halfmRpt"):
                self._repeat(element)
            elif element.tag == "tuplet":
                self.read(element, scale * _ratio(element), grace)
            elif element.tag == "fTrem":  # each of its two notes is written with the whole value
                self.read(element, scale / 2, grace)
            else:
                self.read(element, scale, grace or element.tag == "graceGrp")

    def _repeat(self, sign: Element) -> None:
        """Play the last beat, or the first half of the bar, again."""
        metre = self.measure.metre or Metre(4, 4)
        length = Fraction(metre.beat if sign.tag == "beatRpt" else metre.length // 2, QUARTER)
        if beats := sign.get("beatdef", sign.get("beatDef")):
            length = decimal_number(beats) * 4 / metre.unit
        if not 0 < length <= self.position:
            raise ValueError(f"its {sign.tag} has nothing before it to repeat")
        since = self.position - length
        heard = [*takewhile(lambda pair: pair[0].start >= since, reversed(self.written))]
        check_tone_count(len(self.measure.tones) + len(heard))
        for tone, note in reversed(heard):
            self.written.append((replace(tone, start=tone.start + length, lyrics=[]), note))
            self.measure.add(self.written[-1][0])
        self.position += length
        self.measure.length = max(self.measure.length, self.position)

    def _event(self, source: Element, scale: Fraction, grace: bool) -> None:
        names = {element.get(ID, "") for element in source.iter()}
        event = self.spans.originals.get(source.get("copyof", "?").lstrip("#"), source)
        notes = list(event.iter("note"))
        said = (notes[0].attrib if notes else {}) | event.attrib
        self.value = said.get("dur", self.value)
        if self.value not in _VALUES:
            raise ValueError(f"{self.value[:20]!r} is not a note value")
        for name in names & self.spans.tuplets.keys() if scale == 1 else ():
            self.tuplet = self.spans.tuplets[name]
        if self.tuplet is not None:
            scale *= _ratio(self.tuplet)
            if self.tuplet.get("endid", "?").lstrip("#") in names:
                self.tuplet = None
        dots = whole_number(said.get("dots", str(len(event.findall("dot")))))
        duration = dotted(_VALUES[self.value], abs(dots)) * abs(scale)
        grace = grace or "grace" in said
        anchor = Anchor(self.staff, self.measure, self.position, [])
        self.spans.anchors |= dict.fromkeys(names - {""}, anchor)
        if "artic" in said or event.find(".//artic") is not None:
            self.measure.omit(self.position, "articulations")
        is_printed_rest = event.tag == "rest" and said.get("visible") != "false"
        chord_lyrics = _lyrics(event)
        for note in notes or ([event] if is_printed_rest else []):
            tone = Tone(self.position, duration, layer=self.name, grace=grace)
            tone.stem = {"up": 1, "down": -1}.get(said.get("stem.dir", ""), 0)
            tone.fermata = "fermata" in said
            _read_marks(tone, self.common | event.attrib | note.attrib)
            anchor.tones.append(tone)
            tone.tied = any(
                element.get(ID) in self.spans.ties or bool(set(element.get("tie", "")) & {"i", "m"})
                for element in (note, event)
            )
            tone.lyrics = chord_lyrics if note is event else _lyrics(note) or chord_lyrics
            self.measure.add(tone)
            if "pname" in note.attrib:
                self.written.append((tone, note))
        if not grace:
            self.position += duration
            self.measure.length = max(self.measure.length, self.position)


def pitch_tones(written: list[tuple[Tone, Element]], signature: int, held: Alters) -> Alters:
    """Give a measure's tones their pitches, and return the notes tied into the next.

    A file may state each sounding accidental, or only those that are printed: then the
    signature, the bar's earlier accidentals and the notes `held` over the bar line decide.
    """
    in_force: Alters = {}
    held = dict(held)
    for tone, note in sorted(written, key=lambda pair: pair[0].start):
        step, octave = note.attrib["pname"].lower(), whole_number(note.get("oct", "4"))
        if not re.fullmatch("[a-g]", step):
            raise ValueError(f"{step[:20]!r} is not the name of a note")
        said = {name: value for sign in note.iter() for name, value in sign.attrib.items()}
        alter = held.pop(
            (step, octave), in_force.get((step, octave), signature_alter(step, signature))
        )
        if said.get("accid") in _ALTERS:
            alter = in_force[step, octave] = _ALTERS[said["accid"]]
        alter = _ALTERS.get(said.get("accid.ges", ""), alter)
        tone.set_pitch(step, alter, whole_number(note.get("oct.ges", str(octave))))
        if tone.tied:
            held[step, octave] = alter
    return held
