"""The detectors and the signs, on Bach's chorales with and without planted habits."""

from dataclasses import replace

import numpy as np
import pytest

from generator.evaluation.detectors.detection import (
    controls,
    detect,
    matched_area,
    standard_error,
    summary,
)
from generator.evaluation.detectors.reduction import reduce_piece
from generator.evaluation.report import evaluation_report
from generator.evaluation.signs import signs
from generator.music.key import Key
from generator.music.metre import QUARTER, regular_bars
from generator.music.piece import Note
from tests.music.written import blocks


@pytest.fixture(scope="module")
def halves(corpus):
    """Two sets with one setting each of 50 different tunes."""
    pieces = [chorale.piece for chorale in corpus.chorales if chorale.name == chorale.tune]
    return pieces[0:200:4], pieces[2:200:4]


def with_neighbour_notes(piece):
    """Break every third quarter of the tune into a step up and back."""
    tune = []
    for number, note in enumerate(piece.voices[0]):
        if number % 3 == 0 and note.duration == QUARTER:
            rise = Note(note.start + 12, 12, note.pitch + 2, note.spelling + 2)
            tune += [replace(note, duration=12), rise]
        else:
            tune.append(note)
    return replace(piece, voices=(tuple(tune), *piece.voices[1:]))


def same_reduction(a, b):
    a, b = reduce_piece(a), reduce_piece(b)
    return all(np.array_equal(value, getattr(b, name)) for name, value in vars(a).items())


def test_every_detector_catches_a_planted_habit(halves):
    areas = detect(list(map(with_neighbour_notes, halves[0])), halves[1])
    assert min(areas.values()) > 0.8
    found = summary(areas, dict.fromkeys(areas, 0.5))
    assert found["strongest"]["auc"] == max(areas.values())
    empty = {"harmonizations": {}, "melodies": {}, "unfilled": [], "errors": {}, "models": {}}
    report = evaluation_report({"chorales": {"mine": {"detection": found}}, **empty})
    assert f"0.50 | {areas['tune']:.2f}" in report


def test_bach_is_not_told_from_bach_by_key_or_by_knowing_a_tune(halves):
    # Each tune stands three times on one side, so a classifier that saw it once would know it.
    moved = [piece.transposed(shift) for piece in halves[0][:30] for shift in (4, 5, 6)]
    assert max(detect(moved, halves[1][:30] * 3).values()) < 0.72


def test_a_score_that_follows_length_alone_is_at_chance():
    rng, labels = np.random.default_rng(0), np.arange(4000) < 2000
    phrases = rng.integers(3, 7, 4000) + 2 * labels
    noise = rng.normal(size=4000)
    assert matched_area(phrases + noise, labels, phrases) == pytest.approx(0.5, abs=0.05)
    assert matched_area(labels + noise, labels, phrases) == pytest.approx(0.76, abs=0.05)


def test_too_few_tunes_give_no_figure(halves):
    assert detect(halves[0][:5] * 10, halves[1]) == controls(halves[0][:30]) == {}


def test_key_spelling_and_repeat_signs_are_not_shown_to_a_detector(corpus):
    piece = corpus.named("bwv269").piece
    assert same_reduction(piece, replace(piece.transposed(-7), key=Key(4, "dorian"), title=""))

    end = piece.repeats[0].end
    voices = tuple(
        (*(n for n in voice if n.start < end), *(replace(n, start=n.start + end) for n in voice))
        for voice in piece.voices
    )
    later = (c._replace(start=c.start + end, end=c.end + end) for c in piece.phrase_ends)
    written_out = replace(
        piece,
        voices=voices,
        bars=regular_bars(piece.metre, piece.length + end, pickup=piece.pickup),
        phrase_ends=(*(close for close in piece.phrase_ends if close.end <= end), *later),
        repeats=(),
    )
    assert same_reduction(piece, written_out) and reduce_piece(piece).repeats_opening


def test_the_standard_error_at_chance_is_that_of_the_mann_whitney_statistic():
    assert standard_error(0.5, 300, 400) == pytest.approx((701 / (12 * 300 * 400)) ** 0.5)


def test_each_sign_is_seen_where_it_is_planted(halves):
    before, after = signs(halves[0]), signs(list(map(with_neighbour_notes, halves[0])))
    assert before["soprano_up_and_back"] < 0.1 < 0.6 < after["soprano_up_and_back"]
    assert before["alto_up_and_back"] == after["alto_up_and_back"]

    stuck = signs([blocks("G4,D4,B3,G3 C5,E4,G3,C3! " * 2 + "B4,D4,G3,G3 C5,E4,G3,C3! " * 2)])
    assert (stuck["four_equal_cadences"], stuck["equal_rhythms"]) == (1, 1)
    assert (stuck["leaps_to_last_note"], stuck["modal"], stuck["rests"]) == (0, 0, 0)
    assert stuck["with_clash"] == 0
    assert signs([blocks("C5,E4,G3,C3 F#5,F4,B3,C3:2 C5,E4,G3,C3")])["with_clash"] == 1
    assert signs([blocks("D5,G4,B3,G3 G4,E4,C4,C3")])["leaps_to_last_note"] == 1
    assert signs([blocks("G4,E4,C4,C3 F4,D4,A3,D3 E4,B3,G#3,E3")])["modal"] == 1
