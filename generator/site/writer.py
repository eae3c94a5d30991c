"""The whole site, step by step."""

import shutil
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path

from generator.cache import Stored
from generator.evaluate.standards import LONGEST_COPY
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.paths import TEMPLATES
from generator.readers.corpus import load_corpus
from generator.site.articles import read_articles, write_articles
from generator.site.gallery import write_feed, write_gallery, write_piece_list, write_sitemap
from generator.site.listing import Listing, Sheet, list_entries
from generator.site.pages import write_page
from generator.site.piece_files import jobs_for, piece_jobs, place_files
from generator.site.quiz.page import write_quiz
from generator.site.settings import SiteSettings
from generator.site.timeline import bank_name
from generator.work.jobs import Job, Workshop


def write_assets(folder: Path) -> None:
    shutil.copytree(TEMPLATES / "assets", folder / "assets", copy_function=shutil.copyfile)


def write_banks(folder: Path, pieces: Iterable[Piece], settings: SiteSettings) -> None:
    """The note banks that these pieces are played from."""
    for name, piece in {bank_name(piece): piece for piece in pieces}.items():
        (folder / "banks" / name).mkdir(parents=True)
        for path in settings.sound.bank(piece).files():
            shutil.copyfile(path, folder / "banks" / name / path.name)


def _finish(groups: Sequence[list[Job]], workshop: Workshop, label: str) -> list[list[Stored]]:
    """Run all the groups' jobs at once, and return their products in the same groups."""
    finished = iter(workshop.run([job for group in groups for job in group], label))
    return [list(islice(finished, len(group))) for group in groups]


def _write_bach(
    folder: Path, listings: Sequence[Listing], settings: SiteSettings, workshop: Workshop
) -> dict[str, Sheet]:
    """A page for each of Bach's settings that a piece cites; full while a full piece does."""
    names = sorted({listing.entry.source for listing in listings} - {""})
    full = {listing.entry.source for listing in listings if listing.full}
    pieces = {name: load_corpus().named(name).piece for name in names}
    groups = [jobs_for(piece, settings, name in full) for name, piece in pieces.items()]
    sheets = {}
    for (name, piece), stored in zip(
        pieces.items(), _finish(groups, workshop, "Bach"), strict=True
    ):
        sheet = sheets[name] = Sheet(
            f"bach/{name}", piece.title, piece, stored[0].facts, name in full
        )
        place_files(folder / sheet.folder, stored, sheet.full)
        write_page(folder, sheet.page, "bach.html", settings, sheet=sheet)
    return sheets


def write_pieces(
    folder: Path,
    entries: Sequence[Entry],
    full: Collection[str],
    settings: SiteSettings,
    workshop: Workshop,
) -> list[Listing]:
    groups = [piece_jobs(entry, settings, entry.id in full) for entry in entries]
    finished = _finish(groups, workshop, "pieces")
    listings = list_entries(entries, [stored[0].facts for stored in finished], full)
    bach = _write_bach(folder, listings, settings, workshop)
    for listing, stored in zip(listings, finished, strict=True):
        place_files(folder / listing.folder, stored, listing.full)
        original = bach.get(listing.entry.source)
        write_page(folder, listing.page, "piece.html", settings, sheet=listing, original=original)
    return listings


def write_site(
    folder: Path,
    entries: Sequence[Entry],
    full: Collection[str],
    settings: SiteSettings,
    workshop: Workshop,
) -> None:
    """Fill an empty folder. `full` holds the ids of the pieces that get an MP3 and plain scores."""
    write_assets(folder)
    listings = write_pieces(folder, entries, set(full), settings, workshop)
    write_gallery(folder, listings, settings)
    write_piece_list(folder, listings)
    write_quiz(folder, entries, settings, workshop)
    articles = read_articles()
    write_articles(folder, articles, settings, workshop)
    examples = (piece for article in articles for piece in article.examples.values())
    write_banks(folder, [*examples, *(entry.piece for entry in entries)], settings)
    # The newest piece of each model says how that model chooses now.
    newest = {listing.entry.model: listing.entry for listing in reversed(listings)}
    write_page(
        folder, "about.html", "about.html", settings, newest=newest, longest_copy=LONGEST_COPY
    )
    write_page(folder, "credits.html", "credits.html", settings)
    if settings.base_url:
        write_feed(folder, listings, settings)
        pages = [
            "index.html",
            "quiz/index.html",
            "articles/index.html",
            "about.html",
            "credits.html",
        ]
        pages += [article.page for article in articles] + [listing.page for listing in listings]
        write_sitemap(folder, pages, settings)
