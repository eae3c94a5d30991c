"""Print the quality figures for Bach and each model, as raw samples and as published."""

import argparse
import json
import shlex
from pathlib import Path

from generator.cli import evaluation_options, options
from generator.compose.models import MODEL_NAMES, model_named
from generator.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="append", choices=MODEL_NAMES, help="may be repeated; default: all")
    add("--out", type=Path, metavar="DIR", help="also write evaluation.json there, for the article")
    add("--hymns", type=Path, metavar="DIR", help="four-part hymns to compare the plain style with")
    evaluation_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from generator.evaluation.evaluate import evaluate
    from generator.evaluation.experiments.runner import FORMAT, write_result
    from generator.evaluation.piece_sets import PieceSets
    from generator.evaluation.report import evaluation_report
    from generator.jobs.executor import open_executor

    if arguments.hymns and not arguments.hymns.is_dir():  # now, and not minutes into the work
        raise UserError(f"{arguments.hymns} is not a folder; name one that holds four-part hymns")
    specs = map(model_named, dict.fromkeys(arguments.model or MODEL_NAMES))
    with open_executor(options.use_cache(arguments.cache), arguments.jobs) as executor:
        sets = [PieceSets(spec, arguments.count, arguments.seed, executor) for spec in specs]
        result = evaluate(sets, arguments.models, arguments.hymns)
    as_json = json.dumps({"format": FORMAT, **result}, indent=1)
    print(as_json if arguments.json else evaluation_report(result))
    if arguments.out:
        words = ["python", "-m", "generator", "evaluate", "--count", str(arguments.count)]
        chosen = [f"--model={name}" for name in arguments.model or ()]
        if arguments.hymns:  # its name, and no path of this machine
            chosen += ["--hymns", arguments.hymns.resolve().name]
        command = shlex.join([*words, "--seed", arguments.seed, *chosen])
        write_result("evaluation", result, arguments.out, command)
