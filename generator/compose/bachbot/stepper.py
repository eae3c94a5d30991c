"""The trained network one token at a time, in numpy: composing need not wait for torch."""

import numpy as np

from generator.compose.weights import Weights

NORM_EPSILON = 1e-5  # torch's default for batch normalization


class Stepper:
    """A state is shaped (2, layers, size, rows): the layers' outputs, and their cells."""

    def __init__(self, weights: Weights) -> None:
        arrays = weights.arrays
        self.layers, self.size = weights.config["layers"], weights.config["size"]
        self.order: str = weights.config["order"]
        # One exponential serves all four gates: a sigmoid is 1 / (1 + exp(-x)), and the third
        # gate's tanh is 2 / (1 + exp(-2x)) - 1.
        factors = np.repeat(np.array([-1, -1, -2, -1], np.float32), self.size)[:, None]
        self.matrices, self.biases = [], []
        scale = np.ones(weights.config["embedding"], np.float32)
        shift = 0 * scale
        for layer in range(self.layers):
            lstm, norm = f"lstms.{layer}.", f"norms.{layer}."
            inputs, recurrent = arrays[lstm + "weight_ih_l0"], arrays[lstm + "weight_hh_l0"]
            bias = arrays[lstm + "bias_ih_l0"] + arrays[lstm + "bias_hh_l0"] + inputs @ shift
            self.matrices.append(factors * np.hstack([inputs * scale, recurrent]))
            self.biases.append(factors * bias[:, None])
            # Batch normalization is a fixed scale and shift now, folded into the next layer.
            scale = arrays[norm + "weight"] / np.sqrt(arrays[norm + "running_var"] + NORM_EPSILON)
            shift = arrays[norm + "bias"] - scale * arrays[norm + "running_mean"]
        self.embedding = arrays["embedding.weight"].T
        self.output = (arrays["output.weight"] * scale).T
        self.output_bias = arrays["output.bias"] + arrays["output.weight"] @ shift

    def blank(self, rows: int) -> np.ndarray:
        return np.zeros((2, self.layers, self.size, rows), np.float32)

    @np.errstate(over="ignore")  # an infinite divisor is a gate that is shut
    def step(self, tokens: np.ndarray, state: np.ndarray) -> np.ndarray:
        """Read a token in each row, changing `state`; give the next token's log probabilities."""
        outputs, cells = state
        below = self.embedding[:, tokens]
        for matrix, bias, output, cell in zip(
            self.matrices, self.biases, outputs, cells, strict=True
        ):
            gates = matrix @ np.concatenate([below, output])
            gates += bias
            np.exp(gates, gates)
            gates += 1
            enter, keep, new, show = gates.reshape(4, self.size, -1)
            cell /= keep
            cell += (2 / new - 1) / enter
            below = np.divide(np.tanh(cell), show, output)
        logits = below.T @ self.output + self.output_bias
        logits -= logits.max(1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(1, keepdims=True))
