import numpy as np

from generator.compose.bachbot.encoding import SILENT, Frames, frames_of
from generator.compose.bachbot.notation import draft_of


def test_bachs_own_tokens_give_back_his_piece(corpus):
    piece = corpus.named("bwv66.6").piece
    again = draft_of(frames_of(piece)).written_in(piece.key)
    assert (again.voices, again.fermatas) == (piece.voices, piece.fermatas)
    assert again.bars[:-1] == piece.bars[:-1]  # his last bar is filled with a rest


def test_mode_metre_and_pickup_are_found_for_most_held_out_chorales(corpus):
    found = [(c.piece, draft_of(frames_of(c.piece))) for c in corpus.held_out]
    assert np.mean([d.barring[:2] == (p.metre, p.pickup) for p, d in found]) > 0.85
    assert np.mean([d.key.mode == p.key.mode for p, d in found]) > 0.95


def test_a_sample_cut_off_inside_a_beat_is_closed_at_a_bar_line(corpus):
    notes, fermatas = frames_of(corpus.named("bwv269").piece)
    draft = draft_of(Frames(notes[:55], fermatas[:55]))
    piece = draft.written_in(draft.key)
    assert piece.length % piece.metre.beat == 0 and piece.bar_numbers[-1] == draft.bars
    assert {voice[-1].end for voice in piece.voices} == {piece.length, piece.fermatas[-1].end}


def test_silence_is_no_chorale():
    assert draft_of(Frames(np.full((16, 4), SILENT), np.zeros(16, bool))) is None
