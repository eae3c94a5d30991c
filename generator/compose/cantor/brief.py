"""A task laid out in frames for the search, and the search's frames as a piece again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.music.grid import REST, runs, sample_at
from generator.music.piece import BASS, SOPRANO, Note, Piece
from generator.music.spelling import centre_of, spell
from generator.music.task import Task
from generator.neural.cantor.script import Goal, Script, aimed, closes, script_of
from generator.neural.cantor.timeline import Timeline, timeline

FREE, CLOSE, FINAL = range(3)
PLAIN_MOTION = 1


class Demands(NamedTuple):
    """What the rules need to know of each frame, with a leading axis when batched.

    `given` holds the given pitches unshifted and `before` those just before the frame, which
    differ from the last frame's where given notes are finer than the grid. An open voice
    changes only where `movable` and begins a note where it is `entering`. `chord` is FREE, CLOSE
    or FINAL. `leads_to` is the frame that follows when a repeat goes back, else -1.
    `centre` is the key's place on the line of fifths. `goal` is the pitch class that the plan
    wants of each voice, else -1.
    """

    given: np.ndarray
    before: np.ndarray
    movable: np.ndarray
    entering: np.ndarray
    chord: np.ndarray
    leads_to: np.ndarray
    centre: np.ndarray
    goal: np.ndarray


class Brief(NamedTuple):
    task: Task
    time: Timeline
    script: Script
    demands: Demands


def _chords(task: Task, time: Timeline, given: np.ndarray) -> np.ndarray:
    chord = np.full(len(time.ticks), CLOSE if task.plain else FREE)
    spans = closes(task.given, time).tolist()
    for start, end in spans:
        # A suspension may resolve within a long last note, but its last beat is at rest.
        chord[max(start, end - 4) : end] = CLOSE
    start, end = spans[-1]
    key = task.given.key
    sung = given[end - 1][given[end - 1] != REST]
    if np.isin((sung - key.pitch_class) % 12, (0, 3 if key.is_minor else 4, 4, 7)).all():
        chord[max(start, end - 4) : end] = FINAL
    return chord


def brief_of(task: Task, goals: Sequence[Goal] = ()) -> Brief:
    """`goals`, one a phrase, are for a piece whose outer voices are open."""
    piece = task.given
    time = timeline(piece)
    open_ = np.zeros((len(time.ticks), 4), bool)
    for voice, spans in enumerate(task.open):
        for first, after in np.searchsorted(time.ticks, np.reshape(spans, (-1, 2))):
            open_[first:after, voice] = True
    script = script_of(piece, time)._replace(open=open_)
    script.setting[2] = PLAIN_MOTION if task.plain else 0
    given = sample_at(piece, time.ticks).pitches

    entering = open_ & ~np.r_[np.zeros((1, 4), bool), open_[:-1]]
    leads_to = np.full(len(open_), -1)
    for repeat in piece.repeats:
        first, after = np.searchsorted(time.ticks, repeat[:2])
        leads_to[max(first + 1, after - 4) : after] = first
    fresh = [close.end for close in piece.phrase_ends]
    fresh += [tick for repeat in piece.repeats for tick in repeat if tick is not None]
    entering |= open_ & (np.isin(time.ticks, fresh) & time.movable)[:, None]
    movable = time.movable & (time.places % 4 == 0) if task.plain else time.movable
    movable = (movable[:, None] | entering.any(1, keepdims=True)).repeat(4, axis=1)
    wanted = np.full(open_.shape, -1)
    for (start, end), goal in zip(closes(piece, time), goals, strict=False):
        wanted[start:end, SOPRANO] = (piece.key.pitch_class + goal.soprano) % 12
        wanted[max(start, end - 4) : end, BASS] = (piece.key.pitch_class + goal.bass) % 12
        # The note under a fermata is struck once, and held.
        entering[start, SOPRANO], movable[start + 1 : end, SOPRANO] = True, False
    demands = Demands(
        given,
        sample_at(piece, time.ticks - 1).pitches,
        movable,
        entering,
        _chords(task, time, given),
        leads_to,
        np.full(len(open_), centre_of(piece.key)),
        wanted,
    )
    return Brief(task, time, aimed(script, piece, time, goals) if goals else script, demands)


def realize(brief: Brief, pitches: np.ndarray, struck: np.ndarray) -> Piece:
    """The given notes exactly as they were, with the search's notes in the open spans."""
    piece, open_ = brief.task.given, brief.script.open
    ticks = [*brief.time.ticks.tolist(), piece.length]
    spellings = spell(np.where(open_, pitches, brief.demands.given), piece.key)
    # A made note that doubles a given one is spelled like it.
    written = sample_at(piece, brief.time.ticks)
    for voice in reversed(range(4)):
        given = written.pitches[:, voice, None]
        doubles = (given != REST) & ((pitches - given) % 12 == 0)
        spellings = np.where(doubles, written.spellings[:, voice, None], spellings)
    voices = []
    for voice, spans in enumerate(brief.task.open):
        notes = list(piece.voices[voice])
        ends = sorted(span.end for span in spans)
        for first, after, pitch in runs(
            np.where(open_[:, voice], pitches[:, voice], REST), struck[:, voice]
        ):
            end = min(ticks[after], ends[np.searchsorted(ends, ticks[after - 1], side="right")])
            if end > ticks[first]:
                notes.append(
                    Note(ticks[first], end - ticks[first], pitch, int(spellings[first, voice]))
                )
        voices.append(tuple(sorted(notes, key=lambda note: note.start)))
    return replace(piece, voices=tuple(voices))
