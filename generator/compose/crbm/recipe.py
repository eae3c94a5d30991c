"""Training by contrastive divergence, one layer after another.

The paper's encodings follow Taylor and Hinton: standardized frames, and gradient descent with
momentum after the fifth epoch. Ours uses AdamW at a falling rate. Both run on the processor,
where steps this small are quicker than on a GPU.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from generator.compose.crbm import roles
from generator.compose.crbm.corpus import chorale_lines, read_folder, split
from generator.compose.crbm.dataset import CHUNK, in_batches, make_dataset
from generator.compose.crbm.model import ROLES, Crbm, CrbmSettings, defaults_for
from generator.compose.crbm.network import PatternUnits
from generator.compose.crbm.rhythm import learn_templates
from generator.compose.torch_backend import TorchBackend, parameters_of
from generator.compose.training import History, Recipe, train
from generator.compose.training_options import TrainingOptions
from generator.compose.weights import Card
from generator.music.piece import Piece

MOMENTUM, EPOCHS_WITHOUT_MOMENTUM = 0.9, 5
LEAST_SPREAD = 0.05  # or a key struck once would stand 170 deviations out, and a silent one at 0/0
INITIAL_SPREAD, INITIAL_SPREAD_WITH_ROLES = 0.01, 0.2
VALIDATION_ROWS = 4 * CHUNK


def _uniform(shape: tuple[int, ...]) -> np.ndarray:
    return torch.rand(shape).numpy()


class CrbmModule(nn.Module):
    """The parameters, under the names of `CrbmSettings.shapes`. `Crbm` has the forward pass."""

    def __init__(self, settings: CrbmSettings) -> None:
        super().__init__()
        self.settings, shapes = settings, settings.shapes
        self.register_buffer("mean", torch.zeros(shapes["mean"]))
        self.register_buffer("spread", torch.ones(shapes["spread"]))
        self.stack = nn.ModuleList()
        for level in range(len(settings.hidden)):
            layer = nn.ParameterDict()
            for part in ("weight", "conditioning"):
                layer[part] = INITIAL_SPREAD * torch.randn(shapes[f"stack.{level}.{part}"])
            layer["bias"] = torch.zeros(shapes[f"stack.{level}.bias"])
            self.stack.append(layer)

    def on_torch(self) -> Crbm:
        return Crbm(self.settings, parameters_of(self), TorchBackend(self))

    def on_numpy(self) -> Crbm:
        """View the same memory as arrays, which therefore follow the training."""
        return Crbm(self.settings, {name: t.numpy() for name, t in self.state_dict().items()})


def _adam(model: Crbm, decay: float) -> torch.optim.Optimizer:
    """Decay only the conditioning, which is what overfits, and start the other weights large."""
    for layer in model.layers:
        nn.init.normal_(layer.weight, std=INITIAL_SPREAD_WITH_ROLES)
    free = [parameter for layer in model.layers for parameter in (layer.weight, layer.bias)]
    groups: list[dict[str, Any]] = [
        {"params": [layer.conditioning for layer in model.layers], "weight_decay": decay},
        {"params": free, "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, fused=True)


class CrbmRecipe(Recipe):
    name = "crbm"
    takes_corpus = True
    half = True
    network: CrbmModule

    def __init__(
        self,
        settings: CrbmSettings,
        training: Mapping[str, Piece],
        held_out: Mapping[str, Piece] | None = None,
    ) -> None:
        self.config, self.training, self.held_out = settings, training, held_out or {}
        self.network = CrbmModule(settings)
        self.model, self.trainable = self.network.on_numpy(), self.network.on_torch()
        self.epochs = settings.epochs * len(settings.hidden)
        self.dataset = make_dataset(list(training.values()), settings)
        self.test = make_dataset(list(held_out.values()), settings) if held_out else self.dataset
        if settings.encoding == ROLES:
            self.optimizer = _adam(self.trainable, settings.decay)
        else:
            parameters = self.network.parameters()
            self.optimizer = torch.optim.SGD(parameters, weight_decay=settings.decay, foreach=True)
            frames = self.dataset.frames[:-1]
            self.model.mean[:] = frames.mean(0, dtype=float)
            self.model.spread[:] = frames.std(0, dtype=float).clip(min=LEAST_SPREAD)
            self.dataset = self.dataset.standardized(self.model)
            self.test = self.test.standardized(self.model)
        self.level = 0

    def settings(self) -> Mapping[str, Any]:
        pieces = [*self.training.values(), *self.held_out.values()]
        data = hashlib.sha256(repr([(piece.id, piece.bars) for piece in pieces]).encode())
        return {**asdict(self.config), "data": data.hexdigest()}

    def batches(self, epoch: int, rng: np.random.Generator) -> Sequence[np.ndarray]:
        level, epoch = divmod(epoch, self.config.epochs)
        while self.level < level:
            self.dataset = self.dataset.above(self.model.layers[self.level])
            self.level += 1
        if self.config.encoding != ROLES:
            self.optimizer.param_groups[0]["momentum"] = MOMENTUM * (
                epoch >= EPOCHS_WITHOUT_MOMENTUM
            )
        rows = self.dataset.rows
        return in_batches(rows[rng.permutation(len(rows))], self.config.batch)

    def learning_rate(self, epochs_done: float) -> float:
        falling = 1 - epochs_done / self.config.epochs % 1
        return self.config.rate * (falling if self.config.encoding == ROLES else 1)

    def loss(self, batch: np.ndarray) -> Tensor:
        layer, data = self.trainable.layers[self.level], self.dataset
        biases, steps = data.biases(layer, batch, self.config.dropout), self.config.contrast_steps
        return layer.contrastive_divergence(
            data.frames[batch], biases, data.units(batch), steps, _uniform
        )

    def validate(self) -> dict[str, float]:
        """Test the lowest layer on held-out melodies, or on its own if there are none."""
        rows = self.test.rows[:: len(self.test.rows) // VALIDATION_ROWS + 1]
        errors = np.concatenate([self._errors(part) for part in in_batches(rows)])
        name = "nats_per_note" if self.config.encoding == ROLES else "reconstruction_error"
        return {name: float(errors.mean())}

    def _errors(self, rows: np.ndarray) -> np.ndarray:
        layer, data = self.model.layers[0], self.test
        biases, frames, units = data.biases(layer, rows), data.frames[rows], data.units(rows)
        if isinstance(units, PatternUnits) and data.chosen is not None:
            return -layer.log_probabilities(biases, units)[units.rows, data.chosen[rows]]
        return np.square(layer.gibbs(frames, biases, units, 1, _uniform) - frames).mean(1)

    def card(self, history: History) -> Card:
        templates = learn_templates(self.training.values())
        return {
            "config": asdict(self.config),
            "encoding": roles.VERSION,
            "vocabulary": {"dances": [template.to_json() for template in templates]},
            "split": {"training": list(self.training), "held_out": list(self.held_out)},
            "figures": {
                "notes": sum(len(piece.voices[0]) for piece in self.training.values()),
                **{k: v for k, v in history[-1].items() if k not in ("epoch", "seconds", "loss")},
            },
        }


def fit(
    settings: CrbmSettings,
    training: Mapping[str, Piece],
    held_out: Mapping[str, Piece] | None = None,
    seed: int = 0,
) -> tuple[Crbm, History]:
    """Train quietly, for an experiment."""
    torch.manual_seed(seed)
    recipe = CrbmRecipe(settings, training, held_out)
    return recipe.model, train(recipe, TrainingOptions(seed), quiet=True).history


def make_recipe(options: TrainingOptions) -> Recipe:
    settings = options.applied_to(defaults_for(options.overrides.get("encoding", ROLES)))
    melodies = (
        split(read_folder(options.corpus)) if options.corpus else chorale_lines(options.cache)
    )
    return CrbmRecipe(settings, *melodies)
