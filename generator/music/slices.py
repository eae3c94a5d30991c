"""A piece cut wherever a note begins or ends, so that any rhythm is read exactly."""

from typing import NamedTuple

import numpy as np

from generator.music.grid import sample_at
from generator.music.piece import Piece, remembered


class Slices(NamedTuple):
    """One row a slice. `pitches`, `struck` and `spellings` have a column for each voice.

    `beats` is a slice's length in beats, and `phase` how far into a beat it begins, from 0 to 1.
    `opens_phrase` marks the first slice of each phrase.
    """

    ticks: np.ndarray
    pitches: np.ndarray
    struck: np.ndarray
    spellings: np.ndarray
    beats: np.ndarray
    phase: np.ndarray
    opens_phrase: np.ndarray

    def at(self, tick: int) -> int:
        """Find the row that holds a tick."""
        return int(self.ticks.searchsorted(tick, side="right")) - 1


@remembered
def slice_piece(piece: Piece) -> Slices:
    openings = {0, *(close.end for close in piece.phrase_ends)}
    cuts = {tick for voice in piece.voices for note in voice for tick in (note.start, note.end)}
    cuts.update(openings, *piece.playing_order())
    ticks = np.array(sorted(tick for tick in cuts if tick < piece.length))
    bars = np.array([(b.start, b.offset, b.beat) for b in piece.bars])
    start, offset, beat = bars[bars[:, 0].searchsorted(ticks, side="right") - 1].T
    slices = Slices(
        ticks,
        *sample_at(piece, ticks),
        beats=np.diff(ticks, append=piece.length) / beat,
        phase=(ticks - start + offset) % beat / beat,
        opens_phrase=np.array([tick in openings for tick in ticks.tolist()]),
    )
    for array in slices:
        array.setflags(write=False)  # every caller gets the same ones
    return slices


def successions(piece: Piece, slices: Slices) -> tuple[np.ndarray, np.ndarray]:
    """List the rows before and after every change that is heard, each once.

    A repeat adds the step back to its start, and a first ending never leads into the second.
    """
    played = np.concatenate(
        [
            np.arange(slices.at(start), slices.at(end - 1) + 1)
            for start, end in piece.playing_order()
        ]
    )
    return np.divmod(np.unique(played[:-1] * len(slices.ticks) + played[1:]), len(slices.ticks))
