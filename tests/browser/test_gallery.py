import re
import shutil

import pytest
from playwright.sync_api import expect

from generator.site.gallery import CARDS_PER_PAGE, gallery_files
from tests.folders import written
from tests.site.sample import AWKWARD_TITLE, EARLIER, SETTINGS, many_listings, name_of

MANY = 2500
KEEP_MEDIA_KEYS = """
window.mediaKeys = {};
navigator.mediaSession.setActionHandler = (name, action) => (mediaKeys[name] = action);
"""


@pytest.fixture(scope="module")
def large_site(sample_folder, samples, serve, tmp_path_factory):
    """A gallery of three shards."""
    folder = tmp_path_factory.mktemp("large")
    for name in ("assets", "banks", "pieces"):
        shutil.copytree(sample_folder / name, folder / name)
    return serve(written(folder, gallery_files(many_listings(samples, MANY), SETTINGS)))


def titles(page):
    return page.locator(".card h3")


def wait_for_sound(page):
    page.wait_for_function("document.querySelector('#radio audio').currentTime > 0.3")


def test_one_tap_plays_tonights_best_piece(open_page, sample_site, samples, width, audit):
    page = open_page(sample_site, width)
    name = name_of(samples["repeated"])
    expect(page.locator("h1")).to_have_text(name)
    button = page.locator(".tonight").get_by_role("button", name=f"Play {name}")
    expect(button).to_be_in_viewport()
    button.click()
    wait_for_sound(page)
    expect(page.locator(".tonight .current .sounding")).to_have_count(4)
    page.get_by_role("button", name="Filter and sort").click()
    audit(page)


def test_filters_live_in_the_address(open_page, sample_site, samples, width):
    page = open_page(sample_site, width)
    page.get_by_role("button", name="Filter and sort").click()
    page.get_by_label("kind").select_option("chorale")
    expect(titles(page)).to_have_count(2)
    page.get_by_label("metre").select_option("3/4")
    expect(page).to_have_url(re.compile(r"index.html\?kind=chorale&metre=3%2F4$"))
    page.reload()
    expect(titles(page)).to_have_text([name_of(samples["repeated"])])
    expect(page.get_by_label("metre")).to_have_value("3/4")
    page.go_back()
    expect(titles(page)).to_have_count(2)
    page.get_by_role("button", name="Clear").click()
    expect(titles(page)).to_have_count(len(samples))


def test_each_filter_search_and_order(open_page, sample_site, samples):
    page = open_page(sample_site)
    wanted = {
        "model=crbm": ["melody"],
        "key=B♭": ["old"],
        "mode=minor": ["harmonized"],
        f"night={EARLIER}&sort=oldest": ["old", "melody"],
        "q=b flat MAJOR": ["old"],
        "q=Bb": ["old"],
        "q=g major": ["repeated"],
        "q=bwv256": ["harmonized"],
        "q=BWV 25": [],
        "q=256": ["harmonized"],
        "q=weh": ["users"],
        "kind=chorale&sort=shortest": ["old", "repeated"],
        "kind=chorale&sort=longest": ["repeated", "old"],
        "sort=nonsense&page=99&model=crbm": ["melody"],
    }
    for query, names in wanted.items():
        page.evaluate(
            "query => { history.pushState(null, '', query); dispatchEvent(new Event('popstate')) }",
            f"?{query}",
        )
        expect(titles(page), query).to_have_text([name_of(samples[name]) for name in names])
    page.get_by_role("searchbox").fill("script")
    expect(page.locator("#count")).to_have_text("No piece matches")
    page.get_by_label("model").select_option("")
    expect(titles(page)).to_have_text([AWKWARD_TITLE])


def test_cards_made_by_the_script_equal_those_in_the_page(open_page, sample_site):
    page = open_page(sample_site)
    describe = """cards => cards.map((card) => [card.innerText, card.querySelector("a").href,
      card.querySelector("img").src, JSON.parse(card.dataset.card)])"""
    written = page.locator(".card").evaluate_all(describe)
    page.get_by_role("searchbox").fill("melody")
    expect(titles(page)).to_have_count(1)
    page.get_by_role("searchbox").fill("")
    expect(titles(page)).to_have_count(len(written))
    assert page.locator(".card").evaluate_all(describe) == written


def test_favourites_are_kept_and_shared_with_the_piece_page(open_page, sample_site, samples):
    page, name = open_page(sample_site), name_of(samples["old"])
    page.get_by_role("button", name=f"Favourite {name}").click()
    page.reload()
    page.get_by_label("Favourites", exact=True).check()
    expect(titles(page)).to_have_text([name])
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("button", name="Favourite")).to_have_attribute("aria-pressed", "true")


def test_favourites_go_on_when_storage_is_full(open_page, sample_site, samples):
    page, name = open_page(sample_site), name_of(samples["old"])
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    page.get_by_role("button", name=f"Favourite {name}").click()
    expect(page.locator("#trouble")).to_contain_text("full or blocked")
    page.get_by_label("Favourites", exact=True).check()
    expect(titles(page)).to_have_text([name])


def test_play_all_runs_on_into_old_pieces_and_obeys_media_keys(
    open_page, sample_site, samples, width
):
    page = open_page(sample_site, width)
    page.add_init_script(KEEP_MEDIA_KEYS)
    page.goto(f"{sample_site}index.html?kind=chorale")
    expect(titles(page)).to_have_count(2)
    on_air = page.locator(".on-air a")
    page.get_by_role("button", name="Play all").click()
    wait_for_sound(page)
    page.evaluate("mediaKeys.seekto({ seekTime: document.querySelector('#radio audio').duration })")
    expect(on_air).to_have_text(name_of(samples["old"]))
    wait_for_sound(page)
    assert page.evaluate("navigator.mediaSession.metadata.title") == name_of(samples["old"])
    page.evaluate("mediaKeys.nexttrack()")
    expect(on_air).to_have_text(name_of(samples["repeated"]))
    wait_for_sound(page)
    page.evaluate("mediaKeys.pause()")
    expect(page.locator("#radio audio")).to_have_js_property("paused", True)


def test_the_browsers_mix_sounds_like_the_mp3(open_page, sample_site, samples):
    likeness, decibels = open_page(sample_site).evaluate(
        """async (folder) => {
          const { mixDown } = await import("./assets/bank.js");
          const { timelineIn } = await import("./assets/timeline.js");
          const loudness = async (file) => {
            const sound = await new OfflineAudioContext(1, 1, 32000).decodeAudioData(await file.arrayBuffer());
            const steps = new Float32Array(800), samples = sound.getChannelData(0);
            for (let at = 0; at < 800 * 800; at++) steps[Math.floor(at / 800)] += samples[at] ** 2;
            return steps;
          };
          const mix = await loudness(await mixDown(await timelineIn(folder)));
          const mp3 = await loudness(await fetch(`${folder}piece.mp3`));
          const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
          const [own, theirs] = [Math.sqrt(dot(mix, mix)), Math.sqrt(dot(mp3, mp3))];
          return [dot(mix, mp3) / own / theirs, 10 * Math.log10(own / theirs)];
        }""",  # noqa: E501
        f"pieces/{samples['repeated'].id}/",
    )
    assert likeness > 0.95 and abs(decibels) < 3


def test_the_first_view_is_light_and_fetches_no_catalogue(open_page, large_site):
    page = open_page(large_site)
    page.wait_for_load_state("networkidle")
    sizes = dict(
        page.evaluate("""performance.getEntries().filter((entry) => "encodedBodySize" in entry)
          .map((entry) => [entry.name, entry.encodedBodySize])""")
    )
    assert not [name for name in sizes if ".json" in name and "timeline" not in name]
    opening = max(size for name, size in sizes.items() if name.endswith("opening.svg"))
    assert sum(sizes.values()) + CARDS_PER_PAGE * opening < 300_000


def test_paging_and_searching_cross_the_shards(open_page, large_site):
    page = open_page(large_site)
    page.get_by_role("link", name="Next").click()
    expect(titles(page).first).to_have_text(f"Tune {MANY - CARDS_PER_PAGE}")
    expect(page).to_have_url(re.compile(r"\?page=2$"))
    expect(page.get_by_role("heading", name="The collection")).to_be_focused()
    page.goto(f"{large_site}index.html?page=84")
    expect(titles(page)).to_have_text([f"Tune {number}" for number in range(1504, 1492, -1)])
    page.goto(f"{large_site}index.html?model=bachbot")
    expect(titles(page)).to_have_text(["Tune 7"])


def test_paging_needs_no_script(open_page, large_site):
    page = open_page(large_site, java_script_enabled=False)
    expect(page.locator(".tonight audio")).to_be_visible()
    page.get_by_role("link", name="Next").click()
    expect(titles(page).first).to_have_text(f"Tune {MANY - CARDS_PER_PAGE}")
    page.get_by_role("link", name="Previous").click()
    expect(titles(page).first).to_have_text(f"Tune {MANY}")


def test_a_search_is_understood_however_it_is_typed(open_page, sample_site):
    cards = {
        "place": {"number": 20, "name": "Alt-Bärenfurt", "keywords": "8.7.8.7"},
        "hymn": {
            "number": 120, "name": "Es woll’ uns Gott, genädig sein", "key": "G", "mode": "minor",
            "kind": "harmonization", "genre": "Harmonization of BWV 20.7", "keywords": "Quelle",
        },
        "line": {"number": 2, "name": "Großsee", "kind": "melody", "genre": "Melody for cello"},
    }  # fmt: skip
    wanted = {
        "place": ["No 20", "no.20", "#20", "Baerenfurt", "barenfurt", "Alt Bärenfurt", "8.7.8.7"],
        "hymn": [
            "G-minor", "Gm", "g-Moll", "harmonisation", "Harmonizations in G minor", "BWV 20",
            "bwv20.7", "Es woll' uns Gott genaedig", "es woll uns gott, gen", "uelle",
        ],
        "line": ["cello", "violoncello", "melodies", "grosssee", "No. 2"],
        "place line": ["F sharp major", "F#-major", "f♯"],
        "place hymn": ["20"],
        "place hymn line": ["", "2027-01-02", "3/4"],
        "": ["No 12", "8", "F major", "zzz"],
    }  # fmt: skip
    usual = {"id": "abc", "kind": "chorale", "genre": "Chorale", "key": "F♯", "mode": "major"}
    usual |= {"metre": "3/4", "model": "cantor", "night": "2027-01-02"}
    expected = {query: names for names, queries in wanted.items() for query in queries}
    found = open_page(f"{sample_site}about.html").evaluate(
        """async ([cards, queries]) => {
          const { searcher } = await import("./assets/search.js");
          return queries.map((query) =>
            Object.keys(cards).filter((name) => searcher(query)(cards[name])).join(" "));
        }""",
        [{name: usual | card for name, card in cards.items()}, list(expected)],
    )
    assert dict(zip(expected, found, strict=True)) == expected


def test_a_tunes_link_narrows_the_gallery_until_its_chip_is_cleared(
    open_page, sample_site, samples
):
    page = open_page(f"{sample_site}bach/bwv256/index.html")
    page.get_by_role("link", name="in the gallery").click()
    expect(titles(page)).to_have_text([name_of(samples["harmonized"])])
    page.get_by_label("Tune: ").click()
    expect(titles(page)).to_have_count(len(samples))


def test_the_radio_follows_the_filter_and_the_favourites(open_page, sample_site, samples):
    page, names = open_page(sample_site), [name_of(sample) for sample in samples.values()]
    on_air, onwards = page.locator(".on-air a"), page.get_by_role("button", name="Next piece")
    for index in 1, 2, 4:
        page.locator(".card [data-favourite]").nth(index).click()
    page.get_by_role("button", name="Play all").click()
    expect(on_air).to_have_text(names[0])
    onwards.click()
    expect(on_air).to_have_text(names[1])
    page.get_by_role("searchbox").fill("cello")
    onwards.click()
    expect(on_air).to_have_text(names[3])

    page.get_by_role("searchbox").fill("")
    page.get_by_label("Favourites", exact=True).check()
    onwards.click()
    expect(on_air).to_have_text(names[1])
    page.locator(".card [data-favourite]").first.click()
    onwards.click()
    expect(on_air).to_have_text(names[2])


def test_play_all_starts_at_the_first_page_and_runs_across_the_shards(open_page, large_site):
    page = open_page(f"{large_site}index.html?page=84")
    expect(titles(page).first).to_have_text("Tune 1504")
    page.get_by_role("button", name="Play Tune 1501").click()
    page.get_by_role("button", name="Next piece").click()
    expect(page.locator(".on-air a")).to_have_text("Tune 1500")
    page.get_by_role("button", name="Play all").click()
    expect(page.locator(".on-air a")).to_have_text(f"Tune {MANY}")


def test_a_compact_pieces_first_notes_are_fetched_before_its_button_is_pressed(
    open_page, sample_site, samples
):
    page = open_page(sample_site)
    with page.expect_request(re.compile(r"banks/chorale/\d+\.mp3")):
        page.get_by_role("button", name=f"Play {name_of(samples['old'])}").hover()
    expect(page.locator("#radio")).to_be_hidden()
