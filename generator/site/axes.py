"""An axis of a plot: its round-numbered ticks, and where on it a value lies."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

_MOST_STEPS = 6
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]
    logarithmic: bool = False

    @property
    def labels(self) -> list[tuple[float, str]]:
        return [(tick, tick_label(tick)) for tick in self.ticks]

    @property
    def label_width(self) -> int:
        return max(len(label) for _, label in self.labels)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 100."""
        low, high = self.ticks[0], self.ticks[-1]
        if self.logarithmic:
            low, high, value = math.log(low), math.log(high), math.log(value)
        return round(100 * (value - low) / (high - low), 2)


def axis_over(values: Iterable[float], logarithmic: bool = False) -> Axis:
    """The shortest axis with round ends that holds all the values."""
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
