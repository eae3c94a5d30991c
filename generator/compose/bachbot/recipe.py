"""Training BachBot as its paper does: teacher forcing with truncated back-propagation."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from generator.compose.bachbot.encoding import SILENT, VOCABULARY, encode
from generator.compose.bachbot.network import BachBotConfig, BachBotNetwork
from generator.compose.torch_backend import TorchBackend, parameters_of
from generator.compose.training import History, Recipe
from generator.compose.training_options import TrainingOptions, require_positive
from generator.compose.weights import Card
from generator.errors import UserError
from generator.music.task import VOICE_LETTERS
from generator.readers.corpus import Corpus, load_corpus

GRADIENT_LIMIT = 5.0
HALVING_EPOCHS = 5


@dataclass(frozen=True)
class BachBotSettings(BachBotConfig):
    """`length` is the tokens of back-propagation. `pieces` caps each half of the split."""

    length: int = 128
    batch: int = 50
    rate: float = 2e-3
    epochs: int = 30
    pieces: int = 1000

    def __post_init__(self) -> None:
        require_positive(self, "layers", "size", "embedding", "length", "batch", "rate")
        require_positive(self, "epochs", "pieces")
        if not 0 <= self.dropout < 1:
            raise UserError(f"dropout cannot be {self.dropout}; give a share from 0 to under 1")
        if sorted(self.order) != sorted(VOICE_LETTERS):
            raise UserError(f"order cannot be {self.order!r}; name each voice once, as in BTAS")

    @property
    def config(self) -> BachBotConfig:
        names = (found.name for found in fields(BachBotConfig))
        return BachBotConfig(**{name: getattr(self, name) for name in names})


class BachBotModule(nn.Module):
    """The parameters, as torch initializes them. `BachBotNetwork` has the forward pass."""

    def __init__(self, config: BachBotConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(len(VOCABULARY), config.embedding)
        self.lstms = nn.ModuleList(nn.LSTM(width, config.size) for width in config.input_widths)
        self.norms = nn.ModuleList(nn.BatchNorm1d(config.size) for _ in config.input_widths)
        self.output = nn.Linear(config.size, len(VOCABULARY))
        for name, bias in self.lstms.named_parameters():
            if "bias_hh" in name:  # the forget gates start open
                nn.init.ones_(bias[config.size : 2 * config.size])

    def on_torch(self) -> BachBotNetwork:
        return BachBotNetwork(self.config, parameters_of(self), TorchBackend(self))

    def on_numpy(self) -> BachBotNetwork:
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        return BachBotNetwork(self.config, arrays)


def parallel_streams(pieces: Sequence[np.ndarray], count: int, length: int) -> np.ndarray:
    """Lay the pieces end to end and cut them into `count` rows that a batch reads side by side.

    Each row begins at the START nearest to its even share, since that is where sampling begins
    with a blank state. Its length is one more than a multiple of `length`.
    """
    stream = np.concatenate(pieces)
    starts = np.cumsum([0, *map(len, pieces)])
    shares = np.arange(count) * len(stream) / count
    first = starts[abs(starts[:, None] - shares).argmin(0)]
    width = max(1, round(len(stream) / count / length)) * length + 1
    return stream.take(first[:, None] + np.arange(width), mode="wrap")


class BachBotRecipe(Recipe):
    """Teacher forcing, with the state carried from each batch into the next."""

    name = "bachbot"
    half = True
    network: BachBotModule

    def __init__(self, chosen: BachBotSettings, corpus: Corpus, device: str) -> None:
        self.chosen, self.epochs = chosen, chosen.epochs
        self.split = {half: names[: chosen.pieces] for half, names in corpus.split.items()}
        self.training, self.held_out = (
            [encode(corpus.named(name).piece, chosen.order) for name in self.split[half]]
            for half in ("training", "held_out")
        )
        self.network = BachBotModule(chosen.config).to(device)
        self.model = self.network.on_torch()
        self.optimizer = torch.optim.Adam(self.network.parameters(), chosen.rate)
        self.state = self.model.initial_state(chosen.batch)

    def settings(self) -> dict[str, Any]:
        data = hashlib.sha256(np.concatenate(self.training + self.held_out).tobytes())
        return {**asdict(self.chosen), "data": data.hexdigest()}

    def learning_rate(self, epochs_done: float) -> float:
        return self.chosen.rate / 2 ** (epochs_done // HALVING_EPOCHS)

    def batches(self, epoch: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Cut the shuffled chorales into batches of tokens shaped (batch, length + 1)."""
        self.state, length = self.model.initial_state(self.chosen.batch), self.chosen.length
        shuffled = [self.training[index] for index in rng.permutation(len(self.training))]
        tokens = parallel_streams(shuffled, self.chosen.batch, length)
        return [tokens[:, at : at + length + 1] for at in range(0, tokens.shape[1] - 1, length)]

    def step(self, batch: np.ndarray) -> Tensor:
        logits, state, _ = self.model.forward(batch[:, :-1], self.state)
        self.state = [(output.detach(), cell.detach()) for output, cell in state]
        targets = torch.as_tensor(batch[:, 1:].ravel(), device=logits.device)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), targets)
        self.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_value_(self.network.parameters(), GRADIENT_LIMIT)
        self.optimizer.step()
        return loss.detach()

    def validate(self) -> dict[str, float]:
        """Measure nats a token, and the same nats over only the tokens that the paper writes."""
        nats = self.model.total_loss(self.held_out)
        targets = np.concatenate([tokens[1:] for tokens in self.held_out])
        return {
            "held_out_loss": nats / len(targets),
            "held_out_loss_without_rests": nats / np.count_nonzero(targets != SILENT),
        }

    def card(self, history: History) -> Card:
        return {
            "config": asdict(self.chosen.config),
            "recipe": self.settings(),
            "figures": {name: value for name, value in history[-1].items() if "held_out" in name},
            "vocabulary": VOCABULARY,
            "split": self.split,
        }


def make_recipe(options: TrainingOptions) -> BachBotRecipe:
    settings = options.applied_to(BachBotSettings())
    return BachBotRecipe(settings, load_corpus(options.cache), options.device)
