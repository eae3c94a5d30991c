import pytest

from generator.errors import UserError
from generator.music.key import Key
from generator.music.piece import Lyric, Repeat
from tests.readers.samples import kern, read, written


def solo(tokens):
    return kern("**kern", *tokens.split(), "*-")


def test_values_pitches_ties_and_graces(tmp_path):
    piece = read(tmp_path, solo("*M2/1 0C =2 4.b- 8cc# 12d 12e 12f 8qg [4a 4a_ 4a] 2r ="))
    assert written(piece) == "C3:192 Bb4:36 C#5:12 D4:8 E4:8 F4:8 A4:72"
    assert [grace.name for grace in piece.voices[0][-1].graces] == ["G4"]


def test_the_rightmost_spine_is_the_tune_through_splits(tmp_path):
    score = kern(
        "!!!OTL@@DE: Lied",
        "**kern  **dynam  **kern  **text  **text",
        "*M2/4  *  *M2/4  *  *",
        "*^  *  *^  *  *",
        "4G  2C  p  2g  4e  Mor-  Nacht",
        "4A  .  .  .  4f  .  .",
        "*v  *v  *  *  *  *  *",
        "*  *  *v  *v  *  *",
        "=  =  =  =  =",
        "2C  .  2e 2cc;  -gen  .",
        "*-  *-  *-  *-  *-",
    )
    piece = read(tmp_path, score)
    assert (written(piece), piece.title, len(piece.fermatas)) == ("G4:48 C5:48", "Lied", 1)
    assert [note.lyrics for note in piece.voices[0]] == [
        (Lyric("Mor", 1, "begin"), Lyric("Nacht", 2)),
        (Lyric("gen", 1, "end"),),
    ]


def test_key_pickup_changing_metre_and_marked_phrases(tmp_path):
    piece = read(tmp_path, solo("*k[b-] *g:dor *M3/4 =1 {4d = 4g 4a 4b-} = *M2/4 {4cc 4a = 2g} =="))
    assert (piece.key, piece.bars[0].signature, piece.pickup) == (Key.parse("G dorian"), -1, 24)
    assert [str(bar.metre) for bar in piece.bars] == ["3/4", "3/4", "2/4", "2/4"]
    assert [close.end for close in piece.phrase_ends] == [96, 192]


@pytest.mark.parametrize(
    ("tokens", "repeat"),
    [
        ("*M4/4 1c =!|: 1d =:|! 1c ==", Repeat(96, 192)),
        ("*>[A,A,B] *M4/4 *>A 1d = *>B 1c ==", Repeat(0, 96)),
        ("*>[A,A1,A,A2] *M4/4 *>A 1e = *>A1 1d =:|! *>A2 1c ==", Repeat(0, 192, 96)),
    ],
)
def test_repeats(tmp_path, tokens, repeat):
    assert read(tmp_path, solo(tokens)).repeats == (repeat,)


def test_a_second_piece_in_the_file(tmp_path):
    assert (
        written(read(tmp_path, solo("1c") + "!!!OTL: Next\n" + solo("1d"), tune="next")) == "D4:96"
    )


def test_faults_are_placed(tmp_path):
    with pytest.raises(UserError, match="cut short"):
        read(tmp_path, "**kern\n4c\n4d\n")
    with pytest.raises(UserError, match=r"line 4 \(bar 2\).*2 columns"):
        read(tmp_path, kern("**kern", "1c", "=", "4d  4e", "*-"))


def test_a_change_just_before_a_bar_line_begins_after_it(tmp_path):
    piece = read(tmp_path, solo("*M2/4 2c *M3/4 *k[f#] = 2.d = 2.g =="))
    assert [(str(bar.metre), bar.signature) for bar in piece.bars] == [("2/4", 0)] + [
        ("3/4", 1)
    ] * 2
    assert piece.pickup == 0


def test_a_pause_on_a_bar_line_holds_the_note_before_it(tmp_path):
    piece = read(tmp_path, solo("*M2/4 4c 4d =2; 2c =="))
    assert [close.start for close in piece.fermatas] == [24]
