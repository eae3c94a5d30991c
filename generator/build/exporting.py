"""New pieces as loose files, for `compose`."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from generator.compose.batches import Batch, gather
from generator.harmonize.saving import save_set
from generator.harmonize.summary import describe
from generator.jobs.executor import failure_of, open_executor, progress
from generator.music.entry import Entry
from generator.readers.corpus import cache_corpus
from generator.render.bank import load_bank
from generator.render.formats import Sound, render
from generator.render.toolkit import native_toolkit


@dataclass(frozen=True)
class ExportOptions:
    """Where and how the pieces are written, and by how many processes."""

    out: Path
    formats: Sequence[str]
    sound: Sound
    paper: str
    models: Path
    cache: Path
    jobs: int | None


def _write(entry: Entry, options: ExportOptions, in_worker: bool) -> str:
    piece, formats = entry.piece, options.formats
    # A worker may crash, so it needs no further process to engrave in.
    toolkit = native_toolkit() if in_worker and {"svg", "pdf"} & set(formats) else None
    files = render(piece, formats, options.sound, paper=options.paper, toolkit=toolkit)
    stem = f"{entry.kind}-{entry.number:03}-{entry.id}"
    paths = save_set(options.out, stem, {f".{suffix}": data for suffix, data in files.items()})
    return f"{paths[0].with_suffix('')}  {describe(piece)}"


def export(batches: Sequence[Batch], options: ExportOptions) -> tuple[list[str], list[str]]:
    """Compose and write the pieces, replacing no file.

    Return a line about each piece that was written, and one about each that could not be.
    """
    options.out.mkdir(parents=True, exist_ok=True)
    if has_audio := "mp3" in options.formats:
        load_bank(options.sound.instrument, options.sound.soundfont, options.cache)
    # One batch keeps one process busy, and a second would only have to start.
    is_small = len(batches) == 1 and (not has_audio or len(batches[0].slots) < 4)
    writes: dict[str, Future[str]] = {}
    written, failed = [], []
    with open_executor(options.cache, options.jobs or (1 if is_small else None)) as executor:
        cache_corpus(executor.cache, executor.each)  # once, before every worker misses it

        def start_writing(entry: Entry) -> None:
            writes[entry.id] = executor.pool.submit(_write, entry, options, executor.jobs > 1)

        entries = gather(batches, options.models, executor, on_entry=start_writing)
        with progress("writing", len(entries)) as bar:
            for entry in entries:
                if reason := failure_of(writes[entry.id]):
                    failed.append(f"{entry.kind} {entry.number} was not written: {reason}")
                else:
                    written.append(writes[entry.id].result())
                bar.update()
    return written, failed
