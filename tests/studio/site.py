"""The least site that the studio runs in: its own files, a bank, and one gallery piece."""

from dataclasses import replace

from generator.jobs.executor import open_executor
from generator.paths import current_cache
from generator.site.banks import bank_files
from generator.site.listing import list_entries
from generator.site.piece_pages import piece_pages
from generator.site.studio.page import studio_files
from generator.site.studio.runtime import fetch_runtime
from generator.site.writer import asset_files
from tests.folders import written
from tests.site.sample import SETTINGS, products_of, sample_entries


def write_studio_site(folder, cache):
    """Fetches the runtime into the user's cache, if `make studio` has not."""
    runtime = fetch_runtime(current_cache())
    settings, entries = replace(SETTINGS, studio=runtime), [sample_entries()["repeated"]]
    with open_executor(cache, jobs=1) as executor:
        listings = list_entries(entries, products_of(entries, (), executor), settings.corpus)
        files = [
            *asset_files(),
            *bank_files([entries[0].piece], settings.sound),
            *piece_pages(listings, {}, settings, executor),
            *studio_files(runtime, settings, executor),
        ]
    return written(folder, files)
