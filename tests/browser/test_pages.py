"""What holds for every kind of page, and the articles' examples."""

import json
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from generator.jobs.executor import open_executor
from generator.music.codec import piece_to_json
from generator.site.articles import article_files, read_articles
from generator.site.banks import bank_files
from generator.site.writer import asset_files
from tests.folders import written
from tests.site.sample import SETTINGS

ARTICLE = """Title: Trial
Summary: Every kind of figure.

{% set trial = results["trial"] %}
{{ playable(trial.piece, "An example", id="example") }}

{{ line("Loss", {"one": trial.curve, "two": [(1, 3), (2, 1)]}, marks={"paper": 0.5}) }}

{{ scatter("Spread", {"one": [(1, 2, "first"), (5e12, 3)]}, log_x=True) }}

{{ bars("Rates", ["S", "A"], {"ours": [0.2, none]}, intervals={"ours": [(0.1, 0.3), none]}) }}

{{ histogram("Lengths", {"one": [1, 2, 2, 9]}) }}

{{ heat_map("Small", [[1, -1], [0, 0.5]], row_labels=["a", "b"], column_labels=["c", "d"]) }}

{{ heat_map("Large", [range(40) | list] * 30) }}

{{ table("Wide", range(16), [range(1000, 1016)]) }}

| A table | wider than a phone | {{ "x" * 60 }} |
|---|---|---|
| 1 | 2 | 3 |
"""


class Links(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        if ("rel", "canonical") not in attributes:
            self.found += [value for name, value in attributes if name in ("href", "src", "srcset")]


@pytest.fixture(scope="module")
def trial_article(samples, serve, tmp_path_factory):
    templates, folder = tmp_path_factory.mktemp("templates"), tmp_path_factory.mktemp("article")
    piece = samples["old"].piece
    result = {"piece": piece_to_json(piece), "curve": [[x, 1 / x] for x in range(1, 30)]}
    for name, text in {
        "articles/trial.md": ARTICLE,
        "experiments/trial.json": json.dumps(result),
    }.items():
        (templates / name).parent.mkdir()
        (templates / name).write_text(text)
    written(folder, asset_files(), bank_files([piece], SETTINGS.sound))
    with open_executor(templates / "cache", jobs=1) as executor:
        written(
            folder, article_files(read_articles(SETTINGS.corpus, templates), SETTINGS, executor)
        )
    return f"{serve(folder)}articles/trial.html"


def test_every_link_is_relative_and_leads_to_a_file(sample_folder):
    for page in sample_folder.rglob("*.html"):
        for link in map(urlsplit, Links(page.read_text()).found):
            assert link.netloc != "example.org"
            if link.path and not link.scheme:
                target = (page.parent / unquote(link.path)).resolve()
                assert target.is_file() and target.is_relative_to(sample_folder), (page, link)


def test_the_other_pages_are_accessible(open_page, sample_site, sample_folder, width, audit):
    page = open_page(sample_site, width, color_scheme="dark" if width < 600 else "light")
    articles = [f"articles/{path.name}" for path in sample_folder.glob("articles/*.html")]
    for path in ("about.html", "credits.html", "bach/bwv256/index.html", *articles):
        page.goto(sample_site + path)
        audit(page)


def test_the_chosen_theme_lasts(open_page, sample_site):
    page = open_page(f"{sample_site}about.html")
    paper = "getComputedStyle(document.documentElement).backgroundColor"
    light = page.evaluate(paper)
    page.get_by_role("button", name="Switch between light and dark").click()
    dark = page.evaluate(paper)
    page.goto(f"{sample_site}credits.html")
    assert light != dark == page.evaluate(paper)


def test_an_example_plays_among_accessible_plots(open_page, trial_article, width, audit):
    page = open_page(trial_article, width)
    expect(page.locator("#example .line").first).to_be_visible()
    page.get_by_role("button", name="Play this example").click()
    expect(page.locator("#example .sounding")).to_have_count(4)
    expect(page.locator("figure.plot")).to_have_count(6)
    audit(page)


def test_a_plotted_value_stands_under_its_note(open_page, trial_article, samples):
    page, piece = open_page(trial_article), samples["old"].piece
    tick = piece.voices[0][-5].start
    page.evaluate(
        """async (values) => {
          const { pieceIn } = await import("../assets/piece.js");
          const { score } = await pieceIn(document.getElementById("example"));
          score.plot(values, { ticks: 6, marks: values });
        }""",
        [int(frame == tick) for frame in range(0, piece.length, 6)],
    )
    head = page.locator(f"#n0-{tick} .notehead").bounding_box()
    mark = page.locator(f".line:has(#n0-{tick}) .shaded").bounding_box()
    assert head["x"] < mark["x"] < head["x"] + head["width"] and mark["y"] > head["y"]


def test_a_wide_table_says_that_it_goes_on_and_shows_no_cut_figure(open_page, trial_article):
    page = open_page(trial_article, 375)
    frame = page.locator(".scroll", has_text="1014")
    expect(frame).to_have_attribute("data-more", "More columns →")
    cell = frame.get_by_text("1014")
    cell.evaluate("""(cell) => {
      const frame = cell.closest(".scroll"), { left, width } = cell.getBoundingClientRect();
      frame.scrollLeft = left + width / 2 - frame.getBoundingClientRect().right;
    }""")
    expect(cell).to_have_css("color", "rgba(0, 0, 0, 0)")
    frame.evaluate("(frame) => (frame.scrollLeft = frame.scrollWidth)")
    expect(frame).to_have_attribute("data-more", "← More columns")
    expect(cell).not_to_have_css("color", "rgba(0, 0, 0, 0)")
