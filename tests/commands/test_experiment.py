import json

import pytest

from generator.cli import main

TINY_GRID = "layers=[1,2] size=[4,8] embedding=4 length=16 dropout=0 epochs=1 pieces=2"


def grid(folder, *words):
    changes = [word for setting in TINY_GRID.split() for word in ("--set", setting)]
    places = ["--cache", str(folder / "cache"), "--out", str(folder), "--device", "cpu"]
    return main(["experiment", "bachbot-grid", *changes, *places, *words])


def test_shards_merge_to_the_result_of_one_process(tmp_path, capsys):
    parts = ["--parts", str(tmp_path / "parts")]
    assert grid(tmp_path / "first", "--shard", "1/2", *parts) == 0
    assert grid(tmp_path, "--merge", *parts) == 2
    assert "lacks 1 of the 3 parts" in capsys.readouterr().err
    assert grid(tmp_path / "second", "--shard", "2/2", *parts) == 0
    assert grid(tmp_path, "--merge", *parts) == grid(tmp_path / "whole") == 0
    merged = (tmp_path / "bachbot-grid.json").read_text()
    assert merged == (tmp_path / "whole/bachbot-grid.json").read_text()
    result = json.loads(merged)
    assert (result["format"], result["whole"], result["combinations"]) == (1, False, 4)
    assert {(p["layers"], p["size"]) for p in result["points"]} == {(2, 8), (1, 8), (2, 4)}

    capsys.readouterr()
    assert grid(tmp_path / "resumed", *parts) == 0
    assert capsys.readouterr().err.count("done before") == 3
    assert grid(tmp_path, "--merge", *parts, "--set", "epochs=2") == 2


def test_experiments_are_listed_with_what_they_do(capsys):
    assert main(["experiment"]) == 0
    assert "bachbot-order        What listing the bass first" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["neurons"], "bachbot-neurons"),
        (["bachbot-training", "--shard", "1/2"], "one job"),
        (["bachbot-grid", "--shard", "3/2"], "I from 1 to N"),
        (["bachbot-grid", "--set", "size=[]"], "size cannot be"),
        (["bachbot-neurons", "--set", "permutations=0"], "above 0"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, capsys, words, message):
    assert main(["experiment", *words, "--out", str(tmp_path), "--cache", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
