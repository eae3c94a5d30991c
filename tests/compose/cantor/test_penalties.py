import numpy as np
import pytest

from generator.compose.cantor.penalties import NO_PRECEDENT, REPETITION, CorpusPenalty
from generator.music.grid import to_grid

C, F, G, F_SHARP = (72, 67, 64, 48), (72, 69, 65, 53), (71, 67, 62, 55), (73, 70, 66, 54)


@pytest.fixture(scope="module")
def penalty(corpus):
    return CorpusPenalty([chorale.piece for chorale in corpus.chorales])


def cost_of(penalty, *eighths):
    """Price the last of some chords, which begin on a beat and last an eighth each."""
    return penalty(np.repeat(np.array(eighths, np.int8), 2, 0)[None, :-1])[0]


def test_a_progression_costs_only_if_bach_never_wrote_it(penalty):
    assert cost_of(penalty, G, G, C) == 0
    assert cost_of(penalty, C, C, (73, 67, 66, 48)) == 2 * NO_PRECEDENT
    assert cost_of(penalty, C, F_SHARP) == NO_PRECEDENT


def test_a_note_tied_into_a_beat_must_move_within_it(penalty):
    early, struck = (72, 69, 64, 48), (72, 69, 65, 53)
    assert cost_of(penalty, C, early, struck, struck) == NO_PRECEDENT
    assert cost_of(penalty, C, C, struck, struck) == 0


def test_quoting_bach_is_penalized_in_any_key(penalty, short):
    quotation = to_grid(short[0].transposed(3)).pitches[:43]
    varied = quotation.copy()
    varied[24:28, 0] += 12
    assert np.diff(penalty(np.stack([varied, quotation]))) == REPETITION


def test_going_round_in_circles_is_penalized(penalty):
    circle = np.repeat([C, F, G] * 3, 2, 0)
    assert cost_of(penalty, *circle[:-1]) == REPETITION
    assert cost_of(penalty, *circle[:11]) == 0


def test_a_beats_second_sixteenth_must_move_on(penalty):
    turn = (72, 69, 64, 48)
    frames = np.array([[C, turn, turn], [C, C, turn]], np.int8)
    assert penalty(frames).tolist() == [NO_PRECEDENT, 0]
