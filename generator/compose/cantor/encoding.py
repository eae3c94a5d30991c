"""A task laid out in frames for the search, and the search's frames as a piece again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.cadence_plan import CadenceTarget
from generator.compose.cantor.conditioning import Conditioning, aimed, script_of
from generator.compose.cantor.constraints import FrameConstraints, frame_constraints
from generator.compose.cantor.timeline import Timeline, timeline
from generator.music.grid import REST, runs, sample_at
from generator.music.piece import Note, Piece
from generator.music.spelling import spell
from generator.music.task import Task

PLAIN_MOTION = 1


class EncodedTask(NamedTuple):
    task: Task
    time: Timeline
    script: Conditioning
    constraints: FrameConstraints


def _open_frames(task: Task, time: Timeline) -> np.ndarray:
    open_ = np.zeros((len(time.ticks), 4), bool)
    for voice, spans in enumerate(task.open):
        for first, after in np.searchsorted(time.ticks, np.reshape(spans, (-1, 2))):
            open_[first:after, voice] = True
    return open_


def encode_task(task: Task, targets: Sequence[CadenceTarget] = ()) -> EncodedTask:
    """`targets`, one a phrase, are for a piece that is wholly open."""
    piece = task.given
    time = timeline(piece)
    script = script_of(piece, time)._replace(open=_open_frames(task, time))
    script.setting[2] = PLAIN_MOTION if task.plain else 0
    constraints = frame_constraints(task, time, script.open, targets)
    if targets:
        script = aimed(script, piece, time, [stop.goal for stop in targets])
    return EncodedTask(task, time, script, constraints)


def realize(encoded: EncodedTask, pitches: np.ndarray, struck: np.ndarray) -> Piece:
    """The given notes exactly as they were, with the search's notes in the open spans."""
    piece, open_ = encoded.task.given, encoded.script.open
    ticks = [*encoded.time.ticks.tolist(), piece.length]
    spellings = spell(np.where(open_, pitches, encoded.constraints.given), piece.key)
    # A made note that doubles a given one is spelled like it.
    written = sample_at(piece, encoded.time.ticks)
    for voice in reversed(range(4)):
        given = written.pitches[:, voice, None]
        doubles = (given != REST) & ((pitches - given) % 12 == 0)
        spellings = np.where(doubles, written.spellings[:, voice, None], spellings)
    voices = []
    for voice, spans in enumerate(encoded.task.open):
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
