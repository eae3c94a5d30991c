"""BachBot's training curves, from the card of the weights in use."""

from typing import Any

from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.evaluation.experiments.runner import ExperimentContext


def run(context: ExperimentContext) -> dict[str, Any]:
    if context.overrides:
        raise UserError("bachbot-training only reads the weights' card; leave out --set")
    weights = load_weights(context.models / "bachbot", "bachbot")
    card = weights.card
    return {
        "weights": weights.fingerprint,
        "recipe": card["recipe"],
        "tokens": len(card["vocabulary"]),
        "chorales": {half: len(names) for half, names in card["split"].items()},
        "history": card["training"]["history"],
    }
