"""How surprised the network is by the open notes of finished pieces."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as fn

from generator.compose.cantor.conditioning import CANDIDATES, LOWEST, pad, stack
from generator.compose.cantor.features import UNKNOWN, of_history
from generator.compose.cantor.history import LAST
from generator.compose.cantor.network import ORDER, Cantor
from generator.compose.cantor.train.data import Example
from generator.music.grid import REST


class NegativeLogLikelihood(NamedTuple):
    """Nats by piece and frame, and the number of open frames of all voices together."""

    nats: Tensor
    tokens: int


def _yes_or_no(logits: Tensor, answers: np.ndarray, asked: np.ndarray) -> Tensor:
    truth, weight = (torch.as_tensor(array).to(logits) for array in (answers, asked))
    return fn.binary_cross_entropy_with_logits(logits, truth, weight, reduction="none")


def negative_log_likelihood(
    network: Cantor, examples: list[Example], restrikes: bool = True
) -> NegativeLogLikelihood:
    """Without `restrikes`, holding a note and striking it again count as the same thing."""
    batch = stack([example.script for example in examples])
    pitches, struck, open_, _, setting = batch
    summaries = pad([example.summaries for example in examples])
    lengths = np.array([len(example.summaries) for example in examples])

    cues, future, coming = network.foresee(batch, lengths)
    heard = of_history(summaries, setting[:, None])
    situation = network.situation(heard, cues + future.repeat_interleave(2, 1))
    remembered, _ = network.memory(situation[:, ::2])
    state = torch.cat([situation, network.drop(remembered).repeat_interleave(2, 1)], -1)

    last = summaries[:, :, LAST]
    moves = (open_ & (struck | (pitches != last))).any(-1)
    asked = np.any(open_[:, 1::2], axis=-1)
    nats = state.new_zeros(moves.shape)
    nats[:, 1::2] = _yes_or_no(network.gate(state[:, 1::2])[..., 0], moves[:, 1::2], asked)

    chosen = open_.copy()
    chosen[:, 1::2] &= moves[:, 1::2, None]
    frames = np.nonzero(chosen.any(-1))
    row, voice = chosen[frames].nonzero()
    at = (frames[0][row], frames[1][row])
    turns = np.argsort(ORDER)
    known = np.where(~open_[at] | (turns < turns[voice, None]), pitches[at], UNKNOWN)
    choice = network.choose(
        network.frame(state[frames])[row], voice, known, struck[at], summaries[at], coming[at],
        setting[at[0]], network.relation_table(),
    )  # fmt: skip
    truth = pitches[*at, voice]
    target = torch.as_tensor(np.where(truth == REST, CANDIDATES, truth - LOWEST[voice]))
    notes = fn.cross_entropy(choice.notes, target.to(state.device), reduction="none")
    if restrikes:
        stays = (truth == last[*at, voice]) & (truth != REST)
        notes = notes + _yes_or_no(choice.again, struck[*at, voice], stays)
    places = torch.as_tensor(np.ravel_multi_index(at, moves.shape), device=state.device)
    return NegativeLogLikelihood(
        nats.flatten().index_add(0, places, notes).view_as(nats), int(open_.sum())
    )


@torch.no_grad()
def mean_negative_log_likelihood(
    network: Cantor, examples: list[Example], restrikes: bool = True
) -> float:
    """Nats per open voice and sixteenth."""
    ordered = sorted(examples, key=lambda example: len(example.summaries))
    parts = [
        negative_log_likelihood(network, ordered[i : i + 24], restrikes)
        for i in range(0, len(ordered), 24)
    ]
    return sum(float(part.nats.sum()) for part in parts) / sum(part.tokens for part in parts)
