import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.music import melody_statistics as melodies

lines = st.lists(st.integers(48, 51), min_size=1, max_size=25)


def test_the_papers_reference_rows():
    ones, random = np.ones(1000, int), np.random.default_rng(0).integers(128, size=1000)
    assert (melodies.paper_entropy(ones), melodies.lzw(ones), melodies.entropy(ones)) == (0, 45, 0)
    assert melodies.lzw(random) == pytest.approx(972, abs=12)
    assert melodies.zip_size(random) == pytest.approx(934, abs=5)
    assert melodies.paper_entropy(random) == pytest.approx(4.88e7, rel=0.1)


def test_entropy_is_in_bits():
    assert melodies.entropy(np.arange(48, 56)) == 3


def test_a_scale_is_in_one_key_and_a_chromatic_one_is_not():
    assert melodies.in_one_key(np.array([51, 53, 55, 56, 58, 60, 62])) == 1
    assert melodies.in_one_key(np.arange(12)) == 7 / 12


def test_a_loop_is_a_figure_heard_three_times():
    figure = [50, 52, 55, 53]
    assert melodies.longest_loop(np.array([40, 41, 42, *figure * 2, 60, 61])) == 0
    assert melodies.longest_loop(np.array([40, *figure * 3, 50, 60])) == 13


@given(st.lists(lines, min_size=1, max_size=3), lines)
def test_the_longest_run_is_found_in_any_key(sources, line):
    def runs(melody):
        spans = ((a, b) for a in range(len(melody)) for b in range(a + 1, len(melody) + 1))
        return {tuple(pitch - melody[a] for pitch in melody[a:b]) for a, b in spans}

    wanted = max(len(run) for source in sources for run in runs(source) & runs(line))
    assert melodies.RunIndex(sources).longest(pitch + 5 for pitch in line) == wanted
