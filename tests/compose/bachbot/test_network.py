import numpy as np
import pytest
import torch

from generator.compose.bachbot.encoding import DELIMITER, START, encode
from generator.compose.bachbot.network import activations, total_loss
from generator.compose.bachbot.recipe import lanes, make_recipe
from generator.compose.training_options import TrainingOptions


@pytest.fixture
def sequences(corpus):
    return [
        encode(chorale.piece)[:n]
        for chorale, n in zip(corpus.chorales, (257, 600, 40), strict=False)
    ]


def test_the_numpy_stepper_agrees_with_torch_on_pieces_of_any_length(network, stepper, sequences):
    nats = 0.0
    for tokens in sequences:
        state = stepper.blank(1)
        for at in range(1, len(tokens)):
            nats -= float(stepper.step(tokens[at - 1 : at], state)[0, tokens[at]])
    assert total_loss(network, sequences) == pytest.approx(nats, rel=1e-5)


def test_activations_are_read_after_each_frames_last_note(network, sequences):
    for tokens, found in zip(sequences, activations(network, sequences), strict=True):
        units = network.read(torch.from_numpy(tokens)[:, None])[2][:, 0].numpy()
        assert np.allclose(found, units[np.flatnonzero(tokens == DELIMITER) - 1], atol=1e-5)


def test_each_lane_begins_a_piece_and_reads_on_without_a_gap():
    pieces = [np.array([START, *range(1, length)]) for length in (30, 50, 41, 39, 44)]
    table = lanes(pieces, 3, 8)
    assert table.shape == (65, 3) and (table[0] == START).all()
    assert ((np.diff(table, axis=0) == 1) | (table[1:] == START)).all()


def test_the_default_recipe_is_the_papers():
    recipe = make_recipe(TrainingOptions())
    lstms = [(lstm.input_size, lstm.hidden_size) for lstm in recipe.network.lstms]
    assert lstms == [(32, 256), (256, 256), (256, 256)] and recipe.network.dropout.p == 0.3
    assert [recipe.learning_rate(done) for done in (0, 4.9, 5, 10)] == [2e-3, 2e-3, 1e-3, 5e-4]
    assert recipe.batches(0, np.random.default_rng(0))[0].shape == (129, 50)
