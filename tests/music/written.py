"""Small pieces written out as text."""

import re
from fractions import Fraction

from generator.music.key import Key, pitch_class, spelling_of
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import Note, PhraseEnd, Piece


def line(text):
    """Notes like "C4", "F#3:1/2" (lengths in quarters) or the rest "r"; "!" ends a phrase."""
    notes, closes, tick = [], [], 0
    for word in text.split():
        found = re.fullmatch(r"(?:r|([A-G])([#b]?)(\d))(?::([\d/]+))?(!?)", word)
        step, sign, octave, length, fermata = found.groups()
        duration = int(Fraction(length or 1) * QUARTER)
        if step:
            alter = {"#": 1, "b": -1, "": 0}[sign]
            pitch = 12 * (int(octave) + 1) + pitch_class(spelling_of(step)) + alter
            notes.append(Note(tick, duration, pitch, spelling_of(step, alter)))
        if fermata:
            closes.append(PhraseEnd(tick, tick + duration))
        tick += duration
    return tuple(notes), tuple(closes), tick


def written(*voices, key="C", metre="4/4", pickup=0, repeats=()):
    lines = [line(text) for text in voices]
    _, closes, length = lines[0]
    key = Key.parse(key)
    bars = regular_bars(Metre.parse(metre), length, key.signature, pickup * QUARTER)
    return Piece(tuple(notes for notes, _, _ in lines), key, bars, closes, tuple(repeats))


def blocks(text, **options):
    """Chords from the soprano down, like "E4,C4,G3,C3 D4,B3,G3,G2:2!"."""
    chords = [re.fullmatch(r"([^:!]+)(.*)", word).groups() for word in text.split()]
    voices = [" ".join(notes.split(",")[v] + rest for notes, rest in chords) for v in range(4)]
    return written(*voices, **options)
