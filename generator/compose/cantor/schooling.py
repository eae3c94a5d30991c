"""Teaching the critic, by playing it short passages of Bach and of the search's own drafts."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as fn

from generator.neural.cantor import features
from generator.neural.cantor.examples import Example
from generator.neural.cantor.network import Critic

PASSAGE = 32  # frames
PASSAGES_A_STEP = 64


def _columns(example: Example) -> Tensor:
    summaries, script = torch.from_numpy(example.summaries).long(), example.script
    heard = features.of_history(summaries, torch.from_numpy(script.setting)[None])
    return torch.cat([heard, torch.from_numpy(script.plan)], 1).short()


class Recital:
    """Pieces end to end, each frame with what the critic made of it as the round began."""

    def __init__(self, examples: Sequence[Example], critic: Critic) -> None:
        self.columns = torch.cat(list(map(_columns, examples)))
        with torch.no_grad():
            self.before = torch.cat([critic(part.long()) for part in self.columns.split(8192)])

    def change_of_mind(self, critic: Critic, random: np.random.Generator) -> Tensor:
        starts = random.integers(len(self.columns) - PASSAGE, size=(PASSAGES_A_STEP, 1))
        frames = torch.from_numpy(starts + np.arange(PASSAGE))
        return (critic(self.columns[frames].long()) - self.before[frames]).sum(1)


def confusion(
    critic: Critic, bach: Recital, drafts: Recital, random: np.random.Generator
) -> Tensor:
    """The logistic loss of telling the two apart.

    The drafts already followed the critic's old scores, so only the change in them is evidence.
    """
    real, made = (recital.change_of_mind(critic, random) for recital in (bach, drafts))
    return (fn.softplus(-real).mean() + fn.softplus(made).mean()) / 2
