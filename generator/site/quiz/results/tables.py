"""The results in words, as a table for the terminal and as CSV."""

from collections.abc import Iterable, Sequence

from generator.site.quiz.results.inclusion import DISPUTED, Sample
from generator.site.quiz.results.logs import Logs
from generator.site.quiz.results.rates import Rate
from generator.site.quiz.results.spreadsheet import to_csv
from generator.wording import counted

HEADINGS = ("Picked Bach", "Rate", "95% interval", "p", "Paper")
CSV_COLUMNS = ("by", "group", "correct", "total", "rate", "low", "high", "p_value", "paper_rate")
TITLES = {
    "all": "All answers",
    "type": "By the voices that the machine wrote",
    "model": "By model",
    "experience": "By experience",
    "age": "By age",
}
MOST_NAMED = 20


def printable(text: str) -> str:
    """A log's text with its control characters written out, so that a terminal obeys none."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _named(names: Sequence[str]) -> list[str]:
    rest = len(names) - MOST_NAMED
    return [*map(printable, names[:MOST_NAMED]), *([f"and {rest} more"] if rest > 0 else [])]


def account(logs: Logs, sample: Sample) -> list[str]:
    """What was counted and what was not, a sentence a line."""
    lines = [
        f"Counted {counted(len(sample.answers), 'answer')} in {counted(len(sample.runs), 'run')} "
        f"by {counted(sample.people, 'person', 'people')}, from {counted(logs.files, 'file')}."
    ]
    if sample.repeated:
        lines.append(f"Passed over {counted(sample.repeated, 'answer')} handed in again.")
    for reason, runs in sorted(sample.left_out.items()):
        which = f" ({', '.join(_named(runs))})" if reason == DISPUTED else ""
        lines.append(f"Left out {counted(len(runs), 'run')}: {reason}{which}.")
    if logs.damaged:
        lines.append(f"Could not read {counted(len(logs.damaged), 'entry', 'entries')}.")
    return lines


def warnings(logs: Logs) -> list[str]:
    return _named(logs.damaged)


def cells(rate: Rate) -> list[str]:
    """A rate's group, then its figures under HEADINGS."""
    low, high = rate.interval
    return [
        printable(rate.group),
        f"{rate.correct} of {rate.total}",
        f"{rate.rate:.2f}",
        f"{low:.2f} to {high:.2f}",
        f"{rate.p_value:.3f}" if rate.p_value >= 0.001 else "<0.001",
        "" if rate.paper is None else f"{rate.paper:.2f}",
    ]


def text_table(rates: Sequence[Rate]) -> str:
    rows = [["", *HEADINGS], *map(cells, rates)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))

    def line(row: Sequence[str]) -> str:
        return "  ".join(["", row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip()

    lines, by = [line(rows[0])], "all"
    for rate, row in zip(rates, rows[1:], strict=True):
        if rate.by != by:
            lines += ["", TITLES[by := rate.by]]
        lines.append(line(row))
    return "\n".join(lines)


def csv_table(rates: Iterable[Rate]) -> bytes:
    def row(rate: Rate) -> list[object]:
        figures = (float(f"{value:.4g}") for value in (rate.rate, *rate.interval, rate.p_value))
        return [rate.by, printable(rate.group), rate.correct, rate.total, *figures, rate.paper]

    return to_csv([CSV_COLUMNS, *map(row, rates)])
