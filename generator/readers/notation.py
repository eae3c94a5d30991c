"""Notation that means the same in every format: notes that nobody sings, slurs and signs."""

from bisect import bisect_left
from collections import defaultdict
from fractions import Fraction
from itertools import accumulate, groupby

from generator.readers.score import UNNUMBERED, FormSign, Staff, StaffMeasure, Tone

_UNSUNG = {"hidden": "hidden notes", "small": "small notes", "slash": "rhythm slashes"}


def _unsung(measure: StaffMeasure, has_words: bool) -> list[Tone]:
    """Find the slashes, and the hidden and small notes that are not the only ones to sing."""
    notes = [tone for tone in measure.tones if tone.pitch is not None and not tone.grace]
    plain = sorted((tone for tone in notes if not tone.look), key=lambda tone: tone.start)
    starts = [tone.start for tone in plain]
    reached = list(accumulate((tone.end for tone in plain), max, initial=Fraction(0)))
    ends = {tone.end for tone in plain}
    printed = {(tone.start, tone.pitch) for tone in plain}
    worded = {tone.start for tone in notes if tone.lyrics}

    def is_sung(tone: Tone) -> bool:
        if tone.look == "slash":
            return False
        if (tone.start, tone.pitch) in printed:  # one head for two voices
            return True
        if reached[bisect_left(starts, tone.end)] > tone.start:  # a plain note sounds with it
            return False
        # A few small notes that carry a syllable on are sung, unlike an instrument's interlude.
        carries_on = tone.start in ends and len(notes) <= 2 * len(plain)
        return tone.start in worded or (tone.look == "small" and (carries_on or not has_words))

    return [tone for tone in notes if tone.look and not is_sung(tone)]


def drop_unsung_notes(staff: Staff) -> None:
    """Leave out the notes that are not to be sung, name them, and keep their words."""
    has_words = any(tone.lyrics for tone in staff.notes)
    for measure in staff.measures:
        if not any(tone.look for tone in measure.tones):
            continue
        unsung = {id(tone): tone for tone in _unsung(measure, has_words)}
        measure.tones = [tone for tone in measure.tones if id(tone) not in unsung]
        heirs = {tone.start: tone for tone in measure.tones[::-1] if tone.pitch and not tone.grace}
        for tone in unsung.values():
            measure.omit(tone.start, _UNSUNG[tone.look])
            if heir := heirs.get(tone.start):
                verses = {lyric.verse for lyric in heir.lyrics}
                heir.lyrics = heir.lyrics + [new for new in tone.lyrics if new.verse not in verses]


def name_closing_graces(staff: Staff) -> None:
    """Name grace notes after the last note, since a piece holds only those that lead into one."""
    for measure in staff.written_measures[-1:]:
        for tone in measure.tones:
            if tone.grace and tone.start >= measure.length:
                measure.omit(tone.start, "grace notes after the last note")


def _layers(staff: Staff) -> list[list[list[Tone]]]:
    """List each layer's chords in order."""
    layers = defaultdict(list)
    for measure in staff.measures:
        ordered = sorted(measure.tones, key=lambda tone: tone.layer)
        for (layer, *_), chord in groupby(ordered, lambda t: (t.layer, t.start, t.grace)):
            layers[layer].append(list(chord))
    return list(layers.values())


def bind_slurs(staff: Staff) -> None:
    """Mark the tones under each slur that is both opened and closed, and share a chord's signs."""
    if not any(t.opens_slurs or t.breath for m in staff.measures for t in m.tones):
        return
    for chords in _layers(staff):
        opened: dict[str, list[int]] = defaultdict(list)
        changes = [0] * len(chords)
        for index, chord in enumerate(chords):
            for name in max((tone.closes_slurs for tone in chord), key=len):
                if opened[name]:
                    changes[opened[name].pop()] += 1
                    changes[index] -= 1
            for name in max((tone.opens_slurs for tone in chord), key=len):
                opened[name].append(index)
        for chord, depth in zip(chords, accumulate(changes), strict=True):
            breath = any(tone.breath for tone in chord)
            for tone in chord:
                tone.slurred, tone.breath = depth > 0, breath


def settle_form_signs(staff: Staff) -> None:
    """Put each segno and coda sign on its bar line, and number the endings that have no number."""
    measures = staff.measures
    for index, measure in enumerate(measures):
        for start, kind, *_ in measure.directions:
            if kind == "segno":
                sign, later = FormSign.SEGNO, 0 < measure.length <= start
            elif kind == "coda":
                sign, later = FormSign.CODA, start > 0
            else:
                continue
            for marked in measures[index + later : index + later + 1]:
                marked.signs |= sign
        if measure.ending == UNNUMBERED:
            after_repeat = index and FormSign.CLOSES_REPEAT in measures[index - 1].signs
            measure.ending = 2 if after_repeat else 1
