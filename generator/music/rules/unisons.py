"""Passages in unison, which earn one remark and not a fault at every note."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np

from generator.music.faults import Fault
from generator.music.grid import REST
from generator.music.progression import masks
from generator.music.rules.marker import Marker, run_starts

# How many moves it takes to show that a doubling is meant: by all the voices, and by some of them.
FEWEST_MOVES_OF_ALL = 1
FEWEST_MOVES_OF_SOME = 3


def _passages(
    marker: Marker, doubled: np.ndarray, voices: list[int], fewest: int
) -> Iterator[range]:
    """Find the runs of `doubled` rows, rests included, in which the voices move often enough."""
    line = marker.pitches[:, voices].max(axis=1)
    within = doubled | (line == REST)
    ends = [len(within) - row for row in run_starts(within[::-1])][::-1]
    for first, end in zip(run_starts(within), ends, strict=True):
        if end - first <= fewest:
            continue
        rows = first + np.flatnonzero(doubled[first:end])
        if np.count_nonzero(np.diff(line[rows] % 12)) >= fewest:
            yield range(rows[0], rows[-1] + 1)


def _remark(marker: Marker, rows: range, voices: list[int]) -> Fault:
    bar, beat = marker.piece.place(int(marker.slices.ticks[rows[-1]]))
    first, last = (
        marker.name(row, next(v for v in marker.sounding(row) if v in voices))
        for row in (rows[0], rows[-1])
    )
    sentence = (
        f"The voices sing one line, from {first} here to {last} at bar {bar}, "
        f"beat {round(beat, 2):g}, and are judged as one."
    )
    singing = [voice for voice in voices if (marker.pitches[rows, voice] != REST).any()]
    return marker.fault("unison passage", singing, rows[0], sentence)


def summarized(marker: Marker, faults: list[Fault]) -> list[Fault]:
    """Replace the faults that a passage in unison causes with one remark on it.

    Three or four voices may double a line in any octave. Two neighbours must share its very
    pitches, since octaves between two voices are what the rules forbid.
    """
    pitches, everyone = marker.pitches, list(marker.voices)
    # For each row and voice, the voice whose line it sings.
    leader = np.tile(np.arange(pitches.shape[1]), (len(pitches), 1))
    tutti, remarks = np.zeros(len(pitches), bool), []
    one_note = (np.bitwise_count(masks(pitches)) == 1) & ((pitches != REST).sum(axis=1) > 1)
    if len(everyone) > 2:
        for rows in _passages(marker, one_note, everyone, FEWEST_MOVES_OF_ALL):
            tutti[rows] = True
            leader[rows] = marker.sounding(rows[0])[0]
            remarks.append(_remark(marker, rows, everyone))
    remarked = tutti.copy()
    for three in map(list, combinations(everyone, 3)):
        line = pitches[:, three]
        same = (line % 12 == line[:, :1] % 12).all(axis=1) & (line != REST).all(axis=1)
        for rows in _passages(marker, same & ~tutti, three, FEWEST_MOVES_OF_SOME):
            remarked[rows] = True
            leader[np.ix_(rows, three)] = three[0]
            remarks.append(_remark(marker, rows, three))
    for upper, lower in pairwise(everyone):
        same = (pitches[:, upper] == pitches[:, lower]) & (pitches[:, upper] != REST) & ~remarked
        for rows in _passages(marker, same, [upper, lower], FEWEST_MOVES_OF_SOME):
            leader[rows, lower] = leader[rows, upper]
            remarks.append(_remark(marker, rows, [upper, lower]))

    def stands(fault: Fault) -> bool:
        source, goal = marker.slices.at(fault.start), marker.slices.at(fault.tick)
        if fault.kind in ("wrong chord", "wrong final cadence"):
            return True
        if fault.kind in ("augmented interval", "awkward leap"):
            return fault.voices[0] in leader[[source, goal], fault.voices[0]]
        if tutti[source] or tutti[goal]:
            return False
        follows = [(leader[[source, goal], voice] != voice).all() for voice in fault.voices]
        return len(follows) > 2 or not any(follows)

    return [*filter(stands, faults), *remarks] if remarks else faults
