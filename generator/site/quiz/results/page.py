"""The results as one page that needs no other file."""

from collections.abc import Sequence

from markupsafe import Markup

from generator.paths import TEMPLATES
from generator.site import plots
from generator.site.pages import environment
from generator.site.quiz.results.rates import Rate
from generator.site.quiz.results.tables import HEADINGS, TITLES, cells, printable


def _plot(title: str, rates: Sequence[Rate]) -> Markup:
    series: dict[str, list[float | None]] = {"These listeners": [rate.rate for rate in rates]}
    if rates[0].paper is not None:
        series["The paper’s listeners, on BachBot"] = [rate.paper for rate in rates]
    return plots.bars(
        f"{title}, with 95% intervals.",
        [printable(rate.group) for rate in rates],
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
            overall=cells(rates[0]) if rates else None,
            account=account,
            everything=everything,
            sections=sections,
        )
    )
