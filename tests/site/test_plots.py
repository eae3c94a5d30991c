import math
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.site import plots
from generator.site.plots import axis_over, tick_label

MARKUP = '<img src=x onerror="alert(1)"> & co'


def tree(figure):
    return ElementTree.fromstring(str(figure))


@settings(derandomize=True)
@given(st.lists(st.floats(-1e15, 1e15), min_size=1))
def test_an_axis_holds_its_values_in_a_few_distinct_ticks(values):
    axis = axis_over(values)
    assert all(-0.01 <= axis.share(value) <= 100.01 for value in values)
    assert 2 <= len({label for _, label in axis.labels}) == len(axis.ticks) <= 8


@settings(derandomize=True)
@given(st.lists(st.floats(1e-9, 1e15), min_size=1))
def test_a_logarithmic_axis_holds_its_values(values):
    axis = axis_over(values, logarithmic=True)
    assert all(0 <= axis.share(value) <= 100 for value in values)


def test_tick_labels_are_short():
    labels = list(map(tick_label, (0.1 + 0.2, -2, 12_000, 2.4e7, 1e-4)))
    assert labels == ["0.3", "−2", "12,000", "2.4×10⁷", "10⁻⁴"]


def test_a_line_runs_through_its_known_points():
    figure = tree(plots.line("Loss", {"a": [(0, 0), (1, math.nan), (2, None), (5, 10), (10, 5)]}))
    assert figure.find(".//polyline").get("points").split() == [
        "0.0,100.0",
        "50.0,0.0",
        "100.0,50.0",
    ]


def test_bars_start_at_zero_and_print_their_values():
    figure = tree(plots.bars("Rates", ["S", "A", "T"], {"ours": [0.5, None, 1.0]}))
    bars = [(bar.get("x"), bar.get("width")) for bar in figure.iter("rect")]
    assert bars == [("0.0%", "50.0%"), ("0.0%", "100.0%")]
    assert [text.text for text in figure.iterfind(".//g/text")] == ["0.50", "1.00"]


def test_a_value_is_not_printed_where_its_interval_ends():
    spans = {"ours": [(0.1, 0.4), (0.5, 0.9)]}
    figure = tree(plots.bars("Rates", ["S", "A"], {"ours": [0.2, 0.7]}, intervals=spans))
    assert [text.get("x") for text in figure.iterfind(".//g/text")] == ["100%", "100%"]


def test_a_histogram_counts_the_greatest_value_too():
    figure = tree(plots.histogram("Lengths", {"a": [0, 1, 10, 10, 10, 10]}, bins=2))
    heights = [float(y) for y in re.findall(r",(\S+)", figure.find(".//polyline").get("points"))]
    assert heights == [100, 50, 50, 0, 0, 100]


def test_a_heat_map_of_both_signs_is_tinted_both_ways():
    cells = tree(plots.heat_map("Weights", [[-1, 0, 2]])).iter("td")
    assert [(cell.get("class"), float(cell.get("style").split()[1])) for cell in cells] == [
        ("negative", 0.5), ("positive", 0), ("positive", 1),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "draw",
    [
        lambda text: plots.line(text, {text: [(0, 1)], "b": []}, marks={text: 1}, x_label=text),
        lambda text: plots.scatter(text, {text: [(0, 1, text)]}, y_label=text),
        lambda text: plots.bars(text, [text], {text: [1]}, marks={text: 1}),
        lambda text: plots.histogram(text, {text: [], "b": [1]}),
        lambda text: plots.heat_map(text, [[1]], row_labels=[text], column_labels=[text]),
        lambda text: plots.heat_map(text, [[1] * 50], row_labels=[text]),
        lambda text: plots.table(text, [text], [[text, text]]),
    ],
)
def test_labels_stay_text(draw):
    figure = tree(draw(MARKUP))
    assert figure.find(".//img") is None
    assert figure.find("figcaption").text == MARKUP
