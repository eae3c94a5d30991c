"""The registry of models, and what a composer can be asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from generator.errors import UserError
from generator.music.entry import Kind
from generator.music.piece import Piece
from generator.music.task import Request, Task
from generator.paths import MODELS, current_cache

if TYPE_CHECKING:
    from generator.compose.training import Recipe
    from generator.compose.training_options import TrainingOptions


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


@dataclass(frozen=True)
class ModelSpec:
    """One model. Its code is the package `compose/NAME`, which has `load` and `make_recipe`.

    `kinds` are the pieces that it writes, and `style` is the `--style` in which it harmonizes.
    A baseline is shown as its paper made it: unchecked, and never published.
    """

    name: str
    description: str
    kinds: tuple[Kind, ...]
    style: str = "bach"
    is_baseline: bool = False

    @property
    def package(self) -> str:
        return f"generator.compose.{self.name}"

    @property
    def writes_melodies(self) -> bool:
        return "melody" in self.kinds

    @property
    def writes_chorales(self) -> bool:
        return "chorale" in self.kinds

    @property
    def only_harmonizes(self) -> bool:
        return not (self.writes_melodies or self.writes_chorales)

    def kind_composed(self) -> Kind:
        """Name the kind of piece that it writes from nothing, or say that it only harmonizes."""
        if self.only_harmonizes:
            raise UserError(
                f"{self.name} only harmonizes tunes and writes no new pieces; "
                f"use `harmonize --style {self.style} FILE`, or leave out --model"
            )
        return "melody" if self.writes_melodies else "chorale"

    def read_corpus(self, folder: Path) -> dict[str, Piece]:
        """Read a folder of melodies, by file name, as a model that writes melodies learns them."""
        return import_module(self.package).read_corpus(folder)

    def load(self, folder: Path, cache: Path) -> Composer:
        return import_module(self.package).load(folder, cache)

    def make_recipe(self, options: "TrainingOptions") -> "Recipe":
        return import_module(self.package).make_recipe(options)


_FOUR_PARTS: tuple[Kind, ...] = ("chorale", "harmonization")
REGISTRY = (
    ModelSpec("cantor", "a recurrent network sampled under the rules of part-writing", _FOUR_PARTS),
    ModelSpec("hymnal", "chords and voices learned from hymnals", ("harmonization",), "plain"),
    ModelSpec("bachbot", "the LSTM of Liang et al. (2017)", _FOUR_PARTS, is_baseline=True),
    ModelSpec("crbm", "B. D. Smith's conditional RBM (2017)", ("melody",)),
)
MODEL_NAMES = tuple(spec.name for spec in REGISTRY)


def model_named(name: str) -> ModelSpec:
    if name not in MODEL_NAMES:
        raise UserError(f"there is no model {name!r}; choose from {', '.join(MODEL_NAMES)}")
    return REGISTRY[MODEL_NAMES.index(name)]


def model_for(kind: Kind, style: str = "bach") -> ModelSpec:
    """Find the model that writes this kind of piece unless another is asked for."""
    return next(spec for spec in REGISTRY if kind in spec.kinds and spec.style == style)


DEFAULT_MODEL = model_for("chorale").name


def load_composer(
    name: str = DEFAULT_MODEL, models: Path = MODELS, cache: Path | None = None
) -> Composer:
    """Load the composer whose weights lie in `models / name`. `cache` keeps the parsed corpus."""
    return model_named(name).load(models / name, cache or current_cache())
