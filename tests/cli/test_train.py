import pytest

from generator.cli.commands import train as command
from generator.compose.models import load_composer
from generator.compose.weights import load_weights

TINY = ["--set", "pieces=2", "--set", "size=8", "--set", "layers=1", "--set", "batch=4"]


@pytest.fixture
def train(fermata, tmp_path, monkeypatch, corpus):
    monkeypatch.setattr("generator.compose.bachbot.recipe.load_corpus", lambda cache: corpus)
    monkeypatch.setattr(command, "MODELS", tmp_path / "models")
    return lambda *words: fermata("train", "bachbot", "--epochs", 2, "--cache=cache", *TINY, *words)


def test_training_replaces_the_weights_and_keeps_the_old_ones(train, tmp_path):
    assert train()[0] == 0
    old = load_composer("bachbot", tmp_path / "models").weights
    assert train("--seed", "1")[0] == 0
    card = load_weights(tmp_path / "models/bachbot", "bachbot").card
    assert card["fingerprint"] != old and "--seed 1" in card["command"]
    assert card["training"]["history"][1]["loss"] < card["training"]["history"][0]["loss"]
    assert load_composer("bachbot", tmp_path / "models/bachbot/replaced" / old).weights == old


def test_weights_that_cannot_be_read_are_kept_too(train, tmp_path):
    theirs = {"weights.safetensors": b"numbers", "card.json": b'{"format": 99, "model": "bachbot"}'}
    (tmp_path / "models/bachbot").mkdir(parents=True)
    for name, data in theirs.items():
        (tmp_path / "models/bachbot" / name).write_bytes(data)
    assert train()[0] == 0
    kept = (tmp_path / "models/bachbot/replaced").glob("*/bachbot/*")
    assert {path.name: path.read_bytes() for path in kept} == theirs


def test_a_half_trained_model_is_written_only_where_asked(train, tmp_path):
    assert train("--minutes", "1e-9")[0] == 0
    assert not list(tmp_path.glob("models/*/*"))
    assert train("--minutes", "1e-9", "--restart", "--out", str(tmp_path / "half"))[0] == 0
    assert load_weights(tmp_path / "half", "bachbot").card["training"]["epochs"] == 1
    assert "resuming bachbot after epoch 1" in train()[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--epochs", "0"], "above 0"),
        (["--minutes", "nan"], "above 0"),
        (["--seed", "-1"], "--seed"),
        (["--set", "sise=8"], "no setting 'sise'"),
        (["--set", "size=large"], "a value like 256"),
        (["--set", "size"], "NAME=VALUE"),
        (["--set", "order=SSTB"], "each voice once"),
        (["--set", "dropout=1"], "under 1"),
        (["--corpus", "."], "leave out --corpus"),
    ],
)
def test_a_bad_option_gets_one_message(train, words, message):
    status, said = train(*words)
    assert status == 2 and message in said


def test_files_that_are_not_this_models_are_never_replaced(train, tmp_path):
    card = tmp_path / "card.json"
    card.write_text("a birthday card")
    for out in (tmp_path, card):
        status, said = train("--out", out)
        assert status == 2 and "epoch" not in said and card.read_text() == "a birthday card"
