"""Conditional restricted Boltzmann machines (Taylor, Hinton and Roweis, 2006), alone or stacked.

A layer is an RBM whose biases b and c are linear in the last `order` frames and a context:

    E(v, h) = units.energy(v, b) - c·h - h·Wv

In a stack, each further layer models the hidden units of the one below in the same way. The biases
and the free energy run on either backend, since training differentiates them. Sampling needs no
gradient, and always runs on NumPy. Frames are arrays of shape (rows, units).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from generator.compose.backend import NUMPY, Array, Backend

Uniform = Callable[[tuple[int, ...]], np.ndarray]  # draws an array of a shape, from [0, 1)


def seeded_uniform(seed: int) -> Uniform:
    """Draw 24-bit fractions from the Mersenne Twister, as `torch.rand` does in training."""
    twister = np.random.RandomState(seed % 2**32)

    def uniform(shape: tuple[int, ...]) -> np.ndarray:
        return (twister.randint(2**32, size=shape, dtype=np.uint32) % 2**24) / np.float32(2**24)

    return uniform


class Units(Protocol):
    """A kind of visible unit. `inputs` are the units' total inputs, bias included."""

    def energy(self, visible: Array, bias: Array) -> Array:
        """Compute the part of each row's energy that does not involve the hidden units."""

    def sample(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        """Draw the units' state within a Gibbs chain."""

    def final_state(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        """Give the state at the chain's end: the mean, wherever a mean is a usable state."""


class BinaryUnits:
    def energy(self, visible: Array, bias: Array) -> Array:
        return -(visible * bias).sum(-1)

    def sample(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        return (uniform(inputs.shape) < NUMPY.sigmoid(inputs)).astype(np.float32)

    def final_state(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        return NUMPY.sigmoid(inputs)


class GaussianUnits:
    """Real values of unit variance. Taylor and Hinton leave the noise out, and take the mean."""

    def energy(self, visible: Array, bias: Array) -> Array:
        return ((visible - bias) ** 2).sum(-1) / 2

    def sample(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        return inputs

    def final_state(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        return inputs


class PatternUnits(BinaryUnits):
    """Binary units that may only take one of a list of patterns, such as those of real notes.

    `patterns` (rows, choices, groups) holds the units that each choice turns on. `penalties`
    (rows, choices) are added to the energies, so infinity forbids a choice. `chosen` is each row's
    last choice.
    """

    def __init__(self, patterns: np.ndarray, penalties: np.ndarray | float = 0.0) -> None:
        self.patterns, self.penalties = patterns, penalties
        self.rows = np.arange(len(patterns))
        self.chosen = np.zeros_like(self.rows)

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        places = self.patterns + (self.rows * inputs.shape[1])[:, None, None]
        return np.einsum("rcg->rc", inputs.take(places)) - self.penalties

    def sample(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        logits = self.logits(inputs)
        cumulative = np.exp(logits - logits.max(1, keepdims=True)).cumsum(1)
        self.chosen = (cumulative < (1 - uniform((len(inputs), 1))) * cumulative[:, -1:]).sum(1)
        visible = np.zeros(inputs.shape, np.float32)
        visible[self.rows[:, None], self.patterns[self.rows, self.chosen]] = 1
        return visible

    def final_state(self, inputs: np.ndarray, uniform: Uniform) -> np.ndarray:
        return self.sample(inputs, uniform)


BINARY = BinaryUnits()


class Biases(NamedTuple):
    visible: Array
    hidden: Array


@dataclass(frozen=True)
class RbmLayer:
    """One conditional RBM.

    `weight` is (visible, hidden). `conditioning` (order * visible + context, visible + hidden) and
    `bias` (visible + hidden) give both rows of units their biases.
    """

    weight: Array
    conditioning: Array
    bias: Array
    backend: Backend = NUMPY

    def biases(self, past: Array, context: Array) -> Biases:
        """Compute the dynamic biases. `past` is (rows, order, visible), the oldest frame first."""
        conditions = self.backend.concatenate([past.reshape(len(past), -1), context])
        both = conditions @ self.conditioning + self.bias
        return Biases(both[:, : len(self.weight)], both[:, len(self.weight) :])

    def hidden_inputs(self, visible: Array, biases: Biases) -> Array:
        return visible @ self.weight + biases.hidden

    def visible_inputs(self, hidden: Array, biases: Biases) -> Array:
        return hidden @ self.weight.T + biases.visible

    def hidden_means(self, visible: Array, biases: Biases) -> Array:
        return self.backend.sigmoid(self.hidden_inputs(visible, biases))

    def free_energy(self, visible: Array, biases: Biases, units: Units) -> Array:
        """Compute minus each row's log probability, but for a constant that depends on its past."""
        hidden = self.backend.softplus(self.hidden_inputs(visible, biases))
        return units.energy(visible, biases.visible) - hidden.sum(-1)

    def log_probabilities(self, biases: Biases, units: PatternUnits) -> np.ndarray:
        """Compute each pattern's exactly, (rows, choices): there are few enough to sum over."""
        inputs = NUMPY.embedding_sum(self.weight, units.patterns) + biases.hidden[:, None]
        return NUMPY.log_softmax(units.logits(biases.visible) + NUMPY.softplus(inputs).sum(-1))

    def gibbs(
        self, visible: np.ndarray, biases: Biases, units: Units, steps: int, uniform: Uniform
    ) -> np.ndarray:
        """Draw the hidden and the visible units in turn, and return the last visible ones."""
        for _ in range(steps):
            hidden = BINARY.sample(self.hidden_inputs(visible, biases), uniform)
            visible = units.sample(self.visible_inputs(hidden, biases), uniform)
        return visible

    def contrastive_divergence(
        self, visible: np.ndarray, biases: Biases, units: Units, steps: int, uniform: Uniform
    ) -> Array:
        """Compute a loss whose gradient is that of CD-k (Hinton, 2002), with k = `steps`."""
        array, detached = self.backend.array, self.backend.to_numpy
        frozen = RbmLayer(detached(self.weight), detached(self.conditioning), detached(self.bias))
        sampled = frozen.gibbs(visible, Biases(*map(detached, biases)), units, steps, uniform)
        data, model = (self.free_energy(array(v), biases, units) for v in (visible, sampled))
        return (data - model).mean()


class GibbsChains:
    """Many sequences growing side by side, a frame at a time. Before the start, all units are 0.

    `pasts` holds each layer's last frames, shaped (rows, order, visible).
    """

    def __init__(self, layers: Sequence[RbmLayer], order: int, rows: int, seed: int) -> None:
        self.layers, self.uniform = layers, seeded_uniform(seed)
        self.pasts = [NUMPY.zeros(rows, order, len(layer.weight)) for layer in layers]

    def biases(self, context: np.ndarray) -> list[Biases]:
        """Compute each layer's biases for the next frame."""
        return [layer.biases(p, context) for layer, p in zip(self.layers, self.pasts, strict=True)]

    def observe(self, frame: np.ndarray, biases: Sequence[Biases]) -> None:
        """Go on with a given frame, as from a primer."""
        frames = [frame]
        for layer, bias in zip(self.layers[:-1], biases, strict=False):
            frames.append(layer.hidden_means(frames[-1], bias))
        self.append(frames)

    def sample(self, biases: Sequence[Biases], units: Units, steps: int) -> list[np.ndarray]:
        """Draw a next frame for each layer's visible units, the lowest first.

        The top layer runs a Gibbs chain from its last frame, and the others follow in one pass.
        Hidden units are always drawn: with their means, a melody comes to rest on one note.
        """
        kinds, top = [units, *[BINARY] * (len(self.layers) - 1)], self.layers[-1]
        frame = top.gibbs(self.pasts[-1][:, -1], biases[-1], kinds[-1], steps - 1, self.uniform)
        inputs, frames = top.hidden_inputs(frame, biases[-1]), []
        for layer, bias, kind in zip(self.layers[::-1], biases[::-1], kinds[::-1], strict=True):
            inputs = layer.visible_inputs(BINARY.sample(inputs, self.uniform), bias)
            frames.append(kind.final_state(inputs, self.uniform))
        return frames[::-1]

    def append(self, frames: Sequence[np.ndarray]) -> None:
        self.pasts = [
            np.concatenate([past[:, 1:], frame[:, None]], axis=1)
            for past, frame in zip(self.pasts, frames, strict=True)
        ]

    def select_rows(self, rows: np.ndarray) -> None:
        self.pasts = [past[rows] for past in self.pasts]
