"""A command's work on several of the user's files."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from generator.errors import UserError


def for_each_file(files: Iterable[Path], work: Callable[[Path], None]) -> int:
    """The exit status. A bad file does not hold up the others; any other fault stops them all."""
    status = 0
    for file in files:
        try:
            work(file)
        except UserError as error:
            if not str(error).startswith(f"{file}: "):
                raise
            print(f"error: {error}", file=sys.stderr)
            status = 2
    return status
