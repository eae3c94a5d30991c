"""Making two pieces alike in everything but their notes.

No rule here treats Bach's piece and the machine's differently: whatever did would be a clue.
"""

from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np

from generator.music.grid import runs, to_grid
from generator.music.metre import QUARTER, SIXTEENTH
from generator.music.piece import VOICES, Note, Piece
from generator.render.performance import quarters_a_minute

LONGEST = 112 * QUARTER
LONGEST_SILENCE = 2 * QUARTER
# In semitones: how far apart two keys, or two compasses' ends, may lie, and how far a piece moves.
KEY_RANGE, COMPASS_RANGE, FARTHEST_MOVE = 3, 5, 3
LENGTH_RATIO = 1.15
TEMPO_FACTORS = (0.94, 0.96, 1.04, 1.06)


def is_usable(piece: Piece) -> bool:
    """Check for four voices in one metre, a short length and no gap left by an orchestra."""
    if len(piece.voices) != len(VOICES) or not all(piece.voices):
        return False
    if piece.metre is None or any(bar.metre != piece.metre for bar in piece.bars):
        return False
    if sum(end - start for start, end in piece.playing_order()) > LONGEST:
        return False
    sounding = np.flatnonzero((to_grid(piece).pitches >= 0).any(axis=1)) * SIXTEENTH
    gaps = pairwise([*sounding.tolist(), piece.length])
    return sounding[0] == 0 and all(b - a - SIXTEENTH <= LONGEST_SILENCE for a, b in gaps)


def normalized(piece: Piece) -> Piece:
    """Keep only what a model could have written: sixteenths, no words, the key's signature."""
    grid = to_grid(piece)
    voices = tuple(
        tuple(
            Note(first * SIXTEENTH, (last - first) * SIXTEENTH, pitch, int(spellings[first]))
            for first, last, pitch in runs(pitches, struck)
        )
        for pitches, struck, spellings in zip(*(array.T for array in grid), strict=True)
    )
    bars = tuple(replace(bar, signature=piece.key.signature) for bar in piece.bars)
    return Piece(voices, piece.key, bars, piece.phrase_ends, piece.repeats)


def _key_distance(first: Piece, second: Piece) -> int:
    return (second.key.pitch_class - first.key.pitch_class + 6) % 12 - 6


def _compass(piece: Piece) -> tuple[int, int]:
    return min(n.pitch for n in piece.voices[-1]), max(n.pitch for n in piece.voices[0])


def are_comparable(first: Piece, second: Piece) -> bool:
    """Check that two pieces share their metre, beat and kind of third, in neighbouring keys.

    Bach's modal chorales are filed under major and minor, so the church modes are not told apart.
    """
    return (
        first.key.is_minor == second.key.is_minor
        and first.metre == second.metre
        and abs(_key_distance(first, second)) <= KEY_RANGE
        and quarters_a_minute(first) == quarters_a_minute(second)
    )


def same_compass(first: Piece, second: Piece) -> bool:
    """Check that, once in one key, two pieces reach about as low and as high."""
    move = _key_distance(first, second)
    ends = zip(_compass(first), _compass(second), strict=True)
    return all(abs(one + move - other) <= COMPASS_RANGE for one, other in ends)


def has_silences(piece: Piece) -> bool:
    """Check whether all voices ever rest together, as in three in ten of Bach's chorales."""
    return bool((to_grid(piece).pitches < 0).all(axis=1).any())


def ending_gap(first: Piece, second: Piece) -> int:
    """Give the ticks by which the last notes differ. A long one dies away and lowers the level."""
    return abs(first.voices[0][-1].duration - second.voices[0][-1].duration)


def performed_alike(
    first: Piece, second: Piece, tempo: float, chance: Random
) -> tuple[Piece, Piece]:
    """Put both in one key and at one tempo, neither of which either has in the gallery."""
    apart = _key_distance(first, second)
    moves = [
        (move, move - apart)
        for move in range(-FARTHEST_MOVE, FARTHEST_MOVE + 1)
        if move and 0 < abs(move - apart) <= FARTHEST_MOVE
    ]
    chance.shuffle(moves)

    def awkwardness(pair: tuple[int, int]) -> tuple[bool, int]:
        key = replace(first, voices=()).transposed(pair[0]).key
        return abs(key.signature) > 4, max(map(abs, pair))

    one, other = min(moves, key=awkwardness)
    pace = round(quarters_a_minute(first, tempo) * chance.choice(TEMPO_FACTORS), 1)
    return replace(first.transposed(one), tempo=pace), replace(second.transposed(other), tempo=pace)
