"""What came of a build, as values and in a few sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from generator.archive import Night
from generator.night.order import Order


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


def _pieces(count: int) -> str:
    return f"{count:,} piece{'s' * (count != 1)}"


def describe(order: Order, outcome: Outcome) -> Iterator[str]:
    site = outcome.site
    if outcome.night and outcome.is_repeat:
        yield (
            f"Seed {order.seed} has added its {_pieces(len(outcome.night.lines))} already; "
            "give another --seed for more."
        )
    if outcome.missing:
        yield (
            f"{order.archive} has {_pieces(outcome.missing)} fewer than the last site was built "
            "from; if that is not meant, check --archive, or put back its files."
        )
    if outcome.added:
        yield f"Added {_pieces(outcome.added)} to {order.archive}."
    state = "Built" if outcome.rebuilt else "Nothing has changed in"
    yield f"{state} {order.out}: {_pieces(site['shown'])}, {site['bytes'] / 1e6:,.0f} MB."
    budget = f"the budget of {order.config.budget_mb:g} MB"
    if site["full"] < site["shown"]:
        full = site["full"]
        yield f"Within {budget}, the newest {full:,} have MP3s; the rest play from the note bank."
    if left_out := site["archived"] - site["shown"]:
        yield f"The oldest {_pieces(left_out)} no longer fit {budget}, and are in the archive only."
