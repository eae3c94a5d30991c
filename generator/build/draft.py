"""Writing the next site beside the last one."""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

# Paths are strings here: pathlib is slow over a large site's 80,000 files.
# ruff: noqa: PTH103, PTH120, PTH123


class Draft(NamedTuple):
    """`size` is in bytes, and counts the manifest that the site will have."""

    folder: Path
    checksums: dict[str, int]
    size: int


def read_file(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _linked(old: str, new: str, data: bytes) -> bool:
    """Share the last site's file if it is the same. Writing and deleting would take far longer."""
    try:
        if read_file(old) != data:
            return False
        os.link(old, new)
    except OSError:
        return False
    os.utime(new)  # or the date of a quiz track would tell that it has been asked about before
    return True


def write_draft(folder: Path, files: Iterable[tuple[str, bytes]], last: Path) -> Draft:
    """Fill an empty folder with the named files. `last` is the site that it will replace."""
    checksums, size, made = {}, 300, set()
    for name, data in files:
        path = f"{folder}/{name}"
        if (parent := os.path.dirname(path)) not in made:
            os.makedirs(parent, exist_ok=True)
            made.add(parent)
        if not _linked(f"{last}/{name}", path, data):
            with open(path, "xb") as file:
                file.write(data)
        checksums[name] = zlib.crc32(data)
        size += len(data) + len(name) + 16
    return Draft(folder, checksums, size)
