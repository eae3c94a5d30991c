"""The one training loop. What differs between models is in a `Recipe`."""

import hashlib
import inspect
import io
import json
import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from generator.compose.training_options import TrainingOptions
from generator.compose.weights import Card, save_weights
from generator.errors import UserError
from generator.files import write_atomically

CHECKPOINT_FORMAT = 1
CHECKPOINT_SECONDS = 5.0  # epochs quicker than this are not each worth a write

History = list[dict[str, float]]

logger = logging.getLogger(__name__)


class Recipe(ABC):
    """How one model is trained. Its package has `make_recipe(options)`.

    A recipe draws random numbers only from torch's generator and the one given to `batches`, so
    that a resumed run is the same run.
    """

    name: str
    network: nn.Module
    optimizer: torch.optim.Optimizer
    epochs: int
    half = False  # whether the weights are stored in float16
    takes_corpus = False
    clip_norm: float | None = None

    @abstractmethod
    def settings(self) -> Mapping[str, Any]:
        """Give, as JSON values, all that decides the result besides the code and the seed."""

    @abstractmethod
    def batches(self, epoch: int, rng: np.random.Generator) -> Collection[Any]:
        """List one epoch's batches. Epochs count from 0."""

    @abstractmethod
    def learning_rate(self, epochs_done: float) -> float: ...

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Measure the network after an epoch. It runs in evaluation mode, without gradients."""

    @abstractmethod
    def card(self, history: History) -> Card:
        """Write the model's own part of its card: `config`, `vocabulary`, `split`, `figures`."""

    def loss(self, batch: Any) -> Tensor:
        raise NotImplementedError("a recipe defines `loss` or overrides `step`")

    def step(self, batch: Any) -> Tensor | float:
        """Learn from one batch and return its loss."""
        self.optimizer.zero_grad()
        loss = self.loss(batch)
        loss.backward()
        if self.clip_norm:
            nn.utils.clip_grad_norm_(self.network.parameters(), self.clip_norm)
        self.optimizer.step()
        return loss.detach()

    def finish(self, epochs: int, seed: int) -> None:  # noqa: B027
        """Run any stage that follows the epochs."""

    def parts(self) -> dict[str, Any]:
        """Name all that a checkpoint holds: objects with `state_dict` and `load_state_dict`."""
        return {"network": self.network, "optimizer": self.optimizer}

    def final_weights(self) -> Mapping[str, Tensor]:
        return self.network.state_dict()


@dataclass(frozen=True)
class Run:
    """`history` has a row for each epoch. A run that is not `finished` ran out of time."""

    history: History
    finished: bool
    checkpoint: Path | None = None


def checkpoint_path(recipe: Recipe, options: TrainingOptions, folder: Path) -> Path:
    """Name a checkpoint by the recipe's settings and code, so that no other resumes from it."""
    facts = [CHECKPOINT_FORMAT, options.seed, recipe.epochs, recipe.settings()]
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    package = Path(inspect.getfile(type(recipe))).parent
    package = package.parent if package.name == "train" else package  # its features count too
    for source in sorted(package.rglob("*.py")):
        digest.update(source.read_bytes())
    return folder / f"{recipe.name}-{digest.hexdigest()[:16]}.checkpoint"


def _write_checkpoint(path: Path, recipe: Recipe, history: History) -> None:
    buffer = io.BytesIO()
    torch.save((history, {name: p.state_dict() for name, p in recipe.parts().items()}), buffer)
    data = buffer.getvalue()
    write_atomically(path, hashlib.sha256(data).digest() + data)


def _resume(path: Path, recipe: Recipe) -> History:
    stored = path.read_bytes()
    digest, data = stored[:32], stored[32:]
    if hashlib.sha256(data).digest() != digest:
        logger.warning("%s is damaged; starting again", path)
        return []
    history, states = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    for name, part in recipe.parts().items():
        part.load_state_dict(states[name])
    logger.info("resuming %s after epoch %d", recipe.name, len(history))
    return history


def _run_epoch(recipe: Recipe, seed: int, epoch: int, quiet: bool) -> dict[str, float]:
    began = time.monotonic()
    rng = np.random.default_rng([seed, epoch])
    torch.manual_seed(int(rng.integers(2**63)))
    recipe.network.train()
    batches = recipe.batches(epoch, rng)
    total: Tensor | float = 0.0
    title = f"epoch {epoch + 1}/{recipe.epochs}"
    for index, batch in enumerate(tqdm(batches, title, leave=False, disable=quiet or None)):
        rate = recipe.learning_rate(epoch + index / len(batches))
        for group in recipe.optimizer.param_groups:
            group["lr"] = rate
        total = total + recipe.step(batch)  # left on the device: reading it would stall a GPU
    recipe.network.eval()
    with torch.no_grad():
        figures = {"loss": float(total) / len(batches), **recipe.validate()}
    if not all(map(math.isfinite, figures.values())):
        raise UserError(f"{recipe.name} diverged in epoch {epoch + 1}; lower its learning rate")
    figures = {name: round(float(value), 5) for name, value in figures.items()}
    seconds = round(time.monotonic() - began, 2)
    if not quiet:
        shown = "  ".join(f"{name} {value:.4f}" for name, value in figures.items())
        logger.info("%s  %s  %.1f s", title, shown, seconds)
    return {"epoch": epoch + 1, **figures, "seconds": seconds}


def train(
    recipe: Recipe,
    options: TrainingOptions,
    checkpoints: Path | None = None,
    time_limit: float | None = None,
    quiet: bool = False,
) -> Run:
    """Train, going on from this recipe's checkpoint if the folder `checkpoints` has one.

    At least one epoch is run, and then none that would end after `time_limit` seconds.
    """
    path = checkpoints and checkpoint_path(recipe, options, checkpoints)
    history = _resume(path, recipe) if path and path.exists() else []
    began = saved = time.monotonic()
    while len(history) < recipe.epochs:
        history.append(_run_epoch(recipe, options.seed, len(history), quiet))
        now = time.monotonic()
        late = time_limit is not None and now - began + history[-1]["seconds"] > time_limit
        if path and (late or now - saved > CHECKPOINT_SECONDS):
            _write_checkpoint(path, recipe, history)
            saved = now
        if late:
            break
    recipe.network.eval()
    return Run(history, len(history) == recipe.epochs, path)


def save_run(recipe: Recipe, options: TrainingOptions, run: Run, folder: Path, command: str) -> str:
    """Write the weights and card, return their fingerprint, and drop a finished checkpoint."""
    on_gpu = next(recipe.network.parameters()).is_cuda  # a recipe may decline the GPU
    training = {
        "epochs": len(run.history),
        "planned_epochs": recipe.epochs,
        "device": torch.cuda.get_device_name() if on_gpu else "CPU",
        "seconds": round(sum(row["seconds"] for row in run.history)),
        "history": run.history,
    }
    card = {"seed": options.seed, "command": command, **recipe.card(run.history)}
    card["training"] = training
    fingerprint = save_weights(folder, recipe.name, recipe.final_weights(), card, recipe.half)
    if run.finished and run.checkpoint:
        run.checkpoint.unlink(missing_ok=True)
    return fingerprint
