"""Each experiment on one short tune."""

import json

import pytest

from generator.cli.main import main
from generator.evaluation.experiments.crbm import encodings, orders, shipped
from generator.evaluation.experiments.runner import ExperimentContext
from generator.music.codec import piece_from_json

TUNE = "X:1\nM:2/4\nL:1/16\nK:D\nDEFG A2F2|BAGF E2A2|dcBA GBAG|FDEC D4|]\n"


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tune.abc").write_text(TUNE)
    return {"corpus": str(tmp_path), "epochs": 1, "outputs": 2, "length": 16}


def test_the_table_has_every_row_with_an_example_for_each_encoding(tiny):
    context = ExperimentContext(overrides=tiny)
    results = [encodings.run_job(job, context) for job in encodings.jobs(context)]
    rows = json.loads(json.dumps(encodings.merge(results, context)))["rows"]
    assert len(rows) == 21
    assert rows["All 1s"]["lzw"]["mean"] == 6
    examples = [piece_from_json(row["example"]) for row in rows.values() if row["encoding"]]
    assert [len(piece.voices[0]) for piece in examples] == [16] * 18
    assert len(rows["Pitch"]["picture"]["units"][0]) == 16


def test_a_deep_stack_is_measured(tiny):
    context = ExperimentContext(overrides=tiny)
    assert orders.run_job(orders.SHAPES[-1], context)["lzw"]["max"] <= 16
    assert 0 < shipped.run_job("three layers", context)["guessed"] < 1
    assert shipped.run_job("published", context)["in_range"]["min"] == 1


def test_a_trained_machine_recalls_a_tune_and_an_untrained_one_does_not(tiny, tmp_path):
    def recalled(epochs):
        settings = tiny | {"epochs": epochs, "orders": [5], "sizes": [20]}
        words = ["experiment", "crbm-recall", f"--out={tmp_path}", f"--cache={tmp_path}"]
        assert main([*words, *(f"--set={name}={value}" for name, value in settings.items())]) == 0
        result = json.loads((tmp_path / "crbm-recall.json").read_text())
        assert f"corpus={tmp_path.name} " in result["command"]  # its name, and not its path
        return result["rows"][0]["run_decoded"] / result["study"]["to_recall"]

    assert recalled(1) < 0.3
    assert recalled(200) == 1


def test_without_a_corpus_the_remedy_is_named(tmp_path, capsys):
    assert main(["experiment", "crbm-orders", f"--out={tmp_path}", f"--cache={tmp_path}"]) == 2
    assert "--set corpus=DIR" in capsys.readouterr().err
