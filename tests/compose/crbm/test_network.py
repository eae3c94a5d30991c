"""The machine against exact enumeration, on cases small enough to sum over."""

from itertools import product

import pytest
import torch

from generator.compose.crbm.network import BINARY, Biases, Chain, Layer, Stack
from generator.compose.crbm.units import Choice, Gaussian

CHAINS = 20_000
PAST, CONTEXT = torch.tensor([[[1.0, 0, 1], [0, 1, 1]]]), torch.tensor([[0.5]])


def states(count):
    return torch.tensor(list(product([0.0, 1.0], repeat=count)))


def many(biases, rows=CHAINS):
    return Biases(*(bias.expand(rows, -1) for bias in biases))


@pytest.fixture
def layer():
    torch.manual_seed(0)
    layer = Layer(visible=3, hidden=2, order=2, context=1)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter, std=0.6)
    return layer


def exact(layer, visible):
    """Each visible state's probability, from the energy written out over every hidden state."""
    total = torch.cat([PAST.flatten(), CONTEXT[0]]) @ layer.conditioning + layer.bias
    b, c = total[:3], total[3:]
    energies = [[-(b @ v) - c @ h - v @ layer.weight @ h for h in states(2)] for v in visible]
    weights = torch.stack([torch.stack(row) for row in energies]).neg().exp().sum(1)
    return weights / weights.sum()


def shares(samples, visible):
    return (samples[:, None] == visible).all(-1).float().mean(0)


def test_free_energy_sums_out_the_hidden_units(layer):
    free = layer.free_energy(states(3), many(layer.biases(PAST, CONTEXT), 8), BINARY)
    assert torch.allclose(free.neg().softmax(0), exact(layer, states(3)), atol=1e-6)


def test_gibbs_sampling_reaches_the_exact_distribution(layer):
    biases = many(layer.biases(PAST, CONTEXT))
    samples = layer.gibbs(torch.zeros(CHAINS, 3), biases, BINARY, 20, None)
    assert torch.allclose(shares(samples, states(3)), exact(layer, states(3)), atol=0.015)


def test_choices_are_drawn_and_scored_exactly(layer):
    patterns, visible = torch.tensor([[[0, 1], [0, 2], [1, 2]]]), 1 - torch.eye(3).flip(0)
    biases, wanted = layer.biases(PAST, CONTEXT), exact(layer, visible)
    assert torch.allclose(layer.log_probabilities(biases, Choice(patterns))[0].exp(), wanted)

    handicap = torch.tensor([1.0, 0.0, torch.inf])
    choice = Choice(patterns.expand(CHAINS, -1, -1), handicap)
    samples = layer.gibbs(torch.zeros(CHAINS, 3), many(biases), choice, 20, None)
    wanted = wanted * handicap.neg().exp()
    assert torch.allclose(shares(samples, visible), wanted / wanted.sum(), atol=0.015)
    assert not (choice.chosen == 2).any()


class NoisyGaussian(Gaussian):
    """With the noise that the exact distribution has."""

    def draw(self, drive, random):
        return drive + torch.randn_like(drive)


def test_gaussian_units_have_the_exact_mixture_mean(layer):
    biases = layer.biases(PAST, CONTEXT)
    centres = biases.visible + states(2) @ layer.weight.T
    mixture = (states(2) @ biases.hidden[0] + centres.square().sum(1) / 2).softmax(0)
    samples = layer.gibbs(torch.zeros(CHAINS, 3), many(biases), NoisyGaussian(), 30, None)
    assert torch.allclose(samples.mean(0), mixture @ centres, atol=0.04)

    points = torch.randn(5, 3)
    density = (mixture * (-(points[:, None] - centres).square().sum(-1) / 2).exp()).sum(1)
    free = layer.free_energy(points, many(biases, 5), Gaussian())
    assert torch.allclose(free.neg().softmax(0), density / density.sum(), atol=1e-5)


def test_long_contrastive_divergence_follows_the_exact_gradient(layer):
    parameters = list(layer.parameters())
    wanted = torch.autograd.grad(-exact(layer, states(3))[5].log(), parameters)
    data = states(3)[5].expand(CHAINS, -1)
    loss = layer.contrast(data, many(layer.biases(PAST, CONTEXT)), BINARY, 20)
    for found, gradient in zip(torch.autograd.grad(loss, parameters), wanted, strict=True):
        assert torch.allclose(found, gradient, atol=0.015)


@torch.no_grad()
def test_a_stack_draws_from_its_top_layer_and_passes_down():
    torch.manual_seed(1)
    stack = Stack(3, [2, 2], order=1)
    for parameter in stack.parameters():
        torch.nn.init.normal_(parameter)
    low, top = stack.layers
    chain = Chain(stack, CHAINS)
    biases = chain.biases(torch.zeros(CHAINS, 0))
    middle = (
        top.free_energy(states(2), Biases(*(b[:4] for b in biases[1])), BINARY).neg().softmax(0)
    )
    wanted = middle @ (low.bias[:3] + states(2) @ low.weight.T)
    assert torch.allclose(chain.draw(biases, Gaussian(), 20)[0].mean(0), wanted, atol=0.04)
