"""The site's folder, which is replaced whole or not at all, and only if a build made it.

The next site is staged beside the last and then swapped with it. A manifest in the folder lists
the files that the build wrote, so that no other file is ever deleted.
"""

import ctypes
import json
import logging
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from generator.errors import UserError
from generator.files import FILE_MANAGER_FILES, real_path
from generator.jobs.fingerprints import digest
from generator.jobs.locks import locked

# Paths are strings in the loops: pathlib is slow over a large site's 80,000 files.
# ruff: noqa: PTH103, PTH120, PTH123

log = logging.getLogger(__name__)

MANIFEST = ".fermata-site.json"
FORMAT_VERSION = 1
# Holds a hash of all other files, by which a deployment is checked.
BUILD_ID = "build.txt"
_IN_EVERY_SITE = ("index.html", "pieces.json", "quiz/questions.json")
_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS


class Manifest(NamedTuple):
    """`stamp` hashes what the site was made from, and `files` has each file's CRC-32.

    `warnings` are repeated by a build that has nothing to do. `kept` names the files that are not
    the site's but are carried from one to the next.
    """

    stamp: str | None
    figures: dict[str, int]
    files: dict[str, int]
    warnings: Sequence[str] = ()
    kept: Sequence[str] = ()


class StagedSite(NamedTuple):
    """`size` is in bytes, with the manifest. `unchanged` names the files shared with the last."""

    checksums: dict[str, int]
    unchanged: set[str]
    size: int


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def _link_if_same(old: str, new: str, data: bytes) -> bool:
    """Share the last site's file if it is the same. Writing and deleting would take far longer."""
    try:
        if _read(old) != data:
            return False
        os.link(old, new)
    except OSError:
        return False
    os.utime(new)  # or the date of a quiz track would tell that it has been asked about before
    return True


def _exchange(one: Path, other: Path) -> bool:
    """Swap two names in one step, if the system can. Python has no call for it."""
    if sys.platform == "win32":
        return False
    system, first, second = ctypes.CDLL(None), os.fsencode(one), os.fsencode(other)
    if hasattr(system, "renameat2"):
        return system.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE) == 0
    return hasattr(system, "renamex_np") and system.renamex_np(first, second, _EXCHANGE) == 0


def _copy_permissions(source: Path, target: Path) -> None:
    """Give a folder another's owner, group, mode and access lists, as far as this user may."""
    if sys.platform != "win32":
        state = source.stat()
        for owner in ((-1, state.st_gid), (state.st_uid, -1)):
            with suppress(OSError):
                os.chown(target, *owner)
    shutil.copystat(source, target)


class Output:
    """`name` is the folder as the user gave it. `summary` is a file that may lie inside it."""

    def __init__(self, name: Path, summary: Path | None = None) -> None:
        self.name = name
        self.folder = real_path(name)
        self._scratch = self.folder.with_name(f".{self.folder.name}.fermata-draft")
        self._staged = self._scratch / "site"
        self._last = self._scratch / "last"
        self._summary: list[str] = []
        if summary and real_path(summary).is_relative_to(self.folder):
            self._summary = [real_path(summary).relative_to(self.folder).as_posix()]

    def manifest(self) -> Manifest:
        """Read the manifest. A missing or damaged one lists no files."""
        try:
            stored = json.loads((self.folder / MANIFEST).read_bytes())
            if stored["version"] > FORMAT_VERSION:
                raise UserError(
                    f"{self.name} was built by a newer Fermata; upgrade, or name another --out"
                )
            figures, files = dict(stored["figures"]), dict(stored["files"])
            lists = (list(stored.get(name, ())) for name in ("warnings", "kept"))
            return Manifest(stored["stamp"], figures, files, *lists)
        except (FileNotFoundError, ValueError, TypeError, KeyError, RecursionError):
            return Manifest(None, {}, {})

    def _kept(self, manifest: Manifest) -> list[str]:
        return sorted({*manifest.kept, *self._summary})

    def _site_files(self, manifest: Manifest) -> Iterator[tuple[str, str]]:
        """Yield the name and path of each file that a swap would take away. No link is followed."""
        spared = {MANIFEST, ".gitignore", *self._kept(manifest)}
        waiting = [("", str(self.folder))] if self.folder.exists() else []
        while waiting:
            prefix, path = waiting.pop()
            for found in list(os.scandir(path)):
                if found.is_dir(follow_symlinks=False):
                    waiting.append((f"{prefix}{found.name}/", found.path))
                elif found.name not in FILE_MANAGER_FILES and prefix + found.name not in spared:
                    yield prefix + found.name, found.path

    def check_ours(self) -> None:
        """Refuse a folder that holds files which no build put there."""
        manifest = self.manifest()
        if not manifest.files and all((self.folder / name).is_file() for name in _IN_EVERY_SITE):
            return  # a site that has lost its manifest: `publish` saves what it does not know
        for name, _ in self._site_files(manifest):
            if name not in manifest.files:
                raise UserError(
                    f"--out {self.name} holds {name!r}, which no build put there, and a build "
                    "replaces the whole folder; name a new or empty folder, or move such files "
                    "to the configuration's `static` folder, which is published with the site"
                )

    def is_current(self, stamp: str) -> bool:
        """Tell whether the site was made from the same inputs, and is still as it was made."""
        manifest = self.manifest()
        if manifest.stamp != stamp or self._kept(manifest) != list(manifest.kept):
            return False
        found = {name: zlib.crc32(_read(path)) for name, path in self._site_files(manifest)}
        return found == manifest.files

    def piece_ids(self) -> set[str]:
        """List the pieces that the site shows now."""
        return {folder.name for folder in self.folder.glob("pieces/" + "[0-9a-f]" * 12)}

    def stage(self, files: Iterable[tuple[str, bytes]]) -> StagedSite:
        """Write the next site beside the last, in place of any that was staged before."""
        shutil.rmtree(self._staged, ignore_errors=True)
        self._staged.mkdir(parents=True)
        if self.folder.exists():  # before the files, which inherit a group and access lists
            _copy_permissions(self.folder, self._staged)
        checksums: dict[str, int] = {}
        unchanged, folders, size = set(), set(), 1000
        reserved = {MANIFEST, *self._kept(self.manifest())}

        def with_build_id() -> Iterator[tuple[str, bytes]]:
            yield from files
            yield BUILD_ID, digest(checksums)[:16].encode()

        for name, data in with_build_id():
            if name in checksums or name in reserved:
                raise UserError(
                    f"the site has its own {name}; give another name to your file, whether it is "
                    "in the `static` or `articles` folder or is the --summary"
                )
            path = f"{self._staged}/{name}"
            if (parent := os.path.dirname(path)) not in folders:
                os.makedirs(parent, exist_ok=True)
                folders.add(parent)
            if _link_if_same(f"{self.folder}/{name}", path, data):
                unchanged.add(name)
            else:
                with open(path, "xb") as file:
                    file.write(data)
            checksums[name] = zlib.crc32(data)
            size += len(data) + len(name) + 16
        return StagedSite(checksums, unchanged, size)

    def publish(
        self, site: StagedSite, stamp: str | None, figures: dict[str, int], warnings: Sequence[str]
    ) -> None:
        """Put the staged site in the last one's place."""
        self.check_ours()  # again: files may have arrived during a long build
        last = self.manifest()
        manifest = Manifest(stamp, figures, site.checksums, warnings, self._kept(last))
        stored = {"version": FORMAT_VERSION, **manifest._asdict()}
        (self._staged / MANIFEST).write_bytes(json.dumps(stored, separators=(",", ":")).encode())
        for name in (".gitignore", *manifest.kept):
            if (self.folder / name).exists():
                (self._staged / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.folder / name, self._staged / name)
        self._save_edited(site, last)
        if not self.folder.exists():
            self._staged.rename(self.folder)
        elif not _exchange(self._staged, self.folder):
            self.folder.rename(self._last)  # `tidy` undoes this if the build stops here
            self._staged.rename(self.folder)

    def _save_edited(self, site: StagedSite, last: Manifest) -> None:
        """Copy out the files that are about to be replaced but are not as a build wrote them."""

        def is_edited(name: str, path: str) -> bool:
            built = (last.files.get(name), site.checksums.get(name))
            return Path(path).is_symlink() or zlib.crc32(_read(path)) not in built

        replaced = (file for file in self._site_files(last) if file[0] not in site.unchanged)
        if edited := [name for name, path in replaced if is_edited(name, path)]:
            folders = (self.folder.with_name(f"{self.folder.name}-replaced-{n}") for n in count(1))
            saved = next(folder for folder in folders if not folder.exists())
            for name in edited:
                (saved / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.folder / name, saved / name, follow_symlinks=False)
            log.warning(
                "%s had files that may have been edited, such as %s; copies of them are in %s",
                *(self.name, min(edited), saved),
            )

    def tidy(self) -> None:
        """Clear away what this build or a killed one left beside the site."""
        if self._last.exists() and not self.folder.exists():
            self._last.rename(self.folder)
        shutil.rmtree(self._scratch, ignore_errors=True)


@contextmanager
def claim_output(folder: Path, summary: Path | None = None) -> Iterator[Output]:
    """Lock a site's folder for one build."""
    output = Output(folder, summary)
    if not (output.folder / MANIFEST).exists():
        output.check_ours()  # before a lock is left beside a stranger's folder
    with locked(output.folder):
        output.tidy()
        output.check_ours()
        try:
            yield output
        finally:
            output.tidy()
