"""A task in the network's frames: its conditioning, and the sampler's constraints."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.cadence_plan import CadenceTarget, follow_plan
from generator.compose.cantor.conditioning import Conditioning, aimed, conditioning_of
from generator.compose.cantor.timeline import Timeline, timeline
from generator.compose.sampling import frames
from generator.compose.sampling.cadences import close_phrases
from generator.compose.sampling.constraints import FrameConstraints, frame_constraints
from generator.music.grid import sample_at
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.music.task import Task

PLAIN_MOTION = 1
QUICKEST_NOTE = 0.2  # seconds; a choir is not asked for less under a tune with a tempo


class EncodedTask(NamedTuple):
    task: Task
    time: Timeline
    conditioning: Conditioning
    constraints: FrameConstraints


def _shortest_note(task: Task, time: Timeline) -> int:
    """The fewest frames that a made note may last: a quick or busy tune gets a calmer setting."""
    piece = task.given
    beats = np.diff(time.ticks[time.places % 4 == 0])
    if task.plain or (any(piece.voices) and 2 * (beats % 9 == 0).sum() > len(beats)):  # dotted
        return 4
    finest = 2 if sample_at(piece, time.ticks).struck.mean(0).max() > 0.4 else 1
    if piece.tempo:
        seconds = piece.length / len(time.ticks) / QUARTER * 60 / piece.tempo
        return max(finest, next((n for n in (1, 2) if n * seconds >= QUICKEST_NOTE), 4))
    return finest


def encode_task(task: Task, targets: Sequence[CadenceTarget] = ()) -> EncodedTask:
    """`targets`, one a phrase, are for a piece that is wholly open."""
    piece = task.given
    time = timeline(piece)
    movable = time.movable & (time.places % _shortest_note(task, time) == 0)
    steps = frames.Frames(time.ticks, time.places % 4 == 0, movable)
    constraints = frame_constraints(task, steps)
    conditioning = conditioning_of(piece, time)._replace(open=constraints.open)
    conditioning.setting[2] = PLAIN_MOTION if task.plain else 0
    if targets:
        follow_plan(targets, piece, time, constraints)
        conditioning = aimed(conditioning, piece, time, [target.goal for target in targets])
    else:
        close_phrases(piece, steps, constraints)
    return EncodedTask(task, time, conditioning, constraints)


def realize(encoded: EncodedTask, pitches: np.ndarray, struck: np.ndarray) -> Piece:
    return frames.realize(encoded.task, encoded.time.ticks, pitches, struck)
