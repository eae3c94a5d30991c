from itertools import groupby

import pytest

from generator.music.dissonance import embellishments
from generator.music.harmony import cadences, chords
from generator.music.key import Key
from tests.music.written import blocks, written

OPENING = "E4,C4,G3,C3 F4,C4,A3,F2 D4,B3,G3,G2 E4,C4,G3,C3 "


def labels(piece):
    return " ".join(chord.label for chord in chords(piece))


def test_inversions_and_sevenths():
    piece = blocks("C5,G4,E4,C3 B4,F4,D4,D3 C5,G4,C4,E3 C5,A4,D4,F3 B4,F4,D4,G3 C5,E4,C4,C3!")
    assert labels(piece) == "I vii°6 I6 ii65 V7 I"


def test_a_secondary_dominant_does_not_change_the_key():
    piece = blocks(OPENING + "E4,Bb3,G3,C3 F4,A3,F3,F2 F4,B3,D3,G2 E4,C4,G3,C3!")
    assert labels(piece) == "I IV V I V7/IV IV V7 I"


def test_minor_with_a_diminished_seventh_and_a_major_close():
    text = "C5,E4,A3,A2 B4,F4,D4,G#2 C5,E4,C4,A2 B4,F4,A3,D3 B4,E4,G#3,E3 A4,E4,C#4,A2!"
    piece = blocks(text, key="Am")
    assert labels(piece) == "i vii°7 i iiø65 V I"
    assert {chord.key for chord in chords(piece)} == {Key(3, "minor")}


def test_a_cadence_in_the_dominant_is_a_modulation():
    away = "G4,D4,B3,G2 F#4,D4,A3,D3 G4,D4,B3,G2 G4,E4,B3,E3 "
    away += "G4,D4,B3,G2 A4,E4,C4,C3 A4,F#4,C4,D3 G4,D4,B3,G2! "
    piece = blocks(OPENING + away + OPENING + "F4,B3,G3,D3 E4,C4,G3,C3!")
    assert [str(cadence.key) for cadence in cadences(piece)] == ["G major", "C major"]


def test_passing_notes_and_suspensions_make_no_chords():
    piece = written("E4:1/2 F4:1/2 G4:2 G4!", "C4:2 C4:1/2 B3:1/2 C4", "G3:2 D3 E3", "C3:2 G2 C3")
    assert labels(piece) == "I V I"
    assert [(e.kind, e.voice, e.tick) for e in embellishments(piece)] == [
        ("passing", 0, 12),
        ("suspension", 1, 48),
    ]


def test_a_passing_note_that_happens_to_complete_a_chord_makes_none():
    piece = written("C5 C5 B4 C5!", "A4 F4:1/2 E4:1/2 D4 E4", "C4 C4 G3 G3", "F3 A2 G2 C3")
    assert labels(piece) == "IV IV6 V I"


def test_no_key_lasts_for_fewer_than_three_chords(corpus):
    for chorale in corpus.chorales[::20]:
        keys = groupby(chord.key for chord in chords(chorale.piece))
        assert min(len(list(run)) for _, run in keys) >= 3, chorale.name


@pytest.mark.parametrize(
    ("chord", "label"),
    [
        ("C5,F#4,C4,Ab2", "It6"),
        ("C5,F#4,Eb4,Ab2", "Ger65"),
        ("C5,F#4,D4,Ab2", "Fr43"),
        ("Db5,Ab4,F4,F3", "♭II6"),
    ],
)
def test_chromatic_chords_before_the_dominant(chord, label):
    text = f"C5,G4,Eb4,C3 B4,G4,D4,G2 C5,G4,Eb4,C3 {chord} B4,G4,D4,G2 C5,G4,Eb4,C3!"
    assert labels(blocks(text, key="Cm")) == f"i V i {label} V i"


@pytest.mark.parametrize(
    ("text", "key", "expected"),
    [
        ("F4,F4,F3,F3 Bb4,Bb4,Bb3,Bb3 Bb4,F4,D4,Bb2", "Bb", ["V", "I"]),
        ("E5,r,r,C3 D5,r,r,B2 C5,r,r,C3", "C", ["I", "vii°"]),
        ("F4,D4,Bb3,Bb2 Eb4,Eb4,G3,Eb3:2! Eb4,C4,G3,C3:2 F4,D4,Bb3,Bb2", "Eb", ["V", "I"]),
    ],
)
def test_an_incomplete_chord_is_a_triad_of_the_key(text, key, expected):
    assert labels(blocks(text, key=key)).split()[:2] == expected


def test_a_consonant_step_is_no_passing_note():
    assert embellishments(written("G4:1/2 A4:1/2 B4", "E4 G4", "C4 D4", "C3 G2")) == []


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ("D4,B3,F3,G2 C4,C4,E3,C3!", "perfect authentic"),
        ("D4,B3,G3,G2 E4,C4,G3,C3!", "imperfect authentic"),
        ("F4,D4,A3,F2 D4,B3,G3,G2!", "half"),
        ("F4,C4,A3,F2 E4,C4,G3,C3!", "plagal"),
        ("D4,B3,F3,G2 C4,C4,E3,A2!", "deceptive"),
        ("C5,E4,A3,A2 B4,E4,G#3,E3 C5,E4,A3,A2 D5,D4,A3,F3 E5,E4,G#3,E3!", "Phrygian"),
    ],
)
def test_cadence_names(ending, kind):
    assert [cadence.kind for cadence in cadences(blocks(OPENING + ending))] == [kind]


def test_a_melody_has_no_chords_and_no_named_cadence():
    melody = written("E4 D4 C4!")
    assert chords(melody) == ()
    assert [cadence.kind for cadence in cadences(melody)] == ["other"]


@pytest.mark.parametrize("semitones", [-5, 1, 6])
def test_numerals_are_the_same_in_any_key(corpus, semitones):
    piece = corpus.named("bwv269").piece
    assert labels(piece.transposed(semitones)) == labels(piece)


def test_agreement_with_the_human_analyses():
    from benchmarks.harmony import agreements, analysed_chorales, shipped_analyses

    found = [
        each
        for chorale in analysed_chorales(shipped_analyses()[1::2])
        for each in agreements(*chorale)
    ]
    assert len(found) > 1000
    assert sum(each["root"] for each in found) > 0.95 * len(found)
    assert sum(each["whole numeral"] for each in found) >= 0.82 * len(found)
