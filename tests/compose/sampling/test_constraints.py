import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.compose.cantor.encoding import encode_task
from generator.compose.sampling.sonorities import MAJOR_TRIAD, MINOR_TRIAD, sonority, transposed
from generator.harmonize.options import HarmonizeOptions
from generator.harmonize.tasks import prepare
from generator.music.task import Task
from tests.readers.samples import abc


def encoded(music, key="C", metre="4/4", **options):
    text = abc(music, key, metre)
    return encode_task(prepare(text.encode(), HarmonizeOptions(**options)).task)


def last_chords(task):
    return set(task.constraints.chords[-1].tolist()) - {0}


def final_basses(task):
    """The pitch classes that the bass may have before the last chord."""
    approaches = task.constraints.after[task.constraints.after[:, 0] != 0][-1].tolist()
    return {(chord >> 12).bit_length() - 1 for chord in approaches if chord}


@given(st.integers(0, 11), st.integers(0, 11))
def test_transposing_a_sonority_moves_its_root(root, semitones):
    chord = sonority(root, MINOR_TRIAD, bass=3)
    assert transposed(chord, semitones) == sonority(root + semitones, MINOR_TRIAD, bass=3)


def test_only_a_tune_with_a_leading_note_ends_in_major():
    minor, major = sonority(9, MINOR_TRIAD), sonority(9, MAJOR_TRIAD)
    assert last_chords(encoded("A c G A |]", "Am")) == {minor}
    assert last_chords(encoded("A c ^G A |]", "Am")) == {major}
    assert last_chords(encoded("A ^G A c |]", "Am")) == {minor}


@pytest.mark.parametrize(
    ("music", "key", "basses"),
    [
        ("G E F D | C4 |]", "C", {7}),
        ("G E C C | C4 |]", "C", {5}),
        ("B A G F | E4 |]", "E phr", {2, 5}),
        ("d B F A | G4 |]", "G mix", {2, 5}),
        ("A G F C | D4 |]", "D dor", {0, 4, 9}),
    ],
)
def test_the_last_cadence_suits_the_tune_and_its_mode(music, key, basses):
    assert final_basses(encoded(music, key)) == basses


def test_an_asked_chord_outranks_the_cadence():
    assert not last_chords(encoded("G E F D | C4 |]", chords="2=vi"))


def test_a_tune_that_repeats_its_last_note_has_arrived_on_the_downbeat():
    task = encoded("G E F D | C2 C2 |]")
    assert task.time.ticks[task.constraints.after[:, 0] != 0].tolist() == [96]


def test_the_choir_waits_for_the_tune_but_sings_through_its_inner_rests():
    given = encoded("C D E HG | z G z E | D2 C2 |]").task.given
    silent = encode_task(Task.rewriting(given, "ATB")).constraints.silent
    assert silent[16:32:4].tolist() == [True, False, False, False]


def test_in_compound_time_voices_move_on_the_beats_and_with_the_tune():
    task = encoded("G3/2 c B/2 | A3/2 G3/2 |]", "G", "6/8")
    assert task.time.ticks[task.constraints.movable[:, 3]].tolist() == [0, 36, 60, 72, 108]


def test_a_natural_is_avoided_beside_the_tunes_sharp():
    costs = encoded("C E ^F G | C4 |]").constraints.pitch_costs
    assert (costs[[0, 8], 5] > 0).tolist() == [False, True]


def test_a_triplet_gets_frames_of_its_own():
    assert np.isin([8, 16], encoded("(3C/D/E/ F G2 | C4 |]").time.ticks).all()
