"""BachBot as a composer: the baseline that `cantor` is measured against."""

from pathlib import Path

from generator.compose.models import Composer


def load(folder: Path) -> Composer:
    from generator.compose.bachbot.composer import BachBot

    return BachBot(folder)
