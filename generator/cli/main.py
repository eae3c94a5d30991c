"""Arguments in, messages out."""

import argparse
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from generator.cli import commands
from generator.errors import UserError, explain


def make_parser() -> argparse.ArgumentParser:
    """Every module in `commands` is a command: a docstring, `add_arguments` and `run`."""
    parser = argparse.ArgumentParser(
        prog="python -m generator",
        description="Fermata composes, harmonizes and publishes chorales in the style of Bach.",
    )
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{found.name}")
        command = choices.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


class _Messages(logging.Handler):
    """Shows what the package logs on whatever stderr is at that moment."""

    def emit(self, record: logging.LogRecord) -> None:
        label = "warning: " if record.levelno >= logging.WARNING else ""
        print(label + record.getMessage(), file=sys.stderr, flush=True)


def _remedy(library: str) -> str:
    if library == "torch":
        return (
            "only training needs it: in Fermata's folder, run `make install` "
            'or `pip install ".[train]"`'
        )
    return "run `make install`, then `source .venv/bin/activate`"


def main(argv: Sequence[str] | None = None) -> int:
    logger = logging.getLogger("generator")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Messages()]
    try:
        arguments = make_parser().parse_args(argv)
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"error: {explain(error)}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        if not error.name or "." in error.name:  # a slip in the code, not a missing library
            raise
        print(
            f"error: {sys.executable} has no {error.name}; {_remedy(error.name)}", file=sys.stderr
        )
        return 2
    except KeyboardInterrupt:
        return 130
