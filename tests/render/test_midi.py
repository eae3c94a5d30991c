from dataclasses import replace
from io import BytesIO

import mido
import pytest
from hypothesis import given, settings
from pretty_midi import PrettyMIDI

from generator.render.midi import to_midi
from generator.render.performance import LEAD_IN, perform
from tests.render.scores import HYMN, odd_pieces, piece_of


def read(piece, **options):
    return PrettyMIDI(BytesIO(to_midi(piece, **options)))


def test_each_voice_has_a_named_track_and_a_channel():
    tracks = mido.MidiFile(file=BytesIO(to_midi(HYMN))).tracks[1:]
    assert [track.name for track in tracks] == ["Soprano", "Alto", "Tenor", "Bass"]
    channels = [{message.channel for message in track if not message.is_meta} for track in tracks]
    assert channels == [{0}, {1}, {2}, {3}]


@settings(max_examples=25)
@given(odd_pieces())
def test_ticks_are_as_notated(piece):
    midi = read(piece)

    def tick(seconds):
        return midi.time_to_tick(seconds) * 24 / midi.resolution

    found = [[(tick(n.start), tick(n.end), n.pitch) for n in t.notes] for t in midi.instruments]
    assert found == [[(n.start, n.end, n.pitch) for n in voice] for voice in piece.voices]


def test_notes_start_when_they_do_in_the_performance():
    starts = sorted(
        note.start for track in read(HYMN, tempo=90).instruments for note in track.notes
    )
    performed = [note.start - LEAD_IN for note in perform(HYMN, 90).notes]
    assert starts == pytest.approx(performed, abs=1e-4)


def test_bar_lines_fall_right_after_a_pickup_and_through_a_repeat():
    midi = read(HYMN)
    changes = [(midi.time_to_tick(c.time), c.numerator) for c in midi.time_signature_changes]
    assert changes == [(0, 1), (480, 4)]
    assert [change.key_number for change in midi.key_signature_changes] == [7]


def test_a_melody_is_for_cello():
    assert [track.program for track in read(piece_of("C3 D3")).instruments] == [42]


def test_any_title_is_kept():
    assert "Ach 天".encode() in to_midi(replace(HYMN, title="Ach 天"))
