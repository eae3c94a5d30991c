"""ABC as a score, by version 2.1 of the standard and the habits of older collections."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from generator.errors import UserError
from generator.readers.formats import abc_fields as fields
from generator.readers.formats.abc_voice import TOKEN, FieldState, VoiceReader, straightened
from generator.readers.score import Score, Tune, check_tone_count, numbered
from generator.wording import counted

LONGEST_LINE = 20_000
MOST_VOICES = 64
# "G:|" is a note before a repeat sign, not a field.
_FIELD = re.compile(r"([A-Za-z+]):(?![|:])\s*(.*)")


@dataclass
class _Lines:
    number: str = ""
    title: str = ""
    lines: list[tuple[int, str]] = field(default_factory=list)


def _as_field(line: str) -> tuple[str, str] | None:
    """A line's field letter and value. A small letter that means nothing is read as a capital."""
    found = _FIELD.match(line)
    if not found:
        return None
    typed_small = found[1] in "xtlkqv" or (found[1] == "m" and "=" not in found[2])
    return found[1].upper() if typed_small else found[1], found[2]


def _looks_like_music(line: str) -> bool:
    tokens = TOKEN.finditer(straightened(line))
    return "|" in line and not any(token.lastgroup == "wrong" for token in tokens)


@lru_cache(maxsize=1)  # a collection's tunes are listed, and then read one by one
def _split(text: str) -> list[_Lines]:
    """The file's header, then its tunes. Prose around them is left out.

    A blank line ends a tune, but music that follows one was plainly meant to belong to it.
    """
    tunes, in_body, in_text = [_Lines()], False, False
    for number, written in enumerate(text.split("\n"), 1):
        if len(written) > LONGEST_LINE:
            raise UserError(f"line {number} is over {LONGEST_LINE:,} characters; break it up")
        if written.startswith(("%%begin", "%%end", "X:")):  # verses or PostScript, set as they are
            in_text = written.startswith("%%begin")
        if in_text:
            continue
        line = re.sub(r"(?<!\\)%.*", "", re.sub(r"^%%(?=propagate)", "I:", written)).strip()
        letter, value = _as_field(line) or ("", "")
        if letter == "X":
            tunes.append(_Lines(value.lstrip("0") or value))
        if letter == "T" and not tunes[-1].title:
            tunes[-1].title = fields.parse_text(value)
        if letter == "X" or not written.strip():
            in_body = False
        elif letter or (line and in_body) or _looks_like_music(line):
            tunes[-1].lines.append((number, line))
            in_body = in_body or letter == "K"
    return tunes if tunes[1:] else [_Lines(), *tunes]  # a single tune may lack its X: line


class _TuneReader:
    def __init__(self) -> None:
        self.header = FieldState()
        self.voices: dict[str, VoiceReader] = {}
        self.declared: dict[str, str] = {}
        self.current: VoiceReader | None = None
        self.in_body = False
        self.tempo: float | None = None
        self.remarks: list[str] = []

    def _switch(self, identity: str, properties: str) -> VoiceReader:
        if identity not in self.voices:
            if len(self.voices) == MOST_VOICES:
                raise ValueError(f"a tune may have {MOST_VOICES} voices at most")
            self.voices[identity] = VoiceReader(identity, replace(self.header))
            properties += " " + self.declared.get(identity, "")
        self.current = voice = self.voices[identity]
        if name := re.search(r'\b(?:name|nm)=(?:"([^"]*)"|(\S+))', properties):
            voice.staff.name = fields.parse_text(name[1] or name[2] or "")
        if (shift := fields.parse_shift(properties)) is not None:
            voice.setting.shift = shift
        return voice

    @property
    def voice(self) -> VoiceReader:
        return self.current or self._switch(next(iter(self.declared), "1"), "")

    def _field(self, letter: str, value: str) -> None:
        # Until a voice has begun, a field holds for all of them.
        setting = self.current.setting if self.current else self.header
        if letter == "M":
            setting.metre = fields.parse_metre(value)
        elif letter == "L":
            setting.unit = fields.parse_unit(value)
        elif letter == "K":
            setting.signature = fields.parse_key(value, setting.signature)
            shift = fields.parse_shift(value)
            setting.shift = setting.shift if shift is None else shift
            self.in_body = True
        elif letter == "Q":
            self.tempo = self.tempo or fields.parse_tempo(value)
        elif letter == "V" and value:
            identity, _, properties = value.replace("\t", " ").partition(" ")
            if self.in_body:
                self._switch(identity, properties)
            else:
                self.declared[identity] = properties
        elif letter == "w" and self.in_body:
            self.voice.read_words(value)
        elif letter == "I" and (found := re.match(r"propagate-accidentals\s+(\w+)", value)):
            setting.carry = found[1]
        elif letter == "P" and not self.in_body and re.fullmatch(r"[A-Z\d(). ]{2,60}", value):
            self.remarks.append(f"the parts stand as written, not in the order P:{value}")

    def read(self, line: str) -> None:
        if found := _as_field(line):
            self._field(*found)
            return
        if not self.in_body:
            raise ValueError("the music begins before any K: line; add one, such as K:G")
        for token in TOKEN.finditer(straightened(line)):
            if token.lastgroup == "field":
                self._field(*(_as_field(token[0][1:-1].strip()) or ("", "")))
            else:
                self.voice.read(token)
        check_tone_count(sum(voice.count for voice in self.voices.values()))


def _joined(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The lines, with each "+:" added to the field that it continues."""
    joined: list[tuple[int, str]] = []
    for number, line in lines:
        if line.startswith("+:") and joined and len(joined[-1][1]) < LONGEST_LINE:
            joined[-1] = joined[-1][0], f"{joined[-1][1]} {line[2:]}"
        else:
            joined.append((number, line))
    return joined


def abc_tunes(text: str) -> list[Tune]:
    _, *tunes = _split(text)
    return numbered([tune.title for tune in tunes], [tune.number or "1" for tune in tunes])


def read_abc(text: str, index: int = 0) -> Score:
    header, *tunes = _split(text)
    chosen = tunes[index]
    shared = [(number, line) for number, line in header.lines if line[:2] in ("M:", "L:", "I:")]
    reader = _TuneReader()
    lines = _joined(shared + chosen.lines)
    for number, line in lines:
        try:
            reader.read(line)
            if reader.current and number == lines[-1][0]:  # the last bar may have no line
                reader.current.check_note_names()
        except ValueError as error:
            bar = f" (bar {len(reader.current.staff.measures)})" if reader.current else ""
            raise UserError(f"line {number}{bar} is not ABC: {error}") from error
    if len(tunes) > 1:
        reader.remarks.insert(0, f"read X:{chosen.number}, one of {len(tunes)} tunes (--tune)")
    if unsung := [words for voice in reader.voices.values() for words in voice.unsung]:
        reader.remarks.append(
            f"left out the end of {counted(len(unsung), 'w: line')} with more syllables than"
            f" notes, first {unsung[0][:40]!r}"
        )
    staves = [voice.staff for voice in reader.voices.values()]
    return Score(staves, chosen.title, reader.tempo, remarks=reader.remarks)
