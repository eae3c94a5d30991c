"""Melodies for the cello: a plan of rhythm and harmony, and the machine's pitches."""

from pathlib import Path

from generator.compose.models import Composer


def load(folder: Path) -> Composer:
    from generator.compose.crbm.composer import MelodyComposer

    return MelodyComposer.load(folder)
