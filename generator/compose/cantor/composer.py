"""`cantor` at work: the search's drafts, and the choice among them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from generator.compose.backend import NUMPY
from generator.compose.cantor import examples
from generator.compose.cantor.encoding import encode_task
from generator.compose.cantor.generation import CAREFUL, RAW, Drafter, realized
from generator.compose.cantor.likelihood import mean_negative_log_likelihood
from generator.compose.cantor.network import ENCODING, Cantor, NetworkConfig
from generator.compose.cantor.proposal import sample
from generator.compose.sampling.selection import best_settings, least_faulted
from generator.compose.weights import load_weights
from generator.music.piece import Piece
from generator.music.task import Request, Task


class CantorComposer:
    name = "cantor"
    selection = (
        f"{CAREFUL.particles} drafts grew side by side, and those that ran into parallels, a poor "
        "cadence or (in a new chorale) a passage of Bach's gave way to the others. The first "
        "finished draft to pass the per-piece rules was taken. No person listened or chose."
    )

    def __init__(self, folder: Path, cache: Path) -> None:
        weights = load_weights(folder, self.name, vocabulary=ENCODING)
        self.weights = weights.fingerprint
        self.network = Cantor(NetworkConfig(**weights.config), weights.arrays, NUMPY)
        self.cache = cache

    @cached_property
    def _drafter(self) -> Drafter:
        from generator.readers.corpus import load_corpus  # harmonizing needs no corpus

        return Drafter(
            self.network, [chorale.piece for chorale in load_corpus(self.cache).chorales]
        )

    def compose(self, requests: Sequence[Request], raw: bool = False) -> list[Piece]:
        found = self._drafter.drafts(requests, RAW if raw else CAREFUL)
        return [next(realized(*one)) if raw else least_faulted(realized(*one))[1] for one in found]

    def complete(
        self, tasks: Sequence[Task], seeds: Sequence[int], raw: bool = False
    ) -> list[Piece]:
        encoded = list(map(encode_task, tasks))
        randoms = [np.random.default_rng(seed) for seed in seeds]

        def draw(numbers: list[int]) -> list[Iterator[Piece]]:
            some = [encoded[i] for i in numbers]
            found = sample(
                self.network, some, [randoms[i] for i in numbers], RAW if raw else CAREFUL
            )
            return list(map(realized, some, found))

        return list(map(next, draw([*range(len(tasks))]))) if raw else best_settings(tasks, draw)

    def likeliest(self, tasks: Sequence[Task]) -> list[Piece]:
        from generator.compose.cantor.ensemble import guess  # which loads scipy

        return guess(self.network, tasks)

    def loss(self, pieces: Sequence[Piece]) -> float:
        """Nats per voice and sixteenth, with the key and the phrase plan given."""
        whole = examples.summarized(examples.conditionings_of(pieces))
        return mean_negative_log_likelihood(self.network, list(map(examples.unaided, whole)))
