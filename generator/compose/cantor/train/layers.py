"""The network's parameters as torch layers, freshly initialized. `network.Cantor` runs them."""

import torch
from torch import nn

from generator.compose.backend import NUMPY
from generator.compose.cantor import features
from generator.compose.cantor.network import (
    DISCRIMINATOR_SIZES,
    REACH,
    Cantor,
    NetworkConfig,
    column_offsets,
)
from generator.compose.torch_backend import TorchBackend, parameters_of

DISCRIMINATOR_WIDTH = 48


class EmbeddingBag(nn.Module):
    def __init__(self, sizes: tuple[int, ...], width: int) -> None:
        super().__init__()
        # Rare values, such as most chords, must begin as no evidence at all.
        self.table = nn.Parameter(torch.zeros(1 + sum(sizes), width))
        for first, size in zip(column_offsets(sizes).tolist(), sizes, strict=True):
            if size < 100:
                nn.init.normal_(self.table[first : first + size], std=0.3 * len(sizes) ** -0.5)


class DiscriminatorLayers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hearing = EmbeddingBag(DISCRIMINATOR_SIZES, DISCRIMINATOR_WIDTH)
        self.verdict = nn.Parameter(torch.zeros(DISCRIMINATOR_WIDTH))


class CantorLayers(nn.Module):
    """The attributes' names are those of the weight file."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, head, relation = config.width, config.head, config.relation
        self.config = config
        self.script = EmbeddingBag(features.CONDITIONING_SIZES, width)
        self.history = EmbeddingBag(features.HISTORY_SIZES, width)
        self.chord = EmbeddingBag(features.CHORD_SIZES, head)
        self.classes = EmbeddingBag(features.CLASS_SIZES, relation)
        self.backward_reader = nn.GRU(width, config.foresight)
        self.future = nn.Linear(config.foresight, width)
        self.norm = nn.LayerNorm(width)
        self.memory = nn.LSTM(width, width, config.layers)
        self.frame = nn.Linear(2 * width, head)
        self.gate = nn.ModuleDict({"0": nn.Linear(2 * width, 64), "2": nn.Linear(64, 1)})
        self.voice = nn.ModuleDict(
            {
                "0": nn.LayerNorm(head),
                "3": nn.Linear(head, head),
                "6": nn.Linear(head, 3 * relation + 2),
            }
        )
        relations = features.RELATIONS
        self.intervals = nn.Parameter(0.1 * torch.randn(relations, 2 * REACH + 1, relation))
        self.interval_classes = nn.Parameter(0.1 * torch.randn(relations, 12, relation))
        self.critic = DiscriminatorLayers()

    def on_torch(self) -> Cantor:
        return Cantor(self.config, parameters_of(self), TorchBackend(self))

    def on_numpy(self) -> Cantor:
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        return Cantor(self.config, arrays, NUMPY)
