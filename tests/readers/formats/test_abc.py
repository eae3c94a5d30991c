import pytest

from generator.errors import UserError
from generator.music.key import Key
from generator.music.piece import Lyric, Repeat
from generator.readers.formats.abc import read_abc
from generator.readers.melody import read_melody
from tests.readers.samples import EXAMPLE, abc, read, saved, written


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("C, C c c'", "C3:24 C4:24 C5:24 C6:24"),
        ("C2 D/ E/2 F3/4 G//", "C4:48 D4:12 E4:12 F4:18 G4:6"),
        ("^F G F =F | F4", "F#4:24 G4:24 F#4:24 F4:24 F4:96"),
        ("C2 ^F2- | F2 F2", "C4:48 F#4:96 F4:48"),
        ("C- C- C2- | C -C2 D", "C4:168 D4:24"),
        ("C>D E<F | (G>.A) B>>c", "C4:36 D4:12 E4:12 F4:36 G4:36 A4:12 B4:42 C5:6"),
        ("(3CDE (3:2:2 F2G", "C4:16 D4:16 E4:16 F4:32 G4:16"),
        ("{F}(3E(D)E C2", "E4:16 D4:16 E4:16 C4:48"),
        ('"Am"C "^rit."~D !trill!E +pp+TF', "C4:24 D4:24 E4:24 F4:24"),
        ("[CEG]2 [D2F2]- | [DF]4", "G4:48 F4:144"),
        ("C z x D | Z2 | E4", "C4:24 r:48 D4:24 r:192 E4:96"),
        ("C D \\\n% aside\nE F % remark", "C4:24 D4:24 E4:24 F4:24"),
        ("C2 [L:1/8] D2 [K:D] F2", "C4:48 D4:24 F#4:24"),
        ("“G7”B d’ „C“c2", "B4:24 D6:24 C5:48"),
        ('"F#m"A2 "Bb"Bb | "^“slow”"c4', "A4:48 B4:24 B5:24 C5:96"),
        ("G4 & C D E F | A4", "G4:96 A4:96"),
        ("C4 |\n\nD4 |\n\nPlayed slowly at weddings.", "C4:96 D4:96"),
    ],
)
def test_notes(tmp_path, body, expected):
    assert written(read(tmp_path, abc(body))) == expected


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("Gm", "F4 Bb4 E4b"),
        ("G Dorian", "F4 Bb4 E4"),
        ("bm", "F#4 B4 E4"),
        ("D Phr ^f", "F#4 Bb4 E4b"),
        ("D exp _e", "F4 B4 E4b"),
        ("G clef=treble-8", "F#3 B3 E3"),
        ("C transpose=-2", "Eb4 A4 D4"),
    ],
)
def test_key_fields(tmp_path, key, expected):
    names = written(read(tmp_path, abc("F B E z", key))).replace(":24", "")
    assert names == expected.replace("E4b", "Eb4")


def test_the_unit_follows_the_metre_when_none_is_given(tmp_path):
    assert written(read(tmp_path, "X:1\nM:2/4\nK:C\nC8|")) == "C4:48"
    assert written(read(tmp_path, "X:1\nM:3/2\nK:C\nC12|")) == "C4:144"


def test_metres_change_and_a_named_mode_is_kept(tmp_path):
    piece = read(tmp_path, abc("E | A2 B c |\nM:3/4\nd e f | e2 c |", "Ador"))
    assert [str(bar.metre) for bar in piece.bars] == ["4/4", "4/4", "3/4", "3/4"]
    assert (piece.key, piece.pickup) == (Key.parse("A dorian"), 24)


@pytest.mark.parametrize(
    ("body", "repeats"),
    [
        ("C4 | D4 :| E4 | C4 :|", [Repeat(0, 192), Repeat(192, 384)]),
        ("C4 |: D4 :: E4 :| C4", [Repeat(96, 192), Repeat(192, 288)]),
        ("C4 |1 D4 :|2 E4 || F4 | C4 :|", [Repeat(0, 192, 96), Repeat(288, 480)]),
        ("C4 | [1 D4 :| [2 C4 :|", [Repeat(0, 192, 96)]),
    ],
)
def test_repeats(tmp_path, body, repeats):
    assert list(read(tmp_path, abc(body)).repeats) == repeats


@pytest.mark.parametrize(
    ("body", "heard"),
    [
        ('D4 | "Fine"C4 || E4 | G4 "D.C. al Fine" ||', "DCEGDC"),
        ("G4 | !segno!D4 | !fine!C4 | E4 !D.S.!|", "GDCEDC"),
        ('D4 "To Coda"| E4 "D.C. al Coda"|| C4 |]', "DEDC"),
        ("G4 |1 D4 :|2 E4 :|3 C4 |]", "GDGEGC"),
    ],
)
def test_jumps_and_third_endings_are_written_out(tmp_path, body, heard):
    reading = read_melody(saved(tmp_path, abc(body)))
    played = [
        note.step
        for start, end in reading.piece.playing_order()
        for note in reading.piece.voices[0]
        if start <= note.start < end
    ]
    assert "".join(played) == heard
    assert "written out" in reading.remarks[0]


def test_graces_fermatas_and_words(tmp_path):
    piece = read(tmp_path, abc('{AB}c D z E | HF4 |\nw: sch\\"o-ne_ Welt\nw: a~b * c'))
    first, second, third, last = piece.voices[0]
    assert [grace.name for grace in first.graces] == ["A4", "B4"]
    assert first.lyrics == (Lyric("schö", 1, "begin"), Lyric("a b", 2))
    assert (second.lyrics, third.lyrics) == ((Lyric("ne", 1, "end"),), (Lyric("c", 2),))
    assert last.lyrics == (Lyric("Welt"),)
    assert [close.start for close in piece.fermatas] == [last.start]


def word_remarks(folder, body):
    return [remark for remark in read_melody(saved(folder, abc(body))).remarks if "w:" in remark]


@pytest.mark.parametrize("number", ["1.", "1)", "1", "12."])
def test_a_verse_number_takes_no_note(tmp_path, number):
    spaced, joined = (
        read(tmp_path, abc(f"C D E2 |\nw: {number}{gap}A-ma-zing")) for gap in (" ", "~")
    )
    assert spaced.voices == joined.voices


def test_a_verse_number_may_be_given_a_note(tmp_path):
    notes = read(tmp_path, abc("C D E2 |\nw: 1.~ In the")).voices[0]
    assert [note.lyrics[0].text for note in notes] == ["1.", "In", "the"]


def test_syllables_without_a_note_are_reported(tmp_path):
    (remark,) = word_remarks(tmp_path, "G | C2 D2 | E4 |\nw: O praise the Lord, all ye")
    assert "more syllables than notes in bar 2" in remark and "“all ye”" in remark
    assert not word_remarks(tmp_path, "C2 D2 |\nw: Praise him_ * |")


@pytest.mark.parametrize("other", ["", "\nw: a b c d e f"])
def test_a_forgotten_hyphen_is_reported(tmp_path, other):
    (remark,) = word_remarks(tmp_path, "G | E A G c | c3 |\nw: our help in ages past" + other)
    assert "fewer syllables than notes in bar 1" in remark and "hyphen" in remark


@pytest.mark.parametrize(
    "body",
    [
        "C D E F | E D C2 |\nw: a b c d e",
        "C D E (F | E4) |\nw: a b c d",
        "C D E F- | F4 |\nw: a b c d",
        "C D E F | G3 G |\nw: a b c d e Sing\nw: a b c d e",
        "C D E F | G A B c || c4 |\nw: a b c d e f g h Sing\nw: a b c d e f g h",
        "C D E F | G A B c | c4 |\nw: a b c d Sing a-loud to him\nw: a b c d\nw:",
    ],
)
def test_a_last_melisma_or_a_refrain_is_no_fault(tmp_path, body):
    assert not word_remarks(tmp_path, body)


def test_the_examples_lines_end_under_its_fermatas():
    reading = read_melody(EXAMPLE)
    held = {close.start for close in reading.piece.fermatas}
    ends = [word.text for n in reading.piece.voices[0] if n.start in held for word in n.lyrics]
    assert ends == ["grey,", "bay.", "one,", "done."]
    assert not reading.remarks


def test_a_tune_is_chosen_by_number_place_or_title(tmp_path):
    book = "A book of airs\n\nX:07\nT:Early Light\nK:C\nC8|\n\nX:9\nT:Late Light\nK:C\nD8|\n"
    steps = [read(tmp_path, book, tune=t).voices[0][0].step for t in (None, "7", "9", "2", "late")]
    assert steps == ["C", "C", "D", "D", "D"]
    with pytest.raises(UserError, match=r"several tunes match.*--tune.*7 Early Light; 9 Late"):
        read(tmp_path, book, tune="light")


@pytest.mark.parametrize(
    ("body", "remark"),
    [
        ("C4 | D4 E | F4 | G4", "bar 2 does not add up"),
        ("G | C4 | D3 | E4 | F5 | G3", "bars 2, 4 do not add up"),
        ("C2 | D2 | E2 | F2", "no bar fills 4/4"),
        ("G | C4 | D3 | E | F4 | G3 :| C4 | C2", ""),
    ],
)
def test_miscounted_bars_are_named(tmp_path, body, remark):
    remarks = read_melody(saved(tmp_path, abc(body))).remarks
    assert [said[: len(remark)] for said in remarks] == [remark] * bool(remark)


def test_voices_are_parts(tmp_path):
    duet = abc('V:1\nG4|\nV:2 name="Cello"\nC,4|\n[V:1] A4|\n[V:2] F,4|')
    assert written(read(tmp_path, duet)) == "G4:96 A4:96"
    assert written(read(tmp_path, duet, part="cello")) == "C3:96 F3:96"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (abc('C4 | "Am D4'), r'line 6 \(bar 2\).*" is never closed'),
        (abc("C4 | D/0"), "bar 2.*length"),
        (abc("C4 | D F# A2 |"), r"bar 2.*write F# as \^F"),
        (abc("C4 | B♭4"), "bar 2.*write B♭ as _B"),
        (abc("F G A Bb | c4 |"), "bar 1.*write B flat as _B"),
        (abc("C4 |\nPraise him"), "line 7.*lyrics with w:"),
        (abc("C4", key="Q"), "K:Q is not a key"),
        ("X:1\nT:Air\nCDEF|", "before any K: line"),
    ],
)
def test_faults_are_placed(tmp_path, text, complaint):
    with pytest.raises(UserError, match=complaint):
        read(tmp_path, text)


def test_a_full_bar_at_the_end_of_a_line_needs_no_bar_line(tmp_path):
    lined = read(tmp_path, abc("C4|^F2 G2|\nF4|1 C4:|2 C4|]"))
    assert read(tmp_path, abc("C4|^F2 G2\nF4\n|1 C4\n:|2 C4|]")) == lined
    assert read(tmp_path, abc("C4|^F2\nG2|F4|1 C4:|2 C4|]")) == lined


def test_a_block_of_text_is_not_music(tmp_path):
    piece = read(tmp_path, abc("C4|\n%%begintext\nA faded cafe\n\nSing on\n%%endtext\nD4|]"))
    assert written(piece) == "C4:96 D4:96"


@pytest.mark.parametrize(
    ("body", "repeats"),
    [
        ("C4 || D4 | E4 :|", [Repeat(96, 288)]),
        ("|: C4 || D4 | E4 :|", [Repeat(0, 288)]),
        ("C4 | D4 ||1 E4 :|2 F4 |]", [Repeat(0, 288, 192)]),
        ("G | C4 || D4 | E3 :|", [Repeat(0, 288)]),
        ("G | C3 || G | D4 | E3 :|", [Repeat(96, 288)]),
        ("C4 :| D4 || E4 :|", [Repeat(0, 96), Repeat(192, 288)]),
    ],
)
def test_an_unopened_repeat_goes_back_to_the_last_double_bar(tmp_path, body, repeats):
    assert list(read(tmp_path, abc(body)).repeats) == repeats


def test_three_passes_are_remarked_on(tmp_path):
    remarks = read_melody(saved(tmp_path, abc("|:: C4 | D4 ::|"))).remarks
    assert any("three passes" in remark for remark in remarks)


@pytest.mark.parametrize("bar", ["C2 HD2 |", "C2 D2 !fermata!|", "C2 D2 Hy |"])
def test_a_fermata_on_a_bar_line_holds_the_note_before_it(tmp_path, bar):
    assert [close.start for close in read(tmp_path, abc(f"{bar} E2 F2 |")).fermatas] == [48]


def test_a_breath_is_taken_after_the_note_that_bears_its_sign():
    tones = read_abc(abc("C !breath!D E F !breath!| G4")).staves[0].notes
    assert [tone.breath for tone in tones] == [False, True, False, True, False]


def test_a_voices_name_is_not_its_clef(tmp_path):
    assert written(read(tmp_path, abc('V:1 name="tenor" clef=treble-8\nc4'))) == "C4:96"


@pytest.mark.parametrize("title", ["à", "cœur", "Air in B♭", "€"])
def test_one_odd_letter_does_not_hide_utf_8(tmp_path, title):
    assert read(tmp_path, abc("C4").replace("Air", title)).title == title


def test_an_old_macs_letters_do_not_cost_the_tune(tmp_path):
    assert (
        written(read(tmp_path, abc("C4").replace("Air", "Grüße Å").encode("mac_roman"))) == "C4:96"
    )
