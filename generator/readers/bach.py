"""One of the chorale files that ship with music21, read as a piece.

These files are uniform (one line a part, written by one program), so they are read directly:
music21's general parser takes ten times as long, which a first build would wait for.
"""

import re
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from generator.music.key import pitch_class, spelling_of
from generator.music.metre import QUARTER, Bar, Metre
from generator.music.piece import VOICES, Note, PhraseEnd, Piece, Repeat
from generator.music.tonality import find_key


class NotAChorale(Exception):
    """The file is not a four-part chorale; the message says why."""


@dataclass
class _Part:
    notes: list[Note] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)
    fermatas: list[int] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)


def _open_score(path: Path) -> Element:
    if path.suffix != ".mxl":
        return ElementTree.parse(path).getroot()
    with zipfile.ZipFile(path) as packed:
        container = ElementTree.fromstring(packed.read("META-INF/container.xml"))
        name = next(container.iter("rootfile")).attrib["full-path"]
        return ElementTree.fromstring(packed.read(name))


def _sung_parts(score: Element) -> list[Element]:
    parts = score.findall("part")
    if len(parts) == len(VOICES):
        return parts
    # A voice's name may go on to list the instruments that double it.
    names = [re.split(r"\W", (name.text or "").lower())[0] for name in score.iter("part-name")]
    if all(names.count(voice) == 1 for voice in VOICES):
        return [parts[names.index(voice)] for voice in VOICES]
    raise NotAChorale(f"its {len(parts)} parts are not one soprano, alto, tenor and bass")


def _add_note(part: _Part, element: Element, start: int, end: int) -> None:
    written = element.find("pitch")
    if written is None or end == start:
        return
    step, alter = written.findtext("step", "C"), int(float(written.findtext("alter", "0")))
    pitch = 12 * (int(written.findtext("octave", "4")) + 1) + pitch_class(spelling_of(step)) + alter
    last = part.notes[-1] if part.notes else None
    tied = any(tie.get("type") == "stop" for tie in element.findall("tie"))
    if last and tied and (last.end, last.pitch) == (start, pitch):
        part.notes[-1] = replace(last, duration=end - last.start)
    elif not last or start >= last.end:
        part.notes.append(Note(start, end - start, pitch, spelling_of(step, alter)))
    if next(element.iter("fermata"), None) is not None:
        part.fermatas.append(start)


def _read_part(source: Element) -> _Part:
    part = _Part()
    divisions, signature, metre = 1, 0, Metre(4, 4)
    start, repeat_start, first_ending = 0, 0, None
    for measure in source.findall("measure"):
        for attributes in measure.findall("attributes"):
            divisions = int(attributes.findtext("divisions", str(divisions)))
            signature = int(attributes.findtext("key/fifths", str(signature)))
            count = int(attributes.findtext("time/beats", str(metre.count)))
            metre = Metre(count, int(attributes.findtext("time/beat-type", str(metre.unit))))
        position = end = start
        for element in measure:
            duration = element.findtext("duration")
            if duration is None or element.find("chord") is not None:
                continue
            ticks = round(int(duration) * QUARTER / divisions)
            if element.tag == "note":
                _add_note(part, element, position, position + ticks)
            position += -ticks if element.tag == "backup" else ticks
            end = max(end, position)
        if end == start:
            continue
        part.bars.append(Bar(start, end - start, metre, signature))
        if any((e.get("number"), e.get("type")) == ("1", "start") for e in measure.iter("ending")):
            first_ending = start
        for sign in measure.iter("repeat"):
            if sign.get("direction") == "forward":
                repeat_start = start
            else:
                part.repeats.append(Repeat(repeat_start, end, first_ending))
                repeat_start, first_ending = end, None
        start = end
    return part


def _placed_in_metre(bars: list[Bar]) -> tuple[Bar, ...]:
    """Mark as upbeats the short bars that open the piece or follow another short bar."""
    placed: list[Bar] = []
    for bar in bars:
        missing = bar.metre.length - bar.length if bar.metre else 0
        last = placed[-1] if placed else None
        follows = not last or (last.metre and last.offset + last.length < last.metre.length)
        placed.append(replace(bar, offset=missing) if missing > 0 and follows else bar)
    return tuple(placed)


def read_chorale(path: Path) -> Piece:
    parts = [_read_part(part) for part in _sung_parts(_open_score(path))]
    soprano = parts[0]
    if len({part.bars[-1].end for part in parts}) > 1:
        raise NotAChorale("its voices differ in length")
    voices = tuple(tuple(part.notes) for part in parts)
    closes = [
        PhraseEnd(note.start, note.end)
        for note in soprano.notes
        if note is soprano.notes[-1] or any(note.start <= at < note.end for at in soprano.fermatas)
    ]
    key, bars = find_key(voices), _placed_in_metre(soprano.bars)
    # A modal signature is one sharp or flat from the key's. Any further off is a slip in the file.
    if abs(bars[0].signature - key.signature) > 1:
        bars = tuple(replace(bar, signature=key.signature) for bar in bars)
    return Piece(
        voices,
        key,
        bars,
        tuple(closes),
        tuple(soprano.repeats),
        title=f"BWV {path.stem.removeprefix('bwv')}",
    )
