"""Composing many pieces: batches that any process can fill with pieces that pass the checks."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from generator.compose.acceptance import failed_checks
from generator.compose.models import Composer, load_composer, model_named
from generator.compose.reference import bach
from generator.errors import UserError
from generator.jobs.executor import CachedExecutor, progress
from generator.jobs.fingerprints import digest
from generator.music.entry import Entry, Kind
from generator.music.piece import Piece
from generator.music.task import VOICE_LETTERS, Request, Task
from generator.readers.corpus import load_corpus

# The candidates drawn for each open slot, round by round. Small calls cost nearly as much as
# full ones, so later rounds try several at once.
ROUNDS = (1, 1, 2, 4, 8, 8, 8)
ATTEMPTS_A_SOURCE = 4
BATCH_SIZE = 32
MOST_TAKES = 8
_ANYTHING = Request(seed=0)

_composer = cache(load_composer)


@dataclass(frozen=True)
class Slot:
    """One piece to be made: its place in the build, and the voices to write.

    A harmonization has either Bach's `sources`, to be tried in turn, or a user's `task`.
    """

    number: int
    made: str = VOICE_LETTERS
    sources: tuple[str, ...] = ()
    task: Task | None = None


@dataclass(frozen=True)
class Batch:
    """Slots that one call of a composer fills. The same batch gives the same pieces.

    `request` holds what is asked of every new piece. `take` rises when a slot is composed again
    because its piece was in the archive already.
    """

    kind: Kind
    model: str
    seed: str
    slots: tuple[Slot, ...] = ()
    request: Request = _ANYTHING
    primer: Piece | None = None
    raw: bool = False
    take: int = 0

    def seed_for(self, slot: Slot, attempt: int) -> int:
        return int(digest(self.seed, self.kind, slot.number, self.take, attempt)[:12], 16)


def in_batches(pattern: Batch, slots: Sequence[Slot]) -> list[Batch]:
    """Copies of a batch that share the slots evenly, whatever the number of processes."""
    parts = -(-len(slots) // BATCH_SIZE)
    shares = (slots[i * len(slots) // parts : (i + 1) * len(slots) // parts] for i in range(parts))
    return [replace(pattern, slots=tuple(share)) for share in shares]


def new_pieces(pattern: Batch, total: int, first: int = 1) -> list[Batch]:
    made = "" if pattern.kind == "melody" else VOICE_LETTERS
    return in_batches(pattern, [Slot(number, made) for number in range(first, first + total)])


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


def _failed_checks(batch: Batch, candidate: _Candidate, piece: Piece) -> list[str]:
    if batch.raw or model_named(batch.model).is_baseline:
        return []
    if candidate.source and _pitches(piece) == _pitches(
        load_corpus().named(candidate.source).piece
    ):
        return ["it is Bach's own setting"]
    return failed_checks(piece, bach().index if batch.kind == "chorale" else None, candidate.task)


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
                if found := _failed_checks(batch, candidate, piece):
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


def compose_batches(
    batches: Sequence[Batch], models: Path, executor: CachedExecutor
) -> Iterator[list[Entry]]:
    """Set the workers going. Each batch's pieces come in order, as soon as they are there."""
    results = executor.each(fill_batch, batches, models)
    return _counted(results, sum(len(batch.slots) for batch in batches))


def _counted(results: Iterable[list[Entry]], total: int) -> Iterator[list[Entry]]:
    with progress("composing", total) as bar:
        for filled in results:
            bar.update(len(filled))
            yield filled


def gather(
    batches: Sequence[Batch],
    models: Path,
    executor: CachedExecutor,
    *,
    date: str = "",
    taken: Iterable[str] = (),
    ready: Sequence[list[Entry]] | None = None,
    on_entry: Callable[[Entry], object] = lambda entry: None,
) -> list[Entry]:
    """One new piece for every slot, none of them with an id in `taken`.

    A batch knows nothing of the archive or of other batches, which is why shards agree with one
    process. The rare piece that exists already is found here, and composed again. `ready`
    holds each batch's pieces where shards have composed them.
    """
    entries: list[Entry] = []
    seen: set[str] = set()
    for _ in range(MOST_TAKES):
        results = ready or compose_batches(batches, models, executor)
        seen.update(taken)  # only now, so that a large archive is read while the workers compose
        again = []
        for batch, filled in zip(batches, results, strict=True):
            repeats = []
            for slot, entry in zip(batch.slots, filled, strict=True):
                if entry.id in seen:
                    repeats.append(slot)
                    continue
                seen.add(entry.id)
                entries.append(replace(entry, night=date))
                on_entry(entries[-1])
            if repeats:
                again.append(replace(batch, slots=tuple(repeats), take=batch.take + 1))
        if not again:
            return sorted(entries, key=lambda entry: entry.number)
        batches, ready = again, None
    raise UserError(
        f"{batches[0].model} keeps writing pieces that exist already; ask for fewer, "
        "or try another --seed"
    )
