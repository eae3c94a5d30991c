"""What came of a build, as values and in a few sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from generator.build.archive import Night
from generator.build.options import BuildOptions
from generator.wording import counted


@dataclass(frozen=True)
class Outcome:
    """`night` holds the seed's pieces, which a repeat found there. `site` has its figures.

    `missing` is how many more pieces the archive had when the last site was built.
    """

    night: Night | None
    is_repeat: bool
    added: int
    missing: int
    rebuilt: bool
    site: dict[str, int]


def describe(order: BuildOptions, outcome: Outcome) -> Iterator[str]:
    site = outcome.site
    if outcome.night and outcome.is_repeat:
        pieces = counted(len(outcome.night.lines), "piece")
        yield f"Seed {order.seed} has added its {pieces} already; give another --seed for more."
    if outcome.missing:
        missing = counted(outcome.missing, "piece")
        yield (
            f"{order.archive} has {missing} fewer than the last site was built "
            "from; if that is not meant, check --archive, or put back its files."
        )
    if outcome.added:
        yield f"Added {counted(outcome.added, 'piece')} to {order.archive}."
    state = "Built" if outcome.rebuilt else "Nothing has changed in"
    shown = counted(site["shown"], "piece")
    yield f"{state} {order.out}: {shown}, {site['bytes'] / 1e6:,.0f} MB."
    budget = f"the budget of {order.config.budget_mb:g} MB"
    if site["full"] < site["shown"]:
        full = site["full"]
        yield f"Within {budget}, the newest {full:,} have MP3s; the rest play from the note bank."
    if left_out := site["archived"] - site["shown"]:
        oldest = counted(left_out, "piece")
        yield f"The oldest {oldest} no longer fit {budget}, and are in the archive only."
