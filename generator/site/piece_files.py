"""Which files a piece has in the site, what they weigh, and putting them there.

A full piece has an MP3 and plain scores, so that it needs no script. A compact one has neither.
"""

import gzip
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from generator.cache import Stored
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.site.names import name_of
from generator.site.products import edition, recording
from generator.site.settings import SiteSettings
from generator.work.jobs import Job

# A piece's page, and its share of the gallery's pages, catalogue, list and sitemap.
PAGE_BYTES = 10_000
BYTES_A_FAULT = 250


def jobs_for(piece: Piece, settings: SiteSettings, full: bool) -> list[Job]:
    functions = (edition, recording) if full else (edition,)
    return [Job(function, piece, settings.sound) for function in functions]


def piece_jobs(entry: Entry, settings: SiteSettings, full: bool) -> list[Job]:
    """The cached work for one piece; a full piece's list extends a compact one's."""
    return jobs_for(replace(entry.piece, title=name_of(entry)), settings, full)


def piece_bytes(stored: Sequence[Stored]) -> int:
    """At least as much as a piece with these finished jobs adds to the site."""
    facts = stored[0].facts
    files = sum(size for product in stored for size in product.sizes.values())
    unpacked = facts["unpacked_bytes"] if len(stored) > 1 else 0
    return files + unpacked + PAGE_BYTES + BYTES_A_FAULT * len(facts["faults"])


def place_files(folder: Path, stored: Sequence[Stored], plain_scores: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for product in stored:
        for name in product.sizes:
            data = product.read(name)
            (folder / name).write_bytes(data)
            if plain_scores and name.endswith(".svg.gz"):
                (folder / name.removesuffix(".gz")).write_bytes(gzip.decompress(data))
