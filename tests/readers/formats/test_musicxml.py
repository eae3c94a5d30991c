import pytest

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.piece import Lyric, Repeat
from generator.readers.melody import read_melody
from generator.render.musicxml import to_musicxml
from tests.readers.samples import HYMNAL, musicxml, read, saved, solo, written, xml_notes


def test_the_tune_of_a_hymnal_is_not_its_highest_onsets(tmp_path):
    assert written(read(tmp_path, HYMNAL)) == "E4:48 G4:48 r:24 A4:24 G4:48"
    assert written(read(tmp_path, HYMNAL, part="tenor")) == "G3:48 C3:48 C4:48 C4:48"


def test_stems_say_which_voice_is_the_upper(tmp_path):
    def bar(first, second, stems):
        return "".join(
            xml_notes(notes, f"<voice>{voice}</voice><stem>{stem}</stem>")
            for voice, notes, stem in zip("12", (first + " <4", second), stems, strict=True)
        )

    usual = bar("C5:4", "E4:4", ("up", "down"))
    score = solo(
        usual, bar("F4:4", "A4:4", ("down", "up")), bar("E4:4", "G4:4", ("up", "down")), usual
    )
    assert written(read(tmp_path, score)) == "C5:96 A4:96 E4:96 C5:96"


def test_chord_symbols_cue_notes_and_odd_rests_are_passed_over(tmp_path):
    symbol = "<harmony><root><root-step>G</root-step></root><kind>major</kind></harmony>"
    rest = "<note><rest><display-step>=</display-step></rest><duration>1</duration></note>"
    score = solo(
        symbol + xml_notes("C4:1") + rest + xml_notes("A5:1", "<cue/>") + xml_notes("D4:1")
    )
    assert written(read(tmp_path, score)) == "C4:24 r:48 D4:24"


def test_a_transposing_instrument_is_read_as_it_sounds(tmp_path):
    shift = "<transpose><diatonic>-2</diatonic><chromatic>-3</chromatic></transpose>"
    piece = read(tmp_path, solo(xml_notes("C5:1 E5:1 D#5:1 C5:1"), attributes=shift))
    assert written(piece) == "A4:24 C#5:24 B#4:24 A4:24"
    assert (piece.key, piece.bars[0].signature) == (Key.parse("A"), 3)


def test_ties_graces_and_words(tmp_path):
    grace = "<note><grace/><pitch><step>D</step><octave>4</octave></pitch><type>16th</type></note>"
    words = '<lyric number="part1verse2"><syllabic>begin</syllabic><text>A&lt;b</text></lyric>'
    score = solo(grace + xml_notes("C4:4", f'<tie type="start"/>{words}'), xml_notes("C4:2 C4:2"))
    piece = read(tmp_path, score)
    assert written(piece) == "C4:144 C4:48"
    assert [(g.name, g.duration) for g in piece.voices[0][0].graces] == [("D4", 6)]
    assert piece.voices[0][0].lyrics == (Lyric("A<b", 2, "begin"),)


def test_endings_printed_on_another_staff_count(tmp_path):
    def ending(number):
        return f'<barline location="left"><ending number="{number}" type="start"/></barline>'

    back, bar = '<barline><repeat direction="backward"/></barline>', xml_notes("C4:4")
    score = musicxml({"Flute": [bar, ending(1) + bar + back, ending(2) + bar], "Oboe": [bar] * 3})
    assert read(tmp_path, score, part="oboe").repeats == (Repeat(0, 192, 96),)


def test_a_missing_time_signature_is_inferred_only_from_even_bars(tmp_path):
    bars = [xml_notes(text) for text in ("G4:1", "C5:2 D5:1", "E5:2 D5:1", "C5:2")]
    piece = read(tmp_path, solo(*bars, attributes=""))
    assert (piece.metre, piece.pickup) == (Metre(3, 4), 24)
    chant = [xml_notes("C4:1 " * count) for count in (7, 11, 5)]
    assert read(tmp_path, solo(*chant, attributes="")).metre is None


def test_the_singer_is_preferred_and_an_accompaniments_long_bar_stretches_nothing(tmp_path):
    sung = xml_notes("E4:4", "<lyric><text>la</text></lyric>")
    score = musicxml(
        {
            "Flute": [xml_notes("G5:4"), xml_notes("G5:7"), xml_notes("G5:4")],
            "": [xml_notes("r:4"), sung, sung],
        }
    )
    reading = read_melody(saved(tmp_path, score))
    assert (written(reading.piece), reading.part) == ("E4:96 E4:96", "2 of 2")
    assert reading.remarks == ("left out 1 empty bar at the start or end",)


def test_a_timewise_score(tmp_path):
    measures = "".join(
        f'<measure><part id="P">{xml_notes(n)}</part></measure>' for n in ("D4:4", "C4:4")
    )
    assert written(read(tmp_path, f"<score-timewise>{measures}</score-timewise>")) == "D4:96 C4:96"


def test_quintuplets_are_rounded_and_that_is_said(tmp_path):
    reading = read_melody(saved(tmp_path, solo(xml_notes("C4:0.2 " * 5 + "D4:3"))))
    assert [note.duration for note in reading.piece.voices[0]] == [5, 5, 4, 5, 5, 72]
    assert "rounded" in reading.remarks[0]


def test_a_composite_time_signature_is_the_sum_of_its_parts(tmp_path):
    time = "<beats>2</beats><beat-type>4</beat-type><beats>3</beats><beat-type>8</beat-type>"
    bar = xml_notes("C4:2 D4:1.5")
    assert read(tmp_path, solo(bar, bar, attributes=f"<time>{time}</time>")).metre == Metre(7, 8)


def test_divisions_may_change_within_a_bar(tmp_path):
    def counting(divisions):
        return f"<attributes><divisions>{divisions}</divisions></attributes>"

    bar = counting(2) + xml_notes("C4:3") + counting(".5") + xml_notes("D4:.25 E4:1")
    assert written(read(tmp_path, solo(bar))) == "C4:36 D4:12 E4:48"


def test_a_damaged_note_is_placed(tmp_path):
    with pytest.raises(UserError, match=r"bar 2 is damaged.*'H'"):
        read(tmp_path, solo(xml_notes("C4:4"), xml_notes("D4:4").replace(">D<", ">H<")))


def test_our_own_scores_read_back(tmp_path, corpus):
    for chorale in corpus.chorales[::60]:
        piece = read(tmp_path, to_musicxml(chorale.piece))
        assert piece.voices[0] == chorale.piece.voices[0]
        assert piece.repeats == chorale.piece.repeats


def test_each_staff_of_a_part_has_its_own_key_and_transposition(tmp_path):
    attributes = (
        '<key number="1"><fifths>0</fifths></key><key number="2"><fifths>2</fifths></key>'
        '<transpose number="2"><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>'
    )
    bar = xml_notes("E5:4 <4", "<staff>1</staff>") + xml_notes("D4:4", "<staff>2</staff>")
    pieces = [read(tmp_path, solo(bar, attributes=attributes), part=part) for part in "12"]
    assert [(written(p), p.bars[0].signature) for p in pieces] == [("E5:96", 0), ("C4:96", 0)]
