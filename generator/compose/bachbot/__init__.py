"""BachBot (Liang, Gotham, Johnson and Shotton, ISMIR 2017): the baseline for the other models."""

from pathlib import Path
from typing import TYPE_CHECKING

from generator.compose.models import Composer

if TYPE_CHECKING:
    from generator.compose.training import Recipe
    from generator.compose.training_options import TrainingOptions


def load(folder: Path, cache: Path) -> Composer:
    from generator.compose.bachbot.composer import BachBotComposer

    return BachBotComposer(folder)


def make_recipe(options: "TrainingOptions") -> "Recipe":
    from generator.compose.bachbot.recipe import make_recipe

    return make_recipe(options)
