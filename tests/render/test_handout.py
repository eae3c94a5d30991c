import re
from dataclasses import replace
from io import BytesIO
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from pypdf import PdfReader

from generator.errors import UserError
from generator.music.metre import Bar
from generator.music.piece import Credit, PhraseEnd, StaffText, Verse
from generator.render import pdf
from generator.render.annotations import Mark
from generator.render.engraving import to_svg
from generator.render.follow import cues
from generator.render.formats import render
from generator.render.handout import to_pages, to_sheet
from generator.render.performance import perform
from generator.render.toolkit import isolated_toolkit
from tests.render.scores import (
    HYMN,
    assert_no_words_touch,
    full_pieces,
    of_class,
    piece_of,
    sung,
    texts,
)

PHRASE = 8 * 24
VERSE = "The eve- ning light lies on the hill, "


def hymn(phrases=4, verses=4):
    """Phrases of eight quarters, each of which begins with a pickup."""
    ends = tuple(PhraseEnd(n * PHRASE - 24, n * PHRASE, False) for n in range(1, phrases + 1))
    voices = (f"{name} " * 8 * phrases for name in ("G4", "E4", "C4", "C3"))
    piece = piece_of(*voices, pickup=24, phrase_ends=ends, title="Evening")
    return sung(piece, *[VERSE * phrases] * verses, voices=range(4))


def line_starts(svg):
    return [int(of_class(line, "note")[0].get("id")[3:]) for line in of_class(svg, "system")]


def read_pdf(piece, **options):
    return PdfReader(BytesIO(render(piece, ["pdf"], **options)["pdf"]))


@pytest.mark.parametrize(("paper", "points"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_a_hymn_with_all_its_text_is_one_page_of_the_paper(paper, points):
    credits = (
        Credit("composer", "A. Tune"),
        Credit("lyricist", "B. Word"),
        Credit("rights", "Free"),
    )
    piece = replace(hymn(8), credits=credits, verses=(Verse("5", ("Благо #read(x)", "ἀγάπη")),))
    (page,) = read_pdf(piece, paper=paper).pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx(points, abs=0.6)
    printed = re.sub(r"\s", "", page.extract_text())
    for words in ("Evening", "Music:A.Tune", "Words:B.Word", "Free", "Благо#read(x)", "ἀγάπη"):
        assert words in printed
    assert printed.count("light") == 4 * 8


def test_credits_of_one_role_are_one_paragraph():
    credits = (Credit("composer", "Traditional"), Credit("rights", "free"), Credit("composer", "B"))
    assert texts(to_sheet(replace(HYMN, credits=credits)), "credit") == [
        "Music: Traditional; B",
        "Free",
    ]


def test_the_same_piece_gives_the_same_pdf():
    assert render(HYMN, ["pdf"]) == render(HYMN, ["pdf"])


@pytest.mark.parametrize("phrases", [4, 6])
def test_lines_begin_with_a_phrase_even_inside_a_bar_and_show_its_number(phrases):
    (page,) = to_pages(hymn(phrases))
    starts = line_starts(page)
    assert len(starts) > 1 and not any(tick % PHRASE for tick in starts)
    assert texts(page, "mNum") == [str(tick // 96) for tick in starts[1:]]


def test_lines_follow_the_poem_where_no_phrase_is_known():
    (page,) = to_pages(replace(hymn(), phrase_ends=()))
    assert line_starts(page) == [0, 2 * PHRASE]


def test_a_refrain_begins_a_line_under_its_name():
    piece = sung(hymn(5, verses=0), VERSE * 5, VERSE * 2, VERSE * 2)
    piece = replace(piece, staff_texts=(StaffText(2 * PHRASE, "Refrain"),))
    for edge in (2, 3):
        (page,) = to_pages(sung(hymn(5, verses=0), VERSE * 5, VERSE * edge))
        assert edge * PHRASE in line_starts(page)
    assert "Refrain" in texts(to_pages(piece)[0], "dir")


def test_an_accidental_holds_through_a_long_bar_that_is_cut():
    piece = replace(piece_of("F#4 " + "G4 " * 14 + "F4"), bars=(Bar(0, 16 * 24, None),))
    (page,) = to_pages(piece)
    assert len(of_class(page, "measure")) == 4
    assert len([sign for sign in of_class(page, "accid") if len(sign)]) == 2


def test_a_long_piece_flows_over_numbered_pages_and_stays_on_them():
    pages = to_pages(replace(hymn(30), verses=(Verse("5", ("A line",) * 70),)))
    assert len(pages) > 2
    assert sum(len(of_class(page, "note")) for page in pages) == 30 * 8 * 4
    assert sum(len(texts(page, "verse-line")) for page in pages) == 70
    for number, page in enumerate(pages, 1):
        assert texts(page, "page-number") == [f"{number} / {len(pages)}"]
        root = ElementTree.fromstring(page)
        tops = [int(g.get("transform")[:-1].split()[1]) for g in root if g.get("transform")]
        assert tops == sorted(tops) and tops[-1] < float(root.get("viewBox").split()[3])


def test_verses_past_the_sixth_follow_as_text():
    sheet = to_sheet(hymn(2, verses=8))
    assert texts(sheet, "syl").count("light") == 6 * 2
    assert texts(sheet, "verse-line") == ["The evening light lies on the hill,"] * 4


def test_marks_and_numerals_reach_the_pdf():
    reader = read_pdf(HYMN, marks=[Mark(((0, 24),), "fifths")], numerals=[(48, "V65")])
    printed = re.sub(r"\s", "", reader.pages[0].extract_text())
    assert "fifths" in printed and "V65" in printed


def test_words_that_no_font_has_are_refused_by_name(monkeypatch):
    compile_with = pdf._compile
    monkeypatch.setattr(pdf, "_compile", lambda inputs, system_fonts: compile_with(inputs, False))
    with pytest.raises(UserError, match=r"no installed font has “主”.*install"):
        render(sung(HYMN, "主"), ["pdf"])


def test_a_crash_of_the_engraver_costs_only_its_own_score(monkeypatch):
    toolkit = isolated_toolkit()
    load = toolkit.loadData

    def die_and_load(data):
        toolkit.process.kill()
        return load(data)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="could not be engraved"):
        patch.setattr(toolkit, "loadData", die_and_load)
        render(HYMN, ["svg"])
    assert render(HYMN, ["svg"])["svg"].decode() == to_sheet(HYMN)


@settings(max_examples=30, derandomize=True, suppress_health_check=list(HealthCheck))
@given(full_pieces())
def test_whatever_a_reader_can_return_is_written_and_engraved(piece):
    files = render(piece, ["mid", "musicxml", "svg"])
    ElementTree.fromstring(files["musicxml"])
    heads = {cue.id for cue in cues(piece, perform(piece))}
    for svg in (files["svg"].decode(), to_svg(piece, layout="narrow", toolkit=isolated_toolkit())):
        assert {note.get("id") for note in of_class(svg, "note")} - {None} == heads  # or a grace
        assert_no_words_touch(svg)
