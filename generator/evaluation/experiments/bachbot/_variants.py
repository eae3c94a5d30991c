"""BachBot trained with other settings, for the experiments that compare them."""

from collections.abc import Mapping
from typing import Any

import torch

from generator.compose.bachbot.recipe import make_recipe
from generator.compose.training import checkpoint_path, save_run, train
from generator.compose.training_options import TrainingOptions
from generator.compose.weights import CARD_FILE, Weights, load_weights
from generator.evaluation.experiments.runner import ExperimentContext


def trained(settings: Mapping[str, Any], seed: int, context: ExperimentContext) -> Weights:
    """Train one variant, or find it in the cache from an earlier run of the same recipe."""
    options = TrainingOptions(seed, device=context.device, overrides=settings, cache=context.cache)
    torch.manual_seed(seed)
    recipe = make_recipe(options)
    checkpoints = context.cache / "checkpoints"
    folder = context.cache / "variants" / checkpoint_path(recipe, options, checkpoints).stem
    if not (folder / CARD_FILE).exists():
        changes = "".join(f" --set {name}={value}" for name, value in settings.items())
        command = f"python -m generator train bachbot --seed {seed}{changes}"
        save_run(recipe, options, train(recipe, options, checkpoints), folder, command)
    return load_weights(folder, recipe.name)
