"""A small convolutional network on raw notes, written in NumPy so that it needs no torch.

One layer of filters slides over each voice's notes, their outputs are pooled over the piece,
and a logistic unit reads the result, as in Kim's sentence classifier (2014). The pooling is the
log of the mean exponential, which lies between the mean and the maximum. Adam trains it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit

from generator.evaluation.detectors.reduction import Reduction

VALUES = 32  # that each field of a note can take
WIDTH = 4  # notes under a filter
FILTERS = 16  # for each voice
EPOCHS, BATCH, RATE, EPSILON = 15, 32, 0.03, 1e-5
_LARGEST_OUTPUT = 30  # of a filter, so that its exponential stays finite


def note_windows(chorale: Reduction) -> list[np.ndarray]:
    """Encode each voice as an array (windows, fields) of indices into the filters' inputs.

    A window holds the move, metric place and length of `WIDTH` notes, and the degree of its third
    note. A move is a repetition, a step, a third or a larger leap, up or down.
    """
    voices = []
    for line in chorale.lines:
        moves = np.diff(line.pitches, prepend=line.pitches[:1])
        kinds = np.digitize(moves, (-4, -2, 0, 1, 3, 5))
        notes = np.c_[kinds, line.places + 5 * line.closes, line.lengths.clip(max=16)]
        padded = np.pad(notes, ((2, WIDTH - 3), (0, 0)), constant_values=VALUES - 1)
        shifted = [padded[shift : shift + len(notes)] for shift in range(WIDTH)]
        fields = np.column_stack([*shifted, line.pitches % 12 + 12 * chorale.is_minor])
        voices.append((fields + VALUES * np.arange(fields.shape[1])).astype(np.int16))
    return voices


class _WindowBatch:
    """Some pieces' windows as one-hot rows, and the matrix that averages each voice's rows."""

    def __init__(self, pieces: Sequence[list[np.ndarray]]) -> None:
        voices = [windows for piece in pieces for windows in piece]
        counts, fields = np.array(list(map(len, voices))), voices[0].shape[1]
        columns = np.concatenate(voices).astype(np.int32)
        columns += (np.arange(len(voices)) % 4).repeat(counts)[:, None] * fields * VALUES
        rows = len(columns)
        self.windows = sparse.csr_array(
            (np.ones(columns.size, np.float32), columns.ravel(), np.arange(rows + 1) * fields),
            shape=(rows, 4 * fields * VALUES),
        )
        shares = (1 / counts.clip(min=1)).astype(np.float32).repeat(counts)
        ends = np.r_[0, counts.cumsum()]
        self.mean = sparse.csr_array((shares, np.arange(rows), ends), shape=(len(voices), rows))


class ConvolutionalClassifier:
    """It has the `fit` and `decision_function` of a scikit-learn classifier."""

    def _forward(self, batch: _WindowBatch) -> tuple[np.ndarray, np.ndarray]:
        """Return the activations (windows, filters) and their pooled logs (pieces, 4 * filters)."""
        active = np.exp(np.minimum(batch.windows @ self.filters, _LARGEST_OUTPUT))
        return active, np.log(batch.mean @ active + 1e-9).reshape(-1, 4 * FILTERS)

    def _gradients(self, batch: _WindowBatch, labels: np.ndarray) -> list[np.ndarray]:
        active, pooled = self._forward(batch)
        # Centring on the batch does the work of a bias, and makes a few epochs enough.
        centred = pooled - pooled.mean(axis=0)
        errors = expit(centred @ self.readout) - labels
        errors = ((errors - errors.mean()) / len(labels)).astype(np.float32)
        to_means = (np.outer(errors, self.readout) / np.exp(pooled)).reshape(-1, FILTERS)
        return [batch.windows.T @ (active * (batch.mean.T @ to_means)), errors @ centred]

    def fit(self, pieces: np.ndarray, labels: np.ndarray) -> "ConvolutionalClassifier":
        rng = np.random.default_rng(0)
        parts = np.array_split(rng.permutation(len(pieces)), -(-len(pieces) // BATCH))
        batches = [(_WindowBatch(pieces[part].tolist()), labels[part]) for part in parts]
        inputs = batches[0][0].windows.shape[1]
        self.filters = 0.05 * rng.standard_normal((inputs, FILTERS), np.float32)
        self.readout = np.resize(np.array([1, -1], np.float32), 4 * FILTERS)
        parameters = [self.filters, self.readout]
        means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
        for step, batch in enumerate(batches * EPOCHS, 1):
            rate = RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for parameter, gradient, mean, square in zip(
                parameters, self._gradients(*batch), means, squares, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient**2 - square)
                parameter -= rate * mean / (np.sqrt(square) + EPSILON)
        self.centre = np.concatenate([self._forward(batch)[1] for batch, _ in batches]).mean(axis=0)
        return self

    def decision_function(self, pieces: np.ndarray) -> np.ndarray:
        return (self._forward(_WindowBatch(pieces.tolist()))[1] - self.centre) @ self.readout
