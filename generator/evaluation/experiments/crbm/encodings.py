"""The paper's Table 1: one machine for each encoding, measured on 1,000-note outputs."""

import numpy as np

from generator.compose.crbm.encodings import LOWEST_KEY
from generator.evaluation.experiments.crbm._study import EVERYTHING, CrbmStudy, Json, example
from generator.evaluation.experiments.runner import ExperimentContext

FINAL = "All together"
PICTURE_KEYS, PICTURE_NOTES = range(36, 69), 96
# Each row's encoding, and the paper's "entropy", LZW and Zip, each as a mean and a deviation.
TABLE = {
    "All 1s": ("", (0, 0, 45, 0, 49, 0)),
    "Bach": ("", (2.41e7, 2.4e6, 510, 32, 387, 64)),
    "Pitch": ("pitch", (2.01e7, 6.2e5, 465, 9, 499, 8)),
    "Pitch + class": ("pitch+class", (2.26e7, 1.4e6, 471, 12, 494, 13)),
    "Pitch + intervals": ("pitch+intervals", (2.29e7, 1.9e5, 474, 16, 494, 16)),
    "Pitch + class + intervals": ("pitch+class+intervals", (5.12e6, 1.9e6, 215, 55, 234, 63)),
    "Pitch + derivatives": ("pitch+derivatives12", (2.36e7, 2.2e5, 382, 15, 407, 18)),
    "Intervals": ("intervals", (1.21e7, 1.1e7, 594, 30, 637, 41)),
    "Intervals + derivatives": ("intervals+derivatives12", (1.41e7, 8.1e6, 643, 32, 718, 43)),
    "Intervals + class": ("intervals+class", (8.63e7, 1.7e7, 624, 30, 680, 37)),
    "Raw pitch": ("raw", (1.95e7, 7.2e4, 248, 8, 285, 9)),
    "6 pitch derivatives": ("raw+derivatives6", (2.04e7, 4e5, 375, 46, 376, 39)),
    "12 pitch derivatives": ("raw+derivatives12", (2.34e7, 5.2e5, 574, 7, 596, 6)),
    "24 pitch derivatives": ("raw+derivatives24", (2.11e7, 2.4e5, 443, 11, 486, 10)),
    "DFT 4": ("dft4", (1.9e7, 7.4e4, 356, 5, 404, 7)),
    "DFT 8": ("dft8", (2.39e7, 1.2e5, 491, 6, 524, 6)),
    "DFT 16": ("dft16", (2.33e7, 3.2e5, 542, 8, 555, 6)),
    "DFT 32": ("dft32", (2.11e7, 4.6e6, 629, 116, 613, 116)),
    "DFT 128": ("dft128", (5.34e12, 1e13, 565, 36, 575, 43)),
    "Random numbers": ("", (4.88e7, 1.5e6, 972, 4, 934, 1)),
    FINAL: (EVERYTHING, None),
}


def jobs(context: ExperimentContext) -> list[str]:
    return list(TABLE)


def run_job(name: str, context: ExperimentContext) -> Json:
    study = context.applied_to(CrbmStudy())
    encoding, paper = TABLE[name]
    row: Json = {"name": name, "encoding": encoding, "paper": paper}
    shape = (study.outputs, study.length)
    if name == "Bach":
        return row | study.corpus_figures()
    if name == "All 1s":
        return row | study.figures(np.ones(shape, int))
    if not encoding:
        return row | study.figures(np.random.default_rng(study.seed).integers(128, size=shape))

    model, _ = study.trained(encoding=encoding, hidden=(400, 20) if name == FINAL else (100, 100))
    outputs, frames = study.continuations(model)
    row |= study.figures(outputs) | {"example": example(outputs[0])}
    if name in ("Pitch", FINAL):
        row["decoded"] = study.figures(study.continuations(model, decoded=True)[0])
    if name == "Pitch":
        keys = np.array(PICTURE_KEYS)[::-1]
        units = frames[0, :PICTURE_NOTES].T[keys - LOWEST_KEY].clip(0, 1)
        row["picture"] = {"pitches": keys.tolist(), "units": units.astype(float).round(2).tolist()}
    return row


def merge(results: list[Json], context: ExperimentContext) -> Json:
    return {"study": context.applied_to(CrbmStudy()).facts, "rows": {r["name"]: r for r in results}}
