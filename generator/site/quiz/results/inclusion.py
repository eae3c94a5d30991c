"""Which answers count: each run once, and by the paper's rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from generator.site.quiz.protocol import RUN, fills_a_run
from generator.site.quiz.results.answers import Answer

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


def _objection(run: Run, has_finished: bool) -> str | None:
    if len(run) < run[0].pairs:
        return INCOMPLETE
    # A later round follows a reveal, even if the first one was never handed in.
    if has_finished or run[0].round > 1:
        return LATER
    if len(run) != len(RUN) or not fills_a_run(answer.type for answer in run):
        return OTHER_PAIRS
    return None if all(answer.heard_both for answer in run) else UNHEARD


def select(answers: Iterable[Answer], everything: bool = False) -> Sample:
    """A person's first complete run, if both pieces of each of the paper's pairs were played.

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
            reason = None if everything else _objection(run, run[0].person in finished)
        if reason:
            left_out[reason].append(name)
        else:
            counted.append(run)
        finished.update(answer.person for answer in run if answer.position == answer.pairs)
    return Sample(counted, dict(left_out), copies.total() - len(copies))
