"""The products of finished jobs, by content. Deleting any of it costs time and nothing else.

An entry is one file: a checksum line, a JSON line with the facts and sizes, then the files.
"""

import json
import os
import re
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from generator.files import write_atomically

FORMAT_VERSION = 1
KEPT_DAYS = 14
_OURS = re.compile(r"[0-9a-f]{64}|\.[0-9a-f]{16}\.part")


class Product(NamedTuple):
    """What a job makes: named files, and a small JSON value that describes them."""

    files: dict[str, bytes]
    facts: Any = None


@dataclass(frozen=True, slots=True)
class Stored:
    """A finished job. Its files lie one after another in `path`, from `offset` on."""

    path: Path
    offset: int
    sizes: dict[str, int]
    facts: Any

    def files(self) -> dict[str, bytes]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return {name: file.read(size) for name, size in self.sizes.items()}


def _checksum(key: str, body: bytes | memoryview) -> bytes:
    # The key is counted in, so that an entry under another's name is not believed.
    return b"%08x\n" % zlib.crc32(body, zlib.crc32(key.encode()))


@dataclass(frozen=True)
class Cache:
    root: Path

    @property
    def folder(self) -> Path:
        return self.root / f"products-{FORMAT_VERSION}"

    def find(self, key: str) -> Stored | None:
        """Return the entry, unless it is missing or damaged."""
        path = self.folder / key
        try:
            data = path.read_bytes()
            os.utime(path)
        except OSError:
            return None
        start = data.find(b"\n") + 1
        if data[:start] != _checksum(key, memoryview(data)[start:]):
            return None
        end = data.index(b"\n", start) + 1
        return Stored(path, end, *json.loads(data[start:end]))

    def keep(self, key: str, product: Product) -> Stored:
        """Store a product under its key."""
        files, facts = product
        sizes = {name: len(data) for name, data in files.items()}
        header = json.dumps([sizes, facts]).encode() + b"\n"
        body = b"".join([header, *files.values()])
        checksum = _checksum(key, body)
        write_atomically(self.folder / key, checksum + body)
        # Through JSON, so that a fresh product is the same as one found later.
        return Stored(self.folder / key, len(checksum) + len(header), *json.loads(header))

    def prune(self) -> None:
        """Delete the entries that no build has used lately."""
        oldest = time.time() - KEPT_DAYS * 24 * 3600
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):  # another build may share the cache
                if _OURS.fullmatch(path.name) and path.stat().st_mtime < oldest:
                    path.unlink()
