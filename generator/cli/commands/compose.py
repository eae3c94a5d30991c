"""Write new pieces as files, exactly as the gallery would get them."""

import argparse
import sys
from pathlib import Path

from generator.build.options import today
from generator.cli import options
from generator.compose.models import DEFAULT_MODEL, MODEL_NAMES
from generator.config import load_config
from generator.jobs.memory import use_one_thread
from generator.music.key import Key
from generator.music.metre import Metre
from generator.render.formats import FORMATS, PAPERS, parse_formats


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, checked = parser.add_argument, options.checked
    add("--count", type=int, default=1, metavar="N", help="default: 1")
    add("--out", type=Path, required=True, metavar="DIR", help="where the files go")
    add("--model", choices=MODEL_NAMES, default=DEFAULT_MODEL, help="default: %(default)s")
    add("--key", type=checked(Key.parse), metavar="K", help="such as G, 'F# minor' or 'D dorian'")
    add("--mode", type=str.lower, metavar="MODE", help="such as minor or dorian, in any key")
    add("--metre", "--meter", type=checked(Metre.parse), metavar="M", help="such as 4/4 or 3/4")
    add("--bars", type=int, metavar="N", help="written bars, without the pickup")
    add(
        "--format", default=",".join(FORMATS), metavar="LIST", help="default: %(default)s; also pdf"
    )
    add("--paper", type=str.lower, choices=PAPERS, default="a4", help="for pdf; default: a4")
    add("--raw", action="store_true", help="plain samples, with no search and no per-piece rules")
    add("--primer", type=Path, metavar="FILE", help="a melody for a melody model to go on from")
    options.add_composing(parser)


def run(arguments: argparse.Namespace) -> int:
    formats, cache = parse_formats(arguments.format), options.use_cache(arguments.cache)
    sound = load_config(arguments.config).sound(cache)
    use_one_thread()

    from generator.build.exporting import ExportOptions, export
    from generator.build.requests import requested_batches

    batches = requested_batches(
        arguments.count,
        model=arguments.model,
        seed=arguments.seed or today(),
        key=arguments.key,
        mode=arguments.mode,
        metre=arguments.metre,
        bars=arguments.bars,
        primer=arguments.primer,
        raw=arguments.raw,
    )
    written, failed = export(
        batches,
        ExportOptions(
            arguments.out, formats, sound, arguments.paper, arguments.models, cache, arguments.jobs
        ),
    )
    for line in written:
        print(line)
    for line in failed:
        print(f"error: {line}", file=sys.stderr)
    return 2 if failed else 0
