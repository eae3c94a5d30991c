"""Replace a model's weights with newly trained ones, if they compose at least as well."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from generator.cli import evaluation_options, options
from generator.compose.models import MODEL_NAMES, ModelSpec, model_named
from generator.errors import UserError

if TYPE_CHECKING:
    from generator.compose.reference import Reference


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, seeds = parser.add_argument, options.whole_number(2, 50)
    add("model", choices=MODEL_NAMES)
    add("--candidate", type=Path, required=True, metavar="DIR", help="holds the folder MODEL")
    add("--seeds", type=seeds, default=5, metavar="N", help="for the current spread; default: 5")
    add("--corpus", type=Path, metavar="DIR", help="the pieces to resemble, if not Bach's")
    evaluation_options.add_arguments(parser)


def _reference(model: ModelSpec, corpus: Path | None, cache: Path) -> "Reference":
    from generator.compose.reference import Reference, bach

    if model.writes_chorales:
        if corpus:
            raise UserError(f"{model.name} is compared with Bach's chorales; leave out --corpus")
        return bach(cache)
    if not corpus:
        raise UserError(
            f"{model.name} is compared with a folder; name the one it learned from with --corpus"
        )
    melodies = model.read_corpus(corpus)
    if len(melodies) < 2:
        raise UserError(f"one melody is not a style; put two or more in {corpus}")
    return Reference(melodies)


def run(arguments: argparse.Namespace) -> None:
    from generator.evaluation.piece_sets import PieceSets
    from generator.evaluation.promotion import promote
    from generator.evaluation.report import promotion_report
    from generator.jobs.executor import open_executor

    model, cache = model_named(arguments.model), options.use_cache(arguments.cache)
    reference = _reference(model, arguments.corpus, cache)
    with open_executor(cache, arguments.jobs) as executor:
        sets = PieceSets(model, arguments.count, arguments.seed, executor)
        verdict = promote(sets, arguments.candidate, arguments.models, arguments.seeds, reference)
    facts = {"model": model.name, "promoted": verdict.promoted, **asdict(verdict)}
    print(json.dumps(facts, indent=1) if arguments.json else promotion_report(model.name, verdict))
