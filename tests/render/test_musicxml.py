from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import music21
import pytest
from hypothesis import given, settings
from mido import MidiFile

from generator.music.piece import ChordLabel, Credit, Dynamic, Lyric, PhraseEnd, Repeat, Verse
from generator.render.annotations import Mark
from generator.render.formats import Sound, rehearsal, render
from generator.render.musicxml import to_musicxml
from tests.render.scores import HYMN, changed, line, odd_pieces, piece_of, sung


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


def test_every_voice_keeps_its_own_words():
    score = read_back(sung(HYMN, "Now the day", voices=range(4)))
    assert [[n.lyric for n in p.flatten().notes[:3]] for p in score.parts] == [
        ["Now", "the", "day"]
    ] * 4


def test_a_slur_runs_from_its_first_note_to_the_end_of_its_last_tie():
    piece = changed(changed(piece_of("C5 D5 E5 F5:48 G5"), 0, 1, slurred=True), 0, 2, slurred=True)
    (slur,) = read_back(piece).flatten().getElementsByClass("Slur")
    assert [(n.step, n.measureNumber) for n in (slur.getFirst(), slur.getLast())] == [
        ("D", 1),
        ("F", 2),
    ]


def test_only_a_word_that_is_held_within_its_phrase_has_an_extender():
    piece = sung(
        piece_of("C5 " * 9, phrase_ends=(PhraseEnd(120, 144),)), "A- _ men _ so be _ it is"
    )
    held = [w.findtext("text") for w in tree(piece).iter("lyric") if w.find("extend") is not None]
    assert held == ["men"]


def test_notes_that_share_a_syllable_in_every_verse_are_slurred():
    piece = sung(
        piece_of("C5 " * 8), "Si- _ lent night _ all calm _", "Ho- _ ly is the night now _"
    )
    found = read_back(piece).flatten()
    spans = [[found.elementOffset(n) for n in slur] for slur in found.getElementsByClass("Slur")]
    assert spans == [[0, 1], [6, 7]]


def test_a_syllable_on_the_second_note_of_a_tie_has_its_own_head():
    words = (Lyric("saints"), Lyric("all", 2), Lyric("the", 2, offset=24))
    piece = changed(piece_of("C5:48 D5:48"), 0, 0, lyrics=words)
    notes = read_back(piece).flatten().notes
    assert [[(w.number, w.text) for w in n.lyrics] for n in notes] == [
        [(1, "saints"), (2, "all")], [(2, "the")], [],
    ]  # fmt: skip
    assert_comes_back(piece)


def test_breaths_and_dynamics_come_back_in_each_part():
    signs = (Dynamic(24, 24, "mf"), Dynamic(48, 96, "crescendo"))
    for part in read_back(changed(replace(HYMN, dynamics=signs), 1, 2, breath=True)).parts:
        flat = part.flatten()
        assert [(d.offset, d.value) for d in flat.getElementsByClass("Dynamic")] == [(1, "mf")]
        assert len(flat.getElementsByClass("Crescendo")) == 1
        breaths = [(n.offset, a.name) for n in flat.notes for a in n.articulations]
        assert breaths == ([(2, "breath mark")] if part.partName == "Alto" else [])


def test_credits_rights_and_verses_of_text_come_back():
    credits = {"composer": "A & B", "lyricist": "C", "rights": "Free", "source": "Encoded by D"}
    piece = replace(
        HYMN,
        credits=tuple(map(Credit._make, credits.items())),
        verses=(Verse("4", ("One", "two")),),
    )
    score = read_back(piece)
    facts = score.metadata
    assert (facts.composer, facts.lyricist, facts.copyright) == ("A & B", "C", "Free")
    assert "Fermata" in facts.software
    assert tree(piece).findtext("identification/source") == "Encoded by D"
    assert "4. One\ntwo" in [box.content for box in score.getElementsByClass("TextBox")]


def test_chord_symbols_come_back_with_their_notes_and_places():
    labels = {0: "Bb7", 36: "F#m/A", 96: "Cadd9", 120: "", 144: "Fine"}
    piece = piece_of(
        "C5:96 C5:96", chord_labels=tuple(ChordLabel(*pair) for pair in labels.items())
    )
    found = read_back(piece).flatten().getElementsByClass("ChordSymbol")
    assert [(c.offset, c.bass().name, {p.name for p in c.pitches}) for c in found] == [
        (0, "B-", {"B-", "D", "F", "A-"}), (1.5, "A", {"F#", "A", "C#"}), (4, "C", set("CEGD")),
    ]  # fmt: skip
    assert [words.text for words in tree(piece).iter("words")] == ["Fine"]


def test_figures_stand_before_their_bass_note_with_their_durations():
    labels = (ChordLabel(168, "6/4", "figures"), ChordLabel(192, "7/#", "figures"))
    bass = tree(replace(HYMN, chord_labels=labels)).findall("part")[-1]
    stacks = [
        [[sign.text for sign in f] for f in s.iter("figure")] for s in bass.iter("figured-bass")
    ]
    assert stacks == [[["6"], ["4"]], [["7"], ["sharp"]]]
    elements = list(bass.find("measure[figured-bass]"))
    assert [e.findtext("duration") for e in elements[-3:]] == ["24", "24", "48"]
    assert elements[-1].get("id") == "n3-168"


def test_numerals_stand_below_the_bass():
    data = render(HYMN, ["musicxml"], numerals=[(0, "G: I"), (48, "V")])["musicxml"]
    bass = music21.converter.parseData(data, format="musicxml").parts[-1].flatten()
    words = [(w.offset, w.content, w.placement) for w in bass.getElementsByClass("TextExpression")]
    assert words == [(0, "G: I", "below"), (2, "V", "below")]


def test_a_choir_of_three_has_three_parts_in_every_format():
    piece = replace(HYMN, voices=(*HYMN.voices[:2], (), HYMN.voices[3]), choir="sab")
    names = ["Soprano", "Alto", "Baritone"]
    assert [part.partName for part in read_back(piece).parts] == names
    files = render(piece, ["mid", "svg"])
    assert [track.name for track in MidiFile(file=BytesIO(files["mid"])).tracks[1:]] == names
    assert b"tenor" not in files["svg"]
    assert list(rehearsal(piece, Sound(tempo=240))) == [name.lower() for name in names]
