from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.compose.cantor.cadences import CadencePlanner, monotony
from generator.compose.cantor.conditioning import MAJOR, MINOR, Goal, goals_of
from generator.compose.cantor.encoding import encode_task
from generator.compose.cantor.planning import CONGREGATION, MODES, empty_piece, plan_of
from generator.compose.sampling.sonorities import MINOR_TRIAD, sonority
from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.stanza import stanza_metre
from generator.music.task import Request, Task


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**32),
    key=st.builds(Key, st.integers(-3, 8), st.sampled_from(MODES)),
    metre=st.sampled_from(["4/4", "3/4", "2/4", "2/2", "3/2", "6/8", "6/4", "5/4"]).map(
        Metre.parse
    ),
    bars=st.integers(4, 40),
)
def test_a_plan_obeys_the_request(planner, seed, key, metre, bars):
    plan = planner.plan(Request(seed, key, metre=metre, bars=bars), np.random.default_rng(seed))
    piece = empty_piece(plan)
    assert (piece.key, piece.metre, piece.bar_numbers[-1]) == (key, metre, bars)
    assert all(repeat.end in {bar.end for bar in piece.bars} for repeat in piece.repeats)
    assert plan.final % 12 == key.pitch_class
    assert all(plan.final + limit in CONGREGATION for limit in plan.compass)
    assert (plan.sources <= np.arange(len(plan.sources))).all()
    assert 1 <= sum(plan.climaxes) <= 2


def test_plans_come_in_bachs_proportions(planner, models):
    random = np.random.default_rng(0)
    plans = [planner.plan(Request(0), random) for _ in range(600)]
    for trait in (
        lambda plan: plan.key.is_minor,
        lambda plan: plan.key.is_modal,
        lambda plan: plan.metre == Metre(3, 4),
        lambda plan: plan.stanza.repeated > 0,
        lambda plan: any(line.rest for line in plan.stanza.lines),
        lambda plan: (plan.sources != np.arange(len(plan.sources))).any(),
    ):
        made, bach = (np.mean([*map(trait, some)]) for some in (plans, models))
        assert made == pytest.approx(bach, abs=0.07)


@pytest.mark.parametrize(
    ("asked", "message"),
    [(Request(0, bars=2), "4 to 200 bars"), (Request(0, Key.parse("B locrian")), "locrian")],
)
def test_an_impossible_request_is_refused(planner, asked, message):
    with pytest.raises(UserError, match=message):
        planner.plan(asked, np.random.default_rng(0))


def test_a_chorale_gives_its_stanza_and_the_lines_that_return(corpus):
    piece = corpus.named("bwv40.6").piece
    assert stanza_metre(piece) == "7.6.7.6.7.7.7.7"
    sources = plan_of(piece).sources
    assert sources[13:26].tolist() == list(range(13))
    assert sources[26:33].tolist() == list(range(26, 33))


def test_a_stanza_counts_its_repeat_and_follows_slurs(corpus):
    piece = corpus.named("bwv67.7").piece
    assert stanza_metre(piece) == "8.6.8.6.8.9"
    first, *others = piece.voices[0]
    plain = tuple(note for note in others if note.duration > 12)
    slurred = replace(piece, voices=((replace(first, slurred=True), *plain), *piece.voices[1:]))
    assert stanza_metre(slurred).startswith("7.6.7.6.")


@pytest.mark.parametrize(
    ("name", "key"), [("bwv38.6", "E phrygian"), ("bwv370", "G mixolydian"), ("bwv269", "G major")]
)
def test_the_mode_is_read_from_the_tune(corpus, name, key):
    assert plan_of(corpus.named(name).piece).key == Key.parse(key)


def test_planned_cadences_fit_the_tune_and_do_not_stay_on_one_bass(corpus):
    planner = CadencePlanner([chorale.piece for chorale in corpus.training])
    piece, random = corpus.named("bwv269").piece, np.random.default_rng(0)
    notes = [piece.note_at(0, close.start).pitch for close in piece.phrase_ends]
    plans = [planner.draw(piece, piece.key, random) for _ in range(20)]
    for goals in plans:
        assert [goal.soprano for goal in goals] == [(n - piece.key.pitch_class) % 12 for n in notes]
    assert sum(not monotony(goals) for goals in plans) >= 15


def test_cadences_on_one_bass_or_all_at_home_are_monotonous():
    home, half, away = Goal(0, 0, MAJOR), Goal(2, 7, MAJOR), Goal(7, 7, MAJOR)
    assert monotony([home, away, half, home]) == 0
    assert monotony([home, half, half, home]) == 1
    assert monotony([away, home, home, home, home]) == 2


def test_a_planned_cadence_is_preferred_to_those_near_home(corpus):
    piece = corpus.named("bwv269").piece
    task, goals = Task.rewriting(piece, "ATB"), goals_of(piece)
    number = next(i for i, goal in enumerate(goals) if goal == (0, 0, MAJOR))
    goals[number] = Goal(0, 9, MINOR)

    def preferred(encoded):
        frame = np.searchsorted(encoded.time.ticks, piece.phrase_ends[number].start)
        return set(encoded.constraints.chords[frame, : encoded.constraints.preferred[frame]])

    assert preferred(encode_task(task, goals)) == {sonority(4, MINOR_TRIAD)}
    assert sonority(4, MINOR_TRIAD) not in preferred(encode_task(task))
