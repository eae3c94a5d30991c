"""The machine against exact enumeration, on cases small enough to sum over."""

from itertools import product

import numpy as np
import pytest
import torch
from scipy.special import softmax

from generator.compose.crbm.network import (
    BINARY,
    Biases,
    GaussianUnits,
    GibbsChains,
    PatternUnits,
    RbmLayer,
    seeded_uniform,
)
from generator.compose.torch_backend import TorchBackend

CHAINS = 20_000
PAST, CONTEXT = np.array([[[1, 0, 1], [0, 1, 1]]], np.float32), np.array([[0.5]], np.float32)
ZEROS = np.zeros((CHAINS, 3), np.float32)


def states(count):
    return np.array(list(product([0, 1], repeat=count)), np.float32)


def many(biases, rows=CHAINS):
    return Biases(*(bias.repeat(rows, 0) for bias in biases))


def random_layer(visible, hidden, conditions, spread=0.6):
    rng, both = np.random.default_rng(visible), visible + hidden
    shapes = ((visible, hidden), (conditions, both), both)
    return RbmLayer(*(spread * rng.standard_normal(shape, np.float32) for shape in shapes))


@pytest.fixture
def layer():
    return random_layer(3, 2, conditions=7)


@pytest.fixture
def trainable(layer):
    module = torch.nn.ParameterList(
        map(torch.tensor, (layer.weight, layer.conditioning, layer.bias))
    )
    return RbmLayer(*module, TorchBackend(module))


def exact(layer, visible):
    """Each visible state's probability, from the energy written out over every hidden state."""
    array = layer.backend.array
    total = array(np.r_[PAST.ravel(), CONTEXT[0]]) @ layer.conditioning + layer.bias
    v, h = array(visible), array(states(2))
    weights = (np.e ** ((v @ total[:3])[:, None] + h @ total[3:] + v @ layer.weight @ h.T)).sum(1)
    return weights / weights.sum()


def shares(samples, visible):
    return (samples[:, None] == visible).all(-1).mean(0)


def test_free_energy_sums_out_the_hidden_units(layer):
    free = layer.free_energy(states(3), layer.biases(PAST, CONTEXT), BINARY)
    assert np.allclose(softmax(-free), exact(layer, states(3)), atol=1e-6)


@pytest.mark.parametrize("units", [BINARY, GaussianUnits()])
def test_numpy_and_torch_agree(layer, trainable, units):
    def free_energy(layer):
        array = layer.backend.array
        biases = layer.biases(array(PAST), array(CONTEXT))
        return layer.backend.to_numpy(layer.free_energy(array(states(3)), biases, units))

    assert np.allclose(free_energy(layer), free_energy(trainable), atol=1e-5)


def test_a_seed_gives_the_numbers_that_it_gives_in_training():
    expected = torch.rand(5, 200, generator=torch.Generator().manual_seed(2**40 + 7)).numpy()
    assert (seeded_uniform(2**40 + 7)((5, 200)) == expected).all()


def test_gibbs_sampling_reaches_the_exact_distribution(layer):
    samples = layer.gibbs(ZEROS, layer.biases(PAST, CONTEXT), BINARY, 20, seeded_uniform(0))
    assert np.allclose(shares(samples, states(3)), exact(layer, states(3)), atol=0.015)


def test_patterns_are_drawn_and_scored_exactly(layer):
    patterns, visible = np.array([[[0, 1], [0, 2], [1, 2]]]), 1 - np.eye(3)[::-1]
    biases, wanted = layer.biases(PAST, CONTEXT), exact(layer, visible)
    assert np.allclose(np.exp(layer.log_probabilities(biases, PatternUnits(patterns))), wanted)

    penalties = np.array([1.0, 0.0, np.inf])
    units = PatternUnits(patterns.repeat(CHAINS, 0), penalties)
    samples = layer.gibbs(ZEROS, many(biases), units, 20, seeded_uniform(0))
    wanted = wanted * np.exp(-penalties)
    assert np.allclose(shares(samples, visible), wanted / wanted.sum(), atol=0.015)
    assert not (units.chosen == 2).any()


def test_gaussian_units_have_the_exact_mixture_mean(layer):
    rng = np.random.default_rng(0)

    class WithNoise(GaussianUnits):
        def sample(self, inputs, uniform):
            return inputs + rng.standard_normal(inputs.shape)

    biases = layer.biases(PAST, CONTEXT)
    centres = biases.visible + states(2) @ layer.weight.T
    mixture = softmax(states(2) @ biases.hidden[0] + np.square(centres).sum(1) / 2)
    samples = layer.gibbs(ZEROS, biases, WithNoise(), 30, seeded_uniform(0))
    assert np.allclose(samples.mean(0), mixture @ centres, atol=0.04)

    points = rng.standard_normal((5, 3))
    density = np.exp(-np.square(points[:, None] - centres).sum(-1) / 2) @ mixture
    free = layer.free_energy(points, biases, GaussianUnits())
    assert np.allclose(softmax(-free), density / density.sum(), atol=1e-5)


def test_long_contrastive_divergence_follows_the_exact_gradient(trainable):
    parameters = list(trainable.backend.module)
    wanted = torch.autograd.grad(-exact(trainable, states(3))[5].log(), parameters)
    biases = trainable.biases(torch.tensor(PAST), torch.tensor(CONTEXT))
    data = ZEROS + states(3)[5]
    loss = trainable.contrastive_divergence(data, biases, BINARY, 20, seeded_uniform(0))
    for found, gradient in zip(torch.autograd.grad(loss, parameters), wanted, strict=True):
        assert torch.allclose(found, gradient, atol=0.015)


def test_a_stack_draws_from_its_top_layer_and_passes_down():
    low, top = random_layer(3, 2, 3, spread=1), random_layer(2, 2, 2, spread=1)
    chains = GibbsChains([low, top], order=1, rows=CHAINS, seed=0)
    biases = chains.biases(ZEROS[:, :0])
    middle = softmax(-top.free_energy(states(2), Biases(*(b[:4] for b in biases[1])), BINARY))
    wanted = middle @ (low.bias[:3] + states(2) @ low.weight.T)
    assert np.allclose(chains.sample(biases, GaussianUnits(), 20)[0].mean(0), wanted, atol=0.04)
