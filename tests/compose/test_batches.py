from dataclasses import replace

import pytest

from generator.compose import batches as composing
from generator.compose.acceptance import failed_checks
from generator.compose.batches import Batch, Slot, gather, new_pieces
from generator.errors import UserError
from generator.jobs.executor import open_executor
from generator.paths import MODELS
from tests.doubles import little_piece

CHORALES = Batch("chorale", "cantor", "seed")


@pytest.fixture
def compose(product_cache, composers):
    with open_executor(product_cache, 1) as executor:
        yield lambda batches, **options: gather(batches, MODELS, executor, **options)


def test_a_rejected_piece_is_replaced_and_the_others_stay(compose, monkeypatch):
    first = compose(new_pieces(CHORALES, 5))
    banned = {first[1].id, first[3].id}
    monkeypatch.setattr(composing, "failed_checks", lambda piece, *_: ["no"] * (piece.id in banned))
    second = compose(new_pieces(CHORALES, 5))
    assert [a == b for a, b in zip(first, second, strict=True)] == [True, False, True, False, True]
    assert [entry.number for entry in second] == [1, 2, 3, 4, 5]


def test_a_copy_of_bach_is_never_published_unless_raw(compose, composers, corpus, monkeypatch):
    sound = next(c.piece for c in corpus.chorales if not failed_checks(c.piece))
    monkeypatch.setattr(composing, "failed_checks", failed_checks)
    composers["cantor"].compose = lambda requests, raw: [sound] * len(requests)
    with pytest.raises(UserError, match=r"chorale 1 passed the per-piece rules.*are in bwv"):
        compose(new_pieces(CHORALES, 1))
    assert compose(new_pieces(replace(CHORALES, raw=True), 1))[0].piece == sound


def test_a_harmonization_that_is_bachs_own_gives_way_to_the_next_tune(compose, composers, corpus):
    first, second = corpus.held_out[0], corpus.held_out[-1]
    invent = composers["cantor"].complete
    composers["cantor"].complete = lambda tasks, seeds, raw: [
        first.piece if task.given.voices[0] == first.piece.voices[0] else piece
        for task, piece in zip(tasks, invent(tasks, seeds), strict=True)
    ]
    slot = Slot(1, "A", (first.name, second.name))
    [entry] = compose([Batch("harmonization", "cantor", "seed", (slot,))])
    assert (entry.source, entry.made) == (second.name, "A")


def test_a_piece_that_the_archive_has_is_composed_again(compose):
    first = compose(new_pieces(CHORALES, 3))
    second = compose(new_pieces(CHORALES, 3), taken={first[0].id})
    assert second[1:] == first[1:] and second[0].id not in {entry.id for entry in first}


def test_a_model_with_one_piece_cannot_fill_a_count_of_two(compose, composers):
    composers["cantor"].compose = lambda requests, raw: [little_piece(0)] * len(requests)
    with pytest.raises(UserError, match="exist already"):
        compose(new_pieces(CHORALES, 2))


def test_a_tune_that_the_model_was_trained_on_is_set_whole_and_never_nearly_as_bach_did(
    compose, composers, corpus
):
    first, second = corpus.training[0], corpus.training[-1]
    *upper, bass = first.piece.voices
    nearly = replace(first.piece, voices=(*upper, (*bass[:-1], bass[-1].transposed(12, 0))))
    invent = composers["cantor"].complete
    composers["cantor"].complete = lambda tasks, seeds, raw: [
        nearly if task.given.voices[0] == upper[0] else piece
        for task, piece in zip(tasks, invent(tasks, seeds), strict=True)
    ]
    slot = Slot(1, "A", (first.name, second.name))
    [entry] = compose([Batch("harmonization", "cantor", "seed", (slot,))])
    assert (entry.source, entry.made) == (second.name, "ATB")
