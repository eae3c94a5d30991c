"""Chorales as training examples: each epoch, other notes are given and other keys are tried."""

import numpy as np

from generator.compose.cantor import history
from generator.compose.cantor.conditioning import (
    Conditioning,
    motion_class,
    motion_of,
    without_goals,
)
from generator.compose.cantor.likelihood import Example
from generator.compose.sampling.frames import CANDIDATES, LOWEST
from generator.music.grid import REST
from generator.music.piece import SOPRANO

# How often each kind of task is drawn, and how often it is then told the phrases' last chords.
TASKS = {"all": 0.3, "under a tune": 0.42, "voices": 0.22, "gaps": 0.06}
GOALS_TOLD = {"all": 0.5, "under a tune": 0.3}
# As bits, the soprano lowest. One voice, the inner two, and all but one are asked for most.
_SETS_OF_VOICES = (*range(1, 15), 1, 1, 2, 4, 8, 6, 6, 7, 11)


def transposed(example: Example, limit: int, random: np.random.Generator) -> Example:
    """Move the example by up to `limit` semitones, as far as the voices' candidates allow."""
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
    """Draw stretches to fill, with single notes left standing in them."""
    count = len(conditioning.plan)
    stretch = np.cumsum(random.random(count) < 1 / 24)
    is_open = (random.random((count + 1, 1)) < 0.7) & (random.random((count + 1, 4)) < 0.9)
    frames = np.arange(count)[:, None]
    begins = conditioning.struck | (np.diff(conditioning.pitches, axis=0, prepend=REST) != 0)
    onsets = np.maximum.accumulate(np.where(begins, frames, 0))
    chosen = is_open[stretch] & (random.random((count, 4)) > random.choice([0, 0.1, 0.3]))
    return np.take_along_axis(chosen, onsets, 0)


def random_task(chorale: Example, random: np.random.Generator) -> Example:
    """Choose which notes are open, and what else the network is told."""
    kind = random.choice(list(TASKS), p=list(TASKS.values()))
    conditioning = chorale.conditioning
    if random.random() >= GOALS_TOLD.get(kind, 0):
        conditioning = without_goals(conditioning)
    if random.random() < 0.5:
        conditioning = conditioning._replace(
            setting=np.r_[conditioning.setting[:2], motion_class(motion_of(conditioning))]
        )
    example = chorale._replace(conditioning=conditioning)
    if kind == "gaps":
        return example.with_open(_gaps(conditioning, random))
    if kind == "voices":
        return example.with_open(random.choice(_SETS_OF_VOICES) >> np.arange(4) & 1 == 1)
    return example.with_open((np.arange(4) != SOPRANO) | (kind == "all"))


def batches(examples: list[Example], size: int, random: np.random.Generator) -> list[list[Example]]:
    """Group examples of like length, so that little is padding."""
    ordered = sorted(examples, key=lambda e: len(e.summaries) * random.uniform(0.8, 1.25))
    found = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    return [found[index] for index in random.permutation(len(found))]
