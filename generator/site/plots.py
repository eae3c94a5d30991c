"""Plots as inline SVG, drawn by the macros in plots.html and coloured by assets/plots.css.

Positions are percentages, not a scaled picture, so that the type keeps its size on a phone.
A value that is None or not finite is left out.
"""

import base64
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any, TypeGuard

from markupsafe import Markup

from generator.site.pages import macros

Point = Sequence[Any]  # x, y and perhaps a label
Interval = Sequence[float] | None

_MOST_PRINTED_CELLS = (24, 9)  # rows, columns
# Mid tones that show on light and on dark paper; assets/plots.css has the same two.
_POSITIVE, _NEGATIVE = (200, 66, 42), (58, 122, 190)
_MOST_STEPS = 6
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Axis:
    """An axis with round-numbered ticks."""

    ticks: tuple[float, ...]
    logarithmic: bool = False

    @property
    def labels(self) -> list[tuple[float, str]]:
        return [(tick, tick_label(tick)) for tick in self.ticks]

    @property
    def label_width(self) -> int:
        return max(len(label) for _, label in self.labels)

    def share(self, value: float) -> float:
        """Say how far along the axis a value lies, from 0 to 100."""
        low, high = self.ticks[0], self.ticks[-1]
        if self.logarithmic:
            low, high, value = math.log(low), math.log(high), math.log(value)
        return round(100 * (value - low) / (high - low), 2)


def axis_over(values: Iterable[float], logarithmic: bool = False) -> Axis:
    """Make the shortest axis with round ends that holds all the values."""
    values = list(values) or [1]
    low, high = min(values), max(values)
    if logarithmic:
        first = math.floor(math.log10(low))
        decades = max(1, math.ceil(math.log10(high)) - first)
        stride = math.ceil(decades / _MOST_STEPS)
        return Axis(
            tuple(10.0**power for power in range(first, first + decades + stride, stride)), True
        )
    if math.isclose(low, high, abs_tol=1e-12):
        low, high = min(0, low), max(0, high) + (abs(high) <= 1e-12)
    rough = (high - low) / _MOST_STEPS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    steps = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    return Axis(tuple(count * step for count in steps))


def tick_label(value: float) -> str:
    if value and not 1e-3 <= abs(value) < 1e5:
        mantissa, exponent = f"{value:.3e}".split("e")
        factor = f"{float(mantissa):g}×".removeprefix("1×")
        text = f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    else:
        text = f"{value + 0:,g}"
    return text.replace("-", "−")


def _draw(macro: str, **values: Any) -> Markup:
    return getattr(macros("plots.html"), macro)(**values)


def _known(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def _points_plot(
    shape: str,
    caption: str,
    series: Mapping[str, Sequence[Point]],
    *,
    x_label: str = "",
    y_label: str = "",
    log_x: bool = False,
    log_y: bool = False,
    marks: Mapping[str, float] | None = None,
) -> Markup:
    def has_place(point: Point) -> bool:
        x, y = point[:2]
        return _known(x) and _known(y) and not (log_x and x <= 0) and not (log_y and y <= 0)

    marks = marks or {}
    series = {name: list(filter(has_place, points)) for name, points in series.items()}
    points = [point for points in series.values() for point in points]
    x = axis_over((point[0] for point in points), log_x)
    y = axis_over([*(point[1] for point in points), *marks.values()], log_y)
    return _draw(
        "points", shape=shape, caption=caption, series=series, marks=marks,
        x=x, y=y, x_label=x_label, y_label=y_label,
    )  # fmt: skip


def line(caption: str, series: Mapping[str, Sequence[Point]], **options: Any) -> Markup:
    """Draw one line for each series of (x, y). `marks` are named horizontal rules."""
    return _points_plot("line", caption, series, **options)


def scatter(caption: str, series: Mapping[str, Sequence[Point]], **options: Any) -> Markup:
    """Draw one kind of dot for each series of (x, y) or (x, y, label)."""
    return _points_plot("dots", caption, series, **options)


def histogram(
    caption: str,
    series: Mapping[str, Sequence[float]],
    *,
    bins: int = 20,
    x_label: str = "",
    y_label: str = "Count",
) -> Markup:
    """Draw the series' counts in the same `bins` equal bins, laid over one another."""
    series = {name: list(filter(_known, values)) for name, values in series.items()}
    ticks = axis_over(value for values in series.values() for value in values).ticks
    low, span = ticks[0], ticks[-1] - ticks[0]
    edges = [low + span * edge / bins for edge in range(bins + 1)]
    outlines = {}
    for name, values in series.items():
        counts = [0] * bins
        for value in values:
            counts[min(int((value - low) * bins / span), bins - 1)] += 1
        steps = [(x, count) for at, count in enumerate(counts) for x in edges[at : at + 2]]
        outlines[name] = [(edges[0], 0), *steps, (edges[-1], 0)]
    return _points_plot("area", caption, outlines, x_label=x_label, y_label=y_label)


def bars(
    caption: str,
    groups: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    *,
    intervals: Mapping[str, Sequence[Interval]] | None = None,
    marks: Mapping[str, float] | None = None,
    form: str = "{:.2f}",
    x_label: str = "",
    y_label: str = "",
) -> Markup:
    """Draw horizontal bars from zero, one for each group and series, with their values printed.

    With `intervals` they stand in a column, since beside an interval one reads as its end.
    """
    intervals, marks = intervals or {}, marks or {}
    rows = [
        [
            (colour, name, values[at], intervals[name][at] if name in intervals else None)
            for colour, (name, values) in enumerate(series.items())
            if _known(values[at])
        ]
        for at in range(len(groups))
    ]
    reached: list[Any] = [
        end for row in rows for *_, value, interval in row for end in (value, *(interval or ()))
    ]
    return _draw(
        "bars", caption=caption, rows=list(zip(groups, rows, strict=True)), names=list(series),
        x=axis_over([0, *reached, *marks.values()]), marks=marks, form=form,
        in_a_column=bool(intervals), x_label=x_label, y_label=y_label,
    )  # fmt: skip


def _picture(strengths: Sequence[Sequence[float]]) -> str:
    """Draw one pixel a cell, as a data URL. Weak cells are transparent, so the paper shows."""
    from PIL import Image

    image = Image.new("P", (len(strengths[0]), len(strengths)))
    levels = range(-31, 32)
    tints = [(*(_NEGATIVE if at < 0 else _POSITIVE), round(abs(at) * 255 / 31)) for at in levels]
    image.putpalette([channel for tint in tints for channel in tint], "RGBA")
    image.putdata([31 + round(31 * strength) for row in strengths for strength in row])
    file = BytesIO()
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def heat_map(
    caption: str,
    rows: Sequence[Sequence[float | None]],
    *,
    row_labels: Sequence[Any] = (),
    column_labels: Sequence[Any] = (),
    form: str = "{:.2f}",
    x_label: str = "",
    y_label: str = "",
) -> Markup:
    """Draw a grid, row 0 on top, tinted from the least value to the greatest, or both ways from 0.

    A small grid is a table that prints its values. In a large one, labels are spread evenly
    over their side and empty ones are skipped.
    """
    known = [value for row in rows for value in row if _known(value)]
    low, high = min(known, default=0), max(known, default=0)
    if low < 0 < high:
        low, high = -max(high, -low), max(high, -low)
    origin = 0 if low < 0 < high else low
    strengths = [
        [(value - origin) / (high - origin or 1) if _known(value) else 0 for value in row]
        for row in rows
    ]
    shared = {
        "caption": caption, "row_labels": row_labels, "column_labels": column_labels,
        "x_label": x_label, "y_label": y_label,
    }  # fmt: skip
    most_rows, most_columns = _MOST_PRINTED_CELLS
    if len(rows) <= most_rows and all(len(row) <= most_columns for row in rows):
        texts = [[form.format(value) if _known(value) else "" for value in row] for row in rows]
        return _draw("heat_table", texts=texts, strengths=strengths, **shared)
    ends = form.format(low), form.format(high)
    return _draw(
        "heat_picture", picture=_picture(strengths), ends=ends, signed=low < origin, **shared
    )


def table(caption: str, headings: Sequence[Any], rows: Sequence[Sequence[Any]]) -> Markup:
    """Draw a table that scrolls sideways on a phone. Each row's first cell is its heading."""
    return _draw("table", caption=caption, headings=headings, rows=rows)
