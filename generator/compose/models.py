"""The composers by name, and what each of them can be asked."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol

from generator.errors import UserError
from generator.music.piece import Piece
from generator.music.task import Request, Task
from generator.paths import MODELS

MODEL_NAMES = ("cantor", "bachbot", "crbm")
DEFAULT_MODEL = "cantor"


class Composer(Protocol):
    """On one machine, the same call with the same weights gives the same pieces.

    `weights` is the fingerprint of the weights; `selection` tells a listener how a piece is
    chosen. With `raw`, pieces are plain samples of the network, with no search or selection.
    """

    name: str
    weights: str
    selection: str

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]: ...

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]: ...


def load_composer(name: str = DEFAULT_MODEL, models: Path = MODELS) -> Composer:
    """The composer whose weights lie in `models / name`."""
    if name not in MODEL_NAMES:
        raise UserError(f"there is no model {name!r}; choose from {', '.join(MODEL_NAMES)}")
    return import_module(f"generator.compose.{name}").load(models / name)
