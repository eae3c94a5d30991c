from fractions import Fraction
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.music.metre import Metre
from generator.render.rhythm import VALUES, write_rhythm


def written(metre, lengths, start=0):
    """Negative lengths are rests."""
    edges = tuple(accumulate(map(abs, lengths), initial=start))
    return write_rhythm(edges, tuple(n < 0 for n in lengths), metre and Metre.parse(metre))


def names(figures):
    return " ".join(VALUES[f.value][0] + "." * VALUES[f.value][1] for f in figures)


@pytest.mark.parametrize(
    ("metre", "lengths", "expected"),
    [
        ("4/4", [24, 48, 24], "quarter half quarter"),
        ("4/4", [12, 24, 12, 48], "eighth quarter eighth half"),
        ("4/4", [36, 24, 36], "quarter. eighth eighth quarter."),  # the middle of the bar shows
        ("4/4", [18, 12, 18, 48], "eighth. 16th 16th eighth. half"),
        ("4/4", [60, 12, 24], "half eighth eighth quarter"),
        ("4/4", [24, -72], "quarter quarter half"),
        ("4/4", [24, -48, 24], "quarter quarter quarter quarter"),
        ("3/4", [72], "half."),
        ("6/8", [48, 24], "quarter. eighth quarter"),
        ("6/8", [-36, 24, 12], "quarter. quarter eighth"),
        ("9/8", [108], "half. quarter."),
        ("4/2", [192], "breve"),
        (None, [12, 48, 96], "eighth half whole"),
    ],
)
def test_values_show_the_beats(metre, lengths, expected):
    assert names(written(metre, lengths)) == expected


@pytest.mark.parametrize(
    ("lengths", "expected", "brackets"),
    [
        ([8, 8, 8, 24], "eighth eighth eighth quarter", [(0, 24, 3, 2)]),
        ([24, 16, 16, 16], "quarter quarter quarter quarter", [(24, 72, 3, 2)]),
        ([12, 4, 4, 4], "eighth 16th 16th 16th", [(12, 24, 3, 2)]),
        ([32, 8, 8], "quarter eighth eighth eighth", [(24, 48, 3, 2)]),
        ([5, 5, 4, 5, 5], "16th 16th 16th 16th 16th", [(0, 24, 5, 4)]),
    ],
)
def test_tuplets(lengths, expected, brackets):
    figures = written("3/4", lengths)
    assert names(figures) == expected
    assert sorted({figure.tuplet for figure in figures if figure.tuplet}) == brackets


def test_beams_follow_the_beat():
    assert [f.beams for f in written("2/4", [18, 6, 12, 12])] == [
        ("begin",), ("end", "backward hook"), ("begin",), ("end",),
    ]  # fmt: skip
    assert [f.beams[0] for f in written("6/8", [12] * 6)] == ["begin", "continue", "end"] * 2
    assert [f.beams[0] for f in written("2/2", [12] * 8)].count("begin") == 2
    assert [f.beams for f in written("2/4", [12, -12, 24])] == [(), (), ()]


@given(
    st.sampled_from([None, "4/4", "3/2", "6/8", "5/8", "12/16"]),
    st.lists(st.integers(-60, 100).filter(bool), min_size=1, max_size=8),
    st.integers(0, 95),
)
def test_written_values_add_up_to_each_length(metre, lengths, start):
    totals = [Fraction(0)] * len(lengths)
    for figure in written(metre, lengths, start):
        actual, normal = figure.tuplet[2:] if figure.tuplet else (1, 1)
        assert figure.value in VALUES
        totals[figure.event] += Fraction(3 * figure.value * normal, 2 * actual)
    assert totals == [abs(length) for length in lengths]
