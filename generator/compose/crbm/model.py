"""A stack of conditional RBMs together with its settings and its encoding."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from generator.compose.backend import NUMPY, Backend, Parameters
from generator.compose.crbm import roles
from generator.compose.crbm.encodings import Combination
from generator.compose.crbm.network import GibbsChains, RbmLayer
from generator.compose.training_options import require_positive
from generator.errors import UserError

ROLES = "roles"
MOST_WEIGHTS = 50_000_000
_LAYER_PARTS = ("weight", "conditioning", "bias")


@dataclass(frozen=True)
class CrbmSettings:
    """`hidden` has a size for each layer, and each layer is trained for `epochs` in turn.

    `contrast_steps` is the k of CD-k, and `gibbs_steps` the steps for each note generated.
    `dropout` hides some of the past in training. `chords` concerns the roles encoding only.
    """

    encoding: str = ROLES
    order: int = 3
    hidden: tuple[int, ...] = (64,)
    epochs: int = 30
    batch: int = 200
    rate: float = 4e-3
    decay: float = 1.5
    dropout: float = 0.3
    contrast_steps: int = 3
    gibbs_steps: int = 3
    chords: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "order", "epochs", "batch", "rate", "contrast_steps", "gibbs_steps")
        if min(self.hidden) < 1:
            raise UserError(f"hidden cannot be {list(self.hidden)}; give sizes above 0")
        if not 0 <= self.dropout < 1 or not self.decay >= 0:
            raise UserError("dropout must lie from 0 to below 1, and decay cannot be negative")

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array in a weight file."""
        has_roles = self.encoding == ROLES
        width = roles.WIDTH if has_roles else Combination(self.encoding).width
        context = roles.CONTEXT if has_roles else 0
        sizes = list(pairwise((width, *self.hidden)))
        if sum((self.order + 1) * v * (v + h) for v, h in sizes) > MOST_WEIGHTS:
            raise UserError(f"that needs over {MOST_WEIGHTS:,} weights; lower order or hidden")
        shapes: dict[str, tuple[int, ...]] = {"mean": (width,), "spread": (width,)}
        for level, (visible, hidden) in enumerate(sizes):
            both = visible + hidden
            shapes[f"stack.{level}.weight"] = (visible, hidden)
            shapes[f"stack.{level}.conditioning"] = (self.order * visible + context, both)
            shapes[f"stack.{level}.bias"] = (both,)
        return shapes


# The paper's usual shape, and Taylor and Hinton's recipe.
PAPER = CrbmSettings(
    "pitch", order=3, hidden=(100, 100), epochs=10, batch=100, rate=1e-3, decay=2e-4, dropout=0.0,
    contrast_steps=1, gibbs_steps=30,
)  # fmt: skip


def defaults_for(encoding: object) -> CrbmSettings:
    return CrbmSettings() if encoding == ROLES else replace(PAPER, encoding=str(encoding))


class Crbm:
    """With one of the paper's encodings, `mean` and `spread` standardize the frames."""

    def __init__(
        self, settings: CrbmSettings, parameters: Parameters, backend: Backend = NUMPY
    ) -> None:
        self.settings = settings
        self.mean, self.spread = parameters["mean"], parameters["spread"]
        self.layers = [
            RbmLayer(**{p: parameters[f"stack.{level}.{p}"] for p in _LAYER_PARTS}, backend=backend)
            for level in range(len(settings.hidden))
        ]

    def standardized(self, frames: np.ndarray) -> np.ndarray:
        return (NUMPY.array(frames) - self.mean) / self.spread

    def chains(self, rows: int, seed: int) -> GibbsChains:
        return GibbsChains(self.layers, self.settings.order, rows, seed)
