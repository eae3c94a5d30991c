"""The rules for one voice or a pair of voices, on MIDI numbers or arrays of them that broadcast.

`check` reports what these find, and the sampler pays for it. A rest breaks no rule. The rules for
whole chords are in `progression.py`.
"""

import numpy as np

from generator.music.grid import REST

Pitches = np.ndarray
# Lowest and highest singable note of each voice, soprano first.
RANGES = ((59, 81), (53, 74), (48, 69), (36, 64))
# A baritone sings in the place of the bass.
CHOIR_RANGES = {"satb": RANGES, "sab": (*RANGES[:3], (43, 64))}
# What a congregation's choir sings with ease: C4-F5, G3-C5, C3-F4, and F2-C4 or A2-D4.
COMFORTABLE_RANGES = {
    "satb": ((60, 77), (55, 72), (48, 65), (41, 60)),
    "sab": ((60, 77), (55, 72), (48, 65), (45, 62)),
}


def _sounding(a: Pitches, b: Pitches) -> np.ndarray:
    return (a != REST) & (b != REST)


def parallel(before_a: Pitches, before_b: Pitches, a: Pitches, b: Pitches) -> np.ndarray:
    """Find two voices that move alike from one perfect fifth, octave or unison to another."""
    move, gap = a - before_a, abs(a - b) % 12
    together = (move == b - before_b) & (move % 12 != 0)
    return together & ((gap == 0) | (gap == 7)) & _sounding(a, b) & _sounding(before_a, before_b)


def crossed(upper: Pitches, lower: Pitches) -> np.ndarray:
    return (upper < lower) & _sounding(upper, lower)


def too_far_apart(upper: Pitches, lower: Pitches) -> np.ndarray:
    """Find more than an octave between neighbouring upper voices."""
    return (upper - lower > 12) & _sounding(upper, lower)


def outside(pitch: Pitches, low: int, high: int) -> np.ndarray:
    return ((pitch < low) | (pitch > high)) & (pitch != REST)


def out_of_range(voice: int, pitch: Pitches, choir: str = "satb") -> np.ndarray:
    return outside(pitch, *CHOIR_RANGES[choir][voice])


def uncomfortable(voice: int, pitch: Pitches, choir: str = "satb") -> np.ndarray:
    return outside(pitch, *COMFORTABLE_RANGES[choir][voice])


def perfect(a: Pitches, b: Pitches) -> np.ndarray:
    gap = abs(a - b) % 12
    return ((gap == 0) | (gap == 7)) & _sounding(a, b)


def contrary(before_a: Pitches, before_b: Pitches, a: Pitches, b: Pitches) -> np.ndarray:
    """Find where one fifth or octave follows another by contrary motion."""
    move_a, move_b = a - before_a, b - before_b
    alike = ((move_a - move_b) % 12 == 0) & (move_a % 12 != 0) & (move_a * move_b < 0)
    return alike & perfect(a, b) & perfect(before_a, before_b)


def hidden(before_top: Pitches, before_bass: Pitches, top: Pitches, bass: Pitches) -> np.ndarray:
    """Find outer voices that move the same way into a fifth or octave, the top one by leap."""
    leap, move = top - before_top, bass - before_bass
    similar = (leap * move > 0) & (abs(leap) > 2) & (leap != move)
    return similar & perfect(top, bass) & _sounding(before_top, before_bass)


def overlapping(
    before_upper: Pitches, before_lower: Pitches, upper: Pitches, lower: Pitches, slack: int = 2
) -> np.ndarray:
    """Find where a voice goes over `slack` semitones past its neighbour's last note.

    There is no slack where both leap, and one of them by more than a fifth.
    """
    up, down = abs(upper - before_upper), abs(lower - before_lower)
    allowed = slack * ((np.minimum(up, down) <= 2) | (np.maximum(up, down) <= 7))
    past = (lower > before_upper + allowed) | (upper < before_lower - allowed)
    in_order = (upper >= lower) & (before_upper >= before_lower)
    return past & in_order & _sounding(upper, lower) & _sounding(before_upper, before_lower)


def awkward_leap(before: Pitches, pitch: Pitches) -> np.ndarray:
    """Find leaps of a seventh, or of more than an octave."""
    size = abs(pitch - before)
    return (size > 9) & (size != 12) & _sounding(before, pitch)


def augmented(before: Pitches, pitch: Pitches, fifths: np.ndarray) -> np.ndarray:
    """Find augmented seconds and wider, where the spelling moves by `fifths`."""
    # Rising six or more places on the line of fifths is augmented; a semitone is only chromatic.
    rise = fifths * np.sign(pitch - before)
    return (rise >= 6) & (abs(pitch - before) > 2) & _sounding(before, pitch)
