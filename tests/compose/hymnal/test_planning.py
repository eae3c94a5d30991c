"""The steps of a tune, the names of its harmonies, and the drawing of a plan."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from generator.compose.hymnal import harmonies
from generator.compose.hymnal.labels import label_harmonies
from generator.compose.hymnal.plan_costs import POOR, harmony_costs
from generator.compose.hymnal.planning import _Scores
from generator.compose.hymnal.reprises import find_reprises
from generator.compose.hymnal.steps import (
    DOWNBEAT,
    HALF_BAR,
    LAST_THIRD,
    SUBDIVISION,
    steps_of,
)
from generator.music.task import Task
from tests.music.written import written


def tune(text, **options):
    task = Task.rewriting(written(text, "r", "r", "r", **options), "ATB", plain=True)
    return task.given, steps_of(task)


def harmony(root, quality, inversion=0):
    return root * len(harmonies.SHAPES) + harmonies.SHAPES.index((quality, inversion))


def test_the_sixteenth_of_a_dotted_figure_in_compound_time_is_a_subdivision():
    _, steps = tune("G4:3/4 A4:1/4 G4:1/2 E4:3/2!", metre="6/8")
    assert list(steps.level) == [DOWNBEAT, SUBDIVISION, LAST_THIRD, HALF_BAR]


def test_a_long_note_has_a_step_on_each_beat_but_the_last_note_is_held():
    _, steps = tune("E4:3 D4 C4:4!")
    assert list(steps.ticks) == [0, 24, 48, 72, 96]


def test_a_repeated_line_points_to_its_first_time():
    line = "C4 D4 E4 F4 G4 A4 G4 E4! "
    piece, steps = tune(line + "G4 F4 E4 D4! " + line)
    assert list(find_reprises(piece, steps.ticks)) == [-1] * 12 + list(range(8))


def test_harmonies_are_named_through_a_passing_note():
    rows = [(72, 67, 64, 48), (74, 67, 64, 48), (74, 67, 65, 47), (72, 69, 64, 45)]
    assert list(label_harmonies(np.array(rows))) == [
        harmony(0, "major"),
        harmony(0, "major"),
        harmony(7, "dominant seventh", 1),
        harmony(9, "minor"),
    ]


def test_a_chord_that_contradicts_the_tunes_next_note_is_priced():
    def dominant_beyond_subtonic(following):
        piece, steps = tune(f"A4 F#4 {following} E4!", key="E minor")
        costs = harmony_costs(piece, steps, [None] * len(steps))[1]
        return costs[harmony(11, "major")] - costs[harmony(2, "major")]

    assert dominant_beyond_subtonic("D4") >= POOR > 0 >= dominant_beyond_subtonic("G4")


def test_paths_are_drawn_by_their_whole_scores():
    random, temperature = np.random.default_rng(0), 1.5
    scores = _Scores(*(random.normal(size=shape) for shape in [(4, 2), (3, 2, 2), (2, 2, 2, 2)]))
    paths = list(product(range(2), repeat=4))
    odds = np.exp([scores.total(np.array(path)) / temperature for path in paths])
    drawn = Counter(tuple(scores.sample(temperature, random)) for _ in range(2000))
    assert [drawn[path] / 2000 for path in paths] == pytest.approx(odds / odds.sum(), abs=0.03)
