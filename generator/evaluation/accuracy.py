"""How often a model's harmonization differs from Bach's: the one definition for every model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from generator.music.grid import to_grid
from generator.music.piece import Piece
from generator.music.task import VOICE_LETTERS, Task


class ErrorRates(NamedTuple):
    """Shares from 0 to 1, over the sixteenth-note frames of all the pieces together.

    A token is one made voice in one frame: its pitch or rest, and whether it is struck or held.
    `token` is the share of wrong tokens and `frame` the share of frames with any wrong token, as
    in Liang, Gotham, Johnson and Shotton (2017). `pitch` is `token` with wrong ties forgiven.
    """

    token: float
    frame: float
    pitch: float


def error_rates(originals: Sequence[Piece], guesses: Sequence[Piece], voices: str) -> ErrorRates:
    """Compare the voices named by their initials, such as "AT", as written (repeats folded)."""
    made = [VOICE_LETTERS.index(initial) for initial in voices]
    wrong_pitches, wrong_ties = [], []
    for original, guess in zip(originals, guesses, strict=True):
        expected, found = to_grid(original), to_grid(guess)
        wrong_pitches.append((expected.pitches != found.pitches)[:, made])
        wrong_ties.append((expected.struck != found.struck)[:, made])
    pitch = np.concatenate(wrong_pitches)
    token = pitch | np.concatenate(wrong_ties)
    return ErrorRates(float(token.mean()), float(token.any(axis=1).mean()), float(pitch.mean()))


def task_error(
    harmonize: Callable[[list[Task]], list[Piece]], pieces: Sequence[Piece], voices: str
) -> ErrorRates:
    """Measure the errors of `harmonize` when it makes these voices of each piece anew."""
    guesses = harmonize([Task.rewriting(piece, voices) for piece in pieces])
    return error_rates(pieces, guesses, voices)
