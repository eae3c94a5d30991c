"""What a user may change about a training run or an experiment."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from generator.errors import UserError

Settings = TypeVar("Settings", bound=Any)


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Read each NAME=VALUE. A value is JSON, or else a word."""
    overrides = {}
    for assignment in assignments:
        name, sign, text = assignment.partition("=")
        if not sign:
            raise UserError(f"--set {assignment!r} has no value; write --set NAME=VALUE")
        try:
            overrides[name] = json.loads(text)
        except ValueError:
            overrides[name] = text
    return overrides


def _like(default: Any, value: Any) -> Any:
    """Convert `value` to the type of `default`, or raise a ValueError."""
    if isinstance(default, tuple) and (value != [] or not default):
        items = value if isinstance(value, list) else [value]
        return tuple(_like(default[0], item) if default else item for item in items)
    if type(value) is int and value < 0:  # no setting has a use for one, and numpy's seeds fail
        raise ValueError
    if isinstance(default, float) and type(value) is int:
        return float(value)
    if default is None or type(value) is type(default):
        return value
    raise ValueError


def overridden(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """Change some fields of a frozen dataclass. A wrong name or type is the user's error."""
    names, changes = [found.name for found in fields(settings)], {}
    for name, value in overrides.items():
        if name not in names:
            raise UserError(f"there is no setting {name!r}; choose from {', '.join(names)}")
        default = getattr(settings, name)
        try:
            changes[name] = _like(default, value)
        except ValueError:
            example = json.dumps(default, default=str)
            raise UserError(f"{name} cannot be {value!r}; give a value like {example}") from None
    return replace(settings, **changes)


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if (value := getattr(settings, name)) is not None and not value > 0:
            raise UserError(f"{name} cannot be {value}; give a number above 0")


@dataclass(frozen=True)
class TrainingOptions:
    """`epochs` and `corpus` are None where the recipe chooses. `cache` keeps the parsed corpus."""

    seed: int = 0
    epochs: int | None = None
    corpus: Path | None = None
    device: str = "cpu"
    overrides: Mapping[str, Any] = field(default_factory=dict)
    cache: Path | None = None

    def applied_to(self, settings: Settings) -> Settings:
        """Apply the user's changes to a recipe's default settings."""
        has_epochs = self.epochs is not None and hasattr(settings, "epochs")
        return overridden(
            settings, {**self.overrides, **({"epochs": self.epochs} if has_epochs else {})}
        )


def choose_device(wanted: str | None = None) -> str:
    """Choose the GPU if there is one, unless `wanted` says otherwise."""
    import torch

    if wanted == "cuda" and not torch.cuda.is_available():
        raise UserError("torch finds no CUDA device; leave out --device to use the processor")
    return wanted or ("cuda" if torch.cuda.is_available() else "cpu")
