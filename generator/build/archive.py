"""The notes of every piece: the one thing that cannot be made again.

Each night is one file, which appears whole and is never rewritten. Its first line is a header
with a checksum, and each further line is a piece.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from generator.errors import UserError
from generator.files import write_atomically
from generator.music.codec import piece_from_json, piece_to_json
from generator.music.entry import Entry

FORMAT = "fermata-night"
FORMAT_VERSION = 1
NIGHTS = "nights"
_FIELDS = ("kind", "model", "weights", "seed", "number", "night", "made", "source", "selection")
_REMEDY = "put back a good copy, from the archive's branch or a backup"


@dataclass(frozen=True)
class Night:
    """What one seed added. `order` ranks the builds of one date."""

    path: Path
    seed: str
    date: str
    order: int
    checksum: str
    lines: tuple[bytes, ...]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        try:
            return tuple(_entry_from_line(line) for line in self.lines)
        except (ValueError, TypeError, KeyError) as fault:
            raise UserError(f"{self.path} is damaged ({fault}); {_REMEDY}") from None


def _line(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _entry_to_line(entry: Entry) -> bytes:
    provenance = {name: getattr(entry, name) for name in _FIELDS}
    return _line({"id": entry.id, **provenance, "piece": piece_to_json(entry.piece)})


def _entry_from_line(line: bytes) -> Entry:
    row = json.loads(line)
    entry = Entry(piece_from_json(row["piece"]), **{name: row[name] for name in _FIELDS})
    if entry.id != row["id"]:
        raise ValueError(f"piece {row['id']} has other notes than its id says")
    return entry


def _checksum(seed: str, date: str, order: int, lines: Sequence[bytes]) -> str:
    # Over lines, not bytes, so that git may change the line ends on Windows.
    return hashlib.sha256(b"\n".join([_line([seed, date, order]), *lines])).hexdigest()


def encode_night(seed: str, date: str, order: int, entries: Iterable[Entry]) -> bytes:
    lines = [_entry_to_line(entry) for entry in entries]
    header = {"format": FORMAT, "version": FORMAT_VERSION, "seed": seed, "date": date}
    header |= {"order": order, "sha256": _checksum(seed, date, order, lines)}
    return b"\n".join([_line(header), *lines, b""])


def decode_night(path: Path, data: bytes) -> Night:
    """Check a night's file; `path` names it in errors. The pieces are read when first asked for."""
    try:
        first, *lines = data.splitlines()
        header = json.loads(first)
        if header["format"] == FORMAT and header["version"] > FORMAT_VERSION:
            raise UserError(
                f"{path} has format version {header['version']}, from a newer Fermata, and this "
                f"one reads up to {FORMAT_VERSION}; upgrade Fermata"
            )
        seed, date, order = header["seed"], header["date"], header["order"]
        sound = (header["format"], header["version"]) == (FORMAT, FORMAT_VERSION)
        if sound and header["sha256"] == _checksum(seed, date, order, lines):
            return Night(path, seed, date, order, header["sha256"], tuple(lines))
        fault = "its checksum does not match"
    except (ValueError, TypeError, KeyError, RecursionError):
        fault = "it has no readable header"
    raise UserError(f"{path} is damaged ({fault}); {_REMEDY}")


class Archive:
    """Opening an archive checks every file in it. Hold its lock while adding to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        nights = folder / NIGHTS
        found = sorted(nights.iterdir()) if nights.exists() else []
        # Hidden files are unfinished writes, or a file manager's own.
        paths = [path for path in found if not path.name.startswith(".")]
        self.nights = [decode_night(path, path.read_bytes()) for path in paths]

    @property
    def size(self) -> int:
        return sum(len(night.lines) for night in self.nights)

    def ids(self) -> Iterator[str]:
        return (entry.id for night in self.nights for entry in night.entries)

    def seeded(self, seed: str) -> Night | None:
        return next((night for night in self.nights if night.seed == seed), None)

    def add(self, seed: str, date: str, entries: Sequence[Entry]) -> Night:
        order = 1 + max((night.order for night in self.nights if night.date == date), default=0)
        return self.adopt(encode_night(seed, date, order, entries), self.folder)

    def adopt(self, data: bytes, origin: Path) -> Night:
        """Take in a night's file. Its name comes from its content, so no two nights collide."""
        checked = decode_night(origin, data)
        for night in self.nights:
            if night.checksum == checked.checksum:
                return night
        path = self.folder / NIGHTS / file_name(checked)
        write_atomically(path, data, durable=True)
        self.nights.append(decode_night(path, data))
        return self.nights[-1]

    def entries(self) -> list[Entry]:
        """Every piece once, newest night first. Of two with the same notes, the older counts."""
        nights = sorted(self.nights, key=lambda night: (night.date, night.order, night.checksum))
        first: dict[str, tuple[int, Entry]] = {}
        for age, night in enumerate(nights):
            for entry in night.entries:
                first.setdefault(entry.id, (-age, entry))
        found = [entry for _, entry in sorted(first.values(), key=lambda pair: pair[0])]
        return [replace(e, gallery_number=len(found) - place) for place, e in enumerate(found)]


def file_name(night: Night) -> str:
    date = re.sub(r"[^0-9-]", "", night.date)
    return f"{date}-{night.checksum[:16]}.jsonl"
