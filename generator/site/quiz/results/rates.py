"""How often listeners picked Bach, and whether that beats guessing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

# scipy.stats has both results, but takes a second to import.
from scipy.special import betainc, betaincinv

from generator.site.quiz.protocol import AGES, EXPERIENCE, PAPER_RATES, TYPES
from generator.site.quiz.results.answers import Answer

CONFIDENCE = 0.95
# The fields that rates are given by, with their usual order.
GROUPINGS = {"type": tuple(TYPES), "model": (), "experience": tuple(EXPERIENCE), "age": AGES}


@dataclass(frozen=True)
class Rate:
    """Of the `total` answers whose field `by` is `group`, `correct` picked Bach."""

    by: str
    group: str
    correct: int
    total: int

    @property
    def rate(self) -> float:
        return self.correct / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """The exact two-sided 95% interval (Clopper and Pearson, 1934)."""
        right, wrong, tail = self.correct, self.total - self.correct, (1 - CONFIDENCE) / 2
        low = float(betaincinv(right, wrong + 1, tail)) if right else 0.0
        high = float(betaincinv(right + 1, wrong, 1 - tail)) if wrong else 1.0
        return low, high

    @property
    def p_value(self) -> float:
        """The one-tailed binomial test: the chance that guessing gets this many right or more."""
        right, wrong = self.correct, self.total - self.correct
        return float(betainc(right, wrong + 1, 0.5)) if right else 1.0

    @property
    def paper(self) -> float | None:
        return PAPER_RATES[self.group] if self.by == "type" else None


def rates_of(answers: Sequence[Answer]) -> list[Rate]:
    """The overall rate, then each grouping's. A group without answers is left out."""
    if not answers:
        return []
    rates = [Rate("all", "all", sum(answer.correct for answer in answers), len(answers))]
    for by, order in GROUPINGS.items():
        totals = Counter(getattr(answer, by) for answer in answers)
        correct = Counter(getattr(answer, by) for answer in answers if answer.correct)
        groups = [group for group in order or sorted(totals) if group in totals]
        rates += [Rate(by, group, correct[group], totals[group]) for group in groups]
    return rates
