"""What every rule needs to know about a piece, and the making of a `Fault`."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from generator.music import progression
from generator.music.chords import RequestedChord, requested_chords
from generator.music.faults import KINDS, Fault
from generator.music.grid import REST
from generator.music.harmony import Chord, chords
from generator.music.key import alteration, spelling_name
from generator.music.piece import SOPRANO, Piece
from generator.music.slices import slice_piece, successions
from generator.wording import in_words


class ChordRows(NamedTuple):
    """The analysed chords as arrays of shape (chords,). `first`, `clear` and `last` are slices.

    `clear` is the first slice that has the most of the chord's notes and the fewest others.
    `heard` is the mask of all that sounds during it. `leads_on` says that the next chord follows
    at once, in the same phrase.
    """

    chords: tuple[Chord, ...]
    first: np.ndarray
    clear: np.ndarray
    last: np.ndarray
    tonic: np.ndarray
    minor: np.ndarray
    heard: np.ndarray
    leads_on: np.ndarray


class Marker:
    """A piece as it is being marked: its slices, the steps between them, and its chords.

    A row is the index of a slice. Each step that is heard leads from a row in `sources` to the
    row in `goals`.
    """

    def __init__(self, piece: Piece, strict: bool = False, tune: int = SOPRANO) -> None:
        self.piece, self.strict, self.tune = piece, strict, tune
        self.slices = slice_piece(piece)
        self.pitches = self.slices.pitches
        self.voices = tuple(voice for voice, notes in enumerate(piece.voices) if notes)
        self.sources, self.goals = successions(piece, self.slices)
        # A classroom lets the voices start afresh only after a fermata.
        closes = piece.fermatas if strict else piece.phrase_ends
        self.closes_phrase = np.zeros(len(self.pitches), bool)
        self.closes_phrase[[self.slices.at(close.end - 1) for close in closes]] = True
        self.in_phrase = ~self.closes_phrase[self.sources]

    def fault(
        self,
        kind: str,
        voices: Iterable[int],
        rows: int | tuple[int, int],
        explanation: str,
        excuse: str = "",
    ) -> Fault:
        """Make a fault in one row, or from one row to another."""
        source, goal = rows if isinstance(rows, tuple) else (rows, rows)
        start, tick = int(self.slices.ticks[source]), int(self.slices.ticks[goal])
        voices = tuple(sorted({int(voice) for voice in voices}))
        names = tuple(self.voice_name(voice) for voice in voices)
        severity = KINDS[kind].strict if self.strict else KINDS[kind].severity
        excuse = excuse if severity == "error" else ""
        place = self.piece.place(tick)
        severity = "caution" if excuse else severity
        return Fault(kind, severity, voices, names, start, tick, *place, explanation, excuse)

    def steps(self, broken: np.ndarray) -> Iterator[tuple[int, int]]:
        return zip(self.sources[broken].tolist(), self.goals[broken].tolist(), strict=True)

    def sounding(self, row: int) -> list[int]:
        return np.flatnonzero(self.pitches[row] != REST).tolist()

    def voice_name(self, voice: int) -> str:
        return self.piece.voice_names[voice] if len(self.piece.voices) > 1 else "melody"

    def name(self, row: int, voice: int) -> str:
        """Name a voice's note, such as "F♯4"."""
        pitch, spelling = int(self.pitches[row, voice]), int(self.slices.spellings[row, voice])
        if pitch == REST:
            return "a rest"
        return f"{spelling_name(spelling)}{(pitch - alteration(spelling)) // 12 - 1}"

    def names(self, row: int, voices: Iterable[int] | None = None) -> str:
        """Name the notes of some voices, or of all, from the bass up."""
        chosen = self.sounding(row) if voices is None else voices
        return in_words(self.name(row, voice) for voice in sorted(chosen, reverse=True))

    def move(self, rows: tuple[int, int], voice: int) -> str:
        return f"from {self.name(rows[0], voice)} to {self.name(rows[1], voice)}"

    @cached_property
    def accented(self) -> np.ndarray:
        """(slices,): on a beat, or struck by three voices or more with none held."""
        struck, sounding = self.slices.struck, self.pitches != REST
        together = (struck == sounding).all(axis=1) & (struck.sum(axis=1) > 2)
        return (self.slices.phase == 0) | together

    @cached_property
    def requested(self) -> list[RequestedChord]:
        return requested_chords(self.piece)[0]

    @cached_property
    def asked(self) -> np.ndarray:
        """(slices,): the mask of the chord that a label asks for, or 0."""
        asked = np.zeros(len(self.pitches), int)
        for chord in self.requested:
            rows = slice(self.slices.at(chord.start), self.slices.at(chord.end - 1) + 1)
            asked[rows] = progression.mask_of(chord.pitch_classes)
        return asked

    @cached_property
    def as_asked(self) -> np.ndarray:
        """(slices,): where a label asks for the notes that sound, which outranks the rules."""
        return progression.masks(self.pitches) & ~self.asked == 0

    @cached_property
    def harmony(self) -> ChordRows:
        found = chords(self.piece)
        rows = [
            (c.start, c.end - 1, c.key.pitch_class, c.key.is_minor, progression.mask_of(notes))
            for c in found
            for notes in [c.pitch_classes]
        ]
        starts, ends, tonic, minor, wanted = np.array(rows).T
        first, last = self.slices.ticks.searchsorted([starts, ends], side="right") - 1
        every_row = np.arange(len(self.pitches))
        owner = (first.searchsorted(every_row, side="right") - 1).clip(min=0)
        heard = progression.masks(self.pitches)
        misfit = 4 * np.bitwise_count(heard & ~wanted[owner]) + (heard != wanted[owner])
        misfit[heard == 0] = 99
        clear = np.minimum.reduceat(misfit.astype(int) * len(heard) + every_row, first) % len(heard)
        leads_on = np.append(first[1:] == last[:-1] + 1, False) & ~self.closes_phrase[last]
        during = np.bitwise_or.reduceat(heard, first)
        return ChordRows(found, first, clear, last, tonic, minor, during, leads_on)

    def chord_index(self, row: int) -> int:
        return int(self.harmony.first.searchsorted(row, side="right")) - 1


def run_starts(broken: np.ndarray) -> list[int]:
    """List the rows at which each run of true values begins."""
    return np.flatnonzero(broken & ~np.append(False, broken[:-1])).tolist()
