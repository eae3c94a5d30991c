"""Putting the models to work for `evaluate` and `promote`, by the road that the gallery takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, cast

from generator.compose.models import load_composer
from generator.errors import UserError
from generator.evaluate import figures
from generator.evaluate.accuracy import task_errors
from generator.evaluate.figures import Figures
from generator.evaluate.promotion import Verdict, broken_limits, decide
from generator.evaluate.reference import Reference, bach
from generator.music.entry import Kind
from generator.music.piece import Piece
from generator.music.task import PAPER_TASKS, Task
from generator.neural.weights import CARD_FILE, copy_weights
from generator.night.gathering import gather
from generator.night.programme import (
    BASELINE_MODEL,
    MELODY_MODEL,
    Batch,
    Slot,
    in_batches,
    new_pieces,
)
from generator.readers.corpus import load_corpus
from generator.work.workshop import CachedWorkshop, progress

HARMONIZED = "ATB"


class Harmonizer(Protocol):
    """What a four-part composer also offers: its best guess, and its nats per token."""

    def likeliest(self, tasks: Sequence[Task], **search: int) -> list[Piece]: ...

    def loss(self, pieces: Sequence[Piece]) -> float: ...


class Unfilled(Exception):
    """A model could not fill its count with pieces that pass the per-piece rules."""


def _held_out(count: int | None = None) -> list[Piece]:
    return [chorale.piece for chorale in load_corpus().held_out][:count]


# These three run in the workers, which keeps torch out of the parent process.
def _identity(models: Path, model: str) -> dict[str, Any]:
    composer = load_composer(model, models)
    return {"weights": composer.weights, "selection": composer.selection}


def _loss(models: Path, model: str) -> float:
    return cast(Harmonizer, load_composer(model, models)).loss(_held_out())


def _errors(voices: str, models: Path, model: str, count: int) -> dict[str, Any]:
    likeliest = cast(Harmonizer, load_composer(model, models)).likeliest
    ways = {model: partial(likeliest)}
    if model == BASELINE_MODEL:
        ways = {f"{model} greedy": partial(likeliest, beam=1), f"{model} beam": ways[model]}
    pieces = _held_out(count)
    return {
        name: task_errors(way, pieces, [voices])[voices]._asdict() for name, way in ways.items()
    }


@dataclass(frozen=True)
class Trial:
    """Sets of `count` pieces by one model, which `seed` decides."""

    model: str
    count: int
    seed: str
    workshop: CachedWorkshop

    def identity(self, models: Path) -> dict[str, Any]:
        """Unusable weights are an error here, and so are never taken for bad composing."""
        return next(self.workshop.each(_identity, [models], self.model))

    def _gather(self, batches: Sequence[Batch], models: Path) -> list[Piece]:
        try:
            return [entry.piece for entry in gather(batches, models, self.workshop)]
        except UserError as failure:
            raise Unfilled(str(failure)) from None

    def composed(self, models: Path, raw: bool = False, turn: int = 0) -> list[Piece]:
        """What `compose` writes; each further `turn` has a seed of its own."""
        kind: Kind = "melody" if self.model == MELODY_MODEL else "chorale"
        seed = f"{self.seed}+{turn}" if turn else self.seed
        return self._gather(new_pieces(Batch(kind, self.model, seed, raw=raw), self.count), models)

    def harmonized(self, models: Path, raw: bool) -> list[Piece]:
        """Each held-out chorale's tune. As in a build, one that resists gives way to the next."""
        names = load_corpus().split["held_out"]
        slots = [Slot(i + 1, HARMONIZED, (*names[i:], *names[:i])) for i in range(len(names))]
        pattern = Batch("harmonization", self.model, self.seed, raw=raw)
        return self._gather(in_batches(pattern, slots[: self.count]), models)

    def measure(self, section: str, models: Path, raw: bool) -> Figures:
        if section == "harmonizations":
            return figures.harmonization_figures(self.harmonized(models, raw), HARMONIZED)
        if section == "chorales":
            return figures.chorale_figures(self.composed(models, raw), bach())
        return figures.melody_figures(self.composed(models, raw))

    def error_rates(self, models: Path) -> dict[str, Any]:
        """By way of searching, then by task."""
        rates: dict[str, Any] = {}
        with progress("harmonizing", len(PAPER_TASKS), "task") as bar:
            results = self.workshop.each(_errors, PAPER_TASKS, models, self.model, self.count)
            for voices, ways in zip(PAPER_TASKS, results, strict=True):
                for name, errors in ways.items():
                    rates.setdefault(name, {})[voices] = errors
                bar.update()
        return rates


def evaluate(trials: Sequence[Trial], models: Path) -> dict[str, Any]:
    """Every figure for Bach and for each trial's model, as JSON values."""
    count, seed = trials[0].count, trials[0].seed
    result: dict[str, Any] = {
        "count": count,
        "seed": seed,
        "held_out": len(_held_out(count)),
        "models": {trial.model: trial.identity(models) for trial in trials},
        "chorales": {"Bach": figures.own_figures(bach())},
        "harmonizations": {"Bach": figures.harmonization_figures(_held_out(count), HARMONIZED)},
        "melodies": {},
        "unfilled": [],
        "errors": {},
    }
    for trial in trials:
        in_parts = trial.model != MELODY_MODEL
        for section in ("chorales", "harmonizations") if in_parts else ("melodies",):
            for name, raw in ((f"{trial.model} raw", True), (f"{trial.model} published", False)):
                try:
                    result[section][name] = trial.measure(section, models, raw)
                except Unfilled as failure:
                    result["unfilled"].append(f"No {section} for {name}: {failure}.")
        if in_parts:
            result["errors"] |= trial.error_rates(models)
            [loss] = trial.workshop.each(_loss, [models], trial.model)
            result["models"][trial.model]["held_out_loss"] = loss
    return result


def _verdict(trial: Trial, candidate: Path, models: Path, seeds: int, style: Reference) -> Verdict:
    try:
        pieces = trial.composed(candidate)
    except Unfilled as failure:
        return Verdict([str(failure)])
    found = figures.style(pieces, style)
    if trial.model == MELODY_MODEL:
        found["copied_notes"] = figures.borrowed_tunes(pieces, style)["tune_max"]
    else:
        found |= figures.part_writing(pieces) | figures.copying(pieces, style.index)
    if broken_limits(found):
        return decide(found, [])
    try:
        sets = (trial.composed(models, turn=turn) for turn in range(seeds))
        return decide(found, [figures.style(each, style)["style_distance"] for each in sets])
    except Unfilled:
        return decide(found, [])  # weights that cannot fill a night set no standard


def promote(trial: Trial, candidate: Path, models: Path, seeds: int, style: Reference) -> Verdict:
    """Copy the model's weights from `candidate` over those in `models`, if they earn it."""
    offered = trial.identity(candidate)
    if not (models / trial.model / CARD_FILE).exists():
        seeds = 0
    elif trial.identity(models)["weights"] == offered["weights"]:
        return Verdict(["the candidate is the same as the current weights"])
    verdict = _verdict(trial, candidate, models, seeds, style)
    if verdict.promoted:
        copy_weights(candidate / trial.model, models / trial.model, trial.model)
    return verdict
