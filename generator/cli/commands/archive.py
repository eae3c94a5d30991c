"""Check the archive, merge others into it, or keep it on a git branch. Nothing is ever removed."""

import argparse
from pathlib import Path

from generator.cli import options
from generator.errors import UserError

_ACTIONS = {
    "verify": "read every piece, and name the first damaged file",
    "merge": "add the nights of other archives",
    "restore": "add the nights on the branch, if it exists yet",
    "push": "add the archive's nights to the branch, creating it the first time",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    actions = {name: choices.add_parser(name, help=text) for name, text in _ACTIONS.items()}
    for action in actions.values():
        options.add_archive(action)
    actions["merge"].add_argument("others", nargs="+", type=Path, metavar="DIR")
    for name in ("restore", "push"):
        options.add_branch(actions[name], "archive")


def run(arguments: argparse.Namespace) -> None:
    from generator.build.archive import NIGHTS, Archive
    from generator.build.branches import push_archive, restore_archive
    from generator.build.git import Branch
    from generator.jobs.locks import locked

    def existing(folder: Path) -> Archive:
        if not (folder / NIGHTS).is_dir():
            raise UserError(
                f"there is no archive in {folder}; name the folder that holds {NIGHTS}/"
            )
        return Archive(folder)

    action, folder = arguments.action, arguments.archive
    with locked(folder):
        archive = existing(folder) if action == "verify" else Archive(folder)
        if action == "verify":
            archive.entries()
        elif action == "merge":
            for night in [night for other in arguments.others for night in existing(other).nights]:
                archive.adopt(night.path.read_bytes(), night.path)
        elif action == "restore":
            restore_archive(archive, Branch(arguments.remote, arguments.branch))
        else:
            branch = Branch(arguments.remote, arguments.branch)
            print(f"Nights pushed to {branch}: {push_archive(archive, branch)}")
        print(f"Nights in {folder}: {len(archive.nights):,}; pieces: {archive.size:,}")
