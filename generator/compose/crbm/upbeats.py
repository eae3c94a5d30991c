"""Putting back the upbeat that a MIDI file loses when it starts its first bar on the first note."""

from dataclasses import replace

import numpy as np

from generator.compose.crbm.implied import pulse
from generator.music.metre import SIXTEENTH, regular_bars
from generator.music.piece import Piece

DOUBT = 0.05  # how much better than the file's own bar lines others must fit


def with_upbeat(piece: Piece, guessed: bool = False) -> Piece:
    """The piece barred so that its long notes, and its low ones, fall on the strong beats.

    An upbeat that it has stands, unless it was only `guessed` and may be a sarabande's first beat.
    """
    metre, notes = piece.metre, piece.voices[0]
    if metre is None or any(bar.metre != metre for bar in piece.bars):
        return piece
    # In three, a sarabande's long second beat would pass for the first, after an upbeat.
    in_three = metre.count % 3 == 0 and metre.unit < 8
    if piece.pickup and not (guessed and in_three and piece.pickup * 3 == metre.length):
        return piece
    starts, pitches = np.array([(note.start, note.pitch) for note in notes]).T
    lengths = np.log2(np.diff(starts, append=notes[-1].end))
    around = np.pad(pitches, 1, mode="edge")
    dips = (np.minimum(around[:-2], around[2:]) - pitches).clip(0, 7) / 7
    accents = (lengths - np.median(lengths)).clip(0, 3) ** 2 + 0.5 * dips + 0.1

    def fit(pickup: int) -> float:
        place = (starts - pickup) % metre.length
        strength = sum(place % level == 0 for level in (metre.length, metre.beat, pulse(metre), 12))
        return float(accents @ strength) * (1 + DOUBT * (pickup == 0))

    longest = metre.beat - 1 if in_three else metre.length // 2
    pickup = max(range(0, min(longest, pulse(metre) * 2) + 1, SIXTEENTH), key=fit)
    if pickup == piece.pickup:
        return piece
    return replace(piece, bars=regular_bars(metre, piece.length, piece.key.signature, pickup))
