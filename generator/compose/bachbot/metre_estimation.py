"""Bar lines for music from a model that knows nothing of metre."""

from typing import NamedTuple

import numpy as np

from generator.music.metre import QUARTER, SIXTEENTH, Metre

METRES = (Metre(4, 4), Metre(3, 4))
BEAT = QUARTER // SIXTEENTH
# Of the notes of two beats or more, and of the fermatas, the share that begins on each beat
# of the bar in the training chorales.
_LONG_NOTES = {4: (0.60, 0.025, 0.35, 0.025), 3: (0.86, 0.11, 0.03)}
_FERMATAS = {4: (0.31, 0.005, 0.655, 0.03), 3: (0.87, 0.03, 0.10)}
_PICKUPS = {4: (0.24, 0.002, 0.003, 0.64), 3: (0.07, 0.002, 0.045)}  # by the first note's beat
LONG_NOTE_WEIGHT = 0.3  # voices move together, so their long notes are not separate witnesses


class Barring(NamedTuple):
    """`pickup` is in ticks. `misplaced` counts the fermatas that begin off a strong beat."""

    metre: Metre
    pickup: int
    misplaced: int


def find_barring(long_notes: np.ndarray, fermatas: np.ndarray) -> Barring:
    """The likeliest metre and pickup, given the frames at which long notes and fermatas begin."""

    def likelihood(choice: tuple[Metre, int]) -> float:
        count, first = choice[0].count, choice[1]

        def evidence(frames: np.ndarray, shares: dict[int, tuple[float, ...]]) -> float:
            return np.log(count * np.take(shares[count], (frames // BEAT + first) % count)).sum()

        held = LONG_NOTE_WEIGHT * evidence(long_notes, _LONG_NOTES)
        return np.log(_PICKUPS[count][first]) + evidence(fermatas, _FERMATAS) + held

    metre, first = max(((m, beat) for m in METRES for beat in range(m.count)), key=likelihood)
    places = (fermatas + first * BEAT) % (metre.count * BEAT)
    strong = (0, 2 * BEAT) if metre.count == 4 else (0,)
    return Barring(metre, -first % metre.count * QUARTER, int((~np.isin(places, strong)).sum()))
