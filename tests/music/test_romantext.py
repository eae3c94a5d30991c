from dataclasses import replace

import pytest
from music21 import converter, roman

from generator.music.chords import QUALITIES, parse_numeral
from generator.music.harmony import Chord, chords, numeral_of
from generator.music.key import Key, pitch_class
from generator.music.metre import QUARTER, Bar
from generator.music.romantext import numerals, numerals_by_bar, romantext_label, to_romantext
from tests.music.written import blocks

CADENCE = "C5,G4,E4,C3 C5,A4,D4,F3 B4,F4,D4,G3 C5,E4,C4,C3 "


def opened(text):
    return list(converter.parse(text, format="romantext")[roman.RomanNumeral])


def assert_music21_agrees(piece):
    theirs = [
        (numeral.getOffsetInHierarchy(numeral.getContextByClass("Part")), numeral)
        for numeral in opened(to_romantext(piece))
    ]
    at = {round(offset * QUARTER): numeral for offset, numeral in theirs}
    for chord in chords(piece):
        numeral = at[chord.start]
        assert set(numeral.pitchClasses) == set(chord.pitch_classes), chord
        assert numeral.bass().pitchClass == chord.bass, chord
        assert numeral.key.tonic.pitchClass == chord.key.pitch_class, chord


def test_numerals_are_listed_by_tick_and_by_bar():
    piece = blocks(CADENCE, pickup=1)
    assert numerals(piece) == [(0, "C: I"), (24, "ii65"), (48, "V7"), (72, "I")]
    assert numerals_by_bar(piece) == ["bar 0: C: I", "bar 1: ii65  V7  I"]


@pytest.mark.parametrize("name", ["bwv269", "bwv153.1", "bwv60.5"])
def test_music21_reads_a_chorales_analysis_as_it_is_meant(corpus, name):
    assert_music21_agrees(corpus.named(name).piece)


@pytest.mark.parametrize("metre", ["3/8", "6/8", "6/4", "2/2", "5/4", None])
def test_music21_finds_the_chords_at_their_places_in_any_metre(metre):
    piece = blocks(CADENCE * 3, metre=metre or "4/4")
    if metre is None:
        piece = replace(
            piece, bars=(Bar(0, 6 * QUARTER, None), Bar(6 * QUARTER, 6 * QUARTER, None))
        )
    assert_music21_agrees(replace(piece, title="Two\nm1 lines"))


@pytest.mark.parametrize("key", [Key(2), Key(0, "minor")])
def test_every_numeral_means_its_chord_to_us_and_to_music21(key):
    every = [
        Chord(0, 0, key, numeral_of(root, quality, key), "", root, quality, root % len(notes))
        for quality, notes in QUALITIES.items()
        for root in range(12)
    ]
    for chord in every:
        spellings = parse_numeral(chord.label, key)[0].spellings
        # A minor triad on the leading note is taken for the diminished one.
        if not (chord.degree == 11 and chord.quality.startswith("minor")):
            assert tuple(map(pitch_class, spellings)) == chord.pitch_classes, chord.label
    letter = "c" if key.is_minor else "D"
    lines = (f"m{bar} {letter}: {romantext_label(chord)}" for bar, chord in enumerate(every, 1))
    wrong = [
        (romantext_label(chord), chord.quality)
        for chord, numeral in zip(every, opened("\n".join(lines)), strict=True)
        if set(numeral.pitchClasses) != set(chord.pitch_classes)
    ]
    assert wrong == []
