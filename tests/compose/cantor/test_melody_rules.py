import numpy as np
import pytest

from generator.compose.cantor.melody_rules import LineRules, note_costs
from generator.compose.cantor.planning import Compass, Line, Stanza, TunePlan
from generator.compose.cantor.tune_network import PITCHES, TuneEncoder
from generator.music.key import Key
from generator.music.metre import Metre

STANZA = Stanza(4, (Line(12, (4,) * 8),) * 2)
PLAN = TunePlan(Key(1), 67, Compass(-5, 9), Metre(4, 4), STANZA, np.arange(16), (True, False))
FIRST, LAST = [0, 4, 5, 7, 9, 7, 5, 4], [2, 4, 5, 4, 2, 4, 2, 0]


@pytest.fixture(scope="module")
def rules(models):
    return LineRules(models)


@pytest.mark.parametrize(
    ("line", "flaws"),
    [
        (FIRST, 0),
        ([0, 4, 5, 7, 7, 7, 5, 4], 1),  # misses its high point
        ([7, 7, 7, 7, 7, 9, 7, 7], 2),  # drums, within a tone
        ([0, 4, 5, 7, 9, 7, 0, 9], 2),  # ends with figures that Bach's tunes lack
    ],
)
def test_the_flaws_of_a_line_are_counted(rules, line, flaws):
    assert rules.flaws(TuneEncoder(PLAN), 0, np.array([line + LAST])).tolist() == [flaws]


def test_twelve_syllables_of_a_tune_of_bachs_are_a_flaw(models):
    tune = np.array([FIRST + LAST])
    lines = tuple(STANZA.lines[0]._replace(pitches=tuple(line)) for line in (FIRST, LAST))
    source = PLAN._replace(stanza=Stanza(4, lines))
    found = [LineRules(m).flaws(TuneEncoder(PLAN), 1, tune)[0] for m in (models, [*models, source])]
    assert found == [0, 1]


def free_pitches(syllable):
    encoder = TuneEncoder(PLAN)
    step = next(step for step in encoder.steps if step.syllable == syllable)
    return PITCHES[note_costs(encoder, step, np.array([FIRST + LAST]))[0] == 0].tolist()


def test_a_tune_opens_on_its_triad_and_steps_to_its_last_note():
    assert free_pitches(0) == [-5, 0, 4, 7]
    assert free_pitches(14) == [-1, 2]


def test_a_note_keeps_to_the_mode_and_under_the_high_point_and_makes_no_tritone():
    assert free_pitches(11) == [-3, -2, 0, 2, 4, 5, 7]
