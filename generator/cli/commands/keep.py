"""Commit weights that `promote` has replaced, so that the next nightly build uses them."""

import argparse
from pathlib import Path

from generator.cli import options
from generator.compose.models import MODEL_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", choices=MODEL_NAMES)
    add("--models", type=Path, default=Path("models"), metavar="DIR", help="default: models")
    options.add_branch(parser, "main")


def run(arguments: argparse.Namespace) -> None:
    from generator.build.branches import push_weights
    from generator.build.git import Branch

    model, branch = arguments.model, Branch(arguments.remote, arguments.branch)
    if push_weights(model, arguments.models / model, branch):
        print(f"Pushed the new {model} weights to {branch}.")
    else:
        print(f"There are no new {model} weights to push.")
