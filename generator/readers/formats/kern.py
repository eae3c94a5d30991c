"""Humdrum kern as a score."""

import html
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from generator.errors import UserError
from generator.music.key import MODES, Key, spelling_of
from generator.readers.collection import Tune, numbered
from generator.readers.formats.kern_spines import HARMONY, read_annotation
from generator.readers.harmony_text import shares
from generator.readers.page_text import PageText, real_text
from generator.readers.score import (
    ZERO,
    FormSign,
    Look,
    Score,
    Staff,
    StaffMeasure,
    Tone,
    check_tone_count,
)
from generator.readers.text import LONGEST_PARAGRAPH, checked_verse, plain_text, syllable
from generator.readers.values import dotted, written_metre, written_tempo

_INSTRUMENTS = {"vox": "voice", "soprn": "soprano"}
_WORDS = ("**text", "**silbe")
_LOOKS: dict[str, Look] = {
    "*cue": "small",
    "*Xcue": "",
    "*head:slash": "slash",
    "*head:regular": "",
}
_OMITTED = {"[tTmMwWS$O]": "ornaments", "['`~^]": "articulations"}
_CREDIT_ROLES = {
    "COM": "composer", "COA": "composer", "LYR": "lyricist", "LIB": "lyricist",
    "TRN": "translator", "LAR": "arranger", "YEC": "rights", "YEM": "rights", "SMS": "source",
    "YOR": "source",
}  # fmt: skip


@dataclass
class _Spine:
    """A column. One that is not of notes belongs to the staff on its left."""

    staff: Staff | None
    kind: str = "**kern"
    verse: int = 0
    layer: str = "1"
    position: Fraction = ZERO
    last_value: Fraction = Fraction(1)
    look: Look = ""

    @property
    def measure(self) -> StaffMeasure:
        assert self.staff
        return self.staff.measures[-1]


def _value(token: str) -> Fraction | None:
    """4 is a quarter, 0 a breve, 00 a long, and 3%2 two thirds of a whole note."""
    found = re.search(r"(\d{1,4})(?:%(\d{1,4}))?", token)
    if not found:
        return None
    parts = int(found[1])
    value = Fraction(4 * int(found[2] or 1), parts) if parts else Fraction(4 * 2 ** len(found[1]))
    return dotted(value, token.count("."))


def _read_notes(spine: _Spine, token: str) -> list[Tone]:
    tones = []
    for word in token.split():
        value, letters = _value(word), re.search(r"([a-gA-G])\1*", word)
        if not letters and "r" not in word:
            raise ValueError(f"{word[:20]!r} is neither a note nor a rest")
        spine.last_value = value or spine.last_value
        tone = Tone(spine.position, spine.last_value, layer=spine.layer, grace="q" in word.lower())
        if letters and "r" not in word:
            octave = 3 + len(letters[0]) if letters[1].islower() else 4 - len(letters[0])
            tone.set_pitch(letters[1], word.count("#") - word.count("-"), octave)
        tone.stem = ("/" in word) - ("\\" in word)
        tone.tied = "[" in word or "_" in word
        tone.fermata, tone.breath, tone.ends_phrase = ";" in word, "," in word, "}" in word
        tone.opens_slurs, tone.closes_slurs = ("",) * word.count("("), ("",) * word.count(")")
        tone.look = "hidden" if "yy" in word else spine.look
        for signs, name in _OMITTED.items():
            if re.search(signs, word):
                spine.measure.omit(tone.start, name)
        tones.append(tone)
        if tone.pitch is not None or "yy" not in word:
            spine.measure.add(tone)
    if not tones[0].grace:
        spine.position = tones[0].end
    return tones


class _KernReader:
    def __init__(self, heading: list[str]) -> None:
        self.staves: list[Staff] = []
        self.spines: list[_Spine] = []
        self.tempi: list[float] = []
        self.now = ZERO  # the time of the latest line of data in its measure
        self.verses: Counter[int] = Counter()
        self.waiting: list[tuple[str, int]] = []  # text for the next line of data, by column
        self.order: list[str] = []
        self.sections: dict[str, int] = {}
        self.count = 0
        # By staff, its metre and signature. Either may change just before the bar line.
        self.in_force: dict[int, StaffMeasure] = defaultdict(StaffMeasure)
        check_tone_count(len(heading) * 100)
        self.spines += [self._new_spine(kind.lower()) for kind in heading]
        for spine in self.spines:  # harmony may stand to the left of all the notes
            if spine.kind in HARMONY and not spine.staff and self.staves:
                spine.staff = self.staves[0]

    def _new_spine(self, kind: str) -> _Spine:
        if kind == "**kern":
            self.staves.append(Staff(measures=[StaffMeasure()]))
            return _Spine(self.staves[-1])
        staff = self.staves[-1] if self.staves else None
        if kind in _WORDS and staff:
            self.verses[id(staff)] += 1
            return _Spine(staff, kind, checked_verse(self.verses[id(staff)]))
        return _Spine(staff, kind)

    def _interpret(self, spine: _Spine, staff: Staff, token: str) -> None:
        signs = self.in_force[id(staff)]
        if found := re.fullmatch(r"\*M([\d+]+)/(\d+)(%\d+)?|\*M[X?]", token):
            count, unit = found[1] or "", found[2] or ""
            if unit == "0":  # breves, which no time signature can count
                count, unit = f"{count}+{count}", "1"
            signs.metre = None if found[3] else written_metre(count, unit)
        elif found := re.fullmatch(r"\*k\[(.*)\]", token):
            signs.signature = found[1].count("#") - found[1].count("-")
        elif found := re.fullmatch(r"\*([a-gA-G])([#-]?):([a-z]{3})?", token):
            usual = "minor" if found[1].islower() else "major"
            mode = next((mode for mode in MODES if mode[:3] == found[3]), usual)
            staff.key = Key(spelling_of(found[1], {"#": 1, "-": -1, "": 0}[found[2]]), mode)
        elif found := re.match(r"\*MM([\d.]+)", token):
            self.tempi += filter(None, [written_tempo(found[1])])
        elif token in _LOOKS:
            spine.look = _LOOKS[token]
        elif token.startswith('*I"'):
            staff.name = plain_text(token[3:])
        elif found := re.fullmatch(r"\*I([a-z]+)", token):
            staff.name = staff.name or _INSTRUMENTS.get(found[1], plain_text(found[1]))
        elif token.startswith("*>["):
            self.order = token[3:].rstrip("]").split(",")
        elif token.startswith("*>") and "[" not in token:
            self.sections.setdefault(token[2:], len(staff.measures) - (not spine.measure.length))
        if not spine.measure.length:
            spine.measure.metre, spine.measure.signature = signs.metre, signs.signature

    def _interpretations(self, tokens: list[str]) -> None:
        """Besides setting attributes, these split, join, add, swap and end columns."""
        spines: list[_Spine] = []
        swapped = []
        for place, (spine, token) in enumerate(zip(self.spines, tokens, strict=True)):
            if token == "*-" or (token == "*v" and place and tokens[place - 1] == "*v"):
                continue
            spines.append(self._new_spine(token.lower()) if token.startswith("**") else spine)
            if token == "*^":
                spines.append(replace(spine, layer=spine.layer + "'"))
            elif token == "*+":
                spines.append(_Spine(None, ""))
            elif token == "*x":
                swapped.append(len(spines) - 1)
            elif spine.staff and spine.kind == "**kern":
                self._interpret(spine, spine.staff, token)
        if len(swapped) == 2:
            spines[swapped[0]], spines[swapped[1]] = spines[swapped[1]], spines[swapped[0]]
        self.spines = spines

    def _bar_line(self, token: str) -> None:
        for staff in self.staves:
            last = staff.measures[-1]
            if ";" in token:
                last.hold_last_notes()
            if last.length:
                staff.measures.append(replace(self.in_force[id(staff)], tones=[], directions=[]))
            if len(staff.measures) > 1 and re.search(r":[|!]", token):
                staff.measures[-2].signs |= FormSign.CLOSES_REPEAT
            if len(staff.measures) > 1 and re.search(r"==|[|!]{2}", token):
                staff.measures[-2].signs |= FormSign.DOUBLE_BAR
            if re.search(r"[|!]:", token):
                staff.measures[-1].signs |= FormSign.OPENS_REPEAT
        for spine in self.spines:
            spine.position = ZERO
        self.now = ZERO

    def _time(self, tokens: list[str]) -> Fraction:
        """Find when a line of data sounds. One with no note divides the notes that are held."""
        notes = [
            (spine.position, token)
            for spine, token in zip(self.spines, tokens, strict=True)
            if spine.kind == "**kern"
        ]
        if struck := [position for position, token in notes if token != "."]:
            return min(struck)
        following = min((position for position, _ in notes), default=self.now)
        return self.now + shares(max(following - self.now, ZERO), 2)[1].limit_denominator(96)

    def _data(self, tokens: list[str]) -> None:
        self.now = self._time(tokens)
        for text, column in self.waiting:
            if staff := self.spines[min(column, len(self.spines) - 1)].staff:
                staff.measures[-1].add_text(self.now, text)
        self.waiting = []
        struck: dict[int, Tone] = {}
        for spine, token in zip(self.spines, tokens, strict=True):
            if token == "." or not spine.staff:
                continue
            if not spine.verse:
                self.count += token.count(" ") + 1
                check_tone_count(self.count)
            if spine.kind == "**kern":
                struck.setdefault(id(spine.staff), _read_notes(spine, token)[0])
            elif not spine.verse:
                read_annotation(spine.kind, token, spine.measure, self.now)
            elif (tone := struck.get(id(spine.staff))) and token.strip("-|%_"):
                word = token.replace("|", "")
                tone.lyrics.append(
                    syllable(word.strip("-"), spine.verse, word[0] == "-", word[-1] == "-")
                )

    def read_comment(self, tokens: list[str]) -> None:
        """Take the text of layout comments, such as "!LO:TX:a:t=D.C. al Fine"."""
        for column, token in enumerate(tokens):
            if found := re.match(r"(!!?)LO:TX:(?:.*:)?t=([^:]*)", token):
                self.waiting.append((found[2], column if found[1] == "!" else len(self.spines)))

    def read(self, tokens: list[str]) -> None:
        if len(tokens) != len(self.spines):
            raise ValueError(f"it has {len(tokens)} columns between tabs, not {len(self.spines)}")
        if tokens[0].startswith("*"):
            self._interpretations(tokens)
        elif tokens[0].startswith("="):
            self._data(["."] * len(tokens))  # text that stands just before the bar line
            self._bar_line(tokens[0])
        else:
            self._data(tokens)

    def mark_sections(self) -> None:
        """Kern gives endings, and may give repeats, as an order of sections: A, A1, A, A2."""
        for staff in self.staves:
            starts = [*self.sections.values(), len(staff.measures)]
            sections = {
                name: [measure for measure in staff.measures[start:end] if measure.length]
                for name, (start, end) in zip(self.sections, pairwise(starts), strict=True)
            }
            for name, measures in sections.items():
                for measure in measures[:1]:
                    measure.section = name
            for place, name in enumerate(self.order):
                body, after = sections.get(name), self.order[place + 1 : place + 4]
                if body and after[:1] == [name]:
                    body[0].signs |= FormSign.OPENS_REPEAT
                    body[-1].signs |= FormSign.CLOSES_REPEAT
                elif body and len(set(after)) == 3 and after[1] == name:
                    first, second = sections.get(after[0]), sections.get(after[2])
                    if first and second and after[0][-1:].isdigit():
                        body[0].signs |= FormSign.OPENS_REPEAT
                        first[-1].signs |= FormSign.CLOSES_REPEAT
                        first[0].ending, second[0].ending = 1, 2


def _title(text: str) -> str:
    written = re.findall(r"(?mi)^!!!OTL(?:@+\w*)?:(.*)", text)
    titles = (real_text(html.unescape(title[:LONGEST_PARAGRAPH])) for title in written)
    return next(filter(None, titles), "")


def _page_text(text: str) -> PageText:
    """Gather the title and credits from the reference records."""
    page = PageText(_title(text))
    for code, value in re.findall(r"(?m)^!!!([A-Za-z]{3})\d*(?:@+\w*)?:(.*)", text):
        if code.upper() in _CREDIT_ROLES:
            page.add_credits(html.unescape(value[:LONGEST_PARAGRAPH]), _CREDIT_ROLES[code.upper()])
    if re.search(r"(?m)^!!(?!!|LO:|.*break:).*\w", text):  # where some files keep further verses
        page.omit("the comments (!!)")
    return page


def _split(text: str) -> list[str]:
    ends = [found.end() for found in re.finditer(r"(?m)^\*-(\t+\*-)*[ \t]*$", text)]
    return [text[start:end] for start, end in pairwise([0, *ends[:-1], len(text)])]


def kern_tunes(text: str) -> list[Tune]:
    return numbered([_title(piece) for piece in _split(text)])


def read_kern(text: str, chosen: int = 0) -> Score:
    texts = _split(text)
    reader, last = None, ""
    first_line = sum(before.count("\n") for before in texts[:chosen]) + 1
    for number, line in enumerate(texts[chosen].split("\n"), first_line):
        tokens = [token.strip() for token in line.split("\t") if token.strip()]
        if not tokens or (reader and not reader.spines):
            continue
        if tokens[0].startswith("!"):
            if reader:
                reader.read_comment(tokens)
            continue
        if not reader:
            reader = _KernReader(tokens) if tokens[0].startswith("**") else None
            continue
        try:
            reader.read(tokens)
        except ValueError as error:
            bar = len(reader.staves[0].measures) if reader.staves else 1
            raise UserError(f"line {number} (bar {bar}) is not kern: {error}; mend it") from error
        last = tokens[0]
    if not reader or (reader.spines and not last.startswith("==")):
        raise UserError("it is cut short: kern ends with a line of *-; save it again")
    reader.mark_sections()
    remarks = [f"read tune {chosen + 1} of {len(texts)} (--tune)"] if len(texts) > 1 else []
    # Kern lays a score on its side, with the top staff at the right.
    score = Score(reader.staves[::-1], _page_text(texts[chosen]), remarks=remarks)
    score.order, score.order_is_whole = reader.order, True
    score.set_tempo(reader.tempi)
    return score
