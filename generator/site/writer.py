"""The whole site, file by file."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from generator.compose.acceptance import LONGEST_COPY
from generator.compose.models import DEFAULT_MODEL, REGISTRY
from generator.jobs.cache import Stored
from generator.jobs.fingerprints import files_under
from generator.jobs.job import JobRunner
from generator.music.entry import Entry
from generator.paths import TEMPLATES
from generator.site.articles import (
    Article,
    article_files,
    example_jobs,
    read_articles,
    read_results,
)
from generator.site.banks import bank_files
from generator.site.gallery import feed, gallery_files, piece_list, sitemaps
from generator.site.listing import list_entries
from generator.site.owners_files import read_owners_articles, static_files, warning_of_dead_links
from generator.site.pages import File, page
from generator.site.piece_pages import bach_jobs, piece_pages
from generator.site.quiz.page import quiz_files, track_jobs
from generator.site.quiz.pool import ONE_ROUND, QUOTAS, Pair, draw_pool
from generator.site.settings import SiteSettings
from generator.site.studio.page import STUDIO_PAGE, studio_files

_MAIN_PAGES = ("index.html", "quiz/index.html", "articles/index.html", "about.html", "credits.html")


def asset_files() -> Iterator[File]:
    for path in files_under(TEMPLATES / "assets"):
        yield path.relative_to(TEMPLATES).as_posix(), path.read_bytes()


def about_page(entries: Sequence[Entry], settings: SiteSettings) -> File:
    """Say how the models of these entries choose pieces, and how easily a detector catches them."""
    evaluated = read_results(TEMPLATES / "experiments")["evaluation"]["chorales"]
    published = evaluated.get(f"{DEFAULT_MODEL} published", {})
    return page(
        "about.html",
        "about.html",
        settings,
        # The newest piece of each model says how that model chooses now.
        newest={entry.model: entry for entry in reversed(entries) if not entry.is_users_tune},
        descriptions={spec.name: spec.description for spec in REGISTRY},
        longest_copy=LONGEST_COPY,
        evaluated_model=DEFAULT_MODEL,
        detector=published.get("detection", {}).get("strongest"),
    )


@lru_cache(maxsize=1)
def _pool(entries: tuple[Entry, ...], settings: SiteSettings) -> list[Pair]:
    quotas = ONE_ROUND if settings.short_quiz else QUOTAS
    return draw_pool(entries, settings.corpus, settings.sound.tempo, quotas)


def start_quiz(entries: Sequence[Entry], settings: SiteSettings, executor: JobRunner) -> list[Pair]:
    """Draw the quiz's pairs, and give the workers their tracks. Asking again costs nothing."""
    pool = _pool(tuple(entries), settings)
    executor.expect(track_jobs(pool, settings).values())
    return pool


def site_files(
    entries: Sequence[Entry],
    products: Sequence[Sequence[Stored]],
    settings: SiteSettings,
    executor: JobRunner,
) -> Iterator[File]:
    """Write the site. `entries` come newest first, and it shows the first, which have products."""
    owners = read_owners_articles(settings.articles, settings.static) if settings.articles else []
    yield from warning_of_dead_links(_files(entries, products, owners, settings, executor), owners)


def _files(
    entries: Sequence[Entry],
    products: Sequence[Sequence[Stored]],
    owners_articles: Sequence[Article],
    settings: SiteSettings,
    executor: JobRunner,
) -> Iterator[File]:
    listings = list_entries(entries, products, settings.corpus)
    shown = entries[: len(listings)]
    # The workers get each set of jobs as soon as it is known, and before any page is made.
    originals = bach_jobs(listings, settings)
    executor.expect(job for jobs in originals.values() for job in jobs)
    pool = start_quiz(shown, settings, executor)
    articles = read_articles(settings.corpus)
    executor.expect(example_jobs(articles, settings).values())
    articles += owners_articles

    yield from asset_files()
    if settings.static:
        yield from static_files(settings.static)
    examples = [piece for article in articles for piece in article.examples.values()]
    yield from bank_files(examples + [entry.piece for entry in shown], settings.sound)
    yield from gallery_files(listings, settings)
    yield piece_list(listings)
    yield about_page(shown, settings)
    yield page("credits.html", "credits.html", settings)
    if settings.base_url:
        yield feed(listings, settings)
        pages = [article.page for article in articles] + [listing.page for listing in listings]
        studio = [STUDIO_PAGE] if settings.studio else []
        yield from sitemaps([*_MAIN_PAGES, *studio, *pages], settings)

    yield from piece_pages(listings, originals, settings, executor)
    yield from quiz_files(pool, settings, executor)
    yield from article_files(articles, settings, executor)
    if settings.studio:
        yield from studio_files(settings.studio, settings, executor)
