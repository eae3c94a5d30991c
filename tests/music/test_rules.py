from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.music.key import Key
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.piece import Note, Piece, Repeat
from generator.music.rules import PARALLELS, find_faults, find_parallels
from tests.music.written import blocks, written

CLEAN = "E4,C4,G3,C3 F4,C4,A3,F2 D4,B3,G3,G2 E4,C4,G3,C3!"
EXAMPLES = {
    "parallel fifths": ("E4,C4,G3,C3 F4,F4,A3,D3", (2, 3)),
    "parallel octaves": ("C5,G4,E4,C3 D5,F4,A3,D3", (0, 3)),
    "contrary fifths": ("E4,C4,G3,C3 F4,C4,C4,F2", (2, 3)),
    "contrary octaves": ("G4,D4,B3,G3 C5,E4,C4,C3", (0, 3)),
    "hidden fifths": ("E4,C4,G3,C3 A4,F4,A3,D3", (0, 3)),
    "hidden octaves": ("C5,G4,C4,E3 F5,A4,C4,F3", (0, 3)),
    "crossing": ("G4,C4,E4,C3", (1, 2)),
    "overlap": ("E4,C4,G3,C3 C5,G4,E4,C3", (0, 1)),
    "wide spacing": ("E5,C4,G3,C3", (0, 1)),
    "out of range": ("E4,C4,G3,G1", (3,)),
    "augmented interval": ("D5,F4,A3,D3 B4,G#4,B3,E3", (1,)),
    "awkward leap": ("D4,B3,G3,G2 D4,B3,G3,F3", (3,)),
    "doubled leading note": ("C5,G4,C4,E3 B4,D4,B3,G3 C5,E4,G3,C3", (0, 2)),
    "unresolved leading note": ("B4,G4,D4,G3 G4,E4,C4,C3", (0,)),
    "unresolved seventh": ("D5,F4,B3,G3 C5,G4,C4,E3", (1,)),
    "missing third": ("C5,G4,C4,C3", (0, 1, 2, 3)),
}


def kinds(piece):
    return [fault.kind for fault in find_faults(piece)]


def test_a_correct_cadence_has_no_fault():
    assert find_faults(blocks(CLEAN)) == []


@pytest.mark.parametrize("kind", EXAMPLES)
def test_each_kind_is_found_in_its_voices(kind):
    text, voices = EXAMPLES[kind]
    assert (kind, voices) in [(fault.kind, fault.voices) for fault in find_faults(blocks(text))]


def test_a_fault_names_its_place_and_its_notes():
    piece = blocks("E4,C4,G3,C3 E4,C4,G3,C3 F4,F4,A3,D3", pickup=1)
    [fault] = find_parallels(piece)
    assert str(fault) == "bar 1, beat 2: parallel fifths in tenor and bass"
    assert [note.name for _, note in fault.notes(piece)] == ["G3", "C3", "A3", "D3"]
    assert fault.is_error


def test_parallels_in_triplets_are_placed_exactly():
    piece = written("C5:1/3 D5:2/3", "G4", "E4", "C3:1/3 D3:2/3")
    assert [str(f) for f in find_parallels(piece)] == [
        "bar 1, beat 1.33: parallel octaves in soprano and bass"
    ]


@pytest.mark.parametrize(
    "text",
    ["E4,C4,G3,C3 E4,C4,G3,C3", "E4,C4,G3,C3 r,r,r,r F4,F4,A3,D3", "E4,C4,G3,C3 E5,C5,G4,C4"],
)
def test_repeated_notes_rests_and_octave_leaps_make_no_parallels(text):
    assert find_parallels(blocks(text)) == []


def test_parallels_between_phrases_are_cautions():
    [fault] = find_parallels(blocks("E4,C4,G3,C3! F4,F4,A3,D3"))
    assert (fault.severity, fault.excuse) == ("caution", "between phrases")


def test_cadential_fifths_by_anticipation_are_cautions():
    piece = written("D5:1/2 C5:1/2 C5", "B4 G4", "G4:1/2 F4:1/2 E4", "G3 C3")
    assert [fault.excuse for fault in find_parallels(piece)] == ["made by an anticipation"]


def test_the_step_back_to_a_repeats_start_is_checked():
    piece = blocks("E4,C4,G3,C3 F4,C4,A3,F2 E4,C4,G3,C3 F4,D4,A3,F3 F4,F4,A3,D3:4")
    assert find_parallels(piece) == []
    [fault] = find_parallels(replace(piece, repeats=(Repeat(0, 8 * QUARTER),)))
    assert str(fault) == "bar 1, beat 1: parallel fifths in tenor and bass, at the repeat"


def test_a_second_ending_follows_what_precedes_the_first():
    chords = {"C": "E4,C4,G3,C3:4", "G": "D4,B3,G3,G2:4", "d": "F4,F4,A3,D3:4"}
    repeats = [Repeat(0, 8 * QUARTER, 4 * QUARTER)]
    never_heard, heard = (
        blocks(" ".join(chords[name] for name in names), repeats=repeats)
        for names in ("GCd", "CGd")
    )
    assert find_parallels(never_heard) == []
    assert [(fault.start, fault.bar) for fault in find_parallels(heard)] == [(0, 3)]


def test_a_long_crossing_is_one_fault():
    assert kinds(blocks("G4,C4,E4,C3 A4,C4,F4,F3 G4,C4,E4,C3")).count("crossing") == 1


def test_a_minor_third_and_a_chromatic_step_are_not_augmented():
    assert kinds(written("F4 Ab4 A4 D#4")) == []
    assert kinds(written("F4 G#4 F4")) == ["augmented interval"] * 2


def test_bach_makes_few_errors(corpus):
    pieces = [chorale.piece for chorale in corpus.chorales[::4]]
    errors = sum(fault.is_error for piece in pieces for fault in find_faults(piece))
    assert 0 < errors < 0.004 * sum(piece.length for piece in pieces) / QUARTER


@st.composite
def any_piece(draw):
    voices = []
    for _ in range(4):
        notes, tick = [], 0
        events = st.tuples(st.sampled_from([3, 8, 12, 24, 36]), st.none() | st.integers(50, 70))
        for duration, pitch in draw(st.lists(events, max_size=8)):
            if pitch:
                notes.append(Note(tick, duration, pitch, (pitch * 7 + 3) % 12 - 3))
            tick += duration
        voices.append(tuple(notes))
    length = max([QUARTER, *(note.end for voice in voices for note in voice)])
    metre = Metre.parse(draw(st.sampled_from(["4/4", "6/8", "3/2"])))
    return Piece(tuple(voices), Key(0), regular_bars(metre, length))


@settings(max_examples=100)
@given(any_piece(), st.integers(-6, 6))
def test_any_notes_give_markable_faults_and_parallels_in_any_key(piece, semitones):
    faults = find_faults(piece)
    assert all(fault.notes(piece) for fault in faults)
    parallels = [str(fault) for fault in faults if fault.kind in PARALLELS]
    if "unison passage" not in kinds(piece):
        assert parallels == [str(fault) for fault in find_parallels(piece.transposed(semitones))]
