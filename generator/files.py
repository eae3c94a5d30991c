"""Resolving paths, and writing a file so that it appears whole or not at all."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

MB = 1_000_000
# File managers drop these into any folder that they show.
FILE_MANAGER_FILES = frozenset((".DS_Store", "Thumbs.db", "desktop.ini"))


def real_path(path: Path) -> Path:
    """Resolve a path that need not exist. A loop of links is an `OSError` on every Python."""
    with suppress(FileNotFoundError):
        path.stat()
    return path.resolve()


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Replace `path` with `data`. A durable write also survives a loss of power."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with unfinished.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    if durable:
        _sync_names(path.parent)


def _sync_names(folder: Path) -> None:
    """Flush a folder, since a new name is on the disk only when its folder is."""
    with suppress(OSError):  # Windows and some file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
