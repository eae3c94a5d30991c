"""Writing a set of files without replacing anybody's."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from generator.errors import UserError
from generator.files import write_atomically

LONGEST_STEM = 180  # bytes, which leaves room for the endings in a file system's 255


def _is_free(path: Path, data: bytes) -> bool:
    if path.is_symlink() or path.exists():
        return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
    return True


def save_set(folder: Path, stem: str, files: Mapping[str, bytes]) -> list[Path]:
    """Write `stem` + each ending, all or none.

    If one of the names holds anything else (the input, an earlier setting, a score that was
    edited since), the whole set takes the next free stem: tune-2, tune-3 and so on.
    """
    stem = stem.encode(errors="replace")[:LONGEST_STEM].decode(errors="ignore")
    made: list[Path] = []
    try:
        for number in count(1):
            name = stem if number == 1 else f"{stem}-{number}"
            paths = {folder / (name + ending): data for ending, data in files.items()}
            if all(_is_free(path, data) for path, data in paths.items()):
                break
        for path, data in paths.items():
            if not path.exists():
                write_atomically(path, data)
                made.append(path)
        made = []
    except OSError as error:
        raise UserError(
            f"cannot write in {folder} ({error.strerror}); choose another --out"
        ) from error
    finally:
        for path in made:
            path.unlink(missing_ok=True)
    return list(paths)
