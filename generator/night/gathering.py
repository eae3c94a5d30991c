"""Composing batches on all cores, or taking them from other runners' parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from generator.archive import decode_night, encode_night
from generator.errors import UserError
from generator.files import write_atomically
from generator.music.entry import Entry
from generator.night.composing import fill_batch
from generator.night.programme import Batch
from generator.work.fingerprints import digest
from generator.work.shards import Shard
from generator.work.workshop import CachedWorkshop, progress

MOST_TAKES = 8


def _compose(
    batches: Sequence[Batch], models: Path, workshop: CachedWorkshop
) -> Iterator[list[Entry]]:
    """Set the workers going. Each batch's pieces come in order, as soon as they are there."""
    results = workshop.each(fill_batch, batches, models)
    return _counted(results, sum(len(batch.slots) for batch in batches))


def _counted(results: Iterable[list[Entry]], total: int) -> Iterator[list[Entry]]:
    with progress("composing", total) as bar:
        for filled in results:
            bar.update(len(filled))
            yield filled


def _part_path(parts: Path, batch: Batch) -> Path:
    return parts / f"{digest(batch)[:16]}.jsonl"


def write_parts(
    batches: Sequence[Batch], shard: Shard, parts: Path, models: Path, workshop: CachedWorkshop
) -> int:
    """Compose a shard's batches that `parts` lacks, and count their pieces."""
    share = shard.take(batches)
    missing = [batch for batch in share if not _part_path(parts, batch).exists()]
    parts.mkdir(parents=True, exist_ok=True)
    for batch, filled in zip(missing, _compose(missing, models, workshop), strict=True):
        write_atomically(_part_path(parts, batch), encode_night(batch.seed, "", 0, filled))
    return sum(len(batch.slots) for batch in share)


def _read_part(parts: Path, batch: Batch) -> list[Entry]:
    path = _part_path(parts, batch)
    if not path.exists():
        raise UserError(
            f"{parts} lacks pieces {batch.slots[0].number} to {batch.slots[-1].number}; run every "
            "shard with the same --seed, --count and configuration, and gather their parts there"
        )
    return list(decode_night(path, path.read_bytes()).entries)


def gather(
    batches: Sequence[Batch],
    models: Path,
    workshop: CachedWorkshop,
    *,
    date: str = "",
    taken: Iterable[str] = (),
    parts: Path | None = None,
    on_entry: Callable[[Entry], object] = lambda entry: None,
) -> list[Entry]:
    """One new piece for every slot, none of them with an id in `taken`.

    A batch knows nothing of the archive or of other batches, which is why shards agree with one
    process. The rare piece that exists already is found here, and composed again.
    """
    entries: list[Entry] = []
    seen: set[str] = set()
    for _ in range(MOST_TAKES):
        if parts:
            results = iter([_read_part(parts, batch) for batch in batches])
        else:
            results = _compose(batches, models, workshop)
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
        batches, parts = again, None
    raise UserError(
        f"{batches[0].model} keeps writing pieces that exist already; ask for fewer, "
        "or try another --seed"
    )
