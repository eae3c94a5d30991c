"""What a musician asks of `harmonize`, with the shipped models."""

from itertools import pairwise

import pytest

from generator import api
from generator.music.chords import requested_chords
from generator.music.motion import COMFORTABLE_RANGES
from generator.music.piece import ChordLabel
from generator.music.rules import find_faults, find_parallels
from tests.readers.samples import abc

STYLES = ("bach", "plain")
CAROL = b"""X:1
M:6/8
L:1/8
Q:3/8=48
K:F
C | F2 G A>B A | G2 E C2 C | F2 A c>d B | A2 G F3- | F3 z2 |]
w: The snow lies deep_ on field and fold, the lamp is lit_ at home_ now._
w: A star looks down_ on byre and barn, and all the road_ is still_ here._
"""
LEAD_SHEET = abc(
    '"C"E G "Cmaj7/B"G E | "Fadd9"A2 "F#dim7"A2 | "Gsus4"G c "G7"B d | "Am7"c2 "D7/F#"A2 |\n'
    '"C/G"G E "G7"F D | "C6"C4 |]'
).encode()
TUNE = abc("G E F G | A B Hc2 | d c B A | G F HE2 | A G F E | D D HC2 |]").encode()


def words(voice):
    return [(note.start + lyric.offset, *lyric[:3]) for note in voice for lyric in note.lyrics]


def sung_at(piece, bar, beat=1):
    tick = (bar - 1) * 96 + (beat - 1) * 24
    return [piece.note_at(voice, tick).pitch % 12 for voice in range(4)]


@pytest.mark.parametrize("style", STYLES)
def test_every_voice_sings_the_words_within_its_range(style):
    piece = api.harmonize(CAROL, style=style).piece
    tune, syllables = piece.voices[0], {n.start for n in piece.voices[0] if n.lyrics}
    for voice, (low, high) in zip(piece.voices[1:], COMFORTABLE_RANGES["satb"][1:], strict=True):
        assert words(voice) == words(tune)
        assert all(low <= note.pitch <= high for note in voice)
        for before, note in pairwise(voice):
            assert before.slurred == (note.start not in syllables)
            assert note.start in syllables or note.pitch != before.pitch
    assert [note.step for note in piece.voices[3][-2:]] == ["C", "F"]
    assert not find_parallels(piece)


@pytest.mark.parametrize("style", STYLES)
def test_a_lead_sheet_is_obeyed_and_printed(style):
    result = api.harmonize(LEAD_SHEET, style=style)
    piece, (chords, _) = result.piece, requested_chords(result.piece)
    assert len(chords) == 11
    for chord in chords:
        lower = [piece.note_at(voice, chord.start).pitch % 12 for voice in (1, 2, 3)]
        assert set(lower) <= set(chord.pitch_classes) and chord.bass in (None, lower[-1])
    assert not find_parallels(piece)
    assert result.to_bytes("musicxml").count(b"<harmony") == 11


@pytest.mark.parametrize("style", STYLES)
def test_typed_chords_outrank_the_cadence(style):
    piece = api.harmonize(TUNE, style=style, chords="2:3=vi, 4 = E7/G#  6:3=Ab").piece
    assert sung_at(piece, 2, 3)[3] == 9 and sung_at(piece, 4)[3] == 8
    assert {8, 0} <= set(sung_at(piece, 6, 3)) <= {8, 0, 3}
    assert "A♭" in {note.name[:-1] for note in piece.voices[3]}


def test_typed_chords_outrank_the_file_which_then_goes_on():
    def labels(chords):
        return api.harmonize(LEAD_SHEET, style="plain", chords=chords).piece.chord_labels

    assert labels("2=Dm")[2:4] == (ChordLabel(96, "Dm"), ChordLabel(144, "F#dim7"))
    assert labels("ignore") == ()


def test_a_chord_that_cannot_be_met_is_named_by_bar():
    summary = api.harmonize(TUNE, style="plain", voice="bass", chords="3=G/B").summary
    assert "G/B in bar 3" in summary[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chords": "9=C"}, "no such bar; they run from 1 to 6"),
        ({"chords": "2:5=C"}, "no such beat"),
        ({"chords": "2=Q7"}, "is not a chord"),
        ({"chords": "C G"}, "not a place and a chord"),
        ({"redo": "2"}, "needs a whole setting"),
        ({"choir": "sab", "voice": "tenor"}, "no tenor"),
    ],
)
def test_a_wrong_wish_is_named(options, message):
    with pytest.raises(api.UserError, match=message):
        api.harmonize(TUNE, **options)


@pytest.mark.parametrize("style", STYLES)
def test_figures_under_a_bass_are_realized(style):
    bass = abc('C, "_6"E, "_6/5"F, "_#"E, | A, "_6"F, "_6/4"G, "_7"G, | C,4 |]', "C clef=bass")
    piece = api.harmonize(bass.encode(), style=style).piece
    assert piece.voices[3][0].name == "C3"
    assert [set(sung_at(piece, 1, beat)) for beat in (3, 4)] in (
        [{5, 9, 0, 2}, {4, 8, 11}],
        [{5, 9, 0, 2}, {4, 8}],
    )
    assert set(sung_at(piece, 2, 3)) == {7, 0, 4} and 5 in sung_at(piece, 2, 4)


@pytest.mark.parametrize("style", STYLES)
def test_redo_changes_those_bars_and_nothing_else(style):
    first = api.harmonize(CAROL, style=style)
    file = first.to_bytes("musicxml")
    original = api.check(file).piece
    start, end = original.bars[2].start, original.bars[3].end
    for piece in api.harmonize(file, style=style, redo="2-3", variants=2, seed=1).pieces:
        assert piece.voices[0] == original.voices[0] and piece.voices != original.voices
        for voice, before in zip(piece.voices, original.voices, strict=True):
            assert {note for note in before if not start <= note.start < end} <= set(voice)
            assert words(voice) == words(before)
        assert not [fault for fault in find_faults(piece) if fault.is_error]


@pytest.mark.parametrize("style", STYLES)
def test_three_parts_have_their_thirds_and_a_baritones_range(style):
    result = api.harmonize(TUNE, style=style, choir="sab")
    piece = result.piece
    assert not piece.voices[2] and all(45 <= note.pitch <= 62 for note in piece.voices[3])
    assert not [f for f in find_faults(piece) if f.is_error or f.kind == "missing third"]
    assert [part.partName for part in result.to_music21().parts] == ["Soprano", "Alto", "Baritone"]


@pytest.mark.parametrize("seed", range(3))
def test_a_repeated_last_note_keeps_its_chord(seed):
    tune = abc("E G A B | c B A G | F2 D2 | E2 HE2 | G A B A | G F HE2 |]", "Em").encode()
    piece = api.harmonize(tune, seed=seed).piece
    assert sung_at(piece, 4, 1)[3] == sung_at(piece, 4, 3)[3]


@pytest.mark.parametrize("style", STYLES)
def test_three_parts_end_with_no_foreign_note_under_a_low_tune(style):
    piece = api.harmonize(TUNE, style=style, choir="sab").piece
    last = piece.voices[0][-1].start
    assert {n.step for voice in piece.voices for n in voice if n.end > last} <= set("CEG")
