"""The trained network one token at a time, in numpy: composing need not wait for torch."""

import numpy as np

from generator.neural.weights import Weights

NORM_EPSILON = 1e-5  # torch's default for batch normalization


class Stepper:
    """A state is shaped (layers, 2, rows, size): each layer's output and its cell."""

    def __init__(self, weights: Weights) -> None:
        arrays = weights.arrays
        self.layers, self.size = weights.config["layers"], weights.config["size"]
        self.order: str = weights.config["order"]
        # A sigmoid is a tanh of half its argument, so one tanh serves all four gates.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self.size)
        self.inputs, self.recurrent, self.biases = [], [], []
        scale = np.ones(weights.config["embedding"], np.float32)
        shift = 0 * scale
        for layer in range(self.layers):
            lstm, norm = f"lstms.{layer}.", f"norms.{layer}."
            inputs = arrays[lstm + "weight_ih_l0"].T
            bias = arrays[lstm + "bias_ih_l0"] + arrays[lstm + "bias_hh_l0"]
            self.inputs.append(scale[:, None] * inputs * halves)
            self.recurrent.append(arrays[lstm + "weight_hh_l0"].T * halves)
            self.biases.append((bias + shift @ inputs) * halves)
            # Batch normalization is a fixed scale and shift now, folded into the next layer.
            scale = arrays[norm + "weight"] / np.sqrt(arrays[norm + "running_var"] + NORM_EPSILON)
            shift = arrays[norm + "bias"] - scale * arrays[norm + "running_mean"]
        self.by_token = arrays["embedding.weight"] @ self.inputs[0]
        self.output = scale[:, None] * arrays["output.weight"].T
        self.output_bias = arrays["output.bias"] + shift @ arrays["output.weight"].T

    def blank(self, rows: int) -> np.ndarray:
        return np.zeros((self.layers, 2, rows, self.size), np.float32)

    def step(self, tokens: np.ndarray, state: np.ndarray) -> np.ndarray:
        """Read a token in each row, changing `state`; give the next token's log probabilities."""
        for layer, (hidden, cell) in enumerate(state):
            gates = state[layer - 1, 0] @ self.inputs[layer] if layer else self.by_token[tokens]
            gates += hidden @ self.recurrent[layer]
            gates += self.biases[layer]
            enter, keep, new, show = np.tanh(gates, gates).reshape(-1, 4, self.size).swapaxes(0, 1)
            cell *= keep + 1
            cell += (enter + 1) * new
            cell *= 0.5
            hidden[:] = 0.5 * (show + 1) * np.tanh(cell)
        logits = state[-1, 0] @ self.output + self.output_bias
        logits -= logits.max(1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(1, keepdims=True))
