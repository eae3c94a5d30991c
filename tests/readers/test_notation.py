"""Signs around the notes: slurs, breaths, dynamics, fermatas, form, and what nobody sings."""

import pytest

from generator.errors import UserError
from generator.music.piece import Dynamic
from generator.readers.melody import read_choir, read_melody
from generator.render.musicxml import to_musicxml
from tests.readers.samples import abc, kern, mei, mei_measure, mei_notes, solo, written, xml_notes


def reading(text):
    return read_melody(text.encode())


def played(text):
    piece = reading(text).piece
    spans = piece.playing_order()
    return "".join(n.step for a, b in spans for n in piece.voices[0] if a <= n.start < b)


def noted(notes, signs):
    return xml_notes(notes, f"<notations>{signs}</notations>")


def direction(sign):
    return f"<direction><direction-type>{sign}</direction-type></direction>"


MARKED = {
    "abc": abc("!mf!(C D !<(!E) !breath!F | !<)!!f!G4 (|"),
    "musicxml": solo(
        direction("<dynamics><mf/></dynamics>") + noted("C4:1", '<slur type="start"/>')
        + xml_notes("D4:1") + direction('<wedge type="crescendo"/>')
        + noted("E4:1", '<slur type="stop"/>')
        + noted("F4:1", "<articulations><breath-mark/></articulations>")
        + direction('<wedge type="stop"/>'),
        noted("G4:4", '<dynamics><f/></dynamics><slur type="start"/>'),
    ),
    "kern": kern(
        "**kern  **dynam", "*M4/4  *", "(4c  mf", "4d  .", "4e)  <", "4f,  .", "=  =", "1g  [f",
        "*-  *-",
    ),
    "mei": mei(
        mei_measure(
            mei_notes("c4:4", 'xml:id="a"') + mei_notes("d4:4") + mei_notes("e4:4", 'xml:id="b"')
            + mei_notes("f4:4"),
            "",
            '<slur startid="#a" endid="#b"/><dynam tstamp="1">mf</dynam><breath tstamp="4.5"/>'
            '<hairpin form="cres" tstamp="3" tstamp2="1m+1"/>',
        )
        + mei_measure(mei_notes("g4:1"), "", '<dynam tstamp="1">f</dynam>')
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", MARKED)
def test_slurs_breaths_and_dynamics(kind):
    found = reading(MARKED[kind])
    notes = found.piece.voices[0]
    assert [note.step for note in notes if note.slurred] == ["C", "D"]
    assert [note.step for note in notes if note.breath] == ["F"]
    assert found.piece.dynamics == (
        Dynamic(0, 0, "mf"),
        Dynamic(48, 96, "crescendo"),
        Dynamic(96, 96, "f"),
    )
    assert found.remarks == ()


def test_each_voice_keeps_its_own_slurs():
    voices = read_choir(abc("V:S\n(c d) e2|\nV:A\nE (F G2)|\nV:T\n([C,G,]2 [C,A,]2)|").encode())
    slurred = [[note.slurred for note in voice] for voice in voices.piece.voices]
    assert slurred[:2] == [[True, False, False], [False, True, False]]


@pytest.mark.parametrize(
    "text",
    [
        abc("C2 WD2 | E4 |").replace("M:", "U:W=!fermata!\nM:"),
        abc("C2 tD2 | E4 |").replace("M:", "U: t = !fermata!\nM:"),
        abc("C2 [!fermata!DB,]2 | E4 |"),
        solo(xml_notes("C4:2 D4:2") + "<barline><fermata/></barline>", xml_notes("E4:4")),
        solo(
            xml_notes("C4:2 D4:2"),
            '<barline location="left"><fermata/></barline>' + xml_notes("E4:4"),
        ),
        mei(
            mei_measure(mei_notes("c4:2 d4:2"), "", '<fermata tstamp="5"/>')
            + mei_measure(mei_notes("e4:1"))
        ),
    ],
)
def test_fermatas_written_in_other_ways(text):
    assert [close.start for close in reading(text).piece.fermatas] == [48]


def bars(text):
    return [xml_notes(f"{step}4:4") for step in text]


def mei_bar(step, attributes="", controls=""):
    return mei_measure(mei_notes(f"{step}4:1"), attributes, controls)


C, D, E, F, G = bars("CDEFG")
BACK, CUE = 'right="rptend"', 'cue="true"'
UNSEEN, SLASH = 'visible="false"', 'head.shape="slash"'
CODA, JUMP = direction("<coda/>"), direction("<words>D.S. al Coda</words>")
CODAS = {
    "abc": abc('C4 | S D4 | O E4 | F4 "D.S. al Coda"|| O G4 |]'),
    "abc decorations": abc("C4 | !segno!D4 !coda!| E4 | F4 !D.S.alcoda!|| !coda!G4 |]"),
    "musicxml": solo(C, direction("<segno/>") + D + CODA, E, F + JUMP, CODA + G),
    "musicxml on the next bar": solo(C, direction("<segno/>") + D, CODA + E, F + JUMP, CODA + G),
    "kern": kern(
        "**kern", "*M4/4", "1c", "=", "!LO:TX:a:t=segno", "1d", "!LO:TX:t=To Coda", "=", "1e", "=",
        "1f", "!LO:TX:t=D.S. al Coda", "=", "1g", "*-",
    ),
    "mei": mei(
        mei_bar("c") + mei_bar("d", "", '<repeatMark func="segno" tstamp="1"/>')
        + mei_bar("e", "", '<repeatMark func="coda" tstamp="0"/>')
        + mei_bar("f", "", '<dir tstamp="4">D.S. al Coda</dir>') + mei_bar("g")
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", CODAS)
def test_the_coda_sign(kind):
    assert played(CODAS[kind]) == "CDEFDG"


def ordered(order, body):
    return abc(body).replace("M:", f"P:{order}\nM:")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ordered("AABA", "P:A\nC4|\nP:B\nD4|"), "CCDC"),
        (ordered("(AB)2.A", "G4|[P:A]C4|[P:B]D4|"), "GCDCDC"),
        (ordered("BA", "P:A\nC4|1D4:|2E4||\nP:B\nF4:|"), "FFCDCE"),
        (ordered("AABB", "P:A\n|:C4:|\nP:B\n|:D4:|"), "CCDD"),
        (ordered("ABA", "P:A\nG|C3\nP:B\nF|D3|"), "GCFDGC"),
        (ordered("ABA", "P:A\nV:1\nC4|\nV:2\nE,4|\nP:B\nV:1\nD4|\nV:2\nF,4|"), "CDC"),
        (kern("**kern", "*>[A,A,B,A]", "*>A", "1c", "=:|!", "*>B", "1d", "==", "*-"), "CCDC"),
        (
            mei(
                f'<expansion plist="#a #b #a"/><section xml:id="a">{mei_bar("c")}</section>'
                f'<section xml:id="b">{mei_bar("d")}</section>'
            ),
            "CDC",
        ),
        (abc('|:C4|["1" D4:|["2" E4|]'), "CDCE"),
        (abc('|:C4|["Verses"D4:|["Last time"["C"EC]4|]'), "CDCE"),
        (
            mei(
                f'{mei_bar("c")}<ending type="x-ending-1">{mei_bar("d", BACK)}'
                f"</ending><ending>{mei_bar('e')}</ending>"
            ),
            "CDCE",
        ),
    ],
)
def test_orders_of_sections_and_endings(text, expected):
    assert played(text) == expected


def test_an_order_has_a_limit_and_a_missing_part_is_named():
    with pytest.raises(UserError, match="200 parts at most"):
        reading(ordered("((A99)99)99", "P:A\nC4|"))
    assert "A C, names one that is not marked" in reading(ordered("AC", "P:A\nC4|")).remarks[0]


HIDDEN = xml_notes("<4 A4:4", "<voice>2</voice>").replace("<note>", '<note print-object="no">')
UNSUNG = [
    ("hidden notes", solo(C + HIDDEN, D)),
    ("small notes", solo(C + xml_notes("+A4:4", '<type size="cue">whole</type>'), D)),
    ("cue notes", solo(C + xml_notes("<4 A4:4", "<cue/>"), D)),
    ("rhythm slashes", solo(C, xml_notes("B4:4", "<notehead>slash</notehead>"), D)),
    ("hidden notes", abc("C4 & !invisible!A4 | D4 |")),
    ("rhythm slashes", abc("C4 | [K:style=rhythm] B4 | [K:style=normal] D4 |")),
    ("small notes", abc("C4 & !small!A4 | D4 |")),
    (
        "rhythm slashes",
        kern("**kern", "1c", "=", "*head:slash", "1b", "=", "*head:regular", "1d", "*-"),
    ),
    (
        "hidden notes",
        mei(
            mei_measure(f"<chord>{mei_notes('c4:1')}{mei_notes('a4:1', UNSEEN)}</chord>")
            + mei_bar("d")
        ),
    ),
    ("rhythm slashes", mei(mei_bar("c") + mei_measure(mei_notes("b4:1", SLASH)) + mei_bar("d"))),
    ("hidden notes", kern("**kern", "1c 1ayy", "=", "1d", "*-")),
    ("small notes", kern("**kern", "*^", "*  *cue", "1c  1a", "*v  *v", "=", "1d", "*-")),
    (
        "small notes",
        mei(
            mei_measure(f"<chord>{mei_notes('c4:1')}{mei_notes('a4:1', CUE)}</chord>")
            + mei_bar("d")
        ),
    ),
]


@pytest.mark.parametrize(("name", "text"), UNSUNG)
def test_notes_that_nobody_sings_are_left_out_and_named(name, text):
    assert played(text) == "CD"
    assert reading(text).remarks[-1].startswith(f"left out {name} (bar ")


def test_a_small_note_with_a_syllable_of_its_own_is_sung():
    small = xml_notes("G4:4", '<type size="cue">whole</type><lyric><text>O</text></lyric>')
    assert played(solo(small, C)) == "GC"


def test_whatever_else_is_left_out_is_named_with_its_bar():
    text = abc('C4 | "^Organ"TD4 | [Q:1/4=60] .E2 !wobble!E2 |').replace("M:", "Q:1/4=90\nN:x\nM:")
    assert reading(text).remarks == (
        "left out ornaments (bar 2), the text “Organ” (bar 2), articulations (bar 3), "
        "the sign “wobble” (bar 3), changes of tempo, the header's remarks (N:)",
    )


DOUBLE_BAR = "<barline><bar-style>light-light</bar-style></barline>"
REFRAINS = {
    "abc": abc('C4 || "^Refrain"D4 |]'),
    "abc part": abc("C4 ||\nP:Refrain\nD4 |]"),
    "musicxml": solo(C + DOUBLE_BAR, direction("<words>Refrain</words>") + D),
    "musicxml rehearsal": solo(C + DOUBLE_BAR, direction("<rehearsal>Refrain</rehearsal>") + D),
    "kern": kern("**kern", "*M4/4", "1c", "=||", "!LO:TX:a:t=Refrain", "1d", "==", "*-"),
    "mei": mei(mei_bar("c", 'right="dbl"') + mei_bar("d", "", '<dir tstamp="1">Refrain</dir>')),
}


@pytest.mark.parametrize("kind", REFRAINS)
def test_a_refrain_keeps_its_name_and_its_double_bar_through_our_musicxml(kind):
    found = reading(REFRAINS[kind])
    assert found.remarks == ()
    for piece in (found.piece, reading(to_musicxml(found.piece)).piece):
        assert (piece.double_bars, piece.staff_texts) == ((96,), ((96, "Refrain"),))


SPLIT = {
    "abc": abc("G2 B || A2 | F | G3 |]", metre="3/4"),
    "musicxml": solo(
        xml_notes("G4:2 B4:1") + DOUBLE_BAR, *map(xml_notes, ("A4:2", "F4:1", "G4:3")),
        attributes="<time><beats>3</beats><beat-type>4</beat-type></time>",
    ),
    "kern": kern("**kern", "*M3/4", "2g", "4b", "=||", "2a", "=", "4f", "=", "2.g", "==", "*-"),
    "mei": mei(
        mei_measure(mei_notes("g4:2 b4:4"), 'right="dbl"') + mei_measure(mei_notes("a4:2"))
        + mei_measure(mei_notes("f4:4")) + mei_measure(mei_notes("g4:2", 'dots="1"')),
        'meter.count="3" meter.unit="4"',
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", SPLIT)
def test_a_bar_split_after_a_double_bar_adds_up(kind):
    found = reading(SPLIT[kind])
    assert (found.remarks, found.piece.bar_numbers) == ((), (1, 2, 2, 3))
    assert written(found.piece) == "G4:48 B4:24 A4:48 F4:24 G4:72"
