"""One writer at a time. The system frees a lock when its holder dies, so none goes stale."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from generator.files import real_path

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for sole use of a folder. The lock lies beside it, since a site's folder is replaced."""
    folder = real_path(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.parent / f".{folder.name}.fermata-lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("waiting for another build that is using %s", folder)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
