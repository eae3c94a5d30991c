"""BachBot's network: an embedding, then LSTM layers with batch normalization and dropout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from generator.compose.bachbot.encoding import DELIMITER, END, VOCABULARY
from generator.compose.weights import Weights
from generator.music.task import VOICE_LETTERS

State = list[tuple[Tensor, Tensor]]
CHUNK = 256  # tokens read at once when scoring whole pieces


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's best point."""

    layers: int = 3
    size: int = 256
    embedding: int = 32
    dropout: float = 0.3
    order: str = VOICE_LETTERS


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        widths = [config.embedding] + [config.size] * (config.layers - 1)
        self.embedding = nn.Embedding(len(VOCABULARY), config.embedding)
        self.lstms = nn.ModuleList(nn.LSTM(width, config.size) for width in widths)
        self.norms = nn.ModuleList(nn.BatchNorm1d(config.size) for _ in widths)
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(config.size, len(VOCABULARY))
        for name, bias in self.lstms.named_parameters():
            if "bias_hh" in name:  # the forget gates start open
                nn.init.ones_(bias[config.size : 2 * config.size])

    def read(self, tokens: Tensor, state: State | None = None) -> tuple[Tensor, State, Tensor]:
        """For tokens shaped (time, batch): the next token's logits, the state, every unit."""
        signal, after, units = self.embedding(tokens), [], []
        for layer, (lstm, norm) in enumerate(zip(self.lstms, self.norms, strict=True)):
            hidden, memory = lstm(signal, state[layer] if state else None)
            signal = self.dropout(norm(hidden.flatten(0, 1)).view_as(hidden))
            after.append(memory)
            units.append(hidden.detach())
        return self.output(signal), after, torch.cat(units, -1)


def restore(weights: Weights) -> Network:
    return weights.load_into(Network(Config(**weights.config)))


def _chunks(
    network: Network, sequences: Sequence[np.ndarray]
) -> Iterator[tuple[int, Tensor, Tensor, Tensor]]:
    """Read all sequences from a blank state: each one's index, targets, logits and units."""
    ranked = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
    rows = [torch.from_numpy(sequences[index]) for index in ranked]
    tokens = nn.utils.rnn.pad_sequence(rows, padding_value=END).to(network.output.weight.device)
    state: State = []
    for start in range(0, len(tokens) - 1, CHUNK):
        left = [len(row) - 1 - start for row in rows if len(row) - 1 > start]
        chunk = tokens[start : start + CHUNK + 1, : len(left)]
        state = [(hidden[:, : len(left)], cell[:, : len(left)]) for hidden, cell in state]
        logits, state, units = network.read(chunk[:-1], state)
        for row, count in enumerate(left):
            yield ranked[row], chunk[1:][:count, row], logits[:count, row], units[:count, row]


@torch.no_grad()
def total_loss(network: Network, sequences: Sequence[np.ndarray]) -> float:
    """The nats that the network needs for all tokens after each START."""
    _, targets, logits, _ = zip(*_chunks(network, sequences), strict=True)
    loss = nn.functional.cross_entropy(torch.cat(logits), torch.cat(targets), reduction="sum")
    return float(loss)


@torch.no_grad()
def activations(network: Network, sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each sequence, every unit's output after each frame's last note: (frames, units)."""
    found: list[list[Tensor]] = [[] for _ in sequences]
    for index, targets, _, units in _chunks(network, sequences):
        found[index].append(units[targets == DELIMITER])
    return [torch.cat(chunks).cpu().numpy() for chunks in found]
