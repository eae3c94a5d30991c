import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.music.codec import piece_from_json, piece_to_json
from generator.music.grid import runs, to_grid
from generator.music.key import MODES, Key, pitch_class
from generator.music.metre import SIXTEENTH, Metre, regular_bars
from generator.music.piece import Lyric, Note, PhraseEnd, Piece, Repeat
from generator.music.spelling import spell

TUNE = Piece(
    ((Note(0, 24, 60, 0, (Lyric("la"),), (Note(0, 6, 62, 2),)), Note(24, 72, 66, 6)),),
    Key(1),
    regular_bars(Metre(3, 4), 96, 1, pickup=24),
    (PhraseEnd(24, 96),),
    title="Little",
)


@pytest.mark.parametrize(
    ("text", "name"),
    [("G", "G major"), ("g", "G minor"), ("Bb", "B♭ major"), ("bb", "B♭ minor"), ("Bm", "B minor"),
     ("F# Minor", "F♯ minor"), ("E-flat", "E♭ major"), (" D dor ", "D dorian")],
)  # fmt: skip
def test_keys_as_people_type_them(text, name):
    assert str(Key.parse(text)) == name


@pytest.mark.parametrize(("text", "remedy"), [("H", "like 'G'"), ("D# major", "E♭ major")])
def test_a_bad_key_names_the_remedy(text, remedy):
    with pytest.raises(ValueError, match=remedy):
        Key.parse(text)


@given(st.integers(-1, 3), st.sampled_from(list(MODES)))
def test_a_key_reads_back_from_its_name(tonic, mode):
    assert Key.parse(str(Key(tonic, mode))) == Key(tonic, mode)


def test_the_id_is_of_the_sound_and_never_changes():
    assert TUNE.id == replace(TUNE, title="Other").id == "f0397c38db21"
    assert TUNE.id not in (TUNE.transposed(2).id, replace(TUNE, repeats=(Repeat(0, 96),)).id)


def test_a_piece_survives_json():
    assert piece_from_json(json.loads(json.dumps(piece_to_json(TUNE)))) == TUNE


def test_the_second_pass_skips_the_first_ending():
    piece = replace(TUNE, repeats=(Repeat(0, 72, first_ending=48),))
    assert piece.playing_order() == ((0, 72), (0, 48), (72, 96))


def test_a_pickup_is_bar_zero():
    assert (TUNE.place(0), TUNE.place(60)) == ((0, 3), (1, 2.5))


@given(st.integers(-24, 24))
def test_transposition_keeps_spelling_true(semitones):
    moved = TUNE.transposed(semitones)
    assert abs(moved.key.signature) <= 6
    assert all(pitch_class(note.spelling) == note.pitch % 12 for note in moved.voices[0])


def test_the_grid_tells_held_notes_from_repeated_ones(corpus):
    piece = corpus.named("bwv66.6").piece
    grid = to_grid(piece)
    for v, voice in enumerate(piece.voices):
        written = [(n.start // SIXTEENTH, n.end // SIXTEENTH, n.pitch) for n in voice]
        assert runs(grid.pitches[:, v], grid.struck[:, v]) == written


def test_spelling_agrees_with_bach(corpus):
    wrong = notes = 0
    for chorale in corpus.chorales:
        grid = to_grid(chorale.piece)
        wrong += (spell(grid.pitches, chorale.piece.key) != grid.spellings)[grid.struck].sum()
        notes += grid.struck.sum()
    assert wrong / notes < 0.0005
