"""Training the tune network on Bach's sopranos, and its discriminator on its own samples."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional as fn

from generator.compose.cantor.planning import Planner, TunePlan, plan_of
from generator.compose.cantor.train.layers import CantorLayers
from generator.compose.cantor.tune_discriminator import ROWS, line_features
from generator.compose.cantor.tune_network import PITCHES, TuneEncoder, TuneInputs, TuneNetwork
from generator.compose.cantor.tunes import TuneWriter
from generator.compose.torch_backend import TorchBackend, parameters_of
from generator.music.task import Request
from generator.readers.corpus import Chorale

EPOCHS, BATCH, RATE, DECAY = 14, 128, 5e-3, 1.0
ROUNDS, PLANS, TUNES_A_PLAN = 4, 200, 3
INVERSE_PENALTY = 0.08  # of the logistic regression: smaller values give smaller corrections


class SyllableData:
    """Every choice of a syllable's pitch in some chorales. A tune that is often set counts less."""

    def __init__(self, chorales: Sequence[Chorale]) -> None:
        settings, rows = Counter(chorale.tune for chorale in chorales), []
        for chorale in chorales:
            if plan := plan_of(chorale.piece):
                encoder, tune = TuneEncoder(plan), plan.stanza.pitches[None]
                weight = [settings[chorale.tune] ** -0.5]
                for step in encoder.steps:
                    target = tune[:, step.syllable] - PITCHES[0]
                    rows.append((*encoder.inputs(step, tune), target, weight))
        self.context, self.relations, self.targets, self.weights = map(
            np.concatenate, zip(*rows, strict=True)
        )

    def loss(self, network: TuneNetwork, rows: np.ndarray | slice = slice(None)) -> Tensor:
        """Measure nats per syllable."""
        logits = network.logits(TuneInputs(self.context[rows], self.relations[rows]))
        nats = fn.cross_entropy(logits, torch.from_numpy(self.targets[rows]), reduction="none")
        return nats @ torch.from_numpy(self.weights[rows]).float() / self.weights[rows].sum()


def train_tune_network(
    layers: CantorLayers,
    training: Sequence[Chorale],
    held_out: Sequence[Chorale],
    random: np.random.Generator,
) -> float:
    """Train by maximum likelihood, and give the held-out loss."""
    data, network = SyllableData(training), TuneNetwork(parameters_of(layers), TorchBackend(layers))
    optimizer = torch.optim.AdamW(layers.tune.parameters(), weight_decay=DECAY, fused=True)
    steps = EPOCHS * len(data.targets) // BATCH
    layers.train()
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / 50, 1 - step / steps)
        optimizer.zero_grad()
        data.loss(network, random.integers(len(data.targets), size=BATCH)).backward()
        optimizer.step()
    layers.eval()
    with torch.no_grad():
        return round(float(SyllableData(held_out).loss(network)), 5)


def _lines(plan: TunePlan, tunes: np.ndarray) -> list[np.ndarray]:
    encoder, numbers = TuneEncoder(plan), range(len(plan.stanza.lines))
    return [row for line in numbers for row in line_features(encoder, line, tunes)]


def fitted_scores(bach: Sequence[np.ndarray], samples: Sequence[np.ndarray]) -> np.ndarray:
    """Fit a score to each feature by logistic regression. Each line is a list of its features."""
    lines = [*bach, *samples]
    ends, features = np.cumsum([0, *map(len, lines)]), np.concatenate(lines)
    counts = sparse.csr_matrix((np.ones(len(features)), features, ends), (len(lines), ROWS))
    counts.sum_duplicates()
    regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=200, class_weight="balanced")
    return regression.fit(counts, np.arange(len(lines)) < len(bach)).coef_[0]


def train_tune_discriminator(
    layers: CantorLayers, training: Sequence[Chorale], rounds: int, random: np.random.Generator
) -> None:
    """Add to the scores, round by round, what still tells the sampler's lines from Bach's."""
    models = [plan for chorale in training if (plan := plan_of(chorale.piece))]
    planner, writer = Planner(models), TuneWriter(layers.arrays(), models)
    bach = [line for model in models for line in _lines(model, model.stanza.pitches[None])]
    for number in range(rounds):
        samples = []
        for _ in range(PLANS):
            plan = planner.plan(Request(0), random)
            tunes, flaws = writer.sample(plan, TUNES_A_PLAN, random)
            samples += _lines(plan, tunes[flaws == flaws.min()])
        step = torch.from_numpy(fitted_scores(bach, samples)) * (1 - number / (rounds + 1))
        layers.tune_scores.data += step
