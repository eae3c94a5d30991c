"""New pieces as loose files, for `compose`."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from generator.compose.batches import Batch, gather
from generator.files import write_atomically
from generator.jobs.executor import open_executor, progress
from generator.music.entry import Entry
from generator.paths import current_cache
from generator.readers.corpus import load_corpus
from generator.render.bank import load_bank
from generator.render.formats import Sound, render


def _write(entry: Entry, out: Path, formats: Sequence[str], sound: Sound) -> str:
    # With the id in its name, a file is never replaced by other music.
    stem = out / f"{entry.kind}-{entry.number:03}-{entry.id}"
    for suffix, data in render(entry.piece, formats, sound).items():
        write_atomically(stem.with_suffix(f".{suffix}"), data)
    piece = entry.piece
    return f"{stem}  {piece.key}, {piece.metre}, {piece.bar_numbers[-1]} bars"


def export(
    batches: Sequence[Batch],
    out: Path,
    formats: Sequence[str],
    sound: Sound,
    models: Path,
    jobs: int | None,
) -> list[str]:
    """Compose and write the pieces, and describe each in a line."""
    out.mkdir(parents=True, exist_ok=True)
    load_corpus()  # into the cache once, before every worker misses it
    if "mp3" in formats:
        load_bank(sound.instrument, sound.soundfont, sound.cache)
    writes: dict[int, Future[str]] = {}
    # One batch keeps one process busy, and a second would only have to start.
    alone = len(batches) == 1 and ("mp3" not in formats or len(batches[0].slots) < 4)
    with open_executor(current_cache(), jobs or (1 if alone else None)) as executor:

        def start_writing(entry: Entry) -> None:
            writes[entry.number] = executor.pool.submit(_write, entry, out, formats, sound)

        gather(batches, models, executor, on_entry=start_writing)
        lines = []
        with progress("writing", len(writes)) as bar:
            for number in sorted(writes):
                lines.append(writes[number].result())
                bar.update()
    return lines
