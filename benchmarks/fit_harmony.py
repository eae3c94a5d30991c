"""Fit the analyser's two conditional random fields, and write music/harmony_weights.py.

    python -m benchmarks.fit_harmony ANALYSIS...

It learns from the odd-numbered analyses that music21 ships, and from the RomanText files that are
named. The shipped weights had Riemenschneider's numbers 21 to 63 (without 43), from Dmitri
Tymoczko's collection in When in Rome (github.com/MarkGotham/When-in-Rome), in their main readings
and to the eighth note. Settings of the tunes that `harmony.py` tests on are left out.
"""

import sys
import textwrap
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from benchmarks.harmony import Reading, chorale_of, human_readings, shipped_analyses
from generator.music import chord_finding, harmony_weights, key_finding
from generator.music.chords import members
from generator.music.crf import Chain, Feature, Model, forward_backward
from generator.music.piece import Piece
from generator.music.slices import slice_piece

# The strength of each field's L2 penalty, chosen by four-fold cross-validation on these analyses.
CHORD_PENALTY, KEY_PENALTY = 3.0, 8.0
ITERATIONS = 60
Analysed = tuple[Piece, dict[int, Reading]]


def _design(
    features: Mapping[str, Feature], shape: tuple[int, ...], starts: Mapping[str, int], size: int
) -> sparse.csr_array:
    """Build the matrix that turns the weights into an array of scores of this shape, flattened."""
    cells = int(np.prod(shape))
    terms = [
        np.broadcast_to(index, index.shape[: -len(shape)] + shape).reshape(-1, cells) + starts[name]
        for name, (index, _) in features.items()
    ]
    columns = np.concatenate(terms).T
    rows = np.arange(0, columns.size + 1, columns.shape[1])
    return sparse.csr_array((np.ones(columns.size), columns.ravel(), rows), (cells, size))


def fit(
    chains: Sequence[Chain],
    labels: Sequence[np.ndarray],
    moves: Mapping[str, Feature],
    penalty: float,
) -> dict[str, np.ndarray]:
    """Maximize the penalized likelihood of the labels by L-BFGS."""
    sizes = {name: size for name, (_, size) in {**chains[0].states, **moves}.items()}
    *offsets, size = np.cumsum([0, *sizes.values()]).tolist()
    starts = dict(zip(sizes, offsets, strict=True))
    move_shape = np.broadcast_shapes(*(index.shape for index, _ in moves.values()))
    state_matrices = [_design(chain.states, chain.fixed.shape, starts, size) for chain in chains]
    move_matrix = _design(moves, move_shape, starts, size)
    seen = np.zeros(move_shape)
    for chain, truth in zip(chains, labels, strict=True):
        np.add.at(seen, (chain.contexts[1:], truth[:-1], truth[1:]), 1)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        move_scores = (move_matrix @ weights).reshape(move_shape)
        move_odds, expected = np.exp(move_scores), np.zeros(move_shape)
        loss = penalty / 2 * weights @ weights - (move_scores * seen).sum()
        gradient = penalty * weights
        for chain, matrix, truth in zip(chains, state_matrices, labels, strict=True):
            scores = (matrix @ weights).reshape(chain.fixed.shape) + chain.fixed
            scores -= scores.max(axis=1, keepdims=True)
            forward, backward, scale = forward_backward(np.exp(scores), move_odds, chain.contexts)
            is_true = truth[:, None] == np.arange(scores.shape[1])
            loss += np.log(scale).sum() - scores[is_true].sum()
            gradient += matrix.T @ (forward * backward - is_true).ravel()
            onward = np.exp(scores) * backward / scale[:, None]
            for context in range(len(expected)):
                steps = np.flatnonzero(chain.contexts[1:] == context)
                expected[context] += forward[steps].T @ onward[steps + 1]
        return loss, gradient + move_matrix.T @ (expected * move_odds - seen).ravel()

    options = {"maxiter": ITERATIONS}
    best = minimize(loss_and_gradient, np.zeros(size), jac=True, method="L-BFGS-B", options=options)
    return {name: best.x[start : start + sizes[name]].round(2) for name, start in starts.items()}


def _readings_at(human: dict[int, Reading], ticks: Iterable[int]) -> list[Reading]:
    starts = sorted(human)
    return [human[starts[max(bisect_right(starts, tick) - 1, 0)]] for tick in ticks]


@cache
def _nearest_chord(root: int, notes: frozenset[int]) -> int:
    chords = chord_finding.CHORDS
    return chords.index(min(chords, key=lambda c: (c[0] != root, len(notes ^ {*members(*c)}))))


def fit_both(analyses: Sequence[Analysed]) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Fit the chords, and then the keys of the chords that the first field finds."""
    chains = [chord_finding.chord_chain(piece) for piece, _ in analyses]
    labels = [
        np.array([_nearest_chord(*r[:2]) for r in _readings_at(human, slice_piece(piece).ticks)])
        for piece, human in analyses
    ]
    chord_weights = fit(chains, labels, chord_finding.MOVES, CHORD_PENALTY)
    model, key_chains, keys = Model(chord_weights, chord_finding.MOVES), [], []
    for chain, (piece, human) in zip(chains, analyses, strict=True):
        slices = slice_piece(piece)
        found = chord_finding.sonorities(slices, model.posteriors(chain).argmax(axis=1).tolist())
        key_chains.append(key_finding.key_chain(piece, found))
        readings = _readings_at(human, (slices.ticks[chord.first] for chord in found))
        keys.append(np.array([tonic + 12 * minor for *_, (tonic, minor) in readings]))
    return chord_weights, fit(key_chains, keys, key_finding.MOVES, KEY_PENALTY)


def training_analyses(further: Iterable[Path]) -> list[Analysed]:
    shipped = shipped_analyses()
    tested_tunes = {chorale.tune for path in shipped[1::2] if (chorale := chorale_of(path))}
    named = {chorale: path for path in [*shipped[::2], *further] if (chorale := chorale_of(path))}
    read = [
        (c.piece, human_readings(p, c.piece))
        for c, p in named.items()
        if c.tune not in tested_tunes
    ]
    return [(piece, human) for piece, human in read if human]


def _source(name: str, weights: Mapping[str, np.ndarray]) -> str:
    lines = [f"{name} = {{"]
    for table, values in weights.items():
        numbers = textwrap.wrap(", ".join(f"{value + 0:g}" for value in values) + ",", 92)
        lines += [f'    "{table}": (', *(f"        {line}" for line in numbers), "    ),"]
    return "\n".join([*lines, "}  # fmt: skip", ""])


def main() -> None:
    analyses = training_analyses(map(Path, sys.argv[1:]))
    chords, keys = fit_both(analyses)
    heading = f'"""Written by benchmarks/fit_harmony.py, from {len(analyses)} chorales."""\n\n'
    text = heading + _source("CHORDS", chords) + _source("KEYS", keys)
    Path(harmony_weights.__file__).write_text(text, encoding="utf-8")
    print(f"Fitted on {len(analyses)} chorales.")


if __name__ == "__main__":
    main()
