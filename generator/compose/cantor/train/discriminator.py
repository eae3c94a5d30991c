"""Training the discriminator to tell the sampler's chorales from Bach's.

Each round composes under the discriminator so far, so the next one corrects what is still amiss.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as fn
from tqdm import tqdm

from generator.compose.cantor import features
from generator.compose.cantor.discriminator import UNUSED_COLUMNS, Discriminator
from generator.compose.cantor.generation import GUIDED, ChoraleWriter
from generator.compose.cantor.history import LAST
from generator.compose.cantor.likelihood import examples_of
from generator.compose.cantor.train.layers import CantorLayers
from generator.compose.sampling.selection import least_faulted
from generator.music.piece import Piece
from generator.music.task import Request
from generator.readers.corpus import Corpus

RATES = (4e-3, 4e-3, 3e-3, 3e-3, 3e-3, 2.5e-3, 2e-3, 2e-3, 1.5e-3, 1e-3)  # one a round
EPOCHS_A_ROUND = 6  # so that a short trial run is short here too
SAMPLES, STEPS = 288, 150  # chorales and updates a round
PASSAGE, PASSAGES_A_STEP = 32, 64  # frames, and passages of each kind


class FrameData:
    """The frames of some pieces end to end, with their scores as the round began."""

    def __init__(self, pieces: Sequence[Piece], discriminator: Discriminator) -> None:
        self.discriminator, parts = discriminator, []
        for conditioning, summaries in examples_of(pieces):
            pitches, struck, _, plan, setting = conditioning
            setting = setting[None]
            history = features.of_history(summaries, setting)
            frames = np.c_[history, plan, features.of_progression(summaries, plan, setting)]
            frames[:, UNUSED_COLUMNS] = -1
            outcomes = features.outcomes(summaries[:, LAST, 1:], pitches[:, 1:], setting)
            lines = features.of_lines(summaries, plan, setting)
            parts.append((frames, lines, np.stack(outcomes, -1), struck[:, 1:]))
        self.frames, self.lines, self.outcomes, self.struck = (
            np.concatenate(arrays, dtype=np.int16) for arrays in zip(*parts, strict=True)
        )
        with torch.no_grad():
            chunks = np.array_split(np.arange(len(self.frames)), len(parts))
            self.first_scores = torch.cat(list(map(self.scores, chunks)))

    def scores(self, frames: np.ndarray) -> Tensor:
        """Score some frames, (count,), each with the notes that are struck in it."""
        row, voice = self.struck[frames].nonzero()
        notes = self.discriminator.note_scores(self.lines[frames[row], voice])
        notes = notes.gather(1, torch.from_numpy(self.outcomes[frames[row], voice]).long()).sum(1)
        scores = self.discriminator.frame_scores(self.frames[frames])
        return scores.index_add(0, torch.from_numpy(row), notes)

    def score_changes(self, random: np.random.Generator) -> Tensor:
        """Draw passages, and find by how much the score of each has risen in this round."""
        starts = random.integers(len(self.frames) - PASSAGE, size=(PASSAGES_A_STEP, 1))
        frames = (starts + np.arange(PASSAGE)).ravel()
        return (self.scores(frames) - self.first_scores[frames]).view(-1, PASSAGE).sum(1)


def train_round(
    layers: CantorLayers,
    bach: Sequence[Piece],
    samples: Sequence[Piece],
    rate: float,
    random: np.random.Generator,
) -> None:
    """Fit by logistic regression. The samples followed the old scores, so only changes count."""
    datasets = [FrameData(pieces, layers.torch_discriminator()) for pieces in (bach, samples)]
    parameters = [*layers.critic.parameters(), *layers.note_scores.parameters()]
    optimizer = torch.optim.AdamW(parameters, weight_decay=0.1, fused=True)
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 8, 1 - step / STEPS)
        real, made = (dataset.score_changes(random) for dataset in datasets)
        optimizer.zero_grad()
        (fn.softplus(-real).mean() + fn.softplus(made).mean()).backward()
        optimizer.step()
        layers.critic.hearing.table.data[0] = 0  # the unused columns' row, which sampling skips


def train_discriminator(
    layers: CantorLayers, corpus: Corpus, rates: Sequence[float], random: np.random.Generator
) -> None:
    everything = [one.piece for one in corpus.chorales]
    writer = ChoraleWriter(layers.harmonizer(), layers.arrays(), everything)
    bach = [chorale.piece for chorale in corpus.training]
    for rate in tqdm(rates, "rounds with the discriminator", disable=not rates):
        requests = list(map(Request, random.integers(2**63, size=SAMPLES).tolist()))
        samples = [least_faulted(settings)[1] for settings in writer.write(requests, GUIDED)]
        train_round(layers, bach, samples, rate, random)
