"""The timeline of a hymn: one step for each given note, and one for each beat inside a long note.

Counting notes rather than sixteenths makes every metre, and free time, look alike to the networks.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from generator.music.grid import REST, sample_at
from generator.music.metre import QUARTER, Bar
from generator.music.piece import Piece
from generator.music.syllables import syllable_starts
from generator.music.task import Task

# Metric levels, from the strongest. Without a metre every note is UNMETRED.
DOWNBEAT, HALF_BAR, BEAT, DIVISION, LAST_THIRD, SUBDIVISION, UNMETRED = range(7)


@dataclass(frozen=True)
class Steps:
    """Arrays with one row for each step. Times are in ticks."""

    ticks: np.ndarray
    ends: np.ndarray
    given: np.ndarray  # (steps, voices): the given pitches, else REST
    struck: np.ndarray  # (steps, voices): whether a given note begins
    open: np.ndarray  # (steps, voices): whether the composer writes this voice
    tune: np.ndarray  # the pitch of the highest given voice, or REST
    syllable: np.ndarray  # whether a syllable begins
    level: np.ndarray  # the metric level
    beat: np.ndarray  # the length of a beat
    beats_left: np.ndarray  # beats from here to the end of the bar, rounded up
    phrase: np.ndarray  # the number of the phrase
    closing: np.ndarray  # whether the step lies in the last note of its phrase

    def __len__(self) -> int:
        return len(self.ticks)

    @property
    def inside_note(self) -> np.ndarray:
        """Flag the steps at which given notes sound but none begins."""
        return ~self.struck.any(1) & (self.tune != REST)

    @property
    def is_long(self) -> np.ndarray:
        """Flag the steps that begin a note of at least twice the usual length."""
        onsets = np.flatnonzero(~self.inside_note)
        lengths = np.add.reduceat(self.ends - self.ticks, onsets)
        return np.isin(np.arange(len(self)), onsets[lengths >= 2 * np.median(lengths)])

    def moving(self, plan: np.ndarray) -> np.ndarray:
        """Flag the steps at which voices may move. Under a held note that takes a new harmony."""
        enters = np.diff(self.open, axis=0, prepend=False).any(1)
        return ~self.inside_note | enters | (np.diff(plan, prepend=-1) != 0)

    def selected(self, kept: np.ndarray) -> Self:
        """Keep the flagged steps. Each lasts through the dropped ones that follow it."""
        arrays = {field.name: getattr(self, field.name)[kept] for field in fields(self)}
        arrays["ends"] = np.maximum.reduceat(self.ends, np.flatnonzero(kept))
        return type(self)(**arrays)


def _beat_length(bar: Bar, usual_note: int) -> int:
    """Give the felt beat. Hymns in 2/2 that move in quarters are harmonized as if in 4/4."""
    if not bar.metre:
        return max(usual_note, QUARTER)
    beat = bar.metre.beat
    if bar.metre.count == 3 and bar.metre.unit >= 8:
        return beat
    return beat // 2 if bar.metre.count == 2 and usual_note * 2 <= beat > QUARTER else beat


def _metric_level(bar: Bar, beat: int, tick: int) -> int:
    if not bar.metre:
        return UNMETRED
    position, length = tick - bar.start + bar.offset, bar.metre.length
    if position % length == 0:
        return DOWNBEAT
    if position % beat == 0:
        return HALF_BAR if 2 * position == length else BEAT
    if bar.metre.is_compound:
        if position % (beat // 3):
            return SUBDIVISION
        return DIVISION if position % beat == beat // 3 else LAST_THIRD
    return DIVISION if 2 * (position % beat) == beat else SUBDIVISION


def _inner_beats(piece: Piece, onsets: list[int], usual_note: int) -> set[int]:
    """Find the beats at which the harmony may change although no given note begins.

    It stays under a fermata, under the last note, and where a note is tied over the bar line.
    """
    held = [close for close in piece.phrase_ends if close.fermata] + list(piece.phrase_ends[-1:])
    found = set()
    for bar in piece.bars:
        beat = _beat_length(bar, usual_note)
        for tick in range(bar.start + -bar.offset % beat, bar.end, beat):
            sounding = [n for v in range(4) if (n := piece.note_at(v, tick))]
            latest = max((note.start for note in sounding), default=tick)
            is_held = any(close.start < tick < close.end for close in held)
            is_tied = latest < bar.start and any(c.start < tick < c.end for c in piece.phrase_ends)
            is_syncope = tick in onsets or (sounding and 2 * (tick - latest) < beat)
            if not (is_held or is_tied or is_syncope) and (bar.metre or not sounding):
                found.add(tick)
    return found


def steps_of(task: Task) -> Steps:
    """Lay out the steps of a task. Where all voices rest there are none."""
    piece = task.given
    notes = [note for voice in piece.voices for note in voice]
    lead = next((voice for voice in piece.voices if voice), ())
    usual_note = int(np.median([note.duration for note in lead])) if lead else QUARTER
    onsets = sorted({note.start for note in notes})
    syllables = syllable_starts(piece)
    edges = {tick for spans in task.open for span in spans for tick in span}
    edges |= {note.end for note in notes} | {label.tick for label in piece.chord_labels}
    times = {*onsets, *edges, *syllables, *_inner_beats(piece, onsets, usual_note)}
    bounds = np.array(sorted({tick for tick in times if tick < piece.length} | {piece.length}))

    ticks, given = bounds[:-1], sample_at(piece, bounds[:-1])
    is_open = np.zeros(given.pitches.shape, bool)
    for voice, spans in enumerate(task.open):
        for start, end in spans:
            is_open[(start <= ticks) & (ticks < end), voice] = True
    sounding = given.pitches != REST
    bars = [piece.bars[piece.bar_index(tick)] for tick in ticks.tolist()]
    beats = np.array([_beat_length(bar, usual_note) for bar in bars])
    bar_ends = [b.start - b.offset + b.metre.length if b.metre else b.end for b in bars]
    closes = np.array([close[:2] for close in piece.phrase_ends] or [(ticks[-1], piece.length)])
    phrase = np.searchsorted(closes[:, 1], ticks, side="right").clip(max=len(closes) - 1)
    steps = Steps(
        ticks=ticks,
        ends=bounds[1:],
        given=given.pitches,
        struck=given.struck,
        open=is_open,
        tune=given.pitches[np.arange(len(ticks)), sounding.argmax(1)],
        syllable=np.isin(ticks, syllables),
        level=np.array(list(map(_metric_level, bars, beats.tolist(), ticks.tolist()))),
        beat=beats,
        beats_left=-((ticks - bar_ends) // beats),
        phrase=phrase,
        closing=ticks >= closes[phrase, 0],
    )
    sung = (sounding | is_open).any(1)
    return Steps(**{field.name: getattr(steps, field.name)[sung] for field in fields(steps)})
