"""ABC as a score, by version 2.1 of the standard and the habits of older collections."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from generator.errors import UserError
from generator.readers.collection import Tune, numbered
from generator.readers.formats import abc_fields as fields
from generator.readers.formats.abc_tokens import TOKEN, straightened
from generator.readers.formats.abc_voice import FieldState, VoiceReader
from generator.readers.formats.abc_words import mark_misfits
from generator.readers.page_text import PageText, real_text
from generator.readers.score import Score, check_tone_count
from generator.readers.text import LONGEST_PARAGRAPH

LONGEST_LINE = 20_000
MOST_VOICES = 64
# "G:|" is a note before a repeat sign, not a field.
_FIELD = re.compile(r"([A-Za-z+]):(?!(?<![wWs]:)[|:])\s*(.*)")
_DIRECTIVE = re.compile(r"^%%(?=propagate|score\b|staves\b|abc-copyright|footer\b)")
_TEXT_LINE = re.compile(r"^%%(?:text|center)\b")
# The role of a field's text, where the text does not name one itself.
_CREDIT_ROLES = {"C": "composer", "A": "source", "O": "source", "S": "source", "B": "source"}
_FILE_FIELDS = ("M:", "L:", "I:", "U:", "C:", "S:", "B:", "Z:")  # above the first tune, for all
_NOTES = "DFGHNRZ"  # fields that describe the tune or its transcription


@dataclass
class _Lines:
    number: str = ""
    title: str = ""
    lines: list[tuple[int, str]] = field(default_factory=list)
    prose: list[int] = field(default_factory=list)  # the numbers of lines that are passed over


def _as_field(line: str) -> tuple[str, str] | None:
    """Read a line's field letter and value. A small letter that means nothing is a capital."""
    found = _FIELD.match(line)
    if not found:
        return None
    typed_small = found[1] in "xtclkqv" or (found[1] == "m" and "=" not in found[2])
    return found[1].upper() if typed_small else found[1], found[2]


def _looks_like_music(line: str) -> bool:
    tokens = TOKEN.finditer(straightened(line))
    return "|" in line and not any(token.lastgroup == "wrong" for token in tokens)


@lru_cache(maxsize=1)  # a collection's tunes are listed, and then read one by one
def _split(text: str) -> list[_Lines]:
    """Split a file into its header and its tunes. Prose around them is left out.

    A blank line ends a tune, but music that follows one was plainly meant to belong to it.
    """
    tunes, in_body, in_text = [_Lines()], False, ""
    # Printed text after a blank line is a lone tune's verses; in a collection, perhaps a heading.
    is_lone, in_verses = len(re.findall(r"(?m)^X:", text)) < 2, False
    for number, written in enumerate(text.split("\n"), 1):
        if len(written) > LONGEST_LINE:
            raise UserError(f"line {number} is over {LONGEST_LINE:,} characters; break it up")
        if written.startswith(("%%begin", "%%end", "X:")):  # verses or PostScript, set as they are
            in_text = written.split()[0] if written.startswith("%%begin") else ""
            tunes[-1].lines += [(number, "W:")] * (in_verses and written[0] == "%")
        elif in_text == "%%begintext" and not in_verses:
            tunes[-1].prose.append(number)
        elif in_text == "%%begintext":
            tunes[-1].lines.append((number, "W:" + written.removeprefix("%%")))
        if in_text:
            continue
        written = _TEXT_LINE.sub("W:", written) if in_verses else written
        line = re.sub(r"(?<!\\)%.*", "", _DIRECTIVE.sub("I:", written)).strip()
        letter, value = _as_field(line) or ("", "")
        if letter == "X":
            tunes.append(_Lines(value.lstrip("0") or value))
        if letter == "T" and not tunes[-1].title:
            tunes[-1].title = real_text(fields.parse_text(value))
        if letter == "X" or not written.strip():
            in_body, in_verses = False, in_verses and is_lone
        elif letter or (line and in_body) or _looks_like_music(line):
            tunes[-1].lines.append((number, line))
            in_body, in_verses = in_body or letter == "K", in_verses or letter == "K"
        elif line or _TEXT_LINE.match(written):
            tunes[-1].prose.append(number)
    return tunes if tunes[1:] else [_Lines(), *tunes]  # a single tune may lack its X: line


def _read_look(value: str, setting: FieldState) -> None:
    """Take note of a K: or V: field that turns slashes or small notes on or off."""
    if found := re.search(r"\b(?:style|cue)=(\w+)", value):
        setting.look = "slash" if found[1] == "rhythm" else "small" if found[1] == "on" else ""


class _TuneReader:
    def __init__(self) -> None:
        self.header = FieldState()
        self.voices: dict[str, VoiceReader] = {}
        self.declared: dict[str, str] = {}
        self.current: VoiceReader | None = None
        self.in_body = False
        self.tempi: list[float] = []
        self.text = PageText()
        self.notes: set[str] = set()  # the letters of the fields that are left out
        self.shared: dict[str, int] = {}
        self.order: list[str] = []
        self.first_section = ""

    def _switch(self, identity: str, properties: str) -> VoiceReader:
        if identity not in self.voices:
            if len(self.voices) == MOST_VOICES:
                raise ValueError(f"a tune may have {MOST_VOICES} voices at most")
            self.voices[identity] = VoiceReader(identity, replace(self.header))
            self.voices[identity].measure.section = self.first_section
            properties += " " + self.declared.get(identity, "")
        self.current = voice = self.voices[identity]
        if name := re.search(r'\b(?:name|nm)=(?:"([^"]*)"|(\S+))', properties):
            voice.staff.name = fields.parse_text(name[1] or name[2] or "")
        if (shift := fields.parse_shift(properties)) is not None:
            voice.setting.shift = shift
        _read_look(properties, voice.setting)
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
            _read_look(value, setting)
            self.in_body = True
        elif letter == "Q":
            self.tempi += filter(None, [fields.parse_tempo(value)])
        elif letter == "V" and value:
            identity, _, properties = value.replace("\t", " ").partition(" ")
            if self.in_body:
                self._switch(identity, properties)
            else:
                self.declared[identity] = properties
        elif letter == "w" and self.in_body:
            self.voice.read_words(value)
        elif letter == "s" and self.in_body:
            self.voice.read_symbols(value)
        elif letter == "U" and (found := re.fullmatch(r'([~H-Wh-w])\s*=\s*([!+"].+[!+"])', value)):
            self.header.shorthands[found[1]] = found[2]  # which every voice shares
        elif letter == "I":
            self._instruction(value, setting)
        elif letter == "P":
            self._part(value)
        else:
            self._text(letter, fields.parse_text(value, LONGEST_PARAGRAPH))

    def _instruction(self, value: str, setting: FieldState) -> None:
        name, _, rest = " ".join(value.split()).partition(" ")
        if name == "propagate-accidentals":
            setting.carry = rest
        elif name in ("score", "staves"):  # voices in round brackets share a staff
            groups = enumerate(re.findall(r"\(([^()]*)\)", rest), 1)
            self.shared = {voice: number for number, group in groups for voice in group.split()}
        elif name in ("abc-copyright", "footer"):
            role = "rights" if name == "abc-copyright" else None
            self.text.add_credits(fields.parse_text(rest.strip('"'), LONGEST_PARAGRAPH), role)

    def _part(self, value: str) -> None:
        """Read a P: field: the order of the parts in the header, and a part's start below."""
        if not self.in_body:
            self.order = fields.parse_order(value)
        elif self.order and (name := re.match(r"[A-Z](?![a-z])", value)):
            if self.current:
                self.current.start_section(name[0])
            else:
                self.first_section = name[0]
        if self.current and not self.order and len(value) > 3:  # a name such as "Chorus"
            self.current.measure.add_text(self.current.position, fields.parse_text(value))
        elif value and not self.order:
            self.text.omit("the names of parts (P:)")

    def _text(self, letter: str, text: str) -> None:
        if letter == "T":
            self.text.add_title(text)
        elif letter == "W":
            self.text.add_verse_lines([text])
        elif letter in _CREDIT_ROLES:
            self.text.add_credits(text, _CREDIT_ROLES[letter])
        elif letter and letter in _NOTES and text:
            text = re.sub(r"^abc-copyright\b:?", "Copyright:", text)
            if letter != "Z" or not self.text.add_credits(text, None):
                self.notes.add(f"{letter}:")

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
    """Join each "+:" line to the field that it continues."""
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
    shared = [(number, line) for number, line in header.lines if line[:2] in _FILE_FIELDS]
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
    for identity, voice in reader.voices.items():
        voice.staff.shared = reader.shared.get(identity, 0)
        mark_misfits(voice.word_lines, voice.staff.measures)
    score = Score(
        [voice.staff for voice in reader.voices.values()], reader.text, order=reader.order
    )
    score.set_tempo(reader.tempi)
    if reader.notes:
        score.text.omit(f"the header's remarks ({' '.join(sorted(reader.notes))})")
    if chosen.prose:
        score.text.omit(f"text outside the tune (line {chosen.prose[0]})")
    if len(tunes) > 1:
        score.remarks.append(f"read X:{chosen.number[:20]}, one of {len(tunes)} tunes (--tune)")
    return score
