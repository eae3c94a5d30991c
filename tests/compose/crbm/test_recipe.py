"""`train crbm`, from a folder of melodies to a composer."""

import json

import numpy as np
import pytest

from generator.cli.main import main
from generator.compose.crbm import corpus as melodies
from generator.compose.crbm.model import CrbmSettings, defaults_for
from generator.compose.crbm.recipe import fit
from generator.compose.models import load_composer
from generator.music.key import Key
from generator.music.task import Request

TUNE = "X:1\nM:3/4\nL:1/8\nK:G\nGABcd2|edcBA2|GBdgdB|AFDFA2|BGEGB2|cAFAd2|BdcAFA|G6|]\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tunes").mkdir()
    (tmp_path / "tunes/minuet.abc").write_text(TUNE)
    return tmp_path / "tunes"


def train(folder, *settings):
    root = folder.parent
    words = ["train", "crbm", "--corpus", folder, "--out", root / "crbm", "--cache", root / "cache"]
    return main([*map(str, words), "--epochs", "2", *(f"--set={s}" for s in settings)])


@pytest.mark.parametrize(
    "settings",
    [(), ("order=5", "hidden=[12,8,6]"), ("encoding=pitch+intervals+dft4", "hidden=[9,7]")],
)
def test_any_shape_trains_on_a_folder_and_composes(folder, settings):
    assert train(folder, *settings) == 0
    (piece,) = load_composer("crbm", folder.parent).compose([Request(1, key=Key(2), bars=4)])
    assert str(piece.metre) == "3/4"
    assert piece.voices[0][-1].name[0] == "D"


def test_training_makes_the_melody_likelier(folder):
    _, history = fit(CrbmSettings(epochs=15), melodies.read_folder(folder))
    assert history[-1]["nats_per_note"] < history[0]["nats_per_note"] / 2


def test_each_layer_of_a_stack_is_trained(folder):
    tunes, settings = melodies.read_folder(folder), defaults_for("pitch")
    model, history = fit(settings, tunes)
    assert len(history) == 2 * settings.epochs
    assert all(layer.bias.any() for layer in model.layers)
    # Most keys of the roll are never struck, and so have no variance.
    assert all(np.isfinite(layer.weight).all() for layer in model.layers)


def test_an_unreadable_file_is_named_and_left_out(folder, capsys):
    (folder / "broken.mid").write_bytes(b"MThd")
    assert train(folder) == 0
    assert "broken.mid" in capsys.readouterr().err
    card = json.loads((folder.parent / "crbm/card.json").read_text())
    assert card["split"] == {"training": ["minuet.abc"], "held_out": []}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("order=0", "order cannot be 0"),
        ("hidden=[10,0]", "hidden cannot be"),
        ("hidden=9000000", "lower order or hidden"),
        ("encoding=wavelets", "no encoding 'wavelets'"),
        ("dropout=1", "dropout must"),
    ],
)
def test_a_bad_setting_is_named(folder, capsys, setting, message):
    assert train(folder, setting) == 2
    assert message in capsys.readouterr().err


def test_a_folder_with_no_melodies_or_too_many_notes_is_refused(folder, capsys, monkeypatch):
    monkeypatch.setattr(melodies, "MOST_NOTES", 10)
    assert train(folder) == 2
    (folder / "minuet.abc").unlink()
    assert train(folder) == 2
    assert train(folder.parent / "absent") == 2
    errors = capsys.readouterr().err
    assert all(words in errors for words in ("over 10 notes", "no melody", "not a folder"))


def test_the_chorales_lines_keep_the_split_by_tune(corpus):
    training, held_out = melodies.chorale_lines()
    assert {name.split()[0] for name in held_out} == {c.name for c in corpus.held_out}
    assert len(training) == 4 * len(corpus.training)
