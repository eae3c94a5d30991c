"""Work that can be cached and shared among processes, as the site's builders describe it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol


class Product(NamedTuple):
    """What a job makes: named files, and a small JSON value that describes them."""

    files: dict[str, bytes]
    facts: Any = None


class Job:
    """A call of a pure, top-level function.

    The arguments' `repr` is part of the cache key, so it must tell all that the result depends
    on: frozen dataclasses, tuples, strings and numbers do.
    """

    def __init__(self, function: Callable[..., Product], *arguments: Any) -> None:
        self.function = function
        self.arguments = arguments


@dataclass(frozen=True, slots=True)
class Stored:
    """A finished job. Its files lie one after another in `path`, from `offset` on."""

    path: Path
    offset: int
    sizes: dict[str, int]
    facts: Any

    def read(self, name: str) -> bytes:
        sizes = list(self.sizes.values())
        place = list(self.sizes).index(name)
        with self.path.open("rb") as file:
            file.seek(self.offset + sum(sizes[:place]))
            return file.read(sizes[place])

    def place(self, name: str, destination: Path) -> None:
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.write_bytes(self.read(name))


class Workshop(Protocol):
    def run(self, jobs: Sequence[Job], label: str = "") -> list[Stored]:
        """Finish the jobs that are not in the cache, under a progress bar named `label`."""
