"""The shipped model against Bach, what each of its parts is worth, and deeper stacks."""

from dataclasses import replace

import numpy as np

from generator.compose.crbm.composer import MelodyComposer
from generator.compose.crbm.corpus import split
from generator.compose.crbm.dataset import make_dataset
from generator.compose.crbm.model import ROLES, Crbm
from generator.compose.crbm.network import PatternUnits
from generator.compose.crbm.plan import MOST_BARS, MelodyPlan, make_plan
from generator.compose.crbm.recipe import fit
from generator.compose.crbm.sampler import sample
from generator.errors import UserError
from generator.evaluation.experiments.crbm._study import CrbmStudy, Json
from generator.evaluation.experiments.runner import ExperimentContext
from generator.music.codec import piece_to_json
from generator.music.task import Request

FIRST_SEED = 20_000  # far from the seeds that the penalties were tuned on
RAW_AT_ONCE = 5
GUESSES = 10
# Machines trained anew, all for the same epochs, by how they differ from the shipped one.
VARIANTS: dict[str, Json] = {
    "one layer": {},
    "two layers": {"depth": 2},
    "three layers": {"depth": 3},
    "no chords": {"chords": False},
    "one hidden unit": {"hidden": (1,)},
}


def _composer(context: ExperimentContext) -> MelodyComposer:
    composer = MelodyComposer.load(context.models / "crbm")
    if composer.model.settings.encoding != ROLES:
        raise UserError(f"this studies weights with the {ROLES} encoding; name other --models")
    return composer


def _plans(composer: MelodyComposer, study: CrbmStudy, number: int) -> list[MelodyPlan]:
    """Plan as for the gallery, with as many more bars as it takes to fill the length."""
    plans = []
    for seed in range(FIRST_SEED + study.seed, FIRST_SEED + study.seed + number):
        for bars in range(24, MOST_BARS, 12):
            plan = make_plan(Request(seed, bars=bars), composer.templates)
            if len(plan.harmonies) >= study.length:
                break
        else:
            raise UserError(f"no melody has {study.length} notes; add a lower --set length=N")
        plans.append(plan)
    return plans


def _figures(study: CrbmStudy, outputs: list[np.ndarray]) -> Json:
    cut = np.stack([output[: study.length] for output in outputs[: study.outputs]])
    return study.figures(cut) | {"steps": _steps(cut)}


def _steps(pitches: np.ndarray) -> float:
    return float(np.isin(abs(np.diff(pitches)), (1, 2)).mean())


def _raw(model: Crbm, composer: MelodyComposer, study: CrbmStudy) -> Json:
    plans = _plans(composer, study, -(-study.outputs // RAW_AT_ONCE))
    samples = [sample(model, p, seed, RAW_AT_ONCE, penalized=False) for seed, p in enumerate(plans)]
    return _figures(study, [row for rows in samples for row in rows])


def _guessed(model: Crbm, study: CrbmStudy) -> float:
    """Measure how often a sample is the very note that comes next in a held-out melody.

    A stack's likelihood cannot be computed, but this can, at any depth.
    """
    training, held_out = split(study.melodies)
    levels = [make_dataset(list((held_out or training).values()), model.settings)]
    for layer in model.layers[:-1]:
        levels.append(levels[-1].above(layer))
    data, rows = levels[0], levels[0].rows
    chains = model.chains(len(rows), study.seed)
    chains.pasts = [level.frames[level.past[rows]] for level in levels]
    biases, units, right = chains.biases(data.context[rows]), data.units(rows), 0
    assert isinstance(units, PatternUnits) and data.chosen is not None
    for _ in range(GUESSES):
        chains.sample(biases, units, model.settings.gibbs_steps)
        right += int((units.chosen == data.chosen[rows]).sum())
    return right / GUESSES / len(rows)


def jobs(context: ExperimentContext) -> list[str]:
    return ["published", "raw", *VARIANTS]


def run_job(name: str, context: ExperimentContext) -> Json:
    study, composer = context.applied_to(CrbmStudy()), _composer(context)
    if name in VARIANTS:
        changes, shipped = dict(VARIANTS[name]), composer.model.settings
        hidden = changes.pop("hidden", shipped.hidden[:1] * changes.pop("depth", 1))
        settings = replace(shipped, epochs=study.epochs, hidden=hidden, **changes)
        model, history = fit(settings, *split(study.melodies), seed=study.seed)
        tested = {"guessed": _guessed(model, study), "nats": history[-1]["nats_per_note"]}
        return _raw(model, composer, study) | tested

    request = Request(FIRST_SEED + study.seed)
    example = {"example": piece_to_json(composer.compose([request], raw=name == "raw")[0])}
    if name == "raw":
        return _raw(composer.model, composer, study) | example
    plans = _plans(composer, study, study.outputs)
    return _figures(study, [composer.pitches(p, seed) for seed, p in enumerate(plans)]) | example


def merge(results: list[Json], context: ExperimentContext) -> Json:
    study, composer = context.applied_to(CrbmStudy()), _composer(context)
    bach = study.corpus_figures() | {"steps": _steps(np.concatenate(study.lines))}
    return {
        "study": study.facts,
        "weights": composer.weights,
        "settings": vars(composer.model.settings),
        "rows": {"Bach": bach, **dict(zip(jobs(context), results, strict=True))},
    }
