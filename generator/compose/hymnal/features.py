"""What the two networks are told, as rows of an embedding table and as frames of reference.

Pitch classes are counted from several anchors at once: the tonic, the key signature, the tune's
note and the previous bass. What is learned in one key or mode then carries over to the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generator.compose.hymnal import harmonies
from generator.compose.hymnal.steps import Steps
from generator.music.grid import REST
from generator.music.key import MODES, Key, pitch_class
from generator.music.piece import ALTO, BASS, SOPRANO, TENOR, Piece

VERSION = 1  # of the meaning of the features, which the weights' card records
PITCHES = np.arange(33, 88)  # what a voice can be offered
ORDER = (BASS, SOPRANO, ALTO, TENOR)  # in which the open voices of a step are written
WIDEST = 26  # semitones: wider intervals are not told apart
TAGGER_ROWS, PREVIOUS_ROWS, VOICE_ROWS = 336, 160, 1680  # sizes of the embedding tables
_LENGTHS = [0.3, 0.4, 0.6, 0.7, 0.9, 1.2, 1.7, 2.5, 3.5]  # edges of the classes of note length

Column = tuple[np.ndarray | int, int]  # values, and how many different ones there can be


class TaggerInput(NamedTuple):
    rows: np.ndarray  # (steps, features)
    anchors: np.ndarray  # (steps, 3): pitch classes of the tonic, the signature and the tune


class VoiceInput(NamedTuple):
    rows: np.ndarray  # (choices, features)
    anchors: np.ndarray  # (choices, 6): pitches from which intervals are counted, or negative
    roots: np.ndarray  # (choices, 3): pitch classes of the chord's root, the tonic, the next root


def _table_rows(columns: Sequence[Column], count: int) -> np.ndarray:
    """Give each column its own stretch of one embedding table."""
    rows, first = np.empty((count, len(columns)), np.int32), 0
    for index, (values, size) in enumerate(columns):
        rows[:, index] = values + first
        first += size
    return rows


def _degree(pitches: np.ndarray, anchor: np.ndarray | int) -> Column:
    return np.where((pitches < 0) | (np.asarray(anchor) < 0), 12, (pitches - anchor) % 12), 13


def _interval(pitches: np.ndarray, anchor: np.ndarray, widest: int = 12) -> Column:
    size = np.minimum(np.maximum(pitches - anchor, -widest), widest) + widest
    return np.where((pitches < 0) | (anchor < 0), 2 * widest + 1, size), 2 * widest + 2


def _ahead(values: np.ndarray, by: int = 1) -> np.ndarray:
    """Give each step the value `by` steps later, or REST beyond either end."""
    index = np.arange(len(values)) + by
    return np.where((index >= 0) & (index < len(values)), values.take(index, mode="clip"), REST)


def _phrase_places(steps: Steps) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count each step's notes since its phrase began and until it ends, and find its last step."""
    notes = np.cumsum(~steps.inside_note)
    first = np.searchsorted(steps.phrase, steps.phrase)
    last = np.searchsorted(steps.phrase, steps.phrase, side="right") - 1
    return notes - notes[first], notes[last] - notes, last


def tagger_input(piece: Piece, steps: Steps, other_style: bool = False) -> TaggerInput:
    """Describe the given notes. `other_style` marks training hymns that are not to be imitated."""
    key, tune, inside = piece.key, steps.tune, steps.inside_note
    tonic, signature = key.pitch_class, pitch_class(key.signature)
    onsets, note = np.flatnonzero(~inside), np.maximum(np.cumsum(~inside) - 1, 0)
    lengths = np.add.reduceat(steps.ends - steps.ticks, onsets)
    before, after = _ahead(tune[onsets], -1)[note], _ahead(tune[onsets])[note]
    since, until, last = _phrase_places(steps)
    metre = piece.metre
    pace = np.median(lengths) / steps.beat[0]
    quick_share = np.mean(lengths < 0.4 * steps.beat[0] * min(1, 2 * pace))
    columns: list[Column] = [
        (list(MODES).index(key.mode), len(MODES)),
        (int(other_style), 2),
        (0 if not metre else 1 + metre.is_compound + 2 * (metre.count in (3, 9)), 5),
        (int(np.digitize(pace, [0.4, 0.7, 1.2])), 4),
        (int(np.digitize(quick_share, [0.02, 0.1])), 3),
        (_degree(tune, tonic)[0] + 13 * key.is_minor, 26),
        _degree(tune, signature),
        (_degree(after, tonic)[0] + 13 * key.is_minor, 26),
        _degree(tune[last], signature),
        _interval(tune, before, 8),
        _interval(after, tune, 8),
        (np.where(tune < 0, 0, (tune - 52).clip(2, 29) // 2), 15),
        *((_degree(steps.given[:, voice], tonic)[0] + 13 * key.is_minor, 26) for voice in range(4)),
        (steps.level + 7 * inside, 14),
        (steps.beats_left.clip(0, 4), 5),
        (steps.syllable + 2 * (_ahead(steps.syllable) == 0) + 4 * inside, 8),
        (np.digitize(lengths[note] / steps.beat, _LENGTHS), len(_LENGTHS) + 1),
        (np.digitize(lengths[note] / np.median(lengths), _LENGTHS), len(_LENGTHS) + 1),
        (since.clip(max=3), 4),
        (until.clip(max=5) + 6 * (steps.phrase == steps.phrase[-1]), 12),
        (steps.phrase.clip(max=2), 3),
        ((steps.phrase[-1] - steps.phrase).clip(max=3), 4),
        (_ahead(steps.ticks) > steps.ends, 2),
    ]
    anchors = np.stack(np.broadcast_arrays(tonic, signature, np.where(tune < 0, tonic, tune)), 1)
    return TaggerInput(_table_rows(columns, len(steps)), anchors % 12)


def previous_input(previous: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Describe the harmonies that come before some steps; -1 stands before the first.

    Return their table rows, and the steps' anchors with the previous root and bass added.
    """
    tonic, _, tune = anchors.T
    root, bass, third = (
        np.where(previous < 0, REST, table[previous])
        for table in (harmonies.ROOT, harmonies.BASS_NOTE, harmonies.TONES[:, 1])
    )
    shapes = len(harmonies.SHAPES)
    columns: list[Column] = [
        (np.where(previous < 0, shapes, harmonies.SHAPE[previous]), shapes + 1),
        *(_degree(note, anchor) for note in (root, third, bass) for anchor in anchors.T),
        (harmonies.MEMBERS[previous, tune], 2),
    ]
    more = [np.where(previous < 0, tonic, note) for note in (root, bass)]
    return _table_rows(columns, len(previous)), np.column_stack([anchors, *more])


class VoiceContext(NamedTuple):
    """What is known of each step before any open note is written."""

    rows: np.ndarray  # (steps, features)
    roots: np.ndarray  # (steps, 3), as in VoiceInput
    next_given: np.ndarray  # (steps, voices)


_CONTEXT_ROWS = 336


def voice_context(key: Key, steps: Steps, plan: np.ndarray) -> VoiceContext:
    """Describe the planned harmonies and the given notes around each step."""
    tonic, tune, shapes = key.pitch_class, steps.tune, len(harmonies.SHAPES)
    root, bass, shape = harmonies.ROOT[plan], harmonies.BASS_NOTE[plan], harmonies.SHAPE[plan]
    _, until, _ = _phrase_places(steps)
    top = steps.given[:, SOPRANO]
    coming = np.stack([_ahead(top, by) for by in (1, 2, 3)])
    lowest = np.where(coming < 0, 127, coming).min(0)
    columns: list[Column] = [
        (shape, shapes),
        (_ahead(shape) + 1, shapes + 1),
        (_ahead(shape, -1) + 1, shapes + 1),
        (_degree(root, tonic)[0] + 13 * key.is_minor, 26),
        _degree(_ahead(root), root),
        _degree(_ahead(root, -1), root),
        _degree(_ahead(bass), bass),
        _degree(_ahead(bass, 2), bass),
        _degree(_ahead(bass, -1), bass),
        (bass, 12),
        _degree(_ahead(tune), _ahead(root)),
        _interval(_ahead(top), top),
        _interval(_ahead(top, 2), top),
        _interval(np.where(lowest == 127, REST, lowest), top),
        _interval(top, _ahead(top, -1)),
        (steps.level, 7),
        (steps.syllable + 2 * steps.inside_note + 4 * (plan == _ahead(plan, -1)), 8),
        (until.clip(max=3) + 4 * (steps.phrase == steps.phrase[-1]), 8),
        (steps.phrase != _ahead(steps.phrase, -1), 2),
        (np.digitize((steps.ends - steps.ticks) / steps.beat, [0.4, 0.9, 1.7]), 4),
    ]
    following = np.where(_ahead(root) < 0, root, _ahead(root))
    return VoiceContext(
        _table_rows(columns, len(steps)),
        np.stack(np.broadcast_arrays(root, tonic, following), 1),
        np.stack([_ahead(line) for line in steps.given.T], 1),
    )


def voice_input(
    context: VoiceContext,
    voices: np.ndarray,
    known: np.ndarray,
    before: np.ndarray,
    earlier: np.ndarray,
) -> VoiceInput:
    """Describe some choices of a note. Every argument has one row for each choice.

    `known`, `before` and `earlier` are the four pitches of this step and of the two before it,
    negative where a voice rests or is not written yet.
    """
    each, root = np.arange(len(voices)), context.roots[:, 0]
    own, own_earlier = before[each, voices], earlier[each, voices]

    def for_voice(column: Column) -> Column:
        return column[0] + column[1] * voices, 4 * column[1]

    def height(pitches: np.ndarray) -> Column:
        return np.where(pitches < 0, 0, (pitches - 34).clip(2, 49) // 2), 25

    columns: list[Column] = [
        (voices, 4),
        for_voice(height(own)),
        for_voice(_degree(own, root)),
        for_voice(_degree(own, context.roots[:, 1])),
        for_voice(_interval(own, own_earlier)),
        for_voice(_interval(known[:, SOPRANO], own, WIDEST)),
        for_voice(_interval(known[:, BASS], own, WIDEST)),
        for_voice(height(known[:, SOPRANO])),
        _interval(context.next_given[each, voices], own),
        *(_degree(known[:, voice], root) for voice in range(4)),
        *(_degree(before[:, voice], root) for voice in range(4)),
        *(_interval(known[:, voice], before[:, voice]) for voice in range(4)),
        *(_interval(before[:, voice], own, WIDEST) for voice in range(4)),
        height(known[:, BASS]),
    ]
    rows = np.column_stack([context.rows, _CONTEXT_ROWS + _table_rows(columns, len(voices))])
    anchors = np.column_stack([known, own, context.next_given[:, SOPRANO]])
    return VoiceInput(rows, anchors, context.roots)
