"""BachBot's network: an embedding, then LSTM layers with batch normalization and dropout.

The forward pass composes on NumPy arrays and trains on the parameters of `recipe.BachBotModule`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from generator.compose.bachbot.encoding import DELIMITER, END, VOCABULARY
from generator.compose.backend import (
    NUMPY,
    Array,
    Backend,
    LstmState,
    Parameters,
    recurrent_weights,
)
from generator.compose.weights import Weights
from generator.music.task import VOICE_LETTERS

State = list[LstmState]  # one for each layer
CHUNK = 64  # tokens read at once when scoring whole pieces
_NORM_PARTS = ("weight", "bias", "running_mean", "running_var")


@dataclass(frozen=True)
class BachBotConfig:
    """The defaults are the paper's best point. `order` is that of the voices within a frame."""

    layers: int = 3
    size: int = 256
    embedding: int = 32
    dropout: float = 0.3
    order: str = VOICE_LETTERS

    @property
    def input_widths(self) -> list[int]:
        return [self.embedding] + [self.size] * (self.layers - 1)

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array in a weight file."""
        tokens, gates = len(VOCABULARY), 4 * self.size
        shapes: dict[str, tuple[int, ...]] = {
            "embedding.weight": (tokens, self.embedding),
            "output.weight": (tokens, self.size),
            "output.bias": (tokens,),
        }
        for layer, width in enumerate(self.input_widths):
            for source, inputs in (("ih", width), ("hh", self.size)):
                shapes[f"lstms.{layer}.weight_{source}_l0"] = (gates, inputs)
                shapes[f"lstms.{layer}.bias_{source}_l0"] = (gates,)
            shapes |= {f"norms.{layer}.{part}": (self.size,) for part in _NORM_PARTS}
            shapes[f"norms.{layer}.num_batches_tracked"] = ()
        return shapes


def select_rows(state: State, rows: np.ndarray | slice) -> State:
    return [(output[rows], cell[rows]) for output, cell in state]


class BachBotNetwork:
    def __init__(
        self, config: BachBotConfig, parameters: Parameters, backend: Backend = NUMPY
    ) -> None:
        self.config, self.parameters, self.backend = config, parameters, backend

    @classmethod
    def from_weights(cls, weights: Weights) -> "BachBotNetwork":
        config = BachBotConfig(**weights.config)
        # Every product is with a transposed matrix, and BLAS is quicker if that is contiguous.
        arrays = weights.checked(config.shapes)
        return cls(config, {name: np.asfortranarray(array) for name, array in arrays.items()})

    def initial_state(self, batch: int) -> State:
        zeros = self.backend.zeros(batch, self.config.size)
        return [(zeros, zeros)] * self.config.layers

    def forward(self, tokens: np.ndarray, state: State) -> tuple[Array, State, list[Array]]:
        """Read tokens shaped (batch, time).

        Return the logits of each next token (batch, time, vocabulary), the last state, and each
        LSTM layer's outputs (batch, time, size).
        """
        backend, parameters = self.backend, self.parameters
        signal, after, outputs = backend.embedding(parameters["embedding.weight"], tokens), [], []
        for layer, before in enumerate(state):
            weights = recurrent_weights(parameters, f"lstms.{layer}")
            output, last = backend.lstm(signal, before, weights)
            norm = (parameters[f"norms.{layer}.{part}"] for part in _NORM_PARTS)
            signal = backend.dropout(backend.batch_norm(output, *norm), self.config.dropout)
            after.append(last)
            outputs.append(output)
        logits = backend.linear(signal, parameters["output.weight"], parameters["output.bias"])
        return logits, after, outputs

    def step(self, tokens: np.ndarray, state: State) -> tuple[Array, State]:
        """Read one token a row, and give the next one's log probabilities (batch, vocabulary)."""
        logits, state, _ = self.forward(tokens[:, None], state)
        return self.backend.log_softmax(logits[:, 0]), state

    def _chunks(
        self, sequences: Sequence[np.ndarray]
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
        """Read whole sequences side by side, a chunk at a time.

        For each sequence in each chunk, yield its index, its next tokens (time), their predicted
        log probabilities (time, vocabulary) and the outputs of all units (time, layers * size).
        """
        ranked = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        rows, backend = [sequences[index] for index in ranked], self.backend
        tokens = np.full((len(rows), len(rows[0])), END)
        for padded, sequence in zip(tokens, rows, strict=True):
            padded[: len(sequence)] = sequence
        state = self.initial_state(len(rows))
        for start in range(0, len(rows[0]) - 1, CHUNK):
            left = [len(row) - 1 - start for row in rows if len(row) - 1 > start]
            chunk = tokens[: len(left), start : start + CHUNK + 1]
            state = select_rows(state, slice(len(left)))
            logits, state, outputs = self.forward(chunk[:, :-1], state)
            predicted = backend.to_numpy(backend.log_softmax(logits))
            units = backend.to_numpy(backend.concatenate(outputs))
            for row, n in enumerate(left):
                yield ranked[row], chunk[row, 1 : n + 1], predicted[row, :n], units[row, :n]

    def total_loss(self, sequences: Sequence[np.ndarray]) -> float:
        """Sum the negative log-likelihood, in nats, of all tokens after each START."""
        return -sum(
            float(np.take_along_axis(predicted, targets[:, None], 1).sum())
            for _, targets, predicted, _ in self._chunks(sequences)
        )

    def activations(self, sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Record each unit's output after each frame's last note: (frames, units) a sequence."""
        found: list[list[np.ndarray]] = [[] for _ in sequences]
        for index, targets, _, units in self._chunks(sequences):
            found[index].append(units[targets == DELIMITER])
        return list(map(np.concatenate, found))
