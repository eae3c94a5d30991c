"""Finding logs in folders, and telling earlier results from files that someone has edited."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from generator.errors import UserError
from generator.files import write_atomically
from generator.site.quiz.results.report import CSV_COLUMNS

STEM = "results"


def _is_results_table(path: Path) -> bool:
    with path.open("rb") as file:
        return ",".join(CSV_COLUMNS).encode() in file.read(300)


def find_logs(paths: Iterable[Path]) -> list[Path]:
    """List the files named, and the visible .json and .csv files under the folders named."""
    found = []
    for path in paths:
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in (".json", ".csv")
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and file.is_file()
            and not _is_results_table(file)
        ]
        if path.is_dir() and not inside:
            raise UserError(f"{path} holds no .json or .csv file; name the quiz's exports")
        found += inside or [path]
    return found


def sealed(table: bytes, page: bytes) -> dict[str, bytes]:
    """Name the results' files by their endings. The page's last line is a checksum of both."""
    checksum = hashlib.sha256(table + page).hexdigest()
    return {".csv": table, ".html": page + f"\n<!-- {checksum} -->".encode()}


def replace_unedited(folder: Path, files: dict[str, bytes]) -> list[Path]:
    """Write over earlier results that are still as they were written, or else write nothing."""
    paths = {ending: folder / f"{STEM}{ending}" for ending in files}
    try:
        there = {ending: path.read_bytes() for ending, path in paths.items()}
    except OSError:
        return []
    if there != sealed(there[".csv"], there[".html"].rpartition(b"\n")[0]):
        return []
    try:
        for ending, path in paths.items():
            write_atomically(path, files[ending])
    except OSError as error:
        raise UserError(
            f"cannot write in {folder} ({error.strerror}); choose another --out"
        ) from None
    return list(paths.values())
