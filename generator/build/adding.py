"""Adding to the archive: a seed's programme, and the tunes in the user's melodies folder."""

from collections.abc import Callable
from pathlib import Path

from generator.build.archive import Archive
from generator.build.options import BuildOptions, today
from generator.build.schedule import plan_night
from generator.build.shard_parts import read_part, write_parts
from generator.compose.batches import Batch, Slot, gather, prepare_worker
from generator.compose.models import DEFAULT_MODEL
from generator.jobs.executor import CachedExecutor, open_executor
from generator.jobs.shards import Shard
from generator.music.entry import Entry
from generator.readers.corpus import load_corpus

OnEntry = Callable[[Entry], object]


def _plan(order: BuildOptions, executor: CachedExecutor) -> list[Batch]:
    if not order.parts:
        for _ in range(min(executor.jobs, order.count)):
            executor.pool.submit(prepare_worker, DEFAULT_MODEL, order.models)
    return plan_night(order.seed, order.count, order.config.counts, load_corpus())


def add_night(
    order: BuildOptions, archive: Archive, executor: CachedExecutor, on_entry: OnEntry
) -> None:
    """The night enters the archive when all of it has passed the rules, or not at all."""
    batches = _plan(order, executor)
    entries = gather(
        batches,
        order.models,
        executor,
        date=order.night,
        taken=archive.ids(),
        ready=[read_part(order.parts, batch) for batch in batches] if order.parts else None,
        on_entry=on_entry,
    )
    archive.add(order.seed, order.night, entries)


def compose_shard(order: BuildOptions, shard: Shard, parts: Path) -> int:
    """Write one runner's share of the night into `parts`, and count its pieces."""
    with open_executor(order.cache, order.jobs) as executor:
        return write_parts(_plan(order, executor), shard, parts, order.models, executor)


def _melody_batch(path: Path) -> Batch:
    from generator.harmonize.options import HarmonizeOptions
    from generator.harmonize.tasks import prepare

    job = prepare(path, HarmonizeOptions())
    # Seeded by its notes, a tune is set once, however often its file is saved or renamed.
    seed = f"melody-{job.task.given.id}"
    return Batch("harmonization", DEFAULT_MODEL, seed, (Slot(1, job.made, task=job.task),))


def add_melodies(
    order: BuildOptions, archive: Archive, executor: CachedExecutor, engrave: OnEntry
) -> None:
    """Each new tune is engraved first: archived, one that cannot be would stop every build."""
    if not order.config.melodies:
        return
    from generator.readers.formats.files import melody_files

    read = executor.each(_melody_batch, melody_files(order.config.melodies))
    batches = {batch.seed: batch for batch in read if not archive.seeded(batch.seed)}
    if not batches:
        return

    def keep(entry: Entry) -> None:
        engrave(entry)
        archive.add(entry.seed, entry.night, [entry])

    new = list(batches.values())
    gather(new, order.models, executor, date=today(), taken=archive.ids(), on_entry=keep)
