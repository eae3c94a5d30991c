"""BachBot's hyperparameter grid: a slice round the paper's best point, or with whole=true all."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from generator.compose.bachbot.recipe import BachBotSettings
from generator.evaluation.experiments.bachbot._variants import trained
from generator.evaluation.experiments.runner import ExperimentContext

AXES = ("layers", "size", "embedding", "length", "dropout")


@dataclass(frozen=True)
class GridStudy:
    """The slice changes one setting at a time; the whole grid is every combination."""

    whole: bool = False
    layers: tuple[int, ...] = (1, 2, 3, 4)
    size: tuple[int, ...] = (128, 256, 384, 512)
    embedding: tuple[int, ...] = (16, 32, 64)
    length: tuple[int, ...] = (64, 128, 256)
    dropout: tuple[float, ...] = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
    epochs: int = 15
    pieces: int = BachBotSettings.pieces
    batch: int = BachBotSettings.batch

    @property
    def budget(self) -> dict[str, int]:
        return {"epochs": self.epochs, "pieces": self.pieces, "batch": self.batch}

    @property
    def centre(self) -> dict[str, Any]:
        """The paper's best point, or the nearest to it that this grid has."""
        return {
            axis: min(
                getattr(self, axis), key=lambda value: abs(value - getattr(BachBotSettings, axis))
            )
            for axis in AXES
        }

    @property
    def combinations(self) -> list[dict[str, Any]]:
        values = product(*(getattr(self, axis) for axis in AXES))
        return [dict(zip(AXES, point, strict=True)) for point in values]


def jobs(context: ExperimentContext) -> list[dict[str, Any]]:
    grid = context.applied_to(GridStudy())
    return [
        point
        for point in grid.combinations
        if grid.whole or len(point.items() - grid.centre.items()) <= 1
    ]


def run_job(job: dict[str, Any], context: ExperimentContext) -> dict[str, Any]:
    card = trained(job | context.applied_to(GridStudy()).budget, 0, context).card
    last = card["training"]["history"][-1]
    return {
        **job,
        "chorales": len(card["split"]["training"]),
        "held_out_loss": last["held_out_loss"],
    }


def merge(results: list[dict[str, Any]], context: ExperimentContext) -> dict[str, Any]:
    grid = context.applied_to(GridStudy())
    return {
        "whole": grid.whole,
        "combinations": len(GridStudy().combinations),
        **grid.budget,
        "centre": grid.centre,
        "axes": {
            axis: [
                row for row in results if (grid.centre | {axis: row[axis]}).items() <= row.items()
            ]
            for axis in AXES
        },
        "points": sorted(results, key=lambda row: row["held_out_loss"]),
    }
