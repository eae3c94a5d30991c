import csv
import os
from pathlib import Path

import pytest
from music21 import converter, roman

from tests.readers.samples import abc, saved

CORRECT = abc("V:1\n[Gc]2 [Ac]2 | [FB]2 [Ec]2 |\nV:2\n[C,E]2 [F,D]2 | [G,D]2 [C,C]2 |")
FIFTHS = abc("V:1\n[EG]2 [FA]2 | [DB]2 [Ec]2 |\nV:2\n[C,C]2 [D,A,]2 | [G,,G,]2 [C,G,]2 |")


def test_faults_are_listed_by_bar_beat_and_voices(fermata, tmp_path):
    status, said = fermata("check", saved(tmp_path, FIFTHS), "--errors-only")
    assert status == 0
    heading, sentence = said.splitlines()[1:]
    assert heading == "  error    bar 1, beat 3: parallel fifths in soprano and bass"
    assert all(note in sentence for note in ("G4", "A4", "C3", "D3"))
    assert [path.name for path in tmp_path.iterdir()] == ["tune"]


def test_faults_are_marked_on_the_score(fermata, tmp_path):
    fermata("check", saved(tmp_path, FIFTHS), "--mark")
    for suffix in ("svg", "musicxml"):
        assert "parallel fifths" in (tmp_path / "checked" / f"tune-marked.{suffix}").read_text()


def test_missing_voices_are_named(fermata, tmp_path):
    duet = abc("V:S\ne2 d2 | c4 |\nV:B\nC,2 G,2 | C,4 |")
    assert "it has no alto or tenor" in fermata("check", saved(tmp_path, duet))[1]


def test_a_lone_tune_is_sent_to_harmonize(fermata, tmp_path):
    status, said = fermata("check", saved(tmp_path, abc("C D E F")))
    assert status == 2
    assert "one voice only; `harmonize`" in said


def test_numerals_are_printed_engraved_and_written_for_music21(fermata, tmp_path):
    status, said = fermata("check", saved(tmp_path, CORRECT), "--numerals")
    assert status == 0
    assert "  bar 1: C: I  ii65\n  bar 2: V7  I\n" in said
    written = tmp_path / "checked"
    analysis = converter.parse(written / "tune-marked.rntxt", forceSource=True)
    assert [numeral.figure for numeral in analysis[roman.RomanNumeral]] == ["I", "ii65", "V7", "I"]
    for suffix in ("svg", "musicxml"):
        assert ">ii" in (written / f"tune-marked.{suffix}").read_text()


def test_strict_adds_a_classrooms_faults(fermata, tmp_path):
    overlap = abc("V:1\n[CE]2 [FA]2 | [DG]2 [EG]2 |\nV:2\n[C,G,]2 [F,,A,]2 | [G,,B,]2 [C,C]2 |")
    file = saved(tmp_path, overlap)
    assert "overlap in" not in fermata("check", file)[1]
    assert (
        "error    bar 1, beat 3: overlap in soprano and alto"
        in fermata("check", file, "--strict")[1]
    )


def test_the_written_key_stands_when_an_exercise_ends_off_its_tonic(fermata, tmp_path):
    ends_on_ii = abc("V:1\n[Ec]2 [DB]2 | [Fd]4 |\nV:2\n[C,G,]2 [G,,G,]2 | [D,A,]4 |")
    said = fermata("check", saved(tmp_path, ends_on_ii))[1]
    assert "(C major)" in said
    assert "wrong final cadence" in said


@pytest.fixture
def class_set(tmp_path):
    folder = tmp_path / "class"
    (folder / "late").mkdir(parents=True)
    for name, text in {"ada.abc": CORRECT, "bo.abc": FIFTHS, "late/cy.abc": FIFTHS}.items():
        (folder / name).write_text(text)
    return folder


def test_a_folder_gets_a_line_for_each_file_and_a_summary(fermata, class_set):
    status, said = fermata("check", class_set, "--errors-only")
    assert status == 0
    assert said.replace(f"{class_set}{os.sep}", "").replace(os.sep, "/").splitlines() == [
        "ada.abc (C major): no errors",
        "bo.abc (C major): 1 error",
        "late/cy.abc (C major): 1 error",
        "3 files; the commonest faults: parallel fifths in 2",
    ]


def test_the_table_has_a_row_for_each_fault_though_one_file_is_bad(fermata, class_set, tmp_path):
    (class_set / "al.musicxml").write_text("<score-partwise>")
    status, said = fermata("check", class_set, "--errors-only", "--csv", "marks.csv")
    assert status == 2
    assert "al.musicxml" in said
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = list(csv.DictReader(table))
    assert [Path(row.pop("file")).name for row in rows] == ["bo.abc", "cy.abc"]
    assert list(rows[0].values())[:5] == ["1", "3", "error", "parallel fifths", "soprano, bass"]


def test_marked_scores_with_one_name_do_not_replace_each_other(fermata, class_set, tmp_path):
    (class_set / "late" / "ada.abc").write_text(FIFTHS)
    fermata("check", class_set, "--format", "musicxml")
    assert len(list((tmp_path / "checked").glob("ada*"))) == 2


def test_each_marked_sheet_names_its_file(fermata, class_set, tmp_path):
    fermata("check", class_set, "--format", "svg")
    assert "Checked: bo" in (tmp_path / "checked/bo-marked.svg").read_text(encoding="utf-8")
