"""Sets of pieces to be measured, composed by the same road as the gallery's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generator.compose.batches import Batch, Slot, gather, in_batches, new_pieces
from generator.compose.models import ModelSpec, load_composer
from generator.errors import UserError
from generator.jobs.executor import CachedExecutor
from generator.music.piece import Piece
from generator.readers.corpus import load_corpus

HARMONIZED = "ATB"


class UnfilledSet(Exception):
    """A model could not fill its count with pieces that pass the per-piece rules."""


def _describe(models: Path, model: str, cache: Path) -> dict[str, Any]:
    composer = load_composer(model, models, cache)
    return {"weights": composer.weights, "selection": composer.selection}


@dataclass(frozen=True)
class PieceSets:
    """Sets of `count` pieces by one model, which `seed` decides.

    Each method takes the folder `models`, so that two sets of weights can be compared.
    """

    model: ModelSpec
    count: int
    seed: str
    executor: CachedExecutor

    @property
    def cache(self) -> Path:
        return self.executor.cache.root

    def describe(self, models: Path) -> dict[str, Any]:
        """Name the weights and the selection. Unusable weights fail here, not as bad composing."""
        return next(self.executor.each(_describe, [models], self.model.name, self.cache))

    def _gather(self, batches: Sequence[Batch], models: Path) -> list[Piece]:
        try:
            return [entry.piece for entry in gather(batches, models, self.executor)]
        except UserError as failure:
            raise UnfilledSet(str(failure)) from None

    def composed(self, models: Path, raw: bool = False, repetition: int = 0) -> list[Piece]:
        """Compose what `compose` would write. Each further `repetition` has a seed of its own."""
        seed = f"{self.seed}+{repetition}" if repetition else self.seed
        pattern = Batch(self.model.kind_composed(), self.model.name, seed, raw=raw)
        return self._gather(new_pieces(pattern, self.count), models)

    def harmonized(self, models: Path, raw: bool = False) -> list[Piece]:
        """Set each held-out chorale's tune. As in a build, one that fails gives way to the next."""
        names = load_corpus(self.cache).split["held_out"]
        slots = [Slot(i + 1, HARMONIZED, (*names[i:], *names[:i])) for i in range(len(names))]
        pattern = Batch("harmonization", self.model.name, self.seed, raw=raw)
        return self._gather(in_batches(pattern, slots[: self.count]), models)
