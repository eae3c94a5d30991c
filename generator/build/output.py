"""The site's folder, which is replaced whole or not at all, and only if a build made it."""

import json
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from generator.build.draft import Draft, read_file, write_draft
from generator.build.swap import recover, swap_in
from generator.errors import UserError
from generator.jobs.locks import locked

MANIFEST = ".fermata-site.json"
FORMAT_VERSION = 1
KEPT = ".gitignore"
# File managers drop these into any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db"}


def _files(folder: Path) -> Iterator[tuple[str, str]]:
    """The relative name and the path of everything but folders. No link is followed."""
    waiting = [("", str(folder))] if folder.exists() else []
    while waiting:
        prefix, path = waiting.pop()
        for found in list(os.scandir(path)):
            if found.is_dir(follow_symlinks=False):
                waiting.append((f"{prefix}{found.name}/", found.path))
            elif found.name not in _LITTER and prefix + found.name not in (KEPT, MANIFEST):
                yield prefix + found.name, found.path


def _checksums(folder: Path) -> dict[str, int]:
    return {name: zlib.crc32(read_file(path)) for name, path in _files(folder)}


def check_place(out: Path, archive: Path, cache: Path) -> None:
    """Refuse a place where the swap would take something else away, even if it is empty now."""
    target = out.resolve()
    others = {"the archive": archive, "the cache": cache, "the working folder": Path.cwd()}
    for name, other in others.items():
        if other.resolve().is_relative_to(target):
            relation = "is" if other.resolve() == target else "holds"
            raise UserError(f"--out {out} {relation} {name}; name a new or empty folder")
    if target.is_relative_to(archive.resolve()):
        raise UserError(f"--out {out} lies inside the archive; name a folder outside it")
    if target.exists() and not target.is_dir():
        raise UserError(f"--out {out} is a file; name a new or empty folder")
    if os.path.ismount(target):
        raise UserError(f"--out {out} is a mount point and cannot be swapped; name a folder in it")


class Output:
    def __init__(self, folder: Path) -> None:
        self.name = folder
        self.folder = folder.resolve()
        self._scratch = self.folder.with_name(f".{self.folder.name}.fermata-draft")
        self._aside = self._scratch / "last"

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            if manifest["version"] > FORMAT_VERSION:
                raise UserError(
                    f"{self.name} was built by a newer Fermata; upgrade, or name another --out"
                )
            return {"stamp": manifest["stamp"]} | {
                name: dict(manifest[name]) for name in ("figures", "files")
            }
        except FileNotFoundError:
            return {"stamp": None, "figures": {}, "files": {}}
        except (ValueError, TypeError, KeyError):
            raise UserError(
                f"{self.name / MANIFEST} is damaged, so it is not known which files a build put "
                f"there; delete {self.name} if none of them is yours, and build again"
            ) from None

    def check_ours(self) -> None:
        made = self._manifest()["files"]
        for name, _ in _files(self.folder):
            if name not in made:
                raise UserError(
                    f"--out {self.name} holds {name!r}, which no build put there, and a build "
                    "replaces the whole folder; move such files out, or name a new or empty folder"
                )

    def is_current(self, stamp: str) -> bool:
        """Whether the site was made from the same inputs, and is still as it was made."""
        manifest = self._manifest()
        return manifest["stamp"] == stamp and manifest["files"] == _checksums(self.folder)

    def figures(self) -> dict[str, int]:
        return self._manifest()["figures"]

    def new_draft(self, files: Iterable[tuple[str, bytes]]) -> Draft:
        shutil.rmtree(self._scratch / "site", ignore_errors=True)
        return write_draft(self._scratch / "site", files, self.folder)

    def publish(self, draft: Draft, stamp: str, figures: dict[str, int]) -> None:
        manifest = {"version": FORMAT_VERSION, "stamp": stamp, "figures": figures}
        manifest |= {"files": draft.checksums}
        (draft.folder / MANIFEST).write_text(json.dumps(manifest, separators=(",", ":")))
        self.check_ours()  # again: files may have arrived during a long build
        if (self.folder / KEPT).exists():
            shutil.copy2(self.folder / KEPT, draft.folder / KEPT)
        swap_in(draft.folder, self.folder, self._aside)

    def tidy(self) -> None:
        """Clear away what this build or a killed one left beside the site."""
        recover(self.folder, self._aside)
        shutil.rmtree(self._scratch, ignore_errors=True)


@contextmanager
def claim_output(folder: Path) -> Iterator[Output]:
    output = Output(folder)
    if not (output.folder / MANIFEST).exists():
        output.check_ours()  # before a lock is left beside a stranger's folder
    with locked(output.folder):
        output.tidy()
        output.check_ours()
        try:
            yield output
        finally:
            output.tidy()
