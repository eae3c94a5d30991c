import copy
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generator import api
from generator.render.musicxml import to_musicxml
from generator.studio.work import DAMAGED, VERSION
from tests.studio.tunes import EXERCISE, TUNE, notes_of, piece_in, work_of

STORED = json.loads((Path(__file__).parent / "work-1.json").read_text("utf-8"))


def test_work_in_the_first_format_opens_whole(ask):
    shown = ask("show", STORED)["result"]
    assert shown["work"]["setting"]["kept"] == [[1, 24]]
    assert notes_of(piece_in(shown["work"])) == notes_of(piece_in(STORED))
    assert shown["work"]["choices"].items() >= STORED["choices"].items()
    assert shown["view"]["title"] == "Lamplight" and "lamps" in shown["view"]["score"]


def test_newer_work_is_refused(ask):
    assert "newer studio" in ask("show", STORED | {"version": VERSION + 1})["error"]


def test_a_link_holds_the_notes_and_not_the_file(ask, edit):
    musicxml = to_musicxml(api.read_melody(TUNE.encode()).piece) + "<!-- private -->"
    made = edit("harmonize", work_of(musicxml, "private.xml", voice="alto", transpose=-5))
    linked = ask("link", made)["result"]
    assert "private" not in json.dumps(linked) and linked["setting"] == made["setting"]
    assert piece_in(edit("harmonize", linked)).id == piece_in(made).id
    checked = ask("link", edit("open", work_of(EXERCISE)))["result"]
    assert edit("asWritten", checked)["setting"]["piece"] == checked["setting"]["piece"]


@pytest.mark.parametrize("data", [b"", b"%PDF-1.4", b"<score-partwise>", b"X:1\nK:Q\nG A B |"])
def test_a_bad_file_gets_the_message_of_the_command(ask, data):
    with pytest.raises(api.UserError) as refusal:
        api.harmonize(data, name="bad.abc")
    assert ask("open", work_of(data, "bad.abc")) == {"error": str(refusal.value)}


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 5)):
            yield from places(value[key], (*path, key))


def changed(path, value):
    work = inner = copy.deepcopy(STORED)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return work


@settings(max_examples=150)
@given(
    st.sampled_from([*places(STORED)][1:]),
    st.sampled_from([None, -1, 0, 10**12, 0.5, "<script>", "\0", [], [[]], {}]),
)
def test_any_damage_gives_a_message_or_a_score_without_markup(ask, path, value):
    answer = ask("show", changed(path, value))
    assert answer.get("error") or "<script" not in answer["result"]["view"]["score"]


def test_an_endless_piece_is_refused(ask):
    assert ask("show", changed(("setting", "piece", "bars", -1, 1), 10**9)) == {"error": DAMAGED}
