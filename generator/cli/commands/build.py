"""Compose new pieces into the archive, and build the site from the whole archive."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from generator.build.options import BuildOptions, today
from generator.cli import options
from generator.config import MOST_PIECES, load_config, read_base_url
from generator.errors import UserError
from generator.jobs.shards import Shard
from generator.music.entry import Entry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, checked = parser.add_argument, options.checked
    count = options.whole_number(0, MOST_PIECES)
    add("--out", type=Path, default=Path("output"), metavar="DIR", help="default: output")
    add("--count", type=count, metavar="N", help="new pieces; default: 48; 0 only rebuilds")
    options.add_archive(parser)
    options.add_composing(parser)
    add("--base-url", type=checked(read_base_url), metavar="URL", help="the site's public address")
    add("--summary", type=Path, metavar="FILE", help="append a report of the night, in Markdown")
    add("--shard", type=checked(Shard.parse), metavar="I/N", help="only compose a share of it")
    add("--parts", type=Path, metavar="DIR", help="where shards write, and their merge reads")


def _order(arguments: argparse.Namespace) -> BuildOptions:
    config = load_config(arguments.config)
    return BuildOptions(
        count=config.counts.total if arguments.count is None else arguments.count,
        seed=arguments.seed or today(),
        out=arguments.out,
        archive=arguments.archive,
        cache=options.use_cache(arguments.cache),
        models=arguments.models,
        config=replace(config, base_url=arguments.base_url or config.base_url),
        jobs=arguments.jobs,
        parts=arguments.parts,
    )


def _run_shard(order: BuildOptions, arguments: argparse.Namespace) -> None:
    from generator.build.adding import compose_shard

    if not (order.parts and arguments.seed):
        raise UserError("--shard needs --parts DIR, and the same --seed on every runner")
    done = compose_shard(replace(order, parts=None), arguments.shard, order.parts)
    print(f"{done} pieces of shard {arguments.shard} are in {order.parts}")


def _summarize(file: Path | None, seed: str, sentences: list[str], night: Sequence[Entry]) -> None:
    if file:
        from generator.build.summary import summarize

        with file.open("a", encoding="utf-8") as summary:
            summary.write(summarize(seed, sentences, night))


def run(arguments: argparse.Namespace) -> None:
    from generator.build.outcome import describe
    from generator.build.pipeline import build

    order = _order(arguments)
    if arguments.shard:
        _run_shard(order, arguments)
        return
    try:
        outcome = build(order)
    except UserError as error:
        _summarize(arguments.summary, order.seed, [f"The site stays as it was: {error}."], ())
        raise
    sentences = list(describe(order, outcome))
    print(*sentences, sep="\n")
    _summarize(
        arguments.summary, order.seed, sentences, outcome.night.entries if outcome.night else ()
    )
