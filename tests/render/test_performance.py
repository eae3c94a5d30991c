from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings

from generator.music.metre import Metre
from generator.music.piece import PhraseEnd, Repeat
from generator.render.follow import cues
from generator.render.performance import LEAD_IN, perform, quarters_a_minute
from tests.render.scores import HYMN, line, odd_pieces, piece_of

TWO_PHRASES = piece_of("C4 " * 16, phrase_ends=(PhraseEnd(72, 96), PhraseEnd(360, 384)))


def test_a_fermata_is_held_and_a_breath_follows():
    notes = perform(TWO_PHRASES, 60).notes
    assert [note.start - LEAD_IN for note in notes[:4]] == pytest.approx([0, 1, 2, 3])
    assert notes[3].end - notes[3].start == pytest.approx(1.8)
    assert notes[4].start - notes[3].end == pytest.approx(0.4)
    assert notes[4].end == notes[5].start


def test_a_phrase_end_without_a_fermata_is_not_held():
    piece = replace(TWO_PHRASES, phrase_ends=(PhraseEnd(72, 96, fermata=False),))
    assert perform(piece, 60).times(96) == pytest.approx([LEAD_IN + 4])


def test_only_the_close_slows_down():
    gaps = [b.start - a.start for a, b in pairwise(perform(TWO_PHRASES, 60).notes)]
    assert gaps[4:11] == pytest.approx([1] * 7)
    assert gaps[10] < gaps[11] < gaps[12] < gaps[13] < gaps[14] < 1.4


def test_a_voice_that_moves_under_a_fermata_keeps_time():
    moving, held = [n for n in perform(HYMN, 60).notes if n.voice == 2][3:5]
    assert moving.end - moving.start == pytest.approx(0.5)
    assert held.end - held.start == pytest.approx(1.3)


def test_repeats_are_played_with_their_endings():
    piece = piece_of("C4:96 D4:96 E4:96 F4:96", repeats=(Repeat(0, 192, 96),))
    performance = perform(piece)
    assert [note.pitch for note in performance.notes] == [60, 62, 60, 64, 65]
    assert [len(performance.times(tick)) for tick in (0, 96, 192)] == [2, 1, 1]
    assert len(perform(HYMN).phrases) == 3


def test_grace_notes_come_just_before_their_note():
    piece = piece_of("C4 D4")
    voice = replace(piece.voices[0][0], graces=line("E4 F4")), piece.voices[0][1]
    notes = perform(replace(piece, voices=(voice,))).notes
    assert [note.pitch for note in notes] == [64, 65, 60, 62]
    assert 0 <= notes[0].start < notes[1].start < notes[2].start == LEAD_IN


def test_the_tempo_counts_felt_beats_unless_the_piece_has_its_own():
    assert quarters_a_minute(HYMN, 60) == 60
    assert quarters_a_minute(piece_of("C4:12 " * 6, metre=Metre(6, 8)), 60) == 90
    assert quarters_a_minute(piece_of("C4:48 " * 6), 60) == 120
    assert quarters_a_minute(replace(HYMN, tempo=100), 60) == 100


def test_a_tied_note_lights_its_heads_in_turn():
    piece = piece_of("C4:72 D4:48")
    performance = perform(piece)
    _, first, second = cues(piece, performance)
    assert (first.id, second.id, first.end) == ("n0-72", "n0-96", second.start)
    assert (first.start, second.end) == performance.notes[1][3:5]


@settings(max_examples=40)
@given(odd_pieces())
def test_every_note_sounds_in_order_and_within_the_recording(piece):
    performance = perform(piece)
    for voice, written in enumerate(piece.voices):
        notes = [note for note in performance.notes if note.voice == voice]
        assert [note.tick for note in notes] == [note.start for note in written]
        times = [0, *(time for note in notes for time in note[3:5]), performance.seconds]
        assert times == sorted(times)
