from itertools import chain
from pathlib import Path


def contents(folder):
    """Every file under a folder, by its relative name."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def size_of(folder):
    return sum(map(len, contents(folder).values()))


def written(folder, *parts):
    """The folder, with these parts of a site in it."""
    for name, data in chain(*parts):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
