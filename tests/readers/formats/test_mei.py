import re

import pytest

from generator.errors import UserError
from generator.music.metre import Metre
from generator.music.piece import Lyric, Repeat
from tests.readers.samples import mei, mei_measure, read, written


def note(name, value, more="", inside=""):
    return f'<note pname="{name[0]}" oct="{name[1]}" dur="{value}" {more}>{inside}</note>'


@pytest.mark.parametrize("signature", ['key.sig="1s"', 'keysig="1s"'])
def test_accidentals_come_from_the_note_the_bar_or_the_signature(tmp_path, signature):
    first = note("f4", 4) + note("c5", 4, 'accid="s"') + note("f4", 4, "", '<accid accid.ges="n"/>')
    section = mei_measure(first + note("c5", 4, 'tie="i"')) + mei_measure(note("c5", 2) * 2)
    piece = read(tmp_path, mei(section, f'meter.sym="common" {signature}'))
    assert written(piece) == "F#4:24 C#5:24 F4:24 C#5:72 C5:48"


def test_tuplets_chords_graces_and_signs_that_point_at_notes(tmp_path):
    triplet = f'<tuplet num="3" numbase="2"><beam>{note("c4", 8) * 3}</beam></tuplet>'
    spanned = note("d4", 8, 'xml:id="a"') + note("d4", 8) + note("d4", 8, 'xml:id="b"')
    chord = '<chord dur="4"><note pname="c" oct="4"/><note xml:id="c" pname="e" oct="4"/></chord>'
    layer = triplet + spanned + note("f4", 8, 'grace="acc"') + chord + note("e4", 4, 'xml:id="d"')
    controls = (
        '<tupletSpan startid="#a" endid="#b" num="3" numbase="2"/>'
        '<tie startid="#c" endid="#d"/><fermata tstamp="4" staff="1"/>'
    )
    piece = read(tmp_path, mei(mei_measure(layer, controls=controls)))
    assert written(piece) == "C4:8 C4:8 C4:8 D4:8 D4:8 D4:8 E4:48"
    assert len(piece.voices[0][-1].graces) == len(piece.fermatas) == 1


def test_endings_rests_and_a_new_metre(tmp_path):
    whole = note("c4", 1, "", '<verse n="2"><syl wordpos="i">A</syl></verse>')
    section = (
        mei_measure(whole, 'left="rptstart"')
        + mei_measure('<multiRest num="2"/>')
        + '<ending n="1">' + mei_measure("<mRest/>", 'right="rptend"') + "</ending>"
        + '<ending n="2"><scoreDef><meterSig count="3" unit="4"/></scoreDef>'
        + mei_measure(note("c4", 2, 'dots="1"')) + "</ending>"
    )  # fmt: skip
    piece = read(tmp_path, mei(section))
    assert written(piece) == "C4:96 r:288 C4:72"
    assert (piece.repeats, piece.bars[-1].metre) == ((Repeat(0, 384, 288),), Metre(3, 4))
    assert piece.voices[0][0].lyrics == (Lyric("A", 2, "begin"),)


def test_a_transposing_staff_and_an_editors_correction(tmp_path):
    choice = f"<choice><sic>{note('e5', 1)}</sic><corr>{note('c5', 1)}</corr></choice>"
    staves = '<staffDef n="1" trans.semi="-2" trans.diat="-1"/>'
    assert written(read(tmp_path, mei(mei_measure(choice), staves=staves))) == "Bb4:96"


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        (mei_measure(note("c4", 7), 'n="5"'), "bar 5 is damaged ('7' is not a note value)"),
        ("<section>" * 99 + "</section>" * 99, "nest more than"),
        ("", "no measures"),
    ],
)
def test_faults(tmp_path, section, complaint):
    with pytest.raises(UserError, match=re.escape(complaint)):
        read(tmp_path, mei(section))


def test_repeat_signs_for_beats_and_measures_are_played(tmp_path):
    layers = (
        note("c4", 8, 'accid="s"') + note("d4", 8) + "<beatRpt/><halfmRpt/>",
        note("e4", 1), "<mRpt2/>", "<mSpace/>", "<mRpt/>",
    )  # fmt: skip
    piece = read(tmp_path, mei("".join(map(mei_measure, layers))))
    assert written(piece) == ("C#4:12 D4:12 " * 4 + "E4:96 ") * 2 + "E4:96"
