"""The network: it reads a script backward, keeps the music so far in mind, and scores notes.

It steps once an eighth. Between two eighths a gate says whether any open voice moves, so the
rare sixteenths cost little. Within a frame the voices are chosen in turn, given ones first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as fn

from generator.neural.cantor import features
from generator.neural.cantor.history import LAST
from generator.neural.cantor.script import CANDIDATES, LOWEST, PLAN_SIZES

ORDER = (0, 3, 1, 2)  # soprano, bass, alto, tenor
_REACH = 36  # semitones within which an interval's size matters, beyond its pitch class
_ANCHORS = 64  # pitches that a candidate can be heard against, from _FIRST_ANCHOR up
_FIRST_ANCHOR = 28
# Stored with the weights, which mean nothing under any other numbering.
ENCODING = {
    "version": 1,
    "lowest": LOWEST.tolist(),
    "columns": [features.SCRIPT_SIZES, features.HISTORY_SIZES, features.CHORD_SIZES],
}


@dataclass(frozen=True)
class Shape:
    width: int = 256
    layers: int = 2
    foresight: int = 128
    head: int = 384
    relation: int = 32
    dropout: float = 0.22
    blanking: float = 0.2


class Foresight(NamedTuple):
    """What is known before any note is chosen, by piece and frame (`future`: by eighth)."""

    cues: Tensor
    future: Tensor
    coming: Tensor


class Choice(NamedTuple):
    """Log-probabilities of a voice's candidates and a rest, and the logit of striking again."""

    notes: Tensor
    again: Tensor


class Bag(nn.Module):
    """The sum of one embedding for each column. Training blanks some columns at random."""

    offsets: Tensor

    def __init__(self, sizes: Sequence[int], width: int, blanking: float) -> None:
        super().__init__()
        self.blanking = blanking
        offsets = torch.tensor(list(accumulate(sizes, initial=1))[:-1])
        self.register_buffer("offsets", offsets, persistent=False)
        # Rare values, such as most chords, must begin as no evidence at all.
        self.table = nn.Parameter(torch.zeros(1 + sum(sizes), width))
        for first, size in zip(offsets.tolist(), sizes, strict=True):
            if size < 100:
                nn.init.normal_(self.table[first : first + size], std=0.3 * len(sizes) ** -0.5)

    def forward(self, columns: Tensor) -> Tensor:
        rows = columns + self.offsets
        if self.training and self.blanking:
            rows = rows * (torch.rand(rows.shape, device=rows.device) >= self.blanking)
        summed = fn.embedding_bag(rows.flatten(0, -2), self.table, mode="sum")
        return summed.unflatten(0, columns.shape[:-1])


def _reverse(sequences: Tensor, lengths: Tensor) -> Tensor:
    """Each row backward within its own length, so that padding never comes first."""
    steps = torch.arange(sequences.shape[1], device=sequences.device)
    order = (lengths[:, None] - 1 - steps) % len(steps)
    return sequences.gather(1, order[..., None].expand_as(sequences))


class Critic(nn.Module):
    """Scores a frame by the log of how much oftener Bach arrives there than the search does.

    It hears the columns of the frame's history and plan. Untrained, it scores everything 0.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.hearing = Bag((*features.HISTORY_SIZES, *PLAN_SIZES), width, blanking=0)
        self.verdict = nn.Parameter(torch.zeros(width))

    def forward(self, columns: Tensor) -> Tensor:
        return fn.gelu(self.hearing(columns)) @ self.verdict


class Cantor(nn.Module):
    lowest: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, head, relation = shape.width, shape.head, shape.relation
        self.shape = shape
        self.register_buffer("lowest", torch.tensor(LOWEST), persistent=False)
        self.drop = nn.Dropout(shape.dropout)
        self.script = Bag(features.SCRIPT_SIZES, width, shape.blanking)
        self.history = Bag(features.HISTORY_SIZES, width, shape.blanking)
        self.chord = Bag(features.CHORD_SIZES, head, shape.blanking)
        self.classes = Bag(features.CLASS_SIZES, relation, shape.blanking)
        self.backward_reader = nn.GRU(width, shape.foresight, batch_first=True)
        self.future = nn.Linear(shape.foresight, width)
        self.norm = nn.LayerNorm(width)
        self.memory = nn.LSTM(width, width, shape.layers, batch_first=True, dropout=shape.dropout)
        self.frame = nn.Linear(2 * width, head)
        self.gate = nn.Sequential(nn.Linear(2 * width, 64), nn.GELU(), nn.Linear(64, 1))
        self.voice = nn.Sequential(
            nn.LayerNorm(head), nn.GELU(), self.drop, nn.Linear(head, head), nn.GELU(), self.drop,
            nn.Linear(head, 3 * relation + 2),
        )  # fmt: skip
        self.intervals = nn.Parameter(
            0.1 * torch.randn(features.RELATIONS, 2 * _REACH + 1, relation)
        )
        self.interval_classes = nn.Parameter(0.1 * torch.randn(features.RELATIONS, 12, relation))
        self.critic = Critic()

    def relation_table(self) -> Tensor:
        """For each relation and anchor, one row with the interval embeddings of all candidates."""
        device = self.lowest.device
        span = _ANCHORS + int(LOWEST.max() - LOWEST.min())
        above = int(LOWEST.max()) - _FIRST_ANCHOR - torch.arange(span, device=device)
        sizes = above[:, None] + torch.arange(CANDIDATES, device=device)
        table = self.intervals[:, sizes.clamp(-_REACH, _REACH) + _REACH]
        table = (table + self.interval_classes[:, sizes % 12]).flatten(2).flatten(0, 1)
        return fn.pad(table, (0, 0, 1, 0))

    def foresee(
        self, pitches: Tensor, struck: Tensor, open_: Tensor, plan: Tensor, setting: Tensor,
        lengths: Tensor,
    ) -> Foresight:  # fmt: skip
        """Read a batch of scripts, whose `lengths` are in frames."""
        given = torch.where(open_, features.UNKNOWN, pitches)
        coming, wait = features.next_given(pitches, struck, open_)
        settings = setting[:, None].expand(-1, pitches.shape[1], -1)
        cues = self.script(features.of_script(given, struck, coming, wait, plan, settings))
        read, _ = self.backward_reader(_reverse(self.drop(cues[:, ::2]), lengths // 2))
        return Foresight(cues, self.future(self.drop(_reverse(read, lengths // 2))), coming)

    def situation(self, heard: Tensor, cues: Tensor, future: Tensor) -> Tensor:
        """One frame's past and future in a vector: the input of `memory`, `frame` and `gate`."""
        return self.drop(self.norm(self.history(heard) + cues + future))

    def choose(
        self, frame: Tensor, voice: Tensor, known: Tensor, struck: Tensor, summary: Tensor,
        coming: Tensor, setting: Tensor, table: Tensor,
    ) -> Choice:  # fmt: skip
        """Score each row's `voice`, given the `known` notes of its frame."""
        chord = self.chord(features.of_chord(voice, known, struck, summary[:, LAST], setting))
        wishes = self.voice(frame + chord)
        shift, linear, bent = wishes[:, 2:].unflatten(1, (3, -1)).unbind(1)

        lowest = self.lowest[voice, None]
        pitches, kinds = features.anchors(voice, known, summary, coming, setting)
        span = (len(table) - 1) // features.RELATIONS
        rows = 1 + kinds * span + pitches - _FIRST_ANCHOR + int(LOWEST.max()) - lowest
        heard = fn.embedding_bag(rows * (pitches >= 0), table, mode="sum")
        heard = heard.unflatten(1, (CANDIDATES, -1))
        by_degree = self.classes(features.of_classes(known, summary, setting))
        degrees = (lowest - setting[:, :1] + torch.arange(CANDIDATES, device=voice.device)) % 12
        degrees = degrees + 12 * torch.arange(len(voice), device=voice.device)[:, None]
        heard = heard + fn.embedding(degrees, by_degree.flatten(0, 1))

        scores = heard @ linear[..., None] + (heard + shift[:, None]).relu() @ bent[..., None]
        logits = torch.cat([scores[..., 0], wishes[:, :1]], 1)
        return Choice(logits.log_softmax(1), wishes[:, 1])
