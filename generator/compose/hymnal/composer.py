"""`hymnal` at work: plan the harmonies, sample the voices, and take the best particle."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.hymnal import NAME, features, harmonies
from generator.compose.hymnal.labels import label_harmonies
from generator.compose.hymnal.network import HymnalConfig, Networks
from generator.compose.hymnal.planning import Calibration, HarmonyPlanner, PlanConfig
from generator.compose.hymnal.proposal import VoicerProposal, planned_task
from generator.compose.hymnal.steps import steps_of
from generator.compose.sampling.frames import realize
from generator.compose.sampling.selection import WORTH_A_RETRY, least_faulted
from generator.compose.sampling.smc import SamplerConfig, sample
from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.music.grid import sample_at
from generator.music.piece import Piece
from generator.music.rules import find_faults
from generator.music.task import Request, Task

PLANS = 3  # the most that are tried for one setting
CAREFUL = SamplerConfig(particles=48, temperature=1.0, guidance_weight=0.5, order=features.ORDER)
RAW = SamplerConfig(particles=1, guidance_weight=0.0, order=features.ORDER)


class _Setter:
    """Makes the settings of one task. Each has a plan that differs from those before it."""

    def __init__(self, composer: "HymnalComposer", task: Task) -> None:
        self.composer, self.task, self.steps = composer, task, steps_of(task)
        self.planner = HarmonyPlanner(
            composer.networks.taggers, task.given, self.steps, composer.config
        )
        self.earlier_plans = [
            label_harmonies(sample_at(other, self.steps.ticks).pitches) for other in task.unlike
        ]

    def candidates(self, random: np.random.Generator, config: SamplerConfig) -> Iterator[Piece]:
        """Draw a plan, and give its different particles, the best first."""
        planner, ticks = self.planner, self.steps.ticks
        plan = planner.plan(self.composer.calibration, random, self.earlier_plans)
        planned = planned_task(self.task, self.steps, plan, planner.asked, planner.reprise)
        proposal = VoicerProposal(self.composer.networks.voicer, planned, config.particles)
        (found,) = sample(lambda _: proposal, [planned.constraints], [random], config)
        for row in np.unique(-found.scores, return_index=True)[1]:
            yield realize(self.task, ticks, found.pitches[row], found.struck[row])

    def _faults_made(self, piece: Piece) -> int:
        """Count what `check` would remark on, unless it is in the given notes alone."""
        given = self.task.given.voices
        return sum(
            any(note not in given[voice] for voice, note in fault.notes(piece))
            for fault in find_faults(piece)
        )

    def _careful(self, random: np.random.Generator) -> Piece:
        """Try further plans while a setting earns any remark, since a plan may force one."""
        judged = []
        for _ in range(PLANS if self.task.given.length <= WORTH_A_RETRY else 1):
            failed, piece = least_faulted(self.candidates(random, CAREFUL), self.task)
            judged.append(((failed, self._faults_made(piece)), piece))
            if not any(judged[-1][0]):
                break
        return min(judged, key=lambda pair: pair[0])[1]

    def setting(self, random: np.random.Generator, raw: bool) -> Piece:
        piece = next(self.candidates(random, RAW)) if raw else self._careful(random)
        self.earlier_plans.append(label_harmonies(sample_at(piece, self.steps.ticks).pitches))
        return piece


class HymnalComposer:
    name = NAME
    selection = (
        f"The chords were planned first. Then {CAREFUL.particles} versions of the voices grew side "
        "by side under the rules of part-writing, and the likeliest to pass the per-piece rules "
        f"was taken. Of up to {PLANS} plans, that with the fewest faults was kept. No person "
        "listened or chose."
    )

    def __init__(self, folder: Path) -> None:
        weights = load_weights(folder, NAME, encoding=features.VERSION, vocabulary=harmonies.SHAPES)
        self.weights, self.card, self.config = weights.fingerprint, weights.card, PlanConfig()
        network = HymnalConfig(**weights.config)
        tables = {name: table.shape for name, table in Calibration.zeros().named().items()}
        arrays = weights.checked(network.shapes() | tables)
        self.networks = Networks(NUMPY, arrays, network)
        self.calibration = Calibration(*(arrays[name] for name in tables))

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
                setters[task] = _Setter(self, plain)
            pieces.append(setters[task].setting(np.random.default_rng(seed), raw))
        return pieces
