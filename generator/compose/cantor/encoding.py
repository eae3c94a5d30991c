"""A task in the network's frames: its conditioning, and the sampler's constraints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.cadence_plan import CadenceTarget, follow_plan
from generator.compose.cantor.conditioning import Conditioning, aimed, conditioning_of
from generator.compose.cantor.timeline import Timeline, timeline
from generator.compose.sampling import frames
from generator.compose.sampling.cadences import close_phrases, open_at_home
from generator.compose.sampling.constraints import FrameConstraints, frame_constraints
from generator.music.grid import sample_at
from generator.music.key import Key
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.music.task import Task

PLAIN_MOTION = 1
CHOIR_TEMPERATURE = 0.75  # the network is less sure of itself under a tune that is no chorale
QUICKEST_NOTE = 0.2  # seconds; a choir is not asked for less under a tune with a tempo


class EncodedTask(NamedTuple):
    task: Task
    time: Timeline
    conditioning: Conditioning
    constraints: FrameConstraints


def _movable(task: Task, time: Timeline) -> np.ndarray:
    """Find where a made note may begin. A quick or busy tune gets a calmer setting."""
    piece, on_beat = task.given, time.places % 4 == 0
    onsets = sample_at(piece, time.ticks).struck
    shortest = 4 if task.plain else 2 if onsets.mean(0).max() > 0.4 else 1  # frames
    if task.for_choir and task.is_syllabic:
        shortest = max(shortest, 2)
    if piece.tempo:
        seconds = piece.length / len(time.ticks) / QUARTER * 60 / piece.tempo
        shortest = max(shortest, next((n for n in (1, 2) if n * seconds >= QUICKEST_NOTE), 4))
    movable = time.movable & (time.places % shortest == 0)
    if not any(piece.voices):
        return movable
    # In compound time the voices move on the dotted beats, and between them only with the tune.
    for bar in piece.bars:
        if bar.metre and bar.metre.count % 3 == 0 and bar.metre.unit >= 8:
            inside = slice(*np.searchsorted(time.ticks, [bar.start, bar.end]))
            since, unit = time.ticks[inside] - bar.start + bar.offset, 4 * QUARTER // bar.metre.unit
            with_tune = onsets[inside].any(1) & (on_beat[inside] | (since % (3 * unit) == 2 * unit))
            movable[inside] = (since % (3 * unit) == 0) | (with_tune & time.movable[inside])
    return movable


def _as_heard(piece: Piece) -> Piece:
    """Bach sets a Phrygian tune in the minor key of which its final is the dominant."""
    if piece.key.mode != "phrygian":
        return piece
    return replace(piece, key=Key(piece.key.tonic - 1, "minor"))


def encode_task(task: Task, targets: Sequence[CadenceTarget] = ()) -> EncodedTask:
    """`targets`, one a phrase, are for a piece that is wholly open."""
    piece = task.given
    time = timeline(piece)
    steps = frames.Frames(time.ticks, time.places % 4 == 0, _movable(task, time))
    constraints = frame_constraints(task, steps)
    conditioning = conditioning_of(piece if targets else _as_heard(piece), time)._replace(
        open=constraints.open
    )
    conditioning.setting[2] = PLAIN_MOTION if task.plain else 0
    if task.for_choir:
        constraints.temperature[:] *= CHOIR_TEMPERATURE
    if targets:
        follow_plan(targets, piece, time, constraints)
        conditioning = aimed(conditioning, piece, time, [target.goal for target in targets])
    else:
        close_phrases(piece, steps, constraints, task.for_choir)
    if task.for_choir:
        open_at_home(piece, constraints)
    return EncodedTask(task, time, conditioning, constraints)


def realize(encoded: EncodedTask, pitches: np.ndarray, struck: np.ndarray) -> Piece:
    return frames.realize(encoded.task, encoded.time.ticks, pitches, struck)
