"""Replace a model's weights with newly trained ones, if they compose at least as well."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from generator.cli import evaluation_options, options
from generator.compose.models import MODEL_NAMES, model_for
from generator.errors import UserError

if TYPE_CHECKING:
    from generator.compose.reference import Reference


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, seeds = parser.add_argument, options.whole_number(2, 50)
    add("model", choices=MODEL_NAMES)
    add("--candidate", type=Path, required=True, metavar="DIR", help="holds the folder MODEL")
    add("--seeds", type=seeds, default=5, metavar="N", help="for the current spread; default: 5")
    add("--corpus", type=Path, metavar="DIR", help="the melodies that crbm should resemble")
    evaluation_options.add_trial(parser)


def _melodies(folder: Path) -> "Reference":
    from generator.compose.crbm.corpus import read_folder
    from generator.compose.reference import Reference

    melodies = read_folder(folder)
    if len(melodies) < 2:
        raise UserError(f"one melody is not a style; put two or more in {folder}")
    return Reference(melodies)


def run(arguments: argparse.Namespace) -> None:
    from generator.compose.models import model_named
    from generator.compose.reference import bach
    from generator.evaluation.evaluate import Trial, promote
    from generator.evaluation.report import promotion_report
    from generator.jobs.executor import open_executor

    model, corpus = arguments.model, arguments.corpus
    if (model_named(model).writes_melodies) != (corpus is not None):
        raise UserError(
            f"only {model_for('melody').name} is judged against a folder of melodies; "
            + ("leave out --corpus" if corpus else "name the one it learned from with --corpus")
        )
    with open_executor(options.use_cache(arguments.cache), arguments.jobs) as executor:
        style = _melodies(corpus) if corpus else bach()
        trial = Trial(model, arguments.count, arguments.seed, executor)
        verdict = promote(trial, arguments.candidate, arguments.models, arguments.seeds, style)
    facts = {"model": model, "promoted": verdict.promoted, **asdict(verdict)}
    print(json.dumps(facts, indent=1) if arguments.json else promotion_report(model, verdict))
