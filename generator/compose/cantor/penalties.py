"""What a new chorale's particles pay for straying too far from Bach, or for keeping too close."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.music.copying import EIGHTH, fingerprints, is_among, passages
from generator.music.grid import to_grid
from generator.music.piece import ALTO, BASS, Piece
from generator.music.progression import masks

QUOTATION = 14  # eighths of all four voices
LOOP, LOOP_REACH = 5, 16  # beats that come again, and how soon
REPETITION = 3.0  # nats, at each eighth of a quotation and each beat of a loop
NO_PRECEDENT = 2.5  # nats, for each progression that Bach never wrote
_TO_OFF_BEAT, _TO_BEAT, _FROM_BEAT_TO_BEAT = range(3)


def _progressions(before: np.ndarray, after: np.ndarray, kind: int) -> np.ndarray:
    """Number pairs of sonorities, (count, voices), by their chords and the bass's move."""
    first, second = (masks(chord, chord[:, BASS] % 12) for chord in (before, after))
    move = (after[:, BASS] - before[:, BASS]) % 12
    return np.ravel_multi_index((kind, move, first, second), (3, 12, 4096, 4096))


def _lingering(pitches: np.ndarray) -> np.ndarray:
    """Count the lower voices that move at the second of some frames, and then stay."""
    lower = pitches[:, :, ALTO:]
    return ((lower[:, 0] != lower[:, 1]) & (lower[:, 1:] == lower[:, 1:2]).all(1)).sum(1)


class CorpusPenalty:
    """Charges for a progression that Bach never wrote, for quoting him, and for going in circles.

    The network's wrong notes are each too rare for the discriminator to learn, but most of them
    make a progression without precedent.
    """

    def __init__(self, bach: Sequence[Piece]) -> None:
        quotations, progressions = [], []
        for piece in bach:
            eighths = to_grid(piece, EIGHTH).pitches
            quotations.append(passages(eighths, QUOTATION))
            first = int(not piece.place(0)[1].is_integer())
            on, off = eighths[first::2], eighths[first + 1 :: 2]
            progressions += [
                _progressions(on[: len(off)], off, _TO_OFF_BEAT),
                _progressions(off[: len(on) - 1], on[1:], _TO_BEAT),
                _progressions(on[:-1], on[1:], _FROM_BEAT_TO_BEAT),
            ]
        self._quotations = np.unique(np.concatenate(quotations))
        self._progressions = np.unique(np.concatenate(progressions))

    def _is_new(self, chords: np.ndarray, kind: int) -> np.ndarray:
        found = _progressions(chords[:, -2].astype(int), chords[:, -1].astype(int), kind)
        return ~is_among(found, self._progressions)

    def __call__(self, pitches: np.ndarray) -> np.ndarray:
        """Price the last frame of `pitches`, which are shaped (rows, frames, voices)."""
        frame, eighths, beats = pitches.shape[1] - 1, pitches[:, ::2], pitches[:, ::4]
        cost, on_beat = np.zeros(len(pitches)), frame % 4 == 0
        if frame == 0 or frame % 2:
            return cost
        cost += NO_PRECEDENT * self._is_new(eighths, _TO_BEAT if on_beat else _TO_OFF_BEAT)
        if on_beat:
            cost += NO_PRECEDENT * self._is_new(beats, _FROM_BEAT_TO_BEAT)
        else:
            # A beat's second sixteenth moves on at once, and a suspension within its beat.
            cost += NO_PRECEDENT * (
                _lingering(pitches[:, -3:]) + _lingering(eighths[:, -4:]) * (frame > 2)
            )
        if eighths.shape[1] >= QUOTATION:
            cost += REPETITION * is_among(fingerprints(eighths[:, -QUOTATION:]), self._quotations)
        if on_beat and beats.shape[1] >= LOOP + 2:
            recent = sliding_window_view(beats[:, -LOOP - LOOP_REACH :], LOOP, 1)
            cost += REPETITION * (recent[:, :-2] == recent[:, -1:]).all((2, 3)).any(1)
        return cost
