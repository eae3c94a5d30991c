from dataclasses import replace
from xml.etree import ElementTree

import music21
import pytest
from hypothesis import given, settings

from generator.music.piece import Lyric, Repeat
from generator.render.annotations import Mark
from generator.render.musicxml import to_musicxml
from tests.render.scores import HYMN, line, odd_pieces, piece_of


def read_back(piece):
    return music21.converter.parseData(to_musicxml(piece), format="musicxml")


def sounding(part):
    """(start, end, pitch, step, alteration) in ticks, with ties joined."""
    notes = []
    for note in part.flatten().notes:
        start, end = round(note.offset * 24), round((note.offset + note.quarterLength) * 24)
        if note.tie and note.tie.type != "start":
            start = notes.pop()[0]
        notes.append((start, end, note.pitch.midi, note.step, note.pitch.alter))
    return notes


def assert_comes_back(piece):
    expected = [[(n.start, n.end, n.pitch, n.step, n.alter) for n in v] for v in piece.voices]
    assert [sounding(part) for part in read_back(piece).parts] == expected


def tree(piece, **options):
    return ElementTree.fromstring(to_musicxml(piece, **options))


def signs(piece, **options):
    return [note.findtext("accidental") for note in tree(piece, **options).iter("note")]


def test_music21_finds_the_parts_key_metre_pickup_fermatas_and_title():
    score = read_back(HYMN)
    assert [part.partName for part in score.parts] == ["Soprano", "Alto", "Tenor", "Bass"]
    assert score.metadata.bestTitle == "Evening"
    first = score.parts[0].measure(0)
    assert (first.keySignature.sharps, first.timeSignature.ratioString) == (1, "4/4")
    assert first.paddingLeft == 3
    assert [n.offset for n in score.parts[0].flatten().notes if n.expressions] == [3, 9]
    assert [n.offset for n in score.parts[2].flatten().notes if n.expressions] == [3.5, 9]


def test_bachs_chorales_come_back(corpus):
    for chorale in corpus.chorales[::60]:
        assert_comes_back(chorale.piece)


@settings(max_examples=40)
@given(odd_pieces())
def test_any_rhythm_comes_back(piece):
    assert_comes_back(piece)


def test_repeats_and_endings_unfold_as_they_are_played():
    piece = piece_of("C4:96 D4:96 E4:96 F4:96 G4:96", repeats=(Repeat(96, 288, 192),))
    played = read_back(piece).expandRepeats().flatten().notes
    assert "".join(note.step for note in played) == "CDEDFG"


def test_a_bar_split_for_no_repeat_is_printed_whole():
    numbers = [m.get("number") for m in tree(HYMN).find("part")]
    assert numbers == ["0", "1", "1a", "2", "3"]
    assert len(tree(replace(HYMN, repeats=())).find("part")) == 4


def test_a_sign_holds_to_the_bar_line_and_is_then_taken_back():
    piece = piece_of("C#5 C#5 F5 F#5 C5 F#5 C5 C5", signature=1)
    assert signs(piece) == ["sharp", None, "natural", "sharp", "natural", None, None, None]


def test_a_sign_tied_over_the_bar_line_is_written_again_on_the_next_note():
    assert signs(piece_of("C5:72 Bb4:48 Bb4:72")) == [None, "flat", None, "flat"]


def test_voices_on_one_staff_each_get_their_own_signs():
    piece = piece_of("G#4:48 B4:48", "E4 G#4 G4:48", "", "")
    assert signs(piece, closed=True)[:5] == ["sharp", None, None, "sharp", "natural"]


def test_verses_and_grace_notes_come_back():
    piece = piece_of("C5:48 D5:72")
    first, second = piece.voices[0]
    words = (Lyric("Glo", 1, "begin"), Lyric("Ü", 2))
    voice = replace(first, lyrics=words), replace(second, graces=line("F#5:6 E5:6"))
    notes = list(read_back(replace(piece, voices=(voice,))).flatten().notes)
    assert [(w.text, w.number, w.syllabic) for w in notes[0].lyrics] == [w[:3] for w in words]
    assert [n.name for n in notes if n.duration.isGrace] == ["F#", "E"]


def test_text_stays_text():
    piece = replace(HYMN, title="<b>&amp;</b>\x00\x1b\udc80]]>")
    assert tree(piece).findtext("work/work-title") == "<b>&amp;</b> ]]>"


@pytest.mark.parametrize(("tune", "clef"), [("C2 G3 A4 E4", "F"), ("G3 D4 E5 G4", "G")])
def test_a_melody_has_the_clef_of_its_range(tune, clef):
    assert [sign.text for sign in tree(piece_of(tune), closed=True).iter("sign")] == [clef]


def test_a_mark_colours_the_notes_that_sound_at_its_places():
    score = tree(HYMN, marks=[Mark(((0, 24), (3, 30)), "fifths")])
    assert [n.get("id") for n in score.iter("note") if n.get("color")] == ["n0-24", "n3-24"]
    assert [words.text for words in score.iter("words")] == ["fifths"]
