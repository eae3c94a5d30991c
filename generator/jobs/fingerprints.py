"""Hashes that change whenever the code or the files behind a result do."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from generator.paths import MODELS, PACKAGE, TEMPLATES

# The libraries whose output ends up in the site.
LIBRARIES = (
    "jinja2", "lameenc", "markdown", "markupsafe", "mido", "music21", "numpy", "pillow",
    "soundfile", "verovio",
)  # fmt: skip
_IMPORT = re.compile(r"^ *(?:from (\S+) )?import (\([^)]*\)|.*)", re.MULTILINE)


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def files_digest(paths: Iterable[Path]) -> str:
    """Hash the files' names and contents, wherever they lie."""
    return digest([(path.name, hashlib.sha256(path.read_bytes()).digest()) for path in paths])


def states_digest(paths: Iterable[Path]) -> str:
    """Hash the paths, sizes and times of users' files, which may be too large to read."""

    def state(path: Path) -> object:
        if not path.is_file():
            return path.is_dir()
        found = path.stat()
        return found.st_size, found.st_mtime_ns, found.st_ctime_ns

    return digest([(path, state(path)) for path in paths])


def files_under(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return sorted(path for path in found if path.is_file())


@cache
def libraries_digest() -> str:
    return digest([version(name) for name in LIBRARIES])


def _source(module: str) -> Path:
    stem = PACKAGE.parent.joinpath(*module.split("."))
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


def _imported(module: str) -> Iterator[str]:
    """Name all that a module may import, even inside a function. Parsing it would be slow."""
    for package, listed in _IMPORT.findall(_source(module).read_text("utf-8")):
        yield package
        for name in re.findall(r"[\w.]+", listed):
            yield f"{package}.{name}" if package else name


@cache
def code_digest(module: str) -> str:
    """Hash a module, all of Fermata that it imports, the note banks and the libraries."""
    reached, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in reached and name.startswith(f"{PACKAGE.name}.") and _source(name).is_file():
            reached.add(name)
            waiting.extend(_imported(name))
    banks = [path for path in files_under(PACKAGE / "render") if path.suffix != ".py"]
    return digest(files_digest([*map(_source, sorted(reached)), *banks]), libraries_digest())


@cache
def product_digest() -> str:
    """Hash all of Fermata that can shape a site: code, banks, templates and model cards."""
    files = [path for folder in (PACKAGE, TEMPLATES, MODELS) for path in files_under(folder)]
    shaping = (path for path in dict.fromkeys(files) if path.suffix != ".safetensors")
    return digest(files_digest(shaping), libraries_digest())
