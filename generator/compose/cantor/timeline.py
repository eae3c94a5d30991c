"""Any bars and note values as the time that the network knows: four frames to a chorale's beat.

Frames come in pairs, so an even frame is always on an eighth of that time.
"""

from statistics import median
from typing import NamedTuple

import numpy as np

from generator.music.metre import QUARTER, Bar
from generator.music.piece import Piece
from generator.music.syllables import has_words

QUICKEST_CHORD = 0.35  # seconds, where the tune has a tempo
QUICKEST_SUNG_EIGHTH = 0.28  # seconds; in slower compound time each eighth is a beat
TRIPLE = 16  # places in a bar of four beats are 0 to 15, in a bar of three 16 to 27
PLACES = TRIPLE + 12


class Timeline(NamedTuple):
    """Each frame's tick, its place in the bar, and whether a new note may begin there."""

    ticks: np.ndarray
    places: np.ndarray
    movable: np.ndarray


def _chord_length(bar: Bar, usual: float, has_tune: bool, is_slow: bool) -> int:
    """Give the ticks to a chord: the tune's usual note value, as far as the metre allows."""
    metre = bar.metre
    if metre and metre.count % 3 == 0 and metre.unit == 8 and is_slow:
        return QUARTER // 2
    if metre and metre.is_compound and metre.unit >= 8:
        return max(metre.beat, QUARTER // 2)
    if metre and metre.count == 3 and metre.unit >= 8 and has_tune:
        return metre.length
    length = min(max(metre.beat, QUARTER // 2), QUARTER) if metre else QUARTER
    while 2 * length <= usual and not (
        metre and (metre.length % (2 * length) or metre.length == 2 * length)
    ):
        length *= 2
    return length


def _first_place(bar: Bar, number: int, length: int, beat: int) -> int:
    beats = bar.metre.length // length if bar.metre else 4
    if bar.metre and bar.metre.count == 3 and beats > 3:
        return 4 * (beat % 2 + 2 * (beat > 1))  # three long beats, each with its own two chords
    if beats % 3 == 0:
        return TRIPLE + 4 * (beat % 3)
    return 4 * ((beat + (beats * (number - 1) if beats < 3 else 0)) % 4)


def _snap_to_onsets(ticks: np.ndarray, places: np.ndarray, piece: Piece) -> None:
    """Move a frame between the beats onto each triplet or chord label that would fall in a gap."""
    onsets = {note.start for voice in piece.voices for note in voice}
    onsets |= {label.tick for label in piece.chord_labels if label.tick < piece.length}
    for onset in sorted(onsets - set(ticks.tolist())):
        after = int(np.searchsorted(ticks, onset))
        free = [
            frame
            for frame in (after - 1, after)
            if 0 <= frame < len(ticks) and places[frame] % 4 and ticks[frame] not in onsets
        ]
        if free:
            ticks[min(free, key=lambda frame: abs(ticks[frame] - onset))] = onset


def timeline(piece: Piece) -> Timeline:
    durations = [note.duration for note in next((voice for voice in piece.voices if voice), ())]
    usual = median(durations) if durations else piece.metre.beat if piece.metre else QUARTER
    usual = max(usual, (piece.tempo or 0) * QUARTER / 60 * QUICKEST_CHORD * 2)
    eighth = 30 / piece.tempo if piece.tempo else 0
    is_slow = eighth >= QUICKEST_SUNG_EIGHTH if eighth else has_words(piece)
    rows = []
    for bar, number in zip(piece.bars, piece.bar_numbers, strict=True):
        length = _chord_length(bar, usual, bool(durations), is_slow and bool(durations))
        dotted = length % 9 == 0
        # A dotted beat is heard long-short: its last third takes the place of the off-beat.
        sixths = (0, 2, 4, 5) if dotted else (0, 1.5, 3, 4.5)
        for beat, start in enumerate(range(bar.start - bar.offset, bar.end, length)):
            place = _first_place(bar, number, length, beat)
            for half in (0, 2):
                even, odd = (start + int(length * sixth / 6) for sixth in sixths[half : half + 2])
                if bar.start <= even < bar.end:
                    can_move = odd < bar.end and not dotted and length >= QUARTER
                    rows.append((even, place + half, True))
                    rows.append((odd if odd < bar.end else even, place + half + 1, can_move))
    ticks, places, movable = np.array(rows or [(0, 0, True), (0, 1, False)]).T
    _snap_to_onsets(ticks, places, piece)
    return Timeline(ticks, places, movable.astype(bool))
