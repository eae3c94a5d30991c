"""The rules of harmony that two or three successive sonorities decide, on arrays of MIDI numbers.

`check` reports what these find, and the sampler pays for it. A sonority has the shape (..., 4),
soprano first, with REST for a silent voice. A result is (...) for the whole sonority or (..., 4)
for each voice. `tonic` (a pitch class), `minor` and `accented` broadcast against (...).
A set of pitch classes is a 12-bit mask, and indexes the tables.
"""

from collections.abc import Iterable

import numpy as np

from generator.music.chords.qualities import QUALITIES, SHARP
from generator.music.grid import REST

Sonorities = np.ndarray
PerSonority = np.ndarray | int
STEP = 2  # the most semitones in a step
NO_NOTE = -1  # in a table of pitch classes
_MASKS = np.arange(4096, dtype=np.int16)
_DOMINANT_NINTH = (0, 4, 10, 2)
_FRENCH_SIXTH = (0, 4, 6, 10)


def mask_of(pitch_classes: Iterable[int], root: int = 0) -> int:
    return sum({1 << (root + pitch_class) % 12 for pitch_class in pitch_classes})


def _within(pitch_classes: Iterable[int], root: int = 0) -> np.ndarray:
    """(4096,): the masks that hold no other notes than these."""
    return _MASKS & ~mask_of(pitch_classes, root) == 0


def _holding(pitch_classes: Iterable[int], root: int = 0) -> np.ndarray:
    """(4096,): the masks that hold all of these notes."""
    return ~_MASKS & mask_of(pitch_classes, root) == 0


def _chord_table() -> np.ndarray:
    table = np.zeros(4096, bool)
    for root in range(12):
        for quality, notes in QUALITIES.items():
            # A major seventh is only heard as a suspension or a passing note.
            table |= _within(notes, root) & (quality != "major seventh")
        table[[mask_of(notes, root) for notes in (_DOMINANT_NINTH, _FRENCH_SIXTH)]] = True
    return table


def _triad_roots() -> np.ndarray:
    """(4096,): the root of a major or minor triad that has its root and third, else NO_NOTE."""
    table = np.full(4096, NO_NOTE)
    for root in range(12):
        for notes in (QUALITIES["major"], QUALITIES["minor"]):
            table[_within(notes, root) & _holding(notes[:2], root)] = root
    return table


def _leading_notes(minor: bool) -> np.ndarray:
    """(4096,): the leading note of a dominant of any degree, with the tonic as pitch class 0."""
    table = np.full(4096, NO_NOTE)
    for root in range(12):
        seventh_chord = _within(QUALITIES["dominant seventh"], root) & _holding((0, 4, 10), root)
        table[seventh_chord] = (root + 4) % 12
    # The likeliest come last, so that they decide a diminished seventh.
    for note in (9, 4, 6, 11) if minor else (3, 8, 1, 6, 11):
        rooted = _within((0, 3, 6, 8), note) & _holding((0, 8), note)
        rootless = _within((0, 3, 6, 9), note) | (_within((0, 3, 6, 10), note) & (note == 11))
        table[rooted | (rootless & _holding((0, 6 if note < 11 else 3), note))] = note
    return table


# All or part of a triad or seventh chord, or a whole French sixth or dominant ninth.
IS_CHORD = _chord_table()
TRIAD_ROOT = _triad_roots()
_LEADING_NOTE = np.stack([_leading_notes(False), _leading_notes(True)])
_BARE = np.any([_within((0, 7), root) for root in range(12)], axis=0)
_BARE[[mask_of(notes, root) for root in range(12) for notes in ((0, 10), (0, 7, 10))]] = True
# Chords by their degree, with the tonic as pitch class 0.
_DOMINANT = _within((7, 11, 2, 5)) & _holding((7, 11))
_MINOR_DOMINANT = _within((7, 10, 2, 5)) & _holding((7, 10))
_SUPERTONIC = (_within((2, 5, 9, 0)) | _within((2, 5, 8, 0))) & _holding((2, 5))
# [tonic, pitch], read as flat. REST, which is -1, finds the zero that ends each row.
_BIT = np.c_[1 << (np.arange(160) - np.arange(12)[:, None]) % 12, np.zeros(12, int)]
_VOICE_BITS = np.array([1, 2, 4, 8])
# (16, 4): each way of setting voices aside, the fewest first.
_ASIDE = np.array(sorted(np.ndindex(2, 2, 2, 2), key=sum), bool)
_ASIDE_BITS, _ASIDE_COUNTS = _ASIDE @ _VOICE_BITS, _ASIDE.sum(axis=1)


def _bits(pitches: Sonorities, tonic: PerSonority = 0) -> np.ndarray:
    """(..., 4): each note as a mask of its own."""
    if isinstance(tonic, int):
        return _BIT[tonic].take(pitches)
    return _BIT.take(tonic[..., None] * np.intp(_BIT.shape[1]) + pitches)


def _union(bits: np.ndarray) -> np.ndarray:
    return bits[..., 0] | bits[..., 1] | bits[..., 2] | bits[..., 3]


def masks(pitches: Sonorities, tonic: PerSonority = 0) -> np.ndarray:
    """Return each sonority's pitch classes, counted from `tonic`."""
    return _union(_bits(pitches, tonic))


def lowest(pitches: Sonorities) -> np.ndarray:
    """Return the pitch in the bass, whichever voice has it, or 128 in a silence."""
    return np.where(pitches == REST, 128, pitches).min(axis=-1)


def _moves(before: Sonorities, now: Sonorities) -> np.ndarray:
    """(..., 4): each voice's move in semitones. Entering or falling silent counts as a leap."""
    return np.where((before == REST) | (now == REST), 99, now - before)


def _held(before: Sonorities, now: Sonorities) -> np.ndarray:
    """(..., 4): the voices that keep their note, in any octave."""
    return _moves(before, now) % 12 == 0


def _contains(mask: np.ndarray, pitches: Sonorities) -> np.ndarray:
    return mask[..., None] & _bits(pitches) != 0


def is_chord(pitches: Sonorities) -> np.ndarray:
    return IS_CHORD[masks(pitches)]


def readings(
    pitches: Sonorities, free: np.ndarray, most: PerSonority, instead: Sonorities | None = None
) -> np.ndarray:
    """(..., 16): the ways to leave a chord by setting aside at `most` so many `free` voices.

    A voice that is set aside is heard as its note in `instead`, if it has one there.
    """
    substitutes = 0 if instead is None else _bits(instead)[..., None, :]
    chord = IS_CHORD[_union(np.where(_ASIDE, substitutes, _bits(pitches)[..., None, :]))]
    allowed = _ASIDE_BITS & ~(free @ _VOICE_BITS)[..., None] == 0
    return chord & allowed & (np.asarray(most)[..., None] >= _ASIDE_COUNTS)


def non_chord_notes(ways: np.ndarray) -> np.ndarray:
    """(..., 4): the voices that the simplest of the `readings` sets aside."""
    return _ASIDE[ways.argmax(axis=-1)]


def most_non_chord_notes(accented: PerSonority) -> np.ndarray:
    return np.where(accented, 2, 3)


def _has_no_reading(pitches: Sonorities, free: np.ndarray, most: PerSonority) -> np.ndarray:
    return np.asarray(~readings(pitches, free, most).any(axis=-1))


def unprepared(before: Sonorities, now: Sonorities, accented: PerSonority = True) -> np.ndarray:
    """Find sonorities with a note outside the chord that is neither held nor reached by step."""
    free = _held(before, now) | (abs(_moves(before, now)) <= STEP)
    return _has_no_reading(now, free, most_non_chord_notes(accented))


def unresolved(before: Sonorities, now: Sonorities) -> np.ndarray:
    """Find where a note outside the chord of `before` leaps away or falls silent.

    It must move by step, or be held while the dissonance lasts or the harmony changes.
    """
    heard = masks(now)
    may_hold = (~IS_CHORD[heard] | (heard & ~masks(before) != 0))[..., None]
    free = np.where(_held(before, now), may_hold, abs(_moves(before, now)) <= STEP)
    return _has_no_reading(before, free, 3)


def struck_clash(before: Sonorities, now: Sonorities) -> np.ndarray:
    """Find sonorities that no suspension or pedal explains. One may not last a whole beat."""
    return _has_no_reading(now, _held(before, now), 3)


def sevenths(pitches: Sonorities) -> np.ndarray:
    """(..., 4): the voices that have the seventh of a seventh chord, a tone below its root."""
    mask = masks(pitches)
    below_a_note = (mask >> 2 | mask << 10) & 4095
    # In a ninth chord or a French sixth, two notes lie so.
    single = np.bitwise_count(below_a_note & mask) == 1
    return _contains(below_a_note * (IS_CHORD[mask] & single), pitches)


def doubled(voices: np.ndarray) -> np.ndarray:
    """Find where two voices have one tendency tone, given `sevenths` or `leading_notes`."""
    return voices.sum(axis=-1) > 1


def unresolved_sevenths(before: Sonorities, now: Sonorities) -> np.ndarray:
    """(..., 4): the sevenths that leave their chord otherwise than by a step down."""
    return sevenths(before) & fails_to_fall(before, now)


def fails_to_fall(before: Sonorities, now: Sonorities) -> np.ndarray:
    """(..., 4): the voices that would be at fault if they had a seventh in `before`.

    Another voice may take the note over, and in V43 to I6 it may rise with the bass. A German
    sixth, which sounds like a seventh, opens by semitones, and a bass may climb chromatically.
    """
    moves, bass = _moves(before, now), lowest(before)[..., None]
    rise = lowest(now)[..., None] - bass
    in_tenths = ((before - bass) % 12 == 3) & (np.minimum(moves, rise) > 0)
    in_tenths &= np.maximum(moves, rise) <= STEP
    opens = (moves == 1) & ((rise == -1) | (before == bass))
    falls = (moves <= 0) & (moves >= -STEP)
    return ~(falls | in_tenths | opens | _contains(masks(now), before)) & (now != REST)


def leading_notes(pitches: Sonorities, tonic: PerSonority, minor: PerSonority) -> np.ndarray:
    """(..., 4): the voices that have the leading note of a dominant or a secondary dominant."""
    note = _LEADING_NOTE[np.asarray(minor, int), masks(pitches, tonic)]
    return _contains(np.where(note == NO_NOTE, 0, 1 << (note + tonic) % 12), pitches)


def unresolved_leading_notes(
    before: Sonorities, now: Sonorities, tonic: PerSonority, minor: PerSonority
) -> np.ndarray:
    """(..., 4): the leading notes that leap away as the chord on the note above arrives.

    Bach allows this in the alto and tenor, and a classroom in no voice.
    """
    arrives = TRIAD_ROOT[masks(now)][..., None] == (before + 1) % 12
    leaps = (abs(_moves(before, now)) > STEP) & (now != REST)
    return leading_notes(before, tonic, minor) & arrives & leaps


def missing_third(pitches: Sonorities) -> np.ndarray:
    """Find where three or four voices sing only a root with its fifth or seventh."""
    return _BARE[masks(pitches)] & ((pitches != REST).sum(axis=-1) >= 3)


def false_relations(
    before: Sonorities, now: Sonorities, spelled_before: np.ndarray, spelled_now: np.ndarray
) -> np.ndarray:
    """(..., 4, 4): [a, b] where voice b takes up a note that voice a had with another accidental.

    There is none if any voice makes that chromatic step itself, unless voice a holds its note.
    """
    altered = abs(spelled_now[..., None, :] - spelled_before[..., :, None]) == SHARP
    altered &= (before != REST)[..., :, None] & ((now != REST) & (now != before))[..., None, :]
    in_one_voice = _union(_bits(now) * np.diagonal(altered, axis1=-2, axis2=-1))
    prepared = _contains(in_one_voice | masks(before), now)[..., None, :]
    return altered & (~prepared | (now == before)[..., :, None])


def six_four(pitches: Sonorities) -> np.ndarray:
    """Find the major and minor triads that have their fifth in the bass."""
    above_bass = masks(pitches, lowest(pitches) % 12)
    return (above_bass == mask_of((0, 5, 8))) | (above_bass == mask_of((0, 5, 9)))


def misused_six_four(before: Sonorities, now: Sonorities, after: Sonorities) -> np.ndarray:
    """Find a six-four in `now` that is not cadential, passing, over a held bass or arpeggiated.

    The three are successive chords. With `after` equal to `now`, nothing is found.
    """
    into, out = (abs(lowest(now) - lowest(other)) for other in (before, after))
    from_itself, to_itself = (masks(other) & ~masks(now) == 0 for other in (before, after))
    from_itself, to_itself = from_itself & (masks(before) != 0), to_itself & (masks(after) != 0)
    by_step = (out <= STEP) & ((into <= STEP) | (into == 12) | from_itself)
    stays = (out % 12 == 0) & (masks(after) != 0)
    return six_four(now) & ~(stays | by_step | to_itself)


def retrogression(before: Sonorities, now: Sonorities, tonic: PerSonority) -> np.ndarray:
    """Find where V or V7 falls back to ii, or to IV in root position."""
    goal, bass = masks(now, tonic), (lowest(now) - tonic) % 12
    supertonic = _SUPERTONIC[goal] & ((bass == 2) | (bass == 5))
    subdominant = (TRIAD_ROOT[goal] == 5) & (bass == 5)
    return _DOMINANT[masks(before, tonic)] & (supertonic | subdominant)


def unraised_leading_notes(before: Sonorities, now: Sonorities, tonic: PerSonority) -> np.ndarray:
    """(..., 4): the voices with the third of a minor dominant that leads to the tonic chord.

    It is a fault in a minor key, but not in a mode. A seventh degree may fall in the bass.
    """
    arrives = _MINOR_DOMINANT[masks(before, tonic)] & (TRIAD_ROOT[masks(now, tonic)] == 0)
    rooted = ((lowest(before) - tonic) % 12 == 7)[..., None]
    subtonic = _bits(before, tonic) == 1 << 10
    return subtonic & arrives[..., None] & (rooted | (_moves(before, now) == STEP))
