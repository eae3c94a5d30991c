"""Files that version 0.1.0 (commit 28c7520) wrote, which every later version must open whole.

The files beside this one are never made again or edited. A new release adds its own.
"""

import json
import shutil
from pathlib import Path

import pytest

from generator.build.archive import Archive
from generator.build.night_file import encode_night
from generator.build.output import MANIFEST, Output
from generator.compose.models import load_composer
from generator.config import Config, Counts, load_config
from generator.render.bank import RATE, Bank
from generator.site.articles import read_results
from tests.folders import contents, written

RELEASED = Path(__file__).parent


def stored(name):
    return json.loads((RELEASED / name).read_bytes())


def addresses(pieces):
    return [[piece[name] for name in ("id", "number", "page", "kind", "night")] for piece in pieces]


def test_every_field_of_a_night_is_read():
    nights = Archive(RELEASED / "archive").nights
    assert [(night.version, len(night.entries)) for night in nights] == [(1, 3), (1, 1)]
    for night in nights:
        again = encode_night(night.seed, night.date, night.order, night.entries).splitlines()[1:]
        assert list(map(json.loads, again)) == list(map(json.loads, night.lines))


def test_the_configuration_is_read():
    url, tunes = "https://example.org/chorales/", RELEASED.resolve() / "tunes"
    expected = Config("Evensong", url, "piano", None, 66, tunes, 500, Counts(1, 1, 1))
    assert load_config(RELEASED / "fermata.toml") == expected


@pytest.mark.parametrize("chords", [False, True], ids=["as it was", "read differently"])
def test_a_site_is_rebuilt_with_the_same_addresses_and_numbers(fermata, composers, chords):
    for name in ("archive", "tunes"):
        shutil.copytree(RELEASED / name, name)
    shutil.copy(RELEASED / "fermata.toml", ".")
    if chords:  # which the release ignored
        tune = Path("tunes/lamp.abc")
        tune.write_text(tune.read_text().replace("G A B G", '"G"G A B G'))
    manifest = stored("site-manifest.json")
    written(Path("output"), ((name, b"") for name in manifest["files"]))
    shutil.copy(RELEASED / "site-manifest.json", Path("output", MANIFEST))
    read = Output(Path("output")).manifest()
    assert read[:3] == (manifest["stamp"], manifest["figures"], manifest["files"])

    assert fermata("build", "--count", 0, "--jobs", 1)[0] == 0
    pieces = json.loads(Path("output/pieces.json").read_bytes())
    assert addresses(pieces) == addresses(stored("pieces.json")) and pieces[0]["name"] == "The Lamp"
    assert contents("archive") == contents(RELEASED / "archive")
    assert "<harmony" not in Path("output", pieces[0]["musicxml"]).read_text("utf-8")


def test_a_night_made_up_after_the_release_renumbers_nothing(fermata, composers):
    shutil.copytree(RELEASED / "archive", "archive")
    assert fermata("build", "--count", 1, "--seed", "2020-01-01", "--jobs", 1)[0] == 0
    numbers = [(entry.id, entry.gallery_number) for entry in Archive(Path("archive")).entries()]
    assert numbers[:-1] == [(piece["id"], piece["number"]) for piece in stored("pieces.json")]


def test_weights_and_their_card_give_the_loss_that_they_gave(corpus):
    composer = load_composer("bachbot", RELEASED / "models")
    assert composer.weights == "f7c30e512235"
    assert composer.loss([corpus.named("bwv269").piece]) == pytest.approx(4.7513, abs=1e-3)


def test_a_note_bank_plays(tmp_path):
    """Only the lowest note is kept here, so it stands in for the others."""
    index = stored("bank/bank.json")
    index["digests"] = dict.fromkeys(index["digests"], index["digests"]["60"])
    (tmp_path / "bank.json").write_text(json.dumps(index))
    for pitch in index["digests"]:
        shutil.copy(RELEASED / "bank" / "60.mp3", tmp_path / f"{pitch}.mp3")
    bank = Bank(tmp_path)
    held = bank.note(60, 20 * RATE)
    assert (bank.pitches, bank.program, len(held)) == (range(60, 72), 42, 20 * RATE)
    assert abs(held[-RATE:]).max() > 0.01


def test_an_experiments_result_is_read(tmp_path):
    shutil.copy(RELEASED / "experiment.json", tmp_path)
    assert read_results(tmp_path) == {"experiment": stored("experiment.json")}
