"""Melodies for the cello: a plan of rhythm and harmony, and the machine's pitches."""

from pathlib import Path
from typing import TYPE_CHECKING

from generator.compose.models import Composer
from generator.music.piece import Piece

if TYPE_CHECKING:
    from generator.compose.training import Recipe
    from generator.compose.training_options import TrainingOptions


def load(folder: Path, cache: Path) -> Composer:
    from generator.compose.crbm.composer import MelodyComposer

    return MelodyComposer.load(folder)


def read_corpus(folder: Path) -> dict[str, Piece]:
    from generator.compose.crbm.corpus import read_folder

    return read_folder(folder)


def make_recipe(options: "TrainingOptions") -> "Recipe":
    from generator.compose.crbm.recipe import make_recipe

    return make_recipe(options)
