"""The music lines of one ABC voice."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from generator.music.key import Key
from generator.music.metre import Metre
from generator.readers.formats.abc_fields import ALTERS, Signature, parse_text
from generator.readers.formats.abc_tokens import (
    MARKS,
    NOTE,
    parse_length,
)
from generator.readers.formats.abc_words import WordLine, lay_words
from generator.readers.score import (
    DYNAMICS,
    ZERO,
    CarriedAccidental,
    FormSign,
    Look,
    Staff,
    StaffMeasure,
    Tone,
    check_tone_count,
)
from generator.readers.text import checked_verse, quoted

# Note names as they are written outside ABC. In ABC, "Bb" is two notes and "#" means nothing.
_SHARP_NAME = re.compile(r"([A-Ga-g])[,']*\d?([#♯♭])")
_FLAT_NAME = re.compile(r"(?<![\^_=])[ABDEG]b")
# What single characters stand for, until a U: field says otherwise.
SHORTHANDS = {
    "H": "!fermata!", "S": "!segno!", "O": "!coda!", "T": "!trill!", "M": "!mordent!",
    "P": "!mordent!", "~": "!roll!", "L": "!accent!", ".": "!staccato!", "u": "!upbow!",
    "v": "!downbow!",
}  # fmt: skip
_HAIRPINS = {
    "crescendo(": "crescendo", "<(": "crescendo", "diminuendo(": "diminuendo", ">(": "diminuendo",
    "crescendo)": "", "<)": "", "diminuendo)": "", ">)": "",
}  # fmt: skip
_OMITTED = {
    r"trill.?|\w*mordent|pralltriller|roll|\w*turnx?|slide": "ornaments",
    r">|accent|emphasis|staccato|tenuto|wedge|marcato": "articulations",
    r"\d|upbow|downbow|open|thumb|snap|plus|\+": "fingerings and bowings",
}
_LOOKS: dict[str, Look] = {
    "invisible": "hidden", "grace": "small", "small": "small", "cue": "small",
    "style=rhythm": "slash",
}  # fmt: skip


@dataclass
class FieldState:
    """What the fields have set. `carry` is how far an accidental reaches within its bar."""

    metre: Metre | None = None
    unit: Fraction | None = None
    signature: Signature = field(default_factory=Signature)
    shift: int = 0
    carry: str = "pitch"
    look: Look = ""
    shorthands: dict[str, str] = field(default_factory=SHORTHANDS.copy)


class VoiceReader:
    def __init__(self, name: str, setting: FieldState) -> None:
        self.staff = Staff(name, [StaffMeasure()])
        self.setting = setting
        self.position = ZERO
        self.layer = 1
        self.accidentals: dict[tuple[str, int], tuple[int, Fraction]] = {}  # and since when
        self.last: list[Tone] = []  # the latest note, chord or rest
        self.last_alters: dict[tuple[str, int], tuple[Tone, int]] = {}
        self.tuplet, self.tuplet_left = Fraction(1), 0
        self.broken = Fraction(1)
        self.awaiting = Tone(ZERO, ZERO)  # holds the signs that await their note
        self.in_repeat = False
        self.sections: list[StaffMeasure] = []  # those after a double bar, since the last repeat
        self.sung: list[tuple[int, Tone]] = []  # the notes that the next w: line lies under
        self.verse = 0
        self.sung_is_closed = False  # by a w: or s: line, so that the next note begins anew
        self.word_lines: list[WordLine] = []
        self.count = 0
        self.typed: list[str] = []  # the tokens of the bar so far

    @property
    def measure(self) -> StaffMeasure:
        return self.staff.measures[-1]

    @property
    def unit(self) -> Fraction:
        if self.setting.unit is None:
            metre = self.setting.metre
            self.setting.unit = Fraction(1, 4 if metre and metre.count / metre.unit < 0.75 else 2)
        return self.setting.unit

    def _pitched(self, tone: Tone, note: re.Match[str]) -> tuple[tuple[str, int], int]:
        step = note[2].upper()
        octave = 4 + note[2].islower() + note[3].count("'") - note[3].count(",")
        reach = (step, octave if self.setting.carry == "octave" else 0)
        usual = self.setting.signature.alter(step)
        alter, since = self.accidentals.get(reach, (usual, ZERO))
        before, its_alter = self.last_alters.get((step, octave), (None, 0))
        if note[1]:
            alter = ALTERS[note[1]]
            if self.setting.carry != "not" and not tone.grace:
                self.accidentals[reach] = alter, tone.start
        elif before and before.tied:
            alter = its_alter
        elif alter != usual:
            tone.carried = CarriedAccidental(since, alter - usual)
        tone.set_pitch(step, alter, octave)
        tone.transpose(self.setting.shift, self._fifths)
        return (step, octave), alter

    @property
    def _fifths(self) -> int:
        return (self.setting.shift * 7 + 6) % 12 - 6

    def _tally(self, tones: int) -> None:
        self.count += tones
        check_tone_count(self.count)

    def _strike(self, notes: list[re.Match[str]], length: Fraction, printed: bool = True) -> None:
        """Add a note or chord, or a rest if there are no `notes`."""
        self._tally(len(notes) or 1)
        scale = self.unit * length * self.broken * (self.tuplet if self.tuplet_left else 1)
        self.tuplet_left, self.broken = max(self.tuplet_left - 1, 0), Fraction(1)
        duration = scale * parse_length(notes[0][4] if notes else "")
        self.last, alters = [], {}
        for note in notes if notes else (None,):
            tone = Tone(self.position, duration, layer=str(self.layer))
            if note:
                place, alter = self._pitched(tone, note)
                tone.tied, alters[place] = bool(note[5]), (tone, alter)
            self.last.append(tone)
        if notes:
            if self.sung_is_closed:
                self.sung, self.verse, self.sung_is_closed = [], 0, False
            self.sung.append((len(self.staff.measures), max(self.last, key=lambda t: t.pitch or 0)))
        if not self.measure.length:
            self._stamp()
        self.measure.tones += self.last if printed else []
        self.last_alters = alters
        for tone in self.last:
            tone.opens_slurs = self.awaiting.opens_slurs
            tone.look = self.awaiting.look or self.setting.look
        self.awaiting.opens_slurs, self.awaiting.look = (), ""
        self._place_signs()
        self.position += duration
        self.measure.length = max(self.measure.length, self.position)

    def _place_signs(self) -> None:
        """Give waiting signs to the latest note, also if a bar line or spacer came first."""
        for tone in self.last:
            tone.fermata |= self.awaiting.fermata
            tone.breath |= self.awaiting.breath
            tone.ends_phrase |= self.awaiting.ends_phrase
        self.awaiting.fermata = self.awaiting.breath = self.awaiting.ends_phrase = False

    def _stamp(self) -> None:
        self.measure.metre = self.setting.metre
        self.measure.signature = self.setting.signature.fifths + self._fifths
        key = self.setting.signature.key
        self.staff.key = key and Key(key.tonic + self._fifths, key.mode)

    def _rest(self, text: str) -> None:
        if text[0] in "zx":
            self._strike([], parse_length(text[1:]), printed=text[0] == "z")
            return
        for place in range(int(parse_length(text[1:]))):
            if place:
                self._bar("|")
            self._stamp()
            self._strike([], (self.measure.full_length or 4) / self.unit)

    def _graces(self, text: str) -> None:
        notes = list(NOTE.finditer(text))
        self._tally(len(notes))
        value = Fraction(1, 2 if len(notes) == 1 else 4)
        for note in notes:
            tone = Tone(self.position, value, layer=str(self.layer), grace=True)
            self._pitched(tone, note)
            self.measure.add(tone)

    def _break_rhythm(self, text: str) -> None:
        if not self.last or self.last[0].end != self.position:
            return
        short = Fraction(1, 2 ** len(text))
        first, self.broken = (2 - short, short) if text[0] == ">" else (short, 2 - short)
        for tone in self.last:
            tone.duration *= first
        for tone in reversed(self.measure.tones[-8:]):
            if tone.grace and tone.start == self.position:
                tone.start = self.last[0].end
        if self.measure.length == self.position:
            self.measure.length = self.last[0].end
        self.position = self.last[0].end

    def _start_tuplet(self, text: str) -> None:
        count, time, notes = (*text[1:].split(":"), "", "")[:3]
        compound = self.setting.metre and self.setting.metre.is_compound
        usual = 3 if count in "248" or (count in "579" and compound) else 2
        if int(count) > 1:
            self.tuplet = Fraction(int(time or 0) or usual, int(count))
            self.tuplet_left = int(notes or count)

    def check_note_names(self) -> None:
        """Refuse a bar with an accidental after its letter, which ABC would read as other notes."""
        typed, self.typed = "".join(self.typed), []
        if found := _SHARP_NAME.search(typed):
            sign = "_" if found[2] == "♭" else "^"
            raise ValueError(f"write {found[1]}{found[2]} as {sign}{found[1]}")
        flats, full = _FLAT_NAME.findall(typed), self.measure.full_length
        if flats and full and self.measure.length - full == len(flats) * self.unit:
            step = flats[0][0]
            raise ValueError(
                f"{step}b is two notes, which overfills the bar; "
                f"write {step} flat as _{step}, or put a space between the two"
            )

    def _bar(self, text: str) -> None:
        self.check_note_names()
        if self.measure.length:
            self._place_signs()
            self.staff.measures.append(StaffMeasure())
        self.position, self.layer, self.accidentals = ZERO, 1, {}
        line = text.partition('"')[0].rstrip("0123456789,-[ ")
        for closed in self.staff.measures[-2:-1]:
            if line.startswith(":"):
                self._close_repeat(closed, passes=2 + line.startswith("::|"))
            if re.search(r"\|\||\|\]|\[\|(?!\])", line):
                closed.signs |= FormSign.DOUBLE_BAR
                self.sections += [] if self.in_repeat else [self.measure]
        if line.endswith(":"):
            self.measure.signs |= FormSign.OPENS_REPEAT
            self.in_repeat, self.sections = True, []
        if line != text:
            self.measure.start_ending(text)

    def _close_repeat(self, closed: StaffMeasure, passes: int) -> None:
        """With no opening sign, go back to the latest double bar, as the standard advises.

        Not so where a short last bar needs an upbeat, and that section has none.
        """
        closed.signs |= FormSign.CLOSES_REPEAT | (
            FormSign.MANY_PASSES if passes > 2 else FormSign.NONE
        )
        for opening in [m for m in self.sections if m.length and not m.ending][-1:]:
            if closed.length >= closed.full_length or opening.length < opening.full_length:
                opening.signs |= FormSign.OPENS_REPEAT
        self.in_repeat, self.sections = False, []

    def _quoted(self, text: str, measure: StaffMeasure, time: Fraction) -> None:
        """Read a chord symbol, or an annotation, which begins with its place: ^ _ < > or @."""
        place = re.match(r"[\^_<>]|@[-\d.]*,[-\d.]*", text)
        lines = re.split(r"\\n|;", text[place.end() if place else 0 :])
        if not (place or text[:1].isdigit()):
            lines = lines[:1]  # the rest are alternative chords
        for line in lines:
            words = parse_text(line)
            # A D.C. or D.S. that is written just after a bar line closes the bar before.
            if not measure.length and re.match(r"(?i)d\.\s?[cs]\b|da\s?capo|dal\s?segno", words):
                measure = self.staff.measures[-2:][0]
            measure.add_text(time, words, "words" if place else "chord or words", self._fifths)

    def _decoration(self, name: str, measure: StaffMeasure, time: Fraction, tone: Tone) -> None:
        if name in ("fermata", "invertedfermata"):
            tone.fermata = True
        elif name in ("breath", "caesura"):
            tone.breath = True
        elif name.endswith("phrase"):
            tone.ends_phrase = True
        elif name in _LOOKS:
            tone.look = _LOOKS[name]
        elif name in _HAIRPINS:
            measure.add_direction(time, "hairpin", _HAIRPINS[name])
        elif DYNAMICS.fullmatch(name) or re.match(
            r"(?i)d\.[cs]|da(l?segno|c)|segno|coda|fine", name
        ):
            self._quoted(f"^{name.replace('al', ' al ') if '.' in name else name}", measure, time)
        elif name not in ("nil", "none"):
            known = (kind for names, kind in _OMITTED.items() if re.fullmatch(names, name))
            measure.omit(time, next(known, f"the sign {quoted(name)}"))

    def _mark(self, text: str, measure: StaffMeasure, time: Fraction, tone: Tone) -> None:
        self._tally(1)
        if text[0] == '"':
            self._quoted(text[1:-1], measure, time)
        else:
            self._decoration(text[1:-1], measure, time, tone)

    def _words(self, text: str) -> None:
        self._mark(text, self.measure, self.position, self.awaiting)

    def _chord(self, text: str) -> None:
        inside, _, length = text[1:].rpartition("]" if text[0] == "[" else "+")
        for sign in re.findall(MARKS, inside):
            self._words(sign)
        inside = re.sub(MARKS, "", inside)
        if notes := list(NOTE.finditer(inside)):
            for sign in {"(", "H"} & set(inside):
                self._sign(sign)
            self._strike(notes, parse_length(length))
            if ")" in inside:
                self._sign(")")

    def _sign(self, sign: str) -> None:
        if sign in self.setting.shorthands:
            self._words(self.setting.shorthands[sign])
        elif sign == "-":
            for tone in self.last:
                tone.tied = True
        elif sign == "(":
            self.awaiting.opens_slurs = (*self.awaiting.opens_slurs[:16], "")
        elif sign == ")":
            for tone in self.last[:1]:
                tone.closes_slurs = (*tone.closes_slurs[:16], "")
        elif sign == "y":
            self._place_signs()
        elif sign == "&":
            self.position, self.layer = ZERO, self.layer + 1

    def read(self, token: re.Match[str]) -> None:
        """Take one match of `TOKEN`."""
        kind, text = token.lastgroup or "", token[0]
        goes_on = token.start() or kind == "bar" or text in ("&", "-", ")")
        if not goes_on and self.position == self.measure.full_length > 0:
            self._bar("|")  # typists leave out the bar line at the end of a line
        spaced = token.string[token.start() - 1].isspace() or not token.start()
        self.typed.append(" " if '"' in text or kind == "words" else " " * spaced + text)
        if kind == "note":
            self._strike(list(NOTE.finditer(text)), Fraction(1))
        elif text == "." and re.match(r"-|\((?!\d)|\|", token.string[token.end() :][:2]):
            pass  # a dotted tie, slur or bar line is read as a plain one
        elif kind == "wrong" and text in self.setting.shorthands:
            self._sign(text)
        elif kind == "wrong":
            raise ValueError(
                f"{text} is never closed"
                if text in '"{['
                else f"{text} is not a note; begin a line of lyrics with w: and a remark with %"
            )
        else:
            {
                "rest": self._rest, "graces": self._graces, "broken": self._break_rhythm,
                "tuplet": self._start_tuplet, "bar": self._bar, "words": self._words,
                "sign": self._sign, "chord": self._chord,
            }[kind](text)  # fmt: skip

    def read_words(self, line: str) -> None:
        self.verse, self.sung_is_closed = checked_verse(self.verse + 1), True
        self.word_lines.append(lay_words(line, self.verse, self.sung))

    def read_symbols(self, line: str) -> None:
        """Read an s: line, whose chord symbols and decorations lie under the notes as words do."""
        self.sung_is_closed, place = True, 0
        for text in re.findall(rf"{MARKS}|\S", line):
            if text == "|":
                while 0 < place < len(self.sung) and self.sung[place][0] == self.sung[place - 1][0]:
                    place += 1
                continue
            text = self.setting.shorthands.get(text, text)
            for count, tone in self.sung[place : place + 1] if len(text) > 1 else ():
                self._mark(text, self.staff.measures[count - 1], tone.start, tone)
            place += 1

    def start_section(self, name: str) -> None:
        """Begin a part of the tune, with a bar line if it begins on an upbeat."""
        if self.measure.length:
            self._bar("|")
        self.measure.section = name
