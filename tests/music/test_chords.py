from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.music.chords import (
    Degree,
    label_kind,
    parse_figures,
    parse_numeral,
    parse_symbol,
    requested_chords,
    symbol_text,
    transposed_labels,
)
from generator.music.key import Key, pitch_class, spelling_name
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import ChordLabel, Note, Piece


def names(spellings):
    return " ".join(map(spelling_name, spellings)).replace("♯", "#").replace("♭", "b")


SYMBOLS = {
    "C": "C E G", "Cmaj": "C E G", "Am": "A C E", "A-": "A C E", "Amin": "A C E", "am": "A C E",
    "B♭7": "Bb D F Ab", "Cmaj7": "C E G B", "CM7": "C E G B", "CΔ": "C E G B", "Cma7": "C E G B",
    "F♯m7": "F# A C# E", "Dmi7": "D F A C", "Cm(maj7)": "C Eb G B", "CmM7": "C Eb G B",
    "Bdim": "B D F", "B°7": "B D F Ab", "Bø": "B D F A", "Bm7b5": "B D F A", "Bm7-5": "B D F A",
    "C+": "C E G#", "Caug7": "C E G# Bb", "C7+": "C E G# Bb", "C7(#5)": "C E G# Bb",
    "Dsus": "D G A", "Dsus2": "D E A", "D7sus4": "D G A C", "D4": "D G A", "C5": "C G",
    "C6": "C E G A", "Cm6": "C Eb G A", "C6/9": "C E G A D", "C69": "C E G A D",
    "Cadd9": "C E G D", "Cmadd9": "C Eb G D", "C(9)": "C E G D", "C2": "C D E G",
    "G9": "G B D F A", "G7b9": "G B D F Ab", "G13": "G B D F A C E", "C(b5)": "C E Gb",
    "D/f#": "D F# A", "C/Bb": "C E G Bb", "(G7)": "G B D F", "G(Em)": "G B D", "C7no3": "C G Bb",
    "Ab": "Ab C Eb", "Bbm": "Bb Db F", "G⁷": "G B D F", "A minor": "A C E",
}  # fmt: skip


@pytest.mark.parametrize(("text", "notes"), SYMBOLS.items())
def test_symbols_are_read_and_survive_musicxml(text, notes):
    symbol = parse_symbol(text)
    assert names(symbol.tones.spellings) == notes
    assert parse_symbol(symbol_text(*symbol[:4])).tones == symbol.tones


def test_symbols_take_musicxmls_kinds_and_degrees():
    assert parse_symbol("G7b9/B")[:4] == (1, "dominant", (Degree(9, -1, "add"),), 5)
    assert parse_symbol("C7sus4")[1:3] == ("suspended-fourth", (Degree(7, 0, "add"),))
    assert parse_symbol("Cmaj7#5")[1:3] == ("major-seventh", (Degree(5, 1, "alter"),))
    assert parse_symbol("N.C.").tones is None
    assert symbol_text(6, "minor-seventh", [Degree(5, -1, "alter")], 3) == "F#m7b5/A"


@pytest.mark.parametrize("text", ["", "Fine", "D.C.", "Chorus", "Coda", "a", "H7", "C/", "Amen"])
def test_words_are_not_symbols(text):
    with pytest.raises(ValueError, match="not a chord symbol"):
        parse_symbol(text)


@pytest.mark.parametrize(
    ("text", "notes"), [("C", "C E"), ("G7/D", "D G B F"), ("Bdim", "B D F"), ("G13", "G B F E")]
)
def test_a_plain_fifth_is_not_essential(text, notes):
    assert names(parse_symbol(text).tones.essential) == notes


NUMERALS = [
    ("C", "I", "C E G", "C"), ("C", "ii65", "D F A C", "F"), ("C", "V4/3", "G B D F", "D"),
    ("C", "V⁴₂", "G B D F", "F"), ("C", "IV7", "F A C E", "F"), ("C", "iv7", "F Ab C Eb", "F"),
    ("C", "V65/V", "D F# A C", "F#"), ("C", "vii°7/ii", "C# E G Bb", "C#"),
    ("C", "viiø7", "B D F A", "B"), ("C", "vii6", "B D F", "D"), ("C", "♭VI", "Ab C Eb", "Ab"),
    ("C", "N6", "Db F Ab", "F"), ("C", "Ger65", "Ab F# C Eb", "Ab"), ("C", "Ic", "C E G", "G"),
    ("C", "V7/IV", "C E G Bb", "C"), ("C", "G: V7", "D F# A C", "D"), ("C", "V4", "G C D", "G"),
    ("a", "V", "E G# B", "E"), ("a", "VII", "G B D", "G"), ("a", "bVII", "G B D", "G"),
    ("a", "viio7", "G# B D F", "G#"), ("a", "#viio6", "G# B D", "B"), ("a", "VI", "F A C", "F"),
    ("a", "Cad64", "A C E", "E"), ("a", "iiø65", "B D F A", "D"), ("a", "V9", "E G# B D F", "E"),
    ("D dorian", "IV", "G B D", "G"), ("D dorian", "VI", "Bb D F", "Bb"),
    ("E phrygian", "vii6", "D F A", "F"), ("G mixolydian", "VII", "F A C", "F"),
]  # fmt: skip


@pytest.mark.parametrize(("key", "text", "notes", "bass"), NUMERALS)
def test_numerals(key, text, notes, bass):
    tones, _ = parse_numeral(text, Key.parse(key))
    assert (names(tones.spellings), names([tones.bass])) == (notes, bass)


@settings(max_examples=40)
@given(st.sampled_from([row for row in NUMERALS if ":" not in row[1]]), st.integers(-4, 4))
def test_a_numeral_moves_with_its_key(row, fifths):
    key = Key.parse(row[0])
    home, _ = parse_numeral(row[1], key)
    moved, _ = parse_numeral(row[1], Key(key.tonic + fifths, key.mode))
    assert moved.spellings == tuple(note + fifths for note in home.spellings)


@pytest.mark.parametrize(
    ("text", "signature", "notes"),
    [
        ("", 0, "G B D"), ("6", 0, "G B E"), ("6/4", 0, "G C E"), ("64", 0, "G C E"),
        ("7", 0, "G B D F"), ("6 5", 0, "G B D E"), ("4/3", 0, "G B C E"), ("2", 0, "G A C E"),
        ("4", 0, "G C D"), ("♮", -3, "G B D"), ("#", -3, "G B D"), ("7/♮", -3, "G B D F"),
        ("b", 0, "G Bb D"), ("6#4", 0, "G C# E"), ("4+", 0, "G A C# E"), ("6\\", -2, "G Bb E"),
    ],
)  # fmt: skip
def test_figures_over_g(text, signature, notes):
    assert names(parse_figures(text, 1, signature).spellings) == notes


def test_symbols_are_told_from_numerals():
    texts = ["D", "Bb", "bVII", "V7", "vi", "Fr6", "F6", "Cad64", "Cadd9", "N6", "N.C."]
    assert "".join(label_kind(text)[0] for text in texts) == "ssnnnnsnsns"
    with pytest.raises(ValueError, match="not a chord"):
        label_kind("V8")


def bass_line(*labels):
    spans = [(0, 24, 0), (24, 12, 2), (36, 12, 4), (48, 48, 1), (96, 96, 0)]
    bass = tuple(Note(start, ticks, 48 + pitch_class(note), note) for start, ticks, note in spans)
    return Piece(((), (), (), bass), Key(0), regular_bars(Metre(4, 4), 192), chord_labels=labels)


def test_unfigured_notes_on_beats_are_triads_and_quick_ones_pass():
    figures = [(24, "6"), (48, "4"), (72, "3")]
    chords, problems = requested_chords(bass_line(*(ChordLabel(*f, "figures") for f in figures)))
    assert not problems
    assert [(chord.start, chord.end, names(chord.spellings)) for chord in chords] == [
        (0, 24, "C E G"),
        (24, 36, "D F B"),
        (48, 72, "G C D"),
        (72, 96, "G B D"),
        (96, 192, "C E G"),
    ]


@pytest.mark.parametrize("semitones", [-3, 1, 3, 4])
def test_transposed_labels_ask_for_the_transposed_chords(semitones):
    figures = [ChordLabel(24, "#", "figures"), ChordLabel(48, "7/b", "figures")]
    piece = bass_line(ChordLabel(0, "C/E"), *figures, ChordLabel(96, "f:V", "numeral"))
    moved = piece.transposed(semitones)
    moved = replace(moved, chord_labels=transposed_labels(piece, moved.key.tonic))
    for old, new in zip(requested_chords(piece)[0], requested_chords(moved)[0], strict=True):
        assert new.pitch_classes == tuple((note + semitones) % 12 for note in old.pitch_classes)


def test_a_chord_lasts_until_the_next_label_and_problems_name_their_bar():
    piece = bass_line(ChordLabel(0, "C/E"), ChordLabel(5 * QUARTER, "Cxyz"))
    (chord,), (problem,) = requested_chords(piece)
    assert (chord.end, chord.bass, chord.pitch_classes) == (5 * QUARTER, 4, (0, 4, 7))
    assert problem.startswith("In bar 2, 'Cxyz' is not a chord symbol")
    numerals = (ChordLabel(0, "G:I", "numeral"), ChordLabel(120, "V", "numeral"))
    chords, _ = requested_chords(replace(piece, chord_labels=numerals))
    assert [(chord.end, chord.root) for chord in chords] == [(96, 7), (192, 2)]
