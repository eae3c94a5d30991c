from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

from generator.errors import UserError
from generator.music.metre import Bar
from generator.music.piece import Credit, PhraseEnd
from generator.render import engraving
from generator.render.annotations import Mark
from generator.render.engraving import incipit, to_svg, to_svgs
from generator.render.follow import cues
from generator.render.formats import render
from generator.render.performance import perform
from tests.render.scores import COMMON, HYMN, SVG, changed, odd_pieces, of_class, piece_of, texts


def assert_all_drawn(piece, layout):
    drawn = {note.get("id") for note in of_class(to_svg(piece, layout=layout), "note")}
    assert drawn == {cue.id for cue in cues(piece, perform(piece))}
    assert drawn >= {f"n{v}-{note.start}" for v, voice in enumerate(piece.voices) for note in voice}


def test_a_hymn_has_two_staves_every_bar_ties_beams_and_fermatas():
    svg = to_svg(HYMN)
    counts = {
        name: len(of_class(svg, name)) for name in ("measure", "staff", "tie", "beam", "fermata")
    }
    assert counts == {"measure": 5, "staff": 10, "tie": 0, "beam": 1, "fermata": 4}
    assert len(of_class(to_svg(piece_of("C4:72 D4:48")), "tie")) == 1


@pytest.mark.parametrize(
    ("voice", "up"), [("soprano", True), ("alto", False), ("tenor", True), ("bass", False)]
)
def test_stems_go_by_voice(voice, up):
    stems = [of_class(note, "stem")[0][0].get("d") for note in of_class(to_svg(HYMN), voice)]
    ends = [stem.split()[1].split("V") for stem in stems]
    assert {int(tip) < int(root) for root, tip in ends} == {up}


def test_every_note_of_bachs_is_drawn(corpus):
    for chorale in corpus.chorales[::25]:
        assert_all_drawn(chorale.piece, "wide")


@settings(max_examples=30)
@given(odd_pieces())
def test_every_note_of_any_piece_is_drawn(piece):
    assert_all_drawn(piece, "narrow")
    assert ElementTree.fromstring(incipit(piece)).get("viewBox").split()[2:] == ["8000", "2100"]


def test_a_piece_of_many_pages_is_one_picture():
    piece = piece_of("C4:96 " * 2500)
    svg = to_svg(piece, layout="narrow")
    assert int(ElementTree.fromstring(svg).get("viewBox").split()[3]) > 600_000
    assert len(of_class(svg, "note")) == 2500


def test_the_last_line_is_no_stub():
    for bars in range(8, 24):
        last = of_class(to_svg(piece_of("C4 D4 E4 F4 " * bars), layout="wide"), "system")[-1]
        assert len(of_class(last, "measure")) > 1


def test_a_long_unmetred_bar_is_broken_into_lines():
    piece = replace(piece_of("C4 " * 60), bars=(Bar(0, 60 * 24, None),))
    svg = to_svg(piece, layout="narrow")
    assert len(of_class(svg, "system")) > 2
    assert not any(len(sign) for sign in of_class(svg, "meterSig"))


def test_ids_are_unique_and_every_reference_is_met():
    root = ElementTree.fromstring(to_svg(HYMN, layout="wide"))
    ids = [element.get("id") for element in root.iter() if element.get("id")]
    assert len(ids) == len(set(ids))
    assert {use.get("href")[1:] for use in root.iter(f"{SVG}use")} <= set(ids)


def test_the_same_piece_gives_the_same_picture_whatever_came_before_and_in_any_thread():
    first = to_svg(HYMN)
    to_svg(piece_of("C4:8 D4:8 E4:8"))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(to_svg, [HYMN] * 2)) == [first] * 2


def test_a_second_layout_has_the_lines_that_it_would_have_alone(corpus):
    def lines(svg):
        return [[n.get("id") for n in of_class(line, "note")] for line in of_class(svg, "system")]

    for chorale in corpus.chorales[::100]:
        wide, narrow = map(lines, to_svgs(chorale.piece, ("wide", "narrow")))
        assert wide != narrow == lines(to_svg(chorale.piece, layout="narrow"))


def test_marks_are_red_on_paper():
    svg = to_svg(HYMN, marks=[Mark(((0, 24), (3, 24)), "fifths")])
    assert [(n.get("id"), n.get("color")) for n in of_class(svg, "marked")] == [
        ("n0-24", "#C01818"), ("n3-24", "#C01818"),
    ]  # fmt: skip
    assert ["".join(mark.itertext()) for mark in of_class(svg, "mark")] == ["fifths"]


def test_an_incipit_keeps_the_clef_of_the_whole_melody():
    bass_clef = "#E062"
    assert bass_clef in incipit(piece_of("G4 " * 12 + "C3 " * 20))
    assert bass_clef not in incipit(HYMN.transposed(-12))


def test_an_incipit_is_small(corpus):
    assert max(len(incipit(chorale.piece)) for chorale in corpus.chorales[::25]) < 7000


def test_a_score_that_verovio_reads_in_part_is_an_error(monkeypatch):
    write = engraving.engraver_input

    def broken(*arguments, **keywords):
        return write(*arguments, **keywords).replace('<measure number="2">', "<<", 1)

    monkeypatch.setattr(engraving, "engraver_input", broken)
    with pytest.raises(UserError, match="Verovio drew"):
        to_svg(HYMN)


def test_a_change_from_a_metre_to_free_time_and_back_is_engraved():
    bars = (
        Bar(0, 96, COMMON),
        Bar(96, 144, None),
        Bar(240, 96, COMMON),
        Bar(336, 48, None),
        Bar(384, 24, None),
    )
    piece = piece_of(*["G4 " * 17] * 4, phrase_ends=(PhraseEnd(216, 240),))
    svg = render(replace(piece, bars=bars), ["svg"], marks=[Mark(((0, 120),), "x")])["svg"].decode()
    assert [len(of_class(bar, "note")) for bar in of_class(svg, "measure")] == [16, 24, 16, 8, 4]
    assert [len(of_class(bar, "meterSig")) for bar in of_class(svg, "measure")] == [2, 0, 2, 0, 0]


def test_only_the_page_shows_title_and_credits():
    piece = replace(HYMN, credits=(Credit("composer", "Bach"),))
    page, wide, narrow = to_svgs(piece, ("page", "wide", "narrow"))
    assert (texts(page, "title"), texts(page, "credit")) == (["Evening"], ["Music: Bach"])
    assert "Evening" not in wide + narrow and "Bach" not in wide + narrow


def test_ties_slurs_and_rests_name_their_voice_on_every_line():
    piece = changed(piece_of("C5:960 D5:192", "r:1056 E4:96", "", "C3:1152"), 0, 0, slurred=True)
    svg = to_svg(piece, layout="narrow")
    classes = {e.get("class") for kind in ("tie", "slur", "mRest") for e in of_class(svg, kind)}
    assert len(of_class(svg, "system")) > 1
    assert classes == {"tie soprano", "tie bass", "slur soprano", "mRest alto"}


def test_voices_that_rest_together_share_a_rest():
    piece = piece_of("C5 r C5:48", "E4 r E4:48", "G3 r G3:48", "C3:48 C3:48")
    assert [len(of_class(staff, "rest")) for staff in of_class(to_svg(piece), "staff")] == [1, 1]
