"""The optional TOML file that sets up a site."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from generator.errors import UserError
from generator.render.formats import Sound
from generator.render.instruments import program_of
from generator.render.performance import DEFAULT_TEMPO, TEMPO_RANGE
from generator.wording import CONTROLS

DEFAULT_FILE = Path("fermata.toml")
MOST_BYTES = 64 * 1024
MOST_PIECES = 10_000


@dataclass(frozen=True)
class Counts:
    """The pieces of a plain build. `--count` keeps these proportions."""

    chorales: int = 32
    harmonizations: int = 12
    melodies: int = 4

    @property
    def total(self) -> int:
        return self.chorales + self.harmonizations + self.melodies


@dataclass(frozen=True)
class Config:
    """The keys of fermata.toml, as docs/configuration.md describes them."""

    title: str = "Fermata"
    base_url: str = ""
    instrument: str = "piano"
    soundfont: Path | None = None
    tempo: float = DEFAULT_TEMPO
    melodies: Path | None = None
    budget_mb: float = 900
    counts: Counts = Counts()
    static: Path | None = None
    articles: Path | None = None
    recordings: int | None = None

    @property
    def folders(self) -> dict[str, Path]:
        """The owner's folders that are configured, by key. They need not exist."""
        named = {"melodies": self.melodies, "static": self.static, "articles": self.articles}
        return {key: folder for key, folder in named.items() if folder}

    def sound(self, cache: Path) -> Sound:
        return Sound(self.instrument, self.soundfont, self.tempo, cache)


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or CONTROLS.search(value):
        raise ValueError("write one line of text in quotes")
    return value.strip()


def _number(low: float, high: float) -> Callable[[Any], float]:
    def read(value: Any) -> float:
        if type(value) not in (int, float) or not low <= value <= high:
            raise ValueError(f"write a number from {low} to {high}, without quotes")
        return float(value)

    return read


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= MOST_PIECES:
        raise ValueError(f"write a whole number from 0 to {MOST_PIECES}, without quotes")
    return value


def read_base_url(value: Any) -> str:
    if value == "":
        return ""
    url = _text(value)
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or set(url) & set(' "<>?#@'):
        raise ValueError('write the public address, such as "https://example.org/chorales/"')
    return url.rstrip("/") + "/"


def _instrument(value: Any) -> str:
    name = str(value) if type(value) is int else _text(value)
    program_of(name)
    return name


def _path(base: Path, must_exist: bool = False) -> Callable[[Any], Path]:
    def read(value: Any) -> Path:
        path = (base / Path(_text(value)).expanduser()).resolve()
        if must_exist and not path.exists():
            raise ValueError(f"there is no file {path}; a path starts from this file's folder")
        return path

    return read


def _read_table(
    table: Mapping[str, Any], readers: Mapping[str, Callable[[Any], Any]], file: Path, prefix: str
) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in readers:
            close = get_close_matches(key.lower(), readers, n=1)
            advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(readers)}"
            if prefix and key in {field.name for field in fields(Config)}:
                advice = "move it above [counts]"
            raise UserError(f"{file}: unknown key {prefix + key!r}; {advice}")
        try:
            values[key] = readers[key](value)
        except (ValueError, RuntimeError, UserError) as fault:  # RuntimeError: no such ~user
            raise UserError(f"{file}: {prefix}{key} = {value!r:.80} is wrong: {fault}") from None
    return values


def _parse(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise UserError(f"{file} is over {MOST_BYTES // 1024} KB; is it the right file?")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise UserError(f"cannot read the configuration {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not valid TOML: {error}") from None


def load_config(file: Path | None = None) -> Config:
    """Read the named file, or else fermata.toml in the working folder, if there is one."""
    if file is None and not DEFAULT_FILE.exists():
        return Config()
    file = file or DEFAULT_FILE
    table = _parse(file)
    counts = table.pop("counts", {})
    if not isinstance(counts, dict):
        raise UserError(f"{file}: counts is a table; write [counts], then chorales = 32 below it")
    readers: dict[str, Callable[[Any], Any]] = {
        "title": _text,
        "base_url": read_base_url,
        "instrument": _instrument,
        "soundfont": _path(file.parent, must_exist=True),
        "tempo": _number(*TEMPO_RANGE),
        "melodies": _path(file.parent),
        "static": _path(file.parent),
        "articles": _path(file.parent),
        "recordings": _count,
        "budget_mb": _number(1, 1_000_000),
        "counts": Counts,
    }
    count_readers = {field.name: _count for field in fields(Counts)}
    return Config(
        **_read_table(table, readers, file, ""),
        counts=Counts(**_read_table(counts, count_readers, file, "counts.")),
    )
