from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from generator.music.copying import CopyIndex
from generator.music.key import Key
from generator.music.metre import Metre, regular_bars
from generator.music.piece import Note, Piece

LINE = [60, 62, 67, 64, 69, 65, 71, 72, 59, 61]


def in_four_parts(line):
    voices = tuple(
        tuple(Note(24 * i, 24, pitch - below, 0) for i, pitch in enumerate(line))
        for below in (0, 3, 8, 15)
    )
    return Piece(voices, Key(0), regular_bars(Metre(4, 4), 24 * len(line)))


INDEX = CopyIndex({"other": in_four_parts([70, 58] * 4), "source": in_four_parts(LINE)})


@given(st.integers(-6, 6))
def test_a_quotation_is_found_in_any_key(semitones):
    piece = in_four_parts([80, 50, *LINE[3:8], 83]).transposed(semitones)
    assert INDEX.longest(piece) == (5, 48, 168, "source", 72)
    assert INDEX.patchwork(piece) == 5 / 8


def test_all_voices_must_agree():
    piece = in_four_parts(LINE)
    higher = tuple(note.transposed(1, 0) for note in piece.voices[1])
    assert (
        INDEX.longest(replace(piece, voices=(piece.voices[0], higher, *piece.voices[2:]))) is None
    )


def test_a_piece_can_be_held_against_the_others():
    assert INDEX.longest(in_four_parts(LINE)).beats == len(LINE)
    assert INDEX.longest(in_four_parts(LINE), exclude="source") is None
    assert INDEX.patchwork(in_four_parts([60])) == 0
