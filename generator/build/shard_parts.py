"""The batches that one runner composed, as files for another runner to gather."""

from collections.abc import Sequence
from pathlib import Path

from generator.build.archive import decode_night, encode_night
from generator.compose.batches import Batch, compose_batches
from generator.errors import UserError
from generator.files import write_atomically
from generator.jobs.executor import CachedExecutor
from generator.jobs.fingerprints import digest
from generator.jobs.shards import Shard
from generator.music.entry import Entry


def _part_path(parts: Path, batch: Batch) -> Path:
    return parts / f"{digest(batch)[:16]}.jsonl"


def write_parts(
    batches: Sequence[Batch], shard: Shard, parts: Path, models: Path, executor: CachedExecutor
) -> int:
    """Compose a shard's batches that `parts` lacks, and count their pieces."""
    share = shard.take(batches)
    missing = [batch for batch in share if not _part_path(parts, batch).exists()]
    parts.mkdir(parents=True, exist_ok=True)
    for batch, filled in zip(missing, compose_batches(missing, models, executor), strict=True):
        write_atomically(_part_path(parts, batch), encode_night(batch.seed, "", 0, filled))
    return sum(len(batch.slots) for batch in share)


def read_part(parts: Path, batch: Batch) -> list[Entry]:
    path = _part_path(parts, batch)
    if not path.exists():
        raise UserError(
            f"{parts} lacks pieces {batch.slots[0].number} to {batch.slots[-1].number}; run every "
            "shard with the same --seed, --count and configuration, and gather their parts there"
        )
    return list(decode_night(path, path.read_bytes()).entries)
