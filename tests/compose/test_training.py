import pytest
import torch
from torch import nn

from generator.compose import training
from generator.compose.training import Recipe, save_run, train
from generator.compose.training_options import TrainingOptions
from generator.compose.weights import load_weights
from generator.errors import UserError


class Doubling(Recipe):
    """Learns y = 2x, with both kinds of randomness that a resumed run has to reproduce."""

    name, epochs = "toy", 6

    def __init__(self, rate=0.05, killed_in=None):
        torch.manual_seed(0)
        self.network = nn.Sequential(nn.Linear(1, 8), nn.Dropout(0.1), nn.Linear(8, 1))
        self.optimizer = torch.optim.SGD(self.network.parameters(), momentum=0.5)
        self.rate, self.killed_in, self.begun = rate, killed_in, []

    def settings(self):
        return {"rate": self.rate}

    def batches(self, epoch, rng):
        if epoch == self.killed_in:
            raise KeyboardInterrupt
        self.begun.append(epoch)
        return list(torch.tensor(rng.normal(size=(5, 16, 1)), dtype=torch.float32))

    def learning_rate(self, epochs_done):
        return self.rate / (1 + epochs_done)

    def loss(self, batch):
        return (self.network(batch) - 2 * batch).square().mean()

    def validate(self):
        return {"error": float(self.loss(torch.ones(1, 1)))}

    def card(self, history):
        return {"config": {}}


@pytest.fixture
def killed(tmp_path, monkeypatch):
    """A folder with the checkpoint of a run that was killed in its fourth epoch."""
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        train(Doubling(killed_in=3), TrainingOptions(), tmp_path)
    return tmp_path


def figures(run):
    return [(row["loss"], row["error"]) for row in run.history]


def test_it_learns_and_logs_its_progress(caplog):
    caplog.set_level("INFO", "generator")
    run = train(Doubling(), TrainingOptions())
    assert run.finished and run.history[-1]["error"] < 0.02
    assert "epoch 6/6" in caplog.text


def test_a_resumed_run_is_the_same_run(killed):
    whole, resumed = Doubling(), Doubling()
    assert figures(train(whole, TrainingOptions())) == figures(
        train(resumed, TrainingOptions(), killed)
    )
    assert resumed.begun == [3, 4, 5]
    assert torch.equal(whole.network[0].weight, resumed.network[0].weight)


@pytest.mark.parametrize(("rate", "seed"), [(0.04, 0), (0.05, 1)])
def test_another_recipe_starts_afresh_and_spares_the_checkpoint(killed, rate, seed):
    other, same = Doubling(rate), Doubling()
    train(other, TrainingOptions(seed), killed)
    train(same, TrainingOptions(), killed)
    assert (other.begun[0], same.begun[0]) == (0, 3)


def test_a_damaged_checkpoint_is_not_resumed(killed, caplog):
    (path,) = killed.iterdir()
    path.write_bytes(path.read_bytes()[:-9])
    recipe = Doubling()
    train(recipe, TrainingOptions(), killed)
    assert recipe.begun[0] == 0 and "damaged" in caplog.text


def test_a_run_out_of_time_goes_on_later_and_is_cleared_up_once_saved(tmp_path):
    first = train(Doubling(), TrainingOptions(), tmp_path, time_limit=0)
    assert not first.finished and len(first.history) == 1
    recipe = Doubling()
    run = train(recipe, TrainingOptions(), tmp_path)
    save_run(recipe, TrainingOptions(), run, tmp_path / "out", "train toy")
    assert recipe.begun[0] == 1 and not run.checkpoint.exists()
    assert load_weights(tmp_path / "out", "toy").card["training"]["history"] == run.history


def test_divergence_is_a_users_error():
    with pytest.raises(UserError, match="learning rate"):
        train(Doubling(rate=1e9), TrainingOptions())


def test_the_card_names_the_device_that_was_used_and_not_the_one_offered(tmp_path):
    recipe, options = Doubling(), TrainingOptions(device="cuda")
    save_run(recipe, options, train(recipe, options), tmp_path, "train toy")
    assert load_weights(tmp_path, "toy").card["training"]["device"] == "CPU"
