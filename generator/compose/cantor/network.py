"""The network: it reads a script backward, keeps the music so far in mind, and scores notes.

It steps once an eighth. Between two eighths a gate says whether any open voice moves, so the
rare sixteenths cost little. Within a frame the voices are chosen in turn, given ones first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as fn

from generator.compose.cantor import features
from generator.compose.cantor.conditioning import CANDIDATES, LOWEST, PLAN_SIZES, Conditioning
from generator.compose.cantor.history import LAST

ORDER = (0, 3, 1, 2)  # soprano, bass, alto, tenor
_REACH = 36  # semitones within which an interval's size matters, beyond its pitch class
_ANCHORS = 64  # pitches that a candidate can be heard against, from _FIRST_ANCHOR up
_FIRST_ANCHOR = 28
_SPAN = _ANCHORS + int(np.ptp(LOWEST))  # places of an anchor relative to any voice's candidates
_CANDIDATE_DEGREES = (np.arange(12)[:, None] + np.arange(CANDIDATES)) % 12  # by the lowest's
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


class EncoderOutput(NamedTuple):
    """What is known before any note is chosen, by piece and frame (`future`: by eighth)."""

    cues: Tensor
    future: Tensor
    coming: np.ndarray


class Logits(NamedTuple):
    """The logits of a voice's candidates and a rest, and that of striking again."""

    notes: Tensor
    again: Tensor


class Bag(nn.Module):
    """The sum of one embedding for each column. Training blanks some columns at random."""

    def __init__(self, sizes: Sequence[int], width: int, blanking: float) -> None:
        super().__init__()
        self.blanking = blanking
        self.offsets = np.cumsum([1, *sizes[:-1]])
        # Rare values, such as most chords, must begin as no evidence at all.
        self.table = nn.Parameter(torch.zeros(1 + sum(sizes), width))
        for first, size in zip(self.offsets.tolist(), sizes, strict=True):
            if size < 100:
                nn.init.normal_(self.table[first : first + size], std=0.3 * len(sizes) ** -0.5)

    def forward(self, columns: np.ndarray) -> Tensor:
        rows = columns + self.offsets
        if self.training and self.blanking:
            rows *= torch.rand(rows.shape).numpy() >= self.blanking
        return _sum_rows(self.table, rows)


def _sum_rows(table: Tensor, rows: np.ndarray) -> Tensor:
    """The sum of the table's rows that the last axis names."""
    flat = torch.as_tensor(rows.ravel(), device=table.device)
    starts = torch.arange(0, rows.size, rows.shape[-1], device=table.device)
    return torch.embedding_bag(table, flat, starts)[0].view(*rows.shape[:-1], table.shape[1])


def _reverse(sequences: Tensor, lengths: np.ndarray) -> Tensor:
    """Each row backward within its own length, so that padding never comes first."""
    steps = np.arange(sequences.shape[1])
    return sequences[np.arange(len(lengths))[:, None], (lengths[:, None] - 1 - steps) % len(steps)]


class Discriminator(nn.Module):
    """Scores a frame by the log of how much oftener Bach arrives there than the search does.

    It hears the columns of the frame's history and plan. Untrained, it scores everything 0.
    """

    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.hearing = Bag((*features.HISTORY_SIZES, *PLAN_SIZES), width, blanking=0)
        self.verdict = nn.Parameter(torch.zeros(width))

    def forward(self, columns: np.ndarray) -> Tensor:
        return fn.gelu(self.hearing(columns)) @ self.verdict


class Cantor(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, head, relation = shape.width, shape.head, shape.relation
        self.shape = shape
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
        self.critic = Discriminator()

    def relation_table(self) -> Tensor:
        """For each relation and anchor, one row with the interval embeddings of all candidates."""
        sizes = LOWEST.max() - _FIRST_ANCHOR + np.arange(1 - _SPAN, CANDIDATES)
        line = self.intervals[:, sizes.clip(-_REACH, _REACH) + _REACH]
        line = line + self.interval_classes[:, sizes % 12]
        table = line.unfold(1, CANDIDATES, 1).mT.flip(1).flatten(2).flatten(0, 1)
        return fn.pad(table, (0, 0, 1, 0))

    def foresee(self, scripts: Conditioning, lengths: np.ndarray) -> EncoderOutput:
        """Read a batch of scripts, whose `lengths` are in frames."""
        pitches, struck, open_, plan, setting = scripts
        given = np.where(open_, features.UNKNOWN, pitches)
        coming, wait = features.next_given(pitches, struck, open_)
        settings = setting[:, None].repeat(pitches.shape[1], 1)
        cues = self.script(features.of_script(given, struck, coming, wait, plan, settings))
        read, _ = self.backward_reader(_reverse(self.drop(cues[:, ::2]), lengths // 2))
        return EncoderOutput(cues, self.future(self.drop(_reverse(read, lengths // 2))), coming)

    def situation(self, heard: np.ndarray, foreseen: Tensor) -> Tensor:
        """One frame's past and future in a vector: the input of `memory`, `frame` and `gate`."""
        return self.drop(self.norm(self.history(heard) + foreseen))

    def remember(self, situation: Tensor, before: Tensor) -> Tensor:
        """One step of `memory`, whose state is shaped (rows, layers, output and cell, width).

        The whole module takes as long to lay out its weights as a hundred rows take to pass.
        """
        after: list[Tensor] = []
        for layer, weights in enumerate(self.memory.all_weights):
            heard = self.drop(after[-2]) if after else situation
            after += torch.lstm_cell(heard, before[:, layer].unbind(1), *weights)
        return torch.stack(after, 1).view_as(before)

    def choose(
        self, frame: Tensor, voice: np.ndarray, known: np.ndarray, struck: np.ndarray,
        summary: np.ndarray, coming: np.ndarray, setting: np.ndarray, table: Tensor,
    ) -> Logits:  # fmt: skip
        """Score each row's `voice`, given the `known` notes of its frame."""
        chord = self.chord(features.of_chord(voice, known, struck, summary[:, LAST], setting))
        wishes = self.voice(frame + chord)
        shift, linear, bent = wishes[:, None, 2:].chunk(3, 2)

        lowest = LOWEST[voice]
        pitches, kinds = features.anchors(voice, known, summary, coming, setting)
        rows = kinds * _SPAN + pitches + (1 - _FIRST_ANCHOR + LOWEST.max() - lowest[:, None])
        heard = _sum_rows(table, rows * (pitches >= 0)).view(len(voice), CANDIDATES, -1)
        by_degree = self.classes(features.of_classes(known, summary, setting)).flatten(0, 1)
        degrees = _CANDIDATE_DEGREES[(lowest - setting[:, 0]) % 12]
        degrees += 12 * np.arange(len(voice))[:, None]
        heard = heard + fn.embedding(torch.as_tensor(degrees, device=frame.device), by_degree)

        scores = linear @ heard.mT + bent @ (heard + shift).relu_().mT
        return Logits(torch.cat([scores[:, 0], wishes[:, :1]], 1), wishes[:, 1])
