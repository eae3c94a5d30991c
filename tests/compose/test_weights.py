import contextlib
import json
from pathlib import Path

import numpy as np
import pytest
from torch import nn

from generator.compose.weights import copy_weights, load_weights, save_weights
from generator.errors import UserError

CARD = {"config": {"size": 2}, "vocabulary": ("a", "b")}


def save(folder, value=1.0, half=False):
    arrays = {"weight": np.full((2, 2), value, np.float32), "bias": np.zeros(2, np.float32)}
    return save_weights(folder, "toy", arrays, CARD, half)


def edit_card(folder, **changes):
    path = folder / "card.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_weights_come_back_into_their_network(tmp_path):
    fingerprint = save(tmp_path, 0.1)
    weights = load_weights(tmp_path, "toy", vocabulary=("a", "b"))
    network = weights.load_into(nn.Linear(2, 2))
    assert (weights.fingerprint, weights.config) == (fingerprint, {"size": 2})
    assert network.weight[0, 0] == np.float32(0.1) and not network.training
    assert sorted(path.name for path in tmp_path.iterdir()) == ["card.json", "weights.safetensors"]


@pytest.mark.parametrize(("value", "stored"), [(0.1, np.float16(0.1)), (1e6, 1e6)])
def test_half_precision_is_used_only_where_the_numbers_fit(tmp_path, value, stored):
    save(tmp_path, value, half=True)
    array = load_weights(tmp_path, "toy").arrays["weight"]
    assert array.dtype == np.float32 and array[0, 0] == stored


def flip_a_bit(folder):
    data = bytearray((folder / "weights.safetensors").read_bytes())
    data[-1] ^= 1
    (folder / "weights.safetensors").write_bytes(data)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: (folder / "weights.safetensors").unlink(), "train toy"),
        (lambda folder: (folder / "card.json").unlink(), "card.json"),
        (lambda folder: (folder / "card.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "card.json").write_text("[]"), "damaged"),
        (flip_a_bit, "damaged"),
        (lambda folder: edit_card(folder, vocabulary=["b", "a"]), "card describes"),
        (lambda folder: edit_card(folder, config={"size": 3}), "card describes"),
        (lambda folder: edit_card(folder, format=2), "newer"),
        (lambda folder: edit_card(folder, model="other"), "other, not toy"),
    ],
)
def test_harmed_weights_are_refused(tmp_path, harm, message):
    save(tmp_path)
    harm(tmp_path)
    with pytest.raises(UserError, match=message):
        load_weights(tmp_path, "toy")


def test_weights_for_another_vocabulary_or_network_are_refused(tmp_path):
    save(tmp_path)
    with pytest.raises(UserError, match="another vocabulary"):
        load_weights(tmp_path, "toy", vocabulary=("b", "a"))
    with pytest.raises(UserError, match="another network"):
        load_weights(tmp_path, "toy").load_into(nn.Linear(3, 2))


def test_weights_that_are_not_numbers_replace_nothing(tmp_path):
    before = save(tmp_path)
    with pytest.raises(UserError, match="diverged"):
        save(tmp_path, np.nan)
    assert load_weights(tmp_path, "toy").fingerprint == before


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize("second", range(4))
def test_writers_killed_at_any_step_leave_a_whole_pair(tmp_path, monkeypatch, first, second):
    save(tmp_path, before := 1)
    replace = Path.replace

    def until_killed(path, target):
        if not next(steps, None):
            raise KeyboardInterrupt
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", until_killed)
    for value, count in ((2, first), (3, second)):
        steps = iter([True] * count)
        with contextlib.suppress(KeyboardInterrupt):
            save(tmp_path, value)
        found = load_weights(tmp_path, "toy").arrays["weight"][0, 0]
        assert found in (before, value)
        before = found


def test_damaged_weights_are_not_copied_over_good_ones(tmp_path):
    new, old = save(tmp_path / "new", 2), save(tmp_path / "old", 1)
    copy_weights(tmp_path / "new", tmp_path / "copy", "toy")
    flip_a_bit(tmp_path / "new")
    with pytest.raises(UserError):
        copy_weights(tmp_path / "new", tmp_path / "old", "toy")
    assert [load_weights(tmp_path / name, "toy").fingerprint for name in ("copy", "old")] == [
        new,
        old,
    ]


def test_arrays_are_read_as_the_safetensors_library_wrote_them(tmp_path):
    arrays = {
        "matrix": np.arange(6, dtype=np.float32).reshape(2, 3).T,
        "steps": np.array(2**40),
        "mask": np.array([True, False]),
        "empty": np.zeros((0, 3)),
    }
    save_weights(tmp_path, "toy", arrays, CARD)
    found = load_weights(tmp_path, "toy").arrays
    assert found.keys() == arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_shapes_are_checked_without_a_network(tmp_path):
    save(tmp_path)
    weights = load_weights(tmp_path, "toy")
    assert weights.checked({"weight": (2, 2), "bias": (2,)}).keys() == {"weight", "bias"}
    for shapes in ({"weight": (2, 2)}, {"weight": (2, 3), "bias": (2,)}):
        with pytest.raises(UserError, match="another network"):
            weights.checked(shapes)
