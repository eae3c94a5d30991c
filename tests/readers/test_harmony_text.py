"""Chord symbols, Roman numerals and figures, in every format that can hold them."""

import pytest

from generator.music.metre import Metre
from generator.readers.finishing import Overrides
from generator.readers.melody import read_choir, read_melody
from tests.readers.samples import abc, kern, mei, mei_measure, mei_notes, musicxml, solo, xml_notes


def labels(text, reader=read_melody, **options):
    piece = reader(text.encode(), **options).piece
    return " ".join(f"{label.tick // 24}:{label.text}" for label in piece.chord_labels)


def kinds(text):
    return {label.kind for label in read_choir(text.encode()).piece.chord_labels}


def harmony(step, kind, more="", alter=0):
    root = f"<root><root-step>{step}</root-step><root-alter>{alter}</root-alter></root>"
    return f"<harmony>{root}<kind>{kind}</kind>{more}</harmony>"


def figures(*numbers, more=""):
    rows = (
        "<figure><prefix>sharp</prefix></figure>"
        if number == "#"
        else f"<figure><figure-number>{number}</figure-number></figure>"
        for number in numbers
    )
    return f"<figured-bass>{''.join(rows)}{more}</figured-bass>"


def harm(beat, text):
    return f'<harm staff="1" tstamp="{beat}">{text}</harm>'


SLASH = "<bass><bass-step>F</bass-step><bass-alter>1</bass-alter></bass>"
SYMBOLS = {
    "abc": abc('"Bbm7"D2 "D/f+"A "G7""Em"G- | G2 "N.C."z2 |'),
    "abc symbol line": abc('D2 A G- | G2 G2 |\ns: "Bbm7" "D/F#" "G7" | * "N.C."'),
    "musicxml": solo(
        harmony("B", "minor-seventh", alter=-1)
        + xml_notes("D4:2")
        + harmony("D", "major", SLASH)
        + harmony("G", "dominant")
        + xml_notes("A4:2"),
        harmony("C", "none", "<offset>2</offset>") + xml_notes("G4:4"),
    ),
    "kern": kern(
        "**kern  **mxhm", "*M4/4  *", "2d  B- minor-seventh", "2a  D major/F#", ".  G dominant",
        "=  =", "2g  .", "2r  r", "*-  *-",
    ),
    "mei": mei(
        mei_measure(mei_notes("d4:2 a4:2"), "", harm(1, "B♭m7") + harm(3, "D/F♯") + harm(4, "G7"))
        + mei_measure(mei_notes("g4:1"), "", harm(3, "N.C."))
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", SYMBOLS)
def test_symbols(kind):
    assert labels(SYMBOLS[kind]) == "0:Bbm7 2:D/F# 3:G7 6:N.C."


FIGURES = {
    "abc": abc('"_6""_5"F, "_#"E, "_4-3"G,2 | C,4 |'),
    "abc words": abc("F, E, G,- G, | C,4 |\nw: 6/5 # 4 3"),
    "musicxml": solo(
        figures(6, 5) + xml_notes("F3:1") + figures("#") + xml_notes("E3:1")
        + figures(4, more="<duration>1</duration>") + figures(3) + xml_notes("G3:2"),
        xml_notes("C3:4"),
    ),
    "kern": kern("**kern  **fb", "*M4/4  *", "4F  6 5", "4E  #", "2G  4", ".  3", "*-  *-"),
    "mei": mei(
        mei_measure(
            mei_notes("f3:4 e3:4 g3:2"), "",
            harm(1, "<fb><f>6</f><f>5</f></fb>") + harm(2, "<fb><f>#</f></fb>")
            + harm(3, "<fb><f>4-3</f></fb>"),
        )
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", FIGURES)
def test_figures(kind):
    assert labels(FIGURES[kind]) == labels(FIGURES[kind], read_choir) == "0:6/5 1:# 2:4 3:3"
    assert kinds(FIGURES[kind]) == {"figures"}


def test_figures_that_change_row_by_row():
    assert labels(abc('"_6-5""_4-3"G,4 | "_6/4-5/3"G,3 C, |')) == "0:6/4 2:5/3 4:6/4 6:5/3"


def test_a_tune_without_its_bass_drops_the_figures_and_says_so():
    text = abc('V:1\nc2 d2 | c4 |\nV:2\n"_6"E,2 "_7"G,2 | C,4 |')
    assert read_melody(text.encode()).remarks == ("left out the figures of the bass (bar 1)",)
    assert labels(text) == ""
    assert labels(text, read_choir) == labels(text, part="2") == "0:6 2:7"


def numeral(degree, kind, inversion):
    root = f"<numeral><numeral-root>{degree}</numeral-root></numeral>"
    return f"<harmony>{root}<kind>{kind}</kind><inversion>{inversion}</inversion></harmony>"


NUMERALS = {
    "abc annotations": abc('"_ii6"F,2 "_V7"G,2 |'),
    "abc chords": abc('"ii6"F,2 "V7"G,2 |'),
    "abc words": abc("F,2 G,2 |\nw: ii6 V7"),
    "musicxml": solo(
        numeral(2, "minor", 1) + xml_notes("F3:2")
        + "<harmony><function>V7</function><kind>none</kind></harmony>" + xml_notes("G3:2")
    ),
    "kern": kern("**harm  **kern", "ii6  2F", "V7  2G", "*-  *-"),
    "mei": mei(mei_measure(mei_notes("f3:2 g3:2"), "", harm(1, "ii6") + harm(3, "V7"))),
}  # fmt: skip


@pytest.mark.parametrize("kind", NUMERALS)
def test_numerals(kind):
    assert (labels(NUMERALS[kind], read_choir), kinds(NUMERALS[kind])) == (
        "0:ii6 2:V7",
        {"numeral"},
    )
    assert not any(note.lyrics for note in read_melody(NUMERALS[kind].encode()).piece.voices[0])


@pytest.mark.parametrize(
    "body",
    [
        '"Amen"C "Chorus"D "rit."E "Fine"F |',
        '"^A"C4 | "^B"D4 | "^C"E4 |',
        '"_3"c "_2"d "4"e "_5"f |',
        '"^I"C4 | "^II"D4 |',
        "C D E F |\nw: I am a I",
    ],
)
def test_other_text_is_no_harmony(body):
    assert labels(abc(body)) == ""


def test_symbols_typed_as_text_count_and_a_mistyped_one_is_kept():
    assert labels(abc('"^C"C4 | "^G7"D4 | "^C"E4 |')) == "0:C 4:G7 8:C"
    assert labels(abc('"H7"C2 "Cmoj7"D2 |')) == "0:H7 2:Cmoj7"


def test_symbols_come_from_any_staff_at_sounding_pitch():
    shift = "<attributes><transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"
    clarinet = shift + "</attributes>" + harmony("D", "major", SLASH) + xml_notes("D4:4")
    assert labels(musicxml({"Voice": [xml_notes("G4:4")], "Clarinet": [clarinet]})) == "0:C/E"


def test_symbols_follow_trimming_new_bar_lines_endings_and_jumps():
    text = abc('"F"z4 | "C"C2 E "G"D | D2 "C"C2 |')
    assert labels(text) == labels(text, overrides=Overrides(metre=Metre(3, 4))) == "0:C 3:G 6:C"
    assert labels(abc('|: "C"C4 |1 "G"D4 :|2 E4 |]')) == "0:C 4:G 8:C"
    assert labels(abc('"C"C4 | S E4 !fine!| "G"D4 !D.S.!|]')) == "0:C 8:G 12:C"
