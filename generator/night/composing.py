"""Filling one batch with pieces that pass the per-piece rules. This runs in a worker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from generator.compose.models import Composer, load_composer
from generator.errors import UserError
from generator.evaluate.reference import bach
from generator.evaluate.standards import objections
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.music.task import Task
from generator.night.programme import BASELINE_MODEL, BATCH_SIZE, Batch, Slot
from generator.readers.corpus import load_corpus

# The candidates drawn for each open slot, round by round. Small calls cost nearly as much as
# full ones, so later rounds try several at once.
ROUNDS = (1, 1, 2, 4, 8, 8, 8)
ATTEMPTS_A_SOURCE = 4

_composer = cache(load_composer)


class _Candidate(NamedTuple):
    slot: Slot
    seed: int
    task: Task | None
    source: str


def prepare_worker(model: str, models: Path) -> None:
    """Pay for importing torch while the parent is still planning."""
    _composer(model, models)


def _candidate(batch: Batch, slot: Slot, attempt: int) -> _Candidate:
    task, source = slot.task, ""
    if slot.sources:
        source = slot.sources[(batch.take + attempt // ATTEMPTS_A_SOURCE) % len(slot.sources)]
        task = Task.rewriting(load_corpus().named(source).piece, slot.made)
    return _Candidate(slot, batch.seed_for(slot, attempt), task, source)


def _draw(batch: Batch, composer: Composer, candidates: Sequence[_Candidate]) -> list[Piece]:
    if tasks := [candidate.task for candidate in candidates if candidate.task]:
        return composer.complete(tasks, [candidate.seed for candidate in candidates], batch.raw)
    requests = [replace(batch.request, seed=candidate.seed) for candidate in candidates]
    primer = {"primer": batch.primer} if batch.primer else {}
    return composer.compose(requests, batch.raw, **primer)


def _objections(batch: Batch, candidate: _Candidate, piece: Piece) -> list[str]:
    if batch.raw or batch.model == BASELINE_MODEL:
        return []
    if candidate.source and _pitches(piece) == _pitches(
        load_corpus().named(candidate.source).piece
    ):
        return ["it is Bach's own setting"]
    return objections(piece, bach().index if batch.kind == "chorale" else None, candidate.task)


def _pitches(piece: Piece) -> list[list[tuple[int, int]]]:
    """Each voice's changes of pitch, so that a tie more or less makes no new setting."""
    return [
        [
            (note.start, note.pitch)
            for before, note in zip((None, *voice), voice, strict=False)
            if before is None or before.pitch != note.pitch
        ]
        for voice in piece.voices
    ]


def fill_batch(batch: Batch, models: Path) -> list[Entry]:
    """An entry for each slot, as yet without its night."""
    composer = _composer(batch.model, models)
    entries: dict[int, Entry] = {}
    reasons: Counter[str] = Counter()
    tried = 0
    for tries in ROUNDS:
        slots = [slot for slot in batch.slots if slot.number not in entries]
        waiting = [_candidate(batch, s, tried + i) for i in range(tries) for s in slots]
        tried += tries
        while waiting:
            some, waiting = waiting[:BATCH_SIZE], waiting[BATCH_SIZE:]
            for candidate, piece in zip(some, _draw(batch, composer, some), strict=True):
                slot = candidate.slot
                if slot.number in entries:
                    continue
                if found := _objections(batch, candidate, piece):
                    reasons[found[0]] += 1
                    continue
                entries[slot.number] = Entry(
                    piece=piece,
                    kind=batch.kind,
                    model=composer.name,
                    weights=composer.weights,
                    seed=batch.seed,
                    number=slot.number,
                    night="",
                    made=slot.made,
                    source=candidate.source,
                    selection=composer.selection,
                )
            waiting = [candidate for candidate in waiting if candidate.slot.number not in entries]
        if len(entries) == len(batch.slots):
            return [entries[slot.number] for slot in batch.slots]
    raise UserError(_failure(batch, set(entries), reasons))


def _failure(batch: Batch, filled: set[int], reasons: Counter[str]) -> str:
    slot = next(slot for slot in batch.slots if slot.number not in filled)
    wanted, remedy = f"{batch.kind} {slot.number}", "try another --seed, or other weights"
    if slot.task:
        wanted = f"the melody {slot.task.given.title!r}"
        remedy = "take it out of the melodies folder; `harmonize` can still set it"
    return (
        f"none of {batch.model}'s {sum(ROUNDS)} tries for {wanted} passed the per-piece rules "
        f"(for example: {reasons.most_common(1)[0][0]}); {remedy}"
    )
