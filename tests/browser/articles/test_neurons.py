import pytest
from playwright.sync_api import expect

from generator.jobs.executor import open_executor
from generator.paths import EXPERIMENTS, TEMPLATES
from generator.site.articles import article_files, read_article, read_results
from generator.site.banks import bank_files
from generator.site.settings import SiteSettings
from generator.site.writer import asset_files
from tests.folders import written

RESULTS = read_results(EXPERIMENTS)


@pytest.fixture(scope="module")
def address(tmp_path_factory, serve):
    folder, settings = tmp_path_factory.mktemp("neurons"), SiteSettings()
    article = read_article(TEMPLATES / "articles/neurons.md", RESULTS, settings.corpus)
    written(folder, asset_files(), bank_files(article.examples.values(), settings.sound))
    with open_executor(tmp_path_factory.mktemp("cache"), jobs=1) as executor:
        written(folder, article_files([article], settings, executor))
    return serve(folder) + article.page


def test_the_reader_picks_a_unit_and_follows_it_while_the_piece_plays(address, open_page, audit):
    page = open_page(address, 375)
    figure = page.locator(".example").first
    strip = figure.locator(".strip").first
    before = strip.locator(".series").get_attribute("d")

    figure.get_by_label("Unit").select_option("untrained cadence")
    unit = RESULTS["bachbot-neurons"]["concepts"]["cadence"]["untrained"]
    expect(strip).to_contain_text(f"layer {unit['layer']}, unit {unit['unit']}")
    expect(strip.locator(".series")).not_to_have_attribute("d", before)

    figure.locator("[data-play]").click()
    cursor = "strip => +strip.style.getPropertyValue('--cursor')"
    page.wait_for_function(
        f"([strip, start]) => ({cursor})(strip) > start + 0.05",
        arg=[strip.element_handle(), strip.evaluate(cursor)],
    )
    audit(page)
