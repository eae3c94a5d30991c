"""The operations of `backend.Backend` for torch, so that a forward pass can be trained."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as fn

from generator.compose.backend import NORM_EPSILON, Backend, LstmState


def parameters_of(module: nn.Module) -> dict[str, Tensor]:
    """Give a module's live parameters and buffers under the names that its weight file uses."""
    return dict(module.named_parameters()) | dict(module.named_buffers())


class TorchBackend(Backend):
    """Follows the module that holds the parameters: its device, and dropout while it trains."""

    def __init__(self, module: nn.Module) -> None:
        self.module = module

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    def array(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)

    def to_numpy(self, values: Tensor) -> np.ndarray:
        return values.detach().float().cpu().numpy()

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, device=self.device)

    def concatenate(self, arrays: Sequence[Tensor], axis: int = -1) -> Tensor:
        return torch.cat(list(arrays), axis)

    def stack(self, arrays: Sequence[Tensor], axis: int = 0) -> Tensor:
        return torch.stack(list(arrays), axis)

    def linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return fn.linear(inputs, weight, bias)

    def embedding(self, table: Tensor, indices: np.ndarray) -> Tensor:
        return fn.embedding(torch.as_tensor(indices, dtype=torch.long, device=table.device), table)

    def embedding_sum(self, table: Tensor, indices: np.ndarray) -> Tensor:
        flat = torch.as_tensor(indices.ravel(), dtype=torch.long, device=table.device)
        starts = torch.arange(0, indices.size, indices.shape[-1], device=table.device)
        sums = fn.embedding_bag(flat, table, starts, mode="sum")
        return sums.view(*indices.shape[:-1], table.shape[1])

    def relu(self, inputs: Tensor) -> Tensor:
        return inputs.relu()

    def tanh(self, inputs: Tensor) -> Tensor:
        return inputs.tanh()

    def sigmoid(self, inputs: Tensor) -> Tensor:
        return inputs.sigmoid()

    def softplus(self, inputs: Tensor) -> Tensor:
        return fn.softplus(inputs)

    def gelu(self, inputs: Tensor) -> Tensor:
        return fn.gelu(inputs)

    def log_softmax(self, logits: Tensor) -> Tensor:
        return logits.log_softmax(-1)

    def layer_norm(self, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return fn.layer_norm(inputs, weight.shape, weight, bias, NORM_EPSILON)

    def batch_norm(
        self, inputs: Tensor, weight: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
    ) -> Tensor:
        rows, training = inputs.flatten(0, -2), self.module.training
        normal = fn.batch_norm(rows, mean, variance, weight, bias, training, eps=NORM_EPSILON)
        return normal.view_as(inputs)

    def kept(self, shape: tuple[int, ...], rate: float) -> np.ndarray | None:
        return torch.rand(shape).numpy() >= rate if self.module.training and rate else None

    def dropout(self, inputs: Tensor, rate: float) -> Tensor:
        return fn.dropout(inputs, rate, self.module.training)

    def _one_layer(self) -> tuple[bool, int, float, bool, bool, bool]:
        """Biases, one layer, no dropout, whether training, one direction, batch first."""
        return True, 1, 0.0, self.module.training, False, True

    def lstm(
        self, inputs: Tensor, state: LstmState, weights: Sequence[Tensor]
    ) -> tuple[Tensor, LstmState]:
        before = [part[None].contiguous() for part in state]
        outputs, hidden, cell = torch.lstm(inputs, before, list(weights), *self._one_layer())
        return outputs, (hidden[0], cell[0])

    def gru(self, inputs: Tensor, hidden: Tensor, weights: Sequence[Tensor]) -> Tensor:
        return torch.gru(inputs, hidden[None].contiguous(), list(weights), *self._one_layer())[0]
