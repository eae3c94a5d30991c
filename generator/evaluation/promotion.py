"""Whether newly trained weights may take the place of the current ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev

from scipy.special import stdtrit

from generator.compose.acceptance import LONGEST_COPY
from generator.evaluation.metrics import Figures

# The most that a published set may have of each figure; the last is for melodies.
LIMITS = {
    "parallels": 0.32,
    "copied_median": 6,
    "copied_max": LONGEST_COPY,
    "patchwork": 0.5,
    "copied_notes": 24,
}
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Verdict:
    """`current` is the current weights' style distance on each seed; `bound` follows from it."""

    failed_checks: list[str]
    figures: Figures = field(default_factory=dict)
    current: Sequence[float] = ()
    bound: float | None = None

    @property
    def promoted(self) -> bool:
        return not self.failed_checks


def spread_bound(distances: Sequence[float]) -> float:
    """What one more seed of the same weights would stay under 19 times in 20 (Student's t)."""
    n = len(distances)
    return float(
        fmean(distances) + stdtrit(n - 1, CONFIDENCE) * stdev(distances) * (1 + 1 / n) ** 0.5
    )


def broken_limits(figures: Figures) -> list[str]:
    return [
        f"{name.replace('_', ' ')} is {figures[name]:.3g}, over the limit of {limit}"
        for name, limit in LIMITS.items()
        if figures.get(name, 0) > limit
    ]


def decide(figures: Figures, current: Sequence[float]) -> Verdict:
    """With no `current` distances, only the limits count."""
    failed_checks, bound = broken_limits(figures), spread_bound(current) if current else None
    if bound is not None and figures["style_distance"] > bound:
        failed_checks.append(
            f"its distance from Bach's style is {figures['style_distance']:.2f}, "
            f"and the current weights stay under {bound:.2f}"
        )
    return Verdict(failed_checks, figures, current, bound)
