"""The two networks, written once over a backend for both NumPy and torch.

The tagger reads the given notes with a bidirectional GRU and gives the probability of each
harmony after each other: a neural maximum-entropy Markov model (McCallum, Freitag and Pereira,
2000). The voicer is a multilayer perceptron that chooses one note of a planned harmony.
"""

from dataclasses import dataclass

import numpy as np

from generator.compose.backend import Array, Backend, Parameters, recurrent_weights
from generator.compose.hymnal import features, harmonies
from generator.compose.hymnal.features import PITCHES, WIDEST, VoiceInput

_KEY_ANCHORS, _ALL_ANCHORS = 3, 5
_INTERVAL_ANCHORS, _ROOT_ANCHORS = 6, 3
_INTERVALS = 2 * WIDEST + 2  # the last is for an anchor that is missing


def _factors() -> np.ndarray:
    """Build the (harmonies, 12 * factors) matrix that adds up a harmony's logit.

    For each pitch class there is a factor for each quality of chord on it, one for having it in
    the bass and one for having it at all.
    """
    chords = np.eye(12 * len(harmonies.QUALITIES))[harmonies.CHORD].reshape(harmonies.COUNT, 12, -1)
    bass, members = np.eye(12)[harmonies.BASS_NOTE], harmonies.MEMBERS
    return np.dstack([chords, bass, members]).reshape(harmonies.COUNT, -1)


_FACTORS = _factors()
_BY_SHAPE = np.eye(len(harmonies.SHAPES))[harmonies.SHAPE]


@dataclass(frozen=True)
class HymnalConfig:
    """The probabilities of the `taggers` are averaged. `width` is that of one GRU direction."""

    taggers: int = 2
    width: int = 64
    layers: int = 2
    voicer_width: int = 96
    dropout: float = 0.35

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Give the name and shape of every weight."""
        width, factors = self.width, _FACTORS.shape[1]
        tagger: dict[str, tuple[int, ...]] = {
            "embedding": (features.TAGGER_ROWS, width),
            "previous.embedding": (features.PREVIOUS_ROWS, 2 * width),
        }
        for layer in range(self.layers):
            for name in (f"{layer}", f"{layer}_reverse"):
                tagger[f"gru.weight_ih_l{name}"] = (3 * width, 2 * width if layer else width)
                tagger[f"gru.weight_hh_l{name}"] = (3 * width, width)
                tagger[f"gru.bias_ih_l{name}"] = tagger[f"gru.bias_hh_l{name}"] = (3 * width,)
        tagger |= _linear("context", 2 * width, 2 * width)
        for head, anchors in (("marginal", _KEY_ANCHORS), ("transition", _ALL_ANCHORS)):
            tagger |= _linear(f"{head}.hidden", 2 * width, width)
            tagger |= _linear(f"{head}.factors", width, anchors * factors)
            tagger |= _linear(f"{head}.shapes", width, len(harmonies.SHAPES))
        width = self.voicer_width
        voicer = {
            "embedding": (features.VOICE_ROWS, width),
            **_linear("hidden", width, width),
            **_linear("pitches", width, len(PITCHES)),
            **_linear("intervals", width, _INTERVAL_ANCHORS * _INTERVALS),
            **_linear("classes", width, _ROOT_ANCHORS * 12),
        }
        parts = {f"tagger{index}": tagger for index in range(self.taggers)} | {"voicer": voicer}
        return {f"{part}.{name}": shape for part in parts for name, shape in parts[part].items()}


def _linear(name: str, inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


class _Part:
    """The weights whose names begin with `name`."""

    def __init__(
        self, backend: Backend, parameters: Parameters, config: HymnalConfig, name: str
    ) -> None:
        self.backend, self.config = backend, config
        self.weights = {
            key.removeprefix(f"{name}."): value
            for key, value in parameters.items()
            if key.startswith(f"{name}.")
        }

    def linear(self, name: str, inputs: Array) -> Array:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.backend.linear(inputs, weight, bias)

    def dropout(self, inputs: Array) -> Array:
        return self.backend.dropout(inputs, self.config.dropout)


class Tagger(_Part):
    def encode(self, rows: np.ndarray, lengths: np.ndarray) -> Array:
        """Turn padded (pieces, steps, features) rows into (all real steps, 2 * width)."""
        backend, (pieces, steps, _) = self.backend, rows.shape
        places = np.arange(steps)
        is_real = places < lengths[:, None]
        # Each piece is reversed within its own length, so that the padding stays at the end.
        mirror = np.where(is_real, lengths[:, None] - 1 - places, places)
        mirror = mirror + steps * np.arange(pieces)[:, None]

        def reverse(values: Array) -> Array:
            return backend.embedding(values.reshape(pieces * steps, -1), mirror)

        states = backend.embedding_sum(self.weights["embedding"], rows)
        start = backend.zeros(pieces, self.config.width)
        for layer in range(self.config.layers):
            states = self.dropout(states)
            forward, backward = (
                backend.gru(inputs, start, recurrent_weights(self.weights, "gru", name))
                for inputs, name in ((states, f"{layer}"), (reverse(states), f"{layer}_reverse"))
            )
            both = backend.concatenate([forward, reverse(backward)])
            states = states + both if layer else both
        real = backend.embedding(states.reshape(pieces * steps, -1), np.flatnonzero(is_real))
        return self.linear("context", self.dropout(real))

    def _log_probabilities(self, head: str, inputs: Array, anchors: np.ndarray) -> Array:
        backend, (count, frames) = self.backend, anchors.shape
        hidden = backend.relu(self.linear(f"{head}.hidden", backend.relu(inputs)))
        factors = self.linear(f"{head}.factors", hidden).reshape(count * frames * 12, -1)
        # Each anchor's factors are rotated from intervals above it to pitch classes, and summed.
        blocks = 12 * np.arange(count * frames).reshape(count, 1, frames)
        rotated = blocks + (np.arange(12)[:, None] - anchors[:, None]) % 12
        summed = backend.embedding_sum(factors, rotated).reshape(count, -1)
        logits = backend.linear(summed, backend.array(_FACTORS))
        shapes = self.linear(f"{head}.shapes", hidden)
        return backend.log_softmax(logits + backend.linear(shapes, backend.array(_BY_SHAPE)))

    def marginals(self, encoded: Array, anchors: np.ndarray) -> Array:
        """Give (steps, harmonies) log-probabilities that know the given notes alone."""
        return self._log_probabilities("marginal", encoded, anchors)

    def transitions(self, encoded: Array, anchors: np.ndarray, previous: np.ndarray) -> Array:
        """Give (steps, harmonies) log-probabilities after the `previous` harmony of each step."""
        rows, anchors = features.previous_input(previous, anchors)
        inputs = encoded + self.backend.embedding_sum(self.weights["previous.embedding"], rows)
        return self._log_probabilities("transition", inputs, anchors)


class Voicer(_Part):
    def logits(self, choice: VoiceInput) -> Array:
        """Give (choices, PITCHES) logits: the sum of one for the pitch and one for each anchor."""
        backend, count = self.backend, len(choice.rows)
        embedded = backend.relu(backend.embedding_sum(self.weights["embedding"], choice.rows))
        hidden = backend.relu(self.linear("hidden", backend.dropout(embedded, 0.1)))
        anchors = choice.anchors[:, None]
        intervals = (PITCHES[:, None] - anchors).clip(-WIDEST, WIDEST) + WIDEST
        intervals = np.where(anchors < 0, _INTERVALS - 1, intervals)
        classes = (PITCHES[:, None] - choice.roots[:, None]) % 12
        logits = self.linear("pitches", hidden)
        for name, columns, size in (("intervals", intervals, _INTERVALS), ("classes", classes, 12)):
            frames = columns.shape[2]
            blocks = size * np.arange(count * frames).reshape(count, 1, frames)
            logits = logits + self.linear(name, hidden).reshape(-1)[blocks + columns].sum(-1)
        return logits


class Networks:
    def __init__(self, backend: Backend, parameters: Parameters, config: HymnalConfig) -> None:
        names = [f"tagger{index}" for index in range(config.taggers)]
        self.taggers = [Tagger(backend, parameters, config, name) for name in names]
        self.voicer = Voicer(backend, parameters, config, "voicer")
