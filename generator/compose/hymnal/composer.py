"""`hymnal` at work: plan the harmonies, sample the voices, and take the best particle."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.hymnal import NAME, features, harmonies
from generator.compose.hymnal.network import NetworkConfig, Networks
from generator.compose.hymnal.plan_costs import asked_at
from generator.compose.hymnal.planning import PlanConfig, Planner
from generator.compose.hymnal.proposal import VoicerProposal, planned_task
from generator.compose.hymnal.reprises import find_reprises
from generator.compose.hymnal.steps import steps_of
from generator.compose.sampling.frames import realize
from generator.compose.sampling.selection import best_settings
from generator.compose.sampling.smc import SamplerConfig, sample
from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.music.chords import requested_chords
from generator.music.piece import Piece
from generator.music.task import Request, Task

CAREFUL = SamplerConfig(particles=48, temperature=1.0, guidance_weight=0.5, order=features.ORDER)
RAW = SamplerConfig(particles=1, guidance_weight=0.0, order=features.ORDER)


class _Setter:
    """Makes the settings of one task. Each has a plan that differs from those before it."""

    def __init__(self, networks: Networks, task: Task, config: PlanConfig) -> None:
        self.voicer, self.task, self.steps = networks.voicer, task, steps_of(task)
        piece = task.given
        self.asked = asked_at(self.steps, requested_chords(piece)[0])
        self.reprise = find_reprises(piece, self.steps.ticks)
        self.planner = Planner(
            networks.taggers, piece, self.steps, self.asked, self.reprise, config
        )
        self.plans: list[np.ndarray] = []

    def candidates(self, random: np.random.Generator, config: SamplerConfig) -> Iterator[Piece]:
        """Plan anew in the place of the latest plan, and give its particles, the best first."""
        self.plans[-1] = plan = self.planner.plan(random, self.plans[:-1])
        planned = planned_task(self.task, self.steps, plan, self.asked, self.reprise)
        proposal = VoicerProposal(self.voicer, planned, config.particles)
        (found,) = sample(lambda _: proposal, [planned.constraints], [random], config)
        _, firsts = np.unique(-found.scores, return_index=True)
        for row in firsts:
            yield realize(self.task, self.steps.ticks, found.pitches[row], found.struck[row])

    def setting(self, random: np.random.Generator, raw: bool) -> Piece:
        self.plans.append(np.empty(0))
        if raw:
            return next(self.candidates(random, RAW))
        return best_settings(
            [self.task], lambda waiting: [self.candidates(random, CAREFUL) for _ in waiting]
        )[0]


class HymnalComposer:
    name = NAME
    selection = (
        f"The chords were planned first. Then {CAREFUL.particles} versions of the voices grew side "
        "by side under the rules of part-writing, and the likeliest to pass the per-piece rules "
        "was taken. No person listened or chose."
    )

    def __init__(self, folder: Path, plan_config: PlanConfig | None = None) -> None:
        weights = load_weights(folder, NAME, encoding=features.VERSION, vocabulary=harmonies.SHAPES)
        config = NetworkConfig(**weights.config)
        self.weights, self.card = weights.fingerprint, weights.card
        self.networks = Networks(NUMPY, weights.checked(config.shapes()), config)
        self.plan_config = plan_config or PlanConfig()

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]:
        raise UserError(f"{NAME} only harmonizes a given tune; use `harmonize --style plain`")

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        """Set each task in the plain style. A task that is asked again gets other harmonies."""
        setters: dict[Task, _Setter] = {}
        pieces = []
        for task, seed in zip(tasks, seeds, strict=True):
            if not any(task.open):
                pieces.append(task.given)
                continue
            if task not in setters:
                plain = replace(task, plain=True, for_choir=True)
                setters[task] = _Setter(self.networks, plain, self.plan_config)
            pieces.append(setters[task].setting(np.random.default_rng(seed), raw))
        return pieces
