"""Putting the models to work for `evaluate` and `promote`, by the road that the gallery takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Protocol, cast

from generator.compose.batches import Batch, Slot, gather, in_batches, new_pieces
from generator.compose.models import load_composer, model_named
from generator.compose.reference import Reference, bach
from generator.compose.weights import CARD_FILE, copy_weights, set_aside
from generator.errors import UserError
from generator.evaluation import metrics
from generator.evaluation.accuracy import task_error
from generator.evaluation.metrics import Figures
from generator.evaluation.promotion import Verdict, broken_limits, decide
from generator.jobs.cache import Product
from generator.jobs.executor import CachedExecutor
from generator.jobs.fingerprints import code_digest
from generator.jobs.job import Job
from generator.music.entry import Kind
from generator.music.piece import Piece
from generator.music.task import PAPER_TASKS, Task
from generator.readers.corpus import load_corpus

HARMONIZED = "ATB"


class Harmonizer(Protocol):
    """What a four-part composer also offers: its best guess, and its nats per token."""

    def likeliest(self, tasks: Sequence[Task], **search: int) -> list[Piece]: ...

    def loss(self, pieces: Sequence[Piece]) -> float: ...


class Unfilled(Exception):
    """A model could not fill its count with pieces that pass the per-piece rules."""


def _held_out(count: int | None = None) -> list[Piece]:
    return [chorale.piece for chorale in load_corpus().held_out][:count]


# These run in the workers, which keeps torch out of the parent process.
def _identity(models: Path, model: str) -> dict[str, Any]:
    composer = load_composer(model, models)
    return {"weights": composer.weights, "selection": composer.selection}


def _figures(section: str, pieces: Sequence[Piece] | None) -> Figures:
    """Of a set of pieces; with None, of Bach's chorales."""
    if pieces is None:
        return metrics.own_figures(bach())
    if section == "harmonizations":
        return metrics.harmonization_figures(pieces, HARMONIZED)
    if section == "chorales":
        return metrics.chorale_figures(pieces, bach())
    return metrics.melody_figures(pieces)


@dataclass(frozen=True)
class _Examinee:
    """A four-part model on the held-out chorales. No seed takes part, so its marks are cached.

    `version` tells the cache which weights and code the name and the folder stand for.
    """

    model: str
    models: Path
    version: str

    def load(self) -> Harmonizer:
        return cast(Harmonizer, load_composer(self.model, self.models))


def _loss(examinee: _Examinee) -> Product:
    return Product({}, examinee.load().loss(_held_out()))


def _errors(examinee: _Examinee, search: dict[str, int], voices: str, count: int) -> Product:
    likeliest = examinee.load().likeliest
    rates = task_error(lambda tasks: likeliest(tasks, **search), _held_out(count), voices)
    return Product({}, rates._asdict())


@dataclass(frozen=True)
class Trial:
    """Sets of `count` pieces by one model, which `seed` decides."""

    model: str
    count: int
    seed: str
    executor: CachedExecutor

    def identity(self, models: Path) -> dict[str, Any]:
        """Unusable weights are an error here, and so are never taken for bad composing."""
        return next(self.executor.each(_identity, [models], self.model))

    def _gather(self, batches: Sequence[Batch], models: Path) -> list[Piece]:
        try:
            return [entry.piece for entry in gather(batches, models, self.executor)]
        except UserError as failure:
            raise Unfilled(str(failure)) from None

    def composed(self, models: Path, raw: bool = False, turn: int = 0) -> list[Piece]:
        """What `compose` writes; each further `turn` has a seed of its own."""
        kind: Kind = "melody" if model_named(self.model).writes_melodies else "chorale"
        seed = f"{self.seed}+{turn}" if turn else self.seed
        return self._gather(new_pieces(Batch(kind, self.model, seed, raw=raw), self.count), models)

    def harmonized(self, models: Path, raw: bool) -> list[Piece]:
        """Each held-out chorale's tune. As in a build, one that resists gives way to the next."""
        names = load_corpus().split["held_out"]
        slots = [Slot(i + 1, HARMONIZED, (*names[i:], *names[:i])) for i in range(len(names))]
        pattern = Batch("harmonization", self.model, self.seed, raw=raw)
        return self._gather(in_batches(pattern, slots[: self.count]), models)

    def examine(self, models: Path, weights: str) -> tuple[dict[str, Any], float]:
        """The error rates, by way of searching and then by task, and the held-out loss."""
        model, count = self.model, len(_held_out(self.count))
        examinee = _Examinee(model, models, weights + code_digest(f"generator.compose.{model}"))
        ways: dict[str, dict[str, int]] = {model: {}}
        if model_named(model).is_baseline:
            ways = {f"{model} greedy": {"beam": 1}, f"{model} beam": {}}
        jobs = [
            Job(_errors, examinee, search, voices, count)
            for search in ways.values()
            for voices in PAPER_TASKS
        ]
        done = self.executor.run([*jobs, Job(_loss, examinee)], f"examining {model}")
        marks = (each.facts for each in done)
        return {way: {voices: next(marks) for voices in PAPER_TASKS} for way in ways}, next(marks)


def evaluate(trials: Sequence[Trial], models: Path) -> dict[str, Any]:
    """Every figure for Bach and for each trial's model, as JSON values."""
    count, executor, held_out = trials[0].count, trials[0].executor, _held_out(trials[0].count)
    result: dict[str, Any] = {
        "count": count,
        "seed": trials[0].seed,
        "held_out": len(held_out),
        "models": {trial.model: trial.identity(models) for trial in trials},
        **{section: {} for section in ("chorales", "harmonizations", "melodies")},
        "unfilled": [],
        "errors": {},
    }
    # A set is measured by one worker while the others go on to the next.
    measuring = {
        (section, "Bach"): executor.each(_figures, [section], pieces)
        for section, pieces in (("chorales", None), ("harmonizations", held_out))
    }
    for trial in trials:
        sections: dict[str, Callable[[Path, bool], list[Piece]]] = {"melodies": trial.composed}
        if not model_named(trial.model).writes_melodies:
            sections = {"chorales": trial.composed, "harmonizations": trial.harmonized}
            facts = result["models"][trial.model]
            errors, facts["held_out_loss"] = trial.examine(models, facts["weights"])
            result["errors"] |= errors
        for (section, make), stage in product(sections.items(), ("raw", "published")):
            name = f"{trial.model} {stage}"
            try:
                pieces = make(models, stage == "raw")
                measuring[section, name] = executor.each(_figures, [section], pieces)
            except Unfilled as failure:
                result["unfilled"].append(f"No {section} for {name}: {failure}.")
    for (section, name), [found] in measuring.items():
        result[section][name] = found
    return result


def _verdict(trial: Trial, candidate: Path, models: Path, seeds: int, style: Reference) -> Verdict:
    try:
        pieces = trial.composed(candidate)
    except Unfilled as failure:
        return Verdict([str(failure)])
    found = metrics.style(pieces, style)
    if model_named(trial.model).writes_melodies:
        found["copied_notes"] = metrics.borrowed_tunes(pieces, style)["tune_max"]
    else:
        found |= metrics.part_writing(pieces) | metrics.copying(pieces, style.index)
    if broken_limits(found):
        return decide(found, [])
    try:
        sets = (trial.composed(models, turn=turn) for turn in range(seeds))
        return decide(found, [metrics.style(each, style)["style_distance"] for each in sets])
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
        set_aside(models / trial.model, trial.model)
        copy_weights(candidate / trial.model, models / trial.model, trial.model)
    return verdict
