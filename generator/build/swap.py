"""Putting one folder in another's place in a single step."""

import ctypes
import os
import sys
from pathlib import Path

_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


def _exchange(one: Path, other: Path) -> bool:
    """Whether the system could swap the two names at once. Python has no call for it."""
    if sys.platform == "win32":
        return False
    system, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if hasattr(system, "renameat2"):
        return system.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE) == 0
    return hasattr(system, "renamex_np") and system.renamex_np(first, second, _EXCHANGE) == 0


def swap_in(draft: Path, target: Path, aside: Path) -> None:
    """Move `draft` to `target`; what was there ends up at `draft` or `aside`.

    Where names cannot be exchanged it takes two renames, and `recover` mends a stop between them.
    """
    if not target.exists():
        draft.rename(target)
    elif not _exchange(draft, target):
        target.rename(aside)
        draft.rename(target)


def recover(target: Path, aside: Path) -> None:
    if aside.exists() and not target.exists():
        aside.rename(target)
