"""Which of BachBot's units track chords, cadences, the key and the beat, beyond luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from generator.compose.bachbot.encoding import encode
from generator.compose.bachbot.metre_estimation import BEAT
from generator.compose.bachbot.network import Network, activations, restore
from generator.compose.training_options import require_positive
from generator.compose.weights import load_weights
from generator.evaluation.experiments.bachbot._concepts import CONCEPTS, labels
from generator.evaluation.experiments.bachbot._significance import (
    best_by_luck,
    corrected_p,
    lead_interval,
    standardized,
)
from generator.evaluation.experiments.runner import Context
from generator.readers.corpus import Chorale, load_corpus

LEVEL = 0.05
LONGEST_EXAMPLE = 14  # bars


@dataclass(frozen=True)
class Study:
    """Units are chosen on `choosing` training chorales and tested on `testing` held-out ones."""

    choosing: int = 120
    testing: int = 1000
    permutations: int = 999
    seed: int = 0

    def __post_init__(self) -> None:
        require_positive(self, "choosing", "testing", "permutations")


class Finding(NamedTuple):
    """A concept's unit: its figures, and its output turned so that it rises with the concept."""

    figures: dict[str, Any]
    signal: np.ndarray


Labels = dict[str, list[np.ndarray]]


def _labels(chorales: Sequence[Chorale]) -> Labels:
    """Whole beats only, so that a shuffle by beats leaves every beat on a beat."""
    each = [labels(chorale.piece) for chorale in chorales]
    return {name: [row[name][: len(row[name]) // BEAT * BEAT] for row in each] for name in CONCEPTS}


def _outputs(network: Network, chorales: Sequence[Chorale]) -> np.ndarray:
    found = activations(network, [encode(c.piece, network.config.order) for c in chorales])
    return np.concatenate([frames[: len(frames) // BEAT * BEAT] for frames in found])


def _choose(network: Network, chorales: Sequence[Chorale], truth: Labels) -> dict[str, np.ndarray]:
    units = standardized(_outputs(network, chorales))
    return {name: standardized(np.concatenate(rows)) @ units for name, rows in truth.items()}


def _test(
    network: Network,
    chosen: dict[str, np.ndarray],
    chorales: Sequence[Chorale],
    truth: Labels,
    study: Study,
) -> dict[str, Finding]:
    outputs = _outputs(network, chorales)
    units, findings = standardized(outputs), {}
    for name, before in chosen.items():
        unit = int(abs(before).argmax())
        after = standardized(np.concatenate(truth[name])) @ units * np.sign(before)
        step = 1 if name == "beat" else BEAT
        by_luck = best_by_luck(units, truth[name], step, study.permutations, study.seed)
        figures = {
            "layer": unit // network.config.size + 1,
            "unit": unit % network.config.size,
            "sign": int(np.sign(before[unit])),
            "r_choosing": float(abs(before[unit])),
            "r": float(after[unit]),
            "p": corrected_p(after[unit], by_luck),
            "luck": float(np.quantile(by_luck, 1 - LEVEL)),
            "significant_units": sum(corrected_p(r, by_luck) <= LEVEL for r in after),
        }
        findings[name] = Finding(figures, outputs[:, unit] * np.sign(before[unit]))
    return findings


def _examples(
    chorales: Sequence[Chorale], truth: Labels, findings: dict[str, dict[str, Finding]]
) -> list[dict[str, Any]]:
    """A short chorale in each mode, picked by how many concepts it shows, not by the units."""
    edges = np.cumsum([0, *map(len, truth["beat"])])

    def worth(index: int) -> tuple[bool, int]:
        piece = chorales[index].piece
        short = len(piece.bars) <= LONGEST_EXAMPLE and not piece.repeats
        return short, sum(min(rows[index].sum(), 8) for rows in truth.values())

    examples = []
    for minor in sorted({chorale.piece.key.is_minor for chorale in chorales}):
        index = max((i for i, c in enumerate(chorales) if c.piece.key.is_minor == minor), key=worth)
        frames = slice(edges[index], edges[index + 1])
        signals = {
            kind: {name: _percents(finding.signal, frames) for name, finding in found.items()}
            for kind, found in findings.items()
        }
        signals["label"] = {name: rows[index].astype(int).tolist() for name, rows in truth.items()}
        chorale = chorales[index]
        examples.append({"chorale": chorale.name, "key": str(chorale.piece.key), **signals})
    return examples


def _percents(signal: np.ndarray, frames: slice) -> list[int]:
    """A stretch of a signal, from 0 at its lowest to 100 at its highest over all test chorales."""
    return (
        np.interp(signal[frames], (signal.min(), signal.max()), (0, 100))
        .round()
        .astype(int)
        .tolist()
    )


def run(context: Context) -> dict[str, Any]:
    study = context.applied_to(Study())
    weights = load_weights(context.models / "bachbot", "bachbot")
    corpus, split = load_corpus(), weights.card["split"]
    drawn = np.random.default_rng(study.seed).permutation(split["training"])[: study.choosing]
    choosing = [corpus.named(name) for name in drawn]
    testing = [corpus.named(name) for name in split["held_out"][: study.testing]]
    known, truth = _labels(choosing), _labels(testing)

    trained = restore(weights)
    torch.manual_seed(study.seed)
    findings = {
        kind: _test(network, _choose(network, choosing, known), testing, truth, study)
        for kind, network in (("trained", trained), ("untrained", Network(trained.config).eval()))
    }
    concepts = {}
    for name, title in CONCEPTS.items():
        ours, control = findings["trained"][name], findings["untrained"][name]
        lead = lead_interval(
            ours.signal, control.signal, truth[name], study.permutations, study.seed
        )
        concepts[name] = {
            "title": title,
            "share": float(np.concatenate(truth[name]).mean()),
            "trained": ours.figures,
            "untrained": control.figures,
            "lead": lead,
        }
    return {
        "weights": weights.fingerprint,
        "units": trained.config.layers * trained.config.size,
        "chorales": {"choosing": len(choosing), "testing": len(testing)},
        "permutations": study.permutations,
        "level": LEVEL,
        "concepts": concepts,
        "examples": _examples(testing, truth, findings),
    }
