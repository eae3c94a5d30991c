"""Choosing among finished particles by the acceptance checks."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from generator.compose.acceptance import failed_checks
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.music.task import Task

CHECKED_PARTICLES = 3  # the lighter ones share nearly all their past with these
TRIES = 2  # at a task, before the setting that fails the fewest checks is taken
WORTH_A_RETRY = 100 * QUARTER  # a longer piece would only have its one fault elsewhere


def least_faulted(candidates: Iterable[Piece], task: Task | None = None) -> tuple[int, Piece]:
    """Take the first candidate that fails no check, or else the best; count what it fails."""
    judged = []
    for piece in islice(candidates, CHECKED_PARTICLES):
        judged.append((len(failed_checks(piece, task=task)), piece))
        if not judged[-1][0]:
            break
    return min(judged, key=lambda pair: pair[0])


def _is_worth_a_retry(task: Task) -> bool:
    """`harmonize` repairs a faulty passage, but a plain setting's lines must return alike."""
    return task.given.length <= WORTH_A_RETRY and (task.plain or not task.for_choir)


def best_settings(
    tasks: Sequence[Task], draw: Callable[[list[int]], Sequence[Iterable[Piece]]]
) -> list[Piece]:
    """Set each task. `draw` gives candidates, the best first, for the tasks of these numbers."""
    best: dict[int, tuple[int, Piece]] = {}
    waiting = list(range(len(tasks)))
    for _ in range(TRIES):
        for i, candidates in zip(waiting, draw(waiting), strict=True):
            choice = least_faulted(candidates, tasks[i])
            best[i] = min(best.get(i, choice), choice, key=lambda pair: pair[0])
        waiting = [i for i in waiting if best[i][0] and _is_worth_a_retry(tasks[i])]
    return [best[i][1] for i in range(len(tasks))]
