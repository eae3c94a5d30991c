"""The shipped melody model."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.compose.acceptance import failed_checks
from generator.compose.crbm.corpus import pitches_of, read_folder
from generator.compose.crbm.penalties import WRONG, penalties
from generator.compose.crbm.plan import make_plan
from generator.compose.crbm.roles import LOWEST
from generator.compose.models import load_composer
from generator.errors import UserError
from generator.evaluation.metrics import melody_metrics
from generator.music.key import Key, pitch_class
from generator.music.melody_statistics import RunIndex, in_one_key, longest_loop, lzw
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Note, Piece
from generator.music.task import Request

metres = st.builds(Metre, st.integers(1, 13), st.sampled_from([1, 2, 4, 8, 16, 32]))
keys = st.builds(Key, st.integers(-4, 6), st.sampled_from(["major", "minor"]))


@pytest.fixture(scope="module")
def composer():
    return load_composer("crbm")


def primer(pitches=(74, 79, 81, 83, 84, 83), pickup=24, duration=24):
    notes = (Note(duration * at, duration, p, (7 * p + 1) % 12 - 1) for at, p in enumerate(pitches))
    bars = regular_bars(Metre(3, 4), duration * len(pitches), 1, pickup)
    return Piece((tuple(notes),), Key(1), bars)


def assert_well_formed(piece):
    (notes,) = piece.voices
    assert all(note.duration > 0 for note in notes)
    assert all(a.end <= b.start for a, b in pairwise(notes))
    assert notes[-1].end == piece.length == piece.phrase_ends[-1].end
    assert {(c.start, c.end) for c in piece.phrase_ends} <= {(n.start, n.end) for n in notes}
    assert {r.end for r in piece.repeats} <= {bar.end for bar in piece.bars}


def test_melodies_meet_the_standards_and_close_each_phrase_on_a_tonic(composer):
    requests = [Request(seed) for seed in range(5)]
    for request, piece in zip(requests, composer.compose(requests), strict=True):
        assert_well_formed(piece)
        assert failed_checks(piece) == []
        assert all(pitch_class(note.spelling) == note.pitch % 12 for note in piece.voices[0])
        plan, pitches = make_plan(request, composer.templates), pitches_of(piece)
        assert len(plan.cadences) == len(piece.phrase_ends) >= 2
        assert all(pitches[at] % 12 == plan.harmonies[at].tonic for at in plan.closes)
        assert all((pitches[at - 1] - pitches[at]) % 12 in (2, 7, 11) for at in plan.cadences)


def test_melodies_differ_in_length_and_ending(composer):
    plans = [make_plan(Request(seed), composer.templates) for seed in range(100)]
    found = melody_metrics([plan.piece for plan in plans])
    assert found["commonest_length"] < 0.3 and found["commonest_ending"] < 0.35
    for plan in plans:
        keys = [plan.harmonies[at] for at in sorted(plan.cadences)]
        assert len(set(keys)) == len(keys) and keys[-1].tonic == plan.piece.key.pitch_class


@settings(max_examples=150)
@given(st.integers(), metres, st.none() | st.integers(6, 40), st.none() | st.integers(1, 12))
def test_any_metre_and_length_can_be_planned(composer, seed, metre, bars, primed):
    opening = primer([67] * primed, 6, 6) if primed and metre.length >= 24 else None
    plan = make_plan(Request(seed, metre=metre, bars=bars), composer.templates, opening)
    assert_well_formed(plan.piece)
    assert plan.piece.metre == metre
    assert bars in (None, plan.piece.bar_numbers[-1])
    assert all(model < at for at, model in plan.imitates.items())
    assert min(plan.closes) >= plan.given


@settings(max_examples=20)
@given(st.integers(), keys, metres.filter(lambda m: m.length < 150), st.integers(2, 5))
def test_a_request_is_obeyed(composer, seed, key, metre, bars):
    (piece,) = composer.compose([Request(seed, key=key, metre=metre, bars=bars)])
    assert (piece.key, piece.metre, piece.bar_numbers[-1]) == (key, metre, bars)
    assert piece.voices[0][-1].spelling == key.tonic


def test_a_melody_depends_on_its_seed_and_not_on_its_batch(composer):
    one, two = Request(1, bars=4, mode="minor"), Request(2, bars=4)
    together = composer.compose([two, one])
    assert together[1] == composer.compose([one])[0] != together[0]
    assert together[1].key.mode == "minor"
    assert composer.compose([one], raw=True)[0] != together[1]


def test_a_primer_opens_the_melody_on_the_cello(composer):
    (piece,) = composer.compose([Request(1, bars=8)], primer=primer())
    assert (piece.key, str(piece.metre), piece.pickup) == (Key(1), "3/4", 24)
    assert piece.voices[0][:6] == primer().transposed(-24).voices[0]
    (moved,) = composer.compose([Request(1, bars=8, key=Key(-2))], primer=primer())
    assert [note.name for note in moved.voices[0][:3]] == ["F3", "B♭3", "C4"]


def test_an_upbeat_of_most_of_a_bar_is_a_bar_that_starts_with_a_rest(composer):
    (piece,) = composer.compose([Request(1, bars=4)], primer=primer(pickup=66, duration=12))
    assert (piece.pickup, piece.voices[0][0].start) == (0, 6)
    assert piece.voices[0][-1].duration >= 24


def test_a_long_primer_is_kept_whole(composer):
    opening = primer(Random(0).choices([55, 57, 59, 60, 50], k=50), duration=16)
    (piece,) = composer.compose([Request(1)], primer=opening)
    assert_well_formed(piece)
    assert piece.voices[0][:50] == opening.voices[0]


@pytest.mark.parametrize(
    ("asked", "opening", "message"),
    [
        (Request(1, key=Key(2, "dorian")), None, "major or a minor key"),
        (Request(1, bars=1), None, "ask for 2 to"),
        (Request(1, bars=3), primer(), "ask for 4 to"),
        (Request(1, key=Key(2, "minor")), primer(), "same mode"),
        (Request(1), primer([31, 91]), "in no octave"),
        (Request(1), primer([67] * 1001, duration=6), "only its opening"),
        (Request(1), replace(primer(), voices=((),)), "no notes"),
    ],
)
def test_what_cannot_be_done_is_refused(composer, asked, opening, message):
    with pytest.raises(UserError, match=message):
        composer.compose([asked], primer=opening)


def test_it_does_not_harmonize(composer):
    with pytest.raises(UserError, match="cannot harmonize"):
        composer.complete([], [])


def test_a_figure_may_not_start_a_third_time(composer):
    plan = make_plan(Request(1, key=Key(0), metre=Metre(2, 2)), composer.templates)
    lines = np.zeros((2, len(plan.harmonies)), int)
    lines[:, :6] = [[48, 52, 55, 48, 52, 55], [50, 52, 55, 48, 52, 55]]
    looping, free = penalties(replace(plan, imitates={}), lines, 6)[:, 48 - LOWEST]
    assert looping - free == pytest.approx(WRONG)


def test_a_thousand_notes_are_as_varied_as_bachs_and_not_his(composer, shared):
    suites = RunIndex(map(pitches_of, read_folder(shared / "data/cello-suites").values()))
    (piece,) = composer.compose([Request(7, metre=Metre(3, 4), bars=200)])
    pitches = pitches_of(piece)[:1000]
    assert len(pitches) == 1000
    assert 440 < lzw(pitches) < 570
    assert in_one_key(pitches) > 0.8
    assert longest_loop(pitches) <= 12
    assert suites.longest(pitches) <= 24
