"""The tunes of a file that holds several, and the choice of one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from generator.errors import UserError


class Tune(NamedTuple):
    """One tune of a file. `number` chooses it, as `--tune` or `tune=`, and no other."""

    number: str
    title: str


def numbered(titles: Sequence[str], numbers: Sequence[str] = ()) -> list[Tune]:
    """Number tunes as their file does, or by place; "#3" is the third where a number is shared."""
    numbers = numbers or [str(place + 1) for place in range(len(titles))]
    uses = Counter(numbers)
    return [
        Tune(number if number.isdecimal() and uses[number] == 1 else f"#{place}", title)
        for place, (number, title) in enumerate(zip(numbers, titles, strict=True), 1)
    ]


def choose_tune(tunes: Sequence[Tune], wanted: str | None) -> int:
    """Find the index of the tune that is meant by a number, a place or words of a title."""
    if wanted is None:
        return 0
    wanted = wanted.strip()
    places = [str(place + 1) for place in range(len(tunes))]
    titles = [tune.title.casefold() for tune in tunes]
    for names in ([tune.number for tune in tunes], places, titles):
        if wanted.casefold() in names:
            return names.index(wanted.casefold())
    found = [] if wanted.isdigit() else [i for i, t in enumerate(titles) if wanted.casefold() in t]
    if len(found) == 1:
        return found[0]
    shown = found or range(len(tunes))
    choices = "; ".join(" ".join(tunes[index]).strip() for index in shown[:12])
    problem = "several tunes match" if found else "there is no tune"
    more = "; …" if len(shown) > 12 else ""
    raise UserError(f"{problem} {wanted!r}; give --tune one of: {choices}{more}")
