"""The page and files of each piece, and of each of Bach's settings that a piece is made from."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from generator.jobs.job import Job, JobRunner
from generator.site.banks import instrument_choices
from generator.site.listing import Listing, Publication
from generator.site.names import credited_to_bach, hymn_name
from generator.site.pages import File, page
from generator.site.piece_files import finish, jobs_for, product_files
from generator.site.settings import SiteSettings

# Bach's setting has an MP3 while one of this many newest pieces, itself with one, is made from it.
RECORDED_SOURCES = 24
# A page links this many other settings of its tune by number, and the gallery lists the rest.
NAMED_SETTINGS = 6


def bach_jobs(listings: Sequence[Listing], settings: SiteSettings) -> dict[str, list[Job]]:
    """List the cached work for each of Bach's settings that a piece is made from, by its name."""
    chorales = {item.chorale.name: item.chorale for item in listings if item.chorale}
    full = {item.entry.source for item in listings[:RECORDED_SOURCES] if item.full}
    return {
        name: jobs_for(credited_to_bach(chorales[name]), settings, name in full)
        for name in sorted(chorales)
    }


def _nearest(work: Publication, settings: Sequence[Listing]) -> list[Listing]:
    """Pick a tune's other settings that stand nearest to this one, or else its newest."""
    at = next((at for at, other in enumerate(settings) if other is work), 0)
    first = max(0, min(at - NAMED_SETTINGS // 2, len(settings) - NAMED_SETTINGS - 1))
    near = settings[first : first + NAMED_SETTINGS + 1]
    return [other for other in near if other is not work][:NAMED_SETTINGS]


def piece_pages(
    listings: Sequence[Listing],
    jobs: Mapping[str, list[Job]],
    settings: SiteSettings,
    executor: JobRunner,
) -> Iterator[File]:
    """Write everything under pieces/ and bach/. `jobs` are from `bach_jobs`."""
    originals = {}
    by_bach: dict[str, list[Publication]] = defaultdict(list)  # by tune, as is the next
    by_models: dict[str, list[Listing]] = defaultdict(list)
    for name, products in zip(jobs, finish(list(jobs.values()), executor, "Bach"), strict=True):
        chorale = settings.corpus.named(name)
        original = Publication(f"bach/{name}", hymn_name(chorale), chorale.piece, products, chorale)
        originals[name] = original
        by_bach[chorale.tune].append(original)
    for listing in listings:
        if listing.chorale:
            by_models[listing.chorale.tune].append(listing)
    instruments = instrument_choices(settings.sound)
    for work in (*originals.values(), *listings):
        tune = work.chorale.tune if work.chorale else ""
        yield page(
            work.page,
            "piece.html" if isinstance(work, Listing) else "bach.html",
            settings,
            work=work,
            original=work.chorale and originals[work.chorale.name],
            by_bach=[other for other in by_bach[tune] if other is not work],
            by_models=_nearest(work, by_models[tune]),
            all_settings=len(by_models[tune]),
            instruments=instruments,
        )
        yield from product_files(work.folder, work.products, work.full)
