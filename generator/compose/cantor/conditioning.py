"""What the network is told in advance: the time, the phrase plan, the key and the given notes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.timeline import PLACES, Timeline
from generator.compose.sampling.frames import CANDIDATES, LOWEST, closing_frames, pad
from generator.music.grid import REST, sample_at
from generator.music.piece import Piece

# How many values each column of `Conditioning.plan` takes.
PLAN_SIZES = (PLACES, 50, 20, 50, 12, 12, 3, 36, 25, 73)
GOALS = slice(-2, None)  # the columns that name a phrase's last chord, or are 0
# Bounds of the classes of off-beat notes per beat in the lower voices. Class 0 is "not told".
MOTION_BOUNDS = (0.45, 0.65, 0.8, 0.95, 1.1, 1.35)


class Conditioning(NamedTuple):
    """Arrays over frames (then voices or plan columns), with a leading axis when batched.

    `pitches` and `struck` are read only where a voice is not `open`, except as training targets.
    `setting` is the tonic's pitch class, 1 if minor, and the motion class.
    """

    pitches: np.ndarray
    struck: np.ndarray
    open: np.ndarray
    plan: np.ndarray
    setting: np.ndarray


class Goal(NamedTuple):
    """The chord that a phrase closes on: its outer notes in semitones above the tonic, and
    whether the third above its bass is MAJOR, MINOR or, in an inversion, NEITHER.
    """

    soprano: int
    bass: int
    third: int


MAJOR, MINOR, NEITHER = range(3)


def into_range(pitches: np.ndarray) -> np.ndarray:
    """Move the notes beyond a voice's candidates in by octaves; `pitches` is (..., voices)."""
    up = -((pitches - LOWEST).clip(max=0) // 12)
    down = (pitches - LOWEST - CANDIDATES + 12).clip(min=0) // 12
    return np.where(pitches == REST, REST, pitches + 12 * (up - down))


def _plan(piece: Piece, time: Timeline) -> np.ndarray:
    """Give each frame its place in the bar, the phrase and the form: (frames, plan columns)."""
    frames = np.arange(len(time.ticks))
    starts, ends = closing_frames(piece, time.ticks).T
    phrase = np.searchsorted(ends, frames, side="right").clip(max=len(ends) - 1)
    to_close = (starts[phrase] - frames).clip(0)
    to_come = len(ends) - 1 - phrase
    repeated = np.zeros(len(frames), int)
    for repeat in piece.repeats:
        inside = (time.ticks >= repeat.start) & (time.ticks < repeat.end)
        if inside.any():
            repeated[inside] = 1 + (phrase[inside] == phrase[inside][-8:][0])
    minor = int(piece.key.is_minor)
    columns = (
        time.places,
        to_close.clip(max=49),
        (ends[phrase] - frames).clip(0, 19),
        (frames - np.r_[0, ends][phrase]).clip(0, 49),
        2 * to_come.clip(max=5) + minor,
        2 * phrase.clip(max=5) + minor,
        repeated,
        2 * to_close.clip(max=17) + (to_come == 0),
        0 * frames,
        0 * frames,
    )
    return np.stack(columns, axis=1)


def goals_of(piece: Piece) -> list[Goal]:
    """Read the last chord of each phrase of a finished piece."""
    goals = []
    for chord in sample_at(piece, [close.end - 1 for close in piece.phrase_ends]).pitches:
        above = set(((chord - chord[-1]) % 12).tolist())
        third = MAJOR if above <= {0, 4, 7} else MINOR if above <= {0, 3, 7} else NEITHER
        soprano, bass = ((chord[[0, -1]] - piece.key.pitch_class) % 12).tolist()
        goals.append(Goal(soprano, bass, third))
    return goals


def with_goals(
    conditioning: Conditioning, piece: Piece, time: Timeline, goals: Sequence[Goal]
) -> Conditioning:
    """Tell each frame the chord that its phrase is heading for."""
    ends = closing_frames(piece, time.ticks)[:, 1]
    phrase = np.searchsorted(ends, np.arange(len(time.ticks)), side="right")
    soprano, bass, third = np.array(goals)[phrase.clip(max=len(ends) - 1)].T
    plan, minor = conditioning.plan.copy(), conditioning.setting[1]
    plan[:, GOALS] = 1 + np.stack([2 * soprano + minor, 6 * bass + 2 * third + minor], axis=1)
    return conditioning._replace(plan=plan)


def without_goals(conditioning: Conditioning) -> Conditioning:
    plan = conditioning.plan.copy()
    plan[:, GOALS] = 0
    return conditioning._replace(plan=plan)


def motion_of(conditioning: Conditioning) -> float:
    """Count the notes a beat that the lower voices begin between the beats."""
    off_beat = conditioning.plan[:, 0] % 4 != 0
    return 4 * conditioning.struck[off_beat, 1:].sum() / len(off_beat)


def motion_class(motion: float) -> int:
    return 1 + int(np.searchsorted(MOTION_BOUNDS, motion))


def conditioning_of(piece: Piece, time: Timeline) -> Conditioning:
    """Encode a piece with nothing open."""
    grid = sample_at(piece, time.ticks)
    setting = np.array([piece.key.pitch_class, piece.key.is_minor, 0])
    nothing = np.zeros_like(grid.struck)
    return Conditioning(into_range(grid.pitches), grid.struck, nothing, _plan(piece, time), setting)


def stack(conditionings: list[Conditioning]) -> Conditioning:
    return Conditioning(*(pad(list(field)) for field in zip(*conditionings, strict=True)))
