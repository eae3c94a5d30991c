"""The cadences that can end each phrase of a given tune, in its key or mode."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.sampling.constraints import FrameConstraints
from generator.compose.sampling.frames import Frames, closing_frames
from generator.compose.sampling.sonorities import (
    CLASSES,
    CONSONANT,
    MAJOR_TRIAD,
    MINOR_TRIAD,
    MOST,
    of_pitches,
    sonority,
)
from generator.music.chords import QUALITIES
from generator.music.grid import REST
from generator.music.key import Key
from generator.music.piece import BASS, SOPRANO, Piece

_SEVENTH, _DIMINISHED = QUALITIES["dominant seventh"], QUALITIES["diminished"]
# Chords that lead to a close: semitones up from its root to theirs, their notes and their bass.
_Approach = tuple[int, tuple[int, ...], int]
_PERFECT = ((7, _SEVENTH, 0),)
_IMPERFECT = ((7, _SEVENTH, 4), (11, _DIMINISHED, 3))
_AUTHENTIC = _PERFECT + _IMPERFECT
_MAJOR_PLAGAL = ((5, MAJOR_TRIAD, 0),)
_MINOR_PLAGAL = ((5, MINOR_TRIAD, 0),)
_PHRYGIAN = ((10, MINOR_TRIAD, 3), (10, MINOR_TRIAD, 0))
_MODAL = ((10, MAJOR_TRIAD, 0), (10, MAJOR_TRIAD, 4), (7, MINOR_TRIAD, 0))
# To the dominant of a major key, from I, IV or ii; of a minor key, from i, iv or ii°.
_MAJOR_HALF = (
    *_MAJOR_PLAGAL, (5, MAJOR_TRIAD, 4), (5, MAJOR_TRIAD, 7), (10, MAJOR_TRIAD, 0),
    (10, MAJOR_TRIAD, 4), (7, MINOR_TRIAD, 3),
)  # fmt: skip
_MINOR_HALF = (*_MINOR_PLAGAL, (5, MINOR_TRIAD, 3), *_PHRYGIAN, (7, _DIMINISHED, 3))


class CadenceChords(NamedTuple):
    """A phrase's last two chords, as sonorities."""

    approach: int
    close: int


Cadences = list[CadenceChords]


def _onto(
    root: int, triad: tuple[int, ...], ways: tuple[_Approach, ...]
) -> Iterator[CadenceChords]:
    for distance, intervals, bass in ways:
        yield CadenceChords(sonority(root + distance, intervals, bass), sonority(root, triad))


def final_cadences(key: Key, picardy: bool) -> tuple[Cadences, Cadences]:
    """List the full closes of a key or mode, and those that serve if the tune allows none."""
    triad = MINOR_TRIAD if key.is_minor and not picardy else MAJOR_TRIAD
    full: tuple[_Approach, ...] = _PERFECT
    other: tuple[_Approach, ...]
    if key.mode in ("phrygian", "locrian"):
        triad, full, other = MAJOR_TRIAD, _PHRYGIAN, (*_MINOR_PLAGAL, (5, MINOR_TRIAD, 3))
    elif key.mode == "mixolydian":
        full, other = (_MODAL[0], _MODAL[2], *_MAJOR_PLAGAL), (_MODAL[1], *_PERFECT)
    elif key.is_minor:
        other = (*_MODAL, *(_MAJOR_PLAGAL if key.mode == "dorian" else _MINOR_PLAGAL))
    else:
        other = (*_MAJOR_PLAGAL, (2, MINOR_TRIAD, 3))
    tonic = key.pitch_class
    return list(_onto(tonic, triad, full)), list(_onto(tonic, triad, other))


def inner_cadences(key: Key) -> tuple[Cadences, Cadences]:
    """List the cadences that stay near home, and those that go further."""
    tonic = key.pitch_class

    def on(degree: int, ways: tuple[_Approach, ...]) -> Iterator[CadenceChords]:
        is_minor = (tonic + degree + 3) % 12 in key.scale
        return _onto(tonic + degree, MINOR_TRIAD if is_minor else MAJOR_TRIAD, ways)

    def half(degree: int, ways: tuple[_Approach, ...]) -> Iterator[CadenceChords]:
        return _onto(tonic + degree, MAJOR_TRIAD, ways)

    full, other = final_cadences(key, picardy=False)
    if key.mode in ("phrygian", "locrian"):
        near = [*full, *other, *on(5, _AUTHENTIC), *on(3, _AUTHENTIC)]
        far = [*on(8, _AUTHENTIC), *on(10, _AUTHENTIC)]
        return near, [*far, *on(0, _MINOR_HALF), *half(3, _MAJOR_HALF)]
    near = [*on(0, _AUTHENTIC)]
    if key.is_minor:
        near += [*half(7, _MINOR_HALF), *on(3, _AUTHENTIC), *half(10, _MAJOR_HALF)]
        away = (5, 7, 10) if key.mode == "dorian" else (5, 7, 8, 10)
        far = [*other, *half(7, _AUTHENTIC), *half(2, _MINOR_HALF)]
    elif key.mode == "mixolydian":
        near += [*full, *on(5, _AUTHENTIC), *on(7, _AUTHENTIC), *half(7, _MAJOR_HALF)]
        away, far = (2, 9, 10), other
    else:
        near += half(7, _AUTHENTIC + _MAJOR_HALF)
        away, far = (2, 4, 5, 9), [*other, *half(4, _MINOR_HALF), *half(2, _MAJOR_HALF)]
    return near, [*far, *(cadence for degree in away for cadence in on(degree, _AUTHENTIC))]


def _cadences_onto(close: int) -> Cadences:
    """List the authentic, deceptive and half cadences that end on a triad in root position."""
    root = (close >> 12).bit_length() - 1
    if close == sonority(root, MINOR_TRIAD):
        return list(_onto(root, MINOR_TRIAD, (*_AUTHENTIC, (10, _SEVENTH, 0))))
    ways = dict.fromkeys((*_AUTHENTIC, (11, _SEVENTH, 0), *_MAJOR_HALF, *_MINOR_HALF))
    return list(_onto(root, MAJOR_TRIAD, tuple(ways)))


def allow_cadences(
    constraints: FrameConstraints, lead: int, close: int, liked: Cadences, others: Cadences
) -> None:
    """Require one of these cadences: its first chord from frame `lead`, its second at `close`."""
    approaches, arrivals = zip(*liked, *others, strict=True)
    constraints.allow(slice(lead, close), approaches)
    constraints.allow(slice(close, close + 1), arrivals)
    constraints.after[close, : len(approaches)] = approaches
    constraints.preferred[lead : close + 1] = len(liked) or MOST


def _arrival(piece: Piece, frames: Frames, first: int, end: int) -> int:
    """Find the frame of a phrase's last chord, whose last note spans frames `first` to `end`.

    A tune that repeats its last pitch on a weaker beat has arrived on the stronger one.
    """
    tune = next((voice for voice in piece.voices if voice), ())
    last = next((i for i, note in enumerate(tune) if note.start == frames.ticks[first]), 0)
    if last and tune[last - 1].pitch == tune[last].pitch:
        bar, beat = piece.place(tune[last - 1].start)
        if beat == 1 and piece.place(tune[last].start)[0] == bar:
            first = int(np.searchsorted(frames.ticks, tune[last - 1].start))
    beats = np.flatnonzero(frames.on_beat[:end] & frames.movable[:end]).tolist() or [0]
    return next((beat for beat in beats if beat >= first), beats[-1])


def _has_picardy_third(piece: Piece, last_notes: int) -> bool:
    """A minor tune earns a major last chord by having a leading note, or that third itself."""
    tonic = piece.key.pitch_class
    earned = any((n.pitch - tonic) % 12 in (4, 11) for voice in piece.voices for n in voice)
    return earned and not last_notes >> (tonic + 3) % 12 & 1


def _drops_leading_note(cadence: CadenceChords, before: int, after: int) -> bool:
    """Whether a soprano with these two pitches would leave the close's leading note hanging."""
    leads = cadence.close >> 12 == 1 << (before + 1) % 12
    return before >= 0 and leads and after != before + 1


def open_at_home(piece: Piece, constraints: FrameConstraints) -> None:
    """Prefer to begin on the tonic chord or, if the given notes forbid that, on the dominant."""
    first = int(np.argmax((constraints.given != REST).any(1)))
    key, given = piece.key, int(of_pitches(constraints.given[first]))
    tonic = sonority(key.pitch_class, MINOR_TRIAD if key.is_minor else MAJOR_TRIAD)
    dominant = sonority(key.pitch_class + 7, MAJOR_TRIAD)
    fitting = [chord for chord in (tonic, dominant) if not given & ~chord]
    if given and fitting and not key.is_modal and not constraints.chords[first, 0]:
        constraints.allow(slice(first, first + 1), fitting)
        constraints.preferred[first] = 1


def close_phrases(
    piece: Piece,
    frames: Frames,
    constraints: FrameConstraints,
    for_choir: bool = False,
    planned: Sequence[int] = (),
) -> None:
    """Constrain each phrase to end with a cadence that fits the given notes and asked chords.

    `for_choir`, a phrase's last chord has its third at once, and its bass stays until the end;
    in the last phrase, all the voices stay. `planned` has a sonority for each phrase, which is
    preferred to the cadences near home; its bass stays, and on its last beat all voices do.
    """
    given, spans = of_pitches(constraints.given).tolist(), closing_frames(piece, frames.ticks)
    chances, beats = np.flatnonzero(frames.movable), np.flatnonzero(frames.on_beat)
    for number, (first, end) in enumerate(spans.tolist(), 1):
        if first >= end:
            continue
        is_last, start = number == len(spans), _arrival(piece, frames, first, end)
        picardy = is_last and _has_picardy_third(piece, given[end - 1])
        if planned and is_last:
            picardy = planned[-1] == sonority(piece.key.pitch_class, MAJOR_TRIAD)
        kinds = final_cadences(piece.key, picardy) if is_last else inner_cadences(piece.key)
        if planned and not is_last:
            kinds = _cadences_onto(planned[number - 1]), [*kinds[0], *kinds[1]]
        foreign = CLASSES & ~(constraints.asked[start] or CLASSES)
        liked, others = (
            [c for c in kind if not given[end - 1] & ~c.close and not c.close & foreign]
            for kind in kinds
        )
        # A suspension may resolve within a long last note, but its last beat is at rest.
        last_beat = slice(max([start, *chances[frames.on_beat[chances] & (chances < end)]]), end)
        constraints.closing[last_beat] = True
        constraints.tied[start + 1 : end] = True
        if for_choir and not constraints.asked[start:end].any():
            held = slice(start + 1, end), slice(None) if is_last else BASS
            constraints.full[start:end] = True
            constraints.movable[held] = constraints.entering[held]
        if planned:
            for still in np.s_[last_beat.start + 1 : end], np.s_[start + 1 : end, BASS]:
                constraints.movable[still] = constraints.entering[still]
        if is_last:  # an asked chord that ends the piece stands on its root
            constraints.asked_bass[start] = constraints.asked_root[start]
        likely = list(dict.fromkeys(cadence.close for cadence in liked + others))
        if is_last and likely:
            constraints.allow(slice(start, end), likely)
        else:
            constraints.allow(slice(start + 1, end), likely + CONSONANT)
            constraints.allow(last_beat, likely + CONSONANT)
            constraints.preferred[start:end] = len({c.close for c in liked or others}) or MOST
        if not (beats < start).any() or not (chances < start).any():
            continue
        beat = beats[beats < start][-1]
        halfway = np.searchsorted(frames.ticks, frames.ticks[[beat, start]].mean())
        lead = max(chances[chances <= min(halfway, start - 1)], default=0)
        metre = piece.bars[piece.bar_index(frames.ticks[lead])].metre
        # In a mode or in compound time, the first chord fills its beat if the tune lets it.
        early = beat if piece.key.is_modal else lead
        if metre and metre.is_compound:
            early = int(np.searchsorted(frames.ticks, frames.ticks[start] - metre.beat))
        fits = any(not given[early] & ~c.approach for c in liked)
        if early < lead and frames.movable[early] and fits:
            beat = lead = early
        if not constraints.open[lead:end, BASS].all() or constraints.asked[lead:start].any():
            continue
        # The tune's last notes before the close may be passing notes or an anticipation.
        passing = int(np.bitwise_or.reduce(given[lead:start]))
        tune = constraints.given[[start - 1, start], SOPRANO].tolist()
        if not is_last:  # the tune may arpeggiate a chord that has arrived already
            liked += [CadenceChords(c.close, c.close) for c in liked if abs(tune[0] - tune[1]) > 2]
        liked, others = (
            [
                CadenceChords(cadence.approach | passing, cadence.close | given[start])
                for cadence in dict.fromkeys(kind)
                if not (
                    given[lead] & ~cadence.approach and given[min(beat, lead)] & ~cadence.approach
                )
                and not _drops_leading_note(cadence, *tune)
            ]
            for kind in (liked, others)
        )
        if liked or others:
            allow_cadences(constraints, lead, start, liked, [] if is_last and liked else others)
