"""What a task constraints of each frame: where voices may move, and which chords close a phrase."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.cantor.cadence_plan import CadenceTarget
from generator.compose.cantor.cadences import CadenceChords, final_cadences, inner_cadences
from generator.compose.cantor.conditioning import closes
from generator.compose.cantor.sonorities import CONSONANT, MOST, PLAIN, of_pitches
from generator.compose.cantor.timeline import Timeline
from generator.music.grid import REST, Grid, sample_at
from generator.music.key import pitch_class
from generator.music.metre import QUARTER
from generator.music.piece import BASS, SOPRANO, Piece
from generator.music.spelling import centre_of, nearest
from generator.music.task import Task

QUICKEST_NOTE = 0.2  # seconds; a choir is not asked for less under a tune with a tempo


class FrameConstraints(NamedTuple):
    """What the rules need to know of each frame, with a leading axis when batched."""

    given: np.ndarray  # pitches, not moved into the network's range
    before: np.ndarray  # given pitches a tick earlier, which the last frame may have missed
    movable: np.ndarray  # by voice: whether it may change
    entering: np.ndarray  # by voice: whether it must strike a note
    untied: np.ndarray  # whether a note that stays must be struck again
    silent: np.ndarray  # whether the open voices rest, which they do nowhere else
    clashes: np.ndarray  # pitch classes, as bits, in false relation or too chromatic
    chords: np.ndarray  # the sonorities allowed, then zeros; any, if there are none
    after: np.ndarray  # for each of those, the sonority that it must follow, or 0
    preferred: np.ndarray  # how many of them, from the first, cost nothing
    closing: np.ndarray  # whether this is the last beat of a phrase
    full: np.ndarray  # whether the chord needs a third above its bass, as a closing one does
    leads_to: np.ndarray  # the frame that follows when a repeat goes back, or -1
    goal: np.ndarray  # the soprano's pitch class, semitones of slack, and the cost of missing
    reprise: np.ndarray  # the frame whose soprano note is sung again, or -1
    centre: np.ndarray  # the key's place on the line of fifths

    def allow(self, frames: slice, sonorities: Sequence[int]) -> None:
        self.chords[frames] = [*sonorities, *[0] * (MOST - len(sonorities))]

    def allow_cadences(
        self, frame: int, liked: list[CadenceChords], others: list[CadenceChords]
    ) -> None:
        """The close at `frame` and the eighth before it make one of these cadences."""
        approaches, arrivals = zip(*liked, *others, strict=True)
        self.allow(slice(frame - 2, frame), approaches)
        self.allow(slice(frame, frame + 1), arrivals)
        self.after[frame, : len(approaches)] = approaches
        self.preferred[frame - 2 : frame + 1] = len(liked) or MOST


def _finest(task: Task, time: Timeline, given: Grid) -> int:
    """The fewest frames that a made note may last: a quick or busy tune gets a calmer setting."""
    piece = task.given
    beats = np.diff(time.ticks[time.places % 4 == 0])
    if task.plain or (any(piece.voices) and 2 * (beats % 9 == 0).sum() > len(beats)):  # dotted
        return 4
    finest = 2 if given.struck.mean(0).max() > 0.4 else 1
    if piece.tempo:
        seconds = piece.length / len(time.ticks) / QUARTER * 60 / piece.tempo
        return max(finest, next((n for n in (1, 2) if n * seconds >= QUICKEST_NOTE), 4))
    return finest


def _silent(piece: Piece, time: Timeline, open_: np.ndarray, given: Grid) -> np.ndarray:
    """Where a given line takes a breath, before its first note or after a phrase."""
    leading = ~open_ & np.array(list(map(bool, piece.voices)))
    resting = leading.any(1) & (given.pitches == REST).all(1)
    frames = np.arange(len(resting))
    since = np.maximum.accumulate(np.where(resting, 0, frames + 1))
    return resting & np.isin(since, [0, *closes(piece, time)[:, 1]])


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


def _close_phrases(
    piece: Piece, time: Timeline, open_: np.ndarray, constraints: FrameConstraints
) -> None:
    sung = of_pitches(constraints.given).tolist()
    beats, spans = np.flatnonzero(time.places % 4 == 0), closes(piece, time).tolist()
    # A minor tune earns a major last chord by having a leading note, or that third itself.
    tonic = piece.key.pitch_class
    picardy = any((n.pitch - tonic) % 12 in (4, 11) for voice in piece.voices for n in voice)
    picardy &= not sung[spans[-1][1] - 1] >> (tonic + 3) % 12 & 1
    for first, end in spans:
        is_last = [first, end] == spans[-1]
        # The chord arrives on the first beat of the last note, or on the beat that holds it.
        within = beats[beats < end].tolist() or [0]
        start = next((beat for beat in within if beat >= first), within[-1])
        kinds = final_cadences(piece.key, picardy) if is_last else inner_cadences(piece.key)
        fitting = [[c for c in kind if not sung[end - 1] & ~c.close] for kind in kinds]
        # A suspension may resolve within a long last note, but its last beat is at rest.
        last_beat = slice(within[-1], end)
        constraints.closing[last_beat] = True
        likely = sorted({cadence.close for kind in fitting for cadence in kind})
        if is_last and likely:
            constraints.allow(slice(start, end), likely)
        else:
            constraints.allow(last_beat, likely + CONSONANT)
            constraints.preferred[last_beat] = len(likely) or MOST
        if not (start >= 4 and open_[start - 2 : end, BASS].all()):
            continue
        # The tune's last eighth before the close may be a passing note or an anticipation.
        passing = sung[start - 2] | sung[start - 1]
        liked, others = (
            [
                CadenceChords(approach | passing, close | sung[start])
                for approach, close in kind
                if not (sung[start - 2] & ~approach and (sung[start - 4] & ~approach))
            ]
            for kind in fitting
        )
        if liked or others:
            constraints.allow_cadences(start, liked, [] if is_last and liked else others)


def _follow(
    targets: Sequence[CadenceTarget], piece: Piece, time: Timeline, constraints: FrameConstraints
) -> None:
    tonic, spans = piece.key.pitch_class, closes(piece, time)
    begins = [0, *spans[:, 1]]
    for (start, end), begin, stop in zip(spans, begins, targets, strict=False):
        goal, planned, others, reprise = stop
        constraints.allow_cadences(start, planned, others)
        constraints.allow(
            slice(start + 1, end), CONSONANT if others else [c.close for c in planned]
        )
        constraints.closing[start:end] = True
        # The tune draws near its last note in good time, so as not to have to jump there.
        for beats, slack in enumerate((0, 2, 5)):
            stake = 2 if others else 6 if beats else 25
            constraints.goal[start - 4 * beats] = (tonic + goal.soprano) % 12, slack, stake
        # Under a fermata the outer voices strike once and hold.
        constraints.entering[start, [SOPRANO, BASS]] = True
        constraints.movable[start + 1 : end, [SOPRANO, BASS]] = False
        if reprise is not None:
            constraints.reprise[begin:start:4] = begins[reprise] + np.arange(0, start - begin, 4)


def frame_constraints(
    task: Task, time: Timeline, open_: np.ndarray, targets: Sequence[CadenceTarget]
) -> FrameConstraints:
    piece, count = task.given, len(time.ticks)
    given = sample_at(piece, time.ticks)
    silent = _silent(piece, time, open_, given)
    fresh = [close.end for close in piece.phrase_ends]
    fresh += [tick for repeat in piece.repeats for tick in repeat if tick is not None]
    entering = open_ & ~np.r_[np.zeros((1, 4), bool), open_[:-1]]
    entering |= open_ & (np.isin(time.ticks, fresh) & time.movable)[:, None]
    entering |= open_ & np.diff(silent, prepend=False)[:, None]
    finest = _finest(task, time, given)
    constraints = FrameConstraints(
        given=given.pitches,
        before=sample_at(piece, time.ticks - 1).pitches,
        movable=(time.movable & (time.places % finest == 0))[:, None] | entering,
        entering=entering,
        untied=np.isin(time.ticks, [bar.start for bar in piece.bars]) & (finest == 4),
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
        first, after = np.searchsorted(time.ticks, repeat[:2])
        constraints.leads_to[max(first + 1, after - 4) : after] = first
    if targets:
        _follow(targets, piece, time, constraints)
    else:
        _close_phrases(piece, time, open_, constraints)
    return constraints
