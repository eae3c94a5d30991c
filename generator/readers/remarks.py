"""Remarks that ask a file's owner to look at it again."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from generator.music.metre import Bar
from generator.music.piece import Piece
from generator.readers.layout import PlacedDirection
from generator.readers.text import quoted
from generator.wording import counted

MOST_LISTED = 6
_MISFITS = {
    "missing syllables": "a w: line has fewer syllables than notes in {bars}, first {words}; "
    "put a hyphen between syllables (a-ges), and _ for each further note of a syllable",
    "extra syllables": "a w: line has more syllables than notes in {bars}, so {words} is left "
    "out; join syllables on one note with ~, or remove a hyphen or _",
}


def _lacks(bar: Bar) -> int:
    """Count the ticks to the end of the metre, which are negative in an overfull bar."""
    return bar.metre.length - bar.offset - bar.length if bar.metre else 0


def _named_bars(numbers: Iterable[int]) -> str:
    bars = list(dict.fromkeys(numbers))
    listed = ", ".join(map(str, bars[:MOST_LISTED])) + ", …" * (len(bars) > MOST_LISTED)
    return f"bars {listed}" if len(bars) > 1 else f"bar {listed}"


def _bar_at(piece: Piece, tick: int) -> int:
    return piece.place(min(max(tick, 0), piece.length - 1))[0]


def omissions(
    piece: Piece, directions: Iterable[PlacedDirection], more: Iterable[str]
) -> list[str]:
    """Name each kind of sign and text that the piece lacks, with the bar where it first stands."""
    first: dict[str, int] = {}
    for tick, kind, text in sorted(directions):
        if kind in ("omitted", "words"):
            name = text if kind == "omitted" else f"the text {quoted(text)}"
            first.setdefault(name, _bar_at(piece, tick))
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
    which = f"{_named_bars(wrong)} {'do' if len(wrong) > 1 else 'does'}"
    return [f"{which} not add up to the time signature; the notes are taken as written"]


def short_voices(piece: Piece, short: Mapping[str, Sequence[int]]) -> list[str]:
    """Name the bars in which a voice has fewer beats than the others."""
    return [
        f"too few beats for the {voice} in {_named_bars(_bar_at(piece, tick) for tick in ticks)}, "
        "so the end of the bar is left empty; add the missing note or rest"
        for voice, ticks in short.items()
    ]


def misfitting_words(piece: Piece, misfits: Sequence[PlacedDirection], shift: int) -> list[str]:
    """Name the bars where lines of words end too soon or too late, `shift` ticks earlier."""
    remarks = []
    for kind, remark in _MISFITS.items():
        if lines := sorted((d for d in misfits if d.kind == kind), key=lambda d: d.tick):
            bars = _named_bars(_bar_at(piece, line.tick - shift) for line in lines)
            remarks.append(remark.format(bars=bars, words=quoted(lines[0].text)))
    return remarks
