"""The results in words, as a table for the terminal, as CSV and as a page of their own."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from generator.paths import TEMPLATES
from generator.site import plots
from generator.site.pages import environment
from generator.site.quiz.results.logs import Logs
from generator.site.quiz.results.statistics import DISPUTED, Rate, Sample
from generator.spreadsheet import to_csv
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


def escaped(text: str) -> str:
    """Write out the control characters in a log's text, so that a terminal obeys none."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _named(names: Sequence[str]) -> list[str]:
    rest = len(names) - MOST_NAMED
    return [*map(escaped, names[:MOST_NAMED]), *([f"and {rest} more"] if rest > 0 else [])]


def account(logs: Logs, sample: Sample) -> list[str]:
    """Say what was counted and what was not, a sentence a line."""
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
    """Give a rate's group, then its figures under HEADINGS."""
    low, high = rate.interval
    return [
        escaped(rate.group),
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
        return [rate.by, escaped(rate.group), rate.correct, rate.total, *figures, rate.paper]

    return to_csv([CSV_COLUMNS, *map(row, rates)])


def _plot(title: str, rates: Sequence[Rate]) -> Markup:
    series: dict[str, list[float | None]] = {"These listeners": [rate.rate for rate in rates]}
    if rates[0].paper is not None:
        series["The paper’s listeners, on BachBot"] = [rate.paper for rate in rates]
    return plots.bars(
        f"{title}, with 95% intervals.",
        [escaped(rate.group) for rate in rates],
        series,
        intervals={"These listeners": [rate.interval for rate in rates]},
        marks={"guessing": 0.5},
        x_label="Share of answers that picked Bach",
    )


def _table(title: str, rates: Sequence[Rate]) -> Markup:
    rows = [[rates[0].by.capitalize(), *HEADINGS], *map(cells, rates)]
    headings, *body = (row if rates[0].paper is not None else row[:-1] for row in rows)
    return plots.table(f"{title}, in figures.", headings, body)


def results_page(rates: Sequence[Rate], account: Sequence[str], everything: bool) -> str:
    """Write one page that needs no other file."""
    sections = [
        (title, _plot(title, own), _table(title, own))
        for by, title in TITLES.items()
        if by != "all" and (own := [rate for rate in rates if rate.by == by])
    ]
    sheets = (TEMPLATES / "assets" / name for name in ("site.css", "plots.css"))
    return (
        environment()
        .get_template("quiz/results.html")
        .render(
            styles=Markup("\n".join(sheet.read_text("utf-8") for sheet in sheets)),
            script=Markup((TEMPLATES / "assets/tables.js").read_text("utf-8")),
            overall=cells(rates[0]) if rates else None,
            account=account,
            everything=everything,
            sections=sections,
        )
    )
