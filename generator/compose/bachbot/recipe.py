"""How the paper trains BachBot."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from generator.compose.bachbot.encoding import SILENT, VOCABULARY, encode
from generator.compose.bachbot.network import Config, Network, State, total_loss
from generator.compose.training import History, Recipe
from generator.compose.training_options import TrainingOptions, require_positive
from generator.compose.weights import Card
from generator.errors import UserError
from generator.music.task import VOICE_LETTERS
from generator.readers.corpus import Corpus, load_corpus

GRADIENT_LIMIT = 5.0
HALVING_EPOCHS = 5


@dataclass(frozen=True)
class Settings(Config):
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
    def config(self) -> Config:
        return Config(**{found.name: getattr(self, found.name) for found in fields(Config)})


def lanes(pieces: Sequence[np.ndarray], count: int, length: int) -> np.ndarray:
    """The pieces end to end, cut into `count` columns that a batch reads side by side.

    Each column begins at the START nearest to its even share, since that is where sampling
    begins with a blank state. Its height is one more than a multiple of `length`.
    """
    stream = np.concatenate(pieces)
    starts = np.cumsum([0, *map(len, pieces)])
    shares = np.arange(count) * len(stream) / count
    first = starts[abs(starts[:, None] - shares).argmin(0)]
    height = max(1, round(len(stream) / count / length)) * length + 1
    return stream.take(np.arange(height)[:, None] + first, mode="wrap")


class BachBotRecipe(Recipe):
    """Teacher forcing, with the state carried from each batch into the next."""

    name = "bachbot"
    half = True
    network: Network

    def __init__(self, chosen: Settings, corpus: Corpus, device: str) -> None:
        self.chosen, self.device, self.epochs = chosen, device, chosen.epochs
        self.split = {half: names[: chosen.pieces] for half, names in corpus.split.items()}
        self.training, self.held_out = (
            [encode(corpus.named(name).piece, chosen.order) for name in self.split[half]]
            for half in ("training", "held_out")
        )
        self.network = Network(chosen.config).to(device)
        self.optimizer = torch.optim.Adam(self.network.parameters(), chosen.rate)
        self.state: State = []

    def settings(self) -> dict[str, Any]:
        data = hashlib.sha256(np.concatenate(self.training + self.held_out).tobytes())
        return {**asdict(self.chosen), "data": data.hexdigest()}

    def learning_rate(self, epochs_done: float) -> float:
        return self.chosen.rate / 2 ** (epochs_done // HALVING_EPOCHS)

    def batches(self, epoch: int, rng: np.random.Generator) -> list[Tensor]:
        self.state, length = [], self.chosen.length
        shuffled = [self.training[index] for index in rng.permutation(len(self.training))]
        tokens = torch.from_numpy(lanes(shuffled, self.chosen.batch, length)).to(self.device)
        return [tokens[start : start + length + 1] for start in range(0, len(tokens) - 1, length)]

    def step(self, batch: Tensor) -> Tensor:
        logits, state, _ = self.network.read(batch[:-1], self.state)
        self.state = [(hidden.detach(), cell.detach()) for hidden, cell in state]
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), batch[1:].flatten())
        self.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_value_(self.network.parameters(), GRADIENT_LIMIT)
        self.optimizer.step()
        return loss.detach()

    def validate(self) -> dict[str, float]:
        """Nats per token, and the same nats over only those tokens that the paper would write."""
        nats = total_loss(self.network, self.held_out)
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
    return BachBotRecipe(options.applied_to(Settings()), load_corpus(), options.device)
