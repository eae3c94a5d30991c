from dataclasses import replace
from statistics import fmean

import pytest

from generator.compose.reference import Reference
from generator.evaluation.metrics import borrowed_tunes, copying, part_writing
from generator.evaluation.promotion import decide, prediction_bound
from generator.music.style import facet_distances, profile
from tests.music.written import blocks


@pytest.fixture(scope="module")
def halves(corpus):
    pieces = [chorale.piece for chorale in corpus.chorales]
    return pieces[0::6], [profile(piece) for piece in pieces[3::6]]


def distances(pieces, reference):
    return facet_distances([profile(piece) for piece in pieces], reference)


def test_rates_are_per_hundred_beats_of_the_whole_set():
    faulty = blocks("E4,C4,G3,C3 F4,F4,A3,D3")
    assert part_writing([faulty, blocks("E4,C4,G3,C3:48")])["parallels"] == 2


def test_bach_is_near_himself_in_large_and_small_samples(halves):
    pieces, reference = halves
    for some in (pieces, pieces[::5]):
        assert abs(fmean(distances(some, reference).values())) < 1


def test_a_change_of_register_shows_in_that_facet_alone(halves):
    pieces, reference = halves
    before = distances(pieces, reference)
    after = distances([piece.transposed(5) for piece in pieces], reference)
    assert after.pop("register") > before.pop("register") + 10
    assert after == pytest.approx(before, abs=0.3)


def test_one_piece_over_and_over_is_far_from_bach(halves):
    pieces, reference = halves
    assert fmean(distances(pieces[:1] * 10, reference).values()) > 30


def test_a_copy_is_seen_unless_it_is_the_piece_itself(corpus):
    piece, other = (corpus.named(name).piece for name in ("bwv269", "bwv347"))
    bach = Reference({"bwv269": piece, "bwv347": other})
    assert copying([piece], bach.index) == {"copied_median": 63, "copied_max": 63, "patchwork": 1}
    assert copying([piece], bach.index, ["bwv269"])["copied_max"] < 6
    reset = replace(piece, voices=(piece.voices[0], (), (), ())).transposed(2)
    assert borrowed_tunes([reset], bach)["tune_max"] == 63
    assert borrowed_tunes([corpus.named("bwv40.8").piece], bach)["tune_max"] < 12


GOOD = {"parallels": 0, "copied_median": 6, "copied_max": 12, "patchwork": 0.4, "style_distance": 2}
GOOD["pieces"] = 300


def verdict(found, distances, areas=()):
    current = [{"style_distance": distance} for distance in distances]
    for each, area in zip(current, areas, strict=False):
        each["detection"] = {"rates": 0.6, "tune": area}
    return decide(found, current, 400)


@pytest.mark.parametrize(
    "worse",
    [
        {"parallels": 0.33},
        {"copied_median": 6.5},
        {"copied_max": 12.5},
        {"patchwork": 0.51},
        {"copied_notes": 25},
    ],
)
def test_each_limit_bars_promotion_however_good_the_style(worse):
    assert verdict(GOOD, [5, 6]).promoted
    assert not verdict(GOOD | worse, [5, 6]).promoted


def test_a_worse_style_is_forgiven_only_within_the_spread():
    assert verdict(GOOD, [1.7, 1.8, 1.9]).promoted
    assert not verdict(GOOD, [1.79, 1.8, 1.81]).promoted
    # Student's t for 95% and two degrees of freedom is 2.920.
    assert prediction_bound([1, 2, 3]) == pytest.approx(2 + 2.920 * (4 / 3) ** 0.5, abs=0.001)


@pytest.mark.parametrize(
    ("areas", "objection"),
    [
        ({"rates": 0.5, "tune": 0.73}, None),
        ({"rates": 0.5, "tune": 0.77}, "easier to detect by the tune's form"),
        ({"rates": 0.67, "tune": 0.5}, "easier to detect by rates"),
        ({}, "too few different tunes"),
    ],
)
def test_weights_that_any_detector_catches_more_easily_are_refused(areas, objection):
    found = verdict(GOOD | {"detection": areas}, [5, 6, 7], [0.69, 0.70, 0.71]).objections
    assert [objection in text for text in found] == ([True] if objection else [])
