"""Run one of the papers' experiments and write the result file that its article is made from."""

import argparse
import ast
import shlex
from pathlib import Path

from generator.cli import options
from generator.jobs.shards import Shard
from generator.paths import EXPERIMENTS, MODELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", nargs="?", help="leave it out to list the experiments")
    add("--out", type=Path, default=EXPERIMENTS, metavar="DIR", help="default: beside the articles")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting")
    split = parser.add_mutually_exclusive_group()
    split.add_argument(
        "--shard",
        type=options.checked(Shard.parse),
        metavar="I/N",
        help="run this share of the jobs",
    )
    split.add_argument("--merge", action="store_true", help="join the shards' parts; run no job")
    add("--parts", type=Path, metavar="DIR", help="holds finished jobs; default: in the cache")
    add("--models", type=Path, default=MODELS, metavar="DIR", help="the weights to study")
    add("--device", choices=("cpu", "cuda"), help="default: the GPU if there is one")
    add("--cache", type=Path, metavar="DIR", help="default: your user cache folder")


def _command(name: str, settings: list[str]) -> str:
    """Write the command that the article shows, with the corpus's name in place of its path."""
    words = ["python", "-m", "generator", "experiment", name]
    for setting in settings:
        key, _, value = setting.partition("=")
        words += ["--set", f"{key}={Path(value).resolve().name}" if key == "corpus" else setting]
    return shlex.join(words)


def run(arguments: argparse.Namespace) -> None:
    from generator.compose.training_options import parse_overrides
    from generator.evaluation.experiments import runner

    name = arguments.name
    if name is None:
        for known, source in runner.experiment_files().items():
            summary = ast.get_docstring(ast.parse(source.read_bytes())) or ""
            print(f"{known:20}", summary.partition("\n")[0])
        return
    overrides = parse_overrides(arguments.set)
    context = runner.ExperimentContext(
        arguments.models, options.use_cache(arguments.cache), overrides, arguments.device
    )
    parts = arguments.parts or context.cache / "experiments"
    if arguments.shard:
        runner.run_shard(name, context, parts, arguments.shard)
        print(f"the parts of shard {arguments.shard} are in {parts}")
        return
    result = (runner.merge_parts if arguments.merge else runner.run_whole)(name, context, parts)
    command = _command(name, arguments.set)
    print(f"wrote {runner.write_result(name, result, arguments.out, command)}")
    if not arguments.parts:
        runner.discard_parts(name, context, parts)
