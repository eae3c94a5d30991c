"""What was understood of a file, in lines for its owner to check."""

import textwrap
from collections.abc import Iterable

from generator.music.piece import PhraseEnd, Piece
from generator.wording import counted

MOST_LISTED = 24


def _place(piece: Piece, close: PhraseEnd) -> str:
    """Write a phrase end's place in the form that --fermatas takes."""
    bar, beat = piece.place(close.start)
    return f"{bar}:{round(beat, 2):g}"


def _phrases(piece: Piece) -> str:
    groups = []
    for origin, held in (("fermatas", True), ("inferred", False)):
        places = [_place(piece, close) for close in piece.phrase_ends if close.fermata == held]
        more = f" and {len(places) - MOST_LISTED} more" if len(places) > MOST_LISTED else ""
        groups += [f"{', '.join(places[:MOST_LISTED])}{more} ({origin})"] if places else []
    return "; ".join(groups)


def _metre(piece: Piece) -> str:
    metres = [str(metre or "unmetred") for metre in dict.fromkeys(b.metre for b in piece.bars)]
    listed = ", ".join(metres[:6]) + ", …" * (len(metres) > 6)
    facts = [listed if len(metres) == 1 else f"changing ({listed})"]
    if piece.pickup:
        facts.append(f"pickup from beat {round(piece.place(0)[1], 2):g}")
    facts.append(counted(max(piece.bar_numbers[-1], 1), "bar"))
    if piece.repeats:
        facts.append(counted(len(piece.repeats), "repeat"))
    return ", ".join(facts)


def describe(piece: Piece) -> str:
    return f"{piece.key}, {piece.metre}, {piece.bar_numbers[-1]} bars"


def row(name: str, text: str, wrap: bool = True) -> str:
    line = f"{name + ':':<13}{text}"
    if not wrap:
        return line
    return textwrap.fill(line, 96, subsequent_indent=" " * 13, break_on_hyphens=False)


def summarize(piece: Piece, part: str, remarks: Iterable[str]) -> list[str]:
    rows = [
        ("title", piece.title),
        ("part", part),
        ("key", str(piece.key)),
        ("metre", _metre(piece)),
        ("phrase ends", _phrases(piece)),
        *(("note", remark) for remark in remarks),
    ]
    return [row(name, text) for name, text in rows]
