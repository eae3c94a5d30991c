"""Which answers count, how often they picked Bach, and whether that beats guessing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# scipy.stats has both results, but takes a second to import.
from scipy.special import betainc, betaincinv

from generator.site.quiz.protocol import AGES, EXPERIENCE, PAPER_RATES, RUN, TYPES, fills_a_run
from generator.site.quiz.results.logs import Answer

CONFIDENCE = 0.95
# The fields that rates are given by, with their usual order.
GROUPINGS = {"type": tuple(TYPES), "model": (), "experience": tuple(EXPERIENCE), "age": AGES}

# Why a run is left out.
DISPUTED = "copies that disagree"
INCOMPLETE = "incomplete"
LATER = "not the person's first complete run"
OTHER_PAIRS = "not the paper's five pairs"
UNHEARD = "a piece was not played"

Run = list[Answer]


@dataclass(frozen=True)
class Sample:
    """The `runs` that count, the ids of the others by reason, and the answers seen before."""

    runs: list[Run]
    left_out: dict[str, list[str]]
    repeated: int

    @property
    def answers(self) -> list[Answer]:
        return [answer for run in self.runs for answer in run]

    @property
    def people(self) -> int:
        return len({run[0].person for run in self.runs})


def _is_disputed(run: Run) -> bool:
    headings = {(a.person, a.age, a.experience, a.round, a.pairs) for a in run}
    return len(headings) > 1 or len({answer.position for answer in run}) < len(run)


def _exclusion(run: Run, has_finished: bool) -> str | None:
    if len(run) < run[0].pairs:
        return INCOMPLETE
    # A later round follows a reveal, even if the first one was never handed in.
    if has_finished or run[0].round > 1:
        return LATER
    if len(run) != len(RUN) or not fills_a_run(answer.type for answer in run):
        return OTHER_PAIRS
    return None if all(answer.heard_both for answer in run) else UNHEARD


def select(answers: Iterable[Answer], everything: bool = False) -> Sample:
    """Keep a person's first complete run, if both pieces of each of its five pairs were played.

    With `everything`, all runs count but those of which two different versions were handed in.
    Neither the order of the answers nor how often they come changes what counts.
    """
    copies = Counter(answers)
    runs: dict[str, Run] = defaultdict(list)
    for answer in sorted(copies, key=lambda answer: (answer.run, answer.position)):
        runs[answer.run].append(answer)

    counted, left_out = [], defaultdict(list)
    finished: set[str] = set()
    # A run's id begins with the time at which it was started.
    for name, run in runs.items():
        if _is_disputed(run):
            reason: str | None = DISPUTED
        else:
            reason = None if everything else _exclusion(run, run[0].person in finished)
        if reason:
            left_out[reason].append(name)
        else:
            counted.append(run)
        finished.update(answer.person for answer in run if answer.position == answer.pairs)
    return Sample(counted, dict(left_out), copies.total() - len(copies))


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
    """Give the overall rate, then each grouping's. A group without answers is left out."""
    if not answers:
        return []
    rates = [Rate("all", "all", sum(answer.correct for answer in answers), len(answers))]
    for by, order in GROUPINGS.items():
        totals = Counter(getattr(answer, by) for answer in answers)
        correct = Counter(getattr(answer, by) for answer in answers if answer.correct)
        groups = [group for group in order or sorted(totals) if group in totals]
        rates += [Rate(by, group, correct[group], totals[group]) for group in groups]
    return rates
