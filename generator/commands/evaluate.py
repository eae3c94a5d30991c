"""Print the quality figures for Bach and each model, as raw samples and as published."""

import argparse
import json
import shlex
from pathlib import Path

from generator.commands import _options, _trial
from generator.compose.models import MODEL_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="append", choices=MODEL_NAMES, help="may be repeated; default: all")
    add("--out", type=Path, metavar="DIR", help="also write evaluation.json there, for the article")
    _trial.add_trial(parser)


def run(arguments: argparse.Namespace) -> None:
    from generator.evaluate.report import evaluation_report
    from generator.experiments.runner import FORMAT, write_result
    from generator.trials import Trial, evaluate
    from generator.work.memory import keep_few_kernels
    from generator.work.workshop import open_workshop

    keep_few_kernels()
    names = dict.fromkeys(arguments.model or MODEL_NAMES)
    with open_workshop(_options.use_cache(arguments.cache), arguments.jobs) as workshop:
        trials = [Trial(name, arguments.count, arguments.seed, workshop) for name in names]
        result = evaluate(trials, arguments.models)
    as_json = json.dumps({"format": FORMAT, **result}, indent=1)
    print(as_json if arguments.json else evaluation_report(result))
    if arguments.out:
        words = ["python", "-m", "generator", "evaluate", "--count", str(arguments.count)]
        chosen = [f"--model={name}" for name in arguments.model or ()]
        command = shlex.join([*words, "--seed", arguments.seed, *chosen])
        write_result("evaluation", result, arguments.out, command)
