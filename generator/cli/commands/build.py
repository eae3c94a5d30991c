"""Compose new pieces into the archive, and build the site from the whole archive."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from generator.build.options import BuildOptions, today
from generator.cli import options
from generator.config import MOST_PIECES, load_config, read_base_url
from generator.errors import UserError
from generator.files import real_path
from generator.jobs.memory import use_one_thread
from generator.jobs.shards import Shard
from generator.wording import counted

if TYPE_CHECKING:
    from generator.build.pipeline import BuildResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, checked = parser.add_argument, options.checked
    count = options.whole_number(0, MOST_PIECES)
    add("--out", type=Path, default=Path("output"), metavar="DIR", help="default: output")
    add("--count", type=count, metavar="N", help="new pieces; default: 48; 0 only rebuilds")
    options.add_archive(parser)
    options.add_composing(parser)
    add("--base-url", type=checked(read_base_url), metavar="URL", help="the site's public address")
    add(
        "--live",
        type=checked(read_base_url),
        default="",
        metavar="URL",
        help="refuse if the site published there has pieces that the archive lacks",
    )
    add("--summary", type=Path, metavar="FILE", help="append a report of the night, in Markdown")
    add("--shard", type=checked(Shard.parse), metavar="I/N", help="only compose a share of it")
    add("--parts", type=Path, metavar="DIR", help="where shards write, and their merge reads")


def _build_options(arguments: argparse.Namespace) -> BuildOptions:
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
        live=arguments.live,
        summary=arguments.summary,
    )


def _describe(asked: BuildOptions, result: "BuildResult") -> Iterator[str]:
    figures, config = result.figures, asked.config
    if result.night and result.is_repeat:
        pieces = counted(len(result.night.lines), "piece")
        yield f"Seed {asked.seed} has added its {pieces} already; give another --seed for more."
    if result.added:
        yield f"Added {counted(result.added, 'piece')} to {asked.archive}."
    state = "Built" if result.rebuilt else "Nothing has changed in"
    shown, full = figures["shown"], figures["full"]
    yield f"{state} {asked.out}: {counted(shown, 'piece')}, {figures['bytes'] / 1e6:,.0f} MB."
    budget = f"the budget of {config.budget_mb:g} MB"
    if full < shown:
        yield f"The newest {full:,} have MP3s; the rest play from the note bank."
    if figures["over_budget"]:
        oldest = counted(figures["over_budget"], "piece")
        yield f"The oldest {oldest} no longer fit {budget}, and are in the archive only."


def _append_summary(
    asked: BuildOptions, sentences: list[str], result: "BuildResult | None" = None
) -> None:
    if asked.summary:
        from generator.build.summary import summarize

        entries = result.night.entries if result and result.night else ()
        warnings = result.warnings if result else ()
        text = summarize(asked.seed, sentences, warnings, entries, asked.cache)
        asked.summary.parent.mkdir(parents=True, exist_ok=True)
        with asked.summary.open("a", encoding="utf-8", errors="replace") as summary:
            summary.write(text)


def _run_shard(asked: BuildOptions, arguments: argparse.Namespace) -> None:
    from generator.build.night import compose_shard

    if not (asked.parts and arguments.seed):
        raise UserError("--shard needs --parts DIR, and the same --seed on every runner")
    done = compose_shard(asked, arguments.shard, asked.parts)
    print(f"{done} pieces of shard {arguments.shard} are in {asked.parts}")


def run(arguments: argparse.Namespace) -> None:
    from generator.build.pipeline import build

    use_one_thread()
    asked = _build_options(arguments)
    if arguments.shard:
        _run_shard(asked, arguments)
        return
    try:
        result = build(asked)
    except UserError as error:
        if asked.summary and not real_path(asked.summary).is_relative_to(real_path(asked.out)):
            _append_summary(asked, [f"The site stays as it was: {error}."])
        raise
    sentences = list(_describe(asked, result))
    print(*sentences, sep="\n")
    _append_summary(asked, sentences, result)
