"""A user's file as a name and bytes, whether it came from a disk or from memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from generator.errors import UserError

MEGABYTE = 2**20
LARGEST_FILE = 16 * MEGABYTE
UNNAMED = "the file"


@dataclass(frozen=True)
class Source:
    """`name` is the file's name as the user gave it, and begins every error about the file."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, file: "File", name: str | None = None) -> "Source":
        """Take a path or a file's bytes. No more of a path is read than the size limit needs."""
        if isinstance(file, Source):
            return cls(name or file.name, file.data)
        if isinstance(file, bytes | bytearray | memoryview):
            return cls(name or UNNAMED, bytes(file))
        name = name or os.fspath(file)
        try:
            with Path(file).open("rb") as opened:
                return cls(name, opened.read(LARGEST_FILE + 1))
        except OSError as error:
            raise UserError(
                f"{name}: it cannot be opened ({error.strerror}); check the path"
            ) from error

    @property
    def stem(self) -> str:
        """The name without its folder and suffix; empty for bytes that were given no name."""
        return "" if self.name == UNNAMED else PurePath(self.name).stem

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Put the file's name before any complaint about it."""
        try:
            yield
        except UserError as error:
            raise UserError(f"{self.name}: {error}") from error


File = Source | str | os.PathLike[str] | bytes
