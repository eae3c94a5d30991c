"""Fetch the studio's runtime into the cache, once, so that `build` adds the studio to the site."""

import argparse
from pathlib import Path

from generator.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, metavar="DIR", help="default: your user cache folder")


def run(arguments: argparse.Namespace) -> None:
    from generator.site.studio.runtime import fetch_runtime

    print(f"The studio's runtime is in {fetch_runtime(options.use_cache(arguments.cache))}")
