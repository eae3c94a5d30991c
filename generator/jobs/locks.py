"""One writer at a time. The system frees a lock when its holder dies, so none goes stale."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for sole use of a folder. The lock lies beside it, since a site's folder is replaced."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.parent / f".{folder.name}.fermata-lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"waiting for another build that is using {folder}", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
