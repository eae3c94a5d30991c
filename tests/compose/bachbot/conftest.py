import pytest
import torch

from generator.compose.bachbot.network import BachBotConfig
from generator.compose.bachbot.recipe import BachBotModule


@pytest.fixture(scope="session")
def module():
    """Small and untrained, with every number far from its neutral starting value."""
    torch.manual_seed(0)
    module = BachBotModule(BachBotConfig(layers=2, size=12, embedding=6)).eval()
    for name, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            tensor.uniform_(0.2 if "running_var" in name else -1, 1)
    return module


@pytest.fixture(scope="session")
def network(module):
    return module.on_numpy()
