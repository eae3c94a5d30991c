import pytest

from generator.compose.cantor.planning import Planner, plan_of
from generator.compose.models import load_composer
from generator.music.grid import REST, to_grid


@pytest.fixture(scope="package")
def cantor():
    return load_composer("cantor")


@pytest.fixture(scope="package")
def models(corpus):
    return [plan for chorale in corpus.chorales if (plan := plan_of(chorale.piece))]


@pytest.fixture(scope="package")
def planner(models):
    return Planner(models)


@pytest.fixture(scope="package")
def short(corpus):
    """The shortest held-out chorales that have no rest."""
    pieces = (chorale.piece for chorale in corpus.held_out)
    unbroken = (piece for piece in pieces if (to_grid(piece).pitches != REST).all())
    return sorted(unbroken, key=lambda piece: piece.length)[:4]
