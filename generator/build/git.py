"""Committing files to a remote branch without touching the checkout, its index or its branches."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from generator.errors import UserError

MOST_PUSHES = 5
# For a runner, where git knows no author. GitHub credits a real address to whoever owns it.
_NAME, _EMAIL = "Fermata", "runner@fermata.invalid"

Tree = dict[str, str]  # path -> blob id


class GitError(UserError):
    """git ran and failed."""


def git(*arguments: str, data: bytes = b"", **environment: str) -> bytes:
    """Run git in the working folder and return its output."""
    try:
        done = subprocess.run(
            ["git", *arguments], input=data, capture_output=True, env=os.environ | environment
        )
    except FileNotFoundError:
        raise UserError("this command needs git; install it") from None
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _word(*arguments: str, **environment: str) -> str:
    return git(*arguments, data=b"", **environment).decode().strip()


def tree_of(commit: str | None) -> Tree:
    """List the files of a commit; no commit has none."""
    listing = git("ls-tree", "-r", "-z", "--full-tree", commit) if commit else b""
    rows = (os.fsdecode(row).split("\t", 1) for row in listing.split(b"\0") if row)
    return {path: description.split()[2] for description, path in rows}


def read_blobs(blobs: list[str]) -> list[bytes]:
    output = git("cat-file", "--batch", data="".join(f"{blob}\n" for blob in blobs).encode())
    contents, position = [], 0
    for _ in blobs:
        start = output.index(b"\n", position) + 1
        size = int(output[position:start].split()[2])
        contents.append(output[start : start + size])
        position = start + size + 1
    return contents


def store_blob(data: bytes) -> str:
    return git("hash-object", "-w", "--stdin", data=data).decode().strip()


def versions_of(commit: str, path: str) -> Iterator[bytes]:
    """Yield every content that a file has had up to a commit, newest first."""
    changes = ("log", "--format=%H", "--diff-filter=AM", commit, "--", f":(top,literal){path}")
    for change in _word(*changes).split():
        yield git("cat-file", "blob", f"{change}:{path}")


def protect_from_cleaning(folder: Path) -> None:
    """Keep `git clean -xd` from deleting a folder that its checkout ignores.

    git never cleans away another repository, so the folder is made an empty one.
    """
    if folder.is_dir() and not (folder / ".git").exists():
        with suppress(UserError):  # there is no git or no checkout, or the folder is not ignored
            git("-C", str(folder), "check-ignore", "--quiet", ".")
            if not git("-C", str(folder), "ls-files"):
                git("init", "--quiet", "--template=", str(folder))


def _author() -> dict[str, str]:
    try:
        git("var", "GIT_AUTHOR_IDENT")
        git("var", "GIT_COMMITTER_IDENT")
    except GitError:
        values = {"NAME": _NAME, "EMAIL": _EMAIL}
        roles = ("AUTHOR", "COMMITTER")
        return {f"GIT_{role}_{part}": value for role in roles for part, value in values.items()}
    return {}


def _commit(parent: str | None, files: Mapping[str, str], message: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        index = str(Path(scratch) / "index")
        git("read-tree", parent or "--empty", GIT_INDEX_FILE=index)
        rows = "".join(f"100644 {blob}\t{path}\0" for path, blob in files.items())
        git("update-index", "-z", "--index-info", data=os.fsencode(rows), GIT_INDEX_FILE=index)
        tree = _word("write-tree", GIT_INDEX_FILE=index)
    parents = ["-p", parent] if parent else []
    return _word("commit-tree", tree, *parents, "-m", message, **_author())


class Branch:
    """A branch of one of the working folder's remotes."""

    def __init__(self, remote: str, name: str) -> None:
        self.remote, self.name, self.ref = remote, name, f"refs/heads/{name}"
        git("rev-parse", "--git-dir")
        try:
            git("check-ref-format", self.ref)
        except GitError:
            raise UserError(f"{name!r} cannot be the name of a branch; choose another") from None

    def __str__(self) -> str:
        return f"the branch {self.name} of {self.remote}"

    def siblings(self) -> list["Branch"]:
        """List the remote's other branches."""
        listing = _word("ls-remote", "--heads", "--", self.remote).splitlines()
        names = (line.partition("\trefs/heads/")[2] for line in listing)
        return [Branch(self.remote, name) for name in names if name != self.name]

    def fetch(self) -> str | None:
        """Fetch the newest commit. None means that the remote answered, and has no such branch."""
        listing = _word("ls-remote", "--", self.remote, self.ref).splitlines()
        if not any(line.endswith(f"\t{self.ref}") for line in listing):
            return None
        git("fetch", "--quiet", "--no-tags", "--", self.remote, self.ref)
        return _word("rev-parse", "FETCH_HEAD")

    def push(self, changes: Callable[[str | None], tuple[Tree, str]]) -> Tree:
        """Commit the files and message that `changes` chooses for the branch's newest commit.

        It never forces: when another push got in first, it starts again from there.
        """
        tip = self.fetch()
        for _ in range(MOST_PUSHES):
            files, message = changes(tip)
            if not files:
                return files
            commit = _commit(tip, files, message)
            try:
                git("push", "--quiet", "--", self.remote, f"{commit}:{self.ref}")
                return files
            except GitError:
                tried, tip = tip, self.fetch()
                if tip == tried:
                    raise
        raise UserError(f"others keep pushing to {self}; run again")
