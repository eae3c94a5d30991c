"""A max-statistic permutation test (Westfall and Young, 1993) of the best of many units."""

from collections.abc import Sequence

import numpy as np


def standardized(values: np.ndarray) -> np.ndarray:
    """Centre the columns and give them unit length, so that a dot product is Pearson's r."""
    centred = values.astype(np.float32) - values.mean(0, dtype=np.float32)
    return centred / np.linalg.norm(centred, axis=0).clip(min=1e-12)


def shuffled(labels: Sequence[np.ndarray], step: int, rng: np.random.Generator) -> np.ndarray:
    """Put the chorales' labels in a random order, each rotated by a multiple of `step` frames.

    Neighbouring frames are far from independent, so shuffling single frames would make luck
    look much rarer than it is. This keeps each label's runs and only breaks its tie to the notes.
    """
    drawn = [labels[index] for index in rng.permutation(len(labels))]
    return np.concatenate([np.roll(row, step * rng.integers(len(row) // step)) for row in drawn])


def null_maxima(
    units: np.ndarray, labels: Sequence[np.ndarray], step: int, permutations: int, seed: int
) -> np.ndarray:
    """Find the largest |r| of the standardized `units` (frames, units) for each permutation."""
    rng = np.random.default_rng(seed)
    shuffles = np.array([shuffled(labels, step, rng) for _ in range(permutations)])
    return abs(standardized(shuffles.T).T @ units).max(1)


def corrected_p(r: float, maxima: np.ndarray) -> float:
    """Give the max-statistic permutation p-value, which holds for all units together."""
    return float(1 + (maxima >= r).sum()) / (1 + len(maxima))


def lead_interval(
    first: np.ndarray, second: np.ndarray, labels: Sequence[np.ndarray], draws: int, seed: int
) -> list[float]:
    """Bootstrap whole chorales for a 95% interval of how far one unit's r exceeds another's."""
    rng = np.random.default_rng(seed)
    table = np.column_stack([np.concatenate(labels), first, second])
    chorales = np.split(table, np.cumsum(list(map(len, labels)))[:-1])
    leads = []
    for picks in rng.integers(len(labels), size=(draws, len(labels))):
        label, one, other = standardized(np.concatenate([chorales[pick] for pick in picks])).T
        leads.append(label @ one - label @ other)
    return np.percentile(leads, [2.5, 97.5]).tolist()
