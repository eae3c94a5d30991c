"""List the voice-leading faults of a four-part score, and mark them on it."""

import argparse
from collections import Counter
from pathlib import Path

from generator.cli import options
from generator.cli.files import for_each_file
from generator.music.key import Key
from generator.render.formats import parse_formats
from generator.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="on four staves, or two as in a hymnal")
    add("--errors-only", action="store_true", help="leave out the cautions")
    add("--mark", action="store_true", help="also write the score with its faults in red")
    add("--out", type=Path, metavar="DIR", help="where; implies --mark; default: checked")
    add("--format", default="svg,musicxml", metavar="LIST", help="default: %(default)s")
    add("--tune", metavar="T", help="in a file of several: its number, or words of its title")
    add("--key", type=options.checked(Key.parse), metavar="K", help="the key it is in")


def _count(number: int, noun: str) -> str:
    return counted(number, noun) if number else f"no {noun}s"


def run(arguments: argparse.Namespace) -> int:
    formats = parse_formats(arguments.format)

    from generator.api import check

    def check_file(file: Path) -> None:
        found = check(
            file, tune=arguments.tune, key=arguments.key, errors_only=arguments.errors_only
        )
        tally = Counter(fault.severity for fault in found.faults)
        counts = [_count(tally["error"], "error"), _count(tally["caution"], "caution")]
        print(f"{file} ({found.piece.key}): {', '.join(counts[: 2 - arguments.errors_only])}")
        for remark in found.remarks:
            print(f"  note     {remark}")
        for fault in found.faults:
            print(f"  {fault.severity:<8} {fault}")
        if arguments.mark or arguments.out:
            for path in found.save(arguments.out or Path("checked"), formats):
                print(f"  wrote    {path}")

    return for_each_file(arguments.files, check_file)
