"""Chorales as training examples: each epoch, other notes are given and other keys are tried."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.cantor import history
from generator.compose.cantor.conditioning import (
    Conditioning,
    aimed,
    aimless,
    conditioning_of,
    goals_of,
    motion_class,
    stack,
)
from generator.compose.cantor.timeline import timeline
from generator.compose.sampling.frames import CANDIDATES, LOWEST
from generator.music.grid import REST
from generator.music.piece import SOPRANO, Piece

# How often each kind of task is practised.
LESSONS = {"all": 0.5, "under a tune": 0.25, "voices": 0.19, "gaps": 0.06}
# As bits, the soprano lowest. One voice, the inner two, and all but one are asked for most.
_SETS_OF_VOICES = (*range(1, 15), 1, 1, 2, 4, 8, 6, 6, 7, 11)


class Example(NamedTuple):
    conditioning: Conditioning
    summaries: np.ndarray


def summarized(conditionings: list[Conditioning]) -> list[Example]:
    batch = stack(conditionings)
    found = history.summaries(batch.pitches, batch.struck, batch.setting[:, 0])
    return [Example(s, rows[: len(s.plan)]) for s, rows in zip(conditionings, found, strict=True)]


def conditionings_of(pieces: Sequence[Piece]) -> list[Conditioning]:
    """Leaves out settings whose voices mostly wait for an orchestra that is not there."""
    conditionings = [
        aimed(conditioning_of(piece, time), piece, time, goals_of(piece))
        for piece, time in zip(pieces, map(timeline, pieces), strict=True)
    ]
    return [
        conditioning
        for conditioning in conditionings
        if (conditioning.pitches == REST).mean() < 0.25
    ]


def opened(example: Example, open_: np.ndarray | bool = True) -> Example:
    conditioning = example.conditioning
    return example._replace(
        conditioning=conditioning._replace(open=np.zeros_like(conditioning.struck) | open_)
    )


def unaided(example: Example) -> Example:
    """Everything open, and no cadence told: how held-out loss is measured."""
    return opened(example._replace(conditioning=aimless(example.conditioning)))


def transposed(example: Example, limit: int, random: np.random.Generator) -> Example:
    conditioning, summaries = example
    places = np.where(conditioning.pitches == REST, CANDIDATES // 2, conditioning.pitches - LOWEST)
    shift = random.integers(
        -min(limit, places.min()), min(limit, CANDIDATES - 1 - places.max()) + 1
    )
    summaries = summaries.copy()
    remembered = summaries[:, history.PITCH_ROWS]
    remembered[remembered != REST] += shift
    pitches = np.where(conditioning.pitches == REST, REST, conditioning.pitches + shift)
    setting = np.r_[(conditioning.setting[0] + shift) % 12, conditioning.setting[1:]]
    return Example(conditioning._replace(pitches=pitches, setting=setting), summaries)


def _gaps(conditioning: Conditioning, random: np.random.Generator) -> np.ndarray:
    """Stretches to fill, with single notes left standing in them."""
    count = len(conditioning.plan)
    stretch = np.cumsum(random.random(count) < 1 / 24)
    open_ = (random.random((count + 1, 1)) < 0.7) & (random.random((count + 1, 4)) < 0.9)
    frames = np.arange(count)[:, None]
    begins = conditioning.struck | (np.diff(conditioning.pitches, axis=0, prepend=REST) != 0)
    onsets = np.maximum.accumulate(np.where(begins, frames, 0))
    chosen = open_[stretch] & (random.random((count, 4)) > random.choice([0, 0.1, 0.3]))
    return np.take_along_axis(chosen, onsets, 0)


def lesson(chorale: Example, random: np.random.Generator) -> Example:
    kind = random.choice(list(LESSONS), p=list(LESSONS.values()))
    conditioning = chorale.conditioning
    if kind != "all" or random.random() < 0.2:
        conditioning = aimless(conditioning)
    if random.random() < 0.5:
        conditioning = conditioning._replace(
            setting=np.r_[conditioning.setting[:2], motion_class(conditioning)]
        )
    example = chorale._replace(conditioning=conditioning)
    if kind == "gaps":
        return opened(example, _gaps(conditioning, random))
    if kind == "voices":
        return opened(example, random.choice(_SETS_OF_VOICES) >> np.arange(4) & 1 == 1)
    return opened(example, (np.arange(4) != SOPRANO) | (kind == "all"))


def batches(examples: list[Example], size: int, random: np.random.Generator) -> list[list[Example]]:
    """Examples of like length together, so that little is padding."""
    ordered = sorted(examples, key=lambda e: len(e.summaries) * random.uniform(0.8, 1.25))
    found = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return [found[index] for index in random.permutation(len(found))]
