"""The network as the sampler's proposal: its state for each particle, stepped frame by frame."""

from collections.abc import Sequence

import numpy as np

from generator.compose.cantor.conditioning import Conditioning, stack
from generator.compose.cantor.encoding import EncodedTask
from generator.compose.cantor.features import of_history
from generator.compose.cantor.history import History
from generator.compose.cantor.network import Cantor
from generator.compose.sampling import smc
from generator.compose.sampling.smc import FrameStart, Logits, Particles, Penalty, SamplerConfig


class CantorProposal:
    def __init__(
        self, network: Cantor, conditionings: list[Conditioning], config: SamplerConfig
    ) -> None:
        self.network, self.is_guided = network, bool(config.guidance_weight)
        self.conditioning = stack(conditionings)
        lengths = np.array([len(one.plan) for one in conditionings])
        self.encoded = network.encode(self.conditioning, lengths)
        self.tasks = np.repeat(np.arange(len(conditionings)), config.particles)
        self.history = History(self.conditioning.setting[self.tasks, 0])
        self.lstm_state = network.blank_state(len(self.tasks))

    def begin(self, frame: int) -> FrameStart:
        network, tasks, encoded = self.network, self.tasks, self.encoded
        columns = of_history(self.history.summary, self.conditioning.setting[tasks])
        ahead = encoded.local[:, frame] + encoded.future[:, frame // 2]
        embedded = network.embed(columns, ahead[tasks])
        if frame % 2 == 0:
            _, self.lstm_state = network.lstm(embedded[:, None], self.lstm_state)
        self.state = np.concatenate([embedded, self.lstm_state[-1][0]], 1)
        self.projected = np.empty((0, 0))
        start = FrameStart(gate=network.gate(self.state) if frame % 2 else None)
        if not self.is_guided:
            return start
        columns = np.concatenate([columns, self.conditioning.plan[tasks, frame]], 1)
        return start._replace(guidance=network.discriminate(columns))

    def _in_range(self, frame: int, tasks: np.ndarray, pitches: np.ndarray) -> np.ndarray:
        """The network reads given notes moved by octaves into its candidates."""
        given = self.conditioning.pitches[tasks, frame]
        return np.where(self.conditioning.open[tasks, frame], pitches, given)

    def logits(
        self, frame: int, voice: int, rows: np.ndarray, pitches: np.ndarray, struck: np.ndarray
    ) -> Logits:
        tasks = self.tasks[rows]
        if not self.projected.size or not np.array_equal(rows, self.projected_rows):
            self.projected = self.network.project(self.state[rows])
        self.projected_rows: np.ndarray = rows
        return self.network.logits(
            self.projected,
            np.full(len(rows), voice),
            self._in_range(frame, tasks, pitches),
            struck,
            self.history.summary[rows],
            self.encoded.coming[tasks, frame],
            self.conditioning.setting[tasks],
            self.encoded.relations,
        )

    def advance(self, frame: int, pitches: np.ndarray, struck: np.ndarray) -> None:
        self.history.advance(self._in_range(frame, self.tasks, pitches).astype(np.int8), struck)

    def keep(self, rows: np.ndarray) -> None:
        self.tasks = self.tasks[rows]
        self.history.keep(rows)
        self.lstm_state = [(hidden[rows], cell[rows]) for hidden, cell in self.lstm_state]


def sample(
    network: Cantor,
    tasks: Sequence[EncodedTask],
    randoms: Sequence[np.random.Generator],
    config: SamplerConfig,
    penalty: Penalty | None = None,
) -> list[Particles]:
    """Run the shared sampler on these tasks, resampling once an eighth."""

    def start(some: list[int]) -> CantorProposal:
        return CantorProposal(network, [tasks[i].conditioning for i in some], config)

    return smc.sample(start, [task.constraints for task in tasks], randoms, config, penalty, 2)
