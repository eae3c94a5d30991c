import pytest

from generator.errors import UserError
from generator.music.key import Key
from generator.music.metre import Metre
from generator.readers.finishing import Overrides
from generator.readers.melody import read_melody
from tests.readers.samples import EXAMPLE, abc, read, written

HYMN = EXAMPLE.read_text()
UNMARKED = "\n".join(line for line in HYMN.replace("H", "").split("\n") if line[:2] != "w:")


def places(piece, closes=None):
    return [piece.place(close.start) for close in (piece.phrase_ends if closes is None else closes)]


@pytest.mark.parametrize(
    ("signature", "body", "key"),
    [
        ("G", "G A B c | d2 B G | A c B A | G4", "G major"),
        ("G", "G A B c | d2 B G | G F G A | B4", "G major"),
        ("G", "E G B e | e d B G | A c B A | G F G2", "G major"),
        ("G", "E F G A | B2 c B | A G F ^D | E4", "E minor"),
        ("C", "D F A B | c B A G | A F E C | D4", "D dorian"),
        ("C", "G B d f | e d f d | c B A F | G4", "G mixolydian"),
        ("C", "E F G A | B c B A | G F E F | G F E2", "E phrygian"),
        ("C", "F A c _B | A G F d | c _B G E | F4", "F major"),
        ("C", "C E G2 | F D C2 | [K:A] A c e d | c B A G | A4", "A major"),
    ],
)
def test_keys(tmp_path, signature, body, key):
    assert str(read(tmp_path, abc(body, signature)).key) == key


def test_a_given_key_is_taken_but_not_a_foreign_one(tmp_path):
    piece = read(tmp_path, HYMN, overrides=Overrides(key=Key.parse("Em")))
    assert (str(piece.key), written(piece)) == ("E minor", written(read(tmp_path, HYMN)))
    with pytest.raises(UserError, match=r"not in E♭ major.*--transpose"):
        read(tmp_path, HYMN, overrides=Overrides(key=Key.parse("Eb")))


def test_inferred_phrases_include_the_fermatas_that_were_taken_away(tmp_path):
    piece = read(tmp_path, UNMARKED)
    assert set(places(piece)) >= {(4, 1), (8, 1), (12, 1), (16, 1)}
    assert all(8 * 24 <= end - start <= 16 * 24 for start, end in piece.phrases)
    assert not piece.fermatas


def test_a_lone_last_fermata_does_not_make_one_phrase_of_the_tune(tmp_path):
    piece = read(tmp_path, UNMARKED.replace("G3", "HG3"))
    assert places(piece, piece.fermatas) == [(16, 1)]
    assert len(piece.phrase_ends) >= 4


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (None, [(4, 1), (8, 1), (12, 1), (16, 1)]),
        ("none", []),
        ("2:3, 8,16", [(2, 3), (8, 1), (16, 1)]),
    ],
)
def test_fermatas_as_asked(tmp_path, asked, expected):
    piece = read(tmp_path, HYMN, overrides=Overrides(fermatas=asked))
    assert places(piece, piece.fermatas) == expected


def test_fermatas_on_all_phrases_or_in_no_such_bar(tmp_path):
    piece = read(tmp_path, UNMARKED, overrides=Overrides(fermatas="all"))
    assert piece.fermatas == piece.phrase_ends
    for asked, complaint in (
        ("40", "run from 0 to 16"),
        ("4:9", "no note"),
        ("end", "not a place"),
    ):
        with pytest.raises(UserError, match=complaint):
            read(tmp_path, HYMN, overrides=Overrides(fermatas=asked))


def test_a_stray_fermata_hides_no_other_phrase_end(tmp_path):
    tune = "C/>C/ | D C F | E2 C/>C/ | D C G | F2 C/>C/ | c A F | E HD B/>B/ | A F G | F2 |]"
    piece = read(tmp_path, abc(tune, "F", "3/4"))
    assert places(piece) == [(2, 1), (4, 1), (6, 2), (8, 1)]
    assert places(piece, piece.fermatas) == [(6, 2)]


@pytest.mark.parametrize(
    ("words", "end"),
    [
        ("We walk a-long the sand-y shore; the tide is com-ing in to-day a-gain", (2, 4)),
        ("We walk a-long the sand-y shore at dawn; the tide is com-ing in a-gain", (3, 2)),
    ],
)
def test_the_words_say_where_even_notes_pause(tmp_path, words, end):
    piece = read(tmp_path, abc(f"C E G E | F A G E | D F E G | A F D B, | D C3 |\nw: {words}"))
    assert places(piece)[:-1] == [end]


def test_a_given_metre_moves_the_bar_lines_and_no_note(tmp_path):
    text = abc("D G2 A | B2 c B- | B A G3 :| D G2 A | B2 A G- | G2")
    piece = read(tmp_path, text, overrides=Overrides(metre=Metre(3, 4)))
    assert (piece.metre, piece.pickup) == (Metre(3, 4), 24)
    assert (written(piece), piece.repeats) == (
        written(read(tmp_path, text)),
        read(tmp_path, text).repeats,
    )
    assert piece.repeats[0].end in {bar.start for bar in piece.bars}


def test_a_tune_without_bar_lines(tmp_path):
    line = "D G G A B c B A B G A B ^c d3 d e d c B c B A G A B G F G3"
    metred = read(tmp_path, abc(line))
    assert (metred.pickup, len(metred.bars)) == (24, 9)
    free = read(tmp_path, abc(line, metre="none"))
    assert free.metre is None
    assert [bar.end for bar in free.bars] == [close.end for close in free.phrase_ends]
    assert len(free.bars) > 1


def test_a_line_of_the_poem_ends_a_phrase_before_an_upbeat():
    music = "E2 G3/2 E/ | A3 G | F3/2 E/ D C | D3 E | F G A2- | A G F2- | F E D D | C4 |]"
    words = (
        "w: Ring out the bells, and let the val-ley hear, "
        "Till all the hills_ re-ply_ from far and near."
    )
    piece = read_melody(abc(f"{music}\n{words}").encode()).piece
    assert [piece.place(close.start) for close in piece.phrase_ends] == [(4, 1), (8, 1)]


def test_no_phrase_ends_on_the_short_last_note_of_a_melisma():
    line = "G2 A B>c B | A2 F D>E F | G2 E E>^D E | F2 ^D B,2"
    words = "w: The lamp is lit,_ and, all is still,_ a-cross the hill_ at eve-_ning."
    text = f"X:1\nM:6/8\nL:1/8\nK:Em\nE | {line}\n{words}\nE | {line} |]\n{words}\n"
    piece = read_melody(text.encode()).piece
    assert [piece.place(close.start) for close in piece.phrase_ends] == [(4, 2), (8, 2)]
