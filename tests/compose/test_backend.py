import numpy as np
import pytest
import torch

from generator.compose.backend import NUMPY, Backend
from generator.compose.torch_backend import TorchBackend

TORCH = TorchBackend(torch.nn.Linear(1, 1).eval())
INDICES = np.random.default_rng(0).integers(0, 9, (700, 2, 30))


def recurrent(draw, gates):
    return [draw(gates * 4, 6), draw(gates * 4, 4), draw(gates * 4), draw(gates * 4)]


OPERATIONS = {
    "linear": lambda ops, draw: ops.linear(draw(2, 3, 5), draw(4, 5), draw(4)),
    "embedding": lambda ops, draw: ops.embedding(draw(9, 4), INDICES[0]),
    "embedding_sum": lambda ops, draw: ops.embedding_sum(draw(9, 8), INDICES),
    "gelu": lambda ops, draw: ops.gelu(8 * draw(500)),
    "sigmoid": lambda ops, draw: ops.sigmoid(50 * draw(50)),
    "softplus": lambda ops, draw: ops.softplus(50 * draw(50)),
    "log_softmax": lambda ops, draw: ops.log_softmax(50 * draw(3, 7)),
    "layer_norm": lambda ops, draw: ops.layer_norm(draw(2, 3, 5), draw(5), draw(5)),
    "batch_norm": lambda ops, draw: ops.batch_norm(
        draw(2, 3, 5), draw(5), draw(5), draw(5), abs(draw(5))
    ),
    "lstm": lambda ops, draw: ops.lstm(draw(2, 7, 6), (draw(2, 4), draw(2, 4)), recurrent(draw, 4))[
        0
    ],
    "gru": lambda ops, draw: ops.gru(draw(2, 7, 6), draw(2, 4), recurrent(draw, 3)),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_numpy_and_torch_agree(name):
    def result(ops):
        random = np.random.default_rng(1)
        return ops.to_numpy(OPERATIONS[name](ops, lambda *s: ops.array(random.normal(size=s))))

    assert result(NUMPY).dtype == np.float32
    np.testing.assert_allclose(result(NUMPY), result(TORCH), rtol=1e-5, atol=5e-5)


def test_dropout_needs_random_numbers_and_keeps_the_mean():
    ones = np.ones(10_000, np.float32)
    assert NUMPY.dropout(ones, 0.25) is ones
    dropped = Backend(np.random.default_rng(0)).dropout(ones, 0.25)
    assert (dropped == 0).mean() == pytest.approx(0.25, abs=0.02)
    assert dropped.mean() == pytest.approx(1, abs=0.03)
