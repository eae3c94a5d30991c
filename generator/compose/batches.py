"""Composing many pieces: batches that any process can fill with pieces that pass the checks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from generator.compose.acceptance import LONGEST_COPY, failed_checks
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
ROUNDS_FOR_A_TUNE = ROUNDS[:4]
# A tune of Bach's that failed once mostly fails again, so the second round tries the next tune too.
ROUNDS_FOR_BACHS_TUNES = (1, 3, 4, 8, 8, 8)
ATTEMPTS_A_SOURCE = 2
# Every batch pays for its own later rounds, so a large night has larger batches.
BATCH_SIZE, LARGEST_BATCH = 32, 50
MOST_TAKES = 8
WHOLE_SETTING = "ATB"
LEAST_FAULTY = (
    "No try at this tune passed the per-piece rules, so the one that broke the fewest was taken. "
    "No person listened or chose."
)
_ANYTHING = Request(seed=0)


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


def in_batches(pattern: Batch, slots: Sequence[Slot], among: int = 0) -> list[Batch]:
    """Make copies of a batch that share the slots evenly, whatever the number of processes.

    `among` counts all the pieces that are composed together, which must make four batches or more
    before a batch grows beyond the usual size.
    """
    size = min(max(BATCH_SIZE, max(among, len(slots)) // 4), LARGEST_BATCH)
    parts = -(-len(slots) // size)
    shares = (slots[i * len(slots) // parts : (i + 1) * len(slots) // parts] for i in range(parts))
    return [replace(pattern, slots=tuple(share)) for share in shares]


def new_pieces(pattern: Batch, total: int, first: int = 1, among: int = 0) -> list[Batch]:
    """Make batches for `total` pieces from nothing, numbered from `first`."""
    made = "" if pattern.kind == "melody" else VOICE_LETTERS
    slots = [Slot(number, made) for number in range(first, first + total)]
    return in_batches(pattern, slots, among)


class _Candidate(NamedTuple):
    """One try at a slot. `source` names the chorale of Bach's that `task` comes from."""

    slot: Slot
    seed: int
    task: Task | None
    source: str
    made: str


@cache
def _composer(model: str, folders: tuple[Path, Path]) -> Composer:
    """Load a model from the folders of the weights and the cache, once a process."""
    return load_composer(model, *folders)


def _load(model: str, models: Path, cache_folder: Path) -> None:
    _composer(model, (models, cache_folder))


def load_in_workers(model: str, models: Path, executor: CachedExecutor) -> None:
    """Have the workers start and load a model while this process is still planning."""
    for _ in range(executor.jobs):
        executor.pool.submit(_load, model, models, executor.cache.root)


def _candidate(batch: Batch, slot: Slot, attempt: int, cache_folder: Path) -> _Candidate:
    seed = batch.seed_for(slot, attempt)
    if not slot.sources:
        return _Candidate(slot, seed, slot.task, "", slot.made)
    source = slot.sources[(batch.take + attempt // ATTEMPTS_A_SOURCE) % len(slot.sources)]
    chorale = load_corpus(cache_folder).named(source)
    # Given more than the tune of a chorale that it was trained on, a model recalls the rest.
    made = slot.made if chorale.held_out else WHOLE_SETTING
    return _Candidate(slot, seed, Task.rewriting(chorale.piece, made), source, made)


def _draw(batch: Batch, composer: Composer, candidates: Sequence[_Candidate]) -> list[Piece]:
    if tasks := [candidate.task for candidate in candidates if candidate.task]:
        return composer.complete(tasks, [candidate.seed for candidate in candidates], batch.raw)
    requests = [replace(batch.request, seed=candidate.seed) for candidate in candidates]
    primer = {"primer": batch.primer} if batch.primer else {}
    return composer.compose(requests, batch.raw, **primer)


def _pitch_changes(piece: Piece) -> list[list[tuple[int, int]]]:
    """List each voice's changes of pitch, so that a tie more or less makes no new setting."""
    return [
        [
            (note.start, note.pitch)
            for before, note in zip((None, *voice), voice, strict=False)
            if before is None or before.pitch != note.pitch
        ]
        for voice in piece.voices
    ]


def _faults(batch: Batch, candidate: _Candidate, piece: Piece, cache_folder: Path) -> list[str]:
    """Say why a piece may not be published; nothing if it may."""
    if batch.raw or model_named(batch.model).is_baseline:
        return []
    if candidate.source:
        original = load_corpus(cache_folder).named(candidate.source).piece
        if _pitch_changes(piece) == _pitch_changes(original):
            return ["it is Bach's own setting"]
        # Where Bach's bass is given too, long stretches can only be as he wrote them.
        copied = candidate.made == WHOLE_SETTING and bach(cache_folder).index.longest(piece)
        if copied and copied.beats > LONGEST_COPY:
            return [f"{copied.beats:g} beats of it are in {copied.source}"]
    index = bach(cache_folder).index if batch.kind == "chorale" else None
    return failed_checks(piece, index, candidate.task)


def _rounds(batch: Batch) -> tuple[int, ...]:
    if any(slot.task for slot in batch.slots):
        return ROUNDS_FOR_A_TUNE
    return ROUNDS_FOR_BACHS_TUNES if any(slot.sources for slot in batch.slots) else ROUNDS


def fill_batch(batch: Batch, models: Path, cache_folder: Path) -> list[Entry]:
    """Compose an entry for each slot, as yet without its night.

    A user's tune is always set: if no try passes the checks, it gets the one that fails fewest.
    """
    composer = _composer(batch.model, (models, cache_folder))
    best: dict[int, tuple[list[str], _Candidate, Piece]] = {}  # with its faults, by slot number

    def is_open(slot: Slot) -> bool:
        return slot.number not in best or bool(best[slot.number][0])

    tried = 0
    for tries in _rounds(batch):
        slots, attempts = list(filter(is_open, batch.slots)), range(tried, tried + tries)
        waiting = [
            _candidate(batch, s, attempt, cache_folder) for attempt in attempts for s in slots
        ]
        tried += tries
        while waiting:
            some, waiting = waiting[:LARGEST_BATCH], waiting[LARGEST_BATCH:]
            for candidate, piece in zip(some, _draw(batch, composer, some), strict=True):
                if is_open(candidate.slot):
                    faults = _faults(batch, candidate, piece, cache_folder)
                    number = candidate.slot.number
                    if number not in best or len(faults) < len(best[number][0]):
                        best[number] = faults, candidate, piece
            waiting = [candidate for candidate in waiting if is_open(candidate.slot)]
    return [_entry(batch, composer, *best[slot.number]) for slot in batch.slots]


def _entry(
    batch: Batch, composer: Composer, faults: list[str], candidate: _Candidate, piece: Piece
) -> Entry:
    if faults and not candidate.slot.task:
        raise UserError(
            f"none of {batch.model}'s {sum(_rounds(batch))} tries for {batch.kind} "
            f"{candidate.slot.number} passed the per-piece rules (for example: {faults[0]}); try "
            "another --seed, or other weights"
        )
    return Entry(
        piece=piece,
        kind=batch.kind,
        model=composer.name,
        weights=composer.weights,
        seed=batch.seed,
        number=candidate.slot.number,
        night="",
        made=candidate.made,
        source=candidate.source,
        selection=LEAST_FAULTY if faults else composer.selection,
    )


def compose_batches(
    batches: Sequence[Batch], models: Path, executor: CachedExecutor
) -> Iterator[list[Entry]]:
    """Set the workers going. Each batch's pieces come in order, as soon as they are there."""
    results = executor.each(fill_batch, batches, models, executor.cache.root)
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
    """Compose one new piece for every slot, none of them with an id in `taken`.

    A batch knows nothing of the archive or of other batches, which is why shards agree with one
    process. The rare piece that exists already is found here, and composed again. `ready`
    holds each batch's pieces where shards have composed them.
    """
    entries: list[Entry] = []
    seen = set(taken)
    for _ in range(MOST_TAKES):
        results = ready or compose_batches(batches, models, executor)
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
