import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from generator.site.quiz.results.logs import read_answer
from generator.site.quiz.results.statistics import Rate, rates_of
from tests.site.quiz.results.exports import run


def test_the_papers_own_example():
    assert Rate("type", "SATB", 446, 874).p_value == pytest.approx(0.282, abs=0.001)


@settings(max_examples=30)
@given(st.integers(0, 500), st.integers(1, 500), st.booleans())
@example(0, 5, True)
@example(0, 5, False)
def test_interval_and_test_agree_with_scipy(some, others, good):
    correct, total = others if good else some, some + others
    rate = Rate("all", "all", correct, total)
    assert rate.p_value == pytest.approx(binomtest(correct, total, alternative="greater").pvalue)
    assert rate.interval == pytest.approx(tuple(binomtest(correct, total).proportion_ci()))


def test_rates_by_type_model_experience_and_age():
    records = run(right=4, age="over 60", experience="expert") + run(right=1, model="bachbot")
    rates = rates_of(list(map(read_answer, records)))
    assert [(rate.group, rate.correct, rate.total, rate.paper) for rate in rates] == [
        ("all", 5, 10, None),
        ("S", 2, 2, 0.82), ("AT", 1, 2, 0.73), ("ATB", 1, 2, 0.65), ("SATB", 1, 4, 0.51),
        ("bachbot", 1, 5, None), ("cantor", 4, 5, None),
        ("novice", 1, 5, None), ("expert", 4, 5, None),
        ("18 to 25", 1, 5, None), ("over 60", 4, 5, None),
    ]  # fmt: skip
