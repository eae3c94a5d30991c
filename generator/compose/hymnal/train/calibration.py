"""Fitting the planner's calibration by iterative scaling (Darroch and Ratcliff, 1972)."""

from collections.abc import Iterable, Sequence

import numpy as np

from generator.compose.hymnal.network import Tagger
from generator.compose.hymnal.planning import Calibration, HarmonyPlanner, PlanConfig
from generator.compose.hymnal.train.data import HymnExample
from generator.music.task import Task

ROUNDS = 12
RATES = (0.12, 0.2, 0.15)  # for each table; they overlap, so none takes a whole step
SMOOTHING = 5.0  # added to every count, so that a rarity is not learned from one hymn


def _counts(examples: Sequence[HymnExample], plans: Iterable[np.ndarray]) -> Calibration:
    counts = Calibration.zeros()
    for example, plan in zip(examples, plans, strict=True):
        places = Calibration.places(example.piece.key, plan[:, None])
        for table, at in zip(counts, places, strict=True):
            np.add.at(table, at, 1)
    return counts


def calibrate(
    taggers: Sequence[Tagger], examples: Sequence[HymnExample], config: PlanConfig, seed: int
) -> Calibration:
    """Plan the hymns' tunes again and again, each time favouring what the plans had too seldom."""
    random, calibration = np.random.default_rng(seed), Calibration.zeros()
    planners = [
        HarmonyPlanner(taggers, Task.rewriting(example.piece, "ATB").given, example.steps, config)
        for example in examples
    ]
    wanted = _counts(examples, (example.plan for example in examples))
    for _ in range(ROUNDS):
        found = _counts(examples, [planner.plan(calibration, random) for planner in planners])
        for table, rate, theirs, ours in zip(calibration, RATES, wanted, found, strict=True):
            table += rate * np.log((theirs + SMOOTHING) / (ours + SMOOTHING))
    return calibration
