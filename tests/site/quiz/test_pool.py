from collections import Counter
from dataclasses import replace
from itertools import chain
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from generator.music.key import Key
from generator.music.metre import QUARTER, SIXTEENTH
from generator.music.piece import Lyric
from generator.render.performance import perform
from generator.site.quiz.matching import has_silences, is_usable, normalized, performed_alike
from generator.site.quiz.pool import QUOTAS, draw_pool
from generator.site.quiz.protocol import fills_a_run
from tests.site.quiz.doubles import entry, night_of

MADE = ["ATB", "AT", "S", "ATB", "AT", "A", "ATB", "AT", "T", "B", "ATB", "S"]


@pytest.fixture(scope="module")
def entries(corpus):
    return night_of(corpus, MADE, 30)


@pytest.fixture(scope="module")
def pool(corpus, entries):
    return draw_pool(entries, corpus, 72)


def test_a_usual_night_fills_the_pool_and_no_more(pool):
    assert Counter(pair.entry.made for pair in pool) == QUOTAS
    assert fills_a_run(pair.entry.made for pair in pool)


def test_pairs_match_in_mode_metre_key_tempo_and_about_in_length(pool):
    for pair in pool:
        ours, his = pair.machine, pair.bach
        assert (ours.key, ours.metre, ours.tempo) == (his.key, his.metre, his.tempo)
        assert perform(ours).seconds == pytest.approx(perform(his).seconds, rel=0.15)
        assert pair.entry.made != "SATB" or has_silences(ours) == has_silences(his)
        assert ours.title == his.title == ""


def test_a_harmonization_meets_its_own_held_out_chorale_and_no_tune_comes_twice(pool):
    assert len({pair.chorale.tune for pair in pool}) == len(pool)
    for pair in pool:
        if pair.entry.kind == "harmonization":
            assert pair.chorale.name == pair.entry.source and pair.chorale.held_out


def test_no_track_is_named_pitched_or_timed_as_in_the_gallery(pool):
    for pair in pool:
        for track, labelled in (pair.machine, pair.entry.piece), (pair.bach, pair.chorale.piece):
            assert 1 <= abs(track.voices[0][0].pitch - labelled.voices[0][0].pitch) <= 3
            assert abs(perform(track).seconds - perform(labelled).seconds) > 0.5
            assert labelled.id not in pair.track_name(track)


def test_the_draw_does_not_depend_on_the_order_of_the_archive(corpus, entries, pool):
    assert draw_pool(reversed(entries), corpus, 72) == pool


def test_a_later_night_renews_a_rounds_worth_and_the_rest_keep_their_tracks(corpus, entries):
    nights = [night_of(corpus, [], 20, f"2030-01-0{day}", skip=day + 1) for day in (2, 3, 4)]
    before = draw_pool(chain(entries, *nights[:2]), corpus, 72)
    after = draw_pool(chain(entries, *nights), corpus, 72)
    assert len(after) == len(before) == sum(QUOTAS.values())
    new = [(pair.entry.night, pair.entry.made) for pair in after if pair not in before]
    assert new == [("2030-01-04", "SATB")] * 2


def test_bachs_setting_has_one_track_for_all_its_harmonizations_under_different_names(corpus):
    chorale = next(chorale for chorale in corpus.held_out if is_usable(chorale.piece))
    pairs = [draw_pool([entry(chorale, made)], corpus, 72)[0] for made in ("ATB", "AT", "T", "B")]
    assert len({pair.bach for pair in pairs}) == 1
    assert len({pair.track_name(pair.bach) for pair in pairs}) == len({pair.id for pair in pairs})


def test_held_out_tunes_are_found_behind_any_number_of_others(corpus):
    fair = entry(next(c for c in corpus.held_out if is_usable(c.piece)), "ATB")
    seen = [entry(corpus.training[0], "ATB", "2030-01-02")] * 500
    assert [pair.entry for pair in draw_pool([*seen, fair], corpus, 72)] == [fair]


def test_a_modal_chorale_meets_one_of_bachs_with_the_same_third(corpus, entries):
    def modal(item):
        key = Key(item.piece.key.tonic, "dorian" if item.piece.key.is_minor else "mixolydian")
        return replace(item, piece=replace(item.piece, key=key))

    pool = draw_pool(map(modal, entries), corpus, 72, {"SATB": 8})
    assert {pair.machine.key.mode for pair in pool} == {"dorian", "mixolydian"}
    for ours, his in ((pair.machine.key, pair.bach.key) for pair in pool):
        assert (ours.pitch_class, ours.is_minor) == (his.pitch_class, his.is_minor)


def test_what_would_be_unfair_or_pointless_is_not_asked(corpus):
    held_out = next(chorale for chorale in corpus.held_out if is_usable(chorale.piece))
    trained_on = next(chorale for chorale in corpus.training if is_usable(chorale.piece))
    fair = entry(held_out, "AT")
    assert len(draw_pool([fair], corpus, 72)) == 1
    unfair = [
        entry(trained_on, "AT"),
        replace(fair, piece=held_out.piece),
        replace(fair, source=""),
        replace(fair, source="a chorale that music21 has dropped"),
        replace(
            fair, kind="melody", made="", piece=replace(fair.piece, voices=fair.piece.voices[:1])
        ),
    ]
    assert draw_pool(unfair, corpus, 72) == draw_pool([], corpus, 72) == []


def test_bach_is_the_longer_half_the_time_even_if_the_machine_writes_long_pieces(corpus):
    by_length = sorted(corpus.training, key=lambda chorale: perform(chorale.piece).seconds)
    long_ones = [entry(chorale, "SATB") for chorale in by_length[len(by_length) // 2 :]]
    pools = [draw_pool(long_ones[at::2], corpus, 72, {"SATB": 35}) for at in range(2)]
    longer = [perform(p.bach).seconds > perform(p.machine).seconds for pool in pools for p in pool]
    assert len(longer) >= 60
    assert binomtest(sum(longer), len(longer)).pvalue > 0.01


def test_levelling_leaves_only_what_a_model_can_write(corpus):
    def off_grid(piece):
        notes = (note for voice in piece.voices for note in voice)
        return any(note.start % SIXTEENTH or note.duration % SIXTEENTH for note in notes)

    piece = next(chorale.piece for chorale in corpus.chorales if off_grid(chorale.piece))
    sung = tuple(replace(note, lyrics=(Lyric("la"),)) for note in piece.voices[0])
    level = normalized(replace(piece, voices=(sung, *piece.voices[1:]), tempo=50))
    assert not off_grid(level) and level.tempo is None
    assert not any(note.lyrics for note in level.voices[0])
    assert {bar.signature for bar in level.bars} == {piece.key.signature}
    assert normalized(corpus.named("bwv269").piece).voices == corpus.named("bwv269").piece.voices


def test_a_piece_with_an_interlude_or_a_late_start_is_not_usable(corpus):
    piece = corpus.named("bwv269").piece

    def silent(start, end):
        voices = (tuple(n for n in v if not start <= n.start < end) for v in piece.voices)
        return replace(piece, voices=tuple(voices))

    assert is_usable(piece)
    assert not is_usable(silent(0, QUARTER))
    assert not is_usable(silent(4 * QUARTER, 10 * QUARTER))


@settings(max_examples=30)
@given(st.integers(-6, 6), st.integers(-3, 3), st.integers(0, 99))
def test_any_two_neighbouring_keys_meet_in_a_third(corpus, start, apart, seed):
    first = corpus.named("bwv269").piece.transposed(start)
    second = first.transposed(apart)
    one, other = performed_alike(first, second, 72, Random(seed))
    assert one == other
    assert one.key.pitch_class not in (first.key.pitch_class, second.key.pitch_class)


@pytest.mark.parametrize(
    ("types", "enough"),
    [("T AT ATB SATB SATB", True), ("S A AT ATB SATB", False), ("B AT AT SATB SATB", False)],
)
def test_the_papers_run_needs_its_own_mix(types, enough):
    assert fills_a_run(types.split()) == enough
