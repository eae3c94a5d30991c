"""A site of many years: its size, a cold rebuild, and adding one night with a warm cache.

    python -m benchmarks.scale [--pieces 10000] [--shortcut]

The archive is filled with variants of Bach's chorales, which are as long as the composed ones.
A cold rebuild of 10,000 is long. With --shortcut some 40 chorales are rendered, and their
variants borrow the cache entries, which leaves out the cold figure.
"""

import argparse
import gzip
import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import count, islice
from pathlib import Path

from benchmarks.measuring import measure
from generator.build.archive import Archive
from generator.build.options import BuildOptions
from generator.build.publisher import MOST_RECORDINGS, open_publisher
from generator.config import Config
from generator.jobs.cache import Product
from generator.jobs.fingerprints import files_under
from generator.jobs.job import job_key
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.readers.corpus import Chorale, load_corpus
from generator.site.piece_files import piece_jobs
from generator.site.quiz.matching import LONGEST

NIGHT = 24


def _variant(piece: Piece, number: int) -> Piece:
    """The piece with some alto notes an octave higher, as the bits of `number` say."""
    soprano, alto, *lower = piece.voices
    moved = (note.transposed(12 * (number >> place & 1), 0) for place, note in enumerate(alto))
    return replace(piece, voices=(soprano, tuple(moved), *lower), title="")


def _pieces(stock: list[Chorale]) -> Iterator[tuple[Chorale, Piece]]:
    seen = set()
    for number in count(1):
        for chorale in stock:
            piece = _variant(chorale.piece, number)
            if piece.id not in seen:
                seen.add(piece.id)
                yield chorale, piece


def fill_archive(folder: Path, total: int, kinds: int | None) -> dict[str, str]:
    """Archive `total` pieces in nights of 24, and return the chorale behind each id."""
    usual = [chorale for chorale in load_corpus().chorales if chorale.piece.length <= LONGEST]
    pieces = islice(_pieces(usual[:: len(usual) // (kinds or len(usual))]), total)
    archive, origins = Archive(folder), {}
    for age in range(-(-total // NIGHT), 0, -1):
        night, entries = (date.today() - timedelta(age)).isoformat(), []
        for number, (chorale, piece) in enumerate(islice(pieces, NIGHT), 1):
            entry = Entry(piece, "chorale", "cantor", "benchmark", night, number, night)
            if chorale.held_out:
                entry = replace(entry, kind="harmonization", made="A", source=chorale.name)
            entries.append(entry)
            origins[entry.id] = chorale.name
        archive.add(night, night, entries)
    return origins


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in files_under(folder))


def borrow_products(options: BuildOptions, origins: dict[str, str]) -> None:
    entries = Archive(options.archive).entries()
    with open_publisher(options) as publisher:
        executor, jobs_of = publisher.executor, partial(piece_jobs, settings=publisher.settings)
        lenders = {origins[entry.id]: jobs_of(entry, full=True) for entry in entries}
        executor.run([job for jobs in lenders.values() for job in jobs])
        products = {name: executor.run(jobs) for name, jobs in lenders.items()}
        for place, entry in enumerate(entries):
            jobs = jobs_of(entry, full=place < MOST_RECORDINGS)
            for job, stored in zip(jobs, products[origins[entry.id]], strict=False):
                executor.cache.keep(
                    job_key(job, executor.salt), Product(stored.files(), stored.facts)
                )


def inspect_site(site: Path, archived: int) -> str:
    """Check that every piece has its page, its score and something to play from."""
    pieces = json.loads((site / "pieces.json").read_bytes())
    for piece in pieces:
        score = (site / piece["svg"]).read_bytes()
        playable = piece["audio"] or Path(piece["page"]).with_name("timeline.json.gz")
        assert b"</svg>" in (score if piece["audio"] else gzip.decompress(score))
        assert (site / piece["page"]).is_file() and (site / playable).is_file()
    size, recorded = folder_bytes(site) / 1e6, sum(bool(piece["audio"]) for piece in pieces)
    assert size <= Config().budget_mb
    oldest = [folder_bytes((site / piece["page"]).parent) for piece in pieces[-200:]]
    return (
        f"{size:.0f} MB, {len(pieces):,} of {archived:,} pieces, {recorded:,} with an MP3; "
        f"the oldest take {sum(oldest) / len(oldest) / 1000:.0f} KB each"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pieces", type=int, default=10_000)
    parser.add_argument("--shortcut", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out, archive, cache = (
            Path(scratch).resolve() / name for name in ("out", "archive", "cache")
        )
        build = partial(measure, "build", "--out", out, "--archive", archive, "--cache", cache)
        origins = fill_archive(archive, arguments.pieces, 40 if arguments.shortcut else None)
        print(f"archive: {len(origins):,} pieces, {folder_bytes(archive) / 1e6:.0f} MB", flush=True)
        if arguments.shortcut:
            borrow_products(BuildOptions(0, archive=archive, cache=cache), origins)
        first = "first build, borrowed cache" if arguments.shortcut else "cold rebuild"
        print(f"{first}: {build('--count', 0)}", flush=True)
        print(f"one more night: {build('--count', NIGHT)}", flush=True)
        print(f"nothing changed: {build('--count', 0)}", flush=True)
        print(f"site: {inspect_site(out, len(origins) + NIGHT)}")


if __name__ == "__main__":
    main()
