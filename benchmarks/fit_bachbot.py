"""Fit the tables by which bachbot/notation.py estimates metre, on the training chorales."""

from collections import Counter
from collections.abc import Iterable, Sequence

from generator.compose.bachbot.notation import METRES
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.readers.corpus import load_corpus

Table = dict[int, tuple[float, ...]]


def _beats(piece: Piece, ticks: Iterable[int]) -> list[int]:
    return [int(piece.place(tick)[1]) - 1 for tick in ticks]


def _shares(beats: Sequence[int], count: int, total: int) -> tuple[float, ...]:
    """Give each beat of the bar its share, with add-one smoothing."""
    seen = Counter(beats)
    return tuple(round((seen[beat] + 1) / (total + count), 3) for beat in range(count))


def fit(pieces: Sequence[Piece]) -> dict[str, Table]:
    tables: dict[str, Table] = {"LONG_NOTES": {}, "FERMATAS": {}, "PICKUPS": {}}
    for metre in METRES:
        long_notes, fermatas, firsts = [], [], []
        for piece in (p for p in pieces if all(bar.metre == metre for bar in p.bars)):
            notes = [note for voice in piece.voices for note in voice]
            long_notes += _beats(piece, (n.start for n in notes if n.duration >= 2 * QUARTER))
            fermatas += _beats(piece, (close.start for close in piece.fermatas))
            firsts += _beats(piece, [0])
        count = metre.count
        tables["LONG_NOTES"][count] = _shares(long_notes, count, len(long_notes))
        tables["FERMATAS"][count] = _shares(fermatas, count, len(fermatas))
        tables["PICKUPS"][count] = _shares(firsts, count, len(pieces))
    return tables


if __name__ == "__main__":
    for name, table in fit([chorale.piece for chorale in load_corpus().training]).items():
        print(name, "=", table)
