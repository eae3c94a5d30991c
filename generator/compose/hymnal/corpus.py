"""A folder of four-part hymns: read, filtered, and split by tune."""

import hashlib
import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from generator.errors import UserError
from generator.music.grid import REST, sample_at
from generator.music.piece import SOPRANO, Piece
from generator.music.rules import find_parallels
from generator.readers.formats.files import melody_files
from generator.readers.melody import read_choir
from generator.readers.tunes import group_by_tune

MOST_FILES = 20_000
FEWEST_NOTES, MOST_NOTES = 12, 1000  # in one hymn's tune
MOST_FLAWS = 0.15  # the share of a tune's notes that may have a gap, or parallels, below them
HELD_OUT_ONE_IN = 8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HymnCorpus:
    """Hymns by name. `tunes` names the first setting of each one's tune; `left_out` has reasons."""

    hymns: dict[str, Piece]
    tunes: dict[str, str]
    left_out: dict[str, str]

    def is_held_out(self, name: str) -> bool:
        digest = hashlib.sha256(self.tunes[name].encode()).hexdigest()
        return int(digest, 16) % HELD_OUT_ONE_IN == 0


def collection_of(name: str) -> str:
    """Give the subfolder of the corpus in which a hymn lies, or "" if there is none."""
    return name.rpartition("/")[0]


def _hymn_files(folder: Path) -> dict[str, Path]:
    """Name each file by its collection and its own name, however deep in the collection it lies."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; name one that holds four-part hymns")
    files: dict[str, Path] = {}
    for parent in [folder, *sorted(folder.rglob("*/"))]:
        parts = parent.relative_to(folder).parts
        if not parent.is_dir() or any(part.startswith(".") for part in parts):
            continue
        for path in melody_files(parent):
            name = "/".join([*parts[:1], path.name])
            files[path.relative_to(folder).as_posix() if name in files else name] = path
        if len(files) > MOST_FILES:
            raise UserError(f"{folder} holds over {MOST_FILES:,} scores; name a smaller folder")
    return dict(sorted(files.items()))


def _flaw(piece: Piece) -> str | None:
    """Say why a setting is no model of four-part harmony, if it is not."""
    tune = piece.voices[SOPRANO]
    if not FEWEST_NOTES <= len(tune) <= MOST_NOTES:
        return f"its tune has fewer than {FEWEST_NOTES} notes or more than {MOST_NOTES}"
    pitches = sample_at(piece, [note.start for note in tune]).pitches
    if np.mean((pitches == REST).any(1)) > MOST_FLAWS:
        return "too much of it has fewer than four voices"
    if len({fault.tick for fault in find_parallels(piece)}) > MOST_FLAWS * len(tune):
        return "too much of it is in unison or in parallels"
    return None


def read_hymns(folder: Path, only: Collection[str] | None = None) -> HymnCorpus:
    """Read the hymns in a folder and its subfolders, or `only` those with the given names."""
    files, hymns, left_out = _hymn_files(folder), {}, {}
    if missing := sorted(set(only or ()) - set(files)):
        raise UserError(f"{folder} lacks {len(missing)} of the listed hymns, such as {missing[0]}")
    for name in files if only is None else sorted(only):
        try:
            piece = read_choir(files[name]).piece
        except UserError as error:
            left_out[name] = str(error).removeprefix(f"{files[name]}: ")
            continue
        if flaw := _flaw(piece):
            left_out[name] = flaw
        else:
            hymns[name] = piece
    if not hymns:
        raise UserError(
            f"{folder} holds no four-part hymn that can be read; "
            "name a folder of MusicXML, ABC, kern, MEI or MIDI files"
        )
    log.info("read %d hymns and left out %d", len(hymns), len(left_out))
    names = list(hymns)
    tunes = [names[first] for first in group_by_tune(list(hymns.values()))]
    return HymnCorpus(hymns, dict(zip(names, tunes, strict=True)), left_out)
