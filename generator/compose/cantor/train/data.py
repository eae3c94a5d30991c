"""Chorales as training examples: each epoch, other notes are given and other keys are tried."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.cantor import history
from generator.compose.cantor.conditioning import (
    CANDIDATES,
    LOWEST,
    Conditioning,
    aimed,
    aimless,
    goals_of,
    motion_class,
    script_of,
    stack,
)
from generator.compose.cantor.timeline import timeline
from generator.music.grid import REST
from generator.music.piece import SOPRANO, Piece

# How often each kind of task is practised.
LESSONS = {"all": 0.5, "under a tune": 0.25, "voices": 0.19, "gaps": 0.06}
# As bits, the soprano lowest. One voice, the inner two, and all but one are asked for most.
_SETS_OF_VOICES = (*range(1, 15), 1, 1, 2, 4, 8, 6, 6, 7, 11)


class Example(NamedTuple):
    script: Conditioning
    summaries: np.ndarray


def summarized(scripts: list[Conditioning]) -> list[Example]:
    batch = stack(scripts)
    found = history.summaries(batch.pitches, batch.struck, batch.setting[:, 0])
    return [Example(s, rows[: len(s.plan)]) for s, rows in zip(scripts, found, strict=True)]


def scripts_of(pieces: Sequence[Piece]) -> list[Conditioning]:
    """Leaves out settings whose voices mostly wait for an orchestra that is not there."""
    scripts = [
        aimed(script_of(piece, time), piece, time, goals_of(piece))
        for piece, time in zip(pieces, map(timeline, pieces), strict=True)
    ]
    return [script for script in scripts if (script.pitches == REST).mean() < 0.25]


def opened(example: Example, open_: np.ndarray | bool = True) -> Example:
    script = example.script
    return example._replace(script=script._replace(open=np.zeros_like(script.struck) | open_))


def unaided(example: Example) -> Example:
    """Everything open, and no cadence told: how held-out loss is measured."""
    return opened(example._replace(script=aimless(example.script)))


def transposed(example: Example, limit: int, random: np.random.Generator) -> Example:
    script, summaries = example
    places = np.where(script.pitches == REST, CANDIDATES // 2, script.pitches - LOWEST)
    shift = random.integers(
        -min(limit, places.min()), min(limit, CANDIDATES - 1 - places.max()) + 1
    )
    summaries = summaries.copy()
    remembered = summaries[:, history.PITCH_ROWS]
    remembered[remembered != REST] += shift
    pitches = np.where(script.pitches == REST, REST, script.pitches + shift)
    setting = np.r_[(script.setting[0] + shift) % 12, script.setting[1:]]
    return Example(script._replace(pitches=pitches, setting=setting), summaries)


def _gaps(script: Conditioning, random: np.random.Generator) -> np.ndarray:
    """Stretches to fill, with single notes left standing in them."""
    count = len(script.plan)
    stretch = np.cumsum(random.random(count) < 1 / 24)
    open_ = (random.random((count + 1, 1)) < 0.7) & (random.random((count + 1, 4)) < 0.9)
    frames = np.arange(count)[:, None]
    begins = script.struck | (np.diff(script.pitches, axis=0, prepend=REST) != 0)
    onsets = np.maximum.accumulate(np.where(begins, frames, 0))
    chosen = open_[stretch] & (random.random((count, 4)) > random.choice([0, 0.1, 0.3]))
    return np.take_along_axis(chosen, onsets, 0)


def lesson(chorale: Example, random: np.random.Generator) -> Example:
    kind = random.choice(list(LESSONS), p=list(LESSONS.values()))
    script = chorale.script
    if kind != "all" or random.random() < 0.2:
        script = aimless(script)
    if random.random() < 0.5:
        script = script._replace(setting=np.r_[script.setting[:2], motion_class(script)])
    example = chorale._replace(script=script)
    if kind == "gaps":
        return opened(example, _gaps(script, random))
    if kind == "voices":
        return opened(example, random.choice(_SETS_OF_VOICES) >> np.arange(4) & 1 == 1)
    return opened(example, (np.arange(4) != SOPRANO) | (kind == "all"))


def batches(examples: list[Example], size: int, random: np.random.Generator) -> list[list[Example]]:
    """Examples of like length together, so that little is padding."""
    ordered = sorted(examples, key=lambda e: len(e.summaries) * random.uniform(0.8, 1.25))
    found = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return [found[index] for index in random.permutation(len(found))]
