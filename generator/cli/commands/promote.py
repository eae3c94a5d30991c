"""Replace a model's weights with newly trained ones, if they compose at least as well."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from generator.cli import evaluation_options, options
from generator.compose.models import MODEL_NAMES, model_named


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, seeds = parser.add_argument, options.whole_number(2, 50)
    add("model", choices=MODEL_NAMES)
    add("--candidate", type=Path, required=True, metavar="DIR", help="holds the folder MODEL")
    add("--seeds", type=seeds, default=5, metavar="N", help="for the current spread; default: 5")
    add("--corpus", type=Path, metavar="DIR", help="the melodies or hymns to resemble")
    evaluation_options.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from generator.evaluation.piece_sets import PieceSets
    from generator.evaluation.promotion import promote
    from generator.evaluation.report import promotion_report
    from generator.jobs.executor import open_executor

    model, cache = model_named(arguments.model), options.use_cache(arguments.cache)
    with open_executor(cache, arguments.jobs) as executor:
        sets = PieceSets(model, arguments.count, arguments.seed, executor)
        verdict = promote(
            sets, arguments.candidate, arguments.models, arguments.seeds, arguments.corpus
        )
    facts = {"model": model.name, "promoted": verdict.promoted, **asdict(verdict)}
    print(json.dumps(facts, indent=1) if arguments.json else promotion_report(model.name, verdict))
