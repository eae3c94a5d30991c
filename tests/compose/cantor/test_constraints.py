import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.compose.cantor.cadence_plan import CadencePlanner
from generator.compose.cantor.encoding import encode_task
from generator.compose.cantor.novelty import looping
from generator.compose.cantor.planning import Planner
from generator.compose.sampling.sonorities import MAJOR_TRIAD, MINOR_TRIAD, sonority, transposed
from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece
from generator.music.spelling import spell
from generator.music.task import Request, Task


def demands_for(pitches, key, metre="4/4", step=24):
    """One phrase; a pitch of 0 is a rest."""
    key = Key.parse(key)
    spellings = spell(np.array([pitch or -1 for pitch in pitches]), key).tolist()
    tune = tuple(Note(step * i, step, p, spellings[i]) for i, p in enumerate(pitches) if p)
    bars = regular_bars(Metre.parse(metre), step * len(pitches))
    piece = Piece((tune, (), (), ()), key, bars, (PhraseEnd(tune[-1].start, tune[-1].end),))
    return encode_task(Task.rewriting(piece, "ATB")).constraints


def last_chords(constraints):
    return set(constraints.chords[-1].tolist()) - {0}


@given(st.integers(0, 11), st.integers(0, 11))
def test_transposing_a_sonority_moves_its_root(root, semitones):
    chord = sonority(root, MINOR_TRIAD, bass=3)
    assert transposed(chord, semitones) == sonority(root + semitones, MINOR_TRIAD, bass=3)


def test_only_a_tune_with_a_leading_note_ends_in_major():
    minor, major = sonority(9, MINOR_TRIAD), sonority(9, MAJOR_TRIAD)
    assert last_chords(demands_for([69, 72, 67, 69], "Am")) == {minor}
    assert last_chords(demands_for([69, 72, 68, 69], "Am")) == {major}
    assert last_chords(demands_for([69, 68, 69, 72], "Am")) == {minor}


def test_a_tune_that_falls_to_the_tonic_gets_a_full_close():
    constraints = demands_for([67, 64, 62, 60], "C")
    assert set(constraints.after[-4].tolist()) == {sonority(7, (0, 4, 7, 10)), 0}


def test_the_choir_waits_for_the_tune_but_sings_through_its_inner_rests():
    silent = demands_for([0, 67, 0, 64, 62, 60], "C").silent
    assert silent[::4].tolist() == [True, False, False, False, False, False]


def test_a_jig_gets_one_chord_a_dotted_beat():
    constraints = demands_for([67, 69, 71, 72, 71, 69] * 2, "G", "6/8", step=12)
    assert np.flatnonzero(constraints.movable[:, 3]).tolist() == [0, 4, 8, 12]


def test_a_natural_is_avoided_beside_the_tunes_sharp():
    clashes = demands_for([60, 64, 66, 67], "C").clashes
    assert [bool(bits >> 5 & 1) for bits in clashes[[0, 8]]] == [False, True]


def test_a_draft_that_goes_round_again_is_fined():
    frames = np.arange(49)[:, None].repeat(4, axis=1) // 4
    assert (looping(np.stack([60 + frames % 4, 60 + frames])) > 0).tolist() == [True, False]


@pytest.mark.parametrize("mode", ["major", "minor"])
def test_every_itinerary_ends_with_a_full_close_at_home(corpus, mode):
    bach, random = [chorale.piece for chorale in corpus.chorales], np.random.default_rng(0)
    planner, cadence_planner = Planner(bach), CadencePlanner(bach)
    for _ in range(100):
        plan = planner.plan(Request(0, mode=mode), random)
        last, tonic = cadence_planner.draw(plan, random)[-1], plan.key.pitch_class
        assert not last.others
        assert {(c.approach >> 12, c.close >> 12) for c in last.planned} == {
            (1 << (tonic + 7) % 12, 1 << tonic)
        }
