from dataclasses import replace
from itertools import pairwise

import pytest

from generator.compose.bachbot import composer as module
from generator.compose.models import load_composer
from generator.compose.weights import load_weights
from generator.errors import UserError
from generator.evaluation.accuracy import error_rates
from generator.music.key import Key, pitch_class
from generator.music.metre import QUARTER, Metre, regular_bars
from generator.music.motion import RANGES
from generator.music.piece import Note, Piece, Span
from generator.music.task import Request, Task
from generator.paths import MODELS


@pytest.fixture(scope="module")
def bachbot():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "USUAL_BARS", range(2, 6))  # short samples are quick
        yield load_composer("bachbot")


@pytest.fixture(scope="module")
def short(corpus):
    return sorted((c.piece for c in corpus.held_out), key=lambda piece: piece.length)[:2]


def assert_valid(piece):
    assert len(piece.voices) == 4
    assert all(a.end == b.start for a, b in pairwise(piece.bars))
    for voice in piece.voices:
        assert voice[-1].end == piece.length
        assert all(a.end <= b.start for a, b in pairwise(voice))
        assert all(n.duration > 0 and pitch_class(n.spelling) == n.pitch % 12 for n in voice)


def test_the_shipped_weights_beat_the_papers_loss_on_tunes_they_never_saw(bachbot, corpus):
    card = load_weights(MODELS / "bachbot", "bachbot").card
    loss = bachbot.loss([chorale.piece for chorale in corpus.held_out])
    assert card["split"] == corpus.split
    assert loss < 0.477 and loss == pytest.approx(card["figures"]["held_out_loss"], abs=1e-3)


@pytest.mark.parametrize("raw", [False, True])
def test_samples_are_whole_chorales(bachbot, raw):
    pieces = bachbot.compose([Request(seed) for seed in range(3)], raw)
    assert len({piece.id for piece in pieces}) == 3
    for piece in pieces:
        assert_valid(piece)
        assert piece.fermatas[-1].end == piece.length
        assert {close[:2] for close in piece.fermatas} <= {
            (n.start, n.end) for n in piece.voices[0]
        }
        assert piece.bars[0].signature == piece.key.signature


def test_requests_are_obeyed_and_repeatable(bachbot):
    requests = [Request(1, key=Key.parse("F# minor")), Request(2, metre=Metre(4, 4))]
    first, second = pieces = bachbot.compose(requests, raw=True)
    assert (str(first.key), str(second.metre)) == ("F♯ minor", "4/4")
    assert bachbot.compose(requests, raw=True) == pieces


def test_what_it_cannot_write_is_an_error(bachbot, monkeypatch):
    with pytest.raises(UserError, match="4/4 or 3/4"):
        bachbot.compose([Request(0, metre=Metre(6, 8))])
    with pytest.raises(UserError, match="major or minor"):
        bachbot.compose([Request(0, Key.parse("D dorian"))])
    monkeypatch.setattr(module, "MOST_ATTEMPTS", 1)
    with pytest.raises(UserError, match="ask for less"):
        bachbot.compose([Request(0, bars=0)], raw=True)


def test_greedy_inner_voices_are_mostly_bachs_and_a_beam_mends_the_soprano(bachbot, short):
    def error(voices, beam):
        guesses = bachbot.likeliest([Task.rewriting(piece, voices) for piece in short], beam)
        return error_rates(short, guesses, voices).token

    assert error("T", 1) < 0.5
    assert error("S", 4) < error("S", 1)


def test_a_gap_is_filled_and_all_else_kept(bachbot, short):
    piece = short[0]
    gap = Span(piece.voices[1][3].start, piece.voices[1][8].start)
    alto = piece.voices[1][:3] + piece.voices[1][8:]
    given = replace(piece, voices=(piece.voices[0], alto, *piece.voices[2:]))
    (done,) = bachbot.complete([Task(given, ((), (gap,), (), ()))], [0])
    made = [note for note in done.voices[1] if note not in alto]
    assert (made[0].start, made[-1].end) == gap
    assert replace(done, voices=(done.voices[0], alto, *done.voices[2:])) == given


@pytest.mark.parametrize("plain", [False, True])
def test_a_tune_with_triplets_a_rest_and_a_shriek_is_set_within_the_ranges(bachbot, plain):
    rows = [(0, 24, 67, 1), (24, 8, 69, 3), (32, 8, 71, 5), (40, 8, 72, 0), (72, 24, 98, 2)]
    tune = (*(Note(*row) for row in rows), Note(96, 44, 67, 1))
    given = Piece((tune, (), (), ()), Key(1), regular_bars(Metre(4, 4), 140, 1))
    (done,) = bachbot.complete([Task.rewriting(given, "ATB", plain)], [0])
    assert_valid(done)
    assert done.voices[0] == tune
    for voice in (1, 2, 3):
        notes, (low, high) = done.voices[voice], RANGES[voice]
        assert done.note_at(voice, 60) is None and all(low <= n.pitch <= high for n in notes)
        assert not plain or all(note.start % QUARTER == 0 for note in notes)
