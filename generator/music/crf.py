"""A linear-chain conditional random field (Lafferty, McCallum and Pereira, 2001).

It labels each step of a sequence with one of a few states. Every feature is a table of weights,
looked up by small integers. `benchmarks/fit_harmony.py` fits the weights.
"""

from collections.abc import Mapping
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Feature(NamedTuple):
    """`entries` points into a flat table of `size` weights."""

    entries: np.ndarray
    size: int


def feature(*axes: tuple[np.ndarray, int]) -> Feature:
    """Combine arrays that broadcast, each with the number of values that it can take."""
    index = np.zeros((), int)
    for values, count in axes:
        index = index * count + values
    return Feature(index, prod(count for _, count in axes))


class Chain(NamedTuple):
    """One sequence to be labelled.

    An index in `states` has the shape (steps, states), or (n, steps, states) for n terms of a
    sum. The features of a move have the shape (contexts, states, states), and `contexts` (steps,)
    says in which each step is entered. `fixed` (steps, states) is a score that is not fitted.
    """

    states: dict[str, Feature]
    contexts: np.ndarray
    fixed: np.ndarray


def forward_backward(
    states: np.ndarray, moves: np.ndarray, contexts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Run the scaled forward-backward algorithm on exponentiated scores.

    Return the forward and backward messages, each (steps, states), whose product is the
    posterior of each state, and the scale (steps,) of each step.
    """
    forward, backward, scale = states.copy(), np.ones_like(states), np.ones(len(states))
    entered = [moves[context] for context in contexts.tolist()]
    for step, message in enumerate(forward):
        if step:
            message *= forward[step - 1] @ entered[step]
        scale[step] = message.sum()
        message /= scale[step]
    evidence = states / scale[:, None]
    for step in range(len(states) - 1, 0, -1):
        backward[step - 1] = entered[step] @ (evidence[step] * backward[step])
    return forward, backward, scale


class Model:
    """The weights of a field, with the features of its moves, which no sequence changes."""

    def __init__(self, weights: Mapping[str, ArrayLike], moves: Mapping[str, Feature]) -> None:
        self.weights = {name: np.asarray(table, float) for name, table in weights.items()}
        scores = (self.weights[name][index] for name, (index, _) in moves.items())
        self.moves = np.exp(np.sum(np.broadcast_arrays(*scores), axis=0))

    def posteriors(self, chain: Chain) -> np.ndarray:
        """(steps, states): the probability of each state at each step."""
        scores = chain.fixed.copy()
        for name, (index, _) in chain.states.items():
            terms = self.weights[name][index]
            scores += terms.sum(axis=0) if index.ndim == 3 else terms
        states = np.exp(scores - scores.max(axis=1, keepdims=True))
        forward, backward, _ = forward_backward(states, self.moves, chain.contexts)
        # Rounding lets a tie fall the same way on every machine.
        return (forward * backward).round(9)
