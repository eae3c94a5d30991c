"""A new chorale, step by step: a plan, a tune, its cadences, and the three lower voices."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.compose.backend import Parameters
from generator.compose.cantor.cadences import CadencePlanner, monotony
from generator.compose.cantor.conditioning import Goal, motion_class
from generator.compose.cantor.encoding import EncodedTask, encode_task, harmonized_key
from generator.compose.cantor.penalties import CorpusPenalty
from generator.compose.cantor.planning import Planner, TunePlan, empty_piece, plan_of
from generator.compose.cantor.proposal import Harmonizer
from generator.compose.cantor.tune_discriminator import TABLE
from generator.compose.cantor.tunes import TuneWriter
from generator.compose.sampling.smc import SamplerConfig
from generator.music.piece import Piece
from generator.music.task import Request, Task

RAW = SamplerConfig(particles=1, guidance_weight=0, rules=False)
GUIDED = SamplerConfig(particles=8, min_p=0.015)
# Under a tune that it has never met, the network is too ready to try remote chords.
NEW_CHORALES = replace(GUIDED, temperature=0.88)
TUNES, TUNES_A_PLAN = 4, 2  # that are tried, before the one with the fewest flaws is taken


class _PlannedTune(NamedTuple):
    """A piece before its setting, with what is planned for that, and the rules that it breaks."""

    piece: Piece
    goals: list[Goal]
    motion: float
    flaws: float


def _without_rests(plan: TunePlan) -> TunePlan:
    lines = tuple(line.held_through_rest() for line in plan.stanza.lines)
    return plan._replace(stanza=plan.stanza._replace(lines=lines))


class ChoraleWriter:
    """The first release's `arrays` have no tune network, so there `harmonizer` writes the tune."""

    def __init__(self, harmonizer: Harmonizer, arrays: Parameters, bach: Sequence[Piece]) -> None:
        models = [plan for plan in map(plan_of, bach) if plan]
        self.harmonizer, self.planner = harmonizer, Planner(models)
        self.tune_writer = TuneWriter(arrays, models) if TABLE in arrays else None
        self.cadence_planner, self.penalty = CadencePlanner(bach), CorpusPenalty(bach)

    def _planned_tune(self, plan: TunePlan, random: np.random.Generator) -> _PlannedTune:
        if self.tune_writer:
            (tune,), (flaws,) = self.tune_writer.sample(plan, 1, random)
            piece = self.tune_writer.notated(plan, tune, random)
        else:
            piece, flaws = empty_piece(_without_rests(plan)), 0
        goals = self.cadence_planner.draw(piece, harmonized_key(piece.key), random)
        return _PlannedTune(piece, goals, plan.stanza.motion, flaws + monotony(goals))

    def _task(self, request: Request, random: np.random.Generator) -> EncodedTask:
        tunes: list[_PlannedTune] = []
        while not tunes or (tunes[-1].flaws and len(tunes) < TUNES):
            if len(tunes) % TUNES_A_PLAN == 0:
                plan = self.planner.plan(request, random)
            request = replace(request, mode=plan.key.mode)  # or the harder modes would grow rare
            tunes.append(self._planned_tune(plan, random))
        piece, goals, motion, _ = min(tunes, key=lambda tune: tune.flaws)
        encoded = encode_task(Task.rewriting(piece, "ATB" if self.tune_writer else "SATB"), goals)
        encoded.conditioning.setting[2] = motion_class(motion)
        return encoded

    def write(self, requests: Sequence[Request], config: SamplerConfig) -> list[Iterator[Piece]]:
        """Give for each request several settings of one new tune, the heaviest particle first."""
        randoms = [np.random.default_rng(request.seed) for request in requests]
        tasks = list(map(self._task, requests, randoms))
        penalty = self.penalty if config.rules else None
        return self.harmonizer.settings(tasks, randoms, config, penalty)
