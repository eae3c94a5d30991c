"""The archive's file format: a header with a checksum, then one JSON line for each piece.

Version 2 adds the optional parts of a piece (see `music.codec`), and files whose lines withdraw
pieces. Every file of version 1 is therefore read as it is.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from generator.errors import UserError
from generator.music.codec import piece_from_json, piece_to_json
from generator.music.entry import Entry

FORMAT = "fermata-night"
FORMAT_VERSION = 2
_FIELDS = ("kind", "model", "weights", "seed", "number", "night", "made", "source", "selection")
_FILE_NAME = re.compile(r"[0-9-]*-[0-9a-f]{16}\.jsonl")


class DamagedFile(UserError):
    """A file of the archive that cannot be trusted."""

    @classmethod
    def at(cls, path: PurePath, fault: object) -> "DamagedFile":
        remedy = "run `archive restore`, or put back a good copy from a backup"
        return cls(f"{path} is damaged ({fault}); {remedy}")


class Provenance(NamedTuple):
    """The fields of an `Entry` that can be read without decoding the notes."""

    id: str
    kind: str
    made: str
    source: str

    @property
    def is_users_tune(self) -> bool:
        return self.kind == "harmonization" and not self.source


@dataclass(frozen=True)
class Night:
    """One file: the pieces that a seed added, or a withdrawal. `order` ranks those of one date."""

    path: PurePath
    version: int
    seed: str
    date: str
    order: int
    checksum: str
    header: bytes
    lines: tuple[bytes, ...]

    @property
    def data(self) -> bytes:
        return b"\n".join([self.header, *self.lines, b""])

    @property
    def file_name(self) -> str:
        """A name that comes from the content, so that no two nights collide."""
        return f"{re.sub(r'[^0-9-]', '', self.date)}-{self.checksum[:16]}.jsonl"

    @cached_property
    def withdrawn(self) -> tuple[str, ...]:
        rows = (json.loads(line) for line in self.lines if line.startswith(b'{"withdrawn":'))
        return tuple(row["withdrawn"] for row in rows)

    @cached_property
    def provenance(self) -> tuple[Provenance, ...]:
        # The notes come last in a line, and take nearly all the time of reading it.
        heads = (line.partition(b',"piece":')[0] + b"}" for line in self._piece_lines)
        rows = map(json.loads, heads)
        return tuple(Provenance(*(row[name] for name in Provenance._fields)) for row in rows)

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        try:
            return tuple(map(_entry_from_line, self._piece_lines))
        except (ValueError, TypeError, KeyError) as fault:
            raise DamagedFile.at(self.path, fault) from None

    @property
    def _piece_lines(self) -> tuple[bytes, ...]:
        return () if self.withdrawn else self.lines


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


def _encode(seed: str, date: str, order: int, lines: Sequence[bytes]) -> bytes:
    header = {"format": FORMAT, "version": FORMAT_VERSION, "seed": seed, "date": date}
    header |= {"order": order, "sha256": _checksum(seed, date, order, lines)}
    return b"\n".join([_line(header), *lines, b""])


def encode_night(seed: str, date: str, order: int, entries: Iterable[Entry]) -> bytes:
    return _encode(seed, date, order, [_entry_to_line(entry) for entry in entries])


def encode_withdrawal(date: str, ids: Iterable[str]) -> bytes:
    return _encode("", date, 0, [_line({"withdrawn": piece_id}) for piece_id in sorted(ids)])


def refuse_newer(path: PurePath, version: int, newest: int) -> None:
    if version > newest:
        raise UserError(
            f"{path} has format version {version}, from a newer Fermata, and this one reads up "
            f"to {newest}; upgrade Fermata"
        )


def decode_night(path: PurePath, data: bytes) -> Night:
    """Check a night's file, which `path` names in errors. Its pieces are read on demand."""
    try:
        first, *lines = data.splitlines()
        header = json.loads(first)
        version = header["version"]
        if header["format"] != FORMAT or version < 1:
            raise ValueError
        refuse_newer(path, version, FORMAT_VERSION)
        seed, date, order, checksum = (header[key] for key in ("seed", "date", "order", "sha256"))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise DamagedFile.at(path, "it has no readable header") from None
    if checksum != _checksum(seed, date, order, lines):
        raise DamagedFile.at(path, "its checksum does not match")
    return Night(path, version, seed, date, order, checksum, first, tuple(lines))


def may_be_night(name: str) -> bool:
    """Tell a night's file, even a renamed one, from a README or an unfinished write."""
    return name.endswith(".jsonl") and not name.startswith(".")


def is_named_as_night(name: str) -> bool:
    """Tell whether Fermata chose this name, so that an unreadable file under it is a lost night."""
    return bool(_FILE_NAME.fullmatch(name))
