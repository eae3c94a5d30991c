"""The options that `evaluate` and `promote` share."""

import argparse

from generator.cli import options

MOST_PIECES = 3000  # the style distance compares every piece with every other


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, count = parser.add_argument, options.whole_number(2, MOST_PIECES)
    add("--count", type=count, default=300, metavar="N", help="pieces in a set; default: 300")
    add("--seed", type=options.seed_text, default="1", metavar="S", help="any text; default: 1")
    add("--json", action="store_true", help="print JSON in place of Markdown")
    options.add_working(parser)
