"""Which of BachBot's units track chords, cadences, the key and the beat, beyond luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from generator.compose.bachbot.encoding import encode
from generator.compose.bachbot.network import BachBotNetwork
from generator.compose.bachbot.notation import BEAT
from generator.compose.bachbot.recipe import BachBotModule
from generator.compose.training_options import require_positive
from generator.compose.weights import load_weights
from generator.evaluation.experiments.bachbot._concepts import CONCEPTS, labels
from generator.evaluation.experiments.bachbot._significance import (
    corrected_p,
    lead_interval,
    null_maxima,
    standardized,
)
from generator.evaluation.experiments.runner import ExperimentContext
from generator.readers.corpus import Chorale, load_corpus

LEVEL = 0.05
LONGEST_EXAMPLE = 14  # bars


@dataclass(frozen=True)
class NeuronStudy:
    """Units are chosen on `choosing` training chorales and tested on `testing` held-out ones."""

    choosing: int = 120
    testing: int = 1000
    permutations: int = 999
    seed: int = 0

    def __post_init__(self) -> None:
        require_positive(self, "choosing", "testing", "permutations")


class UnitFinding(NamedTuple):
    """A concept's unit: its figures, and its output turned so that it rises with the concept."""

    figures: dict[str, Any]
    signal: np.ndarray


Labels = dict[str, list[np.ndarray]]


def _labels(chorales: Sequence[Chorale]) -> Labels:
    """Label whole beats only, so that a shuffle by beats leaves every beat on a beat."""
    each = [labels(chorale.piece) for chorale in chorales]
    return {name: [row[name][: len(row[name]) // BEAT * BEAT] for row in each] for name in CONCEPTS}


def _outputs(network: BachBotNetwork, chorales: Sequence[Chorale]) -> np.ndarray:
    found = network.activations([encode(c.piece, network.config.order) for c in chorales])
    return np.concatenate([frames[: len(frames) // BEAT * BEAT] for frames in found])


def _choose(
    network: BachBotNetwork, chorales: Sequence[Chorale], truth: Labels
) -> dict[str, np.ndarray]:
    units = standardized(_outputs(network, chorales))
    return {name: standardized(np.concatenate(rows)) @ units for name, rows in truth.items()}


def _test(
    network: BachBotNetwork,
    chosen: dict[str, np.ndarray],
    chorales: Sequence[Chorale],
    truth: Labels,
    study: NeuronStudy,
) -> dict[str, UnitFinding]:
    outputs = _outputs(network, chorales)
    units, findings = standardized(outputs), {}
    for name, before in chosen.items():
        unit = int(abs(before).argmax())
        after = standardized(np.concatenate(truth[name])) @ units * np.sign(before)
        step = 1 if name == "beat" else BEAT
        maxima = null_maxima(units, truth[name], step, study.permutations, study.seed)
        figures = {
            "layer": unit // network.config.size + 1,
            "unit": unit % network.config.size,
            "sign": int(np.sign(before[unit])),
            "r_choosing": float(abs(before[unit])),
            "r": float(after[unit]),
            "p": corrected_p(after[unit], maxima),
            "luck": float(np.quantile(maxima, 1 - LEVEL)),
            "significant_units": sum(corrected_p(r, maxima) <= LEVEL for r in after),
        }
        findings[name] = UnitFinding(figures, outputs[:, unit] * np.sign(before[unit]))
    return findings


def _examples(
    chorales: Sequence[Chorale], truth: Labels, findings: dict[str, dict[str, UnitFinding]]
) -> list[dict[str, Any]]:
    """Pick a short chorale in each mode, by how many concepts it shows, not by the units."""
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
    """Scale a stretch of a signal, from 0 at its lowest to 100 at its highest in any chorale."""
    return (
        np.interp(signal[frames], (signal.min(), signal.max()), (0, 100))
        .round()
        .astype(int)
        .tolist()
    )


def run(context: ExperimentContext) -> dict[str, Any]:
    study = context.applied_to(NeuronStudy())
    weights = load_weights(context.models / "bachbot", "bachbot")
    corpus, split = load_corpus(context.cache), weights.card["split"]
    drawn = np.random.default_rng(study.seed).permutation(split["training"])[: study.choosing]
    choosing = [corpus.named(name) for name in drawn]
    testing = [corpus.named(name) for name in split["held_out"][: study.testing]]
    known, truth = _labels(choosing), _labels(testing)

    trained = BachBotNetwork.from_weights(weights)
    torch.manual_seed(study.seed)
    untrained = BachBotModule(trained.config).on_numpy()
    findings = {
        kind: _test(network, _choose(network, choosing, known), testing, truth, study)
        for kind, network in (("trained", trained), ("untrained", untrained))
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
