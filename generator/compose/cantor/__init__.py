"""`cantor`, the default composer: it writes a tune to a stanza, and sets tunes as Bach does."""

from pathlib import Path
from typing import TYPE_CHECKING

from generator.compose.models import Composer

if TYPE_CHECKING:
    from generator.compose.training import Recipe
    from generator.compose.training_options import TrainingOptions


def load(folder: Path, cache: Path) -> Composer:
    from generator.compose.cantor.composer import CantorComposer

    return CantorComposer(folder, cache)


def make_recipe(options: "TrainingOptions") -> "Recipe":
    from generator.compose.cantor.train.recipe import make_recipe

    return make_recipe(options)
