"""Every metric for Bach and for each model, as evaluation.json holds them.

The functions that take a cache folder run in the executor's workers.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, cast

from generator.compose.models import load_composer
from generator.compose.reference import bach
from generator.evaluation import hymns, metrics
from generator.evaluation.accuracy import task_error
from generator.evaluation.detectors import detection
from generator.evaluation.metrics import Metrics
from generator.evaluation.piece_sets import HARMONIZED, PieceSets, UnfilledSet
from generator.jobs.cache import Product
from generator.jobs.fingerprints import code_digest, digest
from generator.jobs.job import Job
from generator.music.piece import Piece
from generator.music.task import PAPER_TASKS, Task
from generator.readers.corpus import load_corpus

SECTIONS = ("chorales", "harmonizations", "melodies", "hymns")


class Predictor(Protocol):
    """What a composer of chorales also offers: its best guess, and its nats a token."""

    def likeliest(self, tasks: Sequence[Task], **search: int) -> list[Piece]: ...

    def loss(self, pieces: Sequence[Piece]) -> float: ...


@dataclass(frozen=True)
class _StoredModel:
    """A model as a cached job names it. `version` stands for its weights and its code."""

    name: str
    models: Path
    cache: Path
    version: str

    def load(self) -> Predictor:
        return cast(Predictor, load_composer(self.name, self.models, self.cache))


def _held_out(cache: Path, count: int | None = None) -> list[Piece]:
    return [chorale.piece for chorale in load_corpus(cache).held_out][:count]


def _loss(model: _StoredModel) -> Product:
    return Product({}, model.load().loss(_held_out(model.cache)))


def _errors(model: _StoredModel, search: dict[str, int], voices: str, count: int) -> Product:
    likeliest, pieces = model.load().likeliest, _held_out(model.cache, count)
    rates = task_error(lambda tasks: likeliest(tasks, **search), pieces, voices)
    return Product({}, rates._asdict())


def _bach_metrics(cache: Path) -> Product:
    """Measure Bach's chorales against one another, and run the detectors' controls."""
    reference = bach(cache)
    controls = detection.controls(list(reference.pieces.values()))
    return Product({}, [metrics.bach_metrics(reference), controls])


def _measure(section: str, pieces: Sequence[Piece], cache: Path) -> Metrics:
    if section == "melodies":
        return metrics.melody_metrics(pieces)
    if section == "harmonizations":
        return metrics.harmonization_metrics(pieces, HARMONIZED)
    areas = detection.detect(pieces, list(bach(cache).pieces.values()))
    return {**metrics.chorale_metrics(pieces, bach(cache)), "detection": areas}


def measure_hymns(models: Path, name: str, folder: Path | None, seed: str, cache: Path) -> Metrics:
    """Measure a model that only harmonizes, beside the hymns of `folder` if there is one."""
    composer = load_composer(name, models, cache)
    return hymns.hymn_metrics(composer, folder, int(digest(seed)[:8], 16), cache)


def accuracy(sets: PieceSets, models: Path, weights: str) -> tuple[dict[str, Any], float]:
    """Find the error rates, by way of searching and then by task, and the held-out loss.

    No seed takes part, so both are cached.
    """
    name, count = sets.model.name, len(_held_out(sets.cache, sets.count))
    model = _StoredModel(name, models, sets.cache, weights + code_digest(sets.model.package))
    ways: dict[str, dict[str, int]] = {name: {}}
    if sets.model.is_baseline:
        ways = {f"{name} greedy": {"beam": 1}, f"{name} beam": {}}
    jobs = [Job(_errors, model, way, task, count) for way in ways.values() for task in PAPER_TASKS]
    done = sets.executor.run([*jobs, Job(_loss, model)], f"testing {name}")
    found = (job.facts for job in done)
    return {way: {task: next(found) for task in PAPER_TASKS} for way in ways}, next(found)


def _makers(sets: PieceSets) -> dict[str, Callable[[Path, bool], list[Piece]]]:
    """Name the sections in which a model appears, and the method that makes each one's sets."""
    if sets.model.writes_chorales:
        return {"chorales": sets.composed, "harmonizations": sets.harmonized}
    return {"melodies": sets.composed} if sets.model.writes_melodies else {}


def evaluate(
    all_sets: Sequence[PieceSets], models: Path, hymn_folder: Path | None = None
) -> dict[str, Any]:
    """Measure Bach and the model of each of `all_sets`, and return JSON values."""
    first = all_sets[0]
    executor, cache, held_out = first.executor, first.cache, _held_out(first.cache, first.count)
    result: dict[str, Any] = {
        "count": first.count,
        "seed": first.seed,
        "held_out": len(held_out),
        "models": {sets.model.name: sets.describe(models) for sets in all_sets},
        **{section: {} for section in SECTIONS},
        "unfilled": [],
        "errors": {},
    }
    bach_job = Job(_bach_metrics, cache)
    executor.expect([bach_job])
    # A set is measured by one worker while the others go on to the next.
    pending: dict[tuple[str, str], Iterator[Metrics]] = {
        ("harmonizations", "Bach"): executor.each(_measure, ["harmonizations"], held_out, cache)
    }
    for sets in all_sets:
        if sets.model.only_harmonizes:
            arguments = (sets.model.name, hymn_folder, sets.seed, cache)
            pending["hymns", sets.model.name] = executor.each(measure_hymns, [models], *arguments)
        for section, make in _makers(sets).items():
            for stage in ("raw", "published"):
                name = f"{sets.model.name} {stage}"
                try:
                    pieces = make(models, stage == "raw")
                    pending[section, name] = executor.each(_measure, [section], pieces, cache)
                except UnfilledSet as failure:
                    result["unfilled"].append(f"No {section} for {name}: {failure}.")
        if sets.model.writes_chorales:
            facts = result["models"][sets.model.name]
            errors, facts["held_out_loss"] = accuracy(sets, models, facts["weights"])
            result["errors"] |= errors
    result["chorales"]["Bach"], controls = executor.run([bach_job], "measuring Bach")[0].facts
    for (section, name), [found] in pending.items():
        if (areas := found.pop("detection", None)) and controls:
            found["detection"] = detection.summary(areas, controls)
        result[section][name] = found
    return result
