"""What a task constraints of each frame: where voices may move, and which chords close a phrase."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.sampling.frames import Frames, closing_frames, open_frames, sung_voices
from generator.compose.sampling.sonorities import MOST, PLAIN
from generator.music.grid import REST, Grid, sample_at
from generator.music.key import pitch_class
from generator.music.metre import QUARTER
from generator.music.piece import Piece
from generator.music.spelling import centre_of, nearest
from generator.music.task import Task


class FrameConstraints(NamedTuple):
    """Arrays over frames, with a leading axis when batched. The first group is also by voice.

    `frame_constraints` sets what every task needs; a model may then add to it in place.
    """

    given: np.ndarray  # pitches, REST where the voice is open
    before: np.ndarray  # given pitches a tick earlier, which the last frame may have missed
    open: np.ndarray  # whether the voice is sampled
    sung: np.ndarray  # whether the choir has the voice, and so whether the rules hear it
    movable: np.ndarray  # whether it may change
    struck: np.ndarray  # whether it begins a note, or must
    entering: np.ndarray  # whether it starts afresh, after a rest or a phrase
    reprised: np.ndarray  # whether it sings again what it sang at the frame `reprise`

    tied: np.ndarray  # whether a pitch that stays is held, unless it must be struck
    silent: np.ndarray  # whether the open voices rest, which they do nowhere else
    clashes: np.ndarray  # pitch classes, as bits, in false relation or too chromatic
    chords: np.ndarray  # the sonorities allowed, then zeros; any, if there are none
    after: np.ndarray  # for each of those, the sonority that it must follow, or 0
    preferred: np.ndarray  # how many of them, from the first, cost nothing
    closing: np.ndarray  # whether this is the last beat of a phrase
    full: np.ndarray  # whether the chord needs a third above its bass, as a closing one does
    leads_to: np.ndarray  # the frame that follows when a repeat goes back, or -1
    goal: np.ndarray  # the soprano's pitch class, semitones of slack, and the cost of missing
    reprise: np.ndarray  # the earlier frame that is sung again, or -1
    centre: np.ndarray  # the key's place on the line of fifths

    def allow(self, frames: slice, sonorities: Sequence[int]) -> None:
        self.chords[frames] = [*sonorities, *[0] * (MOST - len(sonorities))]


def _silent(piece: Piece, ticks: np.ndarray, open_: np.ndarray, given: Grid) -> np.ndarray:
    """Where a given line takes a breath, before its first note or after a phrase."""
    leading = ~open_ & np.array(list(map(bool, piece.voices)))
    resting = leading.any(1) & (given.pitches == REST).all(1)
    frames = np.arange(len(resting))
    since = np.maximum.accumulate(np.where(resting, 0, frames + 1))
    return resting & np.isin(since, [0, *closing_frames(piece, ticks)[:, 1]])


def _clashes(piece: Piece, given: Grid) -> np.ndarray:
    def within_a_beat(bits: np.ndarray) -> np.ndarray:
        each = np.pad(np.bitwise_or.reduce(bits * (given.pitches != REST), axis=-1), 2)
        return np.bitwise_or.reduce([each[i : i + len(bits)] for i in range(5)])

    twins = np.zeros_like(given.pitches)
    for twin in (given.spellings - 7, given.spellings + 7):
        twins |= (nearest(twin * 7, centre_of(piece.key)) == twin) << twin * 7 % 12
    return within_a_beat(twins) & ~within_a_beat(1 << given.pitches % 12)


def _foreign(piece: Piece) -> int:
    """The pitch classes, as bits, that are neither in the key nor in the given notes."""
    given = {note.pitch % 12 for voice in piece.voices for note in voice}
    at_home = piece.key.scale | given | {pitch_class(piece.key.tonic + 5)}
    return sum(1 << other for other in range(12) if other not in at_home)


def frame_constraints(task: Task, frames: Frames) -> FrameConstraints:
    piece, ticks, count = task.given, frames.ticks, len(frames.ticks)
    given, open_ = sample_at(piece, ticks), open_frames(task, ticks)
    silent = _silent(piece, ticks, open_, given)
    fresh = [close.end for close in piece.phrase_ends]
    fresh += [tick for repeat in piece.repeats for tick in repeat if tick is not None]
    entering = open_ & ~np.r_[np.zeros((1, 4), bool), open_[:-1]]
    entering |= open_ & (np.isin(ticks, fresh) & frames.movable)[:, None]
    entering |= open_ & np.diff(silent, prepend=False)[:, None]
    constraints = FrameConstraints(
        given=given.pitches,
        before=sample_at(piece, ticks - 1).pitches,
        open=open_,
        sung=np.tile(sung_voices(piece), (count, 1)),
        movable=frames.movable[:, None] | entering,
        struck=np.where(open_, entering, given.struck),
        entering=entering,
        reprised=np.zeros_like(open_),
        tied=np.zeros(count, bool),
        silent=silent,
        clashes=_clashes(piece, given),
        chords=np.zeros((count, MOST), np.int32),
        after=np.zeros((count, MOST), np.int32),
        preferred=np.full(count, MOST),
        closing=np.zeros(count, bool),
        full=np.full(count, task.plain),
        leads_to=np.full(count, -1),
        goal=np.zeros((count, 3), int),
        reprise=np.full(count, -1),
        centre=np.full(count, centre_of(piece.key)),
    )
    if task.plain:
        constraints.allow(slice(None), PLAIN)
        constraints.clashes[:] |= _foreign(piece)
    for repeat in piece.repeats:
        first, last_beat, after = np.searchsorted(
            ticks, [repeat.start, repeat.end - QUARTER, repeat.end]
        )
        constraints.leads_to[max(first + 1, min(last_beat, after - 1)) : after] = first
    return constraints
