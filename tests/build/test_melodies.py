"""The owner's melodies folder, from one build to the next."""

import gzip
import json
import shutil
import signal
from pathlib import Path

import pytest

from generator.build.archive import Archive
from generator.compose.batches import LEAST_FAULTY
from generator.jobs.job import Job
from generator.site.piece_files import piece_jobs
from tests.folders import contents

TUNE = "X:1\nT:Evening\nM:4/4\nL:1/4\nK:C\nEDCD|EEHE2|DDED|HC4|]\n"
OTHER = "X:2\nT:Morning\nM:4/4\nL:1/4\nK:C\nCDEF|GGHG2|FEDD|HC4|]\n"


@pytest.fixture
def build(fermata, composers):
    Path("tunes").mkdir()
    Path("fermata.toml").write_text('melodies = "tunes"')
    return lambda count=0, *words: fermata("build", "--jobs", 1, "--count", count, *words)


def shown():
    return {p["name"]: p["id"] for p in json.loads(Path("output/pieces.json").read_bytes())}


def files_with(text, folder):
    unpacked = {
        name: gzip.decompress(data) if name.endswith(".gz") else data
        for name, data in contents(folder).items()
    }
    return [name for name, data in unpacked.items() if text.encode() in data]


def test_the_folder_decides_what_is_published_and_no_words_are_archived(build):
    tune = Path("tunes/one.abc")
    tune.write_text(TUNE.replace("Evening", "Zebedee") + "w: Quixote sings\n")
    assert build()[0] == 0 and files_with("Quixote", "output")
    address = shown()["Zebedee"]
    assert not files_with("Zebedee", "archive") + files_with("Quixote", "archive")

    tune.write_text(TUNE + "w: Xanthe sings\n")
    tune = tune.rename("tunes/renamed.abc")
    assert build()[0] == 0 and shown() == {"Evening": address} and files_with("Xanthe", "output")
    assert not files_with("Zebedee", "output") + files_with("Quixote", "output")

    tune.unlink()
    assert build()[0] == 0 and shown() == {}
    assert not files_with("Xanthe", "output") + files_with(address, "output")
    assert Archive(Path("archive")).size == 1


def test_every_tune_is_set_and_what_is_passed_over_is_named_each_time(build):
    Path("tunes/book.abc").write_text(f"{TUNE}\n{OTHER}\nX:3\nT:Unwritten\nK:C\n")
    Path("tunes/twin.abc").write_text(TUNE.replace("Evening", "Twin"))
    for name in ("draft.abc", "sketch.mscz", "Thumbs.db"):
        Path("tunes", name).touch()
    for state in ("Built", "Nothing has changed"):
        Path("summary.md").unlink(missing_ok=True)
        status, said = build(1, "--seed", "a", "--summary", "summary.md")
        assert status == 0 and state in said and "Thumbs" not in said
        for name in ("book.abc, tune 3", "twin.abc", "draft.abc", "sketch.mscz"):
            line = f"tunes/{name} was passed over"
            assert line in said and line in Path("summary.md").read_text()
    assert len(shown()) == 3 and {"Evening", "Morning"} < shown().keys()


def test_a_tune_that_passes_no_try_gets_the_setting_with_the_fewest_faults(build, monkeypatch):
    tried = []

    def faults(piece, *_):
        tried.append(piece.id)
        return ["a fault"] * (1 if len(tried) == 3 else 2)

    monkeypatch.setattr("generator.compose.batches.failed_checks", faults)
    Path("tunes/hard.abc").write_text(TUNE)
    status, said = build()
    assert status == 0 and "tunes/hard.abc has the best setting" in said
    assert shown() == {"Evening": tried[2]}
    assert Archive(Path("archive")).entries()[0].selection == LEAST_FAULTY


def test_a_tune_that_the_composer_fails_on_stops_no_night_and_is_tried_again(build, composers):
    Path("tunes/odd.abc").write_text(TUNE)
    composers["cantor"].complete = lambda *_: 1 / 0
    status, said = build(1, "--seed", "a")
    assert status == 0 and "tunes/odd.abc was passed over" in said and len(shown()) == 1
    del composers["cantor"].complete
    assert build()[0] == 0 and "Evening" in shown()


def test_a_crash_of_the_engraver_costs_only_its_own_file(build, monkeypatch):
    def jobs(entry, *rest):
        crashes = entry.piece.title == "Morning"
        return [Job(signal.raise_signal, signal.SIGFPE)] if crashes else piece_jobs(entry, *rest)

    monkeypatch.setattr("generator.build.publisher.piece_jobs", jobs)
    Path("tunes/a.abc").write_text(OTHER)
    Path("tunes/b.abc").write_text(TUNE)
    status, said = build()
    assert status == 0 and list(shown()) == ["Evening"]
    assert "tunes/a.abc: it is left out" in said and "SIGFPE" in said and "memory" not in said


def test_a_tune_saved_during_a_build_is_set_by_the_next(build, composers):
    compose = composers["cantor"].compose

    def compose_and_save(*arguments):
        Path("tunes/late.abc").write_text(TUNE)
        return compose(*arguments)

    composers["cantor"].compose = compose_and_save
    assert build(1)[0] == 0 and len(shown()) == 1
    assert build()[0] == 0 and len(shown()) == 2


def test_a_missing_folder_stops_only_a_build_that_would_take_its_tunes_off_the_site(build):
    Path("tunes/one.abc").write_text(TUNE)
    build()
    shutil.rmtree("tunes")
    status, said = build()
    assert status == 2 and "no melodies folder" in said and "Evening" in shown()
    shutil.rmtree("output")  # as on a runner, since git keeps no empty folder
    status, said = build()
    assert status == 0 and "no melodies folder" in said and shown() == {}


@pytest.mark.parametrize("key", ["melodies", "static", "articles"])
def test_the_owners_folders_are_never_replaced_by_the_site(build, key):
    Path("fermata.toml").write_text(f'{key} = "output/mine"')
    status, said = build()
    assert status == 2 and f"holds the {key} folder" in said
