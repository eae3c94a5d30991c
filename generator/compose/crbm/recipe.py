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
from torch import Tensor

from generator.compose.crbm import roles
from generator.compose.crbm.corpus import chorale_lines, read_folder, split
from generator.compose.crbm.dances import learn_dances
from generator.compose.crbm.model import ROLES, Model, Settings, defaults_for
from generator.compose.crbm.training_data import CHUNK, Lessons, make_lessons
from generator.compose.crbm.units import Choice
from generator.compose.training import History, Recipe, train
from generator.compose.training_options import TrainingOptions
from generator.compose.weights import Card
from generator.music.piece import Piece

MOMENTUM, EPOCHS_WITHOUT_MOMENTUM = 0.9, 5
LEAST_SPREAD = 0.05  # or a key struck once would stand 170 deviations out, and a silent one at 0/0
LIVELY_SPREAD = 0.2
VALIDATION_ROWS = 4 * CHUNK


def _adam(model: Model, decay: float) -> torch.optim.Optimizer:
    """Only the conditioning decays: it is what overfits. The other weights start large."""
    for layer in model.layers:
        torch.nn.init.normal_(layer.weight, std=LIVELY_SPREAD)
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
    network: Model

    def __init__(
        self,
        settings: Settings,
        training: Mapping[str, Piece],
        held_out: Mapping[str, Piece] | None = None,
    ) -> None:
        self.config, self.training, self.held_out = settings, training, held_out or {}
        self.network = Model(settings)
        self.epochs = settings.epochs * len(settings.hidden)
        self.lessons = make_lessons(list(training.values()), settings)
        self.test = make_lessons(list(held_out.values()), settings) if held_out else self.lessons
        if settings.encoding == ROLES:
            self.optimizer = _adam(self.network, settings.decay)
        else:
            parameters = self.network.parameters()
            self.optimizer = torch.optim.SGD(parameters, weight_decay=settings.decay, foreach=True)
            frames = self.lessons.frames[:-1]
            mean, spread = frames.mean(0), frames.std(0, correction=0).clamp(min=LEAST_SPREAD)
            self.network.mean, self.network.spread = mean, spread
            self.lessons = self.lessons.standardized(mean, spread)
            self.test = self.test.standardized(mean, spread)
        self.level = 0

    def settings(self) -> Mapping[str, Any]:
        pieces = [*self.training.values(), *self.held_out.values()]
        data = hashlib.sha256(repr([(piece.id, piece.bars) for piece in pieces]).encode())
        return {**asdict(self.config), "data": data.hexdigest()}

    def batches(self, epoch: int, rng: np.random.Generator) -> Sequence[Tensor]:
        level, epoch = divmod(epoch, self.config.epochs)
        while self.level < level:
            self.lessons = self.lessons.above(self.network.layers[self.level])
            self.level += 1
        if self.config.encoding != ROLES:
            self.optimizer.param_groups[0]["momentum"] = MOMENTUM * (
                epoch >= EPOCHS_WITHOUT_MOMENTUM
            )
        rows = self.lessons.rows
        return rows[rng.permutation(len(rows))].split(self.config.batch)

    def learning_rate(self, epochs_done: float) -> float:
        falling = 1 - epochs_done / self.config.epochs % 1
        return self.config.rate * (falling if self.config.encoding == ROLES else 1)

    def loss(self, batch: Tensor) -> Tensor:
        layer, lessons = self.network.layers[self.level], self.lessons
        biases = lessons.biases(layer, batch, self.config.dropout)
        steps = self.config.contrast_steps
        return layer.contrast(lessons.frames[batch], biases, lessons.units(batch), steps)

    def validate(self) -> dict[str, float]:
        """The lowest layer on held-out melodies, or on its own if there are none."""
        rows = self.test.rows[:: len(self.test.rows) // VALIDATION_ROWS + 1]
        figures = torch.cat([self._misses(self.test, part) for part in rows.split(CHUNK)])
        name = "nats_per_note" if self.config.encoding == ROLES else "reconstruction_error"
        return {name: float(figures.mean())}

    def _misses(self, lessons: Lessons, rows: Tensor) -> Tensor:
        layer, units = self.network.layers[0], lessons.units(rows)
        biases, frames = lessons.biases(layer, rows), lessons.frames[rows]
        if isinstance(units, Choice) and lessons.chosen is not None:
            return -layer.log_probabilities(biases, units)[units.rows, lessons.chosen[rows]]
        return (layer.gibbs(frames, biases, units, 1, None) - frames).square().mean(1)

    def card(self, history: History) -> Card:
        dances = learn_dances(self.training.values())
        return {
            "config": asdict(self.config),
            "encoding": roles.VERSION,
            "vocabulary": {"dances": [dance.to_json() for dance in dances]},
            "split": {"training": list(self.training), "held_out": list(self.held_out)},
            "figures": {
                "notes": sum(len(piece.voices[0]) for piece in self.training.values()),
                **{k: v for k, v in history[-1].items() if k not in ("epoch", "seconds", "loss")},
            },
        }


def fit(
    settings: Settings,
    training: Mapping[str, Piece],
    held_out: Mapping[str, Piece] | None = None,
    seed: int = 0,
) -> tuple[Model, History]:
    """Train quietly, for an experiment."""
    torch.manual_seed(seed)
    recipe = CrbmRecipe(settings, training, held_out)
    return recipe.network, train(recipe, TrainingOptions(seed), quiet=True).history


def make_recipe(options: TrainingOptions) -> Recipe:
    settings = options.applied_to(defaults_for(options.overrides.get("encoding", ROLES)))
    melodies = split(read_folder(options.corpus)) if options.corpus else chorale_lines()
    return CrbmRecipe(settings, *melodies)
