import numpy as np
import pytest

from benchmarks import fit_bachbot
from generator.compose.bachbot import notation
from generator.compose.bachbot.encoding import SILENT, TokenFrames, frames_of
from generator.compose.bachbot.notation import transcribe


def test_bachs_own_tokens_give_back_his_piece(corpus):
    piece = corpus.named("bwv66.6").piece
    again = transcribe(frames_of(piece)).written_in(piece.key)
    assert (again.voices, again.fermatas) == (piece.voices, piece.fermatas)
    assert again.bars[:-1] == piece.bars[:-1]  # his last bar is filled with a rest


def test_mode_metre_and_pickup_are_found_for_most_held_out_chorales(corpus):
    found = [(c.piece, transcribe(frames_of(c.piece))) for c in corpus.held_out]
    assert np.mean([d.timing[:2] == (p.metre, p.pickup) for p, d in found]) > 0.85
    assert np.mean([d.key.mode == p.key.mode for p, d in found]) > 0.95


def test_a_sample_cut_off_inside_a_beat_is_closed_at_a_bar_line(corpus):
    notes, fermatas = frames_of(corpus.named("bwv269").piece)
    draft = transcribe(TokenFrames(notes[:55], fermatas[:55]))
    piece = draft.written_in(draft.key)
    assert piece.length % piece.metre.beat == 0 and piece.bar_numbers[-1] == draft.bars
    assert {voice[-1].end for voice in piece.voices} == {piece.length, piece.fermatas[-1].end}


def test_the_metre_tables_are_those_that_the_script_fits(corpus):
    for name, table in fit_bachbot.fit([chorale.piece for chorale in corpus.training]).items():
        for count, shares in table.items():
            assert getattr(notation, name)[count] == pytest.approx(shares, abs=0.02)


def test_silence_is_no_chorale():
    assert transcribe(TokenFrames(np.full((16, 4), SILENT), np.zeros(16, bool))) is None
