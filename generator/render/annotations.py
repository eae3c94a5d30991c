"""What may be written on a score beside the music."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from generator.music.piece import ChordLabel, Piece


class Mark(NamedTuple):
    """The notes that sound at some (voice, tick) places, with a short text above the last."""

    notes: tuple[tuple[int, int], ...]
    text: str = ""


def with_numerals(piece: Piece, numerals: Sequence[tuple[int, str]]) -> Piece:
    """Return the piece with an analysis, as (tick, text) pairs, in place of its own numerals."""
    if not numerals:
        return piece
    others = [label for label in piece.chord_labels if label.kind != "numeral"]
    analysis = [ChordLabel(tick, text, "numeral") for tick, text in numerals]
    return replace(piece, chord_labels=tuple(sorted(others + analysis)))
