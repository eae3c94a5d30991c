"""Which files a piece has in the site, and what they weigh.

A full piece has an MP3 and plain scores, so that it needs no script. A compact one has neither.
"""

import gzip
from collections.abc import Iterator, Sequence
from itertools import islice

from generator.jobs.cache import Stored
from generator.jobs.job import Job, JobRunner
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.site.names import credited
from generator.site.pages import File
from generator.site.products import compact_files, full_files
from generator.site.settings import SiteSettings

# A piece's page, and its share of the gallery's pages, catalogue, list and sitemap.
PAGE_BYTES = 10_000
BYTES_PER_FAULT = 50  # beside its text


def jobs_for(piece: Piece, settings: SiteSettings, full: bool) -> list[Job]:
    functions = (compact_files, full_files) if full else (compact_files,)
    return [Job(function, piece, settings.sound) for function in functions]


def piece_jobs(entry: Entry, settings: SiteSettings, full: bool) -> list[Job]:
    """List the cached work for one piece; a full piece's list extends a compact one's."""
    return jobs_for(credited(entry, settings.corpus), settings, full)


def piece_bytes(products: Sequence[Stored]) -> int:
    """Give an upper bound on what a piece with these finished jobs adds to the site."""
    facts = products[0].facts
    files = sum(size for product in products for size in product.sizes.values())
    unpacked = facts["unpacked_bytes"] if len(products) > 1 else 0
    faults = sum(len(text.encode()) + BYTES_PER_FAULT for text, _ in facts["faults"])
    return files + unpacked + PAGE_BYTES + faults


def finish(groups: Sequence[list[Job]], executor: JobRunner, label: str) -> list[list[Stored]]:
    """Run several pieces' jobs at once, and return the products in the same groups."""
    finished = iter(executor.run([job for group in groups for job in group], label))
    return [list(islice(finished, len(group))) for group in groups]


def product_files(folder: str, products: Sequence[Stored], plain_scores: bool) -> Iterator[File]:
    """Put finished jobs' files into a folder, with `plain_scores` the scores unpacked as well."""
    for product in products:
        for name, data in product.files().items():
            yield f"{folder}/{name}", data
            if plain_scores and name.endswith(".svg.gz"):
                yield f"{folder}/{name.removesuffix('.gz')}", gzip.decompress(data)
