"""A task as a template of tokens with blanks, and the filled template as a piece."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from generator.compose.bachbot.encoding import (
    HIGHEST,
    LOWEST,
    SILENT,
    VOCABULARY,
    TokenFrames,
    frames_of,
    is_struck,
    pitches_of,
    shift_to_home,
)
from generator.music.grid import REST, runs, to_grid
from generator.music.metre import SIXTEENTH
from generator.music.motion import RANGES
from generator.music.piece import Note, Piece
from generator.music.spelling import spell
from generator.music.task import Task

# The blanks of a template: any token, a new note, or the last note held.
OPEN, STRIKE, HOLD = range(len(VOCABULARY), len(VOCABULARY) + 3)
WHOLE_COMPASS = ((LOWEST, HIGHEST),) * 4


@dataclass(frozen=True)
class Template:
    """Frames with blanks, and each voice's lowest and highest pitch.

    Gumbel noise from `seed`, scaled by `noise`, is added to each choice: with a beam of one,
    noise 0 is greedy and noise 1 is ancestral sampling (the Gumbel-max trick).
    """

    frames: TokenFrames
    ranges: Sequence[tuple[int, int]] = WHOLE_COMPASS
    seed: int = 0
    noise: float = 0.0


def _ticks(piece: Piece) -> np.ndarray:
    return np.arange(0, piece.length, SIXTEENTH)


def _on_beat(piece: Piece) -> np.ndarray:
    beats = [
        tick
        for bar in piece.bars
        for tick in range(bar.start - bar.offset, bar.end, bar.beat)
        if tick >= bar.start
    ]
    return np.isin(_ticks(piece), beats)


def blanks(task: Task) -> TokenFrames:
    """Encode the task with a blank in each open frame. Where all given voices rest, all rest."""
    piece, ticks = task.given, _ticks(task.given)
    notes, fermatas = frames_of(piece)
    free = np.zeros(notes.shape, bool)
    strikes = free.copy()
    for voice, spans in enumerate(task.open):
        for span in spans:
            inside = np.flatnonzero((ticks >= span.start) & (ticks < span.end))
            free[inside, voice] = strikes[inside[:1], voice] = True
    sings = np.array([bool(voice) for voice in piece.voices])
    resting = (~free & sings).any(1) & (notes == SILENT).all(1)
    free[resting] = False
    strikes |= free & ~np.pad(free, ((1, 0), (0, 0)))[:-1]
    # The music may arrive at a repeat sign from elsewhere, so no note is held across one.
    seams = [tick for span in piece.playing_order() for tick in span]
    strikes |= np.isin(ticks, seams)[:, None]
    between = ~_on_beat(piece)[:, None] & task.plain
    return TokenFrames(np.select([~free, strikes, between], [notes, STRIKE, HOLD], OPEN), fermatas)


def singable_ranges(task: Task) -> list[tuple[int, int]]:
    """Move the voices' ranges with the piece into the network's key."""
    shift = shift_to_home(task.given.key)
    return [(low + shift, high + shift) for low, high in RANGES]


def filled_piece(task: Task, frames: TokenFrames) -> Piece:
    """Write the chosen notes into the open spans, and leave the given ones untouched."""
    piece, given = task.given, to_grid(task.given).pitches
    made = np.where(
        frames.notes == SILENT, REST, pitches_of(frames.notes) - shift_to_home(piece.key)
    )
    pitches = np.where(given == REST, made, given)
    spellings, struck = spell(pitches, piece.key), is_struck(frames.notes)
    voices = []
    for voice, spans in enumerate(task.open):
        notes = list(piece.voices[voice])
        for span in spans:
            first, stop = (-(-tick // SIXTEENTH) for tick in span)
            for begin, end, pitch in runs(pitches[first:stop, voice], struck[first:stop, voice]):
                start = (first + begin) * SIXTEENTH if begin else span.start
                duration = min((first + end) * SIXTEENTH, span.end) - start
                notes.append(Note(start, duration, pitch, int(spellings[first + begin, voice])))
        voices.append(tuple(sorted(notes, key=lambda note: note.start)))
    return replace(piece, voices=tuple(voices))
