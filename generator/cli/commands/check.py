"""List the faults of harmony and voice leading in scores, and mark or analyse them."""

import argparse
import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from generator.cli import options
from generator.cli.files import costing_only, for_each_file, music_files
from generator.harmonize.saving import save_set
from generator.music.key import Key
from generator.render.formats import PAPERS, parse_formats
from generator.wording import counted

if TYPE_CHECKING:
    from generator.api import Findings

_CONTROLS = ("tune", "key", "errors_only", "strict", "numerals")
_COMMONEST = 3
_INDENT = " " * 11


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="a score, or a folder of a class's")
    add("--strict", action="store_true", help="apply a classroom's rules, not Bach's practice")
    add("--errors-only", action="store_true", help="leave out the cautions")
    add(
        "--numerals",
        action="store_true",
        help="print the analysis; write it engraved and as RomanText",
    )
    add("--csv", type=Path, metavar="FILE", help="also write a table with a row for each fault")
    add("--mark", action="store_true", help="also write the score with its faults in red")
    add("--out", type=Path, metavar="DIR", help="where; implies --mark; default: checked")
    add("--format", metavar="LIST", help="implies --mark; pdf too; default: svg,musicxml")
    add("--paper", type=str.lower, choices=PAPERS, default=PAPERS[0], help="default: %(default)s")
    add("--tune", metavar="T", help="in a file of several: its number, or words of its title")
    add("--key", type=options.checked(Key.parse), metavar="K", help="the key it is in")


def _tally(found: "Findings", errors_only: bool) -> str:
    tally: Counter[str] = Counter(fault.severity for fault in found.faults)
    nouns = ("error",) if errors_only else ("error", "caution")
    return ", ".join(counted(tally[noun], noun) if tally[noun] else f"no {noun}s" for noun in nouns)


def _print_details(found: "Findings") -> None:
    for remark in found.remarks:
        print(f"  note     {remark}")
    for fault in found.faults:
        print(f"  {fault.severity:<8} {fault}")
        print(
            textwrap.fill(fault.explanation, 96, initial_indent=_INDENT, subsequent_indent=_INDENT)
        )
    for line in found.numerals if found.with_numerals else ():
        print(f"  {line}")


def _summary(class_set: list["Findings"]) -> str:
    """Say in how many of the files each of the commonest faults is."""
    files = Counter(kind for found in class_set for kind in sorted({f.kind for f in found.faults}))
    commonest = ", ".join(f"{kind} in {count}" for kind, count in files.most_common(_COMMONEST))
    verdict = f"the commonest faults: {commonest}" if files else "no faults"
    return f"{counted(len(class_set), 'file')}; {verdict}"


def run(arguments: argparse.Namespace) -> int:
    formats = parse_formats(arguments.format or "svg,musicxml")
    controls = {name: getattr(arguments, name) for name in _CONTROLS}
    writes = arguments.mark or arguments.out or arguments.format or arguments.numerals

    from generator.api import check, save_csv

    checked: list[tuple[str, Findings]] = []

    def check_file(file: Path) -> None:
        found = check(file, **controls)
        checked.append((str(file), found))
        print(f"{file} ({found.piece.key}): {_tally(found, arguments.errors_only)}")
        if file in arguments.files:  # a folder's files get one line each
            _print_details(found)
        if writes:
            with costing_only(file):
                files = found.files(formats, paper=arguments.paper)
            for path in save_set(arguments.out or Path("checked"), found.marked_name, files):
                print(f"  wrote    {path}")

    status = for_each_file(music_files(arguments.files), check_file)
    if len(checked) > 1:
        print(_summary([found for _, found in checked]))
    if arguments.csv and checked:
        print(f"wrote {save_csv(checked, arguments.csv)}")
    return status
