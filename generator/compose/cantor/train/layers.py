"""All parameters as torch layers, freshly initialized. The forward passes are elsewhere."""

import numpy as np
import torch
from torch import nn

from generator.compose.backend import NUMPY
from generator.compose.cantor import features
from generator.compose.cantor.discriminator import FRAME_SIZES, UNUSED_COLUMNS, Discriminator
from generator.compose.cantor.network import (
    REACH,
    Cantor,
    NetworkConfig,
    column_offsets,
)
from generator.compose.cantor.proposal import Harmonizer
from generator.compose.cantor.tune_discriminator import ROWS
from generator.compose.cantor.tune_network import CONTEXT_SIZES, RELATION_SIZES
from generator.compose.torch_backend import TorchBackend, parameters_of

DISCRIMINATOR_WIDTH, TUNE_WIDTH = 48, 128


class EmbeddingBag(nn.Module):
    def __init__(self, sizes: tuple[int, ...], width: int) -> None:
        super().__init__()
        # Rare values, such as most chords, must begin as no evidence at all.
        self.table = nn.Parameter(torch.zeros(1 + sum(sizes), width))
        for first, size in zip(column_offsets(sizes).tolist(), sizes, strict=True):
            if size < 100:
                nn.init.normal_(self.table[first : first + size], std=0.3 * len(sizes) ** -0.5)


class FrameScoreLayers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hearing = EmbeddingBag(FRAME_SIZES, DISCRIMINATOR_WIDTH)
        self.verdict = nn.Parameter(torch.zeros(DISCRIMINATOR_WIDTH))


class NoteScoreLayers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = EmbeddingBag(features.LINE_SIZES, DISCRIMINATOR_WIDTH // 2)
        nn.init.normal_(self.context.table[1:], std=0.05)
        self.output = nn.Parameter(torch.zeros(features.OUTCOMES, DISCRIMINATOR_WIDTH // 2))


class TuneLayers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = EmbeddingBag(CONTEXT_SIZES, TUNE_WIDTH)
        self.hidden = nn.Linear(TUNE_WIDTH, TUNE_WIDTH)
        self.relations = nn.Linear(TUNE_WIDTH, sum(RELATION_SIZES))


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

    def add_later_stages(self) -> None:
        """Add the layers that are trained after the epochs: the tune network and discriminator."""
        self.tune = TuneLayers()
        self.critic = FrameScoreLayers()
        self.note_scores = NoteScoreLayers()
        self.tune_scores = nn.Parameter(torch.zeros(ROWS), requires_grad=False)
        first_rows = column_offsets(FRAME_SIZES).tolist()
        for column in UNUSED_COLUMNS:
            nn.init.zeros_(self.critic.hearing.table[first_rows[column] : first_rows[column + 1]])

    def on_torch(self) -> Cantor:
        return Cantor(self.config, parameters_of(self), TorchBackend(self))

    def torch_discriminator(self) -> Discriminator:
        return Discriminator(parameters_of(self), TorchBackend(self))

    def arrays(self) -> dict[str, np.ndarray]:
        """Give the parameters as arrays that, on the CPU, follow them as they are trained."""
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    def on_numpy(self) -> Cantor:
        return Cantor(self.config, self.arrays(), NUMPY)

    def harmonizer(self) -> Harmonizer:
        return Harmonizer(self.on_numpy(), Discriminator(self.arrays(), NUMPY))
