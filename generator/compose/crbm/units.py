"""The kinds of visible unit: what values they take, and how they answer the input that they get."""

from typing import Protocol

import torch
from torch import Generator, Tensor


class Units(Protocol):
    def energy(self, visible: Tensor, bias: Tensor) -> Tensor:
        """The part of the energy that does not involve the hidden units, for each row."""

    def draw(self, drive: Tensor, random: Generator | None) -> Tensor:
        """The units' state when their total input is `drive`."""

    def settle(self, drive: Tensor, random: Generator | None) -> Tensor:
        """The state handed on when a chain ends: the mean, wherever a mean is a usable state."""


class Binary:
    def energy(self, visible: Tensor, bias: Tensor) -> Tensor:
        return -(visible * bias).sum(-1)

    def draw(self, drive: Tensor, random: Generator | None) -> Tensor:
        return (torch.rand(drive.shape, generator=random) < drive.sigmoid()).float()

    def settle(self, drive: Tensor, random: Generator | None) -> Tensor:
        return drive.sigmoid()


class Gaussian:
    """Real values of unit variance. Taylor and Hinton leave the noise out, and take the mean."""

    def energy(self, visible: Tensor, bias: Tensor) -> Tensor:
        return (visible - bias).square().sum(-1) / 2

    def draw(self, drive: Tensor, random: Generator | None) -> Tensor:
        return drive

    def settle(self, drive: Tensor, random: Generator | None) -> Tensor:
        return drive


class Choice(Binary):
    """Binary units that may only take one of a list of patterns, such as those of real notes.

    `patterns` is (rows, choices, groups): the units that each choice turns on. `handicap` is
    added to each choice's energy, so infinity forbids it. `chosen` is the last choice drawn.
    """

    def __init__(self, patterns: Tensor, handicap: Tensor | float = 0.0) -> None:
        self.patterns = patterns
        self.handicap = handicap
        self.rows = torch.arange(len(patterns))
        self.chosen = torch.zeros_like(self.rows)

    def scores(self, drive: Tensor) -> Tensor:
        inputs = drive.gather(1, self.patterns.flatten(1)).view(self.patterns.shape)
        return inputs.sum(-1) - self.handicap

    def draw(self, drive: Tensor, random: Generator | None) -> Tensor:
        running = self.scores(drive).softmax(-1).cumsum(-1)
        mark = (1 - torch.rand(len(drive), 1, generator=random)) * running[:, -1:]
        self.chosen = torch.searchsorted(running, mark)[:, 0]
        return torch.zeros_like(drive).scatter_(1, self.patterns[self.rows, self.chosen], 1.0)

    def settle(self, drive: Tensor, random: Generator | None) -> Tensor:
        return self.draw(drive, random)
