"""Finding logs in folders, and writing the results without costing anyone a file."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from generator.errors import UserError
from generator.files import write_atomically
from generator.site.quiz.results.report import CSV_COLUMNS

TABLE, PAGE = "results.csv", "results.html"
# What stands near the top of each file that `results` has written.
SIGNS = {TABLE: ",".join(CSV_COLUMNS).encode(), PAGE: b'content="Fermata results"'}


def _is_ours(path: Path) -> bool:
    if path.name not in SIGNS or not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNS[path.name] in file.read(300)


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
            and not _is_ours(file)
        ]
        if path.is_dir() and not inside:
            raise UserError(f"{path} holds no .json or .csv file; name the quiz's exports")
        found += inside or [path]
    return found


def write_results(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace earlier results, and nothing else of the same name."""
    try:
        for name in files:
            if (folder / name).exists() and not _is_ours(folder / name):
                raise UserError(
                    f"{folder / name} was not written by this command; move it or choose "
                    "another --out"
                )
        for name, data in files.items():
            write_atomically(folder / name, data)
    except OSError as error:
        raise UserError(
            f"cannot write into {folder}: {error.strerror}; choose another --out"
        ) from None
