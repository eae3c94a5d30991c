import os
import subprocess
import sys
from pathlib import Path

import pytest

from generator.build.archive import Archive
from generator.music.key import Key
from generator.music.metre import Metre
from generator.paths import CACHE_VARIABLE
from generator.render.formats import render


@pytest.fixture
def compose(fermata, composers):
    return lambda *words: fermata("compose", "--jobs", 1, "--out", "new", *words)


def test_it_writes_the_chorales_that_the_gallery_would_get(compose, fermata):
    Path("fermata.toml").write_text("counts = { chorales = 2, harmonizations = 0, melodies = 0 }")
    fermata("build", "--jobs", 1, "--seed", 7)
    status, said = compose("--count", 2, "--seed", 7, "--format", "mid")
    assert status == 0 and "C major, 4/4, 4 bars" in said
    assert {path.name: path.read_bytes() for path in Path("new").iterdir()} == {
        f"chorale-{entry.number:03}-{entry.id}.mid": render(entry.piece, ["mid"])["mid"]
        for entry in Archive(Path("archive")).entries()
    }


def test_by_default_it_writes_one_piece_in_every_format(compose):
    compose()
    suffixes = sorted(path.suffix for path in Path("new").iterdir())
    assert suffixes == [".mid", ".mp3", ".musicxml", ".svg"]


def test_what_is_asked_for_reaches_the_composer(compose, composers):
    compose(
        "--model", "crbm", "--key", "F# minor", "--metre", "3/4", "--bars", 9, "--format", "mid"
    )
    [[request]] = composers["crbm"].calls
    assert (request.key, request.metre, request.bars) == (Key(6, "minor"), Metre(3, 4), 9)
    assert next(Path("new").iterdir()).name.startswith("melody-001-")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--key", "H"), "not a key"),
        (("--metre", "waltz"), "not a metre"),
        (("--format", "wav"), "no format 'wav'"),
        (("--count", 0), "from 1 to"),
        (("--key", "G", "--mode", "minor"), "is not --mode minor"),
        (("--primer", "tune.mid"), "needs --model crbm"),
    ],
)
def test_a_bad_request_is_named_and_nothing_is_written(compose, words, message):
    status, said = compose(*words)
    assert status == 2 and message in said and not list(Path().iterdir())


def test_only_the_named_cache_is_used_by_a_command_and_its_workers(tmp_path, product_cache):
    words = ["compose", "--out", tmp_path, "--bars", "4", "--format", "mid", "--jobs", "2"]
    environment = os.environ | {CACHE_VARIABLE: str(tmp_path / "default")}
    command = [sys.executable, "-m", "generator", *words, "--cache", product_cache]
    subprocess.run(command, env=environment, cwd=Path(__file__).parents[2], check=True)
    assert [path.suffix for path in tmp_path.iterdir()] == [".mid"]


def test_missing_weights_are_an_error(fermata):
    status, said = fermata("compose", "--out", "new", "--models", "nowhere", "--jobs", 1)
    assert status == 2 and "nowhere" in said and not list(Path("new").iterdir())


def test_a_file_that_was_edited_is_never_replaced(compose):
    for _ in range(2):
        compose("--format", "mid,musicxml")
    [score] = Path("new").glob("*.musicxml")
    score.write_text("my edit")
    status, said = compose("--format", "mid,musicxml")
    assert status == 0 and score.read_text() == "my edit" and f"{score.stem}-2 " in said
    assert len(list(Path("new").iterdir())) == 4


def test_the_paper_reaches_the_renderer_and_a_modal_key_the_composer(
    compose, composers, monkeypatch
):
    def render(piece, formats, sound, paper, toolkit):
        return dict.fromkeys(formats, paper.encode())

    monkeypatch.setattr("generator.build.exporting.render", render)
    assert compose("--format", "pdf", "--paper", "Letter", "--key", "E phrygian")[0] == 0
    assert next(Path("new").glob("*.pdf")).read_bytes() == b"letter"
    assert composers["cantor"].calls[0][0].key == Key(4, "phrygian")
