"""What is kept in git: the archive on a branch of its own, and promoted weights."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath
from typing import TypeVar

from generator.build.archive import (
    NIGHTS,
    NUMBERS,
    Archive,
    decode_numbers,
    encode_numbers,
    numbered,
)
from generator.build.git import Branch, Tree, git, read_blobs, store_blob, tree_of, versions_of
from generator.build.night_file import (
    DamagedFile,
    Night,
    decode_night,
    is_named_as_night,
    may_be_night,
)
from generator.compose.weights import CARD_FILE, WEIGHTS_FILE, load_weights
from generator.errors import UserError
from generator.files import FILE_MANAGER_FILES

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass
class _BranchArchive:
    """The archive in a commit. `damaged` holds paths; `files` has a good version where one was."""

    files: list[Night] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    damaged: set[str] = field(default_factory=set)

    @property
    def numbering(self) -> list[str]:
        return numbered(self.listed, self.files)


def _night_paths(tree: Tree) -> list[str]:
    paths = map(PurePosixPath, tree)
    return [str(path) for path in paths if str(path.parent) == NIGHTS and may_be_night(path.name)]


def _is_housekeeping(path: str) -> bool:
    name = PurePosixPath(path).name
    return name in FILE_MANAGER_FILES or name.lower().startswith((".", "readme", "licen"))


def _last_good(decode: Callable[[PurePath, bytes], T], commit: str, path: str) -> T | None:
    """Read the newest undamaged version of a file from the branch's history."""
    for data in versions_of(commit, path):
        with suppress(DamagedFile):
            return decode(PurePosixPath(path), data)
    return None


def _read_branch(branch: Branch, commit: str | None) -> _BranchArchive:
    tree, found = tree_of(commit), _BranchArchive()
    paths = _night_paths(tree) + [NUMBERS] * (NUMBERS in tree)
    if not paths and not all(map(_is_housekeeping, tree)):
        raise UserError(f"{branch} holds other files and no archive; name another --branch")

    def read(decode: Callable[[PurePath, bytes], T], path: str, data: bytes) -> T | None:
        try:
            return decode(PurePosixPath(f"{branch.name}:{path}"), data)
        except DamagedFile:
            if path != NUMBERS and not is_named_as_night(PurePosixPath(path).name):
                return None
            found.damaged.add(path)
            return _last_good(decode, str(commit), path)

    for path, data in zip(paths, read_blobs([tree[path] for path in paths]), strict=True):
        if path == NUMBERS:
            found.listed = read(decode_numbers, path, data) or []
        elif night := read(decode_night, path, data):
            found.files.append(night)
    return found


def _paths_of(archive: Archive) -> dict[str, Night]:
    return {f"{NIGHTS}/{night.file_name}": night for night in archive.files}


def restore_archive(archive: Archive, branch: Branch) -> None:
    """Add the branch's files to the archive, and replace damaged ones.

    The branch's numbers are the published ones, so they prevail over the archive's own.
    """
    commit = branch.fetch()
    if commit is None:
        _refuse_mistyped(branch)
    there = _read_branch(branch, commit)
    archive.merge(there.files, there.numbering)
    archive.refuse_damage()
    if lost := there.damaged - _paths_of(archive).keys() - {NUMBERS}:
        raise UserError(
            f"{branch} has a damaged {min(lost)} and {archive.folder} has no copy; run "
            "`archive push` where there is a good one, or delete the file on the branch"
        )
    for path in sorted(there.damaged):
        log.warning("%s is damaged on %s; `archive push` will repair it", path, branch)


def _refuse_mistyped(missing: Branch) -> None:
    """Let a branch be missing only before the first night: when no other holds an archive."""
    for other in missing.siblings():
        if any(
            is_named_as_night(PurePosixPath(p).name) for p in _night_paths(tree_of(other.fetch()))
        ):
            raise UserError(
                f"{missing} does not exist, but {other.name} holds an archive; give "
                f"--branch {other.name}, or start a second archive with `archive push`"
            )


def push_archive(archive: Archive, branch: Branch) -> int:
    """Add the archive's files to the branch, repair damaged ones, and count the nights sent."""
    ours = _paths_of(archive)

    def changes(commit: str | None) -> tuple[Tree, str]:
        there = _read_branch(branch, commit)
        known = {night.checksum for night in there.files}
        new = {p: n for p, n in ours.items() if n.checksum not in known or p in there.damaged}
        files = {path: store_blob(night.data) for path, night in new.items()}
        numbering = numbered([*there.numbering, *archive.numbering], ())
        if numbering != there.numbering or new or NUMBERS in there.damaged:
            files[NUMBERS] = store_blob(encode_numbers(numbering))
        return files, _commit_message(list(new.values()))

    return sum(not ours[path].withdrawn for path in branch.push(changes) if path in ours)


def _commit_message(files: list[Night]) -> str:
    pieces = sum(len(night.provenance) for night in files)
    withdrawn = sum(len(night.withdrawn) for night in files)
    if not pieces:
        return f"Withdraw {withdrawn} pieces" if withdrawn else "Number the pieces"
    return f"Archive {pieces} pieces, up to {max(night.date for night in files)}"


def push_weights(model: str, folder: Path, branch: Branch) -> bool:
    """Commit a model's weights if they differ from those that were checked out."""
    fingerprint = load_weights(folder, model).fingerprint
    prefix = git("-C", str(folder), "rev-parse", "--show-prefix").decode().strip()
    names = (WEIGHTS_FILE, CARD_FILE)
    files = {prefix + name: store_blob((folder / name).read_bytes()) for name in names}
    checked_out = tree_of("HEAD")

    def changes(commit: str | None) -> tuple[Tree, str]:
        sides = (files, checked_out, tree_of(commit))
        ours, base, theirs = (side.get(prefix + WEIGHTS_FILE) for side in sides)
        if ours in (base, theirs):
            return {}, ""
        if commit is None:
            raise UserError(f"{branch} does not exist; name the one that the nightly build uses")
        if theirs != base:
            raise UserError(
                f"{branch} has had other {model} weights since; pull, and promote again"
            )
        return files, f"Promote {model} weights {fingerprint}"

    return bool(branch.push(changes))
