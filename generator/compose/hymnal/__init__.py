"""`hymnal`, the composer of the plain style: it plans the chords, then writes the voices."""

from pathlib import Path
from typing import TYPE_CHECKING

from generator.compose.models import Composer

if TYPE_CHECKING:
    from generator.compose.training import Recipe
    from generator.compose.training_options import TrainingOptions

NAME = "hymnal"


def load(folder: Path, cache: Path) -> Composer:
    from generator.compose.hymnal.composer import HymnalComposer

    return HymnalComposer(folder)


def make_recipe(options: "TrainingOptions") -> "Recipe":
    from generator.compose.hymnal.train.recipe import make_recipe

    return make_recipe(options)
