import json
import shutil

import pytest

TINY_GRID = "layers=[1,2] size=[4,8] embedding=4 length=16 dropout=0 epochs=1 pieces=2"


@pytest.fixture
def grid(fermata):
    changes = [word for setting in TINY_GRID.split() for word in ("--set", setting)]
    return lambda *words: fermata("experiment", "bachbot-grid", *changes, "--device=cpu", *words)


def test_shards_merge_to_the_result_of_one_process(grid, tmp_path, product_cache):
    merge = ("--merge", "--parts=parts", "--out=merged")
    assert grid("--shard=1/2", "--parts=parts")[0] == 0
    assert "lacks 1 of the 3 parts" in grid(*merge)[1]
    assert grid("--shard=2/2", "--parts=parts")[0] == grid(*merge)[0] == 0
    shutil.rmtree(product_cache / "variants")
    assert grid("--out=whole")[1].count("epoch 1/1") == 3
    merged = (tmp_path / "merged/bachbot-grid.json").read_text()
    assert merged == (tmp_path / "whole/bachbot-grid.json").read_text()
    result = json.loads(merged)
    assert (result["format"], result["whole"], result["combinations"]) == (1, False, 864)
    assert {(p["layers"], p["size"]) for p in result["points"]} == {(2, 8), (1, 8), (2, 4)}

    assert grid("--parts=parts", "--out=resumed")[1].count("done before") == 3
    assert "lacks 3 of the 3 parts" in grid(*merge, "--set", "epochs=2")[1]


def test_the_order_study_scores_both_orders_on_the_six_tasks(fermata, tmp_path):
    changes = [f"--set={setting}" for setting in ("seeds=0", "epochs=1", "pieces=1", "size=4")]
    assert fermata("experiment", "bachbot-order", "--out=.", *changes)[0] == 0
    orders = json.loads((tmp_path / "bachbot-order.json").read_text())["orders"]
    assert list(orders["BTAS"]["errors"]) == ["S", "A", "T", "B", "AT", "ATB"]
    assert orders["BTAS"]["held_out_loss"] != orders["SATB"]["held_out_loss"]


def test_the_neuron_study_finds_the_beat_even_in_a_few_chorales(fermata, tmp_path):
    changes = [f"--set={setting}" for setting in ("choosing=3", "testing=6", "permutations=39")]
    assert fermata("experiment", "bachbot-neurons", "--out=.", *changes)[0] == 0
    beat = json.loads((tmp_path / "bachbot-neurons.json").read_text())["concepts"]["beat"]
    assert beat["trained"]["r"] > 0.6 and beat["trained"]["p"] <= 0.1


def test_a_result_that_is_replaced_is_kept(fermata, tmp_path):
    (tmp_path / "bachbot-training.json").write_text("my notes")
    assert fermata("experiment", "bachbot-training", "--out=.")[0] == 0
    assert "history" in json.loads((tmp_path / "bachbot-training.json").read_text())
    assert [path.read_text() for path in tmp_path.glob("replaced/*")] == ["my notes"]


def test_experiments_are_listed_with_what_they_do(fermata):
    assert "bachbot-order        What listing the bass first" in fermata("experiment")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["neurons"], "bachbot-neurons"),
        (["bachbot-training", "--shard", "1/2"], "one job"),
        (["bachbot-grid", "--shard", "3/2"], "I from 1 to N"),
        (["bachbot-grid", "--set", "size=[]"], "size cannot be"),
        (["bachbot-neurons", "--set", "permutations=0"], "above 0"),
        (["bachbot-neurons", "--set", "seed=-1"], "seed cannot be -1"),
        (["bachbot-training", "--set", "epochs=2"], "leave out --set"),
    ],
)
def test_a_mistake_gets_one_message(fermata, words, message):
    status, said = fermata("experiment", *words, "--out=.")
    assert status == 2 and message in said
