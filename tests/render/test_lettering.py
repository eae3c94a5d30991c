import json
from dataclasses import replace

import pytest
import typst
from hypothesis import example, given, settings
from hypothesis import strategies as st

from generator.music.piece import ChordLabel
from generator.render.engraving import to_svg
from generator.render.typography import ADVANCES, text_width, wrap
from tests.render.scores import (
    HYMN,
    SVG,
    assert_no_words_touch,
    of_class,
    piece_of,
    sung,
    texts,
)

LINE = piece_of("C5:12 " * 16)


def syllables(svg):
    return [t for syl in of_class(svg, "syl") for t in syl.iter(f"{SVG}text") if not t.get("class")]


def test_the_table_of_widths_is_that_of_the_pdfs_font():
    chars = [*"".join(ADVANCES.values()), *"éÜйά"]
    source = b"""#set text(size: 1pt)
    #context [#metadata(json(bytes(sys.inputs.chars)).map(
        c => (measure("|" + c + "|").width - measure("||").width).pt())) <widths>]"""
    inputs = {"chars": json.dumps(chars)}
    widths = typst.query(
        source, "<widths>", "value", True, sys_inputs=inputs, ignore_system_fonts=True
    )
    assert list(map(text_width, chars)) == pytest.approx(json.loads(widths), abs=0.04)


@pytest.mark.parametrize("layout", ["wide", "narrow"])
@pytest.mark.parametrize("word", ["strengths", "Щедрый", "主よ御許に"])
def test_long_words_of_any_script_get_their_whole_width(word, layout):
    svg = to_svg(sung(piece_of("C5 D5:72 " * 4), f"{word} " * 8), layout=layout)
    assert_no_words_touch(svg)
    widths = [int(t.get("textLength")) / int(t.get("font-size")) for t in syllables(svg)]
    assert widths == pytest.approx([text_width(word)] * 8, rel=0.02)


def test_words_are_narrowed_where_one_bar_cannot_hold_them():
    svg = to_svg(sung(LINE, "strengthening " * 16), layout="narrow")
    assert_no_words_touch(svg)
    assert max(int(t.get("x")) + int(t.get("textLength")) for t in syllables(svg)) <= 9600


def test_a_syllable_is_centred_under_its_note():
    for note in of_class(to_svg(sung(HYMN, "a lamp is")), "soprano")[:3]:
        (word,), head = syllables(note), of_class(note, "notehead")[0][0]
        middle = int(word.get("x")) + int(word.get("textLength")) / 2
        assert middle - int(head.get("x")) == pytest.approx(113, abs=5)


def test_a_verse_that_ends_inside_a_word_has_one_hyphen():
    svg = to_svg(sung(piece_of("C5 " * 60), "Glo- ry for- "))
    assert len(of_class(svg, "hyphen")) == 2


def test_a_held_word_has_an_extender():
    assert len(of_class(to_svg(sung(LINE, "A _ _ _ men so")), "extender")) == 1


def test_words_that_all_voices_sing_are_printed_once_and_an_echo_below():
    together = sung(HYMN, "Now the day is", voices=range(4))
    assert texts(to_svg(together), "syl") == ["Now", "the", "day", "is"]
    echo = to_svg(sung(together, "Now the day is so calm", voices=[3]))
    assert [t.text for note in of_class(echo, "bass") for t in syllables(note)] == ["so", "calm"]


def test_verses_are_numbered_once_in_a_column():
    svg = to_svg(sung(HYMN, "1.Now the", "Then a"))
    assert texts(svg, "verse-number") == ["1.", "2."]
    assert [t.text for t in syllables(svg)] == ["Now", "Then", "the", "a"]


def test_words_that_number_their_verses_otherwise_get_no_second_number():
    svg = to_svg(sung(HYMN, "3.Now the", "4.Then a"))
    assert texts(svg, "syl") == ["3.Now", "4.Then", "the", "a"]


def test_symbols_figures_and_numerals_are_printed_with_their_signs():
    labels = [(0, "Bbm7b5", "symbol"), (24, "6/b", "figures"), (24, "bVII", "numeral")]
    svg = to_svg(replace(HYMN, chord_labels=tuple(map(ChordLabel._make, labels))))
    assert sorted(texts(svg, "harm") + texts(svg, "dir")) == ["6♭", "B♭m7♭5", "♭VII"]
    assert_no_words_touch(svg)


@settings(max_examples=20)
@given(
    st.text(
        st.characters(categories=["L", "P", "S"], exclude_characters="-_"), min_size=1, max_size=12
    )
)
@example('<script>"&amp;')
@example("a__b♭~‿")
@example('class="note"')
@example('class="system"')
@example("<pitch>")
def test_words_stay_text(words):
    svg = to_svg(replace(sung(HYMN, words), title=words))
    assert texts(svg, "title") == texts(svg, "syl") == [words]


@given(st.text("ab W主", max_size=60), st.floats(1, 12))
def test_wrapping_loses_nothing_and_fits(text, ems):
    lines = wrap(text, ems)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line) <= ems + 1e-9 for line in lines)
