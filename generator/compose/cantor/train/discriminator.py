"""The last stage of training: the critic learns to tell the search's drafts from Bach.

Each round drafts new chorales under the critic so far, so it corrects what is still amiss.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as fn
from tqdm import tqdm

from generator.compose.cantor import examples, features
from generator.compose.cantor.conditioning import aimless
from generator.compose.cantor.generation import CAREFUL, Drafter, realized
from generator.compose.cantor.train.layers import CantorLayers
from generator.music.piece import Piece
from generator.music.task import Request
from generator.readers.corpus import load_corpus

RATES = (4e-3, 4e-3, 4e-3, 3e-3, 3e-3, 2e-3, 1.5e-3, 1e-3)  # one a round
EPOCHS_A_ROUND = 9  # so that a short trial run is short here too
DRAFTS, STEPS = 360, 200  # a round
PASSAGE, PASSAGES_A_STEP = 32, 96  # frames, and passages of each kind


class Dataset:
    """Pieces end to end, each frame with what the critic made of it as the round began."""

    def __init__(self, pieces: Sequence[Piece], critic: Callable[[np.ndarray], Tensor]) -> None:
        columns = []
        for number, (conditioning, summaries) in enumerate(
            examples.summarized(examples.conditionings_of(pieces))
        ):
            heard = features.of_history(summaries, conditioning.setting[None])
            # A harmonization has no planned cadences, and the critic serves there too.
            plan = (aimless(conditioning) if number % 2 else conditioning).plan
            columns.append(np.c_[heard, plan].astype(np.int16))
        self.columns = np.concatenate(columns)
        with torch.no_grad():
            self.before = torch.cat(list(map(critic, columns)))

    def change_of_mind(
        self, critic: Callable[[np.ndarray], Tensor], random: np.random.Generator
    ) -> Tensor:
        starts = random.integers(len(self.columns) - PASSAGE, size=(PASSAGES_A_STEP, 1))
        frames = starts + np.arange(PASSAGE)
        return (critic(self.columns[frames]) - self.before[frames]).sum(1)


def lesson(
    layers: CantorLayers,
    bach: Sequence[Piece],
    drafts: Sequence[Piece],
    rate: float,
    random: np.random.Generator,
) -> None:
    """The drafts already followed the old scores, so only the change in them is evidence."""
    critic = layers.on_torch().discriminate
    recitals = Dataset(bach, critic), Dataset(drafts, critic)
    optimizer = torch.optim.AdamW(layers.critic.parameters(), weight_decay=0.1)
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / 8, 1 - step / STEPS)
        real, made = (recital.change_of_mind(critic, random) for recital in recitals)
        optimizer.zero_grad()
        (fn.softplus(-real).mean() + fn.softplus(made).mean()).backward()
        optimizer.step()


def school(layers: CantorLayers, rates: Sequence[float], seed: int) -> None:
    corpus, random = load_corpus(), np.random.default_rng(seed)
    drafter = Drafter(layers.on_numpy(), [chorale.piece for chorale in corpus.chorales])
    bach = [chorale.piece for chorale in corpus.training]
    for rate in tqdm(rates, "rounds with the critic", disable=not rates):
        requests = list(map(Request, random.integers(2**63, size=DRAFTS).tolist()))
        found = drafter.drafts(requests, CAREFUL)
        drafts = [next(realized(encoded, some)) for encoded, some in found]
        lesson(layers, bach, drafts, rate, random)
