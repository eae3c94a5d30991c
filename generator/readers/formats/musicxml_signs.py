"""What MusicXML attaches to a note or a place: words, ties, slurs, dynamics and jumps."""

import re
from fractions import Fraction
from xml.etree.ElementTree import Element

from generator.music.piece import Lyric
from generator.readers.score import (
    DYNAMICS,
    FormSign,
    StaffMeasure,
    Tone,
)
from generator.readers.text import checked_verse, plain_text

_SOUNDS = {
    "dacapo": FormSign.DA_CAPO, "dalsegno": FormSign.DAL_SEGNO,
    "fine": FormSign.FINE, "tocoda": FormSign.TO_CODA,
}  # fmt: skip
_SYLLABICS = ("single", "begin", "middle", "end")
_OMITTED = {
    "articulations": "articulations", "ornaments": "ornaments", "arpeggiate": "arpeggios",
    "technical": "fingerings and bowings", "glissando": "glissandos", "slide": "glissandos",
    "rehearsal": "rehearsal marks", "pedal": "pedal marks", "frame": "chord diagrams",
}  # fmt: skip
_BREATHS = ("breath-mark", "caesura")


def read_lyrics(note: Element) -> list[Lyric]:
    verses: dict[int, Lyric] = {}
    latest = 0
    for lyric in note.findall("lyric"):
        text = plain_text("‿".join(part.text or "" for part in lyric.findall("text")))
        digits = re.search(r"\d{1,2}$", lyric.get("number", ""))
        verse = max(int(digits[0]), 1) if digits else 1
        verse = checked_verse(latest + 1 if verse in verses else verse)
        place = lyric.findtext("syllabic", "")
        if text:
            verses[verse] = Lyric(text, verse, place if place in _SYLLABICS else "single")
            latest = max(latest, verse)
    return list(verses.values())


def read_look(note: Element, tone: Tone) -> None:
    value, head = note.find("type"), note.find("notehead")
    if head is not None and head.text == "slash":
        tone.look = "slash"
    elif note.get("print-object") == "no":
        tone.look = "hidden"
    elif value is not None and value.get("size") == "cue":
        tone.look = "small"


def _read_dynamics(sign: Element, measure: StaffMeasure, time: Fraction) -> None:
    for dynamic in sign:
        if DYNAMICS.fullmatch(dynamic.tag):
            measure.add_direction(time, "dynamic", dynamic.tag)
        else:
            measure.add_text(time, dynamic.text or dynamic.tag)


def read_notations(note: Element, tone: Tone, measure: StaffMeasure) -> None:
    for signs in note.findall("tie") + note.findall("notations"):
        for sign in signs.iter():
            if sign.tag in ("tie", "tied"):
                tone.tied |= sign.get("type") in ("start", "continue")
            elif sign.tag == "slur" and sign.get("type") == "start":
                tone.opens_slurs = (*tone.opens_slurs[:16], sign.get("number", "1"))
            elif sign.tag == "slur" and sign.get("type") == "stop":
                tone.closes_slurs = (*tone.closes_slurs[:16], sign.get("number", "1"))
            elif sign.tag == "dynamics":
                _read_dynamics(sign, measure, tone.start)
            elif sign.tag in _OMITTED and not (len(sign) and all(s.tag in _BREATHS for s in sign)):
                measure.omit(tone.start, _OMITTED[sign.tag])
            tone.fermata |= sign.tag == "fermata"
            tone.breath |= sign.tag in _BREATHS


def read_direction(element: Element, measure: StaffMeasure, time: Fraction, fifths: int) -> None:
    """Read a <direction>, or the like in a <barline> or <sound>."""
    words = "".join(sign.text or "" for sign in element.iter("words"))
    if not (element.find(".//metronome") is not None or re.search(r"= ?\d", words)):
        for line in words.splitlines():
            measure.add_text(time, line, fifths=fifths)
    for sign in element.iter():
        if sign.tag in ("segno", "coda"):
            measure.add_text(time, sign.tag)
        elif sign.tag == "dynamics":
            _read_dynamics(sign, measure, time)
        elif sign.tag == "wedge" and (form := sign.get("type", "")) != "continue":
            measure.add_direction(time, "hairpin", form * (form in ("crescendo", "diminuendo")))
        elif sign.tag == "rehearsal" and len(sign.text or "") > 3:  # a section's name
            measure.add_text(time, sign.text or "")
        elif sign.tag in _OMITTED:
            measure.omit(time, _OMITTED[sign.tag])
        elif sign.tag == "sound":
            for name in _SOUNDS.keys() & sign.attrib.keys():
                measure.signs |= _SOUNDS[name] if sign.get(name) != "no" else FormSign.NONE
            if "segno" in sign.attrib and element.find(".//segno") is None:
                measure.signs |= FormSign.SEGNO
