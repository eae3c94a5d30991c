"""The Viterbi algorithm, for a sequence in which each change of state has a price."""

import numpy as np


def cheapest_path(costs: np.ndarray, changes: np.ndarray) -> list[int]:
    """Choose a state for each step of `costs` (steps, states) by the Viterbi algorithm.

    Any change of state on entering step i costs `changes[i]`.
    """
    totals = costs.copy()
    for row in range(1, len(costs)):
        before = totals[row - 1]
        totals[row] += np.minimum(before, before.min() + changes[row])
    best, least = totals.argmin(axis=1).tolist(), totals.min(axis=1)
    path = [best[-1]]
    for row in range(len(costs) - 2, -1, -1):
        stays = totals[row, path[-1]] <= least[row] + changes[row + 1]
        path.append(path[-1] if stays else best[row])
    return path[::-1]
