"""Which files a piece has in the site, and what they weigh.

A full piece has an MP3 and plain scores, so that it needs no script. A compact one has neither.
"""

import gzip
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from generator.jobs.cache import Stored
from generator.jobs.job import Job, JobRunner
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.site.names import name_of
from generator.site.pages import File
from generator.site.products import edition, recording
from generator.site.settings import SiteSettings

# A piece's page, and its share of the gallery's pages, catalogue, list and sitemap.
PAGE_BYTES = 10_000
BYTES_A_FAULT = 250


def jobs_for(piece: Piece, settings: SiteSettings, full: bool) -> list[Job]:
    functions = (edition, recording) if full else (edition,)
    return [Job(function, piece, settings.sound) for function in functions]


def piece_jobs(entry: Entry, settings: SiteSettings, full: bool) -> list[Job]:
    """The cached work for one piece; a full piece's list extends a compact one's."""
    return jobs_for(replace(entry.piece, title=name_of(entry)), settings, full)


def piece_bytes(products: Sequence[Stored]) -> int:
    """At least as much as a piece with these finished jobs adds to the site."""
    facts = products[0].facts
    files = sum(size for product in products for size in product.sizes.values())
    unpacked = facts["unpacked_bytes"] if len(products) > 1 else 0
    return files + unpacked + PAGE_BYTES + BYTES_A_FAULT * len(facts["faults"])


def finish(groups: Sequence[list[Job]], executor: JobRunner, label: str) -> list[list[Stored]]:
    """Run several pieces' jobs at once, and return the products in the same groups."""
    finished = iter(executor.run([job for group in groups for job in group], label))
    return [list(islice(finished, len(group))) for group in groups]


def product_files(folder: str, products: Sequence[Stored], plain_scores: bool) -> Iterator[File]:
    for product in products:
        for name, data in product.files().items():
            yield f"{folder}/{name}", data
            if plain_scores and name.endswith(".svg.gz"):
                yield f"{folder}/{name.removesuffix('.gz')}", gzip.decompress(data)
