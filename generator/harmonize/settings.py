"""Finished settings of a prepared task, which really differ from each other."""

import hashlib
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from generator.compose.models import Composer, load_composer, model_for
from generator.harmonize.chords import unmet_chords
from generator.harmonize.repair import repaired
from generator.harmonize.summary import row
from generator.harmonize.tasks import PreparedTask
from generator.harmonize.underlay import underlay
from generator.music.grid import to_grid
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.music.task import Task
from generator.wording import counted

LEAST_DIFFERENCE = 0.3
TEMPERATURES = (1.0, 1.3, 1.7, 2.2)  # round by round, for as long as the settings come out alike


class FinishedSettings(NamedTuple):
    pieces: tuple[Piece, ...]
    summary: tuple[str, ...]


@cache
def composer_for(style: str) -> Composer:
    """Load the shipped model of a style, once a process."""
    return load_composer(model_for("harmonization", style).name)


def difference(task: Task, first: Piece, second: Piece) -> float:
    """Find the share of open beats with another chord or another note in the lowest open voice.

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


def _runners_up(task: Task, drawn: list[Piece], known: list[Piece]) -> list[Piece]:
    """List the drawn settings whose notes are new, the least like the `known` ones first."""
    new = {piece.id: piece for piece in drawn if all(piece.id != other.id for other in known)}
    return sorted(new.values(), key=lambda p: -min(difference(task, p, other) for other in known))


def _distinct(
    composer: Composer, prepared: PreparedTask, seed: str, count: int, similar: bool
) -> list[Piece]:
    """Draw up to `count` settings: fewer if the given notes leave room for no more."""
    task, original = prepared.task, [prepared.original] if prepared.original else []
    if not any(task.open):
        return [task.given]
    kept: list[Piece] = []
    drawn: list[Piece] = []
    for attempt, temperature in enumerate(TEMPERATURES):
        wanted = (count - len(kept)) * (2 if attempt else 1)
        seeds = [_seed(seed, len(drawn) + number) for number in range(wanted)]
        different = replace(task, unlike=(*original, *kept), temperature=temperature)
        pieces = composer.complete([different] * wanted, seeds)
        drawn += repaired(composer, task, pieces, seeds[0])
        for piece in drawn[-wanted:]:
            if all(difference(task, piece, other) >= LEAST_DIFFERENCE for other in original + kept):
                kept.append(piece)
            if len(kept) == count:
                return kept
        if similar and attempt:
            enough = (kept + _runners_up(task, drawn, original + kept))[:count]
            if len(enough) == count or (enough and temperature == TEMPERATURES[-1]):
                return enough
    return kept or [max(drawn, key=lambda piece: difference(task, piece, original[0]))]


def make_settings(
    composer: Composer, prepared: PreparedTask, seed: str, count: int, similar: bool = False
) -> FinishedSettings:
    """Write the settings with their words and labels, and complete the summary.

    With `similar`, settings that differ only a little make up the count where they must.
    """
    task, remarks = prepared.task, []
    drawn = _distinct(composer, prepared, seed, count, similar)
    for number, piece in enumerate(drawn, 1):
        which = f"in setting {number}, " if len(drawn) > 1 else ""
        remarks += [which + remark for remark in unmet_chords(task, piece)]
    if len(drawn) < count:
        remarks.append(f"only {counted(len(drawn), 'setting')}, since no more really differed")
    pieces = (underlay(task, piece, prepared.original) for piece in drawn)
    return FinishedSettings(
        tuple(replace(piece, chord_labels=prepared.labels) for piece in pieces),
        (*prepared.summary, *(row("note", remark) for remark in remarks)),
    )
