"""A command's work on several of the user's files."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from generator.errors import UserError
from generator.readers.source import Source


def music_files(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by the music files in it and in its folders, naming any other file."""
    from generator.readers.formats.files import SUFFIXES

    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        music = [file for file in found if file.suffix.lower() in SUFFIXES]
        if not music:
            raise UserError(f"{path} holds no MusicXML, MIDI, ABC, kern or MEI file; name another")
        for other in sorted(set(found) - set(music)):
            print(f"{other}: passed over; if it is a score, export it as MusicXML", file=sys.stderr)
        files += music
    return files


@contextmanager
def costing_only(file: Path) -> Iterator[None]:
    """Put the file's name before an error, so that `for_each_file` goes on to the next."""
    with Source(str(file), b"").naming_errors():
        yield


def for_each_file(files: Iterable[Path], work: Callable[[Path], None]) -> int:
    """Do the work on each file, and return the exit status.

    A bad file does not hold up the others; any other fault stops them all.
    """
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
