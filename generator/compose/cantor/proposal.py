"""The network as the sampler's proposal: its state for each particle, stepped frame by frame."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.cantor import features
from generator.compose.cantor.conditioning import Conditioning, stack
from generator.compose.cantor.discriminator import Discriminator
from generator.compose.cantor.encoding import EncodedTask, realize
from generator.compose.cantor.history import LAST, History
from generator.compose.cantor.network import Cantor
from generator.compose.sampling import smc
from generator.compose.sampling.frames import CHOICES
from generator.compose.sampling.smc import FrameStart, Logits, Particles, Penalty, SamplerConfig
from generator.music.grid import REST
from generator.music.piece import SOPRANO, Piece


class CantorProposal:
    """A row is one particle of one task. Without a `discriminator` nothing is guided."""

    def __init__(
        self,
        network: Cantor,
        discriminator: Discriminator | None,
        conditionings: list[Conditioning],
        particles: int,
    ) -> None:
        self.network, self.discriminator = network, discriminator
        self.conditioning = stack(conditionings)
        lengths = np.array([len(one.plan) for one in conditionings])
        self.encoded = network.encode(self.conditioning, lengths)
        self.tasks = np.repeat(np.arange(len(conditionings)), particles)
        self.history = History(self.conditioning.setting[self.tasks, 0])
        self.lstm_state = network.blank_state(len(self.tasks))

    def begin(self, frame: int) -> FrameStart:
        network, tasks, encoded = self.network, self.tasks, self.encoded
        summary, setting = self.history.summary, self.conditioning.setting[tasks]
        columns = features.of_history(summary, setting)
        ahead = encoded.local[:, frame] + encoded.future[:, frame // 2]
        embedded = network.embed(columns, ahead[tasks])
        if frame % 2 == 0:
            _, self.lstm_state = network.lstm(embedded[:, None], self.lstm_state)
        self.state = np.concatenate([embedded, self.lstm_state[-1][0]], 1)
        self.prepared_rows = np.empty(0, int)
        start = FrameStart(gate=network.gate(self.state) if frame % 2 else None)
        if not self.discriminator:
            return start
        plan = self.conditioning.plan[tasks, frame]
        columns = np.concatenate(
            [columns, plan, features.of_progression(summary, plan, setting)], 1
        )
        return start._replace(guidance=self.discriminator.frame_scores(columns))

    def _in_range(self, frame: int, tasks: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        """Put given notes as the network reads them, moved by octaves into its candidates."""
        given = self.conditioning.pitches[tasks, frame]
        return np.where(self.conditioning.open[tasks, frame], pitches, given)

    def _prepare(self, frame: int, rows: np.ndarray) -> None:
        """Do the work that a frame's voices share."""
        self.prepared_rows, self.projected = rows, self.network.project(self.state[rows])
        if self.discriminator:
            tasks = self.tasks[rows]
            plan, setting = self.conditioning.plan[tasks, frame], self.conditioning.setting[tasks]
            lines = features.of_lines(self.history.summary[rows], plan, setting)
            self.note_scores = self.discriminator.note_scores(lines)

    def logits(
        self, frame: int, voice: int, rows: np.ndarray, pitches: np.ndarray, struck: np.ndarray
    ) -> Logits:
        tasks, summary = self.tasks[rows], self.history.summary[rows]
        setting = self.conditioning.setting[tasks]
        distinct, at = np.unique(rows, return_inverse=True)
        if not np.array_equal(distinct, self.prepared_rows):
            self._prepare(frame, distinct)
        logits = self.network.logits(
            self.projected[at],
            np.full(len(rows), voice),
            self._in_range(frame, tasks, pitches),
            struck,
            summary,
            self.encoded.coming[tasks, frame],
            setting,
            self.encoded.relations,
        )
        if not self.discriminator or voice == SOPRANO:
            return logits
        return _guided(
            logits, self.note_scores[at, voice - 1], summary[:, LAST, voice], voice, setting
        )

    def advance(self, frame: int, pitches: np.ndarray, struck: np.ndarray) -> None:
        self.history.advance(self._in_range(frame, self.tasks, pitches).astype(np.int8), struck)

    def keep(self, rows: np.ndarray) -> None:
        self.tasks = self.tasks[rows]
        self.history.keep(rows)
        self.lstm_state = [(hidden[rows], cell[rows]) for hidden, cell in self.lstm_state]


def _guided(
    logits: Logits, scores: np.ndarray, last: np.ndarray, voice: int, setting: np.ndarray
) -> Logits:
    """Add the discriminator's `scores`, (rows, outcomes), for the notes that would be struck."""
    rows, choices = np.arange(len(last))[:, None], CHOICES[voice]
    move, degree = features.outcomes(last[:, None], choices, setting)
    gains = (scores[rows, move] + scores[rows, degree]) * (choices != REST)
    stays = choices == last[:, None]
    restrike = logits.restrike + (gains * stays).sum(1)
    # An unchanged pitch earns its score only if it is struck again.
    mixed = NUMPY.softplus(restrike) - NUMPY.softplus(logits.restrike)
    return Logits(logits.notes, restrike, -np.where(stays, mixed[:, None], gains))


class Harmonizer(NamedTuple):
    """The network and its discriminator, run by the shared sampler."""

    network: Cantor
    discriminator: Discriminator | None = None

    def sample(
        self,
        tasks: Sequence[EncodedTask],
        randoms: Sequence[np.random.Generator],
        config: SamplerConfig,
        penalty: Penalty | None = None,
    ) -> list[Particles]:
        """Sample each task's open voices, resampling once an eighth."""
        discriminator = self.discriminator if config.guidance_weight else None

        def start(some: list[int]) -> CantorProposal:
            conditionings = [tasks[i].conditioning for i in some]
            return CantorProposal(self.network, discriminator, conditionings, config.particles)

        constraints = [task.constraints for task in tasks]
        return smc.sample(start, constraints, randoms, config, penalty, 2, shares_rows=True)

    def settings(
        self,
        tasks: Sequence[EncodedTask],
        randoms: Sequence[np.random.Generator],
        config: SamplerConfig,
        penalty: Penalty | None = None,
    ) -> list[Iterator[Piece]]:
        """Give each task's particles as pieces, the heaviest first."""
        return [
            map(partial(realize, task), particles.pitches, particles.struck)
            for task, particles in zip(
                tasks, self.sample(tasks, randoms, config, penalty), strict=True
            )
        ]
