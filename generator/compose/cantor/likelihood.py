"""The negative log-likelihood of the open notes of finished pieces, with teacher forcing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.backend import Array, Backend
from generator.compose.cantor import history
from generator.compose.cantor.conditioning import (
    Conditioning,
    conditioning_of,
    goals_of,
    stack,
    with_goals,
    without_goals,
)
from generator.compose.cantor.features import of_history
from generator.compose.cantor.history import LAST
from generator.compose.cantor.network import Cantor
from generator.compose.cantor.timeline import timeline
from generator.compose.sampling.frames import CANDIDATES, LOWEST, ORDER, UNKNOWN, pad
from generator.music.grid import REST
from generator.music.piece import Piece

PIECES_AT_ONCE = 8


class Example(NamedTuple):
    """A finished piece, and its history before each frame: (frames, history.ROWS, voices)."""

    conditioning: Conditioning
    summaries: np.ndarray

    def with_open(self, is_open: np.ndarray | bool = True) -> "Example":
        """Ask for these notes; `is_open` is broadcast to (frames, voices)."""
        is_open = np.zeros_like(self.conditioning.struck) | is_open
        return self._replace(conditioning=self.conditioning._replace(open=is_open))


def summarized(conditionings: list[Conditioning]) -> list[Example]:
    batch = stack(conditionings)
    found = history.summaries(batch.pitches, batch.struck, batch.setting[:, 0])
    return [Example(c, rows[: len(c.plan)]) for c, rows in zip(conditionings, found, strict=True)]


def examples_of(pieces: Sequence[Piece]) -> list[Example]:
    """Encode chorales, leaving out those whose voices mostly wait for an orchestra."""
    conditionings = [
        with_goals(conditioning_of(piece, time), piece, time, goals_of(piece))
        for piece, time in zip(pieces, map(timeline, pieces), strict=True)
    ]
    return summarized([one for one in conditionings if (one.pitches == REST).mean() < 0.25])


class NegativeLogLikelihood(NamedTuple):
    """Nats shaped (pieces, frames), and the number of open frames of all voices together."""

    nats: Array
    tokens: int


def _binary_cross_entropy(
    ops: Backend, logits: Array, answers: np.ndarray, asked: np.ndarray
) -> Array:
    return ops.softplus(logits * ops.array(np.where(answers, -1, 1))) * ops.array(asked)


def negative_log_likelihood(
    network: Cantor, examples: list[Example], restrikes: bool = True
) -> NegativeLogLikelihood:
    """Score the open notes. Without `restrikes`, a held and a repeated note count as the same."""
    ops, batch = network.backend, stack([example.conditioning for example in examples])
    pitches, struck, is_open, _, setting = batch
    summaries = pad([example.summaries for example in examples])
    lengths = np.array([len(example.summaries) for example in examples])

    def each_twice(by_eighth: Array) -> Array:
        return ops.stack([by_eighth, by_eighth], 2).reshape(*pitches.shape[:2], -1)

    local, future, coming, relations = network.encode(batch, lengths)
    embedded = network.embed(of_history(summaries, setting[:, None]), local + each_twice(future))
    carried, _ = network.lstm(embedded[:, ::2], network.blank_state(len(examples)))
    state = ops.concatenate([embedded, each_twice(ops.dropout(carried, network.config.dropout))])

    last = summaries[:, :, LAST]
    moves = (is_open & (struck | (pitches != last))).any(-1)
    gate = network.gate(state[:, 1::2])
    gate_nats = _binary_cross_entropy(ops, gate, moves[:, 1::2], is_open.sum(-1)[:, 1::2] > 0)

    chosen = is_open.copy()
    chosen[:, 1::2] &= moves[:, 1::2, None]
    frames = np.nonzero(chosen.any(-1))
    row, voice = chosen[frames].nonzero()
    at = (frames[0][row], frames[1][row])
    turns = np.argsort(ORDER)
    known = np.where(~is_open[at] | (turns < turns[voice, None]), pitches[at], UNKNOWN)
    logits = network.logits(
        ops.embedding(network.project(state[frames]), row), voice, known, struck[at],
        summaries[at], coming[at], setting[at[0]], relations,
    )  # fmt: skip
    truth = pitches[*at, voice]
    target = np.where(truth == REST, CANDIDATES, truth - LOWEST[voice])
    note_nats = -ops.log_softmax(logits.notes)[np.arange(len(target)), target]
    if restrikes:
        stays = (truth == last[*at, voice]) & (truth != REST)
        note_nats += _binary_cross_entropy(ops, logits.restrike, struck[*at, voice], stays)

    numbers = np.zeros(chosen.shape, int)  # of each chosen note, from 1
    numbers[*at, voice] = 1 + np.arange(len(voice))
    nats = ops.embedding_sum(ops.concatenate([ops.zeros(1), note_nats])[:, None], numbers)[..., 0]
    nats = nats + ops.stack([0 * gate_nats, gate_nats], 2).reshape(moves.shape)
    return NegativeLogLikelihood(nats, int(is_open.sum()))


def mean_negative_log_likelihood(
    network: Cantor, examples: list[Example], restrikes: bool = True
) -> float:
    """Measure nats per open voice and sixteenth."""
    ordered = sorted(examples, key=lambda example: len(example.summaries))
    nats, tokens = 0.0, 0
    for first in range(0, len(ordered), PIECES_AT_ONCE):
        part = negative_log_likelihood(network, ordered[first : first + PIECES_AT_ONCE], restrikes)
        nats += float(network.backend.to_numpy(part.nats).sum())
        tokens += part.tokens
    return nats / tokens


def held_out_loss(network: Cantor, examples: list[Example], restrikes: bool = True) -> float:
    """Measure nats per voice and sixteenth with all voices open and no cadence told."""
    untold = (Example(without_goals(one.conditioning), one.summaries) for one in examples)
    return mean_negative_log_likelihood(network, [one.with_open() for one in untold], restrikes)
