import numpy as np
import pytest
import torch

from generator.compose.bachbot.encoding import DELIMITER, START, encode
from generator.compose.bachbot.recipe import make_recipe, parallel_streams
from generator.compose.training_options import TrainingOptions


@pytest.fixture
def sequences(corpus):
    return [
        encode(chorale.piece)[:n]
        for chorale, n in zip(corpus.chorales, (257, 600, 40), strict=False)
    ]


def test_numpy_and_torch_agree(module, network, sequences):
    tokens = np.stack([row[:40] for row in sequences])
    on_torch = module.on_torch()
    with torch.no_grad():
        expected = on_torch.forward(tokens, on_torch.initial_state(3))[0].numpy()
    assert np.allclose(network.forward(tokens, network.initial_state(3))[0], expected, atol=1e-4)
    assert {name: a.shape for name, a in network.parameters.items()} == network.config.shapes


def test_stepping_agrees_with_reading_pieces_of_any_length_at_once(network, sequences):
    nats = 0.0
    for tokens in sequences:
        state = network.initial_state(1)
        for at in range(1, len(tokens)):
            predicted, state = network.step(tokens[at - 1 : at], state)
            nats -= float(predicted[0, tokens[at]])
    assert network.total_loss(sequences) == pytest.approx(nats, rel=1e-5)


def test_activations_are_read_after_each_frames_last_note(network, sequences):
    for tokens, found in zip(sequences, network.activations(sequences), strict=True):
        units = np.concatenate(network.forward(tokens[None], network.initial_state(1))[2], -1)[0]
        assert np.allclose(found, units[np.flatnonzero(tokens == DELIMITER) - 1], atol=1e-5)


def test_each_stream_begins_a_piece_and_reads_on_without_a_gap():
    pieces = [np.array([START, *range(1, length)]) for length in (30, 50, 41, 39, 44)]
    table = parallel_streams(pieces, 3, 8)
    assert table.shape == (3, 65) and (table[:, 0] == START).all()
    assert ((np.diff(table) == 1) | (table[:, 1:] == START)).all()


def test_the_default_recipe_is_the_papers():
    recipe = make_recipe(TrainingOptions())
    lstms = [(lstm.input_size, lstm.hidden_size) for lstm in recipe.network.lstms]
    assert lstms == [(32, 256), (256, 256), (256, 256)] and recipe.model.config.dropout == 0.3
    assert [recipe.learning_rate(done) for done in (0, 4.9, 5, 10)] == [2e-3, 2e-3, 1e-3, 5e-4]
    assert recipe.batches(0, np.random.default_rng(0))[0].shape == (50, 129)
