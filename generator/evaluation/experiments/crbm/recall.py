"""How much of a piece a machine plays back from its first notes, against order and size."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from generator.compose.crbm.corpus import pitches_of
from generator.compose.crbm.dataset import WRITTEN_OUT, fresh_notes
from generator.compose.crbm.model import PAPER
from generator.compose.crbm.recipe import fit
from generator.compose.crbm.sampler import continue_primers
from generator.errors import UserError
from generator.evaluation.experiments.crbm._study import PRIMER, CrbmStudy, Json
from generator.evaluation.experiments.runner import ExperimentContext
from generator.music.piece import Piece


@dataclass(frozen=True)
class RecallStudy(CrbmStudy):
    """Each machine has one layer and learns the corpus's shortest piece alone, as one batch."""

    epochs: int = 500
    outputs: int = 10
    orders: tuple[int, ...] = (1, 3, 5, 9)
    sizes: tuple[int, ...] = (20, 100, 300, 500)

    @property
    def piece(self) -> tuple[str, Piece]:
        pieces = {name: _without_repeats(piece) for name, piece in self.melodies.items()}
        lengths = {name: len(piece.voices[0]) for name, piece in pieces.items()}
        names = [name for name, length in lengths.items() if length > PRIMER]
        if not names:
            raise UserError(f"no melody of this corpus has over {PRIMER} notes; add a longer one")
        name = min(names, key=lambda name: lengths[name])
        return name, pieces[name]


def _without_repeats(piece: Piece) -> Piece:
    """Drop the repeats: no machine could tell from a few notes whether to go back or go on."""
    fresh = fresh_notes(pitches_of(piece))
    kept = (note for at, note in enumerate(piece.voices[0]) if all(fresh[at : at + WRITTEN_OUT]))
    return replace(piece, voices=(tuple(kept),))


def jobs(context: ExperimentContext) -> list[list[int]]:
    study = context.applied_to(RecallStudy())
    return [[order, size] for order in study.orders for size in study.sizes]


def run_job(job: list[int], context: ExperimentContext) -> Json:
    """Train one machine and test its recall.

    `run` is the mean count of notes before the first wrong one, and `next` the share of single
    notes that are right after the true ones before them.
    """
    study, (order, size) = context.applied_to(RecallStudy()), job
    name, piece = study.piece
    line = pitches_of(piece)
    settings = replace(PAPER, order=order, hidden=(size,), epochs=study.epochs, batch=len(line))
    model, _ = fit(settings, {name: piece}, seed=study.seed)
    primers, rest = np.tile(line[:PRIMER], (study.outputs, 1)), line[PRIMER:]
    row: Json = {"order": order, "size": size}
    for measure, decoded in (("run", False), ("run_decoded", True)):
        right = continue_primers(model, primers, len(rest), study.seed, decoded)[0] == rest
        row[measure] = right.cumprod(axis=1).sum(axis=1).mean()
    guesses, _ = continue_primers(model, sliding_window_view(line[:-1], PRIMER), 1, study.seed)
    return row | {"next": np.mean(guesses[:, 0] == rest)}


def merge(results: list[Json], context: ExperimentContext) -> Json:
    study = context.applied_to(RecallStudy())
    name, piece = study.piece
    facts = {"piece": name, "primer": PRIMER, "to_recall": len(piece.voices[0]) - PRIMER}
    return {"study": study.facts | facts, "rows": results}
