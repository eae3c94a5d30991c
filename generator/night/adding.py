"""Adding to the archive: a seed's programme, and the tunes in the user's melodies folder."""

from collections.abc import Callable
from pathlib import Path

from generator.archive import Archive
from generator.compose.models import DEFAULT_MODEL
from generator.music.entry import Entry
from generator.night.composing import prepare_worker
from generator.night.gathering import gather, write_parts
from generator.night.order import Order, today
from generator.night.programme import Batch, Slot, plan_night
from generator.readers.corpus import load_corpus
from generator.work.shards import Shard
from generator.work.workshop import CachedWorkshop, open_workshop

OnEntry = Callable[[Entry], object]


def _plan(order: Order, workshop: CachedWorkshop) -> list[Batch]:
    if not order.parts:
        for _ in range(min(workshop.jobs, order.count)):
            workshop.executor.submit(prepare_worker, DEFAULT_MODEL, order.models)
    return plan_night(order.seed, order.count, order.config.counts, load_corpus())


def add_night(order: Order, archive: Archive, workshop: CachedWorkshop, on_entry: OnEntry) -> None:
    """The night enters the archive when all of it has passed the rules, or not at all."""
    entries = gather(
        _plan(order, workshop),
        order.models,
        workshop,
        date=order.night,
        taken=archive.ids(),
        parts=order.parts,
        on_entry=on_entry,
    )
    archive.add(order.seed, order.night, entries)


def compose_shard(order: Order, shard: Shard, parts: Path) -> int:
    """Write one runner's share of the night into `parts`, and count its pieces."""
    with open_workshop(order.cache, order.jobs) as workshop:
        return write_parts(_plan(order, workshop), shard, parts, order.models, workshop)


def _melody_batch(path: Path) -> Batch:
    from generator.harmonize.options import Options
    from generator.harmonize.tasks import prepare

    job = prepare(path, Options())
    # Seeded by its notes, a tune is set once, however often its file is saved or renamed.
    seed = f"melody-{job.task.given.id}"
    return Batch("harmonization", DEFAULT_MODEL, seed, (Slot(1, job.made, task=job.task),))


def add_melodies(
    order: Order, archive: Archive, workshop: CachedWorkshop, engrave: OnEntry
) -> None:
    """Each new tune is engraved first: archived, one that cannot be would stop every build."""
    if not order.config.melodies:
        return
    from generator.readers.formats import melody_files

    read = workshop.each(_melody_batch, melody_files(order.config.melodies))
    batches = {batch.seed: batch for batch in read if not archive.seeded(batch.seed)}
    if not batches:
        return

    def keep(entry: Entry) -> None:
        engrave(entry)
        archive.add(entry.seed, entry.night, [entry])

    new = list(batches.values())
    gather(new, order.models, workshop, date=today(), taken=archive.ids(), on_entry=keep)
