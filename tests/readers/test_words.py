"""Titles, credits, verses and syllables."""

import mido
import pytest

from generator.errors import UserError
from generator.music.piece import Lyric, Verse
from generator.readers.melody import read_choir, read_melody
from generator.readers.page_text import parse_credits
from tests.readers.samples import (
    WALTZ,
    abc,
    kern,
    mei,
    mei_layers,
    mei_measure,
    mei_notes,
    midi,
    musicxml,
    solo,
    timed,
    xml_notes,
)

TUNE = solo(xml_notes("C4:4"))
MEI_TUNE = mei(mei_measure(mei_notes("c4:1")))


def piece(text, **options):
    return read_melody(text if isinstance(text, bytes) else text.encode(), **options).piece


def verse(notes, number=1):
    return " ".join(lyric.text for note in notes for lyric in note.lyrics if lyric.verse == number)


def headed(header):
    return TUNE.replace("<part-list>", f"{header}<part-list>")


def printed(words, attributes=""):
    return f"<credit><credit-words {attributes}>{words}</credit-words></credit>"


def sung(notes, words, extra=""):
    return "".join(
        xml_notes(note, f"{extra}<lyric><text>{word}</text></lyric>")
        for note, word in zip(notes.split(), words.split(), strict=True)
    )


def syllables(*timed_words):
    return [(start, mido.MetaMessage("lyrics", text=word)) for start, word in timed_words]


CREDITED = {
    "abc": abc("C4|").replace("M:", "C:Music: Ann Words: Ben\n%%abc-copyright © Cy\nM:"),
    "musicxml header": headed(
        '<identification><creator type="composer">Ann</creator><creator type="poet">Ben</creator>'
        '<creator type="arranger">Composer / arranger</creator><rights>© Cy</rights>'
        "</identification>" + printed("Ann", 'justify="right"')
    ),
    "musicxml page": headed(
        printed("Ann", 'justify="right"') + printed("Words by Ben") + printed("© Cy")
    ),
    "kern": kern("!!!COM: Ann", "!!!LYR: Ben", "**kern", "1c", "*-", "!!!YEC: &copy; Cy"),
    "mei": MEI_TUNE.replace(
        "</titleStmt>",
        '<composer>Ann</composer><respStmt><persName role="lyricist">Ben</persName></respStmt>'
        "</titleStmt><pubStmt><availability>© Cy</availability></pubStmt>",
    ),
    "midi": midi(
        timed(*WALTZ),
        meta=[
            (0, mido.MetaMessage("text", text="Music: Ann; Words: Ben")),
            (0, mido.MetaMessage("copyright", text="© Cy")),
        ],
    ),
}


@pytest.mark.parametrize("kind", CREDITED)
def test_credits(kind):
    expected = (("composer", "Ann"), ("lyricist", "Ben"), ("rights", "© Cy"))
    assert piece(CREDITED[kind]).credits == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Words and Music: Ann", [("lyricist", "Ann"), ("composer", "Ann")]),
        ("arr. Ann", [("arranger", "Ann")]),
        ("Harmon Tune Book", [("composer", "Harmon Tune Book")]),
        ("Ann, 1850. Setting: Ben", [("composer", "Ann, 1850."), ("arranger", "Ben")]),
    ],
)
def test_a_credit_goes_by_its_label(line, expected):
    assert parse_credits(line, "composer") == expected


VERSES = {
    "abc": abc("C4|\nW:2. Sea and\\tsky\nW:far\\-off\nW:\nW:Refrain:\nW:Sing"),
    "abc text": abc("C4|\n%%begintext\n2. Sea and sky\n%%far-off\n%%endtext\n%%text Refrain: Sing"),
    "abc after a gap": abc("C4|\n\n%%text 2. Sea and sky\n%%text far-off\n%%text Refrain: Sing"),
    "musicxml": headed(printed("2. Sea and sky\nfar-off\n\nRefrain:\nSing")),
    "mei": MEI_TUNE.replace(
        "</body>",
        '</body><back><div><lg n="2"><l>Sea and sky</l><l>far-off</l></lg>'
        "<lg><l>Refrain: Sing</l></lg></div></back>",
    ),
}


@pytest.mark.parametrize("kind", VERSES)
def test_verses_below_the_tune(kind):
    expected = (Verse("2", ("Sea and sky", "far-off")), Verse("Refrain", ("Sing",)))
    assert piece(VERSES[kind]).verses == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (abc("C4|\n\n2. Sea and sky"), "text outside the tune (line 8)"),
        (abc("C4{DE}|"), "grace notes after the last note (bar 1)"),
        (kern("**kern", "1c", "*-", "!! 2. Sea and sky"), "the comments (!!)"),
        (midi(timed(*WALTZ), meta=syllables((0, "a"), (90, "b"))), "words that fall on no note"),
        (midi(timed(*WALTZ), timed(*WALTZ), channels=[0, 9]), "the drums"),
    ],
    ids=["prose", "graces", "comments", "syllable", "drums"],
)
def test_what_has_no_place_is_named(text, name):
    reading = read_melody(text if isinstance(text, bytes) else text.encode())
    assert reading.remarks[-1] == f"left out {name}"


def test_a_placeholder_never_beats_the_real_title():
    page = printed("Ann", 'font-size="9"') + printed("Bells", 'font-size="22"')
    assert piece(headed(page).replace(">Air<", ">Untitled score<")).title == "Bells"
    assert piece(abc("C4|").replace("T:Air", "T:Untitled\nT:Bells")).title == "Bells"
    assert (
        piece(kern("!!!OTL: Untitled", "!!!OTL@EN: Bells", "**kern", "1c", "*-")).title == "Bells"
    )
    named = [(0, mido.MetaMessage("text", text=text)) for text in ("@TUntitled", "@TBells")]
    assert piece(midi(timed(*WALTZ), meta=named, names=["Untitled score"])).title == "Bells"
    parts = '<titlePart type="number">7</titlePart><titlePart type="main">Bells</titlePart>'
    assert piece(MEI_TUNE.replace(">Air<", f">{parts}<")).title == "Bells"


TIED = {
    "abc": abc("C2.-C2|\nw: a b"),
    "musicxml": solo(sung("C4:2", "a", '<tie type="start"/>') + sung("C4:2", "b")),
    "kern": kern("**kern  **text", "[2c  a", "2c]  b", "*-  *-"),
    "mei": mei(mei_measure(mei_notes("c4:2", 'tie="i" syl="a"') + mei_notes("c4:2", 'syl="b"'))),
    "midi": midi([(0, 4, 60)], meta=syllables((0, "a"), (2, "b"))),
}


@pytest.mark.parametrize("kind", TIED)
def test_a_syllable_on_the_second_note_of_a_tie(kind):
    (note,) = piece(TIED[kind]).voices[0]
    assert note.lyrics == (Lyric("a"), Lyric("b", offset=48))


UPPER = xml_notes("E4:3 G4:1 <4", "<voice>1</voice>")
ELSEWHERE = {
    "alto": solo(UPPER + sung("C4:3 D4:1", "a b", "<voice>2</voice>")),
    "lower staff": musicxml({"": [xml_notes("E4:3 G4:1")], " ": [sung("G3:3 B3:1", "a b")]}),
    "left hand": musicxml(
        {"Piano": [xml_notes("E4:3 G4:1")], "Piano 2": [sung("G3:3 B3:1", "a b")]}
    ),
    "abc": abc("V:S\nE3 G|\nV:A\nC3 D|\nw: a b"),
    "kern": kern("**kern  **text  **kern", "2.C  a  2.e", "4D  b  4g", "*-  *-  *-"),
    "mei": mei_layers(
        mei_notes("e4:2", 'dots="1"') + mei_notes("g4:4"),
        mei_notes("c4:2", 'dots="1" syl="a"')
        + '<note pname="d" oct="4" dur="4"><refrain><syl>b</syl></refrain></note>',
    ),
    "midi": midi(
        timed([60, 62], [3, 1]), timed([64, 67], [3, 1]), meta=syllables((0, "a"), (3, "b"))
    ),
}


@pytest.mark.parametrize("kind", ELSEWHERE)
def test_words_under_another_voice_go_to_the_tune(kind):
    notes = piece(ELSEWHERE[kind]).voices[0]
    assert ([note.pitch for note in notes], verse(notes)) == ([64, 67], "a b")


def test_further_verses_under_the_alto_are_kept_but_an_echo_is_not():
    text = abc("V:S\nE F G2|\nw: 1.~a b c\nV:A\nC D E2|\nw: 2.~d e f\nV:T\nz G, G, G,|\nw: g h i")
    reading = read_melody(text.encode())
    assert [verse(reading.piece.voices[0], n) for n in (1, 2)] == ["1. a b c", "2. d e f"]
    assert reading.remarks == ("left out the words of other voices (bar 1)",)
    voices = read_choir(text.encode()).piece.voices
    assert list(map(verse, voices)) == ["1. a b c", "2. d e f", "g h i", ""]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("は る の お が わ は さ ら さ ら", "shift_jis"),
        ("Во по ле бе рё за сто я ла", "cp1251"),
        ("Ти ха я ночь див на я ночь", "koi8-r"),
        ("Il est né le di vin en fant", "cp1252"),
        ("は る の お が わ", "utf-8"),
    ],
)
def test_midi_words_in_old_encodings(words, encoding):
    rows = timed(*WALTZ)
    meta = [
        (start, mido.MetaMessage("lyrics", text=word.encode(encoding).decode("latin-1")))
        for (start, *_), word in zip(rows, words.split(), strict=False)
    ]
    assert verse(piece(midi(rows, meta=meta, names=["Melody"])).voices[0]) == words


def test_midi_words_follow_a_beat_that_ignores_the_grid():
    rows = [(0.83 * start, 0.83 * length, pitch) for start, length, pitch in timed(*WALTZ)]
    reading = read_melody(midi(rows, meta=syllables(*((row[0], "la") for row in rows))))
    assert "the beat was found" in reading.remarks[0]
    assert [len(note.lyrics) for note in reading.piece.voices[0]] == [1] * len(rows)


MANY = {
    "abc": lambda count: abc("C4|" + "\nw: a" * count),
    "musicxml": lambda count: solo(xml_notes("C4:4", "<lyric><text>a</text></lyric>" * count)),
    "kern": lambda count: kern(
        "**kern" + "  **text" * count, "1c" + "  a" * count, "*-" + "  *-" * count
    ),
    "mei": lambda count: mei(
        mei_measure(f'<note pname="c" dur="1">{"<verse><syl>a</syl></verse>" * count}</note>')
    ),
}


@pytest.mark.parametrize("kind", MANY)
def test_the_limit_of_verses(kind):
    assert len(piece(MANY[kind](100)).voices[0][0].lyrics) == 100
    with pytest.raises(UserError, match="over 100 verses"):
        piece(MANY[kind](101))
