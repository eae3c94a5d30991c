"""The notes of every piece: the one thing that cannot be made again.

Each night and each withdrawal is one file, which appears whole and is never rewritten, so two
archives merge by taking the files of both. Beside them, a list of ids fixes the pieces' numbers.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from generator.build.night_file import (
    DamagedFile,
    Night,
    Provenance,
    decode_night,
    encode_night,
    encode_withdrawal,
    is_named_as_night,
    may_be_night,
    refuse_newer,
)
from generator.errors import UserError
from generator.files import write_atomically
from generator.music.entry import Entry

NIGHTS = "nights"
NUMBERS = "numbers.json"
NUMBERS_VERSION = 1


def _ids_checksum(ids: Sequence[str]) -> str:
    return hashlib.sha256(" ".join(ids).encode()).hexdigest()


def encode_numbers(ids: Sequence[str]) -> bytes:
    """Write the list in which the nth id is piece number n."""
    header = {"format": "fermata-numbers", "version": NUMBERS_VERSION, "sha256": _ids_checksum(ids)}
    return json.dumps(header | {"ids": ids}, indent=0).encode() + b"\n"


def decode_numbers(path: PurePath, data: bytes) -> list[str]:
    try:
        stored = json.loads(data)
        refuse_newer(path, stored["version"], NUMBERS_VERSION)
        if stored["sha256"] == _ids_checksum(stored["ids"]):
            return stored["ids"]
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise DamagedFile(
        f"{path} is damaged; run `archive restore`, or delete it to number the pieces by date"
    )


def _oldest_first(nights: Iterable[Night]) -> list[Night]:
    return sorted(nights, key=lambda night: (night.date, night.order, night.checksum))


def numbered(listed: Iterable[str], nights: Iterable[Night]) -> list[str]:
    """Extend a list of ids by the pieces that it lacks, oldest night first.

    A night's first piece comes last, so that the gallery counts down.
    """
    found = (piece.id for night in _oldest_first(nights) for piece in reversed(night.provenance))
    return list(dict.fromkeys([*listed, *found]))


class Archive:
    """Opening an archive checks every file in it. Hold its lock while changing it.

    A damaged file is an error, unless the archive is opened `to_repair`: then it is in `damaged`.
    """

    def __init__(self, folder: Path, *, to_repair: bool = False) -> None:
        self.folder = folder
        self.damaged: dict[Path, DamagedFile] = {}
        self._files: dict[str, Night] = {}  # by checksum
        self._listed: list[str] = []
        found = sorted((folder / NIGHTS).iterdir()) if self.exists else []
        for path in [*found, folder / NUMBERS]:
            try:
                self._read(path)
            except DamagedFile as damage:
                if path.name == NUMBERS or is_named_as_night(path.name):
                    self.damaged[path] = damage
        if not to_repair:
            self.refuse_damage()

    @classmethod
    def existing(cls, folder: Path, *, to_repair: bool = False) -> "Archive":
        """Open an archive that must be there already."""
        if not (folder / NIGHTS).is_dir():
            raise UserError(
                f"there is no archive in {folder.absolute()}; run the command where you run "
                f"`build`, or name the folder that holds {NIGHTS}/"
            )
        return cls(folder, to_repair=to_repair)

    def _read(self, path: Path) -> None:
        if path == self.folder / NUMBERS and path.exists():
            self._listed = decode_numbers(path, path.read_bytes())
        elif may_be_night(path.name) and not path.is_dir():
            night = decode_night(path, path.read_bytes())
            self._files.setdefault(night.checksum, night)

    def refuse_damage(self) -> None:
        if self.damaged:
            raise DamagedFile("\n".join(map(str, self.damaged.values())))

    @property
    def exists(self) -> bool:
        return (self.folder / NIGHTS).exists()

    @property
    def has_sound_numbers(self) -> bool:
        return self.folder / NUMBERS not in self.damaged

    @property
    def files(self) -> list[Night]:
        """The nights and the withdrawals, oldest first."""
        return _oldest_first(self._files.values())

    @property
    def nights(self) -> list[Night]:
        return [night for night in self.files if not night.withdrawn]

    @property
    def withdrawn(self) -> set[str]:
        return {piece_id for night in self._files.values() for piece_id in night.withdrawn}

    @property
    def provenance(self) -> list[Provenance]:
        """Where each piece came from, oldest night first and withdrawn pieces included."""
        return [piece for night in self.nights for piece in night.provenance]

    @property
    def ids(self) -> set[str]:
        """Every piece that is archived or withdrawn."""
        return {piece.id for piece in self.provenance} | self.withdrawn

    @property
    def size(self) -> int:
        """The number of pieces that are not withdrawn."""
        return len(self.ids - self.withdrawn)

    @property
    def numbering(self) -> list[str]:
        """The id of piece number 1, 2 and so on. A piece that has gone keeps its place."""
        return numbered(self._listed, self._files.values())

    def seeded(self, seed: str) -> Night | None:
        """Find the night that a seed has added."""
        return next((night for night in self.nights if night.seed == seed), None)

    def entries(self) -> list[Entry]:
        """List the pieces that are not withdrawn, newest night first, with their numbers.

        Of two with the same notes, the older counts.
        """
        numbers = {piece_id: number for number, piece_id in enumerate(self.numbering, 1)}
        seen, by_night = self.withdrawn, []
        for night in self.nights:
            new = {entry.id: entry for entry in night.entries if entry.id not in seen}
            seen.update(new)
            by_night.append([replace(e, gallery_number=numbers[e.id]) for e in new.values()])
        return [entry for entries in reversed(by_night) for entry in entries]

    def add(self, seed: str, date: str, entries: Sequence[Entry]) -> Night:
        """Archive a night. Its pieces take the next numbers, whatever its date."""
        order = 1 + max((night.order for night in self.nights if night.date == date), default=0)
        self._save_numbers(self.numbering)
        night = self._save(decode_night(self.folder, encode_night(seed, date, order, entries)))
        self._save_numbers(self.numbering)
        return night

    def withdraw(self, ids: Iterable[str], date: str) -> None:
        """Take pieces off the site for good. Their notes and numbers stay in the archive."""
        new = set(ids) - self.withdrawn
        if unknown := sorted(new.difference(self.numbering)):
            raise UserError(
                f"{self.folder} has no piece {', '.join(unknown)}; give the id in the piece's "
                "address, pieces/ID/, and run `archive restore` first if the piece is new"
            )
        if new:
            self._save(decode_night(self.folder, encode_withdrawal(date, new)))

    def merge(self, files: Iterable[Night], numbering: Sequence[str]) -> None:
        """Take in the files that this archive lacks or has damaged, and follow `numbering`."""
        (self.folder / NIGHTS).mkdir(parents=True, exist_ok=True)
        if numbering:
            self._save_numbers(numbered([*numbering, *self._listed], self._files.values()))
        for night in files:
            is_damaged = self.folder / NIGHTS / night.file_name in self.damaged
            if is_damaged or night.checksum not in self._files:
                self._save(night)

    def _save(self, night: Night) -> Night:
        path = self.folder / NIGHTS / night.file_name
        write_atomically(path, night.data, durable=True)
        self.damaged.pop(path, None)
        self._files[night.checksum] = replace(night, path=path)
        return self._files[night.checksum]

    def _save_numbers(self, ids: list[str]) -> None:
        if ids != self._listed:
            write_atomically(self.folder / NUMBERS, encode_numbers(ids), durable=True)
            self.damaged.pop(self.folder / NUMBERS, None)
            self._listed = ids
