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

from generator.compose.cantor import examples
from generator.compose.cantor.conditioning import Conditioning
from generator.compose.cantor.examples import Example
from generator.compose.cantor.likelihood import (
    mean_negative_log_likelihood,
    negative_log_likelihood,
)
from generator.compose.cantor.network import ENCODING, NetworkConfig
from generator.compose.cantor.train.discriminator import EPOCHS_A_ROUND, RATES, school
from generator.compose.cantor.train.layers import CantorLayers
from generator.compose.training import History, Recipe
from generator.compose.training_options import TrainingOptions
from generator.compose.weights import Card
from generator.readers.corpus import load_corpus


@dataclass(frozen=True)
class Schedule(NetworkConfig):
    epochs: int = 72
    batch: int = 8
    rate: float = 3e-3
    annealing: float = 0.95  # the share of the rate that is gone by the end
    decay: float = 0.4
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
        training: list[Conditioning],
        held_out: list[Conditioning],
    ) -> None:
        self.schedule, self.epochs = schedule, schedule.epochs
        self.training = examples.summarized(training)
        self.held_out = examples.summarized(held_out)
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

    def lesson(self, chorale: Example, rng: np.random.Generator) -> Example:
        return examples.lesson(chorale, rng)

    def batches(self, epoch: int, rng: np.random.Generator) -> list[list[Example]]:
        lessons = [self.lesson(chorale, rng) for chorale in self.training]
        moved = [examples.transposed(one, self.schedule.transposition, rng) for one in lessons]
        return examples.batches(moved, self.schedule.batch, rng)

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
        wholly_open = list(map(examples.unaided, self.held_out))
        return {
            "held_out_loss": mean_negative_log_likelihood(
                self.averaged.on_torch(), wholly_open, self.restrikes
            )
        }

    def finish(self, epochs: int, seed: int) -> None:
        """Train the discriminator. The sampler that it learns from runs on the CPU."""
        school(self.averaged.cpu(), RATES[: epochs // EPOCHS_A_ROUND], seed)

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
            "split": load_corpus().split,
            "figures": {"held_out_loss": history[-1]["held_out_loss"]},
        }


def make_recipe(options: TrainingOptions) -> Recipe:
    corpus = load_corpus()
    training, held_out = (
        examples.conditionings_of([chorale.piece for chorale in part])
        for part in (corpus.training, corpus.held_out)
    )
    return CantorRecipe(options, options.applied_to(Schedule()), training, held_out)
