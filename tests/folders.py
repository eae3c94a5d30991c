from pathlib import Path


def contents(folder):
    """Every file under a folder, by its relative name."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
