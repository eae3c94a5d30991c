"""The best guess at what Bach wrote, by a vote at each frame: for error rates, not for singing."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from generator.compose.cantor.brief import brief_of, realize
from generator.compose.cantor.search import Drafts, Manner, search
from generator.music.grid import REST
from generator.music.piece import Piece
from generator.music.task import Task
from generator.neural.cantor.network import Cantor

# Samples in several keys, and with dropout on, err in different ways, which a vote cancels.
SHIFTS = (-2, -1, 0, 1, 2)
VOTERS = Manner(particles=12, temperature=0.7, taste=0, rules=False)


def _samples(network: Cantor, tasks: Sequence[Task], shift: int) -> list[Drafts]:
    briefs = [brief_of(replace(task, given=task.given.transposed(shift))) for task in tasks]
    randoms = [np.random.default_rng(SHIFTS.index(shift)) for _ in briefs]
    return [
        drafts._replace(pitches=np.where(drafts.pitches == REST, REST, drafts.pitches - shift))
        for drafts in search(network, briefs, randoms, VOTERS)
    ]


def guess(network: Cantor, tasks: Sequence[Task]) -> list[Piece]:
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        wavering = deepcopy(network).train()
        ballots = [_samples(wavering, tasks, shift) for shift in SHIFTS]
    guesses = []
    for task, *found in zip(tasks, *ballots, strict=True):
        pitches, struck, _ = map(np.concatenate, zip(*found, strict=True))
        winners = torch.from_numpy(pitches).mode(0).values.numpy()
        agreeing = pitches == winners
        again = 2 * (struck & agreeing).sum(0) > agreeing.sum(0)
        guesses.append(realize(brief_of(task), winners, again))
    return guesses
