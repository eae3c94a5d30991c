"""A task laid out in frames for the search, and the search's frames as a piece again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.itinerary import Stop
from generator.compose.cantor.sonorities import (
    CONSONANT,
    MAJOR_TRIAD,
    MINOR_TRIAD,
    MOST,
    PLAIN,
    of_pitches,
    sonority,
)
from generator.music.grid import REST, runs, sample_at
from generator.music.piece import BASS, SOPRANO, Note, Piece
from generator.music.spelling import centre_of, spell
from generator.music.task import Task
from generator.neural.cantor.script import Script, aimed, closes, script_of
from generator.neural.cantor.timeline import Timeline, timeline

PLAIN_MOTION = 1


class Demands(NamedTuple):
    """What the rules need to know of each frame, with a leading axis when batched."""

    given: np.ndarray  # pitches, not moved into the network's range
    before: np.ndarray  # given pitches a tick earlier, which the last frame may have missed
    movable: np.ndarray  # by voice: whether it may change
    entering: np.ndarray  # by voice: whether it must strike a note
    chords: np.ndarray  # the sonorities allowed, then zeros; any, if there are none
    after: np.ndarray  # for each of those, the sonority that it must follow, or 0
    preferred: np.ndarray  # how many of them, from the first, cost nothing
    closing: np.ndarray  # whether this is the last beat of a phrase
    leads_to: np.ndarray  # the frame that follows when a repeat goes back, or -1
    goal: np.ndarray  # the soprano's pitch class, semitones of slack, and the cost of missing
    reprise: np.ndarray  # the frame whose soprano note is sung again, or -1
    centre: np.ndarray  # the key's place on the line of fifths

    def allow(self, frames: slice, sonorities: Sequence[int]) -> None:
        self.chords[frames] = [*sonorities, *[0] * (MOST - len(sonorities))]


class Brief(NamedTuple):
    task: Task
    time: Timeline
    script: Script
    demands: Demands


def _open_frames(task: Task, time: Timeline) -> np.ndarray:
    open_ = np.zeros((len(time.ticks), 4), bool)
    for voice, spans in enumerate(task.open):
        for first, after in np.searchsorted(time.ticks, np.reshape(spans, (-1, 2))):
            open_[first:after, voice] = True
    return open_


def _demands(task: Task, time: Timeline, open_: np.ndarray) -> Demands:
    piece, count = task.given, len(time.ticks)
    fresh = [close.end for close in piece.phrase_ends]
    fresh += [tick for repeat in piece.repeats for tick in repeat if tick is not None]
    entering = open_ & ~np.r_[np.zeros((1, 4), bool), open_[:-1]]
    entering |= open_ & (np.isin(time.ticks, fresh) & time.movable)[:, None]
    movable = time.movable & (time.places % 4 == 0) if task.plain else time.movable
    demands = Demands(
        given=sample_at(piece, time.ticks).pitches,
        before=sample_at(piece, time.ticks - 1).pitches,
        movable=movable[:, None] | entering,
        entering=entering,
        chords=np.zeros((count, MOST), np.int32),
        after=np.zeros((count, MOST), np.int32),
        preferred=np.full(count, MOST),
        closing=np.zeros(count, bool),
        leads_to=np.full(count, -1),
        goal=np.zeros((count, 3), int),
        reprise=np.full(count, -1),
        centre=np.full(count, centre_of(piece.key)),
    )
    if task.plain:
        demands.allow(slice(None), PLAIN)
    for repeat in piece.repeats:
        first, after = np.searchsorted(time.ticks, repeat[:2])
        demands.leads_to[max(first + 1, after - 4) : after] = first
    for start, end in closes(piece, time):
        # A suspension may resolve within a long last note, but its last beat is at rest.
        last_beat = slice(min(max(start, end - 4), end - 1) // 2 * 2, end)
        demands.closing[last_beat] = True
        demands.allow(last_beat, CONSONANT)
    triads = (MAJOR_TRIAD, MINOR_TRIAD) if piece.key.is_minor else (MAJOR_TRIAD,)
    tonic_chords = [sonority(piece.key.pitch_class, triad) for triad in triads]
    sung = of_pitches(demands.given[end - 1])
    if any(sung & ~chord == 0 for chord in tonic_chords):
        demands.allow(last_beat, tonic_chords)
    return demands


def _follow(stops: Sequence[Stop], piece: Piece, time: Timeline, demands: Demands) -> None:
    tonic, spans = piece.key.pitch_class, closes(piece, time)
    begins = [0, *spans[:, 1]]
    for (start, end), begin, stop in zip(spans, begins, stops, strict=False):
        goal, planned, others, reprise = stop
        approaches, arrivals = zip(*planned, *others, strict=True)
        demands.allow(slice(start - 2, start), approaches)
        demands.allow(slice(start, start + 1), arrivals)
        demands.after[start, : len(approaches)] = approaches
        demands.preferred[start - 2 : start + 1] = len(planned)
        demands.allow(slice(start + 1, end), CONSONANT if others else arrivals)
        demands.closing[start:end] = True
        # The tune draws near its last note in good time, so as not to have to jump there.
        for beats, slack in enumerate((0, 2, 5)):
            stake = 2 if others else 6 if beats else 25
            demands.goal[start - 4 * beats] = (tonic + goal.soprano) % 12, slack, stake
        # Under a fermata the outer voices strike once and hold.
        demands.entering[start, [SOPRANO, BASS]] = True
        demands.movable[start + 1 : end, [SOPRANO, BASS]] = False
        if reprise is not None:
            demands.reprise[begin:start:4] = begins[reprise] + np.arange(0, start - begin, 4)


def brief_of(task: Task, stops: Sequence[Stop] = ()) -> Brief:
    """`stops`, one a phrase, are for a piece that is wholly open."""
    piece = task.given
    time = timeline(piece)
    script = script_of(piece, time)._replace(open=_open_frames(task, time))
    script.setting[2] = PLAIN_MOTION if task.plain else 0
    demands = _demands(task, time, script.open)
    if stops:
        _follow(stops, piece, time, demands)
        script = aimed(script, piece, time, [stop.goal for stop in stops])
    return Brief(task, time, script, demands)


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
