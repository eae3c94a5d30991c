"""A machine together with its settings and its encoding."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from generator.compose.crbm import roles
from generator.compose.crbm.encodings import Combination
from generator.compose.crbm.network import Chain, Stack
from generator.compose.crbm.units import Gaussian
from generator.compose.training_options import require_positive
from generator.errors import UserError

ROLES = "roles"
MOST_WEIGHTS = 50_000_000
RUNAWAY = 1e6  # standard deviations; a chain that has blown up is held here, short of infinity


@dataclass(frozen=True)
class Settings:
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


# The paper's usual shape, and Taylor and Hinton's recipe.
PAPER = Settings(
    "pitch", order=3, hidden=(100, 100), epochs=10, batch=100, rate=1e-3, decay=2e-4, dropout=0.0,
    contrast_steps=1, gibbs_steps=30,
)  # fmt: skip


def defaults_for(encoding: object) -> Settings:
    return Settings() if encoding == ROLES else replace(PAPER, encoding=str(encoding))


class Model(Stack):
    """With one of the paper's encodings, `mean` and `spread` standardize the frames."""

    mean: Tensor
    spread: Tensor

    def __init__(self, settings: Settings) -> None:
        ours = settings.encoding == ROLES
        width = roles.WIDTH if ours else Combination(settings.encoding).width
        sizes = zip((width, *settings.hidden), settings.hidden, strict=False)
        if sum((settings.order + 1) * v * (v + h) for v, h in sizes) > MOST_WEIGHTS:
            raise UserError(f"that needs over {MOST_WEIGHTS:,} weights; lower order or hidden")
        super().__init__(width, settings.hidden, settings.order, roles.CONTEXT if ours else 0)
        self.settings = settings
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def standardized(self, frames: np.ndarray) -> Tensor:
        return (torch.from_numpy(frames).float() - self.mean) / self.spread


@torch.inference_mode()
def improvise(
    model: Model, primers: np.ndarray, length: int, seed: int, decoded: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Go on from each row of `primers` for `length` notes, in one of the paper's encodings.

    Returns the new pitches and the frames behind them. As in the paper, the machine hears its own
    frames, which need not be those of any note; with `decoded` it hears the notes instead.
    """
    encoding, rows = Combination(model.settings.encoding), len(primers)
    chain, nothing = Chain(model, rows, torch.Generator().manual_seed(seed)), torch.zeros(rows, 0)
    given = np.stack([encoding.frames(primer) for primer in primers], axis=1)
    for frame in given:
        chain.hear(model.standardized(frame), chain.biases(nothing))
    recent = np.pad(primers, ((0, 0), (encoding.memory, 0)), mode="edge")[:, -encoding.memory :]
    before, pitches, frames = given[-1], [], []
    for _ in range(length):
        biases = chain.biases(nothing)
        drawn = chain.draw(biases, Gaussian(), model.settings.gibbs_steps)
        drawn[0] = drawn[0].clamp(-RUNAWAY, RUNAWAY)
        frames.append((drawn[0] * model.spread + model.mean).numpy())
        pitches.append(encoding.decode(frames[-1], before, recent[:, -1]))
        recent = np.column_stack([recent[:, 1:], pitches[-1]])
        before = encoding.encode(recent) if decoded else frames[-1]
        if decoded:
            chain.hear(model.standardized(before), biases)
        else:
            chain.extend(drawn)
    return np.stack(pitches, axis=1), np.stack(frames, axis=1)
