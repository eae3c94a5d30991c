"""What a runner keeps in git: the archive on a branch of its own, and promoted weights."""

from pathlib import Path

from generator.build.archive import NIGHTS, Archive, Night, decode_night, file_name
from generator.build.git import Branch, Tree, git, read_blobs, store_blob, tree_of
from generator.compose.weights import CARD_FILE, WEIGHTS_FILE, load_weights
from generator.errors import UserError


def _nights_in(tree: Tree, branch: Branch) -> list[tuple[Night, bytes]]:
    paths = [path for path in tree if path.startswith(f"{NIGHTS}/")]
    if tree and not paths:
        raise UserError(f"{branch} holds other files and no archive; name another --branch")
    contents = read_blobs([tree[path] for path in paths])
    return [
        (decode_night(Path(f"{branch.name}:{path}"), data), data)
        for path, data in zip(paths, contents, strict=True)
    ]


def restore_archive(archive: Archive, branch: Branch) -> None:
    """Add the branch's nights to the archive. A branch that is not there yet has none."""
    for night, data in _nights_in(tree_of(branch.fetch()), branch):
        archive.adopt(data, night.path)


def push_archive(archive: Archive, branch: Branch) -> int:
    """Add the archive's nights to the branch, and count those that were new to it."""

    def changes(tree: Tree) -> tuple[Tree, str]:
        there = {night.checksum for night, _ in _nights_in(tree, branch)}
        new = [night for night in archive.nights if night.checksum not in there]
        files = {f"{NIGHTS}/{file_name(night)}": store_blob(night.path) for night in new}
        newest = max((night.date for night in new), default="")
        return files, f"Archive {sum(len(night.lines) for night in new)} pieces, up to {newest}"

    return len(branch.push(changes))


def push_weights(model: str, folder: Path, branch: Branch) -> bool:
    """Commit a model's weights if they differ from those that were checked out."""
    fingerprint = load_weights(folder, model).fingerprint
    prefix = git("-C", str(folder), "rev-parse", "--show-prefix").decode().strip()
    files = {prefix + name: store_blob(folder / name) for name in (WEIGHTS_FILE, CARD_FILE)}
    checked_out = tree_of("HEAD")

    def changes(tree: Tree) -> tuple[Tree, str]:
        ours, base, theirs = (
            side.get(prefix + WEIGHTS_FILE) for side in (files, checked_out, tree)
        )
        if ours in (base, theirs):
            return {}, ""
        if not tree:
            raise UserError(f"{branch} does not exist; name the one that the nightly build uses")
        if theirs != base:
            raise UserError(
                f"{branch} has had other {model} weights since; pull, and promote again"
            )
        return files, f"Promote {model} weights {fingerprint}"

    return bool(branch.push(changes))
