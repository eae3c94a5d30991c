"""A task laid out in frames for the search, and the search's frames as a piece again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.demands import Demands, demands_of
from generator.compose.cantor.itinerary import Stop
from generator.music.grid import REST, runs, sample_at
from generator.music.piece import Note, Piece
from generator.music.spelling import spell
from generator.music.task import Task
from generator.neural.cantor.script import Script, aimed, script_of
from generator.neural.cantor.timeline import Timeline, timeline

PLAIN_MOTION = 1


class Brief(NamedTuple):
    task: Task
    time: Timeline
    script: Script
    demands: Demands


def _open_frames(task: Task, time: Timeline) -> np.ndarray:
    open_ = np.zeros((len(time.ticks), 4), bool)
    for voice, spans in enumerate(task.open):
        for first, after in np.searchsorted(time.ticks, np.reshape(spans, (-1, 2))):
            open_[first:after, voice] = True
    return open_


def brief_of(task: Task, stops: Sequence[Stop] = ()) -> Brief:
    """`stops`, one a phrase, are for a piece that is wholly open."""
    piece = task.given
    time = timeline(piece)
    script = script_of(piece, time)._replace(open=_open_frames(task, time))
    script.setting[2] = PLAIN_MOTION if task.plain else 0
    demands = demands_of(task, time, script.open, stops)
    if stops:
        script = aimed(script, piece, time, [stop.goal for stop in stops])
    return Brief(task, time, script, demands)


def realize(brief: Brief, pitches: np.ndarray, struck: np.ndarray) -> Piece:
    """The given notes exactly as they were, with the search's notes in the open spans."""
    piece, open_ = brief.task.given, brief.script.open
    ticks = [*brief.time.ticks.tolist(), piece.length]
    spellings = spell(np.where(open_, pitches, brief.demands.given), piece.key)
    # A made note that doubles a given one is spelled like it.
    written = sample_at(piece, brief.time.ticks)
    for voice in reversed(range(4)):
        given = written.pitches[:, voice, None]
        doubles = (given != REST) & ((pitches - given) % 12 == 0)
        spellings = np.where(doubles, written.spellings[:, voice, None], spellings)
    voices = []
    for voice, spans in enumerate(brief.task.open):
        notes = list(piece.voices[voice])
        ends = sorted(span.end for span in spans)
        for first, after, pitch in runs(
            np.where(open_[:, voice], pitches[:, voice], REST), struck[:, voice]
        ):
            end = min(ticks[after], ends[np.searchsorted(ends, ticks[after - 1], side="right")])
            if end > ticks[first]:
                notes.append(
                    Note(ticks[first], end - ticks[first], pitch, int(spellings[first, voice]))
                )
        voices.append(tuple(sorted(notes, key=lambda note: note.start)))
    return replace(piece, voices=tuple(voices))
