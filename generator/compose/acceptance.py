"""What every published piece must satisfy, applied alike by the build and by a model's selection.

Parallels and copying aside, more than eight in ten of Bach's ordinary chorales pass.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from generator.music.analysis import analyse
from generator.music.chords import members, requested_chords
from generator.music.copying import CopyIndex
from generator.music.harmony import Cadence, Chord, approaches_final, last_two_chords
from generator.music.key import Key
from generator.music.melody_statistics import longest_loop
from generator.music.metre import QUARTER
from generator.music.piece import BASS, SOPRANO, Piece
from generator.music.progression import IS_CHORD, mask_of
from generator.music.rules import CLASHES, PARALLELS, Fault, find_faults
from generator.music.task import Task

LONGEST_COPY = 12  # beats
PHRASE_BEATS = (4, 24)
HOME_SHARE = 0.15  # of a chorale's length
MOST_CAUTIONS = 20  # in 100 beats
FEWEST_EMBELLISHMENTS = 12  # in 100 beats

CELLO_RANGE = (36, 81)
IN_KEY_SHARE = 0.8  # of a melody's notes
LONGEST_LOOP = 32  # notes

_CONSONANT_TRIADS = [
    (root, set(members(root, quality))) for root in range(12) for quality in ("major", "minor")
]
# What `check` lets pass with a caution, but a composer has no need to write.
_NEEDLESS = (*PARALLELS, "unison passage", "out of range")


def _where(piece: Piece, tick: int) -> str:
    return f"bar {piece.place(tick)[0]}"


def _sounding(piece: Piece, tick: int) -> list[int]:
    return [note.pitch for v in range(len(piece.voices)) if (note := piece.note_at(v, tick))]


def _consonant_roots(pitches: Sequence[int], bass: int | None) -> set[int]:
    """Return the roots of the major and minor triads that hold these notes, six-fours aside."""
    classes = {pitch % 12 for pitch in pitches}
    return {
        root
        for root, triad in _CONSONANT_TRIADS
        if classes <= triad and (bass is None or (bass - root) % 12 != 7)
    }


def _is_forbidden(fault: Fault) -> bool:
    return fault.is_error or fault.kind in _NEEDLESS


def _dissonant_close(piece: Piece, end: int) -> Iterator[str]:
    pitches = _sounding(piece, end - 1)
    if not pitches or not _consonant_roots(pitches, min(pitches)):
        yield f"the phrase that ends in {_where(piece, end - 1)} closes on no consonant chord"


def _is_home(key: Key, piece: Piece) -> bool:
    """Tell whether a key of the analysis is the piece's. A mode is also heard in its signature."""
    same_tonic = (key.pitch_class, key.is_minor) == (piece.key.pitch_class, piece.key.is_minor)
    return same_tonic or (piece.key.is_modal and key.signature == piece.key.signature)


def _is_cadence(piece: Piece, close: Cadence) -> bool:
    """Accept the cadences that have names and, in a mode, any close on its final."""
    bass = min(_sounding(piece, close.end - 1), default=-1) % 12
    return close.kind != "other" or (piece.key.is_modal and bass == piece.key.pitch_class)


def _phrasing(piece: Piece, closes: Sequence[Cadence]) -> Iterator[str]:
    beat = piece.metre.beat if piece.metre else QUARTER
    shortest = min(PHRASE_BEATS[0] * beat, max(bar.length for bar in piece.bars))
    for start, end in piece.phrases:
        if not shortest <= end - start <= PHRASE_BEATS[1] * beat:
            beats = (end - start) / beat
            yield f"the phrase that ends in {_where(piece, end - 1)} is {beats:g} beats long"
        yield from _dissonant_close(piece, end)
    unnamed = [_where(piece, close.start) for close in closes if not _is_cadence(piece, close)]
    if len(unnamed) > max(1, len(closes) // 3):
        yield f"no cadence ends the phrases in {' and '.join(unnamed)}"


def _tonal_plan(piece: Piece, harmony: Sequence[Chord], closes: Sequence[Cadence]) -> Iterator[str]:
    tonic, (before, last) = piece.key.pitch_class, last_two_chords(harmony)
    final = closes[-1].kind in ("perfect authentic", "imperfect authentic", "plagal")
    if piece.key.is_modal:
        final = approaches_final(before, piece.key)
    if not (final and last.root == tonic and last.inversion == 0 and closes[-1].end > last.start):
        yield f"it does not end with a full cadence in {piece.key}"
    at_home = [chord for chord in harmony if _is_home(chord.key, piece)]
    early = any(chord.root == tonic and chord.start < piece.length / 3 for chord in harmony)
    if not early or sum(chord.end - chord.start for chord in at_home) < HOME_SHARE * piece.length:
        yield f"it does not establish {piece.key}"
    # Three phrases or fewer leave no room to go away and come back.
    keys, ends = {close.key for close in closes}, {close.end for close in closes}
    tonicized = any(a.target and b.end in ends for a, b in pairwise(harmony))
    stays = len(keys) == 1 and _is_home(closes[0].key, piece) and not tonicized
    if len(closes) > 3 and stays and not piece.key.is_modal:
        yield f"it never leaves {piece.key} for a cadence in another key"


def _chorale(piece: Piece, index: CopyIndex | None) -> Iterator[str]:
    harmony, closes, faults, embellishments = analyse(piece)
    if not harmony or not piece.phrase_ends:
        yield "it has no phrase that ends on a chord"
        return
    yield from (str(fault) for fault in faults if _is_forbidden(fault))
    copied = index.longest(piece) if index else None
    if copied and copied.beats > LONGEST_COPY:
        yield f"{copied.beats:g} beats from {_where(piece, copied.start)} are in {copied.source}"
    yield from _phrasing(piece, closes)
    yield from _tonal_plan(piece, harmony, closes)
    hundreds = piece.length / max(piece.metre.beat if piece.metre else 0, QUARTER) / 100
    cautions = sum(not _is_forbidden(fault) for fault in faults)
    if cautions > max(MOST_CAUTIONS * hundreds, 3):
        yield f"its part-writing earns {cautions} cautions"
    if len(embellishments) < int(FEWEST_EMBELLISHMENTS * hundreds):
        yield "it has hardly a passing note or suspension"


def _is_open(task: Task, voice: int, tick: int) -> bool:
    return any(start <= tick < end for start, end in task.open[voice])


def _was_avoidable(piece: Piece, task: Task, fault: Fault) -> bool:
    """Tell whether other made notes could have spared a harmonization this fault."""
    if fault.kind in CLASHES:
        # A given note that clashes with the made ones needed another chord.
        given = mask_of(_sounding(task.given, fault.tick))
        return IS_CHORD[given] and given != mask_of(_sounding(piece, fault.tick))
    made = any(_is_open(task, voice, note.start) for voice, note in fault.notes(piece))
    # A tune may end anywhere, so its last chord is judged by `_closes`.
    return made and fault.kind != "wrong final cadence"


def _closes(piece: Piece, task: Task) -> Iterator[tuple[int, str]]:
    """Check the phrase ends at which the composer chose the chord."""
    asked, _ = requested_chords(piece)
    for close in piece.phrase_ends:
        tick = close.end - 1
        bass = task.given.note_at(BASS, tick)
        possible = _consonant_roots(_sounding(task.given, tick), bass.pitch if bass else None)
        made = any(_is_open(task, voice, tick) for voice in range(len(piece.voices)))
        if not possible or not made or any(chord.start <= tick < chord.end for chord in asked):
            continue
        yield from ((close.start, fault) for fault in _dissonant_close(piece, close.end))
        tonic, pitches = piece.key.pitch_class, _sounding(piece, tick)
        is_last = close is piece.phrase_ends[-1]
        if is_last and pitches and tonic in possible and _is_open(task, BASS, tick):
            # A tune that ends on the fifth may be Phrygian or Mixolydian, and close on that note.
            finals = {tonic} | ({(tonic + 7) % 12} & possible)
            if min(pitches) % 12 not in finals & _consonant_roots(pitches, None):
                yield close.start, f"it does not end on the chord of {piece.key}"


def avoidable_faults(piece: Piece, task: Task) -> Iterator[tuple[int, str]]:
    """List the checks that a harmonization fails, each with its tick."""
    given = (voice for voice, notes in enumerate(task.given.voices) if notes)
    for fault in find_faults(piece, tune=next(given, SOPRANO)):
        if _is_forbidden(fault) and _was_avoidable(piece, task, fault):
            yield fault.tick, str(fault)
    yield from _closes(piece, task)


def _melody(piece: Piece) -> Iterator[str]:
    pitches = np.array([note.pitch for note in piece.voices[0]])
    if not len(pitches):
        yield "it has no notes"
        return
    if pitches.min() < CELLO_RANGE[0] or pitches.max() > CELLO_RANGE[1]:
        yield "it leaves the cello's range"
    scale = piece.key.scale | {(piece.key.pitch_class + degree) % 12 for degree in (9, 11)}
    if np.isin(pitches % 12, list(scale)).mean() < IN_KEY_SHARE:
        yield f"it does not stay in {piece.key}"
    if pitches[-1] % 12 != piece.key.pitch_class:
        yield f"it does not end on the tonic of {piece.key}"
    if (loop := longest_loop(pitches)) > LONGEST_LOOP:
        yield f"it repeats one figure for {loop} notes"


def failed_checks(
    piece: Piece, index: CopyIndex | None = None, task: Task | None = None
) -> list[str]:
    """List the reasons why a piece may not be published.

    With a `task`, the piece is a harmonization, and is blamed only for what its made notes could
    have avoided. Otherwise it is a new chorale, held against the pieces in `index`, or a melody.
    """
    if task:
        return [fault for _, fault in avoidable_faults(piece, task)]
    return list(_melody(piece) if len(piece.voices) == 1 else _chorale(piece, index))
