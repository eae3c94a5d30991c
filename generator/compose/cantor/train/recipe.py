"""How `cantor` is trained."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from generator.compose.cantor.likelihood import (
    Example,
    examples_of,
    held_out_loss,
    negative_log_likelihood,
)
from generator.compose.cantor.network import ENCODING, NetworkConfig
from generator.compose.cantor.train import data
from generator.compose.cantor.train.discriminator import EPOCHS_A_ROUND, RATES, train_discriminator
from generator.compose.cantor.train.layers import CantorLayers
from generator.compose.cantor.train.tunes import (
    ROUNDS,
    train_tune_discriminator,
    train_tune_network,
)
from generator.compose.training import History, Recipe
from generator.compose.training_options import TrainingOptions
from generator.compose.weights import Card
from generator.readers.corpus import load_corpus


@dataclass(frozen=True)
class Schedule(NetworkConfig):
    epochs: int = 60
    batch: int = 8
    rate: float = 3e-3
    annealing: float = 0.95  # the share of the rate that is gone by the end
    decay: float = 0.6
    averaging: float = 0.995
    transposition: int = 2


class CantorRecipe(Recipe):
    name = "cantor"
    half = True
    clip_norm = 1.0
    restrikes = True

    def __init__(
        self,
        options: TrainingOptions,
        schedule: Schedule,
        training: list[Example],
        held_out: list[Example],
    ) -> None:
        self.schedule, self.epochs = schedule, schedule.epochs
        self.training, self.held_out, self.cache = training, held_out, options.cache
        self.tune_loss: float | None = None
        torch.manual_seed(options.seed)
        self.network: CantorLayers = CantorLayers(schedule).to(options.device)
        self.average = AveragedModel(
            self.network, multi_avg_fn=get_ema_multi_avg_fn(schedule.averaging)
        ).eval()
        self.averaged: Any = self.average.module
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(), betas=(0.9, 0.98), weight_decay=schedule.decay, fused=True
        )

    def settings(self) -> Mapping[str, Any]:
        notes = b"".join(chorale.conditioning.pitches.tobytes() for chorale in self.training)
        return {**asdict(self.schedule), "notes": hashlib.sha256(notes).hexdigest()}

    def task(self, chorale: Example, rng: np.random.Generator) -> Example:
        return data.random_task(chorale, rng)

    def batches(self, epoch: int, rng: np.random.Generator) -> list[list[Example]]:
        tasks = [self.task(chorale, rng) for chorale in self.training]
        moved = [data.transposed(one, self.schedule.transposition, rng) for one in tasks]
        return data.batches(moved, self.schedule.batch, rng)

    def learning_rate(self, epochs_done: float) -> float:
        gone = self.schedule.annealing * math.sin(math.pi / 2 * epochs_done / self.epochs) ** 2
        return self.schedule.rate * min(0.02 + epochs_done / 2, 1 - gone)

    def loss(self, batch: list[Example]) -> Tensor:
        nats, tokens = negative_log_likelihood(self.network.on_torch(), batch, self.restrikes)
        return nats.sum() / max(tokens, 1)

    def step(self, batch: list[Example]) -> Tensor | float:
        loss = super().step(batch)
        self.average.update_parameters(self.network)
        return loss

    def validate(self) -> dict[str, float]:
        return {
            "held_out_loss": held_out_loss(self.averaged.on_torch(), self.held_out, self.restrikes)
        }

    def finish(self, epochs: int, seed: int) -> None:
        """Train the tune network and then the discriminator, both on the CPU."""
        layers, corpus = self.averaged.cpu(), load_corpus(self.cache)
        torch.manual_seed(seed)
        layers.add_later_stages()
        rounds, randoms = epochs // EPOCHS_A_ROUND, np.random.default_rng(seed).spawn(3)
        self.tune_loss = train_tune_network(layers, corpus.training, corpus.held_out, randoms[0])
        train_tune_discriminator(layers, corpus.training, min(rounds, ROUNDS), randoms[1])
        train_discriminator(layers, corpus, RATES[:rounds], randoms[2])

    def parts(self) -> dict[str, Any]:
        return {**super().parts(), "average": self.average}

    def final_weights(self) -> Mapping[str, Tensor]:
        return self.averaged.state_dict()

    def card(self, history: History) -> Card:
        settings = asdict(self.schedule)
        return {
            "config": {name: settings.pop(name) for name in asdict(NetworkConfig())},
            "vocabulary": ENCODING,
            "schedule": settings,
            "split": load_corpus(self.cache).split,
            "figures": {
                "held_out_loss": history[-1]["held_out_loss"],
                "held_out_tune_loss": self.tune_loss,
            },
        }


def make_recipe(options: TrainingOptions) -> Recipe:
    corpus = load_corpus(options.cache)
    training, held_out = (
        examples_of([chorale.piece for chorale in part])
        for part in (corpus.training, corpus.held_out)
    )
    return CantorRecipe(options, options.applied_to(Schedule()), training, held_out)
