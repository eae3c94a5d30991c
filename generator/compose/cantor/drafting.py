"""New chorales up to their drafts: a plan, its cadences, and a search that avoids quoting Bach."""

from collections.abc import Sequence

import numpy as np

from generator.compose.cantor.brief import Brief, brief_of, realize
from generator.compose.cantor.itinerary import Itineraries
from generator.compose.cantor.novelty import Quotation, looping
from generator.compose.cantor.plan import Planner
from generator.compose.cantor.search import Drafts, Manner, search
from generator.music.piece import Piece
from generator.music.task import Request, Task
from generator.neural.cantor.network import Cantor

RAW = Manner(particles=1, taste=0, rules=False)
CAREFUL = Manner(particles=8, floor=0.01)
TUNE_FINES = {12: 3.0}  # nats, by the beats of soprano that stand in a chorale
SETTING_FINES = {14: 3.0}  # by the eighths of all four voices


def heaviest(brief: Brief, drafts: Drafts) -> Piece:
    return realize(brief, drafts.pitches[0], drafts.struck[0])


class Drafter:
    def __init__(self, network: Cantor, bach: Sequence[Piece]) -> None:
        self.network = network
        self.planner, self.itineraries = Planner(bach), Itineraries(bach)
        self.quotations = Quotation(bach, 1, 4, TUNE_FINES), Quotation(bach, 4, 2, SETTING_FINES)

    def fine(self, pitches: np.ndarray) -> np.ndarray:
        return np.sum([fine(pitches) for fine in (looping, *self.quotations)], axis=0)

    def drafts(self, requests: Sequence[Request], manner: Manner) -> list[tuple[Brief, Drafts]]:
        randoms = [np.random.default_rng(request.seed) for request in requests]
        briefs = []
        for request, random in zip(requests, randoms, strict=True):
            plan = self.planner.plan(request, random)
            briefs.append(
                brief_of(Task.rewriting(plan, "SATB"), self.itineraries.draw(plan, random))
            )
        found = search(self.network, briefs, randoms, manner, self.fine if manner.rules else None)
        return list(zip(briefs, found, strict=True))
