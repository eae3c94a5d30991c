"""Fines that keep a new chorale from quoting Bach, or from being stuck on itself."""

from collections.abc import Sequence

import numpy as np

from generator.music.copying import fingerprints, is_among, passages
from generator.music.grid import to_grid
from generator.music.metre import SIXTEENTH
from generator.music.piece import Piece

LOOP, LOOP_REACH = 5, 16  # beats that come again, and how soon
LOOP_FINE = 3.0


class Quotation:
    """Charges a draft each time that its latest notes stand in one of the pieces, in any key.

    The top `voices` are compared at every `step`th frame; `fines` maps a number of such frames
    to its cost in nats.
    """

    def __init__(
        self, pieces: Sequence[Piece], voices: int, step: int, fines: dict[int, float]
    ) -> None:
        self.voices, self.step, self.fines = voices, step, fines
        grids = [to_grid(piece, step * SIXTEENTH).pitches[:, :voices] for piece in pieces]
        self.known = {
            length: np.unique(np.concatenate([passages(grid, length) for grid in grids]))
            for length in fines
        }

    def __call__(self, pitches: np.ndarray) -> np.ndarray:
        cost = np.zeros(len(pitches))
        if (pitches.shape[1] - 1) % self.step == 0:
            heard = pitches[:, :: self.step, : self.voices]
            for length, fine in self.fines.items():
                if heard.shape[1] >= length:
                    cost += fine * is_among(fingerprints(heard[:, -length:]), self.known[length])
        return cost


def looping(pitches: np.ndarray) -> np.ndarray:
    """Charges a draft, once a beat, for going round again in all four voices."""
    beats = pitches[:, ::4]
    lags = range(2, min(LOOP_REACH, beats.shape[1] - LOOP) + 1) if pitches.shape[1] % 4 == 1 else ()
    again = [(beats[:, -LOOP:] == beats[:, -LOOP - lag : -lag]).all((1, 2)) for lag in lags]
    return LOOP_FINE * np.any([np.zeros(len(pitches), bool), *again], axis=0)
