"""Counts, tables and other people's text, as reports show them."""

import re
from collections.abc import Iterable, Sequence
from string import punctuation

# XML 1.0 has no way to write most of these, and the rest would act on a terminal.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def in_words(names: Iterable[str]) -> str:
    """Join names as in "alto, tenor and bass"."""
    words = list(names)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def markdown_text(text: str) -> str:
    """Escape a text so that Markdown leaves it as it is, whoever wrote it."""
    return "".join(f"\\{c}" if c in punctuation and c not in ",.:;/" else c for c in text)


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)
