"""A task in the network's frames: its conditioning, and the sampler's constraints."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.conditioning import (
    MINOR,
    Conditioning,
    Goal,
    conditioning_of,
    with_goals,
)
from generator.compose.cantor.timeline import Timeline, timeline
from generator.compose.sampling import frames
from generator.compose.sampling.cadences import close_phrases, open_at_home
from generator.compose.sampling.constraints import FrameConstraints, frame_constraints
from generator.compose.sampling.sonorities import MAJOR_TRIAD, MINOR_TRIAD, sonority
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


def _movable(task: Task, time: Timeline, is_new: bool) -> np.ndarray:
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
    if is_new or not any(piece.voices):
        return movable
    # In compound time the voices move on the dotted beats, and between them only with the tune.
    for bar in piece.bars:
        if bar.metre and bar.metre.count % 3 == 0 and bar.metre.unit >= 8:
            inside = slice(*np.searchsorted(time.ticks, [bar.start, bar.end]))
            since, unit = time.ticks[inside] - bar.start + bar.offset, 4 * QUARTER // bar.metre.unit
            with_tune = onsets[inside].any(1) & (on_beat[inside] | (since % (3 * unit) == 2 * unit))
            movable[inside] = (since % (3 * unit) == 0) | (with_tune & time.movable[inside])
    return movable


def harmonized_key(key: Key) -> Key:
    """Bach sets a Phrygian tune in the minor key of which its final is the dominant."""
    return Key(key.tonic - 1, "minor") if key.mode == "phrygian" else key


def _sonority(goal: Goal, key: Key) -> int:
    return sonority(
        key.pitch_class + goal.bass, MINOR_TRIAD if goal.third == MINOR else MAJOR_TRIAD
    )


def encode_task(task: Task, goals: Sequence[Goal] = ()) -> EncodedTask:
    """A new chorale has `goals`, one a phrase, which are counted in its `harmonized_key`."""
    piece = task.given
    time = timeline(piece)
    steps = frames.Frames(time.ticks, time.places % 4 == 0, _movable(task, time, bool(goals)))
    constraints = frame_constraints(task, steps)
    key = harmonized_key(piece.key)
    conditioning = conditioning_of(replace(piece, key=key), time)._replace(open=constraints.open)
    conditioning.setting[2] = PLAIN_MOTION if task.plain else 0
    if task.for_choir:
        constraints.temperature[:] *= CHOIR_TEMPERATURE
    if goals:
        conditioning = with_goals(conditioning, piece, time, goals)
    planned = [_sonority(goal, key) for goal in goals]
    close_phrases(piece, steps, constraints, task.for_choir, planned)
    if task.for_choir or goals:
        open_at_home(piece, constraints)
    return EncodedTask(task, time, conditioning, constraints)


def realize(encoded: EncodedTask, pitches: np.ndarray, struck: np.ndarray) -> Piece:
    return frames.realize(encoded.task, encoded.time.ticks, pitches, struck)
