"""Composing a night: in one process, or in shards whose parts one process gathers."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from generator.build.archive import Archive
from generator.build.night_file import DamagedFile, decode_night, encode_night
from generator.build.options import BuildOptions
from generator.build.schedule import plan_night
from generator.compose.batches import Batch, compose_batches, gather, load_in_workers
from generator.compose.models import DEFAULT_MODEL
from generator.errors import UserError
from generator.files import write_atomically
from generator.jobs.executor import CachedExecutor, open_executor
from generator.jobs.fingerprints import digest
from generator.jobs.shards import Shard
from generator.music.entry import Entry
from generator.readers.corpus import load_corpus

log = logging.getLogger(__name__)


def _plan(options: BuildOptions, archive: Archive) -> list[Batch]:
    corpus = load_corpus(options.cache)
    return plan_night(options.seed, options.count, options.config.counts, corpus, archive.nights)


def compose_night(
    options: BuildOptions,
    archive: Archive,
    executor: CachedExecutor,
    on_entry: Callable[[Entry], object],
) -> None:
    """Archive the night when all of it has passed the acceptance checks, or not at all."""
    if not options.parts:
        load_in_workers(DEFAULT_MODEL, options.models, executor)
    batches = _plan(options, archive)
    ready = None
    if options.parts:
        _require_parts(batches, options.parts)
        ready = _complete_parts(batches, options.parts, options.models, executor)
    entries = gather(
        batches,
        options.models,
        executor,
        date=options.night,
        taken=archive.ids,
        ready=ready,
        on_entry=on_entry,
    )
    archive.add(options.seed, options.night, entries)


def compose_shard(options: BuildOptions, shard: Shard, parts: Path) -> int:
    """Write one runner's share of the night into `parts`, and count its pieces."""
    parts.mkdir(parents=True, exist_ok=True)
    share = shard.take(_plan(options, Archive(options.archive)))
    with open_executor(options.cache, options.jobs) as executor:
        _complete_parts(share, parts, options.models, executor, save=True)
    return sum(len(batch.slots) for batch in share)


def _part_path(parts: Path, batch: Batch) -> Path:
    """Name a part by its place in the night, which does not depend on the archive."""
    place = digest(batch.seed, batch.kind, [slot.number for slot in batch.slots])
    return parts / f"{place[:16]}.jsonl"


def _require_parts(batches: Sequence[Batch], parts: Path) -> None:
    for batch in batches:
        if not _part_path(parts, batch).exists():
            first, last = batch.slots[0].number, batch.slots[-1].number
            raise UserError(
                f"{parts} lacks pieces {first} to {last}; run every shard with the same --seed, "
                "--count and configuration, and gather their parts there"
            )


def _read_part(parts: Path, batch: Batch) -> list[Entry] | None:
    """Read a batch's pieces, unless the part is missing, damaged or for other tunes."""
    path = _part_path(parts, batch)
    if not path.exists():
        return None
    with suppress(DamagedFile):
        part = decode_night(path, path.read_bytes())
        if part.seed == digest(batch):
            return list(part.entries)
    log.info("%s is damaged or was planned from another archive, so it is composed again", path)
    return None


def _complete_parts(
    batches: Sequence[Batch],
    parts: Path,
    models: Path,
    executor: CachedExecutor,
    save: bool = False,
) -> list[list[Entry]]:
    """Return each batch's pieces, composing those that `parts` does not supply."""
    found = [_read_part(parts, batch) or [] for batch in batches]
    missing = [place for place, entries in enumerate(found) if not entries]
    composed = compose_batches([batches[place] for place in missing], models, executor)
    for place, entries in zip(missing, composed, strict=True):
        found[place] = entries
        if save:
            data = encode_night(digest(batches[place]), "", 0, entries)
            write_atomically(_part_path(parts, batches[place]), data)
    return found
