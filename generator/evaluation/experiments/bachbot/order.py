"""What listing the bass first, and the soprano last, does to each voice's error."""

from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from generator.compose.bachbot.composer import BachBotComposer
from generator.compose.bachbot.recipe import BachBotSettings
from generator.evaluation.accuracy import task_error
from generator.evaluation.experiments.bachbot._variants import trained
from generator.evaluation.experiments.runner import ExperimentContext
from generator.music.task import PAPER_TASKS
from generator.readers.corpus import load_corpus


@dataclass(frozen=True)
class OrderStudy:
    orders: tuple[str, ...] = ("SATB", "BTAS")
    seeds: tuple[int, ...] = (0, 1, 2)
    epochs: int = BachBotSettings.epochs
    pieces: int = BachBotSettings.pieces
    size: int = BachBotSettings.size
    batch: int = BachBotSettings.batch
    rate: float = BachBotSettings.rate

    @property
    def recipe(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if hasattr(BachBotSettings, name)}


def jobs(context: ExperimentContext) -> list[dict[str, Any]]:
    study = context.applied_to(OrderStudy())
    return [{"order": order, "seed": seed} for seed in study.seeds for order in study.orders]


def run_job(job: dict[str, Any], context: ExperimentContext) -> dict[str, Any]:
    recipe = context.applied_to(OrderStudy()).recipe
    weights = trained({"order": job["order"], **recipe}, job["seed"], context)
    pieces = [
        load_corpus(context.cache).named(name).piece for name in weights.card["split"]["held_out"]
    ]
    greedy = partial(BachBotComposer(weights.folder).likeliest, beam=1)
    return {
        **job,
        "held_out_loss": weights.card["figures"]["held_out_loss"],
        "errors": {task: task_error(greedy, pieces, task)._asdict() for task in PAPER_TASKS},
    }


def _spread(values: list[float]) -> dict[str, float]:
    return {"mean": fmean(values), "low": min(values), "high": max(values)}


def _over_seeds(runs: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "held_out_loss": _spread([run["held_out_loss"] for run in runs]),
        "errors": {
            task: {kind: _spread([run["errors"][task][kind] for run in runs]) for kind in kinds}
            for task, kinds in runs[0]["errors"].items()
        },
    }


def merge(results: list[dict[str, Any]], context: ExperimentContext) -> dict[str, Any]:
    study = context.applied_to(OrderStudy())
    return {
        "seeds": study.seeds,
        "recipe": study.recipe,
        "orders": {
            order: _over_seeds([run for run in results if run["order"] == order])
            for order in study.orders
        },
    }
