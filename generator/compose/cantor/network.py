"""The forward pass of `cantor`, for NumPy and for torch.

A GRU encodes the conditioning backward, an LSTM carries the music so far, and a head scores one
voice's candidates at a time, given voices first. The LSTM steps once an eighth. Between two
eighths a gate decides whether any open voice moves, so the rare sixteenths cost little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from generator.compose.backend import Array, Backend, LstmState, Parameters, recurrent_weights
from generator.compose.cantor import features
from generator.compose.cantor.conditioning import Conditioning
from generator.compose.cantor.history import LAST
from generator.compose.sampling.frames import CANDIDATES, LOWEST, UNKNOWN
from generator.compose.sampling.smc import Logits

REACH = 36  # semitones within which an interval's size matters, beyond its pitch class
_ANCHORS = 64  # pitches that a candidate can be heard against, from _FIRST_ANCHOR up
_FIRST_ANCHOR = 28
_SPAN = _ANCHORS + int(np.ptp(LOWEST))  # places of an anchor relative to any voice's candidates
_CANDIDATE_DEGREES = (np.arange(12)[:, None] + np.arange(CANDIDATES)) % 12  # by the lowest's
# Stored with the weights, which mean nothing under any other numbering.
ENCODING = {
    "version": 1,
    "lowest": LOWEST.tolist(),
    "columns": [features.CONDITIONING_SIZES, features.HISTORY_SIZES, features.CHORD_SIZES],
}


@dataclass(frozen=True)
class NetworkConfig:
    """`foresight` is the encoder's width, and `blanking` the dropout of whole input columns."""

    width: int = 256
    layers: int = 2
    foresight: int = 128
    head: int = 384
    relation: int = 32
    dropout: float = 0.25
    blanking: float = 0.3


class EncoderOutput(NamedTuple):
    """What is known before any note is chosen."""

    local: Array  # (batch, frames, width): each frame's own conditioning
    future: Array  # (batch, eighths, width): all the conditioning from there on
    coming: np.ndarray  # (batch, frames, voices): the next given pitch
    relations: Array  # see `Cantor.relation_table`


@cache
def column_offsets(sizes: tuple[int, ...]) -> np.ndarray:
    """Find each column's first row in a table of embeddings. Row 0 stands for a blank."""
    return np.cumsum([1, *sizes[:-1]])


def _reverse(sequences: Array, lengths: np.ndarray) -> Array:
    """Turn each row backward within its own length, so that padding never comes first."""
    steps = np.arange(sequences.shape[1])
    return sequences[np.arange(len(lengths))[:, None], (lengths[:, None] - 1 - steps) % len(steps)]


class Cantor:
    """The parameters' names are those of the weight file."""

    def __init__(self, config: NetworkConfig, parameters: Parameters, backend: Backend) -> None:
        self.config, self.parameters, self.backend = config, parameters, backend

    def _drop(self, inputs: Array) -> Array:
        return self.backend.dropout(inputs, self.config.dropout)

    def _affine(self, name: str) -> tuple[Array, Array]:
        return self.parameters[f"{name}.weight"], self.parameters[f"{name}.bias"]

    def _linear(self, name: str, inputs: Array) -> Array:
        return self.backend.linear(inputs, *self._affine(name))

    def _bag(self, name: str, sizes: tuple[int, ...], columns: np.ndarray) -> Array:
        """Sum one embedding for each column. Training blanks some columns at random."""
        rows = columns + column_offsets(sizes)
        if (kept := self.backend.kept(rows.shape, self.config.blanking)) is not None:
            rows *= kept
        return self.backend.embedding_sum(self.parameters[f"{name}.table"], rows)

    def relation_table(self) -> Array:
        """Give one row for each relation and anchor, with all candidates' interval embeddings."""
        ops, parameters = self.backend, self.parameters
        sizes = LOWEST.max() - _FIRST_ANCHOR + np.arange(1 - _SPAN, CANDIDATES)
        line = parameters["intervals"][:, sizes.clip(-REACH, REACH) + REACH]
        line = line + parameters["interval_classes"][:, sizes % 12]
        windows = np.arange(_SPAN)[::-1, None] + np.arange(CANDIDATES)
        indices = len(sizes) * np.arange(features.RELATIONS)[:, None, None] + windows
        table = ops.embedding(line.reshape(-1, self.config.relation), indices)
        table = table.reshape(features.RELATIONS * _SPAN, -1)
        return ops.concatenate([ops.zeros(1, table.shape[1]), table], 0)

    def encode(self, batch: Conditioning, lengths: np.ndarray) -> EncoderOutput:
        """Read a batch of conditionings, whose `lengths` are in frames."""
        pitches, struck, is_open, plan, setting = batch
        given = np.where(is_open, UNKNOWN, pitches)
        coming, wait = features.next_given(pitches, struck, is_open)
        settings = setting[:, None].repeat(pitches.shape[1], 1)
        columns = features.of_conditioning(given, struck, coming, wait, plan, settings)
        local = self._bag("script", features.CONDITIONING_SIZES, columns)
        read = self.backend.gru(
            _reverse(self._drop(local[:, ::2]), lengths // 2),
            self.backend.zeros(len(lengths), self.config.foresight),
            recurrent_weights(self.parameters, "backward_reader"),
        )
        future = self._linear("future", self._drop(_reverse(read, lengths // 2)))
        return EncoderOutput(local, future, coming, self.relation_table())

    def embed(self, history_columns: np.ndarray, ahead: Array) -> Array:
        """Join a frame's history and the encoder's view ahead, into (..., width)."""
        summed = self._bag("history", features.HISTORY_SIZES, history_columns) + ahead
        return self._drop(self.backend.layer_norm(summed, *self._affine("norm")))

    def blank_state(self, rows: int) -> list[LstmState]:
        zeros = self.backend.zeros(rows, self.config.width)
        return [(zeros, zeros)] * self.config.layers

    def lstm(self, embedded: Array, before: Sequence[LstmState]) -> tuple[Array, list[LstmState]]:
        """Run all layers over (batch, eighths, width); give the outputs and each layer's state."""
        signal, after = embedded, []
        for layer, state in enumerate(before):
            weights = recurrent_weights(self.parameters, "memory", layer)
            inputs = self._drop(signal) if layer else signal
            signal, state = self.backend.lstm(inputs, state, weights)
            after.append(state)
        return signal, after

    def gate(self, state: Array) -> Array:
        """Give the logit that a voice moves between two eighths. `state` is (..., 2 * width)."""
        return self._linear("gate.2", self.backend.gelu(self._linear("gate.0", state)))[..., 0]

    def project(self, state: Array) -> Array:
        """Map (rows, 2 * width) to (rows, head), once for all voices of a frame."""
        return self._linear("frame", state)

    def logits(
        self,
        projected: Array,  # (rows, head)
        voice: np.ndarray,  # (rows,)
        known: np.ndarray,  # (rows, voices): the frame's pitches so far
        struck: np.ndarray,  # (rows, voices)
        summary: np.ndarray,  # (rows, history.ROWS, voices)
        coming: np.ndarray,  # (rows, voices)
        setting: np.ndarray,  # (rows, 3)
        relations: Array,
    ) -> Logits:
        """Score each row's `voice` by the intervals and the chord that each candidate makes."""
        ops, count = self.backend, len(voice)
        columns = features.of_chord(voice, known, struck, summary[:, LAST], setting)
        hidden = projected + self._bag("chord", features.CHORD_SIZES, columns)
        hidden = self._drop(ops.gelu(ops.layer_norm(hidden, *self._affine("voice.0"))))
        hidden = self._drop(ops.gelu(self._linear("voice.3", hidden)))
        outputs = self._linear("voice.6", hidden)
        queries = outputs[:, 2:].reshape(count, 3, -1)
        shift, linear, bent = queries[:, :1], queries[:, 1:2], queries[:, 2:]

        lowest = LOWEST[voice]
        pitches, kinds = features.anchors(voice, known, summary, coming, setting)
        rows = kinds * _SPAN + pitches + (1 - _FIRST_ANCHOR + LOWEST.max() - lowest[:, None])
        keys = ops.embedding_sum(relations, rows * (pitches >= 0)).reshape(count, CANDIDATES, -1)
        columns = features.of_classes(known, summary, setting)
        by_degree = self._bag("classes", features.CLASS_SIZES, columns).reshape(12 * count, -1)
        degrees = _CANDIDATE_DEGREES[(lowest - setting[:, 0]) % 12] + 12 * np.arange(count)[:, None]
        keys = keys + ops.embedding(by_degree, degrees)

        scores = linear @ keys.mT + bent @ ops.relu(keys + shift).mT
        return Logits(ops.concatenate([scores[:, 0], outputs[:, :1]], 1), outputs[:, 1])
