"""The one type for music, whether Bach's, a model's or a user's."""

import hashlib
import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from generator.music.key import Key, alteration, letter, spelling_name, spelling_of
from generator.music.metre import Bar, Metre

VOICES = ("soprano", "alto", "tenor", "bass")
SOPRANO, ALTO, TENOR, BASS = range(4)
# The voices that each kind of choir sings. In SAB the baritone has the place of the bass.
CHOIRS = {"satb": (SOPRANO, ALTO, TENOR, BASS), "sab": (SOPRANO, ALTO, BASS)}
_ALTERATIONS = {"#": 1, "♯": 1, "b": -1, "♭": -1}
# For what is worked out from a piece: its faults, scores, timeline and sound each ask again.
remembered = lru_cache(maxsize=4)


class Span(NamedTuple):
    start: int
    end: int


class Lyric(NamedTuple):
    """A syllable; `syllabic` is "single", "begin", "middle" or "end", as in MusicXML.

    `offset` is in ticks from its note's start. It is above 0 where a verse sings a further
    syllable on the second note of a tie.
    """

    text: str
    verse: int = 1
    syllabic: str = "single"
    offset: int = 0


class Credit(NamedTuple):
    """`role` is "composer", "lyricist", "translator", "arranger", "rights" or "source"."""

    role: str
    text: str


class Verse(NamedTuple):
    """A verse that is printed as text below the music. `label` is such as "4", "Refrain" or ""."""

    label: str
    lines: tuple[str, ...]


class Dynamic(NamedTuple):
    """A sign such as "mf" at `start`, or a "crescendo" or "diminuendo" from `start` to `end`."""

    start: int
    end: int
    text: str


class StaffText(NamedTuple):
    """Words above the staff for the singers, such as "Refrain" or "rit."."""

    tick: int
    text: str


class ChordLabel(NamedTuple):
    """The harmony that is asked for at a tick, as a musician types it.

    `text` is a lead sheet's symbol ("F#m7/A"), a Roman numeral ("V65/V") or the figures under
    a bass, from the top down ("6/4", "#").
    """

    tick: int
    text: str
    kind: Literal["symbol", "numeral", "figures"] = "symbol"

    def transposed(self, fifths: int) -> "ChordLabel":
        def moved(name: re.Match[str]) -> str:
            spelling = spelling_of(name[1], sum(_ALTERATIONS[sign] for sign in name[2])) + fifths
            return spelling_name(spelling).replace("♯", "#").replace("♭", "b")

        if self.kind != "symbol" or not fifths:
            return self
        return self._replace(text=re.sub(r"(?:^|(?<=/))([A-G])([#♯b♭]{0,2})", moved, self.text))


@dataclass(frozen=True, slots=True)
class Note:
    """One sounding note: tied notes are one, and the engraver draws the ties.

    `pitch` is a MIDI number and `spelling` a place on the line of fifths. `graces` lead into
    the note and take no time; their `duration` is their written value. A `slurred` note is bound
    to the next by a slur, and `breath` is a breath mark after it.
    """

    start: int
    duration: int
    pitch: int
    spelling: int
    lyrics: tuple[Lyric, ...] = ()
    graces: tuple["Note", ...] = ()
    slurred: bool = False
    breath: bool = False

    def __repr__(self) -> str:
        # Cache keys hash this for every archived note, so it is short, and leaves out no field.
        marks = (self.lyrics, self.graces, self.slurred, self.breath)
        more = f", *{marks}" if any(marks) else ""
        return f"Note({self.start}, {self.duration}, {self.pitch}, {self.spelling}{more})"

    @property
    def end(self) -> int:
        return self.start + self.duration

    @property
    def step(self) -> str:
        return letter(self.spelling)

    @property
    def alter(self) -> int:
        return alteration(self.spelling)

    @property
    def octave(self) -> int:
        return (self.pitch - self.alter) // 12 - 1

    @property
    def name(self) -> str:
        return f"{spelling_name(self.spelling)}{self.octave}"

    def transposed(self, semitones: int, fifths: int) -> "Note":
        graces = tuple(grace.transposed(semitones, fifths) for grace in self.graces)
        pitch, spelling = self.pitch + semitones, self.spelling + fifths
        return Note(
            self.start,
            self.duration,
            pitch,
            spelling,
            self.lyrics,
            graces,
            self.slurred,
            self.breath,
        )


Voice = tuple[Note, ...]


class PhraseEnd(NamedTuple):
    """The last note of a phrase. Without a `fermata` it is a cadence that is not marked or held."""

    start: int
    end: int
    fermata: bool = True


class Repeat(NamedTuple):
    """A section played twice, between bar lines.

    With a `first_ending`, the second pass leaves at that tick and goes on from `end`.
    """

    start: int
    end: int
    first_ending: int | None = None


@dataclass(frozen=True)
class Piece:
    """Music as written, with repeats folded: four voices from the top down, or one melody.

    A voice's notes are in order and never overlap; gaps are rests. The bars run from tick 0
    without a gap. `tempo`, in quarters a minute, is None where the performer chooses.
    `choir` is one of `CHOIRS`; a voice that it lacks keeps its place and has no notes.
    `double_bars` holds the ticks of the bar lines that close a section within the piece.
    """

    voices: tuple[Voice, ...]
    key: Key
    bars: tuple[Bar, ...]
    phrase_ends: tuple[PhraseEnd, ...] = ()
    repeats: tuple[Repeat, ...] = ()
    title: str = ""
    tempo: float | None = None
    credits: tuple[Credit, ...] = ()
    verses: tuple[Verse, ...] = ()
    dynamics: tuple[Dynamic, ...] = ()
    chord_labels: tuple[ChordLabel, ...] = ()
    choir: str = "satb"
    staff_texts: tuple[StaffText, ...] = ()
    double_bars: tuple[int, ...] = ()

    @property
    def voice_names(self) -> tuple[str, ...]:
        return (*VOICES[:BASS], "baritone") if self.choir == "sab" else VOICES

    @property
    def length(self) -> int:
        return self.bars[-1].end

    @property
    def metre(self) -> Metre | None:
        return self.bars[0].metre

    @property
    def pickup(self) -> int:
        return self.bars[0].length if self.bars[0].offset else 0

    @property
    def fermatas(self) -> tuple[PhraseEnd, ...]:
        return tuple(close for close in self.phrase_ends if close.fermata)

    @property
    def phrases(self) -> tuple[Span, ...]:
        ends = [close.end for close in self.phrase_ends]
        return tuple(map(Span, [0, *ends], ends))

    @cached_property
    def id(self) -> str:
        """A hash of what sounds. It is a piece's address, so its recipe never changes."""
        content = (
            [[(note.start, note.duration, note.pitch) for note in voice] for voice in self.voices],
            [(close.start, close.end) for close in self.fermatas],
            [tuple(span) for span in self.playing_order()],
        )
        return hashlib.sha256(repr(content).encode()).hexdigest()[:12]

    def __hash__(self) -> int:
        return hash(self.id)

    @cached_property
    def bar_numbers(self) -> tuple[int, ...]:
        """As printed: a pickup is bar 0, and both parts of a split bar share a number."""
        return tuple(accumulate(int(bar.offset == 0) for bar in self.bars))

    def bar_index(self, tick: int) -> int:
        return bisect_right(self.bars, tick, key=lambda bar: bar.start) - 1

    def place(self, tick: int) -> tuple[int, float]:
        """Return the bar number and the beat, counted from 1, at a tick."""
        index = self.bar_index(tick)
        bar = self.bars[index]
        return self.bar_numbers[index], 1 + (tick - bar.start + bar.offset) / bar.beat

    def note_at(self, voice: int, tick: int) -> Note | None:
        notes = self.voices[voice]
        index = bisect_right(notes, tick, key=lambda note: note.start) - 1
        return notes[index] if index >= 0 and tick < notes[index].end else None

    def playing_order(self) -> tuple[Span, ...]:
        """List the written stretches in the order that they are played."""
        spans, position = [], 0
        for repeat in self.repeats:
            spans.append(Span(position, repeat.end))
            position = repeat.start
            if repeat.first_ending is not None:
                spans.append(Span(repeat.start, repeat.first_ending))
                position = repeat.end
        spans.append(Span(position, self.length))
        return tuple(span for span in spans if span.end > span.start)

    def transposed(self, semitones: int, tonic: int | None = None) -> "Piece":
        """Move the piece, into whichever spelling of the new key has the shorter signature.

        `tonic` asks for a spelling of the new tonic, and gets it if that key has a signature.
        """
        fifths = 0
        if tonic is not None and abs(Key(tonic, self.key.mode).signature) <= 7:
            fifths = tonic - self.key.tonic
        elif semitones % 12:
            fifths = (self.key.signature + 7 * semitones + 6) % 12 - 6 - self.key.signature
        return replace(
            self,
            voices=tuple(
                tuple(note.transposed(semitones, fifths) for note in voice) for voice in self.voices
            ),
            key=Key(self.key.tonic + fifths, self.key.mode),
            bars=tuple(replace(bar, signature=bar.signature + fifths) for bar in self.bars),
            chord_labels=tuple(label.transposed(fifths) for label in self.chord_labels),
        )
