"""Remarks that ask a file's owner to look at it again."""

from collections.abc import Collection, Iterable

from generator.music.metre import Bar
from generator.music.piece import Piece
from generator.readers.layout import PlacedDirection
from generator.readers.text import quoted
from generator.wording import counted

MOST_LISTED = 6


def _lacks(bar: Bar) -> int:
    """Count the ticks to the end of the metre, which are negative in an overfull bar."""
    return bar.metre.length - bar.offset - bar.length if bar.metre else 0


def omissions(
    piece: Piece, directions: Iterable[PlacedDirection], more: Iterable[str]
) -> list[str]:
    """Name each kind of sign and text that the piece lacks, with the bar where it first stands."""
    first: dict[str, int] = {}
    for tick, kind, text in sorted(directions):
        if kind in ("omitted", "words"):
            name = text if kind == "omitted" else f"the text {quoted(text)}"
            first.setdefault(name, piece.place(min(max(tick, 0), piece.length - 1))[0])
    names = [*(f"{name} (bar {bar})" for name, bar in first.items()), *more]
    surplus = set([name for name in names if "“" in name][MOST_LISTED:])
    names = [name for name in names if name not in surplus]
    names += [counted(len(surplus), "more text or sign", "more texts and signs")] * bool(surplus)
    return [f"left out {', '.join(names)}"] if names else []


def miscounted_bars(piece: Piece, closes: Collection[int]) -> list[str]:
    """Name the bars that do not add up, where a slip in typing shows.

    A bar may end early before an upbeat, at a double bar (`closes`) and at the end.
    """
    bars = piece.bars
    if len(bars) > 2 and all(bar.metre and bar.length < bar.metre.length for bar in bars):
        return [f"no bar fills {piece.metre}; check the note values (L: in ABC) and the metre"]
    wrong = dict.fromkeys(
        piece.place(bar.start)[0]
        for bar, after in zip(bars, [*bars[1:], None], strict=True)
        if _lacks(bar) < 0 or (_lacks(bar) and after and not after.offset and bar.end not in closes)
    )
    if not wrong:
        return []
    listed = ", ".join(map(str, list(wrong)[:MOST_LISTED])) + ", …" * (len(wrong) > MOST_LISTED)
    which = f"bars {listed} do" if len(wrong) > 1 else f"bar {listed} does"
    return [f"{which} not add up to the time signature; the notes are taken as written"]
