"""The whole site, file by file."""

from collections.abc import Iterable, Iterator, Sequence

from generator.compose.acceptance import LONGEST_COPY
from generator.jobs.cache import Stored
from generator.jobs.fingerprints import files_under
from generator.jobs.job import Job, JobRunner
from generator.music.entry import Entry
from generator.music.piece import Piece
from generator.paths import TEMPLATES
from generator.readers.corpus import load_corpus
from generator.site.articles import article_files, example_jobs, read_articles
from generator.site.gallery import feed, gallery_files, piece_list, sitemaps
from generator.site.listing import Listing, Sheet, list_entries
from generator.site.pages import File, page
from generator.site.piece_files import finish, jobs_for, product_files
from generator.site.quiz.page import quiz_files, track_jobs
from generator.site.quiz.pool import draw_pool
from generator.site.settings import SiteSettings
from generator.site.timeline import bank_name

_MAIN_PAGES = ("index.html", "quiz/index.html", "articles/index.html", "about.html", "credits.html")


def asset_files() -> Iterator[File]:
    for path in files_under(TEMPLATES / "assets"):
        yield path.relative_to(TEMPLATES).as_posix(), path.read_bytes()


def bank_files(pieces: Iterable[Piece], settings: SiteSettings) -> Iterator[File]:
    """The note banks that these pieces are played from."""
    for name, piece in {bank_name(piece): piece for piece in pieces}.items():
        for path in settings.sound.bank(piece).files():
            yield f"banks/{name}/{path.name}", path.read_bytes()


def _bach(name: str) -> Piece:
    return load_corpus().named(name).piece


def _bach_jobs(listings: Sequence[Listing], settings: SiteSettings) -> dict[str, list[Job]]:
    """For each of Bach's settings that a piece cites; it is full while a full piece does."""
    names = sorted({listing.entry.source for listing in listings} - {""})
    full = {listing.entry.source for listing in listings if listing.full}
    return {name: jobs_for(_bach(name), settings, name in full) for name in names}


def _sheet_files(
    listings: Sequence[Listing], bach: dict[str, list[Stored]], settings: SiteSettings
) -> Iterator[File]:
    originals = {
        name: Sheet(f"bach/{name}", _bach(name).title, _bach(name), products)
        for name, products in bach.items()
    }
    for sheet in originals.values():
        yield page(sheet.page, "bach.html", settings, sheet=sheet)
    for listing in listings:
        original = originals.get(listing.entry.source)
        yield page(listing.page, "piece.html", settings, sheet=listing, original=original)
    for sheet in (*originals.values(), *listings):
        yield from product_files(sheet.folder, sheet.products, sheet.full)


def site_files(
    entries: Sequence[Entry],
    products: Sequence[Sequence[Stored]],
    settings: SiteSettings,
    executor: JobRunner,
) -> Iterator[File]:
    """`entries` come newest first. The first of them have `products`, and the site shows those."""
    listings = list_entries(entries, products)
    shown = entries[: len(listings)]
    # The workers get each set of jobs as soon as it is known, and before any page is made.
    bach_jobs = _bach_jobs(listings, settings)
    executor.expect(job for jobs in bach_jobs.values() for job in jobs)
    pool = draw_pool(shown, load_corpus(), settings.sound.tempo) if shown else []
    executor.expect(track_jobs(pool, settings).values())
    articles = read_articles()
    executor.expect(example_jobs(articles, settings).values())

    yield from asset_files()
    examples = [piece for article in articles for piece in article.examples.values()]
    yield from bank_files(examples + [entry.piece for entry in shown], settings)
    yield from gallery_files(listings, settings)
    yield piece_list(listings)
    # The newest piece of each model says how that model chooses now.
    newest = {entry.model: entry for entry in reversed(shown)}
    yield page("about.html", "about.html", settings, newest=newest, longest_copy=LONGEST_COPY)
    yield page("credits.html", "credits.html", settings)
    if settings.base_url:
        yield feed(listings, settings)
        pages = [article.page for article in articles] + [listing.page for listing in listings]
        yield from sitemaps([*_MAIN_PAGES, *pages], settings)

    bach = zip(bach_jobs, finish(list(bach_jobs.values()), executor, "Bach"), strict=True)
    yield from _sheet_files(listings, dict(bach), settings)
    yield from quiz_files(pool, settings, executor)
    yield from article_files(articles, settings, executor)
