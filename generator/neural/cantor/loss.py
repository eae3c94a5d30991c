"""How surprised the network is by the open notes of finished pieces."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as fn

from generator.music.grid import REST
from generator.neural.cantor.examples import Example
from generator.neural.cantor.features import UNKNOWN, of_history
from generator.neural.cantor.history import LAST
from generator.neural.cantor.network import ORDER, Cantor
from generator.neural.cantor.script import CANDIDATES, pad, stack


class Surprise(NamedTuple):
    """Total nats, and the number of open frames of all voices that they were spent on."""

    nats: Tensor
    tokens: int


def surprise(network: Cantor, examples: list[Example], restrikes: bool = True) -> Surprise:
    """Without `restrikes`, holding a note and striking it again count as the same thing."""
    device = network.lowest.device
    batch = stack([example.script for example in examples])
    pitches, struck, open_, plan, setting = (torch.from_numpy(a).to(device) for a in batch)
    summaries = torch.from_numpy(pad([e.summaries for e in examples])).to(device).long()
    lengths = torch.tensor([len(example.summaries) for example in examples], device=device)

    cues, future, coming = network.foresee(pitches, struck, open_, plan, setting, lengths)
    heard = of_history(summaries, setting[:, None])
    situation = network.situation(heard, cues, future.repeat_interleave(2, 1))
    remembered, _ = network.memory(situation[:, ::2])
    state = torch.cat([situation, network.drop(remembered).repeat_interleave(2, 1)], -1)

    last = summaries[:, :, LAST]
    moves = (open_ & (struck | (pitches != last))).any(-1)
    gate = network.gate(state[:, 1::2])[..., 0]
    gate_nats = fn.binary_cross_entropy_with_logits(gate, moves[:, 1::2].float(), reduction="none")
    nats = (gate_nats * open_[:, 1::2].any(-1)).sum()

    chosen = open_.clone()
    chosen[:, 1::2] &= moves[:, 1::2, None]
    frames = chosen.any(-1).nonzero(as_tuple=True)
    row, voice = chosen[frames].nonzero(as_tuple=True)
    at = (frames[0][row], frames[1][row])
    turns = torch.tensor(ORDER, device=device).argsort()
    known = torch.where(~open_[at] | (turns < turns[voice, None]), pitches[at], UNKNOWN)
    choice = network.choose(
        network.frame(state[frames])[row], voice, known, struck[at], summaries[at], coming[at],
        setting[at[0]], network.relation_table(),
    )  # fmt: skip
    truth = pitches[*at, voice]
    target = torch.where(truth == REST, CANDIDATES, truth - network.lowest[voice])
    nats = nats + fn.nll_loss(choice.notes, target, reduction="sum")
    if restrikes:
        again = struck[*at, voice].float()
        again_nats = fn.binary_cross_entropy_with_logits(choice.again, again, reduction="none")
        nats = nats + (again_nats * ((truth == last[*at, voice]) & (truth != REST))).sum()
    return Surprise(nats, int(batch.open.sum()))


@torch.no_grad()
def mean_surprise(network: Cantor, examples: list[Example], restrikes: bool = True) -> float:
    """Nats per open voice and sixteenth."""
    ordered = sorted(examples, key=lambda example: len(example.summaries))
    parts = [surprise(network, ordered[i : i + 24], restrikes) for i in range(0, len(ordered), 24)]
    return sum(float(part.nats) for part in parts) / sum(part.tokens for part in parts)
