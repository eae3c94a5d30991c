import hashlib
import json
from fractions import Fraction

import pytest

from generator.music.codec import piece_to_json
from generator.music.key import Key
from generator.music.metre import QUARTER, Metre
from generator.readers.corpus import corpus_folder, load_corpus
from generator.readers.tunes import group_by_tune


def test_every_file_is_a_chorale_or_left_out_with_a_reason(corpus):
    files = [path for path in corpus_folder().rglob("*") if path.is_file()]
    assert len(corpus.chorales) >= 405
    assert len(corpus.chorales) + len(corpus.left_out) == len(files)
    assert "5 staves" in corpus.left_out["bwv27.6.mxl"]


def test_the_corpus_is_the_one_that_the_shipped_weights_learned(corpus):
    """It shares its parser with users' files, so a change made for them must not alter it."""
    rows = [(c.name, c.tune, piece_to_json(c.piece)) for c in corpus.chorales]
    assert hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16] == "0df5bf586a55e732"


def test_a_chorale_keeps_its_key_metre_pickup_repeat_and_fermatas(corpus):
    piece = corpus.named("bwv269").piece
    assert (piece.key, piece.metre, piece.pickup) == (Key.parse("G"), Metre(3, 4), QUARTER)
    assert [repeat[:2] for repeat in piece.repeats] == [(0, 21 * QUARTER)]
    assert len(piece.fermatas) == 6


@pytest.mark.parametrize("name", ["bwv269", "bwv66.6", "bwv244.62", "bwv60.5"])
def test_notes_ties_and_spelling_agree_with_music21(corpus, name):
    from music21 import converter

    score = converter.parse(corpus_folder() / f"{name}.mxl", forceSource=True)
    for part, voice in zip(score.parts, corpus.named(name).piece.voices, strict=True):
        theirs = [
            (note.offset, note.quarterLength, note.pitch.midi, note.step, note.pitch.alter)
            for note in part.stripTies().flatten().notes
        ]
        assert theirs == [
            (Fraction(n.start, QUARTER), Fraction(n.duration, QUARTER), n.pitch, n.step, n.alter)
            for n in voice
        ]


def test_no_tune_is_on_both_sides_of_the_split(corpus):
    assert not {c.tune for c in corpus.training} & {c.tune for c in corpus.held_out}
    assert 0.08 < len(corpus.held_out) / len(corpus.chorales) < 0.15
    passion_chorale = ["bwv244.15", "bwv244.44", "bwv244.54", "bwv244.62", "bwv270", "bwv271"]
    assert len({corpus.named(name).tune for name in passion_chorale}) == 1


def test_a_chorale_is_published_under_its_hymns_title_with_credits(corpus):
    chorale = corpus.named("bwv269")
    assert chorale.credited.title == "Aus meines Herzens Grunde, BWV 269"
    assert "Bach" in chorale.credited.credits[0].text
    assert (chorale.credited.id, chorale.piece.credits) == (chorale.piece.id, ())
    assert sum(bool(chorale.title) for chorale in corpus.chorales) > 380


def test_a_tune_is_known_in_another_key(corpus):
    one, other = corpus.named("bwv269").piece, corpus.named("bwv66.6").piece
    assert group_by_tune([one, other, one.transposed(3)]) == [0, 1, 0]


def test_a_damaged_cache_is_made_again(corpus, tmp_path, monkeypatch):
    parses = []
    monkeypatch.setattr("generator.readers.corpus._parse", lambda _: parses.append(1) or corpus)
    load = load_corpus.__wrapped__
    assert load(tmp_path) == load(tmp_path) == corpus
    assert len(parses) == 1
    (stored,) = tmp_path.glob("*/*")
    stored.write_bytes(stored.read_bytes().replace(b"67", b"68"))
    assert load(tmp_path) == corpus
    assert len(parses) == 2
