"""`cantor`, the default composer: a plan, a search with particles, and a choice."""

from pathlib import Path

from generator.compose.models import Composer


def load(folder: Path) -> Composer:
    from generator.compose.cantor.composer import CantorComposer

    return CantorComposer(folder)
