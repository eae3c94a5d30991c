"""Several settings of one task that really differ."""

import hashlib

import numpy as np

from generator.compose.models import Composer
from generator.music.grid import to_grid
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.music.task import Task

LEAST_DIFFERENCE = 0.3
ROUNDS = 4


def difference(task: Task, first: Piece, second: Piece) -> float:
    """The share of open beats that have another chord or another note in the lowest open voice.

    The same harmony with its inner parts exchanged is no new setting.
    """
    a, b = (to_grid(piece, QUARTER).pitches for piece in (first, second))
    is_open = (to_grid(task.given, QUARTER).pitches != a).any(1)
    lowest = max(voice for voice, spans in enumerate(task.open) if spans)
    chords = [np.bitwise_or.reduce(np.where(p < 0, 0, 1 << p % 12), axis=1) for p in (a, b)]
    differs = (chords[0] != chords[1]) | ((a[:, lowest] - b[:, lowest]) % 12 != 0)
    return float(differs[is_open].mean()) if is_open.any() else 0.0


def _seed(text: str, number: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{text}/{number}".encode()).digest()[:4])


def distinct_settings(composer: Composer, task: Task, seed: str, count: int) -> list[Piece]:
    """Up to `count` settings: fewer if the given notes leave room for no more."""
    kept: list[Piece] = []
    drawn = 0
    for attempt in range(ROUNDS):
        wanted = (count - len(kept)) * (2 if attempt else 1)
        seeds = [_seed(seed, drawn + number) for number in range(wanted)]
        drawn += wanted
        for piece in composer.complete([task] * wanted, seeds):
            if all(difference(task, piece, other) >= LEAST_DIFFERENCE for other in kept):
                kept.append(piece)
            if len(kept) == count:
                return kept
    return kept
