"""`cantor` at work: as Bach did, it has a tune first and then sets it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from generator.compose.cantor.brief import Brief, brief_of, realize
from generator.compose.cantor.novelty import Quotation
from generator.compose.cantor.plan import Planner
from generator.compose.cantor.search import Fine, Drafts, Manner, search
from generator.evaluate.standards import objections
from generator.music.piece import Piece
from generator.music.task import Request, Task
from generator.neural.cantor import examples
from generator.neural.cantor.loss import mean_surprise
from generator.neural.cantor.network import ENCODING, Cantor, Shape
from generator.neural.weights import load_weights
from generator.readers.corpus import load_corpus

RAW = Manner(particles=1, taste=0, rules=False)
TUNE = Manner(particles=3, floor=0.003)
SETTING = Manner(particles=6, floor=0.003)
GUESS = Manner(particles=16, temperature=0.8, taste=0, rules=False)
TUNE_FINES = {12: 3.0}  # by beats
SETTING_FINES = {12: 2.0}  # by eighths
TRIES = 3  # at a task, before the setting with the fewest objections is taken
FRAMES_AT_ONCE = 60_000  # of all particles in one search, which bounds its memory


class CantorComposer:
    name = "cantor"
    selection = (
        f"{SETTING.particles} drafts grew side by side, and those that ran into parallels, a poor "
        "cadence or (in a new chorale) a passage of Bach's gave way to the others. The first "
        "finished draft to pass the per-piece rules was taken. No person listened or chose."
    )

    def __init__(self, folder: Path) -> None:
        weights = load_weights(folder, self.name, vocabulary=ENCODING)
        self.weights = weights.fingerprint
        self.network = weights.load_into(Cantor(Shape(**weights.config)))

    @cached_property
    def _bach(self) -> list[Piece]:
        return [chorale.piece for chorale in load_corpus().chorales]

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self._bach)

    @cached_property
    def _critics(self) -> tuple[Fine, Fine]:
        return Quotation(self._bach, 1, 4, TUNE_FINES), Quotation(self._bach, 4, 2, SETTING_FINES)

    def _search(
        self,
        briefs: Sequence[Brief],
        randoms: Sequence[np.random.Generator],
        manner: Manner,
        critic: Fine | None = None,
    ) -> list[Drafts]:
        longest = max((len(brief.script.plan) for brief in briefs), default=1)
        size = max(1, FRAMES_AT_ONCE // (longest * manner.particles))
        found = []
        for i in range(0, len(briefs), size):
            found += search(
                self.network, briefs[i : i + size], randoms[i : i + size], manner, critic
            )
        return found

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]:
        randoms = [np.random.default_rng(request.seed) for request in requests]
        plans = map(self._planner.plan, requests, randoms)
        briefs = [brief_of(Task.rewriting(plan, "SATB")) for plan in plans]
        critic = None if raw else self._critics[1]
        found = self._search(briefs, randoms, RAW if raw else SETTING, critic)
        if raw:
            return list(map(_first, briefs, found))
        return [_least_faulted(b, drafts, None)[1] for b, drafts in zip(briefs, found, strict=True)]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        briefs = list(map(brief_of, tasks))
        randoms = [np.random.default_rng(seed) for seed in seeds]
        if raw:
            return list(map(_first, briefs, self._search(briefs, randoms, RAW)))
        best: dict[int, tuple[int, Piece]] = {}
        waiting = list(range(len(tasks)))
        for _ in range(TRIES):
            found = self._search(
                [briefs[i] for i in waiting], [randoms[i] for i in waiting], SETTING
            )
            for i, drafts in zip(waiting, found, strict=True):
                choice = _least_faulted(briefs[i], drafts, tasks[i])
                best[i] = min(best.get(i, choice), choice, key=lambda pair: pair[0])
            waiting = [i for i in waiting if best[i][0]]
        return [best[i][1] for i in range(len(tasks))]

    def likeliest(self, tasks: Sequence[Task]) -> list[Piece]:
        """The best guess at each frame, by a vote of samples. For error rates, not for singing."""
        briefs = list(map(brief_of, tasks))
        randoms = [np.random.default_rng(0) for _ in briefs]
        guesses = []
        for brief, drafts in zip(briefs, self._search(briefs, randoms, GUESS), strict=True):
            pitches = torch.from_numpy(drafts.pitches).mode(0).values.numpy()
            agreeing = drafts.pitches == pitches
            struck = 2 * (drafts.struck & agreeing).sum(0) > agreeing.sum(0)
            guesses.append(realize(brief, pitches, struck))
        return guesses

    def loss(self, pieces: Sequence[Piece]) -> float:
        """Nats per voice and sixteenth, with the key and the phrase plan given."""
        whole = examples.summarized(examples.scripts_of(pieces))
        return mean_surprise(self.network, list(map(examples.opened, whole)))


def _first(brief: Brief, drafts: Drafts) -> Piece:
    return realize(brief, drafts.pitches[0], drafts.struck[0])


def _least_faulted(brief: Brief, drafts: Drafts, task: Task | None) -> tuple[int, Piece]:
    """The first draft with no objection, or else the one with the fewest, and their number."""
    judged = []
    for pitches, struck in zip(drafts.pitches[:3], drafts.struck, strict=False):
        piece = realize(brief, pitches, struck)
        judged.append((len(objections(piece, task=task)), piece))
        if not judged[-1][0]:
            break
    return min(judged, key=lambda pair: pair[0])
