"""Sampling with particles: several drafts of each piece grow side by side, frame by frame.

Each draft draws from the network under the rules' costs and is weighted by the probability
that the rules left it. Particles that wrote themselves into a corner give way to copies of the
others, so the result is a sample of the network's own music that happens to keep the rules.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from generator.compose.cantor.conditioning import pad, stack
from generator.compose.cantor.constraints import FrameConstraints
from generator.compose.cantor.costs import CHOICES, FrameContext, harmonic_costs, melodic_costs
from generator.compose.cantor.encoding import EncodedTask
from generator.compose.cantor.features import UNKNOWN, of_history
from generator.compose.cantor.history import LAST, History
from generator.compose.cantor.network import ORDER, Cantor
from generator.music.grid import REST
from generator.music.piece import SOPRANO

# Given each draft's pitches up to and including an eighth's frame, the cost of that eighth.
Penalty = Callable[[np.ndarray], np.ndarray]
FRAMES_AT_ONCE = 120_000  # of all particles together, which bounds the memory used
_GATE, _RESAMPLE, _DRAWS = 8, 9, 10  # after a note and a restrike for each voice


@dataclass(frozen=True)
class SamplerConfig:
    """`floor` drops every choice that is less likely than that share of the likeliest.

    `guidance_weight` is how much the critic's scores count.
    """

    particles: int = 8
    temperature: float = 1.0
    floor: float = 0.0
    guidance_weight: float = 1.0
    rules: bool = True


class Particles(NamedTuple):
    """One task's particles, the weightiest first: (particles, frames, voices)."""

    pitches: np.ndarray
    struck: np.ndarray
    weights: np.ndarray


def _rows(tensor: Tensor, rows: np.ndarray) -> Tensor:
    return tensor.index_select(0, torch.from_numpy(rows))


class _Sampler:
    """Rows are particles, task by task. Longer tasks come first, so rows leave from the end."""

    def __init__(
        self,
        network: Cantor,
        encoded_tasks: list[EncodedTask],
        draws: np.ndarray,
        config: SamplerConfig,
    ) -> None:
        self.network, self.config, self.draws = network, config, draws
        self.script = stack([encoded.script for encoded in encoded_tasks])
        self.constraints = FrameConstraints(
            *map(pad, map(list, zip(*(b.constraints for b in encoded_tasks), strict=True)))
        )
        self.lengths = np.array([len(encoded.script.plan) for encoded in encoded_tasks])
        self.foresight = network.foresee(self.script, self.lengths)
        self.table = network.relation_table()
        self.tasks = np.repeat(np.arange(len(encoded_tasks)), config.particles)
        self.history = History(self.script.setting[self.tasks, 0])
        self.pitches = self.script.pitches[self.tasks].astype(np.int8)
        self.struck = self.script.struck[self.tasks]
        self.weights = np.zeros(len(self.tasks))
        self.memory = torch.zeros(len(self.tasks), network.shape.layers, 2, network.shape.width)

    def keep(self, rows: np.ndarray) -> None:
        self.tasks, self.weights = self.tasks[rows], self.weights[rows]
        self.pitches, self.struck = self.pitches[rows], self.struck[rows]
        self.history.keep(rows)
        self.memory = _rows(self.memory, rows)

    def draw(self, frame: int) -> np.ndarray:
        return self.draws[: len(self.tasks) // self.config.particles, frame].reshape(-1, _DRAWS)

    def listen(self, frame: int) -> Tensor:
        """What each row makes of the music so far, which the critic also scores."""
        tasks, network, (cues, future, _) = self.tasks, self.network, self.foresight
        heard = of_history(self.history.summary, self.script.setting[tasks])
        situation = network.situation(heard, _rows(cues[:, frame] + future[:, frame // 2], tasks))
        if self.config.guidance_weight:
            columns = np.concatenate([heard, self.script.plan[tasks, frame]], 1)
            self.weights += self.config.guidance_weight * network.critic(columns).numpy()
        if frame % 2 == 0:
            self.memory = network.remember(situation, self.memory)
        return torch.cat([situation, self.memory[:, -1, 0]], 1)

    def step(self, frame: int) -> None:
        tasks, draws, state = self.tasks, self.draw(frame), self.listen(frame)
        moving = self.constraints.movable[tasks, frame]
        if frame % 2:
            chance = (self.network.gate(state)[:, 0] / self.config.temperature).sigmoid().numpy()
            gate = (draws[:, _GATE] < chance) | self.constraints.entering[tasks, frame].any(1)
            moving &= gate[:, None]
        pitches, open_ = self.pitches[:, frame], self.script.open[tasks, frame]
        np.copyto(pitches, np.where(moving, UNKNOWN, self.history.summary[:, LAST]), where=open_)
        rows = np.flatnonzero((pitches == UNKNOWN).any(1))
        if len(rows):
            self.sing(frame, rows, _rows(state, rows), draws[rows])
        self.history.advance(pitches, self.struck[:, frame])

    def context(self, frame: int, rows: np.ndarray) -> FrameContext:
        tasks = self.tasks[rows]
        constraints = FrameConstraints(
            *(field[:, frame].take(tasks, 0) for field in self.constraints)
        )

        def chord(at: int | np.ndarray, given: np.ndarray) -> np.ndarray:
            return np.where(self.script.open[tasks, at], self.pitches[rows, at].clip(REST), given)

        before = chord(frame - 1, constraints.before) if frame else constraints.before
        then = chord(constraints.leads_to, self.constraints.given[tasks, constraints.leads_to])
        then[constraints.leads_to < 0] = REST
        reprised = np.where(
            constraints.reprise < 0, REST, self.pitches[rows, constraints.reprise, SOPRANO]
        )
        return FrameContext(before, then, reprised, constraints)

    def chances(self, notes: Tensor, possible: np.ndarray) -> np.ndarray:
        logits = np.where(possible, notes.numpy().astype(float) / self.config.temperature, -np.inf)
        chances = np.exp(logits - logits.max(1, keepdims=True))
        chances[chances < self.config.floor] *= 1e-3
        return chances / chances.sum(1, keepdims=True)

    def sing(self, frame: int, rows: np.ndarray, state: Tensor, draws: np.ndarray) -> None:
        """Choose these rows' unknown notes, voice by voice."""
        tasks, context = self.tasks[rows], self.context(frame, rows)
        constraints, summary = context.constraints, self.history.summary[rows]
        pitches, struck = self.pitches[rows, frame].astype(int), self.struck[rows, frame]
        coming, setting = self.foresight.coming[tasks, frame], self.script.setting[tasks]
        frames, melodic = self.network.frame(state), melodic_costs(context)
        unknown, open_ = pitches == UNKNOWN, self.script.open[tasks, frame]
        strikes = constraints.entering | constraints.untied[:, None]
        for voice in ORDER:
            some = np.flatnonzero(unknown[:, voice])
            if not len(some):
                continue
            choice = self.network.choose(
                _rows(frames, some), np.full(len(some), voice),
                pitches.take(some, 0), struck.take(some, 0), summary.take(some, 0),
                coming.take(some, 0), setting.take(some, 0), self.table,
            )  # fmt: skip
            possible = constraints.silent[some, None] == (CHOICES[voice] == REST)
            chances = self.chances(choice.notes, possible)
            if self.config.rules:
                known = np.where(open_, np.maximum(pitches, REST), constraints.given)
                harmonic = harmonic_costs(voice, known, (pitches == UNKNOWN).sum(1) == 1, context)
                chances *= np.exp(-(melodic[:, voice] + harmonic)[some])
            totals = chances.cumsum(1)
            self.weights[rows[some]] += np.log(totals[:, -1])
            picks = (totals <= draws[some, voice, None] * totals[:, -1:]).sum(1)
            pitches[some, voice] = sung = CHOICES[voice, picks]
            again = strikes[some, voice] | (draws[some, 4 + voice] < choice.again.sigmoid().numpy())
            struck[some, voice] = (again | (sung != summary[some, LAST, voice])) & (sung != REST)
        self.pitches[rows, frame], self.struck[rows, frame] = pitches, struck

    def resample(self, frame: int) -> None:
        count = self.config.particles
        logs = self.weights.reshape(-1, count)
        best = logs.max(1, keepdims=True)
        shares = np.exp(logs - best)
        mean = shares.mean(1, keepdims=True)
        shares /= mean * count
        uneven = (shares**2).sum(1, keepdims=True) * count > 1.4
        if uneven.any():
            marks = (self.draw(frame)[::count, _RESAMPLE, None] + np.arange(count)) / count
            parents = (shares.cumsum(1)[:, None] < marks[:, :, None]).sum(2).clip(max=count - 1)
            parents = np.where(uneven, parents, np.arange(count))
            self.keep((parents + count * np.arange(len(logs))[:, None]).ravel())
            self.weights = np.where(uneven, best + np.log(mean), logs).ravel()

    def run(self, fine: Penalty | None) -> list[Particles]:
        finished = []
        for frame in range(self.lengths[0]):
            self.step(frame)
            if fine and frame % 2 == 0:
                self.weights -= fine(self.pitches[:, : frame + 1])
            for task in np.flatnonzero(self.lengths == frame + 1)[::-1]:
                rows = np.flatnonzero(self.tasks == task)
                rows = rows[np.argsort(-self.weights[rows], kind="stable")]
                notes = self.pitches[rows, : frame + 1].astype(int), self.struck[rows, : frame + 1]
                finished.append(Particles(*notes, self.weights[rows]))
                self.keep(np.flatnonzero(self.tasks < task))
            if frame % 2 and len(self.tasks):
                self.resample(frame)
        return finished[::-1]


@torch.inference_mode()
def search(
    network: Cantor,
    encoded_tasks: Sequence[EncodedTask],
    randoms: Sequence[np.random.Generator],
    config: SamplerConfig,
    fine: Penalty | None = None,
) -> list[Particles]:
    """Particles for each encoded, drawn with that encoded's own random numbers."""
    lengths = np.array([len(encoded.script.plan) for encoded in encoded_tasks])
    waiting = np.argsort(-lengths, kind="stable").tolist()
    found: dict[int, Particles] = {}
    while waiting:
        size = max(1, FRAMES_AT_ONCE // (lengths[waiting[0]] * config.particles))
        some, waiting = waiting[:size], waiting[size:]
        draws = [
            randoms[i].random((lengths[i], config.particles, _DRAWS), np.float32) for i in some
        ]
        drafts = _Sampler(network, [encoded_tasks[i] for i in some], pad(draws), config).run(fine)
        found.update(zip(some, drafts, strict=True))
    return [found[index] for index in range(len(encoded_tasks))]
