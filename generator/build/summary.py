"""A build's report in Markdown, for a job summary: its outcome, warnings, figures and pieces."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from generator.compose.reference import bach
from generator.evaluation.metrics import copying, part_writing
from generator.music.entry import Entry
from generator.readers.corpus import load_corpus
from generator.wording import markdown_table, markdown_text

# GitHub drops a summary of more than 1 MiB.
MOST_ROWS = 200
_PART_WRITING = {
    "parallels": "Parallel fifths and octaves",
    "other_errors": "Other errors",
    "cautions": "Cautions",
    "passing_notes": "Passing notes",
    "suspensions": "Suspensions",
}


def _figures(entries: Sequence[Entry], cache: Path) -> Iterator[str]:
    sets = {
        "New chorales": [entry.piece for entry in entries if entry.kind == "chorale"],
        "Harmonizations": [entry.piece for entry in entries if entry.kind == "harmonization"],
        "Bach (held out)": [chorale.piece for chorale in load_corpus(cache).held_out],
    }
    columns = {name: part_writing(pieces) for name, pieces in sets.items() if pieces}
    rows = (
        [label, *(f"{figures[name]:.2f}" for figures in columns.values())]
        for name, label in _PART_WRITING.items()
    )
    yield markdown_table(["In 100 beats", *columns], rows)
    if sets["New chorales"]:
        yield (
            "The longest passage that a new chorale shares with Bach: median {copied_median:g} "
            "beats, at most {copied_max:g}. Patchwork: {patchwork:.0%}.\n"
        ).format(**copying(sets["New chorales"], bach(cache).index))


def _row(entry: Entry) -> list[object]:
    piece = entry.piece
    kind = f"{entry.made} of {entry.source}" if entry.source else entry.kind
    model = f"{entry.model} `{entry.weights}`"
    return [
        entry.number,
        f"`{entry.id}`",
        kind,
        piece.key,
        piece.metre,
        piece.bar_numbers[-1],
        model,
    ]


def summarize(
    seed: str,
    sentences: Iterable[str],
    warnings: Sequence[str],
    entries: Sequence[Entry],
    cache: Path,
) -> str:
    """Write the report of a build that added `entries`."""
    lines = [f"## Seed {markdown_text(seed)}", "", markdown_text(" ".join(sentences)), ""]
    if warnings:
        lines += [*(f"- {markdown_text(warning)}" for warning in warnings[:MOST_ROWS]), ""]
    if entries:
        lines += _figures(entries, cache)
        headings = ("No.", "Piece", "Kind", "Key", "Metre", "Bars", "Weights")
        lines.append(markdown_table(headings, map(_row, entries[:MOST_ROWS])))
    if len(entries) > MOST_ROWS:
        lines.append(f"And {len(entries) - MOST_ROWS} more.")
    return "\n".join(lines) + "\n"
