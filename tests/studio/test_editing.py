import base64

import pytest

from generator import api
from generator.music.piece import ALTO
from generator.paths import TEMPLATES
from tests.studio.tunes import EXERCISE, TUNE, notes_of, piece_in, work_of

BAR = 96


@pytest.fixture(scope="module")
def made(edit):
    return edit("harmonize", edit("open", work_of(TUNE)))


@pytest.mark.parametrize(
    "choices",
    [
        {"seed": "7", "chords": "2:3=V 3=Em"},
        {"style": "plain", "choir": "sab", "transpose": -2, "fermatas": "none"},
        {"voice": "tenor", "key": "E minor", "metre": "2/4"},
    ],
)
def test_the_files_are_those_of_the_command(ask, edit, choices):
    work = edit("harmonize", work_of(TUNE, **choices))
    command = api.harmonize(TUNE.encode(), name="tune.abc", **choices)
    for format in ("musicxml", "mid"):
        data = base64.b64decode(ask("file", work, format=format)["result"])
        assert data == command.to_bytes(format)


def test_versions_differ_only_in_their_bars_and_spare_a_moved_note(ask, edit, made):
    moved = edit("moveNote", made, voice=ALTO, tick=2 * BAR, steps=-1)
    before, note = piece_in(moved), piece_in(moved).note_at(ALTO, 2 * BAR)
    assert note.pitch < piece_in(made).note_at(ALTO, 2 * BAR).pitch
    versions = [piece_in(work) for work in ask("versions", moved, first=3, last=4)["result"]]
    assert len({piece.id for piece in (before, *versions)}) == 4
    for piece in versions:
        assert notes_of(piece, 0, 2 * BAR) == notes_of(before, 0, 2 * BAR)
        assert piece.voices[0] == before.voices[0] and piece.note_at(ALTO, 2 * BAR) == note
    whole = edit("another", moved)
    assert whole["choices"]["seed"] == "1" and piece_in(whole).note_at(ALTO, 2 * BAR) == note
    assert (
        "release them" in ask("harmonize", edit("choose", moved, changes={"choir": "sab"}))["error"]
    )
    assert edit("harmonize", edit("releaseKept", moved)) == made


@pytest.mark.parametrize(
    ("way", "name"),
    [
        ({"steps": 1}, "A4"),
        ({"steps": -1}, "F♯4"),
        ({"steps": 3}, "C5"),
        ({"semitones": -1}, "G♭4"),
    ],
)
def test_a_note_moves_within_the_signature(edit, made, way, name):
    assert piece_in(edit("moveNote", made, voice=0, tick=0, **way)).voices[0][0].name == name


def test_an_asked_chord_is_sung_and_moves_with_the_key(ask, edit, made):
    asked = edit("askChord", made, tick=2 * BAR, chord="Em")
    piece = piece_in(asked)
    assert {piece.note_at(voice, 2 * BAR).step for voice in range(4)} <= set("EGB")
    assert notes_of(piece, 0, BAR) == notes_of(piece_in(made), 0, BAR)
    lower = edit("choose", asked, changes={"transpose": -2})
    assert lower["choices"]["chords"] == lower["setting"]["chords"] == "3:1=Dm"
    assert piece_in(lower).id == piece.transposed(-2).id
    assert edit("askChord", lower, tick=2 * BAR, chord="")["choices"]["chords"] == ""
    assert "is not a chord" in ask("askChord", made, tick=0, chord="H9x")["error"]


def test_a_mistyped_chord_is_quoted_as_typed(ask, made):
    error = ask("askChord", made, tick=0, chord="c major")["error"]
    assert error.startswith("“c major” is not a chord name. Type")


@pytest.mark.parametrize(
    ("action", "given", "replaces"),
    [
        ("harmonize", {}, True),
        ("another", {}, True),
        ("tuneAlone", {}, True),
        ("asWritten", {}, True),
        ("choose", {"changes": {"fermatas": "none"}}, True),
        ("choose", {"changes": {"transpose": -2}}, False),
        ("moveNote", {"voice": 1, "tick": 0, "steps": 1}, False),
    ],
)
def test_the_page_is_told_when_a_setting_is_replaced(ask, edit, action, given, replaces):
    work = edit("open", work_of(EXERCISE))
    assert ask(action, work, **given)["result"]["replacesSetting"] is replaces


def test_a_single_bar_gets_three_versions_too(ask, made):
    versions = ask("versions", made, first=2, last=2)["result"]
    assert len({piece_in(work).id for work in (made, *versions)}) == 4


def test_a_correction_sets_the_setting_aside_and_a_wrong_one_is_refused(ask, edit, made):
    shown = ask("choose", made, changes={"metre": "2/4"})["result"]
    assert shown["work"]["setting"] is None and "2/4" in shown["view"]["understood"]["metre"]
    assert "no note there" in ask("choose", made, changes={"fermatas": "40"})["error"]
    ends = ask("togglePhraseEnd", made, tick=3 * 24)["result"]["view"]["understood"]["phraseEnds"]
    assert ends.startswith("1:4, 2:3, 4:3")


@pytest.mark.parametrize("strict", [False, True])
def test_an_exercise_opens_with_the_faults_that_check_finds(ask, strict):
    faults = ask("open", work_of(EXERCISE, strict=strict))["result"]["view"]["faults"]
    found = api.check(EXERCISE.encode(), strict=strict).faults
    assert [(is_error, text) for _, _, is_error, text, _ in faults] == [
        (fault.is_error, str(fault)) for fault in found
    ]
    assert any("parallel" in fault.kind for fault in found)


def test_a_song_with_thick_chords_opens_as_its_tune(edit):
    song = "X:1\nM:4/4\nL:1/4\nK:C\nV:1\nc d e f | g4 |]\nV:2\n[C,G,CE]4 | [C,G,CEG]4 |]\n"
    assert edit("open", work_of(song))["setting"] is None
    assert edit("asWritten", work_of(song))["setting"]["made"] is False


def test_entered_notes_are_barred_spelled_and_set(ask, edit):
    notes = [[62, 24, False], [67, 48, False], [66, 72, True], [None, 24, False], [67, 48, False]]
    entry = {"title": "Mine", "key": "G major", "metre": "3/4", "pickup": 24, "notes": notes}
    work = {"version": 1, "origin": {"kind": "notes", "name": "new", "content": entry}}
    piece = piece_in(edit("harmonize", work))
    assert notes_of(piece)[0] == [(0, 24, "D4"), (24, 48, "G4"), (72, 72, "F♯4"), (168, 48, "G4")]
    assert (piece.title, piece.pickup, piece.fermatas[0].start) == ("Mine", 24, 72)
    entry |= {"key": "C major", "notes": [[pitch, 48, False] for pitch in (64, 62, 60, 62, 64, 62)]}
    assert str(piece_in(edit("harmonize", work)).key) == "C major"
    entry["notes"] = []
    assert ask("show", work)["result"]["view"] is None
    assert "no notes yet" in ask("harmonize", work)["error"]


def test_progress_rises_to_the_end_and_can_cancel(ask):
    shares = []
    ask("harmonize", work_of(TUNE), report=lambda share: shares.append(share) or True)
    first = shares[: shares.index(1) + 1]
    assert len(first) > 10 and first == sorted(first)
    assert ask("harmonize", work_of(TUNE), report=lambda share: share < 0.3) == {"cancelled": True}


@pytest.mark.parametrize("path", sorted(TEMPLATES.glob("studio/examples/*")), ids=lambda p: p.stem)
def test_every_example_reads_without_a_remark(ask, path):
    assert ask("open", work_of(path.read_text()))["result"]["view"]["understood"]["remarks"] == []
