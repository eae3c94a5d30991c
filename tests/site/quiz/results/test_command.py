import csv
from pathlib import Path

import pytest

from generator.cli.main import main
from tests.site.quiz.results.exports import as_csv, as_json, run

RELEASED = Path(__file__).parents[3] / "released"


@pytest.fixture
def handed_in(tmp_path):
    folder = tmp_path / "class"
    (folder / "late").mkdir(parents=True)
    (folder / "anna.json").write_text(as_json(run(right=4) + run("r-2", round=2)))
    (folder / "anna.csv").write_text(as_csv(run(right=4)))
    (folder / "late/BEN.CSV").write_text(as_csv(run("r-3", "p-2", right=5)))
    (folder / "._anna.json").write_bytes(b"\0\5\26\7")
    (folder / "notes.txt").write_text("not a log")
    return folder


def results(*arguments):
    return main(["results", *map(str, arguments)])


def table_in(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_class_is_merged_into_a_table_a_csv_and_a_page(handed_in, tmp_path, capsys):
    assert results(handed_in, "--out", tmp_path / "out") == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "Counted 10 answers in 2 runs by 2 people, from 3 files." in printed
    assert "Passed over 5 answers handed in again." in printed
    assert "Left out 1 run: not the person's first complete run." in printed
    assert "all 9 of 10 0.90 0.55 to 1.00 0.011" in printed
    overall = ["all", "all", "9", "10", "0.9", "0.555", "0.9975", "0.01074", ""]
    assert list(table_in(tmp_path / "out")[0].values()) == overall
    page = (tmp_path / "out/results.html").read_text("utf-8")
    assert "9 of 10" in page and page.count("with 95% intervals") >= 4


def test_all_counts_later_rounds_too(handed_in, capsys):
    assert results(handed_in, "--all") == 0
    assert "12 of 15" in capsys.readouterr().out


def test_nothing_to_count_is_said_and_not_an_error(tmp_path, capsys):
    (tmp_path / "log.json").write_text(as_json([*run()[:2], "damaged"]))
    assert results(tmp_path / "log.json", "--out", tmp_path) == 0
    printed = capsys.readouterr()
    assert "1 run: incomplete" in printed.out and "--all counts every answer" in printed.out
    assert "log.json, answer 3: it is not an object" in printed.err
    assert table_in(tmp_path) == []


def test_text_from_a_log_stays_text(tmp_path, capsys):
    model = "=1+1<b>{{7*7}}\x1b[2J\ud800"
    disputed = run("<i>\x07", "p-2") + run("<i>\x07", "p-2", right=0)
    (tmp_path / "log.json").write_text(as_json(run(model=model) + disputed))
    assert results(tmp_path / "log.json", "--out", tmp_path) == 0
    shown = r"=1+1<b>{{7*7}}\x1b[2j\ud800"
    printed = capsys.readouterr().out
    assert shown in printed and printed.replace("\n", "").isprintable()
    assert [row["group"] for row in table_in(tmp_path) if row["by"] == "model"] == [f"'{shown}"]
    page = (tmp_path / "results.html").read_text("utf-8")
    assert "&lt;b&gt;{{7*7}}" in page and "<b>" not in page and "<i>" not in page


def test_results_may_be_written_beside_the_logs_again_and_again(handed_in):
    assert results(handed_in, "--out", handed_in) == 0
    (handed_in / "cora.json").write_text(as_json(run("r-4", "p-3")))
    assert results(handed_in, "--out", handed_in) == 0
    assert table_in(handed_in)[0]["total"] == "15"
    assert len(list(handed_in.glob("results*"))) == 2


@pytest.mark.parametrize("name", ["results.csv", "results.html"])
@pytest.mark.parametrize("was_ours", [True, False])
def test_an_edited_or_foreign_file_is_never_replaced(handed_in, tmp_path, capsys, name, was_ours):
    if was_ours:
        assert results(handed_in, "--out", tmp_path) == 0
    with (tmp_path / name).open("ab") as file:
        file.write(b"my own notes")
    before = (tmp_path / name).read_bytes()
    assert results(handed_in, "--out", tmp_path) == 0
    assert (tmp_path / name).read_bytes() == before
    assert "results-2.csv and results-2.html" in capsys.readouterr().err


@pytest.mark.parametrize("answers", [run(), []])
def test_entries_that_the_browser_could_not_read_are_reported(tmp_path, capsys, answers):
    (tmp_path / "log.json").write_text(as_json(answers, unreadable=['{"torn', '{"version": 2}']))
    assert results(tmp_path / "log.json") == 0
    printed = capsys.readouterr()
    assert "Could not read 2 entries." in printed.out
    assert "log.json, unreadable entry 2" in printed.err


@pytest.mark.parametrize("name", ["quiz-export.json", "quiz-export.csv"])
def test_the_first_releases_exports_are_read_whole(name, capsys):
    assert results(RELEASED / name, "--all") == 0
    printed = capsys.readouterr()
    assert "Counted 7 answers in 2 runs by 2 people" in printed.out and "warning" not in printed.err


def test_an_empty_folder_and_an_unwritable_one_are_named(handed_in, tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    assert results(tmp_path / "empty") == 2
    assert results(handed_in, "--out", handed_in / "notes.txt") == 2
    messages = capsys.readouterr().err
    assert "holds no .json or .csv" in messages and "cannot write in" in messages
