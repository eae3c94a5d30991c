"""Conditional RBMs (Taylor, Hinton and Roweis, 2006), alone or stacked.

A layer is an RBM whose biases b and c are linear in the last `order` frames and a context:

    E(v, h) = units.energy(v, b) - c·h - h·Wv

In a stack, each further layer models the hidden units of the one below in the same way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import embedding_bag, softplus

from generator.compose.crbm.units import Binary, Choice, Units

BINARY = Binary()
INITIAL_SPREAD = 0.01


class Biases(NamedTuple):
    visible: Tensor
    hidden: Tensor


class Layer(nn.Module):
    def __init__(self, visible: int, hidden: int, order: int, context: int = 0) -> None:
        super().__init__()
        self.sizes = [visible, hidden]
        self.weight = nn.Parameter(INITIAL_SPREAD * torch.randn(visible, hidden))
        self.conditioning = nn.Parameter(
            INITIAL_SPREAD * torch.randn(order * visible + context, visible + hidden)
        )
        self.bias = nn.Parameter(torch.zeros(visible + hidden))

    def biases(self, past: Tensor, context: Tensor) -> Biases:
        """`past` is (rows, order, visible), the oldest frame first."""
        conditions = torch.cat([past.flatten(1), context], dim=1)
        return Biases(*torch.addmm(self.bias, conditions, self.conditioning).split(self.sizes, 1))

    def up(self, visible: Tensor, biases: Biases) -> Tensor:
        """The input to the hidden units."""
        return torch.addmm(biases.hidden, visible, self.weight)

    def down(self, hidden: Tensor, biases: Biases) -> Tensor:
        """The input to the visible units."""
        return torch.addmm(biases.visible, hidden, self.weight.T)

    def free_energy(self, visible: Tensor, biases: Biases, units: Units) -> Tensor:
        """Minus the log probability of each row, but for a constant that depends on its past."""
        return units.energy(visible, biases.visible) - softplus(self.up(visible, biases)).sum(-1)

    def log_probabilities(self, biases: Biases, choice: Choice) -> Tensor:
        """Of each choice, exactly: there are few enough to sum over."""
        drive = embedding_bag(choice.patterns.flatten(0, 1), self.weight, mode="sum")
        drive = drive.view(*choice.patterns.shape[:2], -1) + biases.hidden[:, None]
        return (choice.scores(biases.visible) + softplus(drive).sum(-1)).log_softmax(-1)

    def gibbs(
        self, visible: Tensor, biases: Biases, units: Units, steps: int, random: Generator | None
    ) -> Tensor:
        """The visible units after drawing the hidden and the visible ones in turn."""
        for _ in range(steps):
            hidden = BINARY.draw(self.up(visible, biases), random)
            visible = units.draw(self.down(hidden, biases), random)
        return visible

    def contrast(self, visible: Tensor, biases: Biases, units: Units, steps: int) -> Tensor:
        """A loss whose gradient is that of contrastive divergence with `steps` Gibbs steps."""
        with torch.no_grad():
            dreamed = self.gibbs(visible, biases, units, steps, None)
        real, unreal = (self.free_energy(frame, biases, units) for frame in (visible, dreamed))
        return (real - unreal).mean()


class Stack(nn.Module):
    """One layer for each size in `hidden`, all of one order and with the same context."""

    def __init__(self, visible: int, hidden: Sequence[int], order: int, context: int = 0) -> None:
        super().__init__()
        self.order = order
        below = [visible, *hidden[:-1]]
        self.layers = [Layer(*sizes, order, context) for sizes in zip(below, hidden, strict=True)]
        self.stack = nn.ModuleList(self.layers)  # so that torch finds their parameters


class Chain:
    """Many sequences growing side by side, a frame at a time. Before the start, all units are 0."""

    def __init__(self, stack: Stack, rows: int, random: Generator | None = None) -> None:
        self.layers = stack.layers
        self.random = random
        self.pasts = [torch.zeros(rows, stack.order, layer.sizes[0]) for layer in self.layers]

    def biases(self, context: Tensor) -> list[Biases]:
        """Each layer's biases for the next frame."""
        return [layer.biases(p, context) for layer, p in zip(self.layers, self.pasts, strict=True)]

    def hear(self, frame: Tensor, biases: Sequence[Biases]) -> None:
        """Go on with a given frame, as from a primer."""
        frames = [frame]
        for layer, bias in zip(self.layers[:-1], biases, strict=False):
            frames.append(layer.up(frames[-1], bias).sigmoid())
        self.extend(frames)

    def draw(self, biases: Sequence[Biases], units: Units, steps: int) -> list[Tensor]:
        """A next frame for each layer's visible units, the lowest first.

        The top layer runs a Gibbs chain from its last frame, and the others follow in one pass.
        Hidden units are always drawn: with their means, a melody comes to rest on one note.
        """
        kinds = [units, *[BINARY] * (len(self.layers) - 1)]
        top = self.layers[-1]
        frame = top.gibbs(self.pasts[-1][:, -1], biases[-1], kinds[-1], steps - 1, self.random)
        drive, frames = top.up(frame, biases[-1]), []
        for layer, bias, kind in zip(self.layers[::-1], biases[::-1], kinds[::-1], strict=True):
            drive = layer.down(BINARY.draw(drive, self.random), bias)
            frames.append(kind.settle(drive, self.random))
        return frames[::-1]

    def extend(self, frames: Sequence[Tensor]) -> None:
        self.pasts = [
            torch.cat([past[:, 1:], frame[:, None]], dim=1)
            for past, frame in zip(self.pasts, frames, strict=True)
        ]

    def keep(self, rows: Tensor) -> None:
        self.pasts = [past[rows] for past in self.pasts]
