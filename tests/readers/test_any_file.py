"""Whatever a file holds, it gives a whole piece or a message."""

import re
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

from generator.errors import UserError
from generator.music.codec import piece_from_json, piece_to_json
from generator.readers.melody import read_melody
from generator.render.formats import render
from tests.readers.samples import abc, kern, mei, mei_measure, solo
from tests.readers.strategies import read_pieces
from tests.render.scores import of_class


def assert_whole(piece):
    assert [bar.start for bar in piece.bars] == [0, *(bar.end for bar in piece.bars[:-1])]
    for voice in piece.voices:
        edges = [0, *(tick for note in voice for tick in (note.start, note.end)), piece.length]
        assert edges == sorted(edges)
        assert all(0 <= lyric.offset < note.duration for note in voice for lyric in note.lyrics)
    assert all(0 <= label.tick < piece.length for label in piece.chord_labels)
    assert all(0 <= start <= end <= piece.length for start, end, _ in piece.dynamics)
    lines = {0, *(bar.end for bar in piece.bars)}
    assert all(tick in lines for repeat in piece.repeats for tick in repeat if tick is not None)
    assert all(abs(bar.signature) <= 7 for bar in piece.bars)
    assert piece_from_json(piece_to_json(piece)) == piece


@settings(max_examples=100)
@given(read_pieces())
def test_odd_music_gives_a_whole_piece(piece):
    assert_whole(piece)


@settings(max_examples=25)
@given(read_pieces())
def test_odd_music_is_engraved(piece):
    files = render(piece, ["mid", "musicxml", "svg"])
    ElementTree.fromstring(files["musicxml"])
    drawn = {note.get("id") for note in of_class(files["svg"].decode(), "note")}
    assert drawn >= {f"n{v}-{note.start}" for v, notes in enumerate(piece.voices) for note in notes}


NUMBERED = {
    "abc": abc('Q:1/4=90\nV:1 octave=1 transpose=2\n|:"G7"(3:2:3C2D/2E "_6"F |1 z2 :|2 [CE]2 |]')
    .replace("M:", "P:A2\nM:") + "w: 1.~a\nW: 2. b\n",
    "kern": kern(
        "**kern  **fb  **mxhm", "*M4/4  *  *", "*MM90  *  *", "3%2C  6  C7", "=2  =  =",
        "4.D  .  .", "*-  *-  *-",
    ),
    "musicxml": solo(
        '<sound tempo="90"/><direction><metronome><beat-unit>half</beat-unit><per-minute>40'
        "</per-minute></metronome><staff>1</staff></direction><harmony><root><root-step>C"
        "</root-step><root-alter>1</root-alter></root><kind>major</kind><degree><degree-value>9"
        "</degree-value><degree-alter>0</degree-alter></degree><offset>1</offset></harmony>"
        "<harmony><numeral><numeral-root>5</numeral-root></numeral><inversion>1</inversion>"
        "</harmony><figured-bass><figure><figure-number>6</figure-number></figure><duration>1"
        "</duration></figured-bass><note><pitch><step>C</step><alter>0</alter><octave>4</octave>"
        '</pitch><duration>4</duration><lyric number="1"><text>a</text></lyric></note><forward>'
        '<duration>1</duration></forward><barline><ending type="start" number="1"/>'
        '<repeat direction="backward" times="2"/></barline>',
        attributes="<key><fifths>1</fifths></key><time><beats>4</beats><beat-type>4</beat-type>"
        "</time><transpose><diatonic>0</diatonic><chromatic>0</chromatic><octave-change>0"
        "</octave-change></transpose>",
    ),
    "mei": mei(
        mei_measure(
            '<tuplet num="3" numbase="2"><note pname="c" oct="4" dur="2" dots="1"><verse n="1">'
            '<syl>a</syl></verse></note></tuplet><beatRpt beatdef="1"/>',
            "",
            '<tempo mm="90" mm.unit="4"/><tempo midi.bpm="80"/><fermata tstamp="1"/>'
            '<hairpin tstamp="1" tstamp2="0m+2"/><harm tstamp="1">C7</harm>',
        )
        + mei_measure('<multiRest num="2"/>') + mei_measure('<multiRpt num="2"/>'),
        staves='<staffDef n="1" keysig="1s" trans.semi="2" trans.diat="1"/>',
    ),
}  # fmt: skip


@pytest.mark.parametrize("number", ["9" * 5000, "9" * 400, "999999999", "-999999999", "1e999", "0"])
@pytest.mark.parametrize("kind", NUMBERED)
def test_an_absurd_number_in_any_field(kind, number):
    text = NUMBERED[kind]
    assert_whole(read_melody(text.encode()).piece)
    for found in re.finditer(r"\d+", text):
        with suppress(UserError):
            changed = text[: found.start()] + number + text[found.end() :]
            assert_whole(read_melody(changed.encode()).piece)
