"""`cantor` at work: the search's drafts, and the choice among them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from generator.compose.acceptance import failed_checks
from generator.compose.cantor.encoding import EncodedTask, encode_task, realize
from generator.compose.cantor.generation import CAREFUL, RAW, Drafter, heaviest
from generator.compose.cantor.network import ENCODING, Cantor, Shape
from generator.compose.cantor.sampler import Particles, search
from generator.compose.cantor.train import data
from generator.compose.cantor.train.loss import mean_negative_log_likelihood
from generator.compose.weights import load_weights
from generator.music.piece import Piece
from generator.music.task import Request, Task
from generator.readers.corpus import load_corpus

WORTH_A_RETRY = 400  # frames; a longer piece would only have its one fault elsewhere
TRIES = 2  # at a task, before the setting with the fewest failed_checks is taken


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
        encoded_tasks = list(map(encode_task, tasks))
        randoms = [np.random.default_rng(seed) for seed in seeds]
        if raw:
            return list(
                map(heaviest, encoded_tasks, search(self.network, encoded_tasks, randoms, RAW))
            )
        best: dict[int, tuple[int, Piece]] = {}
        waiting = list(range(len(tasks)))
        for _ in range(TRIES):
            found = search(
                self.network,
                [encoded_tasks[i] for i in waiting],
                [randoms[i] for i in waiting],
                CAREFUL,
            )
            for i, drafts in zip(waiting, found, strict=True):
                choice = _least_faulted(encoded_tasks[i], drafts, tasks[i])
                best[i] = min(best.get(i, choice), choice, key=lambda pair: pair[0])
            waiting = [
                i
                for i in waiting
                if best[i][0] and len(encoded_tasks[i].time.ticks) <= WORTH_A_RETRY
            ]
        return [best[i][1] for i in range(len(tasks))]

    def likeliest(self, tasks: Sequence[Task]) -> list[Piece]:
        from generator.compose.cantor.ensemble import guess  # which loads scipy

        return guess(self.network, tasks)

    def loss(self, pieces: Sequence[Piece]) -> float:
        """Nats per voice and sixteenth, with the key and the phrase plan given."""
        whole = data.summarized(data.scripts_of(pieces))
        return mean_negative_log_likelihood(self.network, list(map(data.unaided, whole)))


def _least_faulted(encoded: EncodedTask, drafts: Particles, task: Task | None) -> tuple[int, Piece]:
    """The first draft with no objection, or else the one with the fewest, and their number."""
    judged = []
    for pitches, struck in zip(drafts.pitches[:3], drafts.struck, strict=False):
        piece = realize(encoded, pitches, struck)
        judged.append((len(failed_checks(piece, task=task)), piece))
        if not judged[-1][0]:
            break
    return min(judged, key=lambda pair: pair[0])
