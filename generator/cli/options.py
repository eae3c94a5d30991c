"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from generator.files import real_path
from generator.paths import MODELS, current_cache

T = TypeVar("T")
LONGEST_SEED = 100


def checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Make an argparse type that shows the parser's own message."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as fault:
            raise argparse.ArgumentTypeError(str(fault)) from None

    return convert


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.strip().isdecimal() and low <= int(text) <= high):
            raise ValueError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return checked(parse)


@checked
def seed_text(text: str) -> str:
    if not (text.strip() and text.isprintable() and len(text) <= LONGEST_SEED):
        raise ValueError(f"a seed is a number or one line of up to {LONGEST_SEED} characters")
    return text.strip()


def add_archive(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--archive", type=Path, default=Path("archive"), metavar="DIR", help="default: archive"
    )


def add_branch(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("--remote", default="origin", metavar="NAME", help="default: origin")
    parser.add_argument("--branch", default=default, metavar="NAME", help="default: %(default)s")


def add_composing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=seed_text, metavar="S", help="any text; default: today's date")
    add("--config", type=Path, metavar="FILE", help="default: fermata.toml, if it is there")
    add_working(parser)


def add_working(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--models", type=Path, default=MODELS, metavar="DIR", help="default: the shipped weights")
    add("--cache", type=Path, metavar="DIR", help="default: your user cache folder")
    add("--jobs", type=whole_number(1, 60), metavar="N", help="default: one a core, up to 4")


def use_cache(folder: Path | None) -> Path:
    """Resolve `--cache`, or the default, to the folder that a command passes on."""
    return real_path(folder or current_cache())
