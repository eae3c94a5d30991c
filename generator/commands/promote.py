"""Replace a model's weights with newly trained ones, if they compose at least as well."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from generator.commands import _options, _trial
from generator.compose.models import MODEL_NAMES
from generator.errors import UserError

if TYPE_CHECKING:
    from generator.evaluate.reference import Reference


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, seeds = parser.add_argument, _options.whole_number(2, 50)
    add("model", choices=MODEL_NAMES)
    add("--candidate", type=Path, required=True, metavar="DIR", help="holds the folder MODEL")
    add("--seeds", type=seeds, default=5, metavar="N", help="for the current spread; default: 5")
    add("--corpus", type=Path, metavar="DIR", help="the melodies that crbm should resemble")
    _trial.add_trial(parser)


def _melodies(folder: Path) -> "Reference":
    from generator.evaluate.reference import Reference
    from generator.neural.crbm.corpus import read_folder

    melodies = read_folder(folder)
    if len(melodies) < 2:
        raise UserError(f"one melody is not a style; put two or more in {folder}")
    return Reference(melodies)


def run(arguments: argparse.Namespace) -> None:
    from generator.evaluate.reference import bach
    from generator.evaluate.report import promotion_report
    from generator.night.programme import MELODY_MODEL
    from generator.trials import Trial, promote
    from generator.work.workshop import open_workshop

    model, corpus = arguments.model, arguments.corpus
    if (model == MELODY_MODEL) != (corpus is not None):
        raise UserError(
            f"{MELODY_MODEL}, and no other model, is judged against a folder of melodies; "
            + ("leave out --corpus" if corpus else "name the one it learned from with --corpus")
        )
    with open_workshop(_options.use_cache(arguments.cache), arguments.jobs) as workshop:
        style = _melodies(corpus) if corpus else bach()
        trial = Trial(model, arguments.count, arguments.seed, workshop)
        verdict = promote(trial, arguments.candidate, arguments.models, arguments.seeds, style)
    facts = {"model": model, "promoted": verdict.promoted, **asdict(verdict)}
    print(json.dumps(facts, indent=1) if arguments.json else promotion_report(model, verdict))
