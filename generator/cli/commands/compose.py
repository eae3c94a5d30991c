"""Write new pieces as files, exactly as the gallery would get them."""

import argparse
import sys
from pathlib import Path

from generator.build.options import today
from generator.cli import options
from generator.compose.models import DEFAULT_MODEL, MODEL_NAMES, model_for, model_named
from generator.config import MOST_PIECES, load_config
from generator.errors import UserError
from generator.jobs.memory import use_one_thread
from generator.music.key import Key
from generator.music.metre import Metre
from generator.music.task import Request
from generator.render.formats import FORMATS, PAPERS, parse_formats

MOST_BARS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, checked, number = parser.add_argument, options.checked, options.whole_number
    add("--count", type=number(1, MOST_PIECES), default=1, metavar="N", help="default: 1")
    add("--out", type=Path, required=True, metavar="DIR", help="where the files go")
    add("--model", choices=MODEL_NAMES, default=DEFAULT_MODEL, help="default: %(default)s")
    add("--key", type=checked(Key.parse), metavar="K", help="such as G, 'F# minor' or 'D dorian'")
    add("--mode", type=str.lower, choices=("major", "minor"), help="in any key")
    add("--metre", "--meter", type=checked(Metre.parse), metavar="M", help="such as 4/4 or 3/4")
    add("--bars", type=number(2, MOST_BARS), metavar="N", help="written bars, without the pickup")
    add(
        "--format", default=",".join(FORMATS), metavar="LIST", help="default: %(default)s; also pdf"
    )
    add("--paper", type=str.lower, choices=PAPERS, default="a4", help="for pdf; default: a4")
    add("--raw", action="store_true", help="plain samples, with no search and no per-piece rules")
    add("--primer", type=Path, metavar="FILE", help="a melody for a melody model to go on from")
    options.add_composing(parser)


def _request(arguments: argparse.Namespace) -> Request:
    key, mode = arguments.key, arguments.mode
    if key and mode and key.is_minor != (mode == "minor"):
        raise UserError(f"--key {key} is not --mode {mode}; give the mode in --key alone")
    return Request(0, key, None if key else mode, arguments.metre, arguments.bars)


def run(arguments: argparse.Namespace) -> int:
    formats, request = parse_formats(arguments.format), _request(arguments)
    model, cache = model_named(arguments.model), options.use_cache(arguments.cache)
    kind, sound = model.kind_composed(), load_config(arguments.config).sound(cache)
    if arguments.primer and not model.writes_melodies:
        raise UserError(
            f"--primer needs --model {model_for('melody').name}; to set a tune, use `harmonize`"
        )
    use_one_thread()

    from generator.build.exporting import ExportOptions, export
    from generator.compose.batches import Batch, new_pieces

    primer = None
    if arguments.primer:
        from generator.readers.melody import read_melody

        primer = read_melody(arguments.primer).piece
    seed = arguments.seed or today()
    pattern = Batch(kind, model.name, seed, request=request, primer=primer, raw=arguments.raw)
    written, failed = export(
        new_pieces(pattern, arguments.count),
        ExportOptions(
            arguments.out, formats, sound, arguments.paper, arguments.models, cache, arguments.jobs
        ),
    )
    for line in written:
        print(line)
    for line in failed:
        print(f"error: {line}", file=sys.stderr)
    return 2 if failed else 0
