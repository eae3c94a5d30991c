import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.site.quiz.results.logs import read_answer
from generator.site.quiz.results.statistics import (
    DISPUTED,
    INCOMPLETE,
    LATER,
    OTHER_PAIRS,
    UNHEARD,
    select,
)
from tests.site.quiz.results.exports import run


def sample(records, everything=False):
    return select(map(read_answer, records), everything)


def names(records, everything=False):
    return [answers[0].run for answers in sample(records, everything).runs]


ONE_UNPLAYED = [*run()[:4], run(plays_b=0)[4]]
CASES = {
    "a whole run": (run(), ["r-1"], {}),
    "two people": (run() + run("r-2", "p-2"), ["r-1", "r-2"], {}),
    "a run given up": (run()[:4], [], {INCOMPLETE: ["r-1"]}),
    "a whole run after one given up": (run()[:2] + run("r-2"), ["r-2"], {INCOMPLETE: ["r-1"]}),
    "a second go": (run("r-2") + run(), ["r-1"], {LATER: ["r-2"]}),
    "only a later round handed in": (run(round=2), [], {LATER: ["r-1"]}),
    "one piece not played": (ONE_UNPLAYED, [], {UNHEARD: ["r-1"]}),
    "a second go after not playing": (
        ONE_UNPLAYED + run("r-2"),
        [],
        {UNHEARD: ["r-1"], LATER: ["r-2"]},
    ),
    "a second go after a revealed run that lost an entry": (
        run()[1:] + run("r-2"),
        [],
        {INCOMPLETE: ["r-1"], LATER: ["r-2"]},
    ),
    "a small site's run": (run(types=["SATB"] * 5), [], {OTHER_PAIRS: ["r-1"]}),
    "an improved copy": (run() + run(right=5), [], {DISPUTED: ["r-1"]}),
    "a copy under another name": (run() + run(person="p-2"), [], {DISPUTED: ["r-1"]}),
    "an early export and the final one": (run()[:3] + run(), ["r-1"], {}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_papers_rules(case):
    records, counted, left_out = CASES[case]
    assert (names(records), sample(records).left_out) == (counted, left_out)


def test_everything_counts_all_but_disputed_runs():
    records = run()[:2] + run("r-2", round=2, plays_a=0) + run("r-3") + run("r-3", right=0)
    assert names(records, everything=True) == ["r-1", "r-2"]


CLASS = (
    run() + run("r-2") + run("r-3", "p-2")[:3] + run("r-4", "p-2") + run("r-5", "p-3", plays_a=0)
)


@given(st.permutations(CLASS), st.lists(st.sampled_from(CLASS)))
def test_order_and_repetition_change_nothing(shuffled, again):
    merged = sample(again + shuffled)
    assert (merged.runs, merged.left_out) == (sample(CLASS).runs, sample(CLASS).left_out)
    assert merged.repeated == len(again)
