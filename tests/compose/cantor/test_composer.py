from dataclasses import replace

import pytest

from generator import api
from generator.compose.acceptance import failed_checks
from generator.compose.models import load_composer
from generator.compose.weights import load_weights, save_weights
from generator.errors import UserError
from generator.evaluation.accuracy import error_rates
from generator.music.key import Key, pitch_class
from generator.music.metre import QUARTER
from generator.music.piece import BASS, Span
from generator.music.rules import find_parallels
from generator.music.task import Request, Task
from generator.paths import MODELS


def test_new_chorales_keep_the_rules_and_repeat_with_their_seeds(cantor):
    requests = [Request(seed, bars=10) for seed in range(6)]
    pieces = cantor.compose(requests)
    assert pieces == cantor.compose(requests)
    assert len({piece.id for piece in pieces}) == len(pieces)
    assert sum(not failed_checks(piece) for piece in pieces) >= 3
    for piece in pieces:
        assert piece.voices[BASS][-1].pitch % 12 == piece.key.pitch_class
        assert all(pitch_class(n.spelling) == n.pitch % 12 for v in piece.voices for n in v)


def test_given_voices_come_back_untouched_and_without_parallels(cantor, short):
    tasks = list(map(Task.rewriting, short, ["ATB", "SAT", "SAB", "S"]))
    for task, piece in zip(tasks, cantor.complete(tasks, range(4)), strict=True):
        assert all(piece.voices)
        assert all(
            given in ((), made) for given, made in zip(task.given.voices, piece.voices, strict=True)
        )
        assert not [
            fault for fault in find_parallels(piece) if any(task.open[v] for v in fault.voices)
        ]


def test_a_gap_is_filled_around_a_kept_note(cantor, short):
    piece = short[0]
    gap = Span(piece.phrase_ends[0].end, piece.phrase_ends[1].end)
    kept = piece.note_at(2, gap.start + 3 * QUARTER)
    voices = tuple(
        tuple(note for note in voice if note is kept or not gap.start <= note.start < gap.end)
        for voice in piece.voices
    )
    around = (Span(gap.start, kept.start), Span(kept.end, gap.end))
    task = Task(replace(piece, voices=voices), ((gap,), (gap,), around, (gap,)))
    (filled,) = cantor.complete([task], [0])
    for given_notes, notes in zip(voices, filled.voices, strict=True):
        assert set(given_notes) < set(notes)
        assert (
            sum(n.duration for n in notes if gap.start <= n.start < gap.end) == gap.end - gap.start
        )


def test_the_shipped_weights_know_held_out_chorales(cantor, short):
    votes = cantor.likeliest([Task.rewriting(piece, "A") for piece in short])
    assert error_rates(short, votes, "A").pitch < 0.35


@pytest.mark.parametrize("key", ["D dorian", "E phrygian", "G mixolydian"])
def test_a_modal_chorale_closes_on_its_final(cantor, key):
    key = Key.parse(key)
    pieces = cantor.compose([Request(seed, key, bars=8) for seed in range(4)])
    assert any(not failed_checks(piece) for piece in pieces)
    for piece in pieces:
        assert (piece.key, piece.bars[0].signature) == (key, 0)
        assert {piece.voices[v][-1].pitch % 12 for v in (0, BASS)} == {key.pitch_class}


def test_weights_as_the_first_release_trained_them_still_compose(tmp_path):
    weights = load_weights(MODELS / "cantor", "cantor")
    columns = weights.card["vocabulary"]["columns"]
    assert [sum(sizes) for sizes in columns] == [713, 2868, 2140]
    arrays = {n: a for n, a in weights.arrays.items() if not n.startswith(("tune", "note_scores"))}
    arrays["critic.hearing.table"] = arrays["critic.hearing.table"][:3178]
    save_weights(tmp_path / "cantor", "cantor", arrays, weights.card)
    pieces = load_composer("cantor", tmp_path).compose([Request(seed, bars=8) for seed in range(4)])
    assert all(all(piece.voices) for piece in pieces)
    assert any(not failed_checks(piece) for piece in pieces)


def test_a_mode_alone_may_be_asked_for():
    (piece,) = api.compose(mode="mixolydian", bars=8).pieces
    assert piece.key.mode == "mixolydian"
    with pytest.raises(UserError, match="bachbot cannot write in dorian"):
        api.compose(mode="dorian", model="bachbot")
