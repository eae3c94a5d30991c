import pytest
import torch

from generator.compose.bachbot.encoding import VOCABULARY
from generator.compose.bachbot.network import Config, Network
from generator.compose.bachbot.stepper import Stepper
from generator.compose.weights import load_weights, save_weights


@pytest.fixture(scope="session")
def network():
    """Small and untrained, with every number far from its neutral starting value."""
    torch.manual_seed(0)
    network = Network(Config(layers=2, size=12, embedding=6)).eval()
    for name, tensor in network.state_dict().items():
        if tensor.is_floating_point():
            tensor.uniform_(0.2 if "running_var" in name else -1, 1)
    return network


@pytest.fixture(scope="session")
def stepper(network, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bachbot")
    card = {"config": vars(network.config), "vocabulary": VOCABULARY}
    save_weights(folder, "bachbot", network.state_dict(), card)
    return Stepper(load_weights(folder, "bachbot"))
