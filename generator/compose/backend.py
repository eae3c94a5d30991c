"""The array operations that the networks' forward passes are written in, here for NumPy.

A network holds a backend and a mapping of named weights. With `Backend` and arrays it composes;
with `torch_backend.TorchBackend` and parameters the same code trains. Arithmetic, indexing,
`reshape`, `sum`, `@` and `mT` need no backend. Weights have torch's shapes and gate order.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

Array = Any  # a float32 NumPy array, or a torch tensor
Parameters = Mapping[str, Array]
LstmState = tuple[Array, Array]  # the output and the cell, each (batch, width)
NORM_EPSILON = 1e-5
_GATHERED_AT_ONCE = 1 << 17  # numbers, so that embeddings are summed within the processor's cache


def recurrent_weights(parameters: Parameters, name: str, layer: int | str = 0) -> list[Array]:
    """Pick one layer of a torch LSTM or GRU. A backward layer is such as "0_reverse"."""
    kinds = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    return [parameters[f"{name}.{kind}_l{layer}"] for kind in kinds]


def _product(rows: Array, weight: Array) -> Array:
    return rows @ weight.T


class Backend:
    """Dropout is on only if the backend is given `random` numbers for it."""

    def __init__(self, random: np.random.Generator | None = None) -> None:
        self.random = random
        # The studio puts its own in this place, since NumPy for the browser has no BLAS.
        self.product: Callable[[Array, Array], Array] = _product

    def array(self, values: np.ndarray) -> Array:
        return values.astype(np.float32, copy=False)

    def to_numpy(self, values: Array) -> np.ndarray:
        return values

    def zeros(self, *shape: int) -> Array:
        return np.zeros(shape, np.float32)

    def concatenate(self, arrays: Sequence[Array], axis: int = -1) -> Array:
        return np.concatenate(arrays, axis)

    def stack(self, arrays: Sequence[Array], axis: int = 0) -> Array:
        return np.stack(arrays, axis)

    def linear(self, inputs: Array, weight: Array, bias: Array | None = None) -> Array:
        """Map (..., in) to (..., out) by a `weight` shaped (out, in)."""
        rows = inputs.reshape(-1, inputs.shape[-1])
        outputs = self.product(rows, weight)
        if bias is not None:
            outputs += bias
        return outputs.reshape(*inputs.shape[:-1], len(weight))

    def embedding(self, table: Array, indices: np.ndarray) -> Array:
        return table.take(indices, 0)

    def embedding_sum(self, table: Array, indices: np.ndarray) -> Array:
        """Sum the rows of `table` that the last axis names: (..., count) to (..., width)."""
        flat, width = indices.reshape(-1, indices.shape[-1]), table.shape[1]
        sums = np.empty((len(flat), width), np.float32)
        step = max(1, _GATHERED_AT_ONCE // (flat.shape[1] * width))
        for first in range(0, len(flat), step):
            table.take(flat[first : first + step].T, 0).sum(0, out=sums[first : first + step])
        return sums.reshape(*indices.shape[:-1], width)

    def relu(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0)

    def tanh(self, inputs: Array) -> Array:
        return np.tanh(inputs)

    def sigmoid(self, inputs: Array) -> Array:
        return 0.5 + 0.5 * np.tanh(0.5 * inputs)

    def softplus(self, inputs: Array) -> Array:
        return np.maximum(inputs, 0) + np.log1p(np.exp(-abs(inputs)))

    def gelu(self, inputs: Array) -> Array:
        """Approximate GELU within 3e-5, as NumPy has no erf. benchmarks/fit_gelu.py fits it."""
        squares = np.minimum(inputs * inputs, 36)
        slope = 0.7975078841 + squares * (0.0370056461 - 0.0003515168 * squares)
        return 0.5 * inputs * (1 + np.tanh(inputs * slope))

    def log_softmax(self, logits: Array) -> Array:
        shifted = logits - logits.max(-1, keepdims=True)
        return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))

    def layer_norm(self, inputs: Array, weight: Array, bias: Array) -> Array:
        centred = inputs - inputs.mean(-1, keepdims=True)
        variance = (centred * centred).mean(-1, keepdims=True)
        return centred / np.sqrt(variance + NORM_EPSILON) * weight + bias

    def batch_norm(
        self, inputs: Array, weight: Array, bias: Array, mean: Array, variance: Array
    ) -> Array:
        """Normalize (..., features) by the running statistics, which training also updates."""
        return (inputs - mean) * (weight / np.sqrt(variance + NORM_EPSILON)) + bias

    def kept(self, shape: tuple[int, ...], rate: float) -> np.ndarray | None:
        """Draw which inputs survive dropout, or give None if dropout is off."""
        return self.random.random(shape, np.float32) >= rate if self.random and rate else None

    def dropout(self, inputs: Array, rate: float) -> Array:
        kept = self.kept(inputs.shape, rate)
        return inputs if kept is None else inputs * kept / (1 - rate)

    def lstm(
        self, inputs: Array, state: LstmState, weights: Sequence[Array]
    ) -> tuple[Array, LstmState]:
        """Run one LSTM layer over (batch, time, features); give its outputs and last state."""
        input_weight, hidden_weight, input_bias, hidden_bias = weights
        drives = self.linear(inputs, input_weight, input_bias + hidden_bias)
        (hidden, cell), outputs = state, []
        for drive in drives.swapaxes(0, 1):
            gates = (drive + self.linear(hidden, hidden_weight)).reshape(len(drive), 4, -1)
            enter, keep, new, show = gates.swapaxes(0, 1)
            cell = self.sigmoid(keep) * cell + self.sigmoid(enter) * np.tanh(new)
            hidden = self.sigmoid(show) * np.tanh(cell)
            outputs.append(hidden)
        return np.stack(outputs, 1), (hidden, cell)

    def gru(self, inputs: Array, hidden: Array, weights: Sequence[Array]) -> Array:
        """Run one GRU layer over (batch, time, features); its last output is its state."""
        input_weight, hidden_weight, input_bias, hidden_bias = weights
        width, outputs = hidden.shape[1], []
        for drive in self.linear(inputs, input_weight, input_bias).swapaxes(0, 1):
            recurrent = self.linear(hidden, hidden_weight, hidden_bias)
            gates = self.sigmoid(drive[:, :-width] + recurrent[:, :-width])
            reset, update = gates[:, :width], gates[:, width:]
            new = np.tanh(drive[:, -width:] + reset * recurrent[:, -width:])
            hidden = new + update * (hidden - new)
            outputs.append(hidden)
        return np.stack(outputs, 1)


NUMPY = Backend()
