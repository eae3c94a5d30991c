"""`cantor` at work: the search's drafts, and the choice among them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from generator.compose.cantor.brief import Brief, brief_of, realize
from generator.compose.cantor.drafting import CAREFUL, RAW, Drafter, heaviest
from generator.compose.cantor.search import Drafts, search
from generator.evaluate.standards import objections
from generator.music.piece import Piece
from generator.music.task import Request, Task
from generator.neural.cantor import examples
from generator.neural.cantor.loss import mean_surprise
from generator.neural.cantor.network import ENCODING, Cantor, Shape
from generator.neural.weights import load_weights
from generator.readers.corpus import load_corpus

WORTH_A_RETRY = 400  # frames; a longer piece would only have its one fault elsewhere
TRIES = 2  # at a task, before the setting with the fewest objections is taken


class CantorComposer:
    name = "cantor"
    selection = (
        f"{CAREFUL.particles} drafts grew side by side, and those that ran into parallels, a poor "
        "cadence or (in a new chorale) a passage of Bach's gave way to the others. The first "
        "finished draft to pass the per-piece rules was taken. No person listened or chose."
    )

    def __init__(self, folder: Path) -> None:
        weights = load_weights(folder, self.name, vocabulary=ENCODING)
        self.weights = weights.fingerprint
        self.network = weights.load_into(Cantor(Shape(**weights.config)))

    @cached_property
    def _drafter(self) -> Drafter:
        return Drafter(self.network, [chorale.piece for chorale in load_corpus().chorales])

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]:
        found = self._drafter.drafts(requests, RAW if raw else CAREFUL)
        return [heaviest(*one) if raw else _least_faulted(*one, None)[1] for one in found]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        briefs = list(map(brief_of, tasks))
        randoms = [np.random.default_rng(seed) for seed in seeds]
        if raw:
            return list(map(heaviest, briefs, search(self.network, briefs, randoms, RAW)))
        best: dict[int, tuple[int, Piece]] = {}
        waiting = list(range(len(tasks)))
        for _ in range(TRIES):
            found = search(
                self.network, [briefs[i] for i in waiting], [randoms[i] for i in waiting], CAREFUL
            )
            for i, drafts in zip(waiting, found, strict=True):
                choice = _least_faulted(briefs[i], drafts, tasks[i])
                best[i] = min(best.get(i, choice), choice, key=lambda pair: pair[0])
            waiting = [
                i for i in waiting if best[i][0] and len(briefs[i].time.ticks) <= WORTH_A_RETRY
            ]
        return [best[i][1] for i in range(len(tasks))]

    def likeliest(self, tasks: Sequence[Task]) -> list[Piece]:
        from generator.compose.cantor.guessing import guess  # which loads scipy

        return guess(self.network, tasks)

    def loss(self, pieces: Sequence[Piece]) -> float:
        """Nats per voice and sixteenth, with the key and the phrase plan given."""
        whole = examples.summarized(examples.scripts_of(pieces))
        return mean_surprise(self.network, list(map(examples.unaided, whole)))


def _least_faulted(brief: Brief, drafts: Drafts, task: Task | None) -> tuple[int, Piece]:
    """The first draft with no objection, or else the one with the fewest, and their number."""
    judged = []
    for pitches, struck in zip(drafts.pitches[:3], drafts.struck, strict=False):
        piece = realize(brief, pitches, struck)
        judged.append((len(objections(piece, task=task)), piece))
        if not judged[-1][0]:
            break
    return min(judged, key=lambda pair: pair[0])
