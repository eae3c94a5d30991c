"""The search for the fullest site within a budget, on pieces that are only sizes."""

from types import SimpleNamespace

import pytest

from generator.build.output import Manifest, StagedSite
from generator.build.publisher import MB, Publisher

COMPACT, MP3 = 40_000, 900_000


@pytest.fixture
def stage(monkeypatch):
    """Stage `count` pieces beside `rest(shown, full)` bytes; return the figures and the tries."""
    module = "generator.build.publisher"
    monkeypatch.setattr(f"{module}.piece_jobs", lambda entry, _, full: [COMPACT, MP3][: 1 + full])
    monkeypatch.setattr(f"{module}.piece_bytes", sum)
    monkeypatch.setattr(f"{module}.site_files", lambda entries, products, *_: products)

    def stage(count, budget, rest, recordings=None):
        tries = []

        def write(products):
            tries.append(products)
            full = sum(len(sizes) > 1 for sizes in products)
            return StagedSite({}, set(), sum(map(sum, products)) + rest(len(products), full))

        executor = SimpleNamespace(attempt=lambda jobs, label: jobs, jobs=1)
        output = SimpleNamespace(stage=write, manifest=lambda: Manifest(None, {}, {}))
        entries = [SimpleNamespace(id=number, is_users_tune=False) for number in range(count)]
        site, figures = Publisher(None, budget * MB, recordings, executor).stage(entries, output)
        assert site.size <= budget * MB and len(tries[-1]) == figures["shown"]
        return figures, len(tries)

    return stage


@pytest.mark.parametrize("budget", [36, 45, 70])
def test_a_small_budget_is_used_although_the_rest_grows_with_the_pieces(stage, budget):
    figures, _ = stage(50, budget, lambda shown, full: 18 * MB + 300_000 * shown + 700_000 * full)
    assert (figures["shown"], figures["full"]) == (50, (budget - 35) // 1.6)


@pytest.mark.parametrize("rest", [60 * MB, 100 * MB])
def test_half_a_year_of_nights_stays_under_400_mb(stage, rest):
    figures, tries = stage(183 * 24, 900, lambda *_: rest)
    assert figures["shown"] == 183 * 24 and 370 * MB < figures["bytes"] < 400 * MB and tries <= 2


@pytest.mark.parametrize(
    ("count", "recordings", "full"), [(500, None, 200), (10_000, None, 100), (10_000, 300, 300)]
)
def test_the_newest_pieces_have_mp3s_and_one_try_is_enough(stage, count, recordings, full):
    figures, tries = stage(count, 900, lambda *_: 90 * MB, recordings)
    assert (figures["shown"], figures["full"], tries) == (count, full, 1)


def test_pages_leave_only_when_they_alone_fill_the_budget(stage):
    figures, tries = stage(25_000, 900, lambda *_: 100 * MB)
    assert figures["shown"] * COMPACT > 775 * MB and figures["full"] > 10 and tries <= 2
