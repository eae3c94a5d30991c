"""Writing anew the few beats round each error that the sampler has left in a setting."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from generator.compose.acceptance import avoidable_faults
from generator.compose.models import Composer
from generator.harmonize.spans import joined, reopened
from generator.music.metre import QUARTER
from generator.music.piece import Note, Piece, Span
from generator.music.task import Task

REACH = (3 * QUARTER, 5 * QUARTER, 8 * QUARTER)  # on either side of a fault, try by try


def _repair_task(task: Task, piece: Piece, ticks: Iterable[int], reach: int) -> Task:
    """Make the task of writing again the made notes that sound within `reach` of these ticks."""
    near = joined(Span(max(tick - reach, 0), tick + reach) for tick in ticks)
    given = list(map(set, task.given.voices))

    def is_redone(voice: int, note: Note) -> bool:
        is_near = any(note.start < end and start < note.end for start, end in near)
        return is_near and note not in given[voice]

    kept, spans = reopened(piece, is_redone)
    return replace(task, given=kept, open=spans)


def repaired(composer: Composer, task: Task, pieces: Sequence[Piece], seed: int) -> list[Piece]:
    """Repair each setting of a task, keeping a new passage only if it leaves fewer faults."""

    def faults(piece: Piece) -> list[int]:
        return [tick for tick, _ in avoidable_faults(piece, task)]

    best = [(faults(piece), piece) for piece in pieces]
    for reach in REACH:
        faulty = [number for number, (ticks, _) in enumerate(best) if ticks]
        if not faulty:
            break
        tasks = [_repair_task(task, best[number][1], best[number][0], reach) for number in faulty]
        seeds = [seed + reach + number for number in faulty]
        for number, piece in zip(faulty, composer.complete(tasks, seeds), strict=True):
            best[number] = min(best[number], (faults(piece), piece), key=lambda pair: len(pair[0]))
    return [piece for _, piece in best]
