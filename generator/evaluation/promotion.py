"""Whether newly trained weights may take the place of the current ones, and putting them there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import NormalDist, fmean, stdev

from scipy.special import stdtrit

from generator.compose.acceptance import LONGEST_COPY
from generator.compose.reference import Reference, bach
from generator.compose.weights import CARD_FILE, copy_weights, set_aside
from generator.errors import UserError
from generator.evaluation import hymns, metrics
from generator.evaluation.detectors import detection
from generator.evaluation.evaluate import measure_hymns
from generator.evaluation.metrics import Metrics
from generator.evaluation.piece_sets import PieceSets, UnfilledSet
from generator.music.piece import Piece

# The most that a published set may have of each metric; the last is for melodies.
LIMITS = {
    "parallels": 0.32,
    "copied_median": 6,
    "copied_max": LONGEST_COPY,
    "patchwork": 0.5,
    "copied_notes": 24,
}
CONFIDENCE = 0.95

Areas = Mapping[str, float]  # under the ROC curve, by detector


@dataclass(frozen=True)
class Verdict:
    """Why the candidate is refused, if it is, with its `figures`.

    `current` is the current weights' style distance on each seed, and `bound` follows from it.
    `detection_bounds` has the highest area that each detector may reach.
    """

    objections: list[str]
    figures: Metrics = field(default_factory=dict)
    current: Sequence[float] = ()
    bound: float | None = None
    detection_bounds: Areas = field(default_factory=dict)

    @property
    def promoted(self) -> bool:
        return not self.objections


def prediction_bound(values: Sequence[float]) -> float:
    """Find what one more seed of the same weights stays under 19 times in 20 (Student's t)."""
    n = len(values)
    return float(fmean(values) + stdtrit(n - 1, CONFIDENCE) * stdev(values) * (1 + 1 / n) ** 0.5)


def detection_bounds(current: Sequence[Areas], pieces: int, others: int) -> dict[str, float]:
    """Find the areas that one more seed stays under 19 times in 20, for all detectors together.

    A few seeds can agree by chance, so their spread counts as at least an area's sampling error.
    Bonferroni's correction allows for the number of detectors.
    """
    if not (current and all(current)):
        return {}
    margin = NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / len(current[0]))
    bounds = {}
    for name in current[0]:
        areas = [each[name] for each in current]
        spread = max(stdev(areas), detection.standard_error(fmean(areas), pieces, others))
        bounds[name] = min(1.0, fmean(areas) + margin * spread * (1 + 1 / len(areas)) ** 0.5)
    return bounds


def broken_limits(found: Metrics) -> list[str]:
    return [
        f"{name.replace('_', ' ')} is {found[name]:.3g}, over the limit of {limit}"
        for name, limit in LIMITS.items()
        if found.get(name, 0) > limit
    ]


def _caught(areas: Areas, bounds: Areas) -> list[str]:
    if bounds and not areas:
        return ["its pieces have too few different tunes for the detectors"]
    return [
        f"it is easier to detect by {detection.DESCRIPTIONS[name]}: the area is {areas[name]:.2f}, "
        f"and the current weights stay under {bound:.2f}"
        for name, bound in bounds.items()
        if areas[name] > bound
    ]


def decide(found: Metrics, current: Sequence[Metrics], reference_size: int) -> Verdict:
    """Compare a candidate's set with the current weights' sets. With none, only limits count."""
    objections, distances = broken_limits(found), [each["style_distance"] for each in current]
    bound = prediction_bound(distances) if current else None
    if bound is not None and found["style_distance"] > bound:
        objections.append(
            f"its distance from Bach's style is {found['style_distance']:.2f}, "
            f"and the current weights stay under {bound:.2f}"
        )
    areas = [each["detection"] for each in current if "detection" in each]
    bounds = detection_bounds(areas, found["pieces"], reference_size)
    objections += _caught(found.get("detection", {}), bounds)
    return Verdict(objections, found, distances, bound, bounds)


def _measure(pieces: Sequence[Piece], reference: Reference) -> Metrics:
    found = {"pieces": len(pieces), **metrics.style(pieces, reference)}
    if len(pieces[0].voices) == 1:
        return found | {"copied_notes": metrics.borrowed_tunes(pieces, reference)["tune_max"]}
    found |= metrics.part_writing(pieces) | metrics.copying(pieces, reference.index)
    return found | {"detection": detection.detect(pieces, list(reference.pieces.values()))}


def compare(
    sets: PieceSets, candidate: Path, models: Path, seeds: int, reference: Reference
) -> Verdict:
    """Compose one set with the candidate, and `seeds` sets with the current weights."""
    try:
        found = _measure(sets.composed(candidate), reference)
    except UnfilledSet as failure:
        return Verdict([str(failure)])
    repetitions = range(0 if broken_limits(found) else seeds)
    try:
        current = [_measure(sets.composed(models, repetition=n), reference) for n in repetitions]
    except UnfilledSet:
        current = []  # weights that cannot fill a night set no standard
    return decide(found, current, len(reference.pieces))


def _reference(sets: PieceSets, corpus: Path | None) -> Reference:
    if corpus is None:
        return bach(sets.cache)
    melodies = sets.model.read_corpus(corpus)
    if len(melodies) < 2:
        raise UserError(f"one melody is not a style; put two or more in {corpus}")
    return Reference(melodies)


def promote(
    sets: PieceSets, candidate: Path, models: Path, seeds: int, corpus: Path | None = None
) -> Verdict:
    """Copy the model's weights from `candidate` over those in `models`, if they earn it.

    A model of chorales is compared with Bach, and any other with the pieces in `corpus`.
    """
    name = sets.model.name
    if sets.model.writes_chorales and corpus:
        raise UserError(f"{name} is compared with Bach's chorales; leave out --corpus")
    if not (sets.model.writes_chorales or corpus):
        wanted = "four-part hymns" if sets.model.only_harmonizes else "melodies"
        raise UserError(f"{name} is compared with a folder of {wanted}; name one with --corpus")
    offered = sets.describe(candidate)
    if not (models / name / CARD_FILE).exists():
        seeds = 0
    elif sets.describe(models)["weights"] == offered["weights"]:
        return Verdict(["the candidate is the same as the current weights"])
    if sets.model.only_harmonizes:
        found = measure_hymns(candidate, name, corpus, sets.seed, sets.cache)
        current = measure_hymns(models, name, corpus, sets.seed, sets.cache) if seeds else {}
        verdict = Verdict(hymns.shortfalls(found, current), found)
    else:
        verdict = compare(sets, candidate, models, seeds, _reference(sets, corpus))
    if verdict.promoted:
        set_aside(models / name, name)
        copy_weights(candidate / name, models / name, name)
    return verdict
