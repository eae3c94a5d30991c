"""Check the archive, merge others into it, keep it on a git branch, or withdraw pieces."""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

from generator.cli import options
from generator.wording import counted

if TYPE_CHECKING:
    from generator.build.archive import Archive

_ACTIONS = {
    "verify": "read every piece, and name the damaged files",
    "merge": "add the nights and withdrawals of other archives",
    "restore": "add what is on the branch, if it exists yet, and replace damaged files",
    "push": "add the archive to the branch, creating it the first time",
    "withdraw": "take pieces off the site, for good and in every clone",
}


@options.checked
def _piece_id(text: str) -> str:
    if found := re.fullmatch(r"(?:.*pieces/)?([0-9a-f]{12})(?:/.*)?", text.strip().lower()):
        return found[1]
    raise ValueError(f"{text!r} is not a piece; give its address, or the 12 characters of its id")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions = {name: choices.add_parser(name, help=text) for name, text in _ACTIONS.items()}
    for action in actions.values():
        options.add_archive(action)
    actions["merge"].add_argument("others", nargs="+", type=Path, metavar="DIR")
    actions["withdraw"].add_argument(
        "ids", nargs="+", type=_piece_id, metavar="ID", help="a piece's id, or its address"
    )
    for name in ("restore", "push"):
        options.add_branch(actions[name], "archive")


def _verify(arguments: argparse.Namespace) -> "Archive":
    from generator.build.archive import Archive

    archive = Archive.existing(arguments.archive)
    archive.entries()
    return archive


def _merge(arguments: argparse.Namespace) -> "Archive":
    from generator.build.archive import Archive
    from generator.jobs.locks import locked

    others = [Archive.existing(folder) for folder in arguments.others]
    with locked(arguments.archive):
        archive = Archive(arguments.archive, to_repair=True)
        for other in others:
            ours = archive.numbering if archive.has_sound_numbers else []
            archive.merge(other.files, [*ours, *other.numbering])
        archive.refuse_damage()
    return archive


def _restore(arguments: argparse.Namespace) -> "Archive":
    from generator.build.archive import Archive
    from generator.build.branches import restore_archive
    from generator.build.git import Branch
    from generator.jobs.locks import locked

    branch = Branch(arguments.remote, arguments.branch)
    with locked(arguments.archive):
        archive = Archive(arguments.archive, to_repair=True)
        restore_archive(archive, branch)
    return archive


def _push(arguments: argparse.Namespace) -> "Archive":
    from generator.build.archive import Archive
    from generator.build.branches import push_archive
    from generator.build.git import Branch

    archive, branch = (
        Archive.existing(arguments.archive),
        Branch(arguments.remote, arguments.branch),
    )
    print(f"Nights pushed to {branch}: {push_archive(archive, branch)}")
    return archive


def _withdraw(arguments: argparse.Namespace) -> "Archive":
    from generator.build.archive import Archive
    from generator.build.options import today

    archive = Archive.existing(arguments.archive)
    archive.withdraw(arguments.ids, today())  # a new file of its own needs no lock
    print(
        f"Withdrew {counted(len(set(arguments.ids)), 'piece')}. The site changes at its next "
        "build; if that runs elsewhere, run `archive push` now."
    )
    return archive


def run(arguments: argparse.Namespace) -> None:
    from generator.build.git import protect_from_cleaning

    actions = (_verify, _merge, _restore, _push, _withdraw)
    archive = dict(zip(_ACTIONS, actions, strict=True))[arguments.action](arguments)
    if arguments.action != "verify":
        protect_from_cleaning(archive.folder)
    withdrawn = f"; withdrawn: {len(archive.withdrawn):,}" if archive.withdrawn else ""
    print(
        f"Nights in {archive.folder}: {len(archive.nights):,}; pieces: {archive.size:,}{withdrawn}"
    )
