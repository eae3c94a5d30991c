from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.compose.acceptance import failed_checks
from generator.compose.cantor.novelty import Quotation
from generator.compose.cantor.planning import Planner
from generator.compose.models import load_composer
from generator.errors import UserError
from generator.evaluation.accuracy import error_rates
from generator.music.grid import to_grid
from generator.music.key import Key, pitch_class
from generator.music.metre import QUARTER, Metre
from generator.music.piece import BASS, Span
from generator.music.rules import find_faults, find_parallels
from generator.music.task import Request, Task


@pytest.fixture(scope="module")
def cantor():
    return load_composer("cantor")


@pytest.fixture(scope="module")
def planner(corpus):
    return Planner([chorale.piece for chorale in corpus.chorales])


@pytest.fixture(scope="module")
def short(corpus):
    return sorted((chorale.piece for chorale in corpus.held_out), key=lambda p: p.length)[:4]


@settings(max_examples=40)
@given(
    seed=st.integers(0, 2**32),
    metre=st.sampled_from(["4/4", "3/4", "2/4", "2/2", "3/2", "6/8", "5/4"]).map(Metre.parse),
    bars=st.integers(4, 40),
)
def test_a_plan_obeys_the_request(planner, seed, metre, bars):
    request = Request(seed, Key.parse("F# minor"), metre=metre, bars=bars)
    plan = planner.plan(request, np.random.default_rng(seed))
    assert (plan.key, plan.metre, plan.bar_numbers[-1]) == (request.key, metre, bars)
    assert plan.phrase_ends[-1].end == plan.length
    assert all(repeat.end in {bar.end for bar in plan.bars} for repeat in plan.repeats)


def test_plans_come_in_bachs_proportions(planner, corpus):
    random = np.random.default_rng(0)
    plans = [planner.plan(Request(0), random) for _ in range(600)]
    bach = [chorale.piece for chorale in corpus.chorales]
    for trait in (
        lambda piece: piece.key.is_minor,
        lambda piece: piece.metre == Metre(3, 4),
        lambda piece: piece.pickup > 0,
        lambda piece: bool(piece.repeats),
    ):
        assert np.mean([*map(trait, plans)]) == pytest.approx(
            np.mean([*map(trait, bach)]), abs=0.08
        )


def test_an_impossible_length_is_refused(cantor):
    with pytest.raises(UserError, match="4 to 200 bars"):
        cantor.compose([Request(0, bars=2)])


def test_a_church_mode_is_refused_rather_than_written_as_minor(cantor):
    with pytest.raises(UserError, match="major and minor, not phrygian"):
        cantor.compose([Request(0, Key.parse("E phrygian"))])


def test_new_chorales_keep_the_rules_and_repeat_with_their_seeds(cantor):
    requests = [Request(seed, bars=10) for seed in range(6)]
    pieces = cantor.compose(requests)
    assert pieces == cantor.compose(requests)
    assert len({piece.id for piece in pieces}) == len(pieces)
    assert sum(not failed_checks(piece) for piece in pieces) >= 4
    for piece in pieces:
        assert piece.voices[BASS][-1].pitch % 12 == piece.key.pitch_class
        assert all(pitch_class(n.spelling) == n.pitch % 12 for v in piece.voices for n in v)


def test_given_voices_come_back_untouched_and_without_parallels(cantor, short):
    tasks = list(map(Task.rewriting, short, ["ATB", "SAT", "SAB", "S"]))
    for task, piece in zip(tasks, cantor.complete(tasks, range(4)), strict=True):
        assert all(piece.voices)
        assert all(
            given in ((), made) for given, made in zip(task.given.voices, piece.voices, strict=True)
        )
        assert not [
            fault for fault in find_parallels(piece) if any(task.open[v] for v in fault.voices)
        ]


def test_a_gap_is_filled_around_a_kept_note(cantor, short):
    piece = short[0]
    gap = Span(piece.phrase_ends[0].end, piece.phrase_ends[1].end)
    kept = piece.note_at(2, gap.start + 3 * QUARTER)
    voices = tuple(
        tuple(note for note in voice if note is kept or not gap.start <= note.start < gap.end)
        for voice in piece.voices
    )
    around = (Span(gap.start, kept.start), Span(kept.end, gap.end))
    task = Task(replace(piece, voices=voices), ((gap,), (gap,), around, (gap,)))
    (filled,) = cantor.complete([task], [0])
    for given_notes, notes in zip(voices, filled.voices, strict=True):
        assert set(given_notes) < set(notes)
        assert (
            sum(n.duration for n in notes if gap.start <= n.start < gap.end) == gap.end - gap.start
        )


def test_a_plain_setting_moves_on_the_beat(cantor, short):
    (piece,) = cantor.complete([Task.rewriting(short[0], "ATB", plain=True)], [0])
    assert all(note.start % QUARTER == 0 for voice in piece.voices[1:] for note in voice)


def test_a_plain_setting_round_an_inner_voice_has_its_thirds(cantor, short):
    tasks = [Task.rewriting(piece, made, plain=True) for piece in short for made in ("SAB", "STB")]
    settings = cantor.complete(tasks, range(len(tasks)))
    assert sum(f.kind == "missing third" for piece in settings for f in find_faults(piece)) <= 1


def test_the_shipped_weights_know_held_out_chorales(cantor, short):
    guesses = cantor.likeliest([Task.rewriting(piece, "A") for piece in short])
    assert error_rates(short, guesses, "A").pitch < 0.35
    assert cantor.loss(short) < 0.6


def test_quoting_bach_is_fined_in_any_key(short):
    fine = Quotation(short[:1], voices=4, step=2, fines={12: 2.0})
    drafts = [to_grid(piece).pitches[:41] for piece in (short[0].transposed(3), short[1])]
    assert fine(np.stack(drafts)).tolist() == [2, 0]
