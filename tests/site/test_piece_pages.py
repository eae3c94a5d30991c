"""What the pages and downloads say of a piece: its name, its tune's other settings, its makers."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

from generator.jobs.cache import Stored
from generator.music.key import Key
from generator.render.formats import Sound
from generator.site import writer
from generator.site.banks import bank_files, instrument_choices
from generator.site.listing import list_entries
from generator.site.names import catalogue_number, credited, credited_to_bach
from generator.site.piece_pages import RECORDED_SOURCES, bach_jobs, piece_pages
from tests.site.sample import CREDITS, SETTINGS, bach, entry, sample_entries

FACTS = {"seconds": 60, "faults": [], "copied": None, "stanza": "8.7.8.7"}
NOTHING = Stored(Path(__file__), 0, {}, FACTS)


class NoFiles:
    def run(self, jobs, label):
        return [NOTHING for _ in jobs]


def setting(source, number):
    piece = bach(source).transposed(number)
    return entry(piece, 1, kind="harmonization", made="ATB", source=source, gallery_number=number)


def listed(entries):
    return list_entries(entries, [[NOTHING] * 2] * len(entries), SETTINGS.corpus)


def pages_of(*entries):
    listings = listed(entries)
    pages = dict(piece_pages(listings, bach_jobs(listings, SETTINGS), SETTINGS, NoFiles()))
    return {Path(path).parent.name: unescape(page.decode()) for path, page in pages.items()}


def test_no_file_name_passes_for_a_number(corpus):
    assert catalogue_number("bwv248.42-s") == "BWV 248.42"
    assert catalogue_number("bwv190.7-inst") == "BWV 190.7"
    for chorale in corpus.chorales:
        assert re.search(r"BWV \d+(\.\d+)?$", credited_to_bach(chorale).title)


def test_a_harmonization_names_its_hymn_and_links_the_tunes_other_settings(corpus):
    first, second = "bwv244.17", "bwv271"
    assert corpus.named(first).tune == corpus.named(second).tune
    one, two, apart = setting(first, 1), setting(second, 2), setting("bwv180.7", 3)
    pages = pages_of(apart, two, one)
    assert "<h1>Schmücke dich, o liebe Seele</h1>" in pages[apart.id]

    def links(name):
        return set(re.findall(r'href="\.\./\.\./(?:pieces|bach)/([^/]+)/', pages[name]))

    assert links(one.id) == {two.id, first, second}
    assert links(first) == {one.id, two.id, second}
    assert links(apart.id) == {"bwv180.7"}
    assert corpus.named(second).title in listed([one])[0].card["keywords"]


def test_a_tune_with_many_settings_links_its_neighbours_and_the_whole_list():
    entries = [setting("bwv269", number) for number in range(12, 0, -1)]
    page = pages_of(*entries)[entries[5].id]
    assert re.findall(r">No\. (\d+)</a>", page) == ["10", "9", "8", "6", "5", "4"]
    assert re.search(r'index.html\?tune=bwv[\d.]+">All 12', page)


def test_a_page_says_whether_the_model_has_seen_the_tune(corpus):
    seen, unseen = (setting(group[0].name, 1) for group in (corpus.training, corpus.held_out))
    pages = pages_of(seen, unseen)
    assert "has seen this tune" in pages[seen.id] and "never seen" in pages[unseen.id]


def test_only_the_newest_pieces_give_bachs_setting_an_mp3(corpus):
    entries = [setting(chorale.name, 1) for chorale in corpus.chorales[: RECORDED_SOURCES + 1]]
    jobs = bach_jobs(listed(entries), SETTINGS)
    assert [len(jobs[item.source]) for item in entries] == [2] * RECORDED_SOURCES + [1]


def test_numbers_stanzas_credits_and_verses_are_shown():
    samples = sample_entries()
    pages = pages_of(*samples.values())
    chorale, users = pages[samples["repeated"].id], pages[samples["users"].id]
    assert "No. 21" in chorale and "No. 9" in users
    assert "8.7.8.7" in chorale and "8.7.8.7" not in users
    assert "Music: Melchior <Vulpius>" in users and "verse<br>has two lines" in users


def test_downloads_credit_the_model_bach_the_encoder_and_a_users_sources(corpus):
    credits = {name: credited(item, corpus).credits for name, item in sample_entries().items()}
    assert credits["repeated"] == (("composer", "Fermata (cantor)"),)
    ours = ("arranger", "Alto, tenor and bass by Fermata (cantor)")
    assert credits["users"] == (*CREDITS, ours)
    given, encoder, arranger = credits["harmonized"]
    assert given.text == "Soprano from Johann Sebastian Bach, BWV 256"
    assert "Greentree" in encoder.text and arranger == ours


def test_a_modal_piece_is_listed_under_its_mode_and_its_third():
    piece = replace(bach("bwv256"), key=Key(3, "dorian"))
    card = listed([entry(piece, 1)])[0].card
    assert (card["key"], card["mode"], card["third"]) == ("A", "dorian", "minor")


@pytest.mark.parametrize(
    ("instrument", "banks"),
    [("piano", {"chorale", "organ", "choir"}), ("organ", {"chorale", "piano", "choir"})],
)
def test_the_sites_own_instrument_comes_first_and_is_published_once(instrument, banks):
    sound = Sound(instrument)
    assert instrument_choices(sound)[0][0] == instrument
    assert {Path(path).parent.name for path, _ in bank_files([bach("bwv269")], sound)} == banks
    assert len(instrument_choices(Sound(soundfont=Path("own.sf2")))) == 4


def test_the_about_page_quotes_the_strongest_detector_if_there_is_one(monkeypatch):
    def about(published):
        results = {"evaluation": {"chorales": {f"{writer.DEFAULT_MODEL} published": published}}}
        monkeypatch.setattr(writer, "read_results", lambda _: results)
        return writer.about_page([], SETTINGS)[1].decode()

    strongest = {"description": "pairs of chords", "auc": 0.734, "control": 0.51}
    page = about({"detection": {"strongest": strongest}})
    assert "pairs of chords" in page and "area under its ROC curve is 0.73" in page
    assert "73% of the time" in page and "reaches 0.51" in page
    assert "ROC" not in about({})
