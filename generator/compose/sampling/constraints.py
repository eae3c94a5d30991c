"""What a task requires of each frame, as arrays that the costs read."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from generator.compose.sampling.frames import (
    Frames,
    closing_frames,
    frames_of,
    open_frames,
    sung_voices,
)
from generator.compose.sampling.sonorities import MOST, bits
from generator.music import motion
from generator.music.chords import requested_chords
from generator.music.grid import REST, Grid, sample_at
from generator.music.key import pitch_class
from generator.music.metre import QUARTER
from generator.music.piece import SOPRANO, Piece
from generator.music.progression import mask_of
from generator.music.spelling import centre_of, nearest
from generator.music.syllables import syllable_starts
from generator.music.task import Task

# Costs in nats. None is infinite: where no choice is faultless, the least bad one is taken.
FORBIDDEN, REQUIRED, AVOIDED, FROWNED_ON = 60.0, 40.0, 25.0, 1.5
TOLERATED = 0.5  # what `check` reports, but Bach does freely
FALSE_RELATION = 4.5
ASKED_LATER = 6.0  # leaving an asked chord on a beat after its first, in Bach's style
CHROMATIC_TEMPERATURE = 2.0  # a model may think an asked chord unlikelier than any cost
# A note outside the key of a user's tune, by how many fifths it lies beyond the signature.
SHARP_SIDE = (0.5, 2.0, 1.5, 6.0, 9.0)
FLAT_SIDE = (2.0, 7.0, 9.0)


class FrameConstraints(NamedTuple):
    """Arrays over frames, with a leading axis when batched. Sets of pitch classes are bit masks.

    `frame_constraints` sets what every task needs; a model may then add to it in place.
    """

    # (frames, voices)
    given: np.ndarray  # pitches, REST where the voice is open
    before: np.ndarray  # given pitches a tick earlier, which the last frame may have missed
    open: np.ndarray  # whether the voice is sampled
    sung: np.ndarray  # whether the choir has the voice, and so whether the rules hear it
    movable: np.ndarray  # whether it may change
    struck: np.ndarray  # whether it begins a note, or must
    entering: np.ndarray  # whether it starts afresh, after a rest or a phrase
    reprised: np.ndarray  # whether it sings again what it sang at the frame `reprise`
    stale: np.ndarray  # the pitch classes that it had in the settings to differ from
    unresolving: np.ndarray  # whether its given note leaves otherwise than by a step down
    lowest: np.ndarray  # the comfortable range
    highest: np.ndarray
    # (frames,)
    on_beat: np.ndarray
    tied: np.ndarray  # whether a pitch that stays is held, unless it must be struck
    silent: np.ndarray  # whether the open voices rest, which they do nowhere else
    closing: np.ndarray  # whether this is the last beat of a phrase
    full: np.ndarray  # whether the chord needs its third, as a closing one does
    temperature: np.ndarray  # multiplies the sampler's own
    caution: np.ndarray  # the cost of what `check` calls a caution
    spacing: np.ndarray  # that of overlaps, wide gaps, and crossings below the soprano
    consonance: np.ndarray  # scales the cost of a chord that is hard to tune, or 0
    ahead: np.ndarray  # given notes that the notes chosen here must make a chord with
    ceiling: np.ndarray  # the lowest that a given soprano sings before the voices move again
    asked: np.ndarray  # the notes of the chord that is asked for, or 0
    asked_before: np.ndarray  # the same of the frame before
    asked_bass: np.ndarray  # its bass, or all its notes
    asked_root: np.ndarray  # the bass that is preferred among those
    essential: np.ndarray  # its notes that the open voices must supply
    stake: np.ndarray  # the cost of a note outside it
    leads_to: np.ndarray  # a frame of known notes that follows: after a repeat or a gap; or -1
    reprise: np.ndarray  # the earlier frame that is sung again, or -1
    preferred: np.ndarray  # how many of `chords`, from the first, cost nothing
    centre: np.ndarray  # the key's place on the line of fifths
    tonic: np.ndarray  # a pitch class
    minor: np.ndarray  # whether the tonic's third is minor
    raised: np.ndarray  # whether the seventh degree is raised in cadences, as it is in no mode
    last_beat: np.ndarray  # the latest earlier frame on a beat, or -1
    # (frames, ...)
    pitch_costs: np.ndarray  # for each of the twelve pitch classes
    chords: np.ndarray  # the sonorities allowed, then zeros; any, if there are none
    after: np.ndarray  # for each of those, the sonority that it must follow, or 0

    def allow(self, frames: slice, sonorities: Sequence[int]) -> None:
        """Hold these frames to some sonorities, except where a chord is asked for."""
        row = [*sonorities, *[0] * (MOST - len(sonorities))]
        self.chords[frames] = np.outer(self.asked[frames] == 0, row)


def _silent(piece: Piece, ticks: np.ndarray, is_open: np.ndarray, given: Grid) -> np.ndarray:
    """Find where a given line takes a breath, before its first note or after a phrase."""
    leading = ~is_open & np.array(list(map(bool, piece.voices)))
    resting = leading.any(1) & (given.pitches == REST).all(1)
    frames = np.arange(len(resting))
    since = np.maximum.accumulate(np.where(resting, 0, frames + 1))
    return resting & np.isin(since, [0, *closing_frames(piece, ticks)[:, 1]])


def _false_relations(piece: Piece, ticks: np.ndarray, given: Grid) -> np.ndarray:
    """Mark, (frames, 12), the chromatic twins of the notes given within half a beat."""
    first = np.searchsorted(ticks, ticks - QUARTER // 2, side="right").clip(1) - 1
    after = np.maximum(
        np.searchsorted(ticks, ticks + QUARTER // 2, side="right"), 2 + np.arange(len(ticks))
    )

    def nearby(classes: np.ndarray, counts: np.ndarray) -> np.ndarray:
        found = ((classes[..., None] == np.arange(12)) & counts[..., None]).any(1)
        totals = np.r_[np.zeros((1, 12), int), found.cumsum(0)]
        return totals[after.clip(max=len(ticks))] > totals[first]

    sounding = given.pitches != REST
    twins = np.concatenate([given.spellings - 7, given.spellings + 7], 1)
    likely = (nearest(twins * 7, centre_of(piece.key)) == twins) & np.tile(sounding, 2)
    return nearby(twins * 7 % 12, likely) & ~nearby(given.pitches % 12, sounding)


def _chromatic_costs(piece: Piece) -> np.ndarray:
    """Price the twelve pitch classes by their distance from the key and the given notes."""
    key, costs = piece.key, np.full(12, np.inf)
    for beyond, cost in enumerate(SHARP_SIDE):
        costs[pitch_class(key.signature + 6 + beyond)] = cost
    for beyond, cost in enumerate(FLAT_SIDE):
        place = pitch_class(key.signature - 2 - beyond)
        if abs(key.signature - 2 - beyond - centre_of(key)) < 6:
            costs[place] = cost
    # A minor key has its leading note and its major last chord; the Phrygian has only the second.
    raised = {"minor": (4, 5), "dorian": (4, 5), "phrygian": (4,)}.get(key.mode, ())
    costs[[pitch_class(key.tonic + fifths) for fifths in raised]] = SHARP_SIDE[0]
    costs[[note.pitch % 12 for voice in piece.voices for note in voice]] = SHARP_SIDE[0]
    costs[list(key.scale)] = 0
    return costs


def _held_against(piece: Piece, frames: Frames) -> np.ndarray:
    """Collect the given notes that must fit each frame's chord, as the voices cannot move for them.

    Those are the notes that are leapt to and from between two chords, and those that begin with
    a chord and either leap away or are long held against it.
    """
    ticks, ahead = frames.ticks, np.zeros(len(frames.ticks), int)
    chances, beats = np.flatnonzero(frames.movable), np.cumsum(frames.on_beat)
    is_long = np.diff(beats[chances], append=beats[-1] + 1) > 1
    for voice in piece.voices:
        for before, note, after in zip((None, *voice), voice, (*voice[1:], None), strict=False):
            last = np.searchsorted(ticks[chances], note.start, side="right") - 1
            if last < 0:
                continue
            into, out = (not n or abs(n.pitch - note.pitch) > 2 for n in (before, after))
            with_chord = ticks[chances[last]] == note.start
            if (is_long[last] or out) if with_chord else (into and out):
                ahead[chances[last]] |= 1 << note.pitch % 12
    return ahead


def _unresolving(piece: Piece, ticks: np.ndarray) -> np.ndarray:
    """Mark, (frames, voices), the given notes that could not resolve if they were a seventh."""
    marks = np.zeros((len(ticks), 4), bool)
    for voice, notes in enumerate(piece.voices):
        for note, after in pairwise(notes):
            if not 0 <= note.pitch - after.pitch <= 2:
                marks[slice(*np.searchsorted(ticks, [note.start, note.end])), voice] = True
    return marks


def _ceiling(given: Grid, frames: Frames) -> np.ndarray:
    """Find the given soprano's lowest note from each frame up to the voices' next move."""
    soprano = np.where(given.pitches[:, SOPRANO] == REST, 127, given.pitches[:, SOPRANO])
    ceiling = soprano.copy()
    for frame in range(len(soprano) - 2, -1, -1):
        later = soprano if frames.movable[frame + 1] else ceiling
        ceiling[frame] = min(soprano[frame], later[frame + 1])
    return ceiling


def _stale(task: Task, frames: Frames) -> np.ndarray:
    """Collect the notes that the lowest open voice had on the beats of other settings."""
    stale = np.zeros((len(frames.ticks), 4), int)
    for other in task.unlike:
        voice = max(voice for voice, spans in enumerate(task.open) if spans)
        stale[:, voice] |= bits(sample_at(other, frames.ticks).pitches[:, voice], False)
    return stale * frames.on_beat[:, None]


def _ask_chords(task: Task, frames: Frames, constraints: FrameConstraints) -> None:
    """Require each labelled chord where it begins, and prefer it for as long as it lasts."""
    for chord in requested_chords(task.given)[0]:
        span, notes = frames_of(frames.ticks, chord.start, chord.end), mask_of(chord.pitch_classes)
        first = span.start + int(
            np.argmax(~constraints.silent[span] & constraints.open[span].any(1))
        )
        constraints.asked[span] = notes
        constraints.asked_bass[span] = notes if chord.bass is None else 1 << chord.bass
        root = chord.bass if chord.bass is not None else chord.root
        constraints.asked_root[span] = notes
        constraints.asked_root[first] = notes if root is None else 1 << root
        constraints.stake[span] = AVOIDED if task.plain else ASKED_LATER * frames.on_beat[span]
        constraints.stake[first] = REQUIRED
        constraints.movable[first] = True
        if not {*chord.pitch_classes} <= task.given.key.scale:
            constraints.temperature[first] = CHROMATIC_TEMPERATURE
        # Intervals into and out of the chord are judged by its own spelling, as A♭ and not G♯.
        reach = max(chord.spellings) - 5.9, min(chord.spellings) + 5.9
        constraints.centre[span.start : span.stop + 1] = np.clip(centre_of(task.given.key), *reach)
        constraints.pitch_costs[span, chord.pitch_classes] = 0
        for frame in np.flatnonzero(constraints.stake[span]) + span.start:
            given = {pitch % 12 for pitch in constraints.given[frame].tolist() if pitch != REST}
            wanted = [note for note in chord.essential if note not in given]
            room = (constraints.open[frame] & constraints.sung[frame]).sum()
            constraints.essential[frame] = mask_of(wanted[:room])


def _join(piece: Piece, ticks: np.ndarray, constraints: FrameConstraints) -> None:
    """Point the last beat before a repeat sign, or before given notes, at what follows it."""
    is_open = constraints.open & constraints.sung
    resumes = (is_open[:-1] & (constraints.given[1:] != REST)).any(1)
    joins = [(after, after) for after in np.flatnonzero(resumes) + 1]
    joins += [tuple(np.searchsorted(ticks, repeat[:2])) for repeat in piece.repeats]
    for goal, after in joins:
        chances = constraints.movable[:after].any(1) & constraints.on_beat[:after]
        first = max(np.flatnonzero(chances), default=0)
        constraints.leads_to[max(first, goal + 1 if goal < after else 0) : after] = goal


def frame_constraints(task: Task, frames: Frames) -> FrameConstraints:
    piece, ticks, count = task.given, frames.ticks, len(frames.ticks)
    given, is_open = sample_at(piece, ticks), open_frames(task, ticks)
    silent = _silent(piece, ticks, is_open, given)
    fresh = [close.end for close in piece.phrase_ends]
    fresh += [tick for repeat in piece.repeats for tick in repeat if tick is not None]
    entering = is_open & ~np.r_[np.zeros((1, 4), bool), is_open[:-1]]
    entering |= is_open & (np.isin(ticks, fresh) & frames.movable)[:, None]
    entering |= is_open & np.diff(silent, prepend=False)[:, None]
    syllables = np.isin(ticks, syllable_starts(piece) if task.is_syllabic else [])
    ranges = np.array(
        (motion.COMFORTABLE_RANGES if task.for_choir else motion.CHOIR_RANGES)[piece.choir]
    )
    pitch_costs = FALSE_RELATION * _false_relations(piece, ticks, given)
    if task.for_choir:
        pitch_costs = 2 * pitch_costs + _chromatic_costs(piece)
    constraints = FrameConstraints(
        given=given.pitches,
        before=sample_at(piece, ticks - 1).pitches,
        open=is_open,
        sung=np.tile(sung_voices(piece), (count, 1)),
        movable=frames.movable[:, None] | entering,
        struck=np.where(is_open, entering | syllables[:, None], given.struck),
        entering=entering,
        reprised=np.zeros_like(is_open),
        stale=_stale(task, frames),
        unresolving=_unresolving(piece, ticks),
        lowest=np.tile(ranges[:, 0], (count, 1)),
        highest=np.tile(ranges[:, 1], (count, 1)),
        on_beat=frames.on_beat,
        tied=np.full(count, task.is_syllabic),
        silent=silent,
        closing=np.zeros(count, bool),
        full=task.plain | ((frames.on_beat | syllables) & (piece.choir == "sab")),
        temperature=np.full(count, task.temperature),
        caution=np.full(count, FROWNED_ON * (4 if task.for_choir or task.plain else 1)),
        spacing=np.full(count, 4 * FROWNED_ON if task.for_choir or task.plain else TOLERATED),
        consonance=(task.for_choir and not task.plain) * np.maximum(frames.on_beat, syllables / 2),
        ahead=_held_against(piece, frames),
        ceiling=_ceiling(given, frames),
        asked=np.zeros(count, int),
        asked_before=np.zeros(count, int),
        asked_bass=np.zeros(count, int),
        asked_root=np.zeros(count, int),
        essential=np.zeros(count, int),
        stake=np.zeros(count),
        leads_to=np.full(count, -1),
        reprise=np.full(count, -1),
        preferred=np.full(count, MOST),
        centre=np.full(count, centre_of(piece.key)),
        tonic=np.full(count, piece.key.pitch_class),
        minor=np.full(count, piece.key.is_minor),
        raised=np.full(count, piece.key.mode == "minor"),
        last_beat=np.r_[-1, np.maximum.accumulate(np.where(frames.on_beat, range(count), -1))[:-1]],
        pitch_costs=pitch_costs,
        chords=np.zeros((count, MOST), np.int32),
        after=np.zeros((count, MOST), np.int32),
    )
    _ask_chords(task, frames, constraints)
    constraints.asked_before[1:] = constraints.asked[:-1]
    _join(piece, ticks, constraints)
    return constraints
