import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from generator.compose.bachbot import encoding
from generator.compose.bachbot.encoding import (
    VOCABULARY,
    TokenFrames,
    encode,
    from_tokens,
    to_tokens,
)
from generator.music.grid import to_grid
from generator.music.key import Key


def words(tokens):
    return " ".join(VOCABULARY[token] for token in tokens)


def test_a_chorale_in_g_is_written_in_c_from_the_top_down(corpus):
    piece = corpus.named("bwv269").piece  # begins on G4 D4 B3 G2
    assert words(encode(piece)[:11]) == "START 72 67 64 48 | 72~ 67~ 64~ 48~ |"
    assert words(encode(piece, "BTAS")[:6]) == "START 48 64 67 72 |"
    assert words(encode(piece)[-7:]) == "fermata 72~ 67~ 64~ 48~ | END"


@pytest.mark.parametrize(("key", "shift"), [("C", 0), ("Am", 0), ("Eb", -3), ("D dorian", -5)])
def test_the_shift_is_the_short_way_to_c_major_or_a_minor(key, shift):
    assert encoding.shift_to_home(Key.parse(key)) == shift


@given(
    st.lists(
        st.tuples(
            st.lists(st.integers(encoding.SILENT, len(VOCABULARY) - 1), min_size=4, max_size=4),
            st.booleans(),
        ),
        min_size=1,
    ),
    st.permutations("SATB").map("".join),
)
def test_tokens_decode_to_their_frames_in_any_part_order(rows, order):
    frames = TokenFrames(*map(np.array, zip(*rows, strict=True)))
    back = from_tokens(to_tokens(frames, order), order)
    assert (back.notes == frames.notes).all() and (back.fermatas == frames.fermatas).all()


def test_the_compass_holds_every_note_of_the_corpus(corpus):
    for chorale in corpus.chorales:
        grid, notes = to_grid(chorale.piece), encoding.frames_of(chorale.piece).notes
        moved = (encoding.pitches_of(notes) - grid.pitches)[notes != encoding.SILENT]
        assert set(moved) == {encoding.shift_to_home(chorale.piece.key)}
        assert (encoding.is_struck(notes) == grid.struck).all()


def test_a_pitch_outside_the_compass_is_read_in_its_nearest_octave():
    assert (
        words(encoding.note_tokens(np.array([18, 30, 87, 99]), np.ones(4, bool))) == "42 42 75 75"
    )
