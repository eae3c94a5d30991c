import gzip
import json
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest
from music21 import converter

from generator.jobs.executor import open_executor
from generator.music.rules import find_faults
from generator.site import gallery, writer
from generator.site.listing import best_of_the_night, list_entries
from generator.site.names import invented_name
from generator.site.piece_files import piece_bytes, piece_jobs
from generator.site.settings import SiteSettings
from tests.folders import contents, size_of, written
from tests.site.sample import (
    AWKWARD_TITLE,
    EARLIER,
    SETTINGS,
    bach,
    entry,
    full_ids,
    name_of,
    products_of,
    sample_entries,
    sample_files,
    with_parallel_octaves,
)

ATOM = "{http://www.w3.org/2005/Atom}"


@pytest.fixture(scope="module", autouse=True)
def no_articles():
    """Their examples are slow to engrave, and the browser tests build them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "read_articles", lambda _: [])
        yield


@pytest.fixture(scope="module")
def entries():
    return sample_entries()


@pytest.fixture(scope="module")
def executor(tmp_path_factory):
    with open_executor(tmp_path_factory.mktemp("cache"), jobs=1) as executor:
        yield executor


@pytest.fixture(scope="module")
def site(entries, executor, tmp_path_factory):
    return written(tmp_path_factory.mktemp("site"), sample_files(entries, executor))


def test_the_list_of_pieces_names_files_that_exist(site, entries):
    rows = json.loads((site / "pieces.json").read_bytes())
    assert [(row["id"], row["kind"], row["model"]) for row in rows] == [
        (entry.id, entry.kind, entry.model) for entry in entries.values()
    ]
    for row in rows:
        assert 10 < row["seconds"] < 120
        assert (row["audio"] is not None) == (row["id"] in full_ids(entries))
        for name in ("page", "svg", "midi", "musicxml", "audio"):
            assert row[name] is None or (site / row[name]).stat().st_size > 0


def test_an_old_pieces_compressed_files_hold_its_notes(site, entries):
    folder, piece = site / "pieces" / entries["old"].id, entries["old"].piece
    score = converter.parse(folder / "piece.mxl", format="musicxml", forceSource=True)
    assert [note.pitch.midi for note in score.parts[0].stripTies().flatten().notes] == [
        note.pitch for note in piece.voices[0]
    ]
    assert score.metadata.bestTitle == name_of(entries["old"])
    drawing = ElementTree.fromstring(gzip.decompress((folder / "score.svg.gz").read_bytes()))
    assert drawing.find(f".//*[@id='n3-{piece.voices[3][-1].start}']") is not None


def test_a_page_lists_each_fault_with_its_sentence(site, entries):
    page = unescape((site / "pieces" / entries["harmonized"].id / "index.html").read_text("utf-8"))
    faults = find_faults(entries["harmonized"].piece)
    assert faults and all(f"{str(fault)[1:]}. {fault.explanation}" in page for fault in faults)


def test_a_piece_weighs_no_more_than_the_budget_is_told(site, entries, executor):
    for item in entries.values():
        told = piece_bytes(executor.run(piece_jobs(item, SETTINGS, item.id in full_ids(entries))))
        weight = size_of(site / "pieces" / item.id)
        assert 0.7 * told < weight < told


def test_a_piece_is_the_same_in_a_smaller_site_from_an_empty_cache(
    site, entries, tmp_path, monkeypatch
):
    old = entries["old"]
    monkeypatch.setattr(writer, "_pool", lambda *_: [])
    with open_executor(tmp_path / "cache", jobs=1) as fresh:
        written(tmp_path, writer.site_files([old], products_of([old], (), fresh), SETTINGS, fresh))
    assert contents(tmp_path / "pieces" / old.id) == contents(site / "pieces" / old.id)


def test_the_feed_sitemap_and_previews_use_the_base_url(site, entries):
    feed = ElementTree.parse(site / "feed.xml")
    assert feed.findtext(f"{ATOM}title") == SETTINGS.title
    assert AWKWARD_TITLE in [item.findtext(f"{ATOM}title") for item in feed.iter(f"{ATOM}entry")]
    pages = [place.text for place in ElementTree.parse(site / "sitemap.xml").findall(".//{*}loc")]
    assert {item.findtext(f"{ATOM}id") for item in feed.iter(f"{ATOM}entry")} < set(pages)
    assert all((site / page.removeprefix(SETTINGS.base_url)).is_file() for page in pages)
    page = (site / "pieces" / entries["old"].id / "index.html").read_text()
    assert f'"og:image" content="{SETTINGS.base_url}assets/preview.png"' in page
    assert (site / "assets/preview.png").is_file()


def test_a_sitemap_too_long_for_the_protocol_becomes_an_index(tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "ADDRESSES_PER_SITEMAP", 2)
    written(tmp_path, gallery.sitemaps(["a", "b", "c"], SETTINGS))
    index = ElementTree.parse(tmp_path / "sitemap.xml").getroot()
    assert index.tag.endswith("sitemapindex") and len(index) == 2
    last = ElementTree.parse(tmp_path / "sitemap-2.xml")
    assert last.findtext(".//{*}loc") == f"{SETTINGS.base_url}c"


def test_an_empty_archive_without_a_base_url_still_makes_a_site(executor, tmp_path):
    written(tmp_path, writer.site_files([], [], SiteSettings(), executor))
    assert json.loads((tmp_path / "pieces.json").read_bytes()) == []
    home = (tmp_path / "index.html").read_text()
    assert "Nothing has been composed yet" in home and "og:" not in home
    assert not list(tmp_path.glob("*.xml"))


def test_tonights_best_is_the_cleanest_chorale_of_the_newest_night(executor):
    clean = bach("bwv255")
    flawed = with_parallel_octaves(clean)

    def best(*night):
        return best_of_the_night(
            list_entries(night, products_of(night, (), executor), SETTINGS.corpus)
        ).entry

    assert best(entry(flawed, 2), entry(clean, 1)).piece == clean
    assert best(entry(flawed, 1), entry(clean, 1, EARLIER)).piece == flawed


def test_names_are_varied_and_a_users_tune_keeps_its_title(entries):
    assert len({invented_name(f"{number * 0x9E3779B97F:012x}") for number in range(48)}) >= 46
    assert name_of(entries["old"]) == invented_name(entries["old"].id)
    odd = replace(entries["users"], piece=replace(entries["users"].piece, title="Ach\x0bGott\n"))
    assert name_of(odd) == "Ach Gott"
