"""The gallery's pages, and the lists behind them."""

import gzip
import json
from collections.abc import Iterator, Sequence
from typing import Any

from generator.site.banks import instrument_choices
from generator.site.listing import Listing, best_of_the_night
from generator.site.pages import File, page
from generator.site.settings import SiteSettings

CARDS_PER_PAGE = 12
CARDS_PER_SHARD = 1000
FACETS = ("kind", "model", "key", "mode", "metre")
FEED_LENGTH = 48
ADDRESSES_PER_SITEMAP = 50_000  # the protocol's limit


def _parts(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def page_name(number: int) -> str:
    # All in one folder, so that the script can change the address and leave relative links right.
    return "index.html" if number == 1 else f"gallery-{number}.html"


def gallery_files(listings: Sequence[Listing], settings: SiteSettings) -> Iterator[File]:
    """Write plain pages for readers without scripts, and the catalogue that searches fetch."""
    cards = [listing.card for listing in listings]
    shards = _parts(cards, CARDS_PER_SHARD)
    for number, shard in enumerate(shards):
        packed = gzip.compress(json.dumps(shard, separators=(",", ":")).encode(), mtime=0)
        yield f"catalogue/{number}.json.gz", packed
    pages = _parts(cards, CARDS_PER_PAGE) or [[]]
    facets = {facet: {card[facet] for card in cards} for facet in FACETS}
    facets["mode"] |= {card["third"] for card in cards if "third" in card}
    context = {
        "pages": len(pages),
        "page_name": page_name,
        "page_size": CARDS_PER_PAGE,
        "instruments": instrument_choices(settings.sound),
        "shards": len(shards),
        "total": len(cards),
        "facets": {facet: sorted(values) for facet, values in facets.items()},
        "nights": [cards[end]["night"] for end in (-1, 0) if cards],
    }
    for number, shown in enumerate(pages, 1):
        best = best_of_the_night(listings) if number == 1 else None
        own = {"number": number, "cards": shown, "best": best}
        yield page(page_name(number), "gallery.html", settings, **own, **context)


def piece_list(listings: Sequence[Listing]) -> File:
    """Write pieces.json, which is for other programs: no page reads it."""
    shown = ("id", "number", "name", "kind", "model", "key", "mode", "metre", "night", "seconds")
    rows = (
        {name: listing.card[name] for name in shown} | {"page": listing.page} | listing.files
        for listing in listings
    )
    lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    return "pieces.json", f"[\n{lines}\n]\n".encode()


def feed(listings: Sequence[Listing], settings: SiteSettings) -> File:
    return page("feed.xml", "feed.xml", settings, listings=listings[:FEED_LENGTH])


def sitemaps(pages: Sequence[str], settings: SiteSettings) -> Iterator[File]:
    parts = _parts(pages, ADDRESSES_PER_SITEMAP)
    is_index = len(parts) > 1
    if is_index:
        pages = [f"sitemap-{number}.xml" for number in range(1, len(parts) + 1)]
        for name, part in zip(pages, parts, strict=True):
            yield page(name, "sitemap.xml", settings, pages=part, is_index=False)
    yield page("sitemap.xml", "sitemap.xml", settings, pages=pages, is_index=is_index)
