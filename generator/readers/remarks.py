"""Remarks that ask a file's owner to look at it again."""

from collections.abc import Collection

from generator.music.metre import Bar
from generator.music.piece import Piece

MOST_LISTED = 6


def _lacks(bar: Bar) -> int:
    """Ticks to the end of the metre; negative in an overfull bar."""
    return bar.metre.length - bar.offset - bar.length if bar.metre else 0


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
