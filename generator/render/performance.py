"""When each written note sounds: through repeats, fermatas, breaths and the closing ritardando."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from generator.music.metre import QUARTER, SIXTEENTH
from generator.music.piece import VOICES, Piece, Span, remembered

DEFAULT_TEMPO = 72.0
TEMPO_RANGE = (20, 240)
LEAD_IN = 0.25
RING_OUT = 1.25
# These three are in beats.
_HOLD, _BREATH, _RITARDANDO = 0.8, 0.4, 4
_FINAL_SPEED = 0.72
_GRACE_SECONDS = 0.06
# The tune leads and the bass carries, as a pianist would balance them.
_BALANCE = (1.0, 0.74, 0.74, 0.88)


class PlayedNote(NamedTuple):
    """A note as heard, from `start` to `end` in seconds. `tick` is where it is written."""

    voice: int
    tick: int
    pitch: int
    start: float
    end: float
    gain: float


class Pass(NamedTuple):
    """A written stretch that is played straight through, from `position` on.

    Positions are ticks with the repeats unfolded.
    """

    start: int
    end: int
    position: int

    def position_of(self, tick: int) -> int:
        return self.position + min(max(tick, self.start), self.end) - self.start


@dataclass(frozen=True)
class TempoMap:
    """The seconds at some positions, between which the tempo is even.

    `breaths` holds the seconds of silence before a position.
    """

    positions: tuple[int, ...]
    times: tuple[float, ...]
    breaths: dict[int, float]

    def at(self, position: int) -> float:
        index = bisect_right(self.positions, position, hi=len(self.positions) - 1)
        before, after = self.positions[index - 1], self.positions[index]
        early, late = self.times[index - 1], self.times[index]
        return early + (late - early) * (position - before) / (after - before)

    def release_at(self, position: int) -> float:
        return self.at(position) - self.breaths.get(position, 0.0)


@dataclass(frozen=True)
class Performance:
    """A piece as it is played. Seconds are those of the MP3, which opens with `LEAD_IN`."""

    notes: tuple[PlayedNote, ...]
    passes: tuple[Pass, ...]
    clock: TempoMap
    phrases: tuple[tuple[float, float], ...]

    @property
    def seconds(self) -> float:
        return self.clock.times[-1] + RING_OUT

    def times(self, tick: int) -> list[float]:
        """List the seconds at which a written tick is reached, once for each pass."""
        return [self.clock.at(p.position_of(tick)) for p in self.passes if p.start <= tick < p.end]


def _tempo_beat(piece: Piece) -> int:
    """Return the ticks in a beat of the tempo: more than a quarter in 6/8, 3/2 or long notes."""
    lengths = sorted(note.duration for note in piece.voices[0]) or [QUARTER]
    usual = lengths[len(lengths) // 4]
    moves_in = max(value for value in (1, 2 * QUARTER, 4 * QUARTER) if value <= usual)
    return max(QUARTER, moves_in, piece.metre.beat if piece.metre else 0)


def quarters_a_minute(piece: Piece, tempo: float = DEFAULT_TEMPO) -> float:
    """Return the piece's own tempo if it has one, or else `tempo` beats a minute, in quarters."""
    return piece.tempo or tempo * _tempo_beat(piece) / QUARTER


def _passes(piece: Piece) -> tuple[Pass, ...]:
    spans = piece.playing_order()
    positions = accumulate((span.end - span.start for span in spans), initial=0)
    return tuple(Pass(*span, position) for span, position in zip(spans, positions, strict=False))


def unfolded(piece: Piece, passes: tuple[Pass, ...], voice: int) -> Iterator[tuple[int, Span]]:
    """Yield the index of each note of a voice as it is played, with its positions."""
    notes = piece.voices[voice]
    for played in passes:
        first = bisect_right(notes, played.start, key=lambda note: note.end)
        for index in range(first, bisect_left(notes, played.end, key=lambda note: note.start)):
            note = notes[index]
            yield index, Span(played.position_of(note.start), played.position_of(note.end))


def _held_chords(piece: Piece, passes: tuple[Pass, ...]) -> list[Span]:
    """List each fermata's positions, from when the last voice has come to rest."""
    chords = []
    for close in piece.fermatas:
        last = (piece.note_at(voice, close.end - 1) for voice in range(len(piece.voices)))
        settled = max([close.start, *(note.start for note in last if note)])
        chords += [
            Span(played.position_of(settled), played.position_of(close.end))
            for played in passes
            if played.start < close.end <= played.end
        ]
    return sorted(chords)


def _tempo_map(piece: Piece, passes: tuple[Pass, ...], tempo: float) -> TempoMap:
    """Lengthen the fermatas, and slow down over the beats before the final chord."""
    beat, pace = _tempo_beat(piece), 60 / quarters_a_minute(piece, tempo) / QUARTER
    length = passes[-1].position_of(passes[-1].end)
    chords = _held_chords(piece, passes)
    arrival = max((voice[-1].start for voice in piece.voices if voice), default=0)
    arrival = passes[-1].position_of(arrival)
    slowing = min(_RITARDANDO * beat, arrival // 2)
    steps = range(arrival - slowing, arrival, 2 * SIXTEENTH)
    positions = sorted({0, *steps, arrival, *(p for chord in chords for p in chord), length})
    chord_starts = [chord.start for chord in chords]
    times = [LEAD_IN]
    for start, end in pairwise(positions):
        progress = min(1, max(0, ((start + end) / 2 - arrival + slowing) / max(slowing, 1)))
        ticks = float(end - start)
        index = bisect_right(chord_starts, start) - 1
        if index >= 0 and start < chords[index].end:
            chord = chords[index]
            added = _HOLD + (_BREATH if chord.end < length else 0)
            ticks *= 1 + added * beat / (chord.end - chord.start)
        times.append(times[-1] + ticks * pace / (1 - (1 - _FINAL_SPEED) * progress))
    breaths = {chord.end: _BREATH * beat * pace for chord in chords if chord.end < length}
    return TempoMap(tuple(positions), tuple(times), breaths)


@remembered
def perform(piece: Piece, tempo: float = DEFAULT_TEMPO) -> Performance:
    """Time every note, at `tempo` beats a minute unless the piece has a tempo of its own."""
    passes = _passes(piece)
    clock = _tempo_map(piece, passes, tempo)
    gains = _BALANCE if len(piece.voices) == len(VOICES) else (1.0,)
    notes = []
    for voice, gain in enumerate(gains):
        for index, span in unfolded(piece, passes, voice):
            note, start = piece.voices[voice][index], clock.at(span.start)
            step = min(_GRACE_SECONDS, LEAD_IN / max(1, len(note.graces)))
            for count, grace in enumerate(reversed(note.graces)):
                end = start - count * step
                notes.append(
                    PlayedNote(voice, note.start, grace.pitch, max(0, end - step), end, gain)
                )
            notes.append(
                PlayedNote(voice, note.start, note.pitch, start, clock.release_at(span.end), gain)
            )
    closes = [
        clock.at(played.position_of(close.end))
        for played in passes
        for close in piece.phrase_ends
        if played.start < close.end <= played.end
    ]
    notes.sort(key=lambda note: (note.start, note.voice))
    return Performance(tuple(notes), passes, clock, tuple(pairwise([LEAD_IN, *closes])))
